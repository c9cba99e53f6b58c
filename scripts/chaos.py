"""Three replicas on one durable PostgreSQL, under steady writes, kills, stops and database crashes.

The verdict comes from what the clients were told and what the sandbox holds. See docs/reliability.md.
"""

import argparse
import base64
import copy
import glob
import http.client
import json
import os
import random
import re
import shutil
import signal
import statistics
import subprocess
import sys
import tempfile
import time
import urllib.error
import urllib.request
from collections import Counter
from collections.abc import Callable
from concurrent.futures import ThreadPoolExecutor
from contextlib import ExitStack
from dataclasses import dataclass, field
from pathlib import Path
from threading import Event
from typing import Any

TOKEN = "admin-token-for-chaos"
PROJECT = "/v1/projects/chaos"
LEASE_SECONDS = 1
PATIENCE_SECONDS = 90
CLUSTERS_PER_CLOUD = 2
HTTP = urllib.request.build_opener(urllib.request.ProxyHandler({}))


def call(method: str, url: str, body: object = None) -> tuple[int, Any]:
    data = None if body is None else json.dumps(body).encode()
    headers = {"Authorization": f"Bearer {TOKEN}", "Content-Type": "application/json"}
    try:
        with HTTP.open(urllib.request.Request(url, data, headers, method=method), timeout=60) as reply:
            return reply.status, json.loads(reply.read() or "null")
    except urllib.error.HTTPError as error:
        return error.code, error.read()


def wait_until(condition: Callable[[], bool]) -> bool:
    deadline = time.monotonic() + PATIENCE_SECONDS
    while not condition():
        if time.monotonic() > deadline:
            return False
        time.sleep(0.05)
    return True


class Database:
    """A PostgreSQL with its default, durable settings."""

    def __init__(self, folder: Path) -> None:
        # PostgreSQL refuses to run as root.
        self.user = "nobody" if os.geteuid() == 0 else None
        self.folder = folder
        if self.user:
            shutil.chown(folder, self.user)
        self.url = f"postgres://postgres@localhost/postgres?host={folder}&sslmode=disable"
        self.run("initdb", "--username=postgres", "--auth=trust", "--encoding=UTF8", "--locale=C", "-N")
        self.start()

    def run(self, program: str, *arguments: str) -> None:
        places = ["/usr/lib/postgresql/*", "/usr/pgsql-*", "/opt/homebrew/opt/postgresql*"]
        places.append("/usr/local/opt/postgresql*")
        found = [path for place in places for path in sorted(glob.glob(f"{place}/bin/{program}"))]
        command = [found[-1] if found else program, "-D", "data", *arguments]
        subprocess.run(command, cwd=self.folder, user=self.user, stdout=subprocess.DEVNULL, check=True)

    def start(self) -> None:
        self.run("pg_ctl", "start", "--log=log", "-o", f"--listen_addresses= -k {self.folder}")

    def crash(self) -> None:
        """Stops it without a checkpoint, so that the next start has to recover."""
        self.run("pg_ctl", "stop", "--mode=immediate")


class Process:
    """A `fleetwright` that has printed its first line."""

    def __init__(self, command: list[str], log: Path) -> None:
        hidden = [name for name in os.environ if "FLEETWRIGHT_" in name or name.lower().endswith("_proxy")]
        environment = {name: value for name, value in os.environ.items() if name not in hidden}
        with log.open("a") as stderr:
            self.child = subprocess.Popen(command, env=environment, stdout=subprocess.PIPE, stderr=stderr)
        assert self.child.stdout
        self.first_line = self.child.stdout.readline().decode().strip()
        if not self.first_line:
            sys.exit(f"{command[1]} ended at once: {log.read_text()[-1000:]}")

    def kill(self) -> None:
        self.child.kill()
        self.child.communicate()


class Replicas:
    def __init__(self, binary: str, database: Database, log: Path) -> None:
        self.log = log
        self.command = [binary, "serve", "--listen=127.0.0.1:0", f"--database-url={database.url}"]
        self.command += [f"--admin-token={TOKEN}", f"--secret-key={base64.b64encode(bytes(32)).decode()}"]
        self.command += [f"--lease={LEASE_SECONDS}s", "--settle-time=2s", "--drift-interval=2s"]
        self.processes = [Process(self.command, log) for _ in range(3)]

    def replace(self, index: int) -> None:
        if self.processes[index].child.poll() is not None:
            sys.exit(f"a replica ended by itself: {self.log.read_text()[-1000:]}")
        self.processes[index].kill()
        self.processes[index] = Process(self.command, self.log)

    def kill(self) -> None:
        for process in self.processes:
            process.kill()

    def ask(self, method: str, path: str, body: object = None) -> tuple[int, Any]:
        """Asks any replica, and another after a broken connection or a 503, as a client would."""
        deadline = time.monotonic() + PATIENCE_SECONDS
        while time.monotonic() < deadline:
            url = random.choice(self.processes).first_line.split()[-1]
            try:
                status, reply = call(method, url + PROJECT + path, body)
            except (OSError, http.client.HTTPException):
                status, reply = 503, None
            if status != 503:
                return status, reply
            time.sleep(0.05)
        raise TimeoutError(f"no replica answers {method} {path}")

    def write(self, method: str, path: str, body: object = None) -> None:
        status, reply = self.ask(method, path, body)
        # An earlier try at a delete may have got through.
        if status >= 300 and (method, status) != ("DELETE", 404):
            raise RuntimeError(f"{method} {path} answered {status}: {reply}")


@dataclass
class Client:
    """Creates, resizes and deletes clusters on one cloud, and remembers what was acknowledged."""

    replicas: Replicas
    state_url: str
    cluster: dict[str, Any]
    pool: dict[str, Any]
    acknowledged: int = 0
    # By cluster name: the number of the last write to its pool, and the size that it gave.
    standing: dict[str, tuple[int, int]] = field(default_factory=dict)
    leaving: set[str] = field(default_factory=set)
    lost: set[str] = field(default_factory=set)
    # By name, every id that a cluster or pool has had in the sandbox. No name is used twice.
    ids: dict[str, set[str]] = field(default_factory=dict)
    created: int = 0

    def work(self, stop: Event, dice: random.Random) -> None:
        while not stop.wait(0.3):
            self.audit()
            name = dice.choice(list(self.standing) or [""])
            if len(self.standing) < CLUSTERS_PER_CLOUD:
                self.created += 1
                self.apply(f"shop-{self.created}", size=1)
            elif len(self.leaving) < CLUSTERS_PER_CLOUD and dice.random() < 0.15:
                self.replicas.write("DELETE", f"/clusters/{self.record(name)}?cascade=true")
                del self.standing[name]
                self.leaving.add(name)
            else:
                self.apply(name, size=dice.randint(1, 3))
            self.acknowledged += 1

    def record(self, name: str) -> str:
        return f"{self.cluster['spec']['account']}-{name}"

    def apply(self, name: str, size: int) -> None:
        cluster = {"kind": "Cluster", "name": self.record(name), "spec": copy.deepcopy(self.cluster["spec"])}
        # TKE refuses two clusters with the same pod range in one network.
        if cluster["spec"]["account"] == "tencent":
            cluster["spec"]["network"]["vpc_id"] = f"vpc-{name.removeprefix('shop-'):0>8}"
        pool = {"kind": "NodePool", "cluster": self.record(name), "name": "workers"}
        spec = self.pool["spec"] | {"size": size, "autoscaling": None}
        documents = [cluster, pool | {"labels": {"write": str(self.acknowledged)}, "spec": spec}]
        self.replicas.write("POST", "/apply", {"resources": documents})
        self.standing[name] = (self.acknowledged, size)

    def audit(self) -> list[Any]:
        """Checks each acknowledged write before the next can cover its loss. Gives the cloud's clusters."""
        for name, (number, _) in self.standing.items():
            status, pool = self.replicas.ask("GET", f"/clusters/{self.record(name)}/node-pools/workers")
            if status != 200 or pool["labels"]["write"] != str(number):
                self.lost.add(f"write {number} to {self.record(name)}")
        for name in list(self.leaving):
            status, cluster = self.replicas.ask("GET", f"/clusters/{self.record(name)}")
            if status == 404:
                self.leaving.remove(name)
            elif status != 200 or not cluster["status"].get("deleting"):
                self.lost.add(f"the delete of {self.record(name)}")
        clusters: list[Any] = call("GET", self.state_url)[1]["clusters"]
        for cluster in clusters:
            # On IONOS a name ends in the object's marker.
            cluster["name"] = re.sub("-[0-9a-f]{10}$", "", cluster["name"])
            self.ids.setdefault(cluster["name"], set()).add(cluster["id"])
            pools = self.ids.setdefault(f"the pool of {cluster['name']}", set())
            pools.update(pool["id"] for pool in cluster["pools"])
        return clusters

    def findings(self) -> Counter[str]:
        clusters = self.audit()
        sizes = {cluster["name"]: [pool["size"] for pool in cluster["pools"]] for cluster in clusters}
        wanted = {self.record(name): [size] for name, (_, size) in self.standing.items()}
        phases = [self.replicas.ask("GET", f"/clusters/{name}") for name in wanted]
        at_work = sum(status != 200 or cluster["status"]["reconciling"] for status, cluster in phases)
        leftovers = call("GET", self.state_url)[1]["leftovers"]
        counts = {
            "acknowledged writes lost": len(self.lost),
            "duplicates": sum(len(ids) - 1 for ids in self.ids.values() if ids),
            "orphans": len(sizes.keys() - wanted.keys()) + len(leftovers),
            "unlike their spec": sum(sizes.get(name) != size for name, size in wanted.items()),
            "not at rest": at_work + len(self.leaving),
        }
        return Counter(counts)

    def explain(self) -> None:
        for write in self.lost:
            print("lost:", write, file=sys.stderr)
        for name in self.standing.keys() | self.leaving:
            cluster = f"/clusters/{self.record(name)}"
            for path in (cluster, f"{cluster}/node-pools/workers"):
                status, resource = self.replicas.ask("GET", path)
                if status == 200 and resource["status"]["phase"] != "ready":
                    print(path, json.dumps(resource["status"]), file=sys.stderr)


def make_clients(replicas: Replicas, manifest: dict[str, Any]) -> list[Client]:
    """One for each cloud, with its cluster and pool from the example fleet."""
    replicas.write("PUT", "", {})
    for provider, spec in manifest["accounts"].items():
        replicas.write("PUT", f"/accounts/{provider}", {"spec": spec})
    url = replicas.processes[0].first_line.split()[-1]
    headers = {"Authorization": f"Bearer {TOKEN}", "Content-Type": "application/yaml"}
    fleet = Path("examples/fleet.yaml").read_bytes()
    # Python reads no YAML, so the fleet goes in and comes out again as JSON.
    HTTP.open(urllib.request.Request(f"{url}{PROJECT}/apply", fleet, headers)).close()
    documents = replicas.ask("GET", "/export")[1]["resources"]
    for cluster in (document for document in documents if document["kind"] == "Cluster"):
        replicas.write("DELETE", f"/clusters/{cluster['name']}?cascade=true")
    wait_until(lambda: not replicas.ask("GET", "/clusters")[1]["items"])
    pools = {document["cluster"]: document for document in documents if document["kind"] == "NodePool"}
    return [
        Client(replicas, f"{manifest['control']}/clouds/{it['spec']['account']}/state", it, pools[it["name"]])
        for it in documents
        if it["kind"] == "Cluster"
    ]


def strike(replicas: Replicas, database: Database, kills: int, dice: random.Random) -> dict[str, str]:
    """Kills a random replica again and again. Now and then it stops one, or crashes the database."""
    stopped, resume_at, stops = None, 0.0, 0
    outages = []
    for kill in range(1, kills + 1):
        time.sleep(dice.uniform(0, 0.15))
        replicas.replace(dice.choice([index for index in range(3) if index != stopped]))
        if stopped is not None and (time.monotonic() > resume_at or kill == kills):
            replicas.processes[stopped].child.send_signal(signal.SIGCONT)
            stopped = None
        if kill % 50 == 5 and stopped is None and kill < kills:
            stopped, resume_at, stops = dice.randrange(3), time.monotonic() + 3 * LEASE_SECONDS, stops + 1
            replicas.processes[stopped].child.send_signal(signal.SIGSTOP)
        if kill % 50 == 35 and stopped is None:
            database.crash()
            database.start()
            back = time.monotonic()
            replicas.write("PUT", "", {"labels": {"kill": str(kill)}})
            outages.append(time.monotonic() - back)
    figures = {"kills": str(kills), "stops past the lease": str(stops), "database crashes": str(len(outages))}
    if outages:
        times = f"median {statistics.median(outages):.2f} s, longest {max(outages):.2f} s"
        figures["first write after a database crash"] = times
    return figures


def run(binary: str, kills: int, seed: int, stack: ExitStack) -> bool:
    # Not under $TMPDIR: a socket's whole path must fit in about 100 bytes.
    folder = Path(stack.enter_context(tempfile.TemporaryDirectory(dir="/tmp")))
    database = Database(folder)
    stack.callback(database.crash)
    sandbox = Process([binary, "sandbox", "--delay=100ms", "--no-limits"], folder / "sandbox.log")
    stack.callback(sandbox.kill)
    replicas = Replicas(binary, database, folder / "serve.log")
    stack.callback(replicas.kill)
    manifest = json.loads(sandbox.first_line)
    clients = make_clients(replicas, manifest)

    began, stop, dice = time.monotonic(), Event(), random.Random(seed)
    with ThreadPoolExecutor(len(clients)) as threads:
        work = [threads.submit(client.work, stop, random.Random(dice.random())) for client in clients]
        try:
            figures = strike(replicas, database, kills, dice)
        finally:
            stop.set()
            for process in replicas.processes:
                process.child.send_signal(signal.SIGCONT)
        ended = time.monotonic()
        for future in work:
            future.result()

    findings: Counter[str] = Counter()

    def has_recovered() -> bool:
        findings.clear()
        for client in clients:
            findings.update(client.findings())
        return findings["unlike their spec"] + findings["not at rest"] + findings["orphans"] == 0

    recovered = wait_until(has_recovered)
    figures["time to recover"] = f"{time.monotonic() - ended:.1f} s" if recovered else "it did not"
    figures["time under faults"] = f"{ended - began:.0f} s"
    figures["acknowledged writes"] = str(sum(client.acknowledged for client in clients))
    figures["clusters made in the clouds"] = str(sum(len(client.ids) // 2 for client in clients))
    calls = [call("GET", f"{manifest['control']}/clouds/{name}/calls")[1] for name in manifest["accounts"]]
    figures["cloud writes"] = str(sum(counts["writes"] for counts in calls))
    for name, value in (figures | {name: str(count) for name, count in findings.items()}).items():
        print(f"{name:36} {value}")
    for client in clients if findings.total() else []:
        client.explain()
    return findings.total() == 0


def main() -> None:
    parser = argparse.ArgumentParser(prog="scripts/chaos", description=__doc__)
    parser.add_argument("binary", help=argparse.SUPPRESS)
    parser.add_argument("--kills", type=int, default=1000, help="how many replicas to kill (1000)")
    parser.add_argument("--seed", type=int, default=1, help="fixes the order of faults and writes (1)")
    options = parser.parse_args()
    signal.signal(signal.SIGTERM, signal.default_int_handler)
    with ExitStack() as stack:
        passed = run(options.binary, options.kills, options.seed, stack)
    sys.exit(0 if passed else 1)


if __name__ == "__main__":
    main()
