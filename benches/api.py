"""The five API workloads, under wrk: 32 connections, TLS, 10,000 objects of 1 KB, durable writes."""

import json
import subprocess
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

import peer
from fleet import kilobyte_cluster
from rig import PROJECT, Client, Json, fleetwright, memory_mib, table

OBJECTS = 10_000
SECONDS = 6
PATCH = {"spec": {"tags": {"tag-0": "@NEW@"}}}

# Requests a second, and the 99th percentile in milliseconds.
Figures = tuple[float, float]


def load(client: Client, method: str, path: str, body: Json = None) -> Figures:
    content_type = "application/merge-patch+json" if method == "PATCH" else "application/json"
    script = Path(__file__).with_name("requests.lua")
    options = f"--threads=1 --connections=32 --duration={SECONDS}s --timeout=30s --script={script}"
    workload = [method, path, content_type, json.dumps(body) if body else "", str(OBJECTS)]
    command = [
        "wrk",
        *options.split(),
        f"--header=Authorization: Bearer {client.token}",
        client.url,
        "--",
        *workload,
    ]
    *_, rate, p99, failed = subprocess.run(command, check=True, capture_output=True, text=True).stdout.split()
    if int(failed):
        raise RuntimeError(f"{failed} requests of {method} {path} failed")
    return float(rate), float(p99)


def reads_and_patches(client: Client, clusters: str, page: str, by_label: str) -> dict[str, Figures]:
    return {
        "get": load(client, "GET", f"{clusters}/c@OBJECT@"),
        "page of 100": load(client, "GET", f"{clusters}?{page}"),
        "page by label, 1% match": load(client, "GET", f"{clusters}?{by_label}"),
        "merge patch": load(client, "PATCH", f"{clusters}/c@OBJECT@", PATCH),
    }


def documents() -> list[Json]:
    return [kilobyte_cluster(f"c{number:06d}", number) for number in range(OBJECTS)]


def ours(role: str) -> tuple[dict[str, Figures], float]:
    with fleetwright(f"--role={role}", tls=True) as service:
        service.editor.apply(documents())
        clusters = f"{PROJECT}/clusters"
        figures = reads_and_patches(service.editor, clusters, "limit=100", "limit=100&labels=shard%3D7")
        memory = memory_mib(service.pid)
        return figures | {
            "create": load(service.editor, "POST", clusters, kilobyte_cluster("n@NEW@"))
        }, memory


def theirs() -> tuple[dict[str, Figures], float]:
    with peer.kubernetes() as (client, pids):

        def store(share: list[Json]) -> None:
            writer = Client(client.url, client.token, client.ca_file)
            for document in share:
                writer.call("POST", peer.CLUSTERS, peer.as_custom_resource(document))

        everything = documents()
        with ThreadPoolExecutor(16) as threads:
            list(threads.map(store, (everything[start::16] for start in range(16))))
        # From the watch cache, which is its fastest way to list.
        page = "limit=100&resourceVersion=1&resourceVersionMatch=NotOlderThan"
        figures = reads_and_patches(client, peer.CLUSTERS, page, f"{page}&labelSelector=shard%3D7")
        memory = sum(memory_mib(pid) for pid in pids)
        new = peer.as_custom_resource(kilobyte_cluster("n@NEW@"))
        return figures | {"create": load(client, "POST", peer.CLUSTERS, new)}, memory


def cell(figures: Figures) -> str:
    return f"{figures[0]:,.0f}/s, p99 {figures[1]:.0f} ms"


def alone() -> None:
    figures, memory = ours("api")
    table(
        ["Workload", "Fleetwright"],
        [*([name, cell(each)] for name, each in figures.items()), ["memory", f"{memory:.0f} MiB"]],
    )


def side_by_side() -> None:
    (our, our_memory), (their, their_memory), (working, _) = ours("api"), theirs(), ours("all")
    rows = [
        [
            name,
            cell(our[name]),
            cell(their[name]),
            f"{our[name][0] / their[name][0]:.1f}x",
            cell(working[name]),
        ]
        for name in our
    ]
    memory = [
        "memory (PSS)",
        f"{our_memory:.0f} MiB",
        f"{their_memory:.0f} MiB",
        f"1/{their_memory / our_memory:.1f}",
        "",
    ]
    table(
        ["Workload", "Fleetwright", "kube-apiserver on etcd", "Ratio", "With workers at work"],
        [*rows, memory],
    )
