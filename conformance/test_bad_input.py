"""Schemathesis sends generated requests to our own service: none may get a 5xx or an undeclared reply."""

import select
import socket
from collections.abc import Iterator
from pathlib import Path

import pytest

from service import OPENAPI, ROOT, Service, run, run_service


@pytest.fixture
def service(tmp_path: Path) -> Iterator[Service]:
    """Its proxy is a socket of ours, where any call to a host other than the sandbox would end."""
    with socket.create_server(("127.0.0.1", 0)) as dead_end:
        proxy = f"http://127.0.0.1:{dead_end.getsockname()[1]}"
        proxies = dict.fromkeys(["http_proxy", "https_proxy", "HTTP_PROXY", "HTTPS_PROXY"], proxy)
        with run_service(tmp_path, **proxies) as running:
            yield running
        callers, _, _ = select.select([dead_end], [], [], 0)
        assert not callers, "the service tried to call a host other than the sandbox"


def test_no_request_breaks_the_service_or_its_schema(service: Service, tmp_path: Path) -> None:
    tokens = {"EDITOR_TOKEN": service.new_token("editor"), "ADMIN_TOKEN": service.new_token("admin")}
    with service.api(tokens["EDITOR_TOKEN"]) as api:
        # An account decides which host is called, so the token that sends documents must not write one.
        account = {"kind": "Account", "name": "ionos", "spec": api.get("accounts/ionos").json()["spec"]}
        for route in ["apply", "plan"]:
            assert api.post(route, json={"resources": [account]}).status_code == 403

        for example in ["fleet", "huawei"]:
            documents = (ROOT / f"examples/{example}.yaml").read_text()
            api.post(
                "apply", content=documents, headers={"Content-Type": "application/yaml"}
            ).raise_for_status()
        assert api.get("clusters/shop-beijing?wait=60s").json()["status"]["phase"] == "ready"

    settings = Path(__file__).with_name("schemathesis.toml")
    print(
        run(
            "schemathesis --config-file",
            settings,
            "run",
            OPENAPI,
            "--url",
            service.url,
            cwd=tmp_path,
            **tokens,
        )
    )
    assert "panicked" not in service.log.read_text()
