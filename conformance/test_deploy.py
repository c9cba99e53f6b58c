"""The Helm chart, the Compose file and the Dockerfile, as far as they can be checked with no container engine."""

import json
import os
import shlex
import ssl
from collections.abc import Iterator
from pathlib import Path

import httpx
import pytest

from service import ROOT, run

CHART = ROOT / "deploy/helm/fleetwright"
REQUIRED = "--set image.repository=registry.example/fleetwright,existingSecret=fleetwright"
EVERYTHING = """
--set hold=true,tlsSecret=tls,settings.drift-interval=5m,settings.database-connections=32,image.tag=7
--set extraEnv[0].name=TZ,extraEnv[0].value=UTC,podAnnotations.team=platform,nodeSelector.pool=system
--set extraVolumes[0].name=ca,extraVolumes[0].configMap.name=ca
--set extraVolumeMounts[0].name=ca,extraVolumeMounts[0].mountPath=/etc/ca
"""


def fleetwright(*arguments: str) -> str:
    return run(shlex.quote(os.environ["FLEETWRIGHT_BIN"]), *arguments)


@pytest.fixture
def kubeconfig() -> Path:
    """From scripts/with-api-server."""
    return Path(os.environ["FLEETWRIGHT_TEST_KUBECONFIG"])


@pytest.fixture
def cluster(kubeconfig: Path) -> Iterator[httpx.Client]:
    settings = json.loads(kubeconfig.read_text())
    server, user = settings["clusters"][0]["cluster"], settings["users"][0]["user"]
    trust = ssl.create_default_context(cafile=server["certificate-authority"])
    headers = {"Authorization": f"Bearer {user['token']}"}
    with httpx.Client(base_url=server["server"], verify=trust, headers=headers, timeout=30) as client:
        yield client


@pytest.mark.parametrize(
    ("namespace", "values"), [("least", ""), ("most", EVERYTHING)], ids=["least", "most"]
)
def test_kubernetes_accepts_the_chart(
    cluster: httpx.Client, kubeconfig: Path, namespace: str, values: str
) -> None:
    strictest = {"name": namespace, "labels": {"pod-security.kubernetes.io/enforce": "restricted"}}
    cluster.post("/api/v1/namespaces", json={"metadata": strictest}).raise_for_status()
    run(f"helm lint --strict {REQUIRED} {values}", CHART)
    run(
        f"helm install --namespace {namespace} {REQUIRED} {values} fleet",
        CHART,
        KUBECONFIG=str(kubeconfig),
    )

    deployments = cluster.get(f"/apis/apps/v1/namespaces/{namespace}/deployments").json()["items"]
    assert [each["metadata"]["name"] for each in deployments] == [
        "fleet-fleetwright-api",
        "fleet-fleetwright-worker",
    ]
    for deployment in deployments:
        pod = deployment["spec"]["template"]
        pod["metadata"]["name"] = deployment["metadata"]["name"]
        admitted = cluster.post(f"/api/v1/namespaces/{namespace}/pods", json=pod)
        assert admitted.is_success, admitted.text

        # The flags before --help must be ones that the binary has, and its help names each variable.
        (container,) = pod["spec"]["containers"]
        usage = fleetwright(*container["args"], "--help")
        assert all(each["name"] in usage for each in container["env"] if each["name"] != "TZ")
        assert ("--hold" in container["args"]) == (
            namespace == "most" and "--role=worker" in container["args"]
        )


def test_the_compose_file_is_valid_and_sets_only_known_variables() -> None:
    secrets = dict.fromkeys(["POSTGRES_PASSWORD", "FLEETWRIGHT_ADMIN_TOKEN", "FLEETWRIGHT_SECRET_KEY"], "any")
    services = json.loads(run("docker-compose config --format json", cwd=ROOT, **secrets))["services"]
    usage = fleetwright("serve", "--help")
    assert [name for name in services["fleetwright"]["environment"] if name not in usage] == ["PGPASSWORD"]


def test_the_image_is_built_from_every_file_of_the_repository() -> None:
    """The binary embeds migrations and examples, so no list of folders would stay right."""
    assert "\nCOPY . .\n" in (ROOT / "Dockerfile").read_text()
    assert run("git ls-files --cached --ignored --exclude-from=.dockerignore") == ""
