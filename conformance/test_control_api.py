"""The control API is the same for every cloud. IONOS shows it, since its requests need no signature."""

import json
from concurrent.futures import ThreadPoolExecutor
from http.client import HTTPConnection

import pytest

from harness import Cloud, Sandbox, run_sandbox, wait_for


@pytest.fixture
def cloud(sandbox: Sandbox) -> Cloud:
    return sandbox.cloud("ionos")


def send(cloud: Cloud, method: str, token: str | None = None) -> tuple[int, str]:
    """Lists the clusters, or creates one."""
    token = token or cloud.account["credentials"]["token"]
    headers = {"Authorization": f"Bearer {token}", "Content-Type": "application/json"}
    body = json.dumps({"properties": {"name": "shop"}}) if method == "POST" else None
    connection = HTTPConnection(cloud.account["endpoint"].removeprefix("http://"), timeout=20)
    connection.request(method, "/cloudapi/v6/k8s", body, headers)
    with connection.getresponse() as reply:
        return reply.status, reply.read().decode()


def listed(cloud: Cloud, token: str | None = None) -> int:
    return len(json.loads(send(cloud, "GET", token)[1])["items"])


def states(cloud: Cloud) -> list[str]:
    return [cluster["state"] for cluster in cloud.state()["clusters"]]


@pytest.mark.parametrize(
    ("effect", "status", "during", "after"),
    [
        ("server_error", 500, [], []),
        ("lose_reply", 500, ["ACTIVE"], ["ACTIVE"]),
        ("garble", 200, ["ACTIVE"], ["ACTIVE"]),
        ("late", 500, [], ["ACTIVE"]),
        ("throttle", 429, [], []),
        ("busy", 422, [], []),
        ("not_found", 404, [], []),
        ("deny", 401, [], []),
        ("redirect", 307, [], []),
        ("ignore", 202, [], []),
        ("stall", 202, ["DEPLOYING"], ["ACTIVE"]),
    ],
)
def test_a_fault_on_a_create(
    cloud: Cloud, effect: str, status: int, during: list[str], after: list[str]
) -> None:
    with cloud.fault(effect, action="create", kind="cluster"):
        assert (send(cloud, "POST")[0], states(cloud)) == (status, during)
    assert states(cloud) == after


@pytest.mark.parametrize(("effect", "during"), [("hang", []), ("hang_after", ["ACTIVE"])])
def test_a_hanging_request_is_released(cloud: Cloud, effect: str, during: list[str]) -> None:
    with ThreadPoolExecutor() as executor, cloud.fault(effect, write=True):
        reply = executor.submit(send, cloud, "POST")
        wait_for(cloud.requests)
        assert (reply.done(), states(cloud)) == (False, during)
    assert reply.result()[0] == (202 if during else 500)


def test_an_echo_quotes_the_credentials(cloud: Cloud) -> None:
    with cloud.fault("echo"):
        assert cloud.account["credentials"]["token"] in send(cloud, "POST")[1]


def test_faults_skip_count_and_bend_lists(cloud: Cloud) -> None:
    send(cloud, "POST")
    send(cloud, "POST")
    cloud.control("POST", "/faults", {"effect": "hide", "skip": 1, "times": 1})
    cloud.control("POST", "/faults", {"effect": "partial", "skip": 1, "times": 1})
    assert [listed(cloud) for _ in range(4)] == [2, 0, 1, 2]
    assert [fault["hits"] for fault in cloud.control("GET", "/faults")["items"]] == [1, 1]
    calls = {"reads": 4, "writes": 2, "refused": 0, "operations": {"k8s_get": 4, "k8s_post": 2}}
    assert cloud.control("GET", "/calls") == calls
    assert [request["n"] for request in cloud.control("GET", "/requests?after=4")["items"]] == [5, 6]


def test_a_foreign_key_sees_nothing(cloud: Cloud) -> None:
    send(cloud, "POST")
    tokens = [cloud.control("POST", path)["credentials"]["token"] for path in ("/keys", "/keys?foreign=true")]
    assert [listed(cloud, token) for token in tokens] == [1, 0]


def test_a_pool_vanishes_with_its_nodes(cloud: Cloud) -> None:
    seed = {"name": "theirs", "region": "de/fra", "pools": [{"name": "workers", "size": 2}]}
    cluster = cloud.control("POST", "/clusters", seed)
    assert [node["ready"] for node in cluster["nodes"]] == [True, True]
    cloud.control("DELETE", f"/objects/{cluster['pools'][0]['id']}")
    assert cloud.state()["clusters"] == [cluster | {"pools": [], "nodes": []}]


@pytest.mark.parametrize(("delay", "state"), [("1h", "DEPLOYING"), ("50ms", "ACTIVE")])
def test_an_operation_takes_the_delay(delay: str, state: str) -> None:
    with run_sandbox("--delay", delay) as sandbox:
        cloud = sandbox.cloud("ionos")
        send(cloud, "POST")
        assert wait_for(lambda: states(cloud) == [state])
