"""Judges a request to ACK by Alibaba's SDK: its operations, its request models and its signer."""

import hashlib
import inspect
import re
import typing
from dataclasses import dataclass
from functools import cache
from types import SimpleNamespace
from typing import Any
from urllib.parse import parse_qsl, urlsplit

from alibabacloud_cs20151215 import models
from alibabacloud_cs20151215.client import Client
from alibabacloud_tea_openapi.utils import Utils
from darabonba.model import DaraModel

from judges.shapes import Record, Shape, body_problems, path_pattern, query_problems

ALGORITHM = "ACS3-HMAC-SHA256"
API_VERSION = "2015-12-15"


@dataclass(frozen=True)
class Operation:
    """What one of the SDK's methods puts on the wire."""

    function: str
    method: str
    path: re.Pattern[str]
    query: Record
    body: Shape


def problems(request: dict[str, Any], credentials: dict[str, str]) -> list[str]:
    """Returns what the SDK would not have sent this way."""
    target = urlsplit(request["target"])
    query = parse_qsl(target.query, keep_blank_values=True)
    headers = {name.lower(): value for name, value in request["headers"].items()}
    action = headers.get("x-acs-action", "")
    operation = operations().get(action)
    if not operation or operation.method != request["method"] or not operation.path.fullmatch(target.path):
        return [f"no operation {action} at {request['method']} {target.path}"]

    found = query_problems(query, operation.query) + body_problems(request["body"], operation.body)
    if headers.get("x-acs-version") != API_VERSION:
        found.append(f"x-acs-version is not {API_VERSION}")

    authorization = headers.get("authorization", "")
    declared = authorization.partition("SignedHeaders=")[2].partition(",")[0].split(";")
    # The SDK signs these whenever it sends them, whatever the request declares.
    required = [name for name in headers if name in ("host", "content-type") or name.startswith("x-acs-")]
    signed = {name: headers.get(name) for name in declared + required}
    expected = Utils.get_authorization(
        SimpleNamespace(method=request["method"], pathname=target.path, query=dict(query), headers=signed),
        ALGORITHM,
        hashlib.sha256(request["body"].encode()).hexdigest(),
        credentials["access_key_id"],
        credentials["secret_access_key"],
    )
    if authorization != expected:
        found.append("the SDK's signer gives another signature")
    return found


@cache
def operations() -> dict[str, Operation]:
    """The SDK's operations by action. It keeps no table of them, so this reads its generated methods."""
    found = {}
    for name, function in inspect.getmembers(Client, inspect.isfunction):
        if not name.endswith("with_options"):
            continue
        source = inspect.getsource(function)
        params = dict(re.findall(r"(action|pathname|method) = f?'(.*)',", source))
        model = getattr(models, params["action"] + "Request", None)
        shapes = attribute_shapes(model) if model else {}
        bare_array = re.search(r"body = Utils.to_array\(request\.(\w+)\)", source)
        body = shapes[bare_array[1]] if bare_array else assigned_fields("body", source, shapes)
        found[params["action"]] = Operation(
            function=name.removesuffix("with_options").rstrip("_"),
            method=params["method"],
            path=path_pattern(params["pathname"]),
            query=assigned_fields("query", source, shapes),
            body=body,
        )
    return found


def assigned_fields(part: str, source: str, shapes: dict[str, Shape]) -> Record:
    """The fields that a method copies into its query or body. `_shrink` marks a list sent as JSON text."""
    copies = re.findall(rf"{part}\['(.+)'\] = request\.(\w+)", source)
    return Record({wire: shapes[attribute.removesuffix("_shrink")] for wire, attribute in copies})


def attribute_shapes(model: Any) -> dict[str, Shape]:
    return {attribute: shape_of(hint) for attribute, hint in typing.get_type_hints(model.__init__).items()}


@cache
def shape_of(hint: Any) -> Shape:
    arguments = typing.get_args(hint)
    if typing.get_origin(hint) is list:
        return [shape_of(arguments[0])]
    if typing.get_origin(hint) is dict:
        return {str: shape_of(arguments[1])}
    if not (inspect.isclass(hint) and issubclass(hint, DaraModel)):
        return hint if hint in (str, int, float, bool) else object
    shapes = attribute_shapes(hint)
    source = inspect.getsource(vars(hint)["to_map"])
    plain = re.findall(r"result\['(.+)'\] = self\.(\w+)", source)
    lists = re.findall(r"result\['(.+)'\] = .*\n\s+if self\.(\w+) is not None:\n\s+for ", source)
    return Record({wire: shapes[attribute] for wire, attribute in plain + lists})
