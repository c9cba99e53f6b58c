"""Holds a request against the `ionoscloud` SDK."""

import inspect
import json
import re
from collections.abc import Iterator
from dataclasses import dataclass
from functools import cache
from typing import Any
from urllib.parse import parse_qsl, urlsplit

import ionoscloud

APIS = ["KubernetesApi", "ContractResourcesApi", "DataCentersApi", "LocationsApi", "RequestsApi"]
PRIMITIVES = {"str": str, "int": int, "bool": bool}

# IONOS's Go SDK 6.3.11 has a pool's taints, and the Python SDK does not yet.
NEWER_THAN_THE_SDK = {
    "KubernetesNodePoolPropertiesForPost": {"taints": "list[Taint]"},
    "KubernetesNodePoolPropertiesForPut": {"taints": "list[Taint]"},
    "Taint": {"key": "str", "value": "str", "effect": "str"},
}


@dataclass
class Operation:
    method: str
    path: str
    query: list[str]
    body_type: str | None


def problems(request: dict[str, Any], credentials: dict[str, str]) -> list[str]:
    url = urlsplit(request["target"])
    known = (op for op in operations() if op.method == request["method"] and re.fullmatch(op.path, url.path))
    operation = next(known, None)
    if operation is None:
        return [f"the SDK has no operation {request['method']} {url.path}"]

    query = dict(parse_qsl(url.query, keep_blank_values=True))
    found = [f"unknown query parameter {name}" for name in query if name not in operation.query]
    if operation.body_type:
        found += mismatches(json.loads(request["body"] or "null"), operation.body_type, "body")
    elif request["body"]:
        found.append("the operation takes no body")

    (login,) = ionoscloud.Configuration(**credentials).auth_settings().values()
    if request["headers"].get("authorization") != login["value"]:
        found.append("the SDK would send another Authorization header")
    return found


@cache
def operations() -> list[Operation]:
    """The SDK is generated code with no table of its operations, so they are read from its source."""
    found = []
    for api in APIS:
        for name, function in vars(getattr(ionoscloud, api)).items():
            if not name.endswith("_with_http_info"):
                continue
            source = inspect.getsource(function)
            ((path, method),) = re.findall(r"call_api\(\s*'(\S+)', '(\w+)'", source)
            body = re.search(r"body_params = local_var_params\['(\w+)'\]", source)
            found.append(
                Operation(
                    method=method,
                    path="/cloudapi/v6" + re.sub(r"\{\w+\}", "[^/]+", path),
                    query=re.findall(r"query_params\.append\(\('([\w.]+)'", source),
                    body_type=re.findall(rf":type {body[1]}: (\w+)", source)[0] if body else None,
                )
            )
    # `/k8s/versions` must win over `/k8s/{id}`.
    return sorted(found, key=lambda operation: operation.path.count("["))


def fields_of(model_name: str) -> dict[str, str]:
    fields = dict(NEWER_THAN_THE_SDK.get(model_name, {}))
    if model := getattr(ionoscloud, model_name, None):
        fields |= {wire: model.openapi_types[name] for name, wire in model.attribute_map.items()}
    return fields


def mismatches(value: Any, type_name: str, path: str) -> Iterator[str]:
    expected = list if type_name.startswith("list[") else PRIMITIVES.get(type_name, dict)
    if allowed := getattr(getattr(ionoscloud, type_name, None), "allowable_values", None):
        if value not in allowed:
            yield f"{path} is not one of {allowed}"
    elif type(value) is not expected:
        yield f"{path} is not of type {type_name}"
    elif isinstance(value, list):
        for item in value:
            yield from mismatches(item, type_name.removeprefix("list[").removesuffix("]"), f"{path}[]")
    elif isinstance(value, dict):
        fields = dict.fromkeys(value, "str") if type_name == "dict(str, str)" else fields_of(type_name)
        for name, member in value.items():
            if name in fields:
                yield from mismatches(member, fields[name], f"{path}.{name}")
            else:
                yield f"{path}.{name} is not a field of {type_name}"
