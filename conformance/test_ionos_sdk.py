"""IONOS's own SDK drives the emulated IONOS."""

from collections.abc import Iterator
from contextlib import contextmanager
from typing import Any

import ionoscloud
import pytest

from harness import Cloud, Sandbox

POOL = {
    "name": "workers",
    "datacenter_id": "8e1f9c2d-3b4a-4c6d-9e8f-9a0b1c2d3e4f",
    "node_count": 2,
    "cores_count": 2,
    "ram_size": 4096,
    "availability_zone": "AUTO",
    "storage_type": "SSD",
    "storage_size": 100,
}


class Ionos:
    def __init__(self, cloud: Cloud, token: str | None = None) -> None:
        configuration = ionoscloud.Configuration(
            host=cloud.account["endpoint"] + "/cloudapi/v6",
            token=token or cloud.account["credentials"]["token"],
        )
        configuration.max_retries = 1
        self.cloud = cloud
        self.client = ionoscloud.ApiClient(configuration)
        self.api = ionoscloud.KubernetesApi(self.client)

    def create_cluster(self, **properties: Any) -> str:
        model = ionoscloud.KubernetesClusterPropertiesForPost(name="shop", **properties)
        return str(self.api.k8s_post(ionoscloud.KubernetesClusterForPost(properties=model)).id)

    def put_cluster(self, cluster: str, **properties: Any) -> Any:
        model = ionoscloud.KubernetesClusterPropertiesForPut(name="shop", **properties)
        self.api.k8s_put(cluster, ionoscloud.KubernetesClusterForPut(properties=model))
        return self.api.k8s_find_by_cluster_id(cluster).properties

    def create_pool(self, cluster: str, **properties: Any) -> str:
        model = ionoscloud.KubernetesNodePoolPropertiesForPost(**POOL | properties)
        return str(
            self.api.k8s_nodepools_post(cluster, ionoscloud.KubernetesNodePoolForPost(properties=model)).id
        )

    def put_pool(self, cluster: str, pool: str, **properties: Any) -> Any:
        model = ionoscloud.KubernetesNodePoolPropertiesForPut(**properties)
        self.api.k8s_nodepools_put(cluster, pool, ionoscloud.KubernetesNodePoolForPut(properties=model))
        return self.api.k8s_nodepools_find_by_id(cluster, pool).properties

    def nodes(self, cluster: str, pool: str) -> list[Any]:
        return list(self.api.k8s_nodepools_nodes_get(cluster, pool, depth=1).items)


@pytest.fixture
def ionos(sandbox: Sandbox) -> Ionos:
    return Ionos(sandbox.cloud("ionos"))


@contextmanager
def refused(status: int, text: str = "") -> Iterator[None]:
    with pytest.raises(ionoscloud.ApiException) as caught:
        yield
    assert caught.value.status == status
    assert text in str(caught.value.body)


def test_life_cycle(ionos: Ionos) -> None:
    assert ionos.api.k8s_versions_default_get() in ionos.api.k8s_versions_get()
    cluster = ionos.create_cluster(k8s_version="1.34.2", api_subnet_allow_list=["203.0.113.7"])
    (listed,) = ionos.api.k8s_get(depth=1).items
    assert (listed.id, listed.metadata.state) == (cluster, "ACTIVE")
    assert listed.properties.api_subnet_allow_list == ["203.0.113.7/32"]
    assert "token" in str(ionos.api.k8s_kubeconfig_get(cluster))

    pool = ionos.create_pool(cluster, labels={"role": "web"})
    first_nodes = {node.id for node in ionos.nodes(cluster, pool)}
    assert len(first_nodes) == 2

    with refused(422, "VDC-14-1830"):
        ionos.put_pool(cluster, pool, node_count=2, k8s_version="1.35.1")
    with refused(422, "VDC-14-1829"):
        ionos.put_cluster(cluster, k8s_version="1.36.0")
    assert ionos.put_cluster(cluster, k8s_version="1.35.1").k8s_version == "1.35.1"
    ionos.put_pool(cluster, pool, node_count=3, k8s_version="1.35.1")
    nodes = ionos.nodes(cluster, pool)
    assert [node.properties.k8s_version for node in nodes] == ["1.35.1"] * 3
    assert first_nodes.isdisjoint(node.id for node in nodes)

    with refused(422, "node pools"):
        ionos.api.k8s_delete(cluster)
    ionos.api.k8s_nodepools_delete(cluster, pool)
    ionos.api.k8s_delete(cluster)
    with refused(404):
        ionos.api.k8s_find_by_cluster_id(cluster)
    assert [problem for request in ionos.cloud.requests() for problem in ionos.cloud.problems(request)] == []


def test_a_put_clears_what_it_omits_except_autoscaling(ionos: Ionos) -> None:
    cluster = ionos.create_cluster(api_subnet_allow_list=["203.0.113.0/24"])
    assert ionos.put_cluster(cluster).api_subnet_allow_list is None

    bounds = ionoscloud.KubernetesAutoScaling(2, 6)
    pool = ionos.create_pool(cluster, labels={"role": "web"}, auto_scaling=bounds)
    ionos.cloud.control("PATCH", f"/objects/{pool}", {"size": 5})
    assert len(ionos.nodes(cluster, pool)) == 5
    after = ionos.put_pool(cluster, pool, node_count=2)
    assert (after.labels, after.auto_scaling, after.node_count) == (None, bounds, 2)


@pytest.mark.parametrize(
    ("properties", "complaint"),
    [
        ({"name": "workers"}, "immutable"),
        ({"auto_scaling": ionoscloud.KubernetesAutoScaling(0, 0)}, "autoScaling"),
        ({"auto_scaling": ionoscloud.KubernetesAutoScaling(3, 5)}, "nodeCount"),
        ({"public_ips": ["192.0.2.1", "192.0.2.2"]}, "one more address"),
        ({"k8s_version": "1.34.1"}, "VDC-14-1830"),
    ],
)
def test_a_pool_refuses(ionos: Ionos, properties: dict[str, Any], complaint: str) -> None:
    cluster = ionos.create_cluster()
    pool = ionos.create_pool(cluster)
    with refused(422, complaint):
        ionos.put_pool(cluster, pool, node_count=2, **properties)


def test_deleting_a_node_shrinks_its_pool_and_replacing_does_not(ionos: Ionos) -> None:
    cluster = ionos.create_cluster()
    pool = ionos.create_pool(cluster)
    first, second = ionos.nodes(cluster, pool)
    ionos.api.k8s_nodepools_nodes_delete(cluster, pool, first.id)
    ionos.api.k8s_nodepools_nodes_replace_post(cluster, pool, second.id)
    (last,) = ionos.nodes(cluster, pool)
    assert last.id not in (first.id, second.id)
    with refused(422, "VDC-14-1826"):
        ionos.api.k8s_nodepools_nodes_delete(cluster, pool, last.id)


def test_a_cluster_is_busy_while_a_pool_deploys(ionos: Ionos) -> None:
    cluster = ionos.create_cluster()
    with ionos.cloud.fault("stall", action="create"):
        pool = ionos.create_pool(cluster)
        assert [node.id for node in ionos.nodes(cluster, pool)] == [None, None]
        with refused(422, "UPDATING"):
            ionos.create_pool(cluster)
    assert ionos.create_pool(cluster) != pool


def test_a_list_without_depth_holds_references(ionos: Ionos) -> None:
    seed = {"name": "theirs", "region": "de/fra", "version": "1.33", "pools": [{"name": "a", "size": 1}]}
    cluster = ionos.cloud.control("POST", "/clusters", seed)["id"]
    (reference,) = ionos.api.k8s_get(response_type="object")["items"]
    assert sorted(reference) == ["href", "id", "type"]
    (pool,) = ionos.api.k8s_find_by_cluster_id(cluster, depth=2).entities.nodepools.items
    assert (pool.properties.name, pool.metadata.state) == ("a", "ACTIVE")


def test_a_wrong_token_is_refused(ionos: Ionos) -> None:
    with refused(401, "315"):
        Ionos(ionos.cloud, token="not.issued").api.k8s_get()


def test_writes_are_throttled(limited_sandbox: Sandbox) -> None:
    cloud = limited_sandbox.cloud("ionos")
    api = Ionos(cloud).api
    _, _, headers = api.k8s_get_with_http_info()
    assert (headers["X-RateLimit-Limit"], headers["X-RateLimit-Remaining"]) == ("600", "299")
    for _ in range(1000):
        with pytest.raises(ionoscloud.OpenApiException):
            api.k8s_delete(POOL["datacenter_id"])
        if any(request["status"] == 429 for request in cloud.requests()):
            return
    pytest.fail("no write was throttled")


@pytest.mark.parametrize(
    ("right", "wrong", "problem"),
    [
        ('"ramSize"', '"ramsize"', "ramsize is not a field"),
        ("4096", '"4096"', "ramSize is not of type int"),
        ("/nodepools", "/nodePools", "no operation"),
    ],
)
def test_the_judge_catches(ionos: Ionos, right: str, wrong: str, problem: str) -> None:
    ionos.create_pool(ionos.create_cluster())
    request = ionos.cloud.requests()[-1]
    request |= {part: request[part].replace(right, wrong) for part in ("target", "body")}
    (found,) = ionos.cloud.problems(request)
    assert problem in found
