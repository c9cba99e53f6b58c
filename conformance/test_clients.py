"""Clients generated from the committed OpenAPI document drive the service."""

import shutil
from collections.abc import Iterator
from pathlib import Path

import pytest

from service import OPENAPI, ROOT, run, run_service

EXAMPLES = ROOT / "examples/clients"
STORY = """\
blue is ready
its labels are team
the team has blue green
refused as invalid /name
blue answers 404
green answers 404
"""


@pytest.fixture(scope="module")
def connection(tmp_path_factory: pytest.TempPathFactory) -> Iterator[dict[str, str]]:
    with run_service(tmp_path_factory.mktemp("service")) as service:
        yield {"FLEETWRIGHT_URL": service.url, "FLEETWRIGHT_TOKEN": service.new_token("editor")}


def test_the_python_client(connection: dict[str, str], tmp_path: Path) -> None:
    shutil.copy(EXAMPLES / "python/main.py", tmp_path)
    run("openapi-python-client generate --fail-on-warning --meta none --path", OPENAPI, cwd=tmp_path)
    run("mypy --strict --follow-imports=silent main.py", cwd=tmp_path)
    assert run("python main.py", cwd=tmp_path, **connection) == STORY


def test_the_typescript_client(connection: dict[str, str]) -> None:
    folder = EXAMPLES / "typescript"
    run("npm ci --ignore-scripts --no-audit --no-fund", cwd=folder)
    for script in ["generate", "build", "lint"]:
        run("npm run", script, cwd=folder)
    assert run("npm start --silent", cwd=folder, **connection, NO_COLOR="1") == STORY


def test_openapi_generator_finds_no_issue() -> None:
    assert "No validation issues detected" in run("openapi-generator-cli validate -i", OPENAPI)
