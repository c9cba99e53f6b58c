"""A real kube-apiserver on loopback, with no nodes and no controllers."""

import json
import secrets
import socket
import ssl
import subprocess
from collections.abc import Iterator
from contextlib import ExitStack, contextmanager
from dataclasses import dataclass
from pathlib import Path

import httpx

from harness import wait_for
from service import run


@dataclass
class ApiServer:
    kubeconfig: Path
    client: httpx.Client


def free_ports(count: int) -> list[int]:
    with ExitStack() as stack:
        servers = [stack.enter_context(socket.create_server(("127.0.0.1", 0))) for _ in range(count)]
        return [server.getsockname()[1] for server in servers]


@contextmanager
def running(home: Path, command: str) -> Iterator[None]:
    words = command.split()
    with (
        (home / f"{words[0]}.log").open("w") as log,
        subprocess.Popen(words, cwd=home, stdout=log, stderr=log) as process,
    ):
        try:
            yield
        finally:
            process.kill()


def is_ready(client: httpx.Client) -> bool:
    try:
        return client.get("/readyz").is_success
    except httpx.TransportError:
        return False


def write_kubeconfig(path: Path, url: str, certificate: Path, token: str) -> None:
    kubeconfig = {
        "clusters": [{"name": "test", "cluster": {"server": url, "certificate-authority": str(certificate)}}],
        "users": [{"name": "test", "user": {"token": token}}],
        "contexts": [{"name": "test", "context": {"cluster": "test", "user": "test"}}],
        "current-context": "test",
    }
    path.write_text(json.dumps(kubeconfig))


@contextmanager
def run_api_server(home: Path) -> Iterator[ApiServer]:
    (port, etcd_port, peer_port), token = free_ports(3), secrets.token_hex()
    url, etcd_url = f"https://127.0.0.1:{port}", f"http://127.0.0.1:{etcd_port}"
    run(
        "openssl req -x509 -newkey rsa:2048 -nodes -keyout key.pem -out cert.pem -subj /CN=test"
        " -addext subjectAltName=IP:127.0.0.1",
        cwd=home,
    )
    (home / "tokens.csv").write_text(f"{token},admin,admin,system:masters\n")
    write_kubeconfig(home / "kubeconfig", url, home / "cert.pem", token)

    etcd = f"""etcd --data-dir=etcd --listen-client-urls={etcd_url} --advertise-client-urls={etcd_url}
        --listen-peer-urls=http://127.0.0.1:{peer_port}"""
    api_server = f"""kube-apiserver --etcd-servers={etcd_url} --bind-address=127.0.0.1 --secure-port={port}
        --advertise-address=127.0.0.1 --endpoint-reconciler-type=none --service-cluster-ip-range=10.0.0.0/24
        --tls-cert-file=cert.pem --tls-private-key-file=key.pem --token-auth-file=tokens.csv
        --service-account-issuer={url} --service-account-key-file=key.pem
        --service-account-signing-key-file=key.pem --disable-admission-plugins=ServiceAccount"""
    trust = ssl.create_default_context(cafile=home / "cert.pem")
    with (
        running(home, etcd),
        running(home, api_server),
        httpx.Client(
            base_url=url, verify=trust, headers={"Authorization": f"Bearer {token}"}, timeout=30
        ) as client,
    ):
        wait_for(lambda: is_ready(client), seconds=120)
        yield ApiServer(home / "kubeconfig", client)
