"""Runs `fleetwright sandbox` and talks to its control API."""

import json
import os
import subprocess
import time
import urllib.request
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from dataclasses import dataclass
from typing import Any, TypeVar

from judges import judge

T = TypeVar("T")
Json = dict[str, Any]


@dataclass
class Cloud:
    """One emulated cloud: the account that reaches it, and its part of the control API."""

    name: str
    account: Json
    control_url: str

    def control(self, method: str, path: str, body: Json | None = None) -> Any:
        data = None if body is None else json.dumps(body).encode()
        headers = {"Content-Type": "application/json"}
        request = urllib.request.Request(self.control_url + path, data, headers, method=method)
        with urllib.request.urlopen(request, timeout=10) as reply:
            return json.loads(reply.read() or "null")

    def state(self) -> Json:
        return dict(self.control("GET", "/state"))

    def requests(self) -> list[Json]:
        return list(self.control("GET", "/requests")["items"])

    def problems(self, request: Json) -> list[str]:
        """What the vendor's SDK finds wrong with a logged request."""
        return judge(self.name, request, self.account["credentials"])

    @contextmanager
    def fault(self, effect: str, **on: Any) -> Iterator[None]:
        self.control("POST", "/faults", {"effect": effect, "on": on})
        try:
            yield
        finally:
            self.control("DELETE", "/faults")


@dataclass
class Sandbox:
    manifest: Json

    def cloud(self, name: str) -> Cloud:
        return Cloud(name, self.manifest["accounts"][name], f"{self.manifest['control']}/clouds/{name}")


@contextmanager
def run_sandbox(*flags: str) -> Iterator[Sandbox]:
    command = [os.environ["FLEETWRIGHT_BIN"], "sandbox", *flags]
    with subprocess.Popen(command, stdout=subprocess.PIPE, text=True) as process:
        try:
            assert process.stdout is not None
            yield Sandbox(json.loads(process.stdout.readline()))
        finally:
            process.terminate()


def wait_for(condition: Callable[[], T | None], seconds: float = 20) -> T:
    """Polls until `condition` returns something true, and returns that."""
    deadline = time.monotonic() + seconds
    while not (result := condition()):
        assert time.monotonic() < deadline, "the condition never came true"
        time.sleep(0.02)
    return result
