"""Holds a request against Tencent's SDKs for `tke`, `as` and `cvm`."""

import json
import re
from collections.abc import Iterator
from datetime import UTC, datetime
from types import ModuleType
from typing import Any

from tencentcloud.autoscaling.v20180419 import autoscaling_client
from tencentcloud.autoscaling.v20180419 import models as as_models
from tencentcloud.common.credential import Credential
from tencentcloud.common.http.request import RequestInternal
from tencentcloud.cvm.v20170312 import cvm_client
from tencentcloud.cvm.v20170312 import models as cvm_models
from tencentcloud.tke.v20180525 import models as tke_models
from tencentcloud.tke.v20180525 import tke_client

SERVICES: dict[str, tuple[Any, ModuleType]] = {
    "tke": (tke_client.TkeClient, tke_models),
    "as": (autoscaling_client.AutoscalingClient, as_models),
    "cvm": (cvm_client.CvmClient, cvm_models),
}
PRIMITIVES = {"str": (str,), "int": (int,), "bool": (bool,), "float": (int, float)}

# Strings that hold another service's request.
JSON_INSIDE = {
    "AutoScalingGroupPara": (as_models, "CreateAutoScalingGroupRequest"),
    "LaunchConfigurePara": (as_models, "CreateLaunchConfigurationRequest"),
    "RunInstancePara": (cvm_models, "RunInstancesRequest"),
    "RunInstancesPara": (cvm_models, "RunInstancesRequest"),
}


def problems(request: dict[str, Any], credentials: dict[str, str]) -> list[str]:
    headers = request["headers"]
    scope = re.search(r"/(\w+)/tc3_request", headers.get("authorization", ""))
    if not scope or scope[1] not in SERVICES:
        return ["the Authorization header names no known service"]
    client_class, models = SERVICES[scope[1]]
    action = headers.get("x-tc-action", "")
    if not hasattr(client_class, action) or headers.get("x-tc-version") != client_class._apiVersion:
        return [f"the SDK has no operation {scope[1]} {action} {headers.get('x-tc-version')}"]

    found = list(mismatches(json.loads(request["body"]), models, f"{action}Request", action))
    if headers["authorization"] != authorization(client_class, request, credentials):
        found.append("the SDK's signer gives another signature")
    return found


def authorization(client_class: Any, request: dict[str, Any], credentials: dict[str, str]) -> str:
    headers, service = request["headers"], client_class._service
    key_id, secret = credentials["access_key_id"], credentials["secret_access_key"]
    signed = RequestInternal(headers["host"], request["method"], request["target"], data=request["body"])
    signed.header = {name: headers[name.lower()] for name in ("Content-Type", "Host", "X-TC-Timestamp")}
    date = datetime.fromtimestamp(int(headers["x-tc-timestamp"]), UTC).date().isoformat()
    client = client_class(Credential(key_id, secret), headers.get("x-tc-region"))
    signature = client._get_tc3_signature(None, signed, date, service, secret)
    scope = f"{key_id}/{date}/{service}/tc3_request"
    return f"TC3-HMAC-SHA256 Credential={scope}, SignedHeaders=content-type;host, Signature={signature}"


def fields_of(models: ModuleType, model_name: str) -> dict[str, str]:
    """A model states its fields' types only in its constructor's docstring."""
    declared = re.findall(r":type (\w+): (.*)", getattr(models, model_name).__init__.__doc__ or "")
    return {name: re.sub(r":class:`.*\.(\w+)`", r"\1", type_name) for name, type_name in declared}


def mismatches(value: Any, models: ModuleType, type_name: str, path: str) -> Iterator[str]:
    expected = (list,) if type_name.startswith("list of ") else PRIMITIVES.get(type_name, (dict,))
    if type(value) not in expected:
        yield f"{path} is not of type {type_name}"
    elif isinstance(value, list):
        for item in value:
            yield from mismatches(item, models, type_name.removeprefix("list of "), path)
    elif isinstance(value, dict):
        fields = fields_of(models, type_name)
        for name, member in value.items():
            if name in fields:
                yield from mismatches(member, models, fields[name], f"{path}.{name}")
            else:
                yield f"{path}.{name} is not a field of {type_name}"
    elif inner := JSON_INSIDE.get(path.rpartition(".")[2]):
        yield from mismatches(json.loads(value), *inner, f"{path}>")
