"""Starts what the benchmarks measure, on loopback, and talks to it."""

import http.client
import json
import os
import socket
import ssl
import statistics
import subprocess
import tempfile
import time
from collections.abc import Callable, Iterator, Sequence
from contextlib import ExitStack, contextmanager
from dataclasses import dataclass
from pathlib import Path
from typing import Any
from urllib.parse import urlsplit

ROOT = Path(__file__).resolve().parent.parent
BINARY = os.environ["FLEETWRIGHT_BIN"]
TOKEN = "token-for-benchmarks"
PROJECT = "/v1/projects/bench"

Json = Any


class Client:
    """One kept-alive connection. Any reply but a 2xx ends the run."""

    def __init__(self, url: str, token: str = TOKEN, ca_file: Path | None = None) -> None:
        self.url, self.token, self.ca_file = url, token, ca_file
        self.address = urlsplit(url).netloc
        self.connection = (
            http.client.HTTPSConnection(self.address, context=ssl.create_default_context(cafile=ca_file))
            if ca_file
            else http.client.HTTPConnection(self.address)
        )
        self.used_at = 0.0

    def call(self, method: str, path: str, body: Json = None) -> Json:
        if time.monotonic() - self.used_at > 3:  # The server may have closed it by now.
            self.connection.close()
        headers = {"Authorization": f"Bearer {self.token}", "Content-Type": "application/json"}
        self.connection.request(method, path, None if body is None else json.dumps(body), headers)
        reply = self.connection.getresponse()
        text = reply.read()
        self.used_at = time.monotonic()
        if reply.status >= 300:
            raise RuntimeError(f"{method} {path} answered {reply.status}: {text[:500]!r}")
        return json.loads(text) if text.startswith(b"{") else None

    def apply(self, documents: Sequence[Json]) -> None:
        for start in range(0, len(documents), 2500):
            self.call("POST", f"{PROJECT}/apply", {"resources": documents[start : start + 2500]})


@contextmanager
def running(command: Sequence[str | Path], log: Path) -> Iterator[subprocess.Popen[str]]:
    with log.open("w") as errors:
        process = subprocess.Popen(command, stdout=subprocess.PIPE, stderr=errors, text=True)
    try:
        yield process
    finally:
        process.terminate()
        process.wait()


def first_line(process: subprocess.Popen[str]) -> str:
    assert process.stdout
    return process.stdout.readline().strip()


def free_port() -> int:
    with socket.create_server(("127.0.0.1", 0)) as listener:
        return int(listener.getsockname()[1])


def certificate(folder: Path) -> tuple[Path, Path]:
    cert, key = folder / "cert.pem", folder / "key.pem"
    command = "openssl req -x509 -newkey ec -pkeyopt ec_paramgen_curve:P-256 -nodes -subj /CN=bench"
    names = ["-addext", "subjectAltName=IP:127.0.0.1", "-out", str(cert), "-keyout", str(key)]
    subprocess.run([*command.split(), *names], check=True, capture_output=True)
    return cert, key


def until(condition: Callable[[], bool], what: str, seconds: float = 900, pause: float = 0.2) -> None:
    deadline = time.monotonic() + seconds
    while not condition():
        if time.monotonic() > deadline:
            raise TimeoutError(f"gave up waiting for {what}")
        time.sleep(pause)


def timed(action: Callable[[], object]) -> float:
    """In milliseconds."""
    started = time.perf_counter()
    action()
    return (time.perf_counter() - started) * 1e3


def median_time(action: Callable[[], object], times: int) -> float:
    return statistics.median(timed(action) for _ in range(times))


def percentile(samples: Sequence[float], share: float) -> float:
    return sorted(samples)[min(int(len(samples) * share), len(samples) - 1)]


def memory_mib(pid: int, with_children: bool = True) -> float:
    """Proportional set size, so that what processes share counts once."""
    rollup = Path(f"/proc/{pid}/smaps_rollup").read_text()
    own = int(rollup.split("Pss:")[1].split()[0]) / 1024
    lists = Path(f"/proc/{pid}/task").glob("*/children") if with_children else []
    return own + sum(memory_mib(int(child)) for path in lists for child in path.read_text().split())


@dataclass
class Fleetwright:
    admin: Client
    # Has a project's token, so that each request is authenticated the ordinary way.
    editor: Client
    sandbox: Client
    pid: int
    folder: Path

    def sql(self, query: str) -> str:
        """Asks the service's private PostgreSQL, for what the API does not offer."""
        socket_folder = (self.folder / "postgres/data/postmaster.pid").read_text().splitlines()[4]
        command = ["psql", "-XAtq", f"--host={socket_folder}", "--username=postgres", f"--command={query}"]
        return subprocess.run(command, check=True, capture_output=True, text=True).stdout.strip()

    def command(self, words: str) -> None:
        connection = [f"--url={self.admin.url}", f"--token={self.admin.token}", "--project=bench"]
        ended = subprocess.run(
            [BINARY, *words.split(), *connection], capture_output=True, text=True, check=False
        )
        if ended.returncode:
            raise RuntimeError(f"fleetwright {words} failed: {ended.stderr[:500]}")


@contextmanager
def fleetwright(*flags: str, tls: bool = False, latency: str = "0") -> Iterator[Fleetwright]:
    """`serve` on its own durable PostgreSQL, with an account on each cloud of a sandbox with no delay."""
    with ExitStack() as stack:
        folder = Path(stack.enter_context(tempfile.TemporaryDirectory()))
        sandbox = running(
            [BINARY, "sandbox", "--delay=0", "--no-limits", f"--latency={latency}"], folder / "sandbox.log"
        )
        manifest = json.loads(first_line(stack.enter_context(sandbox)))
        cert, key = certificate(folder)
        command = [BINARY, "serve", "--listen=127.0.0.1:0", f"--data-dir={folder}", f"--admin-token={TOKEN}"]
        secure = [f"--tls-cert={cert}", f"--tls-key={key}"] if tls else []
        service = stack.enter_context(running([*command, *flags, *secure], folder / "service.log"))
        url, ca_file = first_line(service).split()[-1], cert if tls else None

        admin = Client(url, TOKEN, ca_file)
        admin.call("PUT", PROJECT, {})
        for name, spec in manifest["accounts"].items():
            admin.call("PUT", f"{PROJECT}/accounts/{name}", {"spec": spec})
        token = admin.call("POST", f"{PROJECT}/tokens", {"name": "bench", "role": "editor"})["token"]
        yield Fleetwright(
            admin, Client(url, token, ca_file), Client(manifest["control"]), service.pid, folder
        )


def table(headings: Sequence[str], rows: Sequence[Sequence[str]]) -> None:
    for cells in ([], headings, ["---"] * len(headings), *rows):
        print(f"| {' | '.join(cells)} |" if cells else "", flush=True)
