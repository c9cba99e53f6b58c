"""Judges a request to Huawei Cloud or OTC by Huawei's SDKs: their operations, request models and signer."""

import inspect
import re
from dataclasses import dataclass
from functools import cache
from importlib import import_module
from types import ModuleType, SimpleNamespace
from typing import Any
from urllib.parse import parse_qsl, urlsplit

from huaweicloudsdkcore.sdk_request import SdkRequest
from huaweicloudsdkcore.signer.signer import Signer

from judges.shapes import Record, Shape, body_problems, path_pattern, query_problems

SERVICES = {"cce": "v3", "bss": "v2", "ecs": "v2", "eip": "v2", "kps": "v3"}
PLAIN_TYPES: dict[str, Shape] = {"str": str, "int": int, "float": float, "bool": bool}

# OTC documents these, and Huawei's SDK does not have them.
OTC_FIELDS: dict[str, dict[str, Shape]] = {"NodeMetadata": {"labels": {str: str}}}
OTC_OPERATIONS = [
    ("PUT", "/api/v3.1/projects/{project}/clusters/{cluster}/nodepool/{pool}/sync"),
    ("GET", "/api/v2/projects/{project}/jobs"),
]

# The gateway relays these to the cluster as plain Kubernetes calls, so only their signature is Huawei's.
KUBERNETES_PATHS = ("/api/v1/", "/apis/", "/version")


@dataclass(frozen=True)
class Operation:
    """What one of an SDK's methods puts on the wire."""

    method: str
    path: re.Pattern[str]
    query: Record
    body: Shape | None


def problems(request: dict[str, Any], credentials: dict[str, str]) -> list[str]:
    """Returns what the SDKs would not have sent this way."""
    found = [] if is_signed(request, credentials) else ["the SDK's signer gives another signature"]
    target = urlsplit(request["target"])
    if "x-cluster-id" in request["headers"] and target.path.startswith(KUBERNETES_PATHS):
        return found

    query = parse_qsl(target.query, keep_blank_values=True)
    # Several operations can share a method and path, and it is enough to fit one.
    verdicts = [
        query_problems(query, operation.query) + body_problems(request["body"], operation.body)
        for operation in operations()
        if operation.method == request["method"] and operation.path.fullmatch(target.path)
    ]
    return found + min(verdicts, key=len, default=[f"no operation at {request['method']} {target.path}"])


def is_signed(request: dict[str, Any], credentials: dict[str, str]) -> bool:
    headers, target = request["headers"], urlsplit(request["target"])
    authorization = headers.get("authorization", "")
    declared = authorization.partition("SignedHeaders=")[2].partition(",")[0].split(";")
    unsigned = SdkRequest(
        method=request["method"],
        host=headers["host"],
        resource_path=target.path,
        query_params=parse_qsl(target.query, keep_blank_values=True),
        header_params={name: headers.get(name, "") for name in declared},
        body=request["body"],
    )
    keys = SimpleNamespace(ak=credentials["access_key_id"], sk=credentials["secret_access_key"])
    return bool(Signer(keys).sign(unsigned).header_params["Authorization"] == authorization)


@cache
def operations() -> list[Operation]:
    """The SDKs keep no table of their operations, so this reads their generated methods."""
    found = [Operation(method, path_pattern(path), Record({}), None) for method, path in OTC_OPERATIONS]
    for service, version in SERVICES.items():
        sdk = import_module(f"huaweicloudsdk{service}.{version}")
        for name, function in inspect.getmembers(getattr(sdk, f"{service.title()}Client")):
            if name.endswith("_http_info"):
                found.append(read_operation(sdk, inspect.getsource(function)))
    return found


def read_operation(sdk: ModuleType, source: str) -> Operation:
    info = dict(re.findall(r'"(method|resource_path|response_type)": "(.*)"', source))
    types = getattr(sdk, info["response_type"].removesuffix("Response") + "Request").openapi_types
    query = {}
    for wire, attribute in re.findall(r"query_params.append\(\('(.+)', local_var_params\['(\w+)'\]", source):
        # A list in a query repeats its parameter.
        query[wire] = shape_of(sdk, types[attribute].removeprefix("list[").removesuffix("]"))
    body = shape_of(sdk, types["body"]) if "body" in types else None
    return Operation(info["method"], path_pattern(info["resource_path"]), Record(query), body)


@cache
def shape_of(sdk: ModuleType, name: str) -> Shape:
    if name.startswith("list["):
        return [shape_of(sdk, name.removeprefix("list[")[:-1])]
    if name.startswith("dict(str, "):
        return {str: shape_of(sdk, name.removeprefix("dict(str, ")[:-1])}
    model = getattr(sdk, name, None)
    if not model or not model.openapi_types:
        return PLAIN_TYPES.get(name, object)
    fields = {model.attribute_map[key]: shape_of(sdk, inner) for key, inner in model.openapi_types.items()}
    return Record(fields | OTC_FIELDS.get(name, {}))
