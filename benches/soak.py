"""An hour of steady work: do tables, indexes and memory stay flat?"""

import time

from fleet import clusters_of_four_pools
from rig import PROJECT, Fleetwright, fleetwright, memory_mib, table
from workers import PROVIDERS, converge, fleet

MINUTES = 60
EDITS_A_SECOND = 5
# Few enough that their revisions reach the limit of 50 in the first minutes.
EDITED_CLUSTERS = 10


def work_for_a_minute(service: Fleetwright, minute: int) -> None:
    """Edits pools, and on each cloud makes one cluster and deletes that of the minute before."""
    started = time.monotonic()
    for provider in PROVIDERS:
        service.editor.apply(clusters_of_four_pools(provider, range(1000 + minute, 1001 + minute)))
        if minute:
            service.editor.call("DELETE", f"{PROJECT}/clusters/{provider}-{999 + minute:06d}?cascade=true")
    for edit in range(60 * EDITS_A_SECOND):
        number, cloud = divmod(edit, len(PROVIDERS))
        path = f"{PROJECT}/clusters/{PROVIDERS[cloud]}-{number % EDITED_CLUSTERS:06d}/node-pools/p0"
        service.editor.call("PATCH", path, {"spec": {"node_labels": {"edit": f"{minute}-{edit}"}}})
        time.sleep(max(started + (edit + 1) / EDITS_A_SECOND - time.monotonic(), 0))


def sizes(service: Fleetwright) -> list[str]:
    def mib(measure: str, which: str) -> str:
        total = service.sql(f"SELECT sum({measure}(relid)) FROM pg_stat_user_tables WHERE relname {which}")
        return f"{int(total) / 2**20:.1f} MiB"

    return [
        mib("pg_table_size", "<> 'events'"),
        mib("pg_indexes_size", "<> 'events'"),
        mib("pg_total_relation_size", "= 'events'"),
        f"{memory_mib(service.pid, with_children=False):.0f} MiB",
    ]


def run() -> None:
    rows = []
    with fleetwright() as service:
        converge(service, fleet(range(80)))
        for minute in range(MINUTES):
            work_for_a_minute(service, minute)
            if minute % 15 == 14:
                rows.append([f"{minute + 1} minutes", *sizes(service)])
    table(["After", "Tables", "Indexes", "The event log", "The service's memory"], rows)
