"""Each judge holds a logged request against one vendor's SDK: its operations, models and signer.

A judge is a module with `problems(request, credentials) -> list[str]`. `request` is an item of the
sandbox's `/requests`, and `credentials` are those of the account that sent it.
"""

from importlib import import_module
from typing import Any

JUDGE_OF_CLOUD = {"alibaba": "alibaba", "tencent": "tencent", "huawei": "cce", "otc": "cce", "ionos": "ionos"}


def judge(cloud: str, request: dict[str, Any], credentials: dict[str, str]) -> list[str]:
    return list(import_module(f"judges.{JUDGE_OF_CLOUD[cloud]}").problems(request, credentials))
