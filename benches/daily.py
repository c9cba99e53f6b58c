"""Daily work: applying many documents, and following events."""

import selectors
import socket
import statistics
import time
from functools import partial

from fleet import clusters_of_four_pools
from rig import PROJECT, Client, Fleetwright, fleetwright, memory_mib, percentile, table, timed

STREAMS = 1000


def applying(service: Fleetwright) -> list[list[str]]:
    rows, first = [], 1
    for count in (100, 1000, 5000):
        documents = clusters_of_four_pools("ionos", range(first, first := first + count // 5))
        apply = partial(service.editor.call, "POST", f"{PROJECT}/apply", {"resources": documents})
        rows.append(
            [f"apply {count:,} documents", f"{timed(apply):.0f} ms; again, unchanged, {timed(apply):.0f} ms"]
        )
    return rows


def open_stream(client: Client) -> socket.socket:
    host, port = client.address.split(":")
    stream = socket.create_connection((host, int(port)))
    headers = f"Host: {host}\r\nAuthorization: Bearer {client.token}\r\nAccept: text/event-stream"
    stream.sendall(f"GET {PROJECT}/events HTTP/1.1\r\n{headers}\r\n\r\n".encode())
    received = b""
    while b"\nid: " not in received:
        received += stream.recv(4096) or b"\nid: closed"
    if not received.startswith(b"HTTP/1.1 200"):
        raise RuntimeError(f"a stream was refused: {received[:200]!r}")
    return stream


def following(service: Fleetwright) -> list[list[str]]:
    """From just before a write is sent until each stream has its event."""
    service.editor.apply(clusters_of_four_pools("ionos", range(1)))
    before, delays = memory_mib(service.pid, with_children=False), []
    with selectors.DefaultSelector() as streams:
        for _ in range(STREAMS):
            streams.register(open_stream(service.editor), selectors.EVENT_READ)
        for round_ in range(50):
            time.sleep(0.05)
            started, waiting = time.perf_counter(), STREAMS
            service.editor.call(
                "PATCH", f"{PROJECT}/clusters/ionos-000000", {"labels": {"round": str(round_)}}
            )
            while waiting:
                for key, _ in streams.select():
                    assert isinstance(key.fileobj, socket.socket)
                    if b"data: " in key.fileobj.recv(4096):
                        delays.append((time.perf_counter() - started) * 1e3)
                        waiting -= 1
        grown = memory_mib(service.pid, with_children=False) - before
    figure = f"median {statistics.median(delays):.0f} ms, p99 {percentile(delays, 0.99):.0f} ms; {grown:.0f} MiB more"
    return [[f"a write reaches {STREAMS:,} streams", figure]]


def run() -> None:
    with fleetwright("--role=api") as service:
        streams = following(service)  # First, since a large apply would blur its memory figure.
        table(["Task", "Time"], [*applying(service), *streams])
