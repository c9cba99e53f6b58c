"""Runs the benchmarks that are named, and prints their tables as Markdown."""

import resource
import sys

import api
import console
import daily
import soak
import wide
import workers

BENCHMARKS = {
    "api": api.alone,
    "peer": api.side_by_side,
    "daily": daily.run,
    "console": console.run,
    "workers": workers.run,
    "slow": workers.on_slow_clouds,
    "scale": workers.at_scale,
    "wide": wide.run,
    "soak": soak.run,
}

# A thousand streams are more files than many shells allow by default.
most_files = resource.getrlimit(resource.RLIMIT_NOFILE)[1]
resource.setrlimit(resource.RLIMIT_NOFILE, (most_files, most_files))

if unknown := set(sys.argv[1:]) - set(BENCHMARKS):
    sys.exit(f"there is no benchmark {', '.join(unknown)}; choose from {', '.join(BENCHMARKS)}")
for name in sys.argv[1:] or ["peer", "daily", "console", "workers", "slow", "scale", "wide"]:
    BENCHMARKS[name]()
