"""Every route and client command, on a small inventory and on a large, lopsided one."""

import base64
import itertools
import json
from collections.abc import Callable, Iterator
from functools import partial

from fleet import cluster, pool
from rig import PROJECT, ROOT, Fleetwright, Json, fleetwright, median_time, table
from workers import converge

MAIN = f"{PROJECT}/clusters/main"
# What is slower than this on the large inventory gets a row of its own.
NOTABLE_MS = 15

# The collection of each kind, and a spec for it.
KINDS: dict[str, tuple[str, Json]] = {
    "NodePool": (f"{MAIN}/node-pools", pool("huawei", "main", "")["spec"]),
    "Node": (
        f"{MAIN}/nodes",
        {"zone": "cn-north-4a", "machine": pool("huawei", "main", "")["spec"]["machine"]},
    ),
    "Addon": (f"{MAIN}/addons", {"template": "metrics-server"}),
    "Namespace": (f"{MAIN}/namespaces", {}),
    "VolumeClaim": (f"{MAIN}/namespaces/one/volume-claims", {"size_gib": 10}),
    "Application": (f"{MAIN}/namespaces/one/applications", {"compose": "services: {web: {image: nginx}}"}),
    "Cluster": (f"{PROJECT}/clusters", cluster("ionos", "")["spec"]),
    "Rollout": (f"{PROJECT}/rollouts", {"selector": "role=main", "version": "1.35", "paused": True}),
}

# One more event about a cluster or its pool, a million times. The API would take many minutes over that.
MILLION_EVENTS = """
    INSERT INTO events (time, project, type, kind, cluster, name, generation, actor, message)
    SELECT now(), 'bench', (ARRAY['updated', 'phase_changed', 'cloud_write'])[n % 3 + 1],
        (ARRAY['Cluster', 'NodePool'])[n % 2 + 1], CASE WHEN n % 2 = 1 THEN 'main' END,
        CASE WHEN n % 2 = 1 THEN 'p' || n % 100 ELSE 'c' || lpad((n % 5000)::text, 6, '0') END, n, 'bench', 'changed'
    FROM generate_series(1, 1000000) n;
    ANALYZE events"""

Task = tuple[str, Callable[[], object]]


def populate(service: Fleetwright) -> None:
    """One of each kind, named `one`, and the cluster `main` to hold them."""
    large = cluster("huawei", "main") | {"labels": {"role": "main"}}
    large["spec"]["tier"] = "cce.s1.large"
    service.editor.apply([large, cluster("ionos", "c000000")])
    for collection, spec in KINDS.values():
        service.editor.call("PUT", f"{collection}/one", {"spec": spec})
    converge(service, [])


def enlarge(service: Fleetwright) -> None:
    """5,000 clusters in one account, 500 children in one cluster, and a million events."""
    pools = [pool("huawei", "main", f"p{number}") for number in range(100)]
    namespaces = [{"kind": "Namespace", "cluster": "main", "name": f"n{number}"} for number in range(394)]
    converge(service, [*pools, *namespaces, *(cluster("ionos", f"c{n:06d}", n) for n in range(1, 5000))])
    service.sql(MILLION_EVENTS)


def reads(service: Fleetwright) -> Iterator[Task]:
    """Each GET of the OpenAPI document, and the queries that are hardest to answer."""
    paths = json.loads((ROOT / "openapi/fleetwright.json").read_text())["paths"]
    for template in (path for path, operations in paths.items() if "get" in operations):
        name = "ionos" if "/accounts/" in template else "bench" if "/tokens/" in template else "one"
        path = template.format(project="bench", cluster="main", namespace="one", name=name)
        query = "?region=de/fra" if path.endswith(("/catalog", "/discovery")) else ""
        yield request(service, "GET", path + query)
    deep = base64.urlsafe_b64encode(b"bench///c004800").decode().rstrip("=")
    selectors = ["shard%3D7", "shard!%3D7", "env!%3Dprod", "env%3Dprod,shard%3Dnone", "!env"]
    queries = [f"cursor={deep}", "limit=500", "phase=failed", "account=huawei", "name_prefix=c0049"]
    for query in [*queries, *(f"labels={selector}" for selector in selectors)]:
        yield request(service, "GET", f"{PROJECT}/clusters?{query}")
    yield request(service, "GET", "/v1/clusters?name_prefix=main")
    for query in (
        "order=oldest",
        "cursor=500000",
        "cluster=c000001",
        "name=one",
        "kind=Token",
        "type=failure",
    ):
        yield request(service, "GET", f"{PROJECT}/events?{query}")
    yield request(service, "GET", "/metrics")


def writes(service: Fleetwright, documents: list[Json]) -> Iterator[Task]:
    """Creates and deletes are dry runs, which do all but the commit."""
    serial = itertools.count()

    def patch(path: str) -> None:
        service.admin.call("PATCH", path, {"labels": {"edit": f"{len(documents)}-{next(serial)}"}})

    for kind, (collection, spec) in KINDS.items():
        item = MAIN if kind == "Cluster" else f"{collection}/one"
        new = {"Addon": {"template": "npd"}, "Rollout": spec | {"selector": "shard=0"}}.get(kind, spec)
        yield request(service, "POST", f"{collection}?dry_run=true", {"name": "new", "spec": new})
        yield request(service, "PUT", item, service.admin.call("GET", item))
        yield request(service, "DELETE", f"{item}?dry_run=true&cascade=true")
        yield f"PATCH {item}", partial(patch, item)
        if kind != "Rollout":
            yield request(service, "POST", f"{item}/reconcile")
    for item in (PROJECT, f"{PROJECT}/accounts/otc"):
        yield f"PATCH {item}", partial(patch, item)
    yield request(service, "POST", f"{PROJECT}/tokens?dry_run=true", {"name": "new", "role": "viewer"})
    yield request(service, "DELETE", f"{PROJECT}/tokens/bench?dry_run=true")
    yield request(service, "POST", f"{MAIN}/kubeconfig")
    for route in ("plan", "apply"):
        yield request(service, "POST", f"{PROJECT}/{route}", {"resources": documents})


def commands(service: Fleetwright, documents: list[Json]) -> Iterator[Task]:
    file = service.folder / "all.json"
    file.write_text(json.dumps({"resources": documents}))
    lines = f"""get cluster main; get clusters; get all; describe cluster main; describe node-pool main/one; events
        events --type failure; export; kubeconfig cluster main; wait cluster main; wait clusters -l env; token list
        plan -f {file}; apply -f {file}; rollback cluster main --list; scale main/one --size 1; rollout status one
        rollout start new --version 1.35 -l env --dry-run; delete cluster main --cascade --dry-run --yes
        discover --account ionos --region de/fra; reconcile cluster c000000"""
    for line in lines.replace("\n", ";").split(";"):
        yield f"fleetwright {line.strip().replace(f'{service.folder}/', '')}", partial(service.command, line)


def request(service: Fleetwright, method: str, path: str, body: Json = None) -> Task:
    return f"{method} {path}", partial(service.admin.call, method, path, body)


def time_all(service: Fleetwright) -> dict[str, float]:
    documents = service.admin.call("GET", f"{PROJECT}/export")["resources"][-5000:]
    tasks = itertools.chain(reads(service), commands(service, documents), writes(service, documents))
    return {name.replace(PROJECT, "P"): median_time(action, 5) for name, action in tasks}


def run() -> None:
    with fleetwright("--drift-interval=10m") as service:
        populate(service)
        small = time_all(service)
        enlarge(service)
        large = time_all(service)
    rows = [
        [f"`{name}`", f"{small[name]:.0f} ms", f"{ms:.0f} ms"]
        for name, ms in large.items()
        if ms > NOTABLE_MS
    ]
    rest = [name for name, ms in large.items() if ms <= NOTABLE_MS]
    slowest = [f"at most {max(times[name] for name in rest):.0f} ms" for times in (small, large)]
    table(["Request or command", "Small", "Large"], [*rows, [f"the other {len(rest)}", *slowest]])
