"""The peer: kube-apiserver on etcd, with a custom resource of our cluster's shape."""

import json
import tempfile
from collections.abc import Iterator
from contextlib import ExitStack, contextmanager
from pathlib import Path

from rig import ROOT, TOKEN, Client, Json, certificate, free_port, running, until

GROUP = "bench.example.com"
CLUSTERS = f"/apis/{GROUP}/v1/namespaces/default/clusters"


def structural(schema: Json, components: Json) -> Json:
    """Our schema as a CRD takes it: without references, and with only the keywords that validate."""
    if "$ref" in schema:
        return structural(components[schema["$ref"].rsplit("/", 1)[1]], components)
    kept = {key: schema[key] for key in ("type", "enum", "required", "minimum", "maximum") if key in schema}
    if "properties" in schema:
        kept["properties"] = {
            name: structural(part, components) for name, part in schema["properties"].items()
        }
    for key in ("items", "additionalProperties"):
        if schema.get(key):
            kept[key] = structural(schema[key], components)
    return kept if "type" in kept else {"x-kubernetes-preserve-unknown-fields": True}


def definition() -> Json:
    components = json.loads((ROOT / "openapi/fleetwright.json").read_text())["components"]["schemas"]
    schema = {"type": "object", "properties": {"spec": structural(components["ClusterSpec"], components)}}
    return {
        "apiVersion": "apiextensions.k8s.io/v1",
        "kind": "CustomResourceDefinition",
        "metadata": {"name": f"clusters.{GROUP}"},
        "spec": {
            "group": GROUP,
            "scope": "Namespaced",
            "names": {"plural": "clusters", "kind": "Cluster"},
            "versions": [
                {"name": "v1", "served": True, "storage": True, "schema": {"openAPIV3Schema": schema}}
            ],
        },
    }


def as_custom_resource(document: Json) -> Json:
    metadata = {"name": document["name"], "labels": document["labels"]}
    return {"apiVersion": f"{GROUP}/v1", "kind": "Cluster", "metadata": metadata, "spec": document["spec"]}


def answers(client: Client, path: str) -> bool:
    try:
        client.call("GET", path)
    except (OSError, RuntimeError):
        client.connection.close()
        return False
    return True


@contextmanager
def kubernetes() -> Iterator[tuple[Client, list[int]]]:
    """A client, and the ids of the two processes. Nothing is throttled."""
    with ExitStack() as stack:
        folder = Path(stack.enter_context(tempfile.TemporaryDirectory()))
        cert, key = certificate(folder)
        (folder / "tokens.csv").write_text(f"{TOKEN},bench,bench,system:masters\n")
        store, gossip, port = (
            f"http://127.0.0.1:{free_port()}",
            f"http://127.0.0.1:{free_port()}",
            free_port(),
        )
        etcd = f"""--data-dir={folder}/etcd --listen-client-urls={store} --advertise-client-urls={store}
            --listen-peer-urls={gossip} --initial-advertise-peer-urls={gossip} --initial-cluster=default={gossip}"""
        server = f"""--etcd-servers={store} --bind-address=127.0.0.1 --advertise-address=127.0.0.1
            --secure-port={port} --tls-cert-file={cert} --tls-private-key-file={key} --cert-dir={folder}
            --token-auth-file={folder}/tokens.csv --authorization-mode=RBAC --endpoint-reconciler-type=none
            --service-account-issuer=https://bench.example.com --service-account-key-file={cert}
            --service-account-signing-key-file={key} --service-cluster-ip-range=10.0.0.0/24
            --enable-priority-and-fairness=false --max-requests-inflight=0 --max-mutating-requests-inflight=0"""
        processes = [
            stack.enter_context(running([name, *flags.split()], folder / f"{name}.log"))
            for name, flags in (("etcd", etcd), ("kube-apiserver", server))
        ]
        client = Client(f"https://127.0.0.1:{port}", TOKEN, cert)
        until(lambda: answers(client, "/readyz"), "kube-apiserver", 120)
        client.call("POST", "/apis/apiextensions.k8s.io/v1/customresourcedefinitions", definition())
        until(lambda: answers(client, CLUSTERS), "the custom resource", 60)
        yield client, [process.pid for process in processes]
