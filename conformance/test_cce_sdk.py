"""Huawei's own SDKs drive the sandbox's CCE, as Huawei Cloud and as OTC."""

import base64
import json
import urllib.request
from types import SimpleNamespace
from typing import Any

import pytest
from huaweicloudsdkbss.v2 import BssClient
from huaweicloudsdkcce.v3 import CceClient
from huaweicloudsdkcore.auth.credentials import BasicCredentials, GlobalCredentials
from huaweicloudsdkcore.exceptions.exceptions import ClientRequestException
from huaweicloudsdkcore.sdk_request import SdkRequest
from huaweicloudsdkcore.signer.signer import Signer
from huaweicloudsdkcore.utils.http_utils import sanitize_for_serialization
from huaweicloudsdkecs.v2 import EcsClient
from huaweicloudsdkeip.v2 import EipClient
from huaweicloudsdkkps.v3 import KpsClient

from harness import Sandbox, wait_for

SOME_ID = "3305eb40-2707-4940-921c-9f335f84a2ca"
REGIONS = {"huawei": "cn-north-4", "otc": "eu-de"}
MACHINE = {
    "flavor": "c6.large.2",
    "az": "random",
    "os": "EulerOS 2.9",
    "login": {"sshKey": "ops"},
    "rootVolume": {"size": 40, "volumetype": "SSD"},
    "dataVolumes": [{"size": 100, "volumetype": "SSD"}],
}
CLUSTER = {
    "type": "VirtualMachine",
    "flavor": "cce.s1.small",
    "version": "v1.34",
    "hostNetwork": {"vpc": SOME_ID, "subnet": SOME_ID},
    "containerNetwork": {"mode": "overlay_l2"},
}


def document(kind: str, spec: dict[str, Any], **metadata: Any) -> dict[str, Any]:
    return {"kind": kind, "apiVersion": "v3", "metadata": metadata, "spec": spec}


class Service:
    """One SDK client, with requests and replies as plain data that has passed through its models."""

    def __init__(
        self, client: Any, sandbox: Sandbox, cloud: str = "huawei", secret: str | None = None
    ) -> None:
        self.cloud = sandbox.cloud(cloud)
        account = self.cloud.account
        key = account["credentials"]["access_key_id"]
        secret = secret or account["credentials"]["secret_access_key"]
        # Without a project or domain id the SDK would ask the real IAM for one.
        if client is BssClient:
            credentials = GlobalCredentials(key, secret, domain_id="0" * 32)
        else:
            credentials = BasicCredentials(key, secret, project_id=account["project_ids"][REGIONS[cloud]])
        self.client = (
            client.new_builder().with_credentials(credentials).with_endpoints([account["endpoint"]]).build()
        )
        self.credentials = credentials
        self.scope: dict[str, str] = {}

    def call(self, operation: str, body: Any = None, **parameters: Any) -> Any:
        text = json.dumps(self.scope | parameters | {"body": body})
        model = operation.title().replace("_", "") + "Request"
        request = self.client.deserialize(SimpleNamespace(text=text), model, None)
        return sanitize_for_serialization(getattr(self.client, operation)(request))

    def refusal(self, operation: str, body: Any = None, **parameters: Any) -> tuple[int, str]:
        with pytest.raises(ClientRequestException) as caught:
            self.call(operation, body, **parameters)
        return caught.value.status_code, caught.value.error_code


class Cce(Service):
    """A CCE client that works on the last cluster it created."""

    def __init__(self, sandbox: Sandbox, cloud: str = "huawei") -> None:
        super().__init__(CceClient, sandbox, cloud)

    def cluster(self, name: str, **spec: Any) -> str:
        created = self.call("create_cluster", document("Cluster", CLUSTER | spec, name=name))
        self.scope = {"cluster_id": created["metadata"]["uid"]}
        self.reach("Available")
        return self.scope["cluster_id"]

    def reach(self, phase: str) -> None:
        wait_for(lambda: self.call("show_cluster")["status"]["phase"] == phase)

    def pool(self, size: int, **template: Any) -> str:
        spec = {"type": "vm", "initialNodeCount": size, "nodeTemplate": MACHINE | template}
        pool = self.call("create_node_pool", document("NodePool", spec, name="workers"))["metadata"]["uid"]
        self.nodes(size)
        return str(pool)

    def nodes(self, count: int) -> Any:
        """Waits until the cluster has exactly this many nodes, all active."""
        wait_for(
            lambda: (
                [node["status"]["phase"] for node in self.call("list_nodes")["items"]] == ["Active"] * count
            )
        )
        return self.call("list_nodes")["items"]

    def job(self, job: str) -> Any:
        wait_for(lambda: self.call("show_job", job_id=job)["status"]["phase"] == "Success")
        return self.call("show_job", job_id=job)

    def on_own_host(self, path: str, **query: str) -> Any:
        """A GET to the cluster's own host, which the SDK can sign but has no method for."""
        endpoint = self.cloud.account["endpoint"]
        headers = {
            "Content-Type": "application/json",
            "X-Project-Id": self.credentials.project_id,
            "X-Cluster-ID": self.scope["cluster_id"],
        }
        host, pairs = endpoint.removeprefix("http://"), list(query.items())
        request = SdkRequest("GET", host=host, resource_path=path, query_params=pairs, header_params=headers)
        signed = Signer(self.credentials).sign(request)
        with urllib.request.urlopen(
            urllib.request.Request(endpoint + signed.uri, headers=signed.header_params), timeout=10
        ) as reply:
            return json.load(reply)

    def delete(self) -> None:
        self.call("delete_cluster")
        wait_for(lambda: not self.call("list_clusters")["items"])


@pytest.fixture
def cce(sandbox: Sandbox) -> Cce:
    return Cce(sandbox)


@pytest.mark.parametrize("cloud", REGIONS)
def test_life_cycle(sandbox: Sandbox, cloud: str) -> None:
    cce = Cce(sandbox, cloud)
    cce.cluster("shop")
    pool = cce.pool(2, k8sTags={"role": "web"})
    update = {"metadata": {"name": "web"}, "spec": {"initialNodeCount": 3, "nodeTemplate": {"k8sTags": {}}}}
    cce.call("update_node_pool", update, nodepool_id=pool)
    cce.nodes(3)
    labels = cce.call("show_node_pool", nodepool_id=pool)["spec"]["nodeTemplate"]["k8sTags"]
    assert labels == {"cce.cloud.com/cce-nodepool": "web"}

    cce.job(cce.call("resize_cluster", {"flavorResize": "cce.s1.medium"})["jobID"])
    assert cce.refusal("resize_cluster", {"flavorResize": "cce.s2.large"})[0] == 400
    cce.call("batch_create_cluster_tags", {"tags": [{"key": "team", "value": "shop"}]})
    assert cce.cloud.state()["clusters"][0]["tags"] == {"team": "shop"}
    cce.call("update_cluster_eip", {"spec": {"action": "bind", "spec": {"id": SOME_ID}}})
    config = cce.call("create_kubernetes_cluster_cert", {"duration": 1})
    assert config["current-context"] == "external"
    assert config["clusters"][1]["cluster"]["insecure-skip-tls-verify"] is True

    cce.call("hibernate_cluster")
    cce.reach("Hibernation")
    assert cce.refusal("delete_cluster")[0] == 400
    cce.call("awake_cluster")
    cce.reach("Available")

    cce.call("delete_node_pool", nodepool_id=pool)
    cce.nodes(0)
    cce.delete()
    assert cce.refusal("show_cluster") == (404, "CCE_CM.0003")
    assert cce.cloud.state() == {"clusters": [], "leftovers": []}
    assert not any(map(cce.cloud.problems, cce.cloud.requests()))


def test_upgrade(cce: Cce) -> None:
    cluster = cce.cluster("shop")
    cce.pool(1)
    target = cce.call("show_cluster_upgrade_info")["spec"]["versionInfo"]["targetVersions"][0]
    wish = {"clusterID": cluster, "clusterVersion": "v1.34", "targetVersion": target}
    versions = cce.call("create_upgrade_work_flow", document("WorkFlowTask", wish))["spec"]
    strategy = {"type": "inPlaceRollingUpdate", "inPlaceRollingUpdate": {"userDefinedStep": 20}}
    upgrade = {
        "metadata": {"apiVersion": "v3", "kind": "UpgradeTask"},
        "spec": {"clusterUpgradeAction": {"targetVersion": versions["targetVersion"], "strategy": strategy}},
    }
    assert cce.refusal("upgrade_cluster", upgrade)[0] == 400

    check = cce.call("create_pre_check", document("PreCheckTask", versions))["metadata"]["uid"]
    wait_for(lambda: cce.call("show_pre_check", task_id=check)["status"]["phase"] == "Success")
    task = cce.call("upgrade_cluster", upgrade)["metadata"]["uid"]
    wait_for(lambda: cce.call("show_upgrade_cluster_task", task_id=task)["status"]["phase"] == "Success")
    assert cce.call("create_post_check", document("PostCheckTask", versions))["status"]["phase"] == "Success"
    assert cce.call("show_cluster")["spec"]["version"] == "v1.35"
    assert cce.cloud.state()["clusters"][0]["nodes"][0]["version"].startswith("v1.35")


def test_pool_traps(cce: Cce) -> None:
    cce.cluster("shop")
    pool = cce.pool(2)
    scale = document("NodePool", {"desiredNodeCount": 2, "scaleGroups": ["default"]})
    assert cce.refusal("scale_node_pool", scale, nodepool_id=pool) == (400, "CCE_CM.0004")

    change = {"nodeTemplate": {"os": "Huawei Cloud EulerOS 2.0"}, "ignoreInitialNodeCount": True}
    cce.call("update_node_pool", {"metadata": {"name": "workers"}, "spec": change}, nodepool_id=pool)
    assert [node["status"]["configurationUpToDate"] for node in cce.nodes(2)] == [False, False]
    cce.call("upgrade_node_pool", {"spec": {"nodePoolID": pool, "maxUnavailable": 1}}, nodepool_id=pool)
    assert [node["status"]["configurationUpToDate"] for node in cce.nodes(2)] == [True, True]
    cce.call("update_node_pool", {"metadata": {"name": "workers"}, "spec": {}}, nodepool_id=pool)
    cce.nodes(0)

    with cce.cloud.fault("stall", write=True):
        cce.call("scale_node_pool", scale, nodepool_id=pool)
        assert cce.refusal("delete_node_pool", nodepool_id=pool)[0] == 403
        assert cce.refusal("delete_cluster")[0] == 400


def test_single_nodes(cce: Cce, sandbox: Sandbox) -> None:
    cce.cluster("shop")
    address = {"count": 1, "eip": {"iptype": "5_bgp", "bandwidth": {"size": 5, "sharetype": "PER"}}}
    spec = MACHINE | {"count": 1, "userTags": [{"key": "a", "value": "b"}], "publicIP": address}
    job = cce.job(cce.call("create_node", document("Node", spec, name="bastion"))["status"]["jobID"])
    install = cce.job(job["spec"]["subJobs"][0]["metadata"]["uid"])["spec"]["subJobs"][0]["spec"]
    node = cce.call("show_node", node_id=install["resourceID"])
    assert "userTags" not in node["spec"]

    server = node["status"]["serverId"]
    ecs = Service(EcsClient, sandbox)
    ecs.call("batch_delete_server_tags", {"action": "delete", "tags": [{"key": "a"}]}, server_id=server)
    tags = ecs.call("show_server_tags", server_id=server)["tags"]
    assert [tag["key"] for tag in tags] == ["CCE-Cluster-ID", "CCE-Dynamic-Provisioning-Node"]
    ecs.call(
        "reset_server_password", {"reset-password": {"new_password": "Not-a-real-0ne"}}, server_id=server
    )

    kps = Service(KpsClient, sandbox)
    swap = {"keypair_name": "next", "server": {"id": server, "auth": {"type": "keypair", "key": "old"}}}
    task = kps.call("associate_keypair", swap)["task_id"]
    wait_for(lambda: kps.call("list_keypair_task", task_id=task)["task_status"].startswith("SUCCESS"))

    eip = Service(EipClient, sandbox)
    [bound] = eip.call("list_publicips", public_ip_address=[node["status"]["publicIP"]])["publicips"]
    eip.call("update_bandwidth", {"bandwidth": {"size": 8}}, bandwidth_id=bound["bandwidth_id"])
    assert eip.call("show_publicip", publicip_id=bound["id"])["publicip"]["bandwidth_size"] == 8
    eip.call("update_publicip", {"publicip": {}}, publicip_id=bound["id"])
    eip.call("delete_publicip", publicip_id=bound["id"])
    [port] = ecs.call("list_server_interfaces", server_id=server)["interfaceAttachments"]
    other = eip.call("update_publicip", {"publicip": {"port_id": port["port_id"]}}, publicip_id=SOME_ID)[
        "publicip"
    ]
    assert cce.nodes(1)[0]["status"]["publicIP"] == other["public_ip_address"]

    cce.call("create_node", document("Node", spec, name="bastion"))
    assert [twin["metadata"]["name"] for twin in cce.nodes(2)] == ["bastion", "bastion"]
    assert not any(map(cce.cloud.problems, cce.cloud.requests()))


def test_attach_reset_and_remove(cce: Cce) -> None:
    cce.cluster("shop")
    system = {"os": MACHINE["os"], "login": MACHINE["login"]}
    attach = {"kind": "List", "apiVersion": "v3", "nodeList": [{"serverID": SOME_ID, "spec": system}]}
    cce.job(cce.call("add_node", attach)["jobid"])
    assert cce.refusal("add_node", attach)[0] == 400

    reset = attach | {"nodeList": [{"nodeID": cce.nodes(1)[0]["metadata"]["uid"], "spec": system}]}
    cce.job(cce.call("reset_node", reset)["jobid"])
    [node] = cce.cloud.state()["clusters"][0]["nodes"]
    assert (node["server_id"], node["installs"]) == (SOME_ID, 2)

    remove = {"spec": {"login": MACHINE["login"], "nodes": [{"uid": node["id"]}]}}
    cce.job(cce.call("remove_node", remove)["status"]["jobID"])
    assert [kept["id"] for kept in cce.cloud.state()["leftovers"]] == [SOME_ID]


def test_an_addon_update_replaces_all_values(cce: Cce) -> None:
    cluster = cce.cluster("shop")
    installed = cce.call("list_addon_instances")["items"]
    assert {addon["spec"]["addonTemplateName"] for addon in installed} == {"coredns", "everest"}

    spec = {"clusterID": cluster, "addonTemplateName": "metrics-server", "values": {"custom": {"mine": 1}}}
    install = document("Addon", spec, annotations={"addon.install/type": "install"})
    addon = cce.call("create_addon_instance", install)
    uid = addon["metadata"]["uid"]
    assert cce.refusal("create_addon_instance", install)[0] == 409
    wait_for(lambda: cce.call("show_addon_instance", id=uid)["status"]["status"] == "running")

    spec |= {"version": addon["spec"]["version"], "values": {"basic": {}}}
    cce.call(
        "update_addon_instance",
        document("Addon", spec, annotations={"addon.upgrade/type": "upgrade"}),
        id=uid,
    )
    wait_for(lambda: cce.call("show_addon_instance", id=uid)["status"]["status"] == "running")
    assert "mine" not in cce.call("show_addon_instance", id=uid)["spec"]["values"]["custom"]
    cce.call("delete_addon_instance", id=uid)
    wait_for(lambda: len(cce.call("list_addon_instances")["items"]) == 2)


def test_a_prepaid_cluster_goes_through_its_order(cce: Cce, sandbox: Sandbox) -> None:
    bss = Service(BssClient, sandbox)
    terms = {"periodType": "month", "periodNum": 1}

    def order(name: str, terms: dict[str, Any]) -> Any:
        spec = CLUSTER | {"billingMode": 1, "extendParam": terms}
        reply = cce.call("create_cluster", document("Cluster", spec, name=name))
        assert "uid" not in reply["metadata"]
        return reply["spec"]["extendParam"]["orderID"]

    def status(order_id: str) -> Any:
        return bss.call("show_customer_order_details", order_id=order_id)["order_info"]["status"]

    assert status(order("unpaid", terms)) == 6
    assert cce.call("list_clusters")["items"] == []

    paid = order("paid", terms | {"isAutoPay": "true"})
    wait_for(lambda: status(paid) == 5)
    cluster = bss.call("list_pay_per_use_customer_resources", {"order_id": paid})["data"][0]["resource_id"]
    bss.call("auto_renewal_resources", resource_id=cluster)
    assert (
        bss.call("list_pay_per_use_customer_resources", {"resource_ids": [cluster]})["data"][0][
            "expire_policy"
        ]
        == 3
    )
    assert cce.refusal("delete_cluster", cluster_id=cluster)[0] == 400
    bss.call("cancel_resources_subscription", {"resource_ids": [cluster], "unsubscribe_type": 1})
    wait_for(lambda: not cce.call("list_clusters")["items"])
    assert not any(map(cce.cloud.problems, cce.cloud.requests()))


def test_turbo_subnets_only_grow(cce: Cce) -> None:
    other = SOME_ID.replace("3", "4")
    cce.cluster("shop", containerNetwork={"mode": "eni"}, eniNetwork={"subnets": [{"subnetID": SOME_ID}]})
    assert cce.call("show_cluster")["spec"]["category"] == "Turbo"
    assert (
        cce.refusal("update_cluster", {"spec": {"eniNetwork": {"subnets": [{"subnetID": other}]}}})[0] == 400
    )


def test_where_otc_differs(sandbox: Sandbox) -> None:
    otc = Cce(sandbox, "otc")
    otc.cluster("shop")
    pool = otc.pool(2)
    assert otc.refusal("show_cluster_upgrade_info") == (404, "APIGW.0101")
    # The SDK calls the regional host, where OTC has no add-ons.
    assert otc.refusal("list_addon_instances") == (404, "APIGW.0101")

    password = base64.b64encode(b"$6$salt$" + b"x" * 86).decode()
    login = {"userPassword": {"username": "root", "password": password}}
    assert otc.refusal("create_node", document("Node", MACHINE | {"count": 1, "login": login}))[0] == 400

    otc.call(
        "update_node_pool",
        {"metadata": {"name": "workers"}, "spec": {"ignoreInitialNodeCount": True}},
        nodepool_id=pool,
    )
    otc.nodes(0)


@pytest.mark.parametrize("cloud", REGIONS)
def test_a_clusters_own_host_has_addons_and_kubernetes(sandbox: Sandbox, cloud: str) -> None:
    cce = Cce(sandbox, cloud)
    cluster = cce.cluster("shop")
    cce.pool(1)
    assert len(cce.on_own_host("/api/v3/addons", cluster_id=cluster)["items"]) == 2
    [node] = cce.on_own_host("/api/v1/nodes")["items"]
    assert node["metadata"]["name"] == cce.nodes(1)[0]["status"]["privateIP"]
    assert not any(map(cce.cloud.problems, cce.cloud.requests()))


def test_routed_pod_networks_only_grow_and_never_overlap(cce: Cce) -> None:
    network = {"mode": "vpc-router", "cidrs": [{"cidr": "172.16.0.0/16"}]}
    cce.cluster("shop", containerNetwork=network)
    repeat = document("Cluster", CLUSTER | {"containerNetwork": network}, name="shop")
    assert cce.refusal("create_cluster", repeat) == (400, "CCE_CM.0410")
    assert cce.refusal("create_cluster", document("Cluster", CLUSTER, name="shop"))[0] == 409

    addition = {"spec": {"containerNetwork": {"cidrs": [{"cidr": "172.17.0.0/16"}]}}}
    assert len(cce.call("update_cluster", addition)["spec"]["containerNetwork"]["cidrs"]) == 2
    assert cce.refusal("update_cluster", addition) == (400, "CCE_CM.0410")


def test_deleting_a_pools_node_lowers_its_target_unless_told_not_to(cce: Cce) -> None:
    cce.cluster("shop")
    pool = cce.pool(2)
    cce.call("delete_node", node_id=cce.nodes(2)[0]["metadata"]["uid"], nodepoolScaleDown="NoScaleDown")
    first = cce.call("list_nodes", limit=1)
    second = cce.call("list_nodes", limit=1, marker=first["pageInfo"]["nextMarker"])
    assert second["pageInfo"] == {"currentCount": 1}
    cce.call("delete_node", node_id=second["items"][0]["metadata"]["uid"])
    assert cce.call("show_node_pool", nodepool_id=pool)["spec"]["initialNodeCount"] == len(cce.nodes(1))


def test_a_prepaid_server_is_unsubscribed_before_its_node_and_pool_go(cce: Cce, sandbox: Sandbox) -> None:
    cce.cluster("shop")
    pool = cce.pool(1, billingMode=1, extendParam={"periodType": "month", "periodNum": 1})
    [node] = cce.nodes(1)
    assert cce.refusal("delete_node_pool", nodepool_id=pool) == (400, "CCE_CM.0004")
    assert cce.refusal("delete_node", node_id=node["metadata"]["uid"]) == (400, "CCE_CM.0004")
    cancellation = {"resource_ids": [node["status"]["serverId"]], "unsubscribe_type": 1}
    Service(BssClient, sandbox).call("cancel_resources_subscription", cancellation)
    cce.call("delete_node", node_id=node["metadata"]["uid"])
    cce.nodes(0)
    cce.call("delete_node_pool", nodepool_id=pool)
    assert cce.cloud.state()["leftovers"] == []


def test_a_subnet_without_dns_leaves_nodes_installing(cce: Cce) -> None:
    cce.cluster("shop", hostNetwork={"vpc": SOME_ID, "subnet": "00000000-0000-4000-8000-00000000dead"})
    cce.job(cce.call("create_node", document("Node", MACHINE | {"count": 1}))["status"]["jobID"])
    assert cce.call("list_nodes")["items"][0]["status"]["phase"] == "Installing"


def test_six_bad_signatures_lock_the_key(cce: Cce, sandbox: Sandbox) -> None:
    stranger = Service(CceClient, sandbox, secret="wrong")
    for _ in range(6):
        assert stranger.refusal("list_clusters") == (401, "APIGW.0301")
    assert cce.refusal("list_clusters") == (401, "APIGW.0301")


def test_about_ten_writes_pass_in_a_minute(limited_sandbox: Sandbox) -> None:
    cce = Cce(limited_sandbox)
    answers = [cce.refusal("delete_cluster", cluster_id=SOME_ID) for _ in range(20)]
    assert answers[:10] == [(404, "CCE_CM.0003")] * 10
    assert 429 in [status for status, _ in answers]


@pytest.mark.parametrize("cloud", REGIONS)
def test_a_seeded_cluster_reads_like_any_other(sandbox: Sandbox, cloud: str) -> None:
    cce = Cce(sandbox, cloud)
    seed = {
        "name": "theirs",
        "region": REGIONS[cloud],
        "version": "1.33",
        "pools": [{"name": "old", "size": 2}],
    }
    cce.scope = {"cluster_id": cce.cloud.control("POST", "/clusters", seed)["id"]}
    assert cce.call("show_cluster")["spec"]["version"] == "v1.33"
    assert cce.call("list_node_pools")["items"][0]["status"]["currentNode"] == len(cce.nodes(2))


@pytest.mark.parametrize(
    ("right", "wrong", "problem"),
    [
        ('"volumetype"', '"volumeType"', "body.spec.nodeTemplate.rootVolume.volumeType is not a field"),
        (": 100", ': "100"', "body.spec.nodeTemplate.dataVolumes.0.size is not of type int"),
        ("/nodepools", "/nodepools?detail=true", "query.detail is not a field"),
        ("/nodepools", "/nodePools", "no operation"),
        ("workers", "others", "another signature"),
    ],
)
def test_the_judge_catches(cce: Cce, right: str, wrong: str, problem: str) -> None:
    cce.cluster("shop")
    cce.pool(1)
    request = next(sent for sent in cce.cloud.requests() if sent["operation"] == "CreateNodePool")
    assert cce.cloud.problems(request) == []
    request |= {part: request[part].replace(right, wrong) for part in ("target", "body")}
    assert any(problem in found for found in cce.cloud.problems(request))
