"""Tencent's own SDKs drive the emulated TKE, Auto Scaling and CVM."""

import base64
import json
from collections.abc import Iterator
from contextlib import contextmanager
from typing import Any

import pytest
from tencentcloud.common.credential import Credential
from tencentcloud.common.exception import TencentCloudSDKException
from tencentcloud.common.profile.client_profile import ClientProfile
from tencentcloud.common.profile.http_profile import HttpProfile

from harness import Cloud, Json, Sandbox
from judges.tencent import SERVICES, mismatches

VPC = {"VpcId": "vpc-abcd1234", "SubnetId": "subnet-abcd1234"}
MACHINE = {"InstanceType": "S5.LARGE8", "SecurityGroupIds": ["sg-abcd1234"]}
SERVER = MACHINE | {"Placement": {"Zone": "ap-guangzhou-3"}, "VirtualPrivateCloud": VPC}


class Tencent:
    def __init__(self, cloud: Cloud, secret: str | None = None) -> None:
        keys = cloud.account["credentials"]
        self.cloud = cloud
        self.credential = Credential(keys["access_key_id"], secret or keys["secret_access_key"])
        endpoint = cloud.account["endpoint"].removeprefix("http://")
        self.profile = ClientProfile(httpProfile=HttpProfile(protocol="http", endpoint=endpoint))
        self.cluster_id = ""

    def call(self, service: str, action: str, **parameters: Any) -> Json:
        """Sends through the SDK's request model, and holds the reply against its response model."""
        client_class, models = SERVICES[service]
        request = getattr(models, f"{action}Request")()
        request.from_json_string(json.dumps(parameters))
        client = client_class(self.credential, "ap-guangzhou", self.profile)
        reply: Json = json.loads(getattr(client, action)(request).to_json_string())
        assert list(mismatches(without_nulls(reply), models, f"{action}Response", action)) == []
        return reply

    def tke(self, action: str, **parameters: Any) -> Json:
        """An action on the cluster that was created last."""
        return self.call("tke", action, ClusterId=self.cluster_id, **parameters)

    def create_cluster(self, cidr: str = "172.24.0.0/16", **parameters: Any) -> None:
        defaults = {
            "ClusterType": "MANAGED_CLUSTER",
            "ClusterBasicSettings": {"ClusterVersion": "1.32.11", "VpcId": VPC["VpcId"]},
            "ClusterCIDRSettings": {"ClusterCIDR": cidr, "MaxNodePodNum": 50, "MaxClusterServiceNum": 1000},
            "ClusterAdvancedSettings": {"ContainerRuntime": "containerd"},
        }
        self.cluster_id = self.call("tke", "CreateCluster", **defaults | parameters)["ClusterId"]

    def create_pool(self, size: int = 2, **machine: Any) -> str:
        group = {"MinSize": size, "MaxSize": size, "VpcId": VPC["VpcId"], "SubnetIds": [VPC["SubnetId"]]}
        reply = self.tke(
            "CreateClusterNodePool",
            Name="workers",
            EnableAutoscale=False,
            Labels=[{"Name": "role", "Value": "web"}],
            InstanceAdvancedSettings={"Unschedulable": 0},
            AutoScalingGroupPara=json.dumps(group),
            LaunchConfigurePara=json.dumps(MACHINE | machine),
        )
        return str(reply["NodePoolId"])

    def cluster(self) -> Any:
        return self.call("tke", "DescribeClusters", ClusterIds=[self.cluster_id])["Clusters"][0]

    def pool(self) -> Any:
        return self.tke("DescribeClusterNodePools")["NodePoolSet"][0]

    def node_ids(self, **parameters: Any) -> list[str]:
        return [
            node["InstanceId"] for node in self.tke("DescribeClusterInstances", **parameters)["InstanceSet"]
        ]

    def leftovers(self) -> list[str]:
        return sorted(leftover["type"] for leftover in self.cloud.state()["leftovers"])


def without_nulls(value: Any) -> Any:
    if isinstance(value, dict):
        return {name: without_nulls(member) for name, member in value.items() if member is not None}
    return [without_nulls(item) for item in value] if isinstance(value, list) else value


@contextmanager
def refused(code: str) -> Iterator[None]:
    with pytest.raises(TencentCloudSDKException) as caught:
        yield
    assert caught.value.code.endswith(code), caught.value


@pytest.fixture
def tencent(sandbox: Sandbox) -> Tencent:
    tencent = Tencent(sandbox.cloud("tencent"))
    tencent.create_cluster()
    return tencent


def test_life_cycle(tencent: Tencent) -> None:
    with refused("EmptyClusterNotSupport"):
        tencent.tke("CreateClusterEndpoint", IsExtranet=True, SecurityGroup="sg-abcd1234")
    pool = tencent.create_pool()
    assert tencent.pool()["NodeCountSummary"]["AutoscalingAdded"]["Normal"] == 2
    closed = tencent.tke("DescribeClusterKubeconfig", IsExtranet=True)["Kubeconfig"]
    tencent.tke("CreateClusterEndpoint", IsExtranet=True, SecurityGroup="sg-abcd1234")
    assert tencent.tke("DescribeClusterEndpointStatus", IsExtranet=True)["Status"] == "Created"
    assert tencent.tke("DescribeClusterEndpoints")["SecurityGroup"] == "sg-abcd1234"
    assert tencent.tke("DescribeClusterKubeconfig", IsExtranet=True)["Kubeconfig"] != closed

    with refused("ClusterVersionNotSupport"):
        tencent.tke("UpdateClusterVersion", DstVersion="1.36.2")
    (target,) = tencent.tke("DescribeAvailableClusterVersion")["Versions"]
    tencent.tke("UpdateClusterVersion", DstVersion=target)
    assert tencent.cluster()["ClusterVersion"] == "1.34.5"
    assert tencent.tke("CheckInstancesUpgradeAble", UpgradeType="major")["Total"] == 2
    tencent.tke(
        "UpgradeClusterInstances", Operation="create", UpgradeType="major", InstanceIds=tencent.node_ids()
    )
    assert tencent.tke("GetUpgradeInstanceProgress")["LifeState"] == "done"
    assert tencent.tke("CheckInstancesUpgradeAble")["Total"] == 0

    tencent.tke("EnableClusterDeletionProtection")
    with refused("ClusterInDeletionProtection"):
        tencent.tke("DeleteCluster", InstanceDeleteMode="terminate")
    tencent.tke("DisableClusterDeletionProtection")
    tencent.tke("DeleteClusterNodePool", NodePoolIds=[pool], KeepInstance=False)
    with refused("NodePoolQueryFailed"):
        tencent.tke("DescribeClusterNodePoolDetail", NodePoolId=pool)
    tencent.tke("DeleteCluster", InstanceDeleteMode="terminate")
    assert tencent.cloud.state() == {"clusters": [], "leftovers": []}
    assert [found for request in tencent.cloud.requests() for found in tencent.cloud.problems(request)] == []


def test_the_network_is_rewritten_and_conflicts_within_its_vpc(tencent: Tencent) -> None:
    network = tencent.cluster()["ClusterNetworkSettings"]
    assert (network["MaxNodePodNum"], network["ServiceCIDR"]) == (64, "172.24.252.0/22")
    assert json.loads(tencent.cluster()["Property"])["NetworkType"] == "GR"
    with refused("CidrConflictWithOtherCluster"):
        tencent.create_cluster("172.24.128.0/17")
    tencent.create_cluster("172.25.0.0/16")
    tencent.create_cluster(ClusterBasicSettings={"ClusterVersion": "1.34.5", "VpcId": "vpc-other123"})
    assert tencent.call("tke", "DescribeClusters")["TotalCount"] == 3


def test_the_defaults_are_stale(tencent: Tencent) -> None:
    with refused("ClusterVersionNotSupport"):
        tencent.create_cluster("172.25.0.0/16", ClusterBasicSettings={"VpcId": VPC["VpcId"]})
    with refused("Param"):
        tencent.create_cluster("172.25.0.0/16", ClusterAdvancedSettings={})


def test_settings_read_back(tencent: Tencent) -> None:
    tencent.tke("ModifyClusterAttribute", ClusterDesc="shop", ClusterLevel="L20")
    tencent.tke("ModifyClusterTags", Tags=[{"Key": "owner", "Value": "c1"}])
    (found,) = tencent.call("tke", "DescribeClusters", Filters=[{"Name": "Tags", "Values": ["owner:c1"]}])[
        "Clusters"
    ]
    assert (found["ClusterDescription"], found["ClusterLevel"]) == ("shop", "L20")
    assert tencent.tke("DescribeBatchModifyTagsStatus")["Status"] == "done"

    tencent.tke("ModifyClusterExtraArgs", ClusterExtraArgs={"KubeAPIServer": ["v=2"]})
    assert tencent.tke("DescribeClusterExtraArgs")["ClusterExtraArgs"]["KubeAPIServer"] == ["v=2"]
    tencent.tke("ModifyClusterAsGroupOptionAttribute", ClusterAsGroupOption={"Expander": "most-pods"})
    assert tencent.tke("DescribeClusterAsGroupOption")["ClusterAsGroupOption"]["Expander"] == "most-pods"
    tencent.tke("ModifyClusterAuthenticationOptions", ServiceAccounts={"Issuer": "https://example.com"})
    assert (
        tencent.tke("DescribeClusterAuthenticationOptions")["ServiceAccounts"]["Issuer"]
        == "https://example.com"
    )
    tencent.tke("EnableClusterAudit")
    (switches,) = tencent.call("tke", "DescribeLogSwitches", ClusterIds=[tencent.cluster_id])["SwitchSet"]
    assert [switches[name]["Enable"] for name in ("Audit", "Log", "Event")] == [True, True, False]


def test_catalogs(tencent: Tencent) -> None:
    versions = [item["Version"] for item in tencent.call("tke", "DescribeVersions")["VersionInstanceSet"]]
    assert versions == ["1.32.11", "1.34.5", "1.36.2"]
    assert tencent.call("tke", "DescribeSupportedRuntime", K8sVersion=versions[0])["OptionalRuntimes"]
    assert tencent.call("tke", "DescribeOSImages")["OSImageSeriesSet"]
    assert tencent.call("tke", "DescribeClusterLevelAttribute")["Items"][1]["NodeCount"] == 20
    assert tencent.call("tke", "DescribeRegions")["RegionInstanceSet"]
    assert tencent.call("tke", "GetTkeAppChartList")["AppCharts"]


def test_a_pool_is_widened_before_it_is_resized_and_lists_are_paged(tencent: Tencent) -> None:
    pool = tencent.create_pool()
    with refused("Param"):
        tencent.tke("ModifyNodePoolDesiredCapacityAboutAsg", NodePoolId=pool, DesiredCapacity=130)
    tencent.tke("ModifyClusterNodePool", NodePoolId=pool, MaxNodesNum=130)
    assert tencent.pool()["Labels"] == [{"Name": "role", "Value": "web"}]
    with tencent.cloud.fault("stall", kind="pool"):
        tencent.tke("ModifyNodePoolDesiredCapacityAboutAsg", NodePoolId=pool, DesiredCapacity=130)
        with refused("NodePoolStateNotNormal"):
            tencent.tke("ModifyClusterNodePool", NodePoolId=pool, Labels=[])
    pages = [tencent.node_ids(), tencent.node_ids(Limit=100), tencent.node_ids(Limit=100, Offset=100)]
    assert [len(page) for page in pages] == [20, 100, 30]
    with refused("Param"):
        tencent.node_ids(Limit=101)


def test_a_launch_configuration_reaches_new_machines_only(tencent: Tencent) -> None:
    pool_id = tencent.create_pool(size=1, LoginSettings={"Password": "Sandbox-2-test"})
    launch, group = tencent.pool()["LaunchConfigurationId"], tencent.pool()["AutoscalingGroupId"]
    with refused("Param"):
        tencent.tke("ModifyNodePoolInstanceTypes", NodePoolId=pool_id, InstanceTypes=["S6.LARGE8"])
    tencent.call(
        "as", "ModifyLaunchConfigurationAttributes", LaunchConfigurationId=launch, SystemDisk={"DiskSize": 80}
    )
    tencent.call("as", "ModifyAutoScalingGroup", AutoScalingGroupId=group, MaxSize=2, DesiredCapacity=2)

    servers = tencent.call("cvm", "DescribeInstances", InstanceIds=tencent.node_ids())["InstanceSet"]
    assert sorted(server["SystemDisk"]["DiskSize"] for server in servers) == [50, 80]
    launches = tencent.call("as", "DescribeLaunchConfigurations", LaunchConfigurationIds=[launch])
    assert launches["LaunchConfigurationSet"][0]["SystemDisk"]["DiskSize"] == 80
    groups = tencent.call("as", "DescribeAutoScalingGroups", AutoScalingGroupIds=[group])
    assert groups["AutoScalingGroupSet"][0]["SubnetIdSet"] == [VPC["SubnetId"]]


def test_a_normal_pool_may_have_no_machines(tencent: Tencent) -> None:
    tencent.create_pool(InstanceType="SOLDOUT.LARGE8")
    assert (tencent.pool()["LifeState"], tencent.node_ids()) == ("normal", [])
    of_group = {"Name": "auto-scaling-group-id", "Values": [tencent.pool()["AutoscalingGroupId"]]}
    (activity,) = tencent.call("as", "DescribeAutoScalingActivities", Filters=[of_group])["ActivitySet"]
    assert activity["StatusCode"] == "FAILED"
    latest = tencent.call(
        "as", "DescribeAutoScalingGroupLastActivities", AutoScalingGroupIds=of_group["Values"]
    )
    assert latest["ActivitySet"] == [activity]


def test_single_and_attached_nodes(tencent: Tencent) -> None:
    order = json.dumps(SERVER | {"ClientToken": "once"})
    (bought,) = {
        tencent.tke("CreateClusterInstances", RunInstancePara=order)["InstanceIdSet"][0] for _ in range(2)
    }
    for _ in range(2):
        reply = tencent.tke("AddExistedInstances", InstanceIds=["ins-abcd1234", "nonsense"])
        assert (reply["SuccInstanceIds"], reply["FailedInstanceIds"]) == (["ins-abcd1234"], ["nonsense"])
    installs = {node["id"]: node["installs"] for node in tencent.cloud.state()["clusters"][0]["nodes"]}
    assert installs == {bought: 1, "ins-abcd1234": 2}

    tencent.tke("DeleteClusterInstances", InstanceIds=[bought], InstanceDeleteMode="terminate")
    reply = tencent.tke(
        "DeleteClusterInstances", InstanceIds=[bought, "ins-abcd1234"], InstanceDeleteMode="retain"
    )
    assert reply["NotFoundInstanceIds"] == [bought]
    (free,) = tencent.call("tke", "DescribeExistedInstances", InstanceIds=list(installs))[
        "ExistedInstanceSet"
    ]
    assert (free["InstanceId"], free["Usable"]) == ("ins-abcd1234", True)


def test_what_outlives_a_cluster(tencent: Tencent) -> None:
    tencent.create_pool(size=1, InstanceChargeType="PREPAID", InstanceChargePrepaid={"Period": 1})
    tencent.tke(
        "CreateClusterInstances", RunInstancePara=json.dumps(SERVER | {"DataDisks": [{"DiskSize": 50}]})
    )
    tencent.tke("EnableEventPersistence")
    tencent.tke("DeleteCluster", InstanceDeleteMode="terminate")
    assert tencent.leftovers() == ["disk", "log_topic", "scaling_group", "server"]


def test_an_independent_cluster_has_masters(tencent: Tencent) -> None:
    def masters(count: int) -> list[Json]:
        return [
            {"NodeRole": "MASTER_ETCD", "RunInstancesPara": [json.dumps(SERVER | {"InstanceCount": count})]}
        ]

    with refused("Param"):
        tencent.create_cluster(
            "10.8.0.0/16", ClusterType="INDEPENDENT_CLUSTER", RunInstancesForNode=masters(2)
        )
    tencent.create_cluster("10.8.0.0/16", ClusterType="INDEPENDENT_CLUSTER", RunInstancesForNode=masters(3))
    tencent.tke("ScaleOutClusterMaster", RunInstancesForNode=masters(2))
    leaving = {"InstanceId": tencent.node_ids(InstanceRole="MASTER_ETCD")[0], "NodeRole": "MASTER_ETCD"}
    tencent.tke("ScaleInClusterMaster", ScaleInMasters=[leaving | {"InstanceDeleteMode": "terminate"}])
    assert (tencent.cluster()["ClusterMaterNodeNum"], tencent.node_ids()) == (4, [])


def test_addons_wait_for_a_node_and_merge_their_values(tencent: Tencent) -> None:
    def encoded(values: Json) -> str:
        return base64.b64encode(json.dumps(values).encode()).decode()

    def addon() -> Any:
        return tencent.tke("DescribeAddon", AddonName="tcr")["Addons"][0]

    tencent.tke("InstallAddon", AddonName="tcr", RawValues=encoded({"a": 1}))
    assert addon()["Phase"] == "Installing"
    tencent.create_pool()
    assert addon()["Phase"] == "Succeeded"
    tencent.tke("UpdateAddon", AddonName="tcr", RawValues=encoded({"b": 2}))
    assert sorted(json.loads(base64.b64decode(addon()["RawValues"]))) == ["a", "b", "global"]
    tencent.tke("UpdateAddon", AddonName="tcr", RawValues=encoded({"b": 2}), UpdateStrategy="replace")
    assert sorted(json.loads(tencent.tke("DescribeAddonValues", AddonName="tcr")["Values"])) == [
        "b",
        "global",
    ]
    tencent.tke("DeleteAddon", AddonName="tcr")
    with refused("ResourceNotFound"):
        addon()


def test_a_cluster_that_somebody_else_made_is_complete(tencent: Tencent) -> None:
    seed = {"name": "theirs", "region": "ap-guangzhou", "pools": [{"name": "workers", "size": 3}]}
    tencent.cluster_id = tencent.cloud.control("POST", "/clusters", seed)["id"]
    assert (tencent.cluster()["ClusterStatus"], tencent.pool()["LifeState"]) == ("Running", "normal")
    (status,) = tencent.call("tke", "DescribeClusterStatus", ClusterIds=[tencent.cluster_id])[
        "ClusterStatusSet"
    ]
    assert status["ClusterRunningNodeNum"] == 3


def test_a_wrong_secret_is_refused(tencent: Tencent) -> None:
    with refused("AuthFailure.SignatureFailure"):
        Tencent(tencent.cloud, secret="wrong").call("tke", "DescribeClusters")
    assert tencent.cloud.problems(tencent.cloud.requests()[-1]) == [
        "the SDK's signer gives another signature"
    ]


def test_each_action_is_throttled_by_itself(limited_sandbox: Sandbox) -> None:
    tencent = Tencent(limited_sandbox.cloud("tencent"))
    with refused("RequestLimitExceeded"):
        for _ in range(2000):
            tencent.call("tke", "DescribeClusters")
    assert tencent.call("tke", "DescribeVersions")["TotalCount"] == 3


@pytest.mark.parametrize(
    ("machine", "code", "problem"),
    [
        ({"SystemDisk": {"Disksize": 50}}, "UnknownParameter", "SystemDisk.Disksize is not a field"),
        ({"SystemDisk": {"DiskSize": "50"}}, "InvalidParameter", "SystemDisk.DiskSize is not of type int"),
    ],
)
def test_a_wrong_field_inside_a_string_is_caught(
    tencent: Tencent, machine: Json, code: str, problem: str
) -> None:
    with refused(code):
        tencent.create_pool(**machine)
    (found,) = tencent.cloud.problems(tencent.cloud.requests()[-1])
    assert problem in found
