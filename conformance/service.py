"""Runs `fleetwright dev`, and the programs that are tried against it."""

import os
import shlex
import subprocess
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass
from pathlib import Path

import httpx

ROOT = Path(__file__).parent.parent
OPENAPI = ROOT / "openapi/fleetwright.json"
ADMIN_TOKEN = "admin-token-for-conformance"


@dataclass
class Service:
    url: str
    # The control API of its clouds.
    sandbox: str
    log: Path

    def api(self, token: str = ADMIN_TOKEN) -> httpx.Client:
        """A client of the project `demo`."""
        headers = {"Authorization": f"Bearer {token}"}
        return httpx.Client(base_url=f"{self.url}/v1/projects/demo", headers=headers, timeout=90)

    def new_token(self, role: str) -> str:
        with self.api() as api:
            return str(
                api.post("tokens", json={"name": role, "role": role}).raise_for_status().json()["token"]
            )


@contextmanager
def run_service(home: Path, **environment: str) -> Iterator[Service]:
    flags = f"--listen=127.0.0.1:0 --delay=50ms --no-limits --admin-token={ADMIN_TOKEN}".split()
    command = [os.environ["FLEETWRIGHT_BIN"], "dev", "--data-dir", str(home), *flags]
    log = home / "service.log"
    with (
        log.open("w") as errors,
        subprocess.Popen(
            command, stdout=subprocess.PIPE, stderr=errors, text=True, env=os.environ | environment
        ) as process,
    ):
        try:
            assert process.stdout is not None
            greeting = next((line for line in process.stdout if "is listening on" in line), None)
            assert greeting, log.read_text()
            sandbox = next(line for line in process.stdout if "Sandbox" in line)
            yield Service(greeting.split()[-1], sandbox.split()[-1].removesuffix("/state"), log)
        finally:
            process.terminate()


def run(command: str, *arguments: str | Path, cwd: Path = ROOT, **environment: str) -> str:
    """The output of a command, which must succeed."""
    words = [*shlex.split(command), *arguments]
    done = subprocess.run(
        words, cwd=cwd, env=os.environ | environment, capture_output=True, text=True, check=False
    )
    assert done.returncode == 0, f"{command}:\n{done.stdout}\n{done.stderr}"
    return done.stdout
