"""The workers, on a sandbox with no delay and no limits that shares the machine with them."""

import statistics
import time
from collections.abc import Callable
from functools import partial

from fleet import clusters_of_four_pools
from rig import PROJECT, Fleetwright, Json, fleetwright, memory_mib, percentile, table, timed, until

PROVIDERS = ("alibaba", "tencent", "huawei", "otc", "ionos")
POOL_LISTS = ("DescribeClusterNodePools", "ListNodePools", "k8s_nodepools_get")
CLUSTERS_PER_CLOUD = 400
DRIFT_SECONDS = 20


def await_rest(service: Fleetwright) -> None:
    """Watches the work queue, since a summary of a large fleet would take the workers' processor time."""
    until(
        lambda: service.sql("SELECT count(*) FROM work WHERE urgent") == "0",
        "the fleet to come to rest",
        pause=0.5,
    )
    phases = service.editor.call("GET", "/v1/summary")["resources"]
    if any(list(counts) != ["ready"] for counts in phases.values()):
        raise RuntimeError(f"not all resources are ready: {phases}")


def converge(service: Fleetwright, documents: list[Json]) -> float:
    """Resources a second, from the start of the apply until all are ready."""
    started = time.perf_counter()
    service.editor.apply(documents)
    await_rest(service)
    return len(documents) / (time.perf_counter() - started)


def edit_latency(service: Fleetwright, provider: str) -> list[float]:
    """Milliseconds from just before an edit is sent until the cloud has received its write."""
    delays = []
    for number in range(40):
        path = f"{PROJECT}/clusters/{provider}-{number:06d}/node-pools/p0"
        calls = service.sandbox.call("GET", f"/clouds/{provider}/calls")
        started = time.time()
        service.editor.call("PATCH", path, {"spec": {"node_labels": {"edited": str(started)}}})
        service.editor.call("GET", f"{path}?wait=30s")
        requests = service.sandbox.call(
            "GET", f"/clouds/{provider}/requests?after={calls['reads'] + calls['writes']}"
        )
        delays.append(
            next(request["at"] for request in requests["items"] if request["write"]) / 1e3 - started * 1e3
        )
    return delays


def calls_per_check(service: Fleetwright) -> dict[str, float]:
    """Each check of a cluster lists its pools exactly once, which tells how many checks there were."""

    def counts(provider: str) -> tuple[int, int]:
        calls = service.sandbox.call("GET", f"/clouds/{provider}/calls")
        lists = sum(calls["operations"].get(name, 0) for name in POOL_LISTS)
        return calls["reads"] + calls["writes"], lists

    time.sleep(DRIFT_SECONDS)
    before = {provider: counts(provider) for provider in PROVIDERS}
    time.sleep(DRIFT_SECONDS * 2)
    spent = {
        provider: [now - then for now, then in zip(counts(provider), before[provider], strict=True)]
        for provider in PROVIDERS
    }
    return {provider: calls / (checks * 5) for provider, (calls, checks) in spent.items()}


def latencies(service: Fleetwright) -> str:
    path = f"{PROJECT}/clusters/ionos-000050"
    requests: dict[str, Callable[[int], tuple[str, str, Json]]] = {
        "get": lambda _: ("GET", path, None),
        "list": lambda _: ("GET", f"{PROJECT}/clusters?limit=100", None),
        "edit": lambda number: ("PATCH", path, {"labels": {"probe": f"{time.time():.0f}-{number}"}}),
    }
    medians = {
        name: statistics.median(
            timed(partial(service.editor.call, *request(number))) for number in range(100)
        )
        for name, request in requests.items()
    }
    return ", ".join(f"{name} {median:.1f} ms" for name, median in medians.items())


def fleet(numbers: range) -> list[Json]:
    return [document for provider in PROVIDERS for document in clusters_of_four_pools(provider, numbers)]


def run() -> None:
    with fleetwright(f"--drift-interval={DRIFT_SECONDS}s") as service:
        rate = converge(service, fleet(range(CLUSTERS_PER_CLOUD)))
        calls = ", ".join(f"{provider} {share:.2f}" for provider, share in calls_per_check(service).items())
        delays = [delay for provider in PROVIDERS for delay in edit_latency(service, provider)]
        rows = [
            ["converging 10,000 new resources", f"{rate:,.0f} a second"],
            [
                "from an edit to the cloud's write",
                f"median {statistics.median(delays):.0f} ms, p99 {percentile(delays, 0.99):.0f} ms",
            ],
            ["cloud calls per resource per drift check", calls],
        ]
    table(["Measure", "Figure"], rows)


def calls_a_second(service: Fleetwright, seconds: int) -> dict[str, float]:
    """By `reads` and `writes`, for the average cloud."""

    def count(access: str) -> int:
        return sum(service.sandbox.call("GET", f"/clouds/{provider}/calls")[access] for provider in PROVIDERS)

    before = {access: count(access) for access in ("reads", "writes")}
    time.sleep(seconds)
    return {access: (count(access) - then) / seconds / len(PROVIDERS) for access, then in before.items()}


def on_slow_clouds() -> None:
    """More to do on each cloud than the budget allows."""

    def allow(per_second: int) -> None:
        budget = {"reads_per_second": per_second, "writes_per_second": per_second}
        for provider in PROVIDERS:
            service.admin.call("PATCH", f"{PROJECT}/accounts/{provider}", {"spec": {"rate_limit": budget}})

    with fleetwright("--drift-interval=5s", latency="200ms") as service:
        allow(50)
        service.editor.apply(fleet(range(CLUSTERS_PER_CLOUD)))
        time.sleep(30)
        creating = calls_a_second(service, 10)
        allow(1000)
        await_rest(service)
        allow(50)
        time.sleep(30)
        checking = calls_a_second(service, 20)
    rows = [
        [name, f"{calls['reads']:.0f}", f"{calls['writes']:.0f}"]
        for name, calls in (
            ("creating 2,000 clusters and their pools", creating),
            ("checking them", checking),
        )
    ]
    table(["At 200 ms a call", "Reads a second, of 50 allowed", "Writes a second, of 50"], rows)


def under_drift_checks(service: Fleetwright) -> tuple[float, str]:
    """The most memory in one drift interval, and the latencies in it."""
    time.sleep(10)
    samples = []
    for _ in range(240):
        samples.append(memory_mib(service.pid, with_children=False))
        time.sleep(0.25)
    return max(samples), latencies(service)


def at_scale() -> None:
    rows = []
    with fleetwright() as service:
        for numbers in (range(CLUSTERS_PER_CLOUD), range(CLUSTERS_PER_CLOUD, CLUSTERS_PER_CLOUD * 10)):
            rate = converge(service, fleet(numbers))
            memory, latency = under_drift_checks(service)
            oldest = service.sql("SELECT round(extract(epoch FROM now() - min(observed_at))) FROM work")
            rows.append(
                [
                    f"{numbers.stop * 25:,}",
                    f"{rate:,.0f} a second",
                    f"{memory:.0f} MiB",
                    latency,
                    f"{oldest} s",
                ]
            )
    table(["Resources", "Converged at", "The service's memory", "Median latency", "Oldest check"], rows)
