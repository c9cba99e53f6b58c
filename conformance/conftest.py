"""Every test gets a sandbox of its own."""

import os
from collections.abc import Iterator

import pytest

from harness import Sandbox, run_sandbox

# The SDKs honour proxy variables, and these calls must stay on this machine.
os.environ["no_proxy"] = os.environ["NO_PROXY"] = "127.0.0.1"


@pytest.fixture
def sandbox() -> Iterator[Sandbox]:
    """Operations end before the next request. The `stall` fault holds one open."""
    with run_sandbox("--delay", "0s", "--no-limits") as running:
        yield running


@pytest.fixture
def limited_sandbox() -> Iterator[Sandbox]:
    """The same, with rate limits and quotas."""
    with run_sandbox("--delay", "0s") as running:
        yield running
