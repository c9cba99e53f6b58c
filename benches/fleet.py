"""The documents that the benchmarks store."""

from rig import Json

NETWORK = {
    "vpc_id": "3305eb40-2707-4940-921c-9f335f84a2ca",
    "subnet_ids": ["00e41db7-e56b-4946-bf91-27bb9effd664"],
}
DISKS = {"system_disk": {"type": "SSD", "size_gib": 40}, "data_disks": [{"type": "SSD", "size_gib": 100}]}
VSWITCHES = ["vsw-bp1a2b3c4d5e6f7g8h9i0"]


def cluster(provider: str, name: str, number: int = 0) -> Json:
    """One in a hundred has the label `shard=7`."""
    pods = {"pod_cidrs": ["172.20.0.0/16"]}
    specs: dict[str, Json] = {
        "alibaba": {
            "region": "cn-hangzhou",
            "network": {
                "vpc_id": "vpc-bp1a2b3c4d5e6f7g8h9i0",
                "subnet_ids": VSWITCHES,
                "mode": "flannel",
                **pods,
            },
        },
        "tencent": {"region": "ap-guangzhou", "network": {"vpc_id": f"vpc-{number:08d}", **pods}},
        "huawei": {
            "region": "cn-north-4",
            "tier": "cce.s1.small",
            "network": {**NETWORK, "mode": "overlay_l2"},
        },
        "otc": {"region": "eu-de", "tier": "cce.s1.small", "network": {**NETWORK, "mode": "overlay_l2"}},
        "ionos": {"region": "de/fra"},
    }
    labels = {"env": "prod", "shard": str(number % 100)}
    spec = {"account": provider, "version": "1.34", **specs[provider]}
    return {"kind": "Cluster", "name": name, "labels": labels, "spec": spec}


def kilobyte_cluster(name: str, number: int = 0) -> Json:
    document = cluster("alibaba", name, number)
    document["spec"]["tags"] = {f"tag-{index}": f"value-{index}-{'x' * 40}" for index in range(11)}
    return document


def pool(provider: str, cluster_name: str, name: str) -> Json:
    login = {"login": {"key_pair": "ops"}}
    tencent = {
        "type": "S5.MEDIUM4",
        "security_group_ids": ["sg-abcd1234"],
        "login": {"key_pair": "skey-abcd1234"},
    }
    specs: Json = {
        "alibaba": {"subnet_ids": VSWITCHES, "machine": {"type": "ecs.g7.xlarge", **login}},
        "tencent": {"subnet_ids": ["subnet-abcd1234"], "machine": tencent},
        "huawei": {"machine": {"type": "c6.large.2", "os": "Huawei Cloud EulerOS 2.0", **DISKS, **login}},
        "otc": {"machine": {"type": "s3.large.2", "os": "HCE OS 2.0", **DISKS, **login}},
        "ionos": {
            "machine": {"cores": 2, "memory_gib": 4},
            "ionos": {"datacenter_id": "8e1f9c2d-3b4a-4c6d-9e8f-9a0b1c2d3e4f"},
        },
    }
    return {"kind": "NodePool", "cluster": cluster_name, "name": name, "spec": {"size": 1, **specs[provider]}}


def clusters_of_four_pools(provider: str, numbers: range) -> list[Json]:
    documents = []
    for number in numbers:
        name = f"{provider}-{number:06d}"
        documents += [
            cluster(provider, name, number),
            *(pool(provider, name, f"p{index}") for index in range(4)),
        ]
    return documents
