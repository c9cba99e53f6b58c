"""The vendors' SDKs judge every request that the drivers sent in the contract suite."""

import json
import os
from pathlib import Path

import pytest

from judges import JUDGE_OF_CLOUD, judge


@pytest.mark.parametrize("cloud", JUDGE_OF_CLOUD)
def test_every_request_fits_the_sdk(cloud: str) -> None:
    log = Path(os.environ["FLEETWRIGHT_REQUEST_LOG"], f"{cloud}.jsonl")
    with log.open(encoding="utf-8") as lines:
        entries = [json.loads(line) for line in lines]
    assert entries, f"{log} holds no request"

    problems = {
        f"{entry['request']['operation']}: {problem}"
        for entry in entries
        for problem in judge(cloud, entry["request"], entry["credentials"])
    }
    assert not problems, "\n".join(sorted(problems))
