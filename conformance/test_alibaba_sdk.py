"""Alibaba's own SDK drives the sandbox's ACK."""

import json
import urllib.error
import urllib.request
from typing import Any

import pytest
from alibabacloud_cs20151215 import models
from alibabacloud_cs20151215.client import Client
from alibabacloud_tea_openapi.exceptions import ClientException
from alibabacloud_tea_openapi.utils_models import Config

from harness import Cloud, Sandbox, wait_for
from judges import alibaba

REGION = "cn-hangzhou"
VSWITCH = "vsw-bp1a2b3c4d5e6f7g8h9i0"
MACHINES = {
    "vswitch_ids": [VSWITCH],
    "instance_types": ["ecs.g7.xlarge"],
    "instance_charge_type": "PostPaid",
    "key_pair": "ops",
}


def fill(model: Any, fields: dict[str, Any]) -> Any:
    """`from_map` makes an empty list of each list that is absent, and the client would send those."""
    return model(**{name: value for name, value in vars(model().from_map(fields)).items() if value != []})


class Ack:
    """The SDK's client, with requests and replies as plain data that has passed through its models."""

    def __init__(self, cloud: Cloud, secret: str | None = None) -> None:
        self.cloud, account = cloud, cloud.account
        keys = account["credentials"]
        self.client = Client(
            Config(
                access_key_id=keys["access_key_id"],
                access_key_secret=secret or keys["secret_access_key"],
                endpoint=account["endpoint"].removeprefix("http://"),
                protocol="http",
                region_id=REGION,
            )
        )

    def call(self, action: str, /, *ids: str, **fields: Any) -> Any:
        model = getattr(models, f"{action}Request", None)
        request = [fill(model, fields)] if model else []
        method = getattr(self.client, alibaba.operations()[action].function)
        return method(*ids, *request).to_map().get("body")

    def run(self, action: str, /, *ids: str, **fields: Any) -> Any:
        """Makes a write and waits for its task to succeed."""
        reply = self.call(action, *ids, **fields)
        assert self.outcome(reply)["state"] == "success"
        return reply

    def outcome(self, reply: dict[str, Any]) -> Any:
        wait_for(lambda: self.call("DescribeTaskInfo", reply["task_id"])["state"] != "running")
        return self.call("DescribeTaskInfo", reply["task_id"])

    def refusal(self, action: str, /, *ids: str, **fields: Any) -> str:
        with pytest.raises(ClientException) as caught:
            self.call(action, *ids, **fields)
        return str(caught.value.code)

    def version(self, minor: str) -> str:
        offered = self.call(
            "DescribeKubernetesVersionMetadata", Region=REGION, ClusterType="ManagedKubernetes"
        )
        return next(str(entry["version"]) for entry in offered if entry["version"].startswith(minor))

    def cluster_request(self, name: str) -> dict[str, Any]:
        return {
            "name": name,
            "region_id": REGION,
            "cluster_type": "ManagedKubernetes",
            "kubernetes_version": self.version("1.34"),
            "vpcid": "vpc-bp1a2b3c4d5e6f7g8h9i0",
            "vswitch_ids": [VSWITCH],
            "container_cidr": "172.20.0.0/16",
            "addons": [{"name": "flannel"}],
        }

    def cluster(self, name: str, **fields: Any) -> str:
        return str(self.run("CreateCluster", **self.cluster_request(name) | fields)["cluster_id"])

    def pool(self, cluster: str, group: dict[str, Any], **fields: Any) -> str:
        request = {"nodepool_info": {"name": "workers"}, "scaling_group": MACHINES | group} | fields
        return str(self.run("CreateClusterNodePool", cluster, **request)["nodepool_id"])

    def node_count(self, cluster: str) -> int:
        return int(self.call("DescribeClusterNodes", cluster)["page"]["total_count"])


@pytest.fixture
def ack(sandbox: Sandbox) -> Ack:
    return Ack(sandbox.cloud("alibaba"))


def test_life_cycle(ack: Ack) -> None:
    cluster = ack.cluster("shop", endpoint_public_access=True)
    pool = ack.pool(cluster, {"desired_size": 2}, kubernetes_config={"labels": [{"key": "a", "value": "b"}]})
    ack.run("ModifyClusterNodePool", cluster, pool, scaling_group={"desired_size": 3})
    assert ack.call("DescribeClusterNodePoolDetail", cluster, pool)["status"]["serving_nodes"] == 3

    target = ack.call("DescribeClusterDetail", cluster)["next_version"]
    ack.run("UpgradeCluster", cluster, next_version=target, master_only=True)
    assert ack.cloud.state()["clusters"][0]["nodes"][0]["version"] != target
    ack.run("UpgradeClusterNodepool", cluster, pool, kubernetes_version=target)
    kubelets = ack.call("ListNodePoolComponentInstanceNodes", cluster, pool, "kubelet")["node_list"]
    assert {node["component"]["version"] for node in kubelets} == {target}

    ack.run("MigrateCluster", cluster)
    tagged = {"region_id": REGION, "resource_type": "CLUSTER", "resource_ids": [cluster]}
    ack.call(
        "TagResources", **tagged, tags=[{"key": "team", "value": "web shop"}, {"key": "x", "value": "y"}]
    )
    ack.call("UntagResources", **tagged, tag_keys=["x"])
    [listed] = ack.call("DescribeClustersV1", region_id=REGION, name="sho")["clusters"]
    assert (listed["cluster_spec"], listed["current_version"]) == ("ack.pro.small", target)
    assert {tag["key"]: tag["value"] for tag in listed["tags"]} == {
        "team": "web shop",
        "ack.aliyun.com": cluster,
    }
    assert json.loads(listed["master_url"])["api_server_endpoint"].endswith(":6443")
    assert "client-key-data" in ack.call("DescribeClusterUserKubeconfig", cluster)["config"]

    ack.run("DeleteClusterNodepool", cluster, pool, force=True)
    assert ack.refusal("DescribeClusterNodePoolDetail", cluster, pool) == "ErrorNodePoolNotFound"
    ack.run("DeleteCluster", cluster, delete_options=[{"resource_type": "SLB", "delete_mode": "delete"}])
    assert ack.refusal("DescribeClusterDetail", cluster) == "ErrorClusterNotFound"
    assert ack.cloud.state() == {"clusters": [], "leftovers": []}
    assert not any(map(ack.cloud.problems, ack.cloud.requests()))


def test_addons_and_the_autoscaler(ack: Ack) -> None:
    cluster = ack.cluster("shop")
    name = "logtail-ds"
    newest = ack.call("DescribeAddon", name, cluster_id=cluster)["version"]
    ack.run(
        "InstallClusterAddons",
        cluster,
        body=[{"name": name, "version": "v1.6.0.0-aliyun", "config": '{"a":1}'}],
    )
    ack.run("UpgradeClusterAddons", cluster, body=[{"component_name": name, "next_version": newest}])
    addon = ack.call("GetClusterAddonInstance", cluster, name)
    assert addon["version"] == newest
    assert json.loads(addon["config"]).items() > {"a": 1}.items()
    ack.run("UnInstallClusterAddons", cluster, addons=[{"name": name}])
    assert ack.refusal("GetClusterAddonInstance", cluster, name) == "AddonNotFound"
    assert ack.refusal("UnInstallClusterAddons", cluster, addons=[{"name": "flannel"}]) == "InvalidParameter"

    ack.run("CreateAutoscalingConfig", cluster, scaler_type="cluster-autoscaler", cool_down_duration="7m")
    config = json.loads(ack.call("GetClusterAddonInstance", cluster, "cluster-autoscaler")["config"])
    assert (config["ScaleDownUnneededTime"], config["ScaleDownDelayAfterAdd"]) == ("7m", "10m")
    assert not any(map(ack.cloud.problems, ack.cloud.requests()))


def test_other_cluster_types(ack: Ack) -> None:
    masters = {"size": 3, "instance_types": ["ecs.g7.xlarge"], "key_pair": "ops"}
    dedicated = ack.cluster("own", cluster_type="Kubernetes", control_plane_config=masters)
    assert [node["instance_role"] for node in ack.call("DescribeClusterNodes", dedicated)["nodes"]] == [
        "Master"
    ] * 3

    serverless = ack.cluster("none", profile="Serverless", addons=[], container_cidr=None)
    pool = {"nodepool_info": {"name": "workers"}, "scaling_group": MACHINES}
    assert ack.refusal("CreateClusterNodePool", serverless, **pool) == "InvalidParameter"


def test_cluster_traps(ack: Ack) -> None:
    request = ack.cluster_request("shop")
    assert ack.refusal("CreateCluster", **request | {"kubernetes_version": "1.34"}).startswith("Invalid")
    assert ack.refusal("CreateCluster", **request | {"node_cidr_mask": 26}).startswith("Invalid")
    cluster = ack.cluster("shop", cluster_spec="ack.pro.small", deletion_protection=True)
    assert ack.refusal("CreateCluster", **request) == "ClusterNameAlreadyExist"
    assert ack.refusal("UpgradeCluster", cluster, next_version=ack.version("1.36")).startswith("Invalid")

    ack.run("ModifyCluster", cluster, cluster_spec="ack.pro.xlarge", deletion_protection=False)
    assert ack.refusal("DeleteCluster", cluster) == "ErrorClusterDeletionProtection"

    with ack.cloud.fault("stall", write=True):
        ack.call("ModifyCluster", cluster, cluster_name="store")
        assert ack.refusal("ModifyCluster", cluster, deletion_protection=False) == "InvalidStatus.Forbidden"


def test_pool_traps(ack: Ack) -> None:
    cluster = ack.cluster("shop")
    pool = ack.pool(
        cluster, {"desired_size": 12, "instance_charge_type": "PrePaid", "period": 1, "period_unit": "Month"}
    )
    assert len(ack.call("DescribeClusterNodes", cluster)["nodes"]) == 10
    assert ack.refusal("DeleteClusterNodepool", cluster, pool).startswith("Invalid")

    ack.run("ModifyClusterNodePool", cluster, pool, auto_scaling={"enable": True})
    assert ack.node_count(cluster) == 0
    assert len(ack.cloud.state()["leftovers"]) == 12
    resize = {"scaling_group": {"desired_size": 1}}
    assert (
        ack.refusal("ModifyClusterNodePool", cluster, pool, **resize) == "InvalidDesiredSizeOrCount.NotNull"
    )

    ack.run("ModifyClusterNodePool", cluster, pool, auto_scaling={"min_instances": 1, "max_instances": 3})
    assert ack.outcome(ack.call("DeleteClusterNodepool", cluster, pool, force=True))["state"] == "fail"
    assert ack.call("DescribeClusterNodePoolDetail", cluster, pool)["status"]["state"] == "delete_failed"
    ack.run("ModifyClusterNodePool", cluster, pool, auto_scaling={"min_instances": 0, "max_instances": 0})
    ack.run("DeleteClusterNodepool", cluster, pool)


def test_attach_and_detach(ack: Ack) -> None:
    cluster = ack.cluster("shop")
    pool = ack.pool(cluster, {})
    server = "i-bp1a2b3c4d5e6f7g8h9i0"
    ack.run("AttachInstancesToNodePool", cluster, pool, instances=[server])
    again = ack.outcome(ack.call("AttachInstancesToNodePool", cluster, pool, instances=[server]))
    assert (again["state"], again["task_result"]) == ("success", [{"data": server, "status": "failed"}])

    ack.run("RemoveNodePoolNodes", cluster, pool, instance_ids=[server], release_node=False)
    assert ack.node_count(cluster) == 0
    assert [kept["id"] for kept in ack.cloud.state()["leftovers"]] == [server]


def test_a_wrong_secret_is_refused(sandbox: Sandbox) -> None:
    stranger = Ack(sandbox.cloud("alibaba"), secret="wrong")
    assert stranger.refusal("DescribeClustersV1") == "SignatureDoesNotMatch"


def test_a_nonce_works_once(ack: Ack) -> None:
    ack.call("DescribeClustersV1", name="生产 a+b*c~/é&=")
    [sent] = ack.cloud.requests()
    again = urllib.request.Request(ack.cloud.account["endpoint"] + sent["target"], headers=sent["headers"])
    with pytest.raises(urllib.error.HTTPError) as caught:
        urllib.request.urlopen(again, timeout=10)
    assert json.load(caught.value)["Code"] == "SignatureNonceUsed"


def test_labels_reach_existing_nodes_only_if_asked(ack: Ack) -> None:
    cluster = ack.cluster("shop")
    pool = ack.pool(cluster, {"desired_size": 1})
    config = {"labels": [{"key": "role", "value": "web"}]}
    for asked in (False, True):
        ack.run("ModifyClusterNodePool", cluster, pool, kubernetes_config=config, update_nodes=asked)
        assert ("role" in ack.cloud.state()["clusters"][0]["nodes"][0]["labels"]) == asked


def test_removing_a_node_lowers_the_desired_size(ack: Ack) -> None:
    cluster = ack.cluster("shop")
    pool = ack.pool(cluster, {"desired_size": 1})
    ack.run("ScaleClusterNodePool", cluster, pool, count=1)
    removed = ack.call("DescribeClusterNodes", cluster)["nodes"][0]["node_name"]
    ack.run("DeleteClusterNodes", cluster, nodes=[removed], release_node=True)
    names = [node["node_name"] for node in ack.call("DescribeClusterNodes", cluster)["nodes"]]
    assert len(names) == 1 and removed not in names
    assert ack.call("DescribeClusterNodePoolDetail", cluster, pool)["scaling_group"]["desired_size"] == 1


def test_a_delete_keeps_logs_and_what_it_is_told_to(ack: Ack) -> None:
    cluster = ack.cluster("shop", snat_entry=True, controlplane_log_components=["apiserver"])
    made = {
        entry["resource_type"]: entry["instance_id"]
        for entry in ack.call("DescribeClusterResources", cluster)
    }
    ack.run("DeleteCluster", cluster, retain_resources=[made["SLB"]])
    assert {kept["id"] for kept in ack.cloud.state()["leftovers"]} == {made["SLB"], made["SLS_ControlPlane"]}


def test_a_failed_create_is_not_rolled_back(ack: Ack) -> None:
    reply = ack.call("CreateCluster", **ack.cluster_request("shop") | {"vswitch_ids": ["vsw-exhausted"]})
    assert ack.outcome(reply)["error"]["code"] == "InvalidVSwitchId.IpNotEnough"
    assert ack.call("DescribeClusterDetail", reply["cluster_id"])["state"] == "failed"
    ack.run("DeleteCluster", reply["cluster_id"])


def test_a_seeded_cluster_reads_like_any_other(ack: Ack) -> None:
    seed = {"name": "theirs", "region": REGION, "version": "1.33", "pools": [{"name": "old", "size": 2}]}
    cluster = ack.cloud.control("POST", "/clusters", seed)["id"]
    assert ack.call("DescribeClustersForRegion", REGION)["clusters"][0]["state"] == "running"
    pools = ack.call("DescribeClusterNodePools", cluster)["nodepools"]
    sizes = {pool["nodepool_info"]["name"]: pool["status"]["serving_nodes"] for pool in pools}
    assert sizes == {"default-nodepool": 0, "old": 2}


@pytest.mark.parametrize(
    ("right", "wrong", "problem"),
    [
        ('"desired_size"', '"desiredSize"', "body.scaling_group.desiredSize is not a field"),
        (":17", ':"17"', "body.scaling_group.desired_size is not of type int"),
        ("/nodepools", "/nodepools?Force=true", "query.Force is not a field"),
        ("/nodepools", "/nodePools", "no operation"),
        ("workers", "others", "another signature"),
    ],
)
def test_the_judge_catches(ack: Ack, right: str, wrong: str, problem: str) -> None:
    ack.pool(ack.cluster("shop"), {"desired_size": 17})
    request = next(sent for sent in ack.cloud.requests() if sent["operation"] == "CreateClusterNodePool")
    assert ack.cloud.problems(request) == []
    request |= {part: request[part].replace(right, wrong) for part in ("target", "body")}
    assert any(problem in found for found in ack.cloud.problems(request))
