"""Holds a query or a JSON body against a shape that a judge has read from an SDK's models."""

import json
import re
from dataclasses import dataclass
from typing import Any, TypeAlias


@dataclass
class Record:
    """An object with these fields, by their names on the wire."""

    fields: dict[str, "Shape"]


# `[shape]` is a list, `{str: shape}` is a map, and `object` is anything.
Shape: TypeAlias = Record | type | list["Shape"] | dict[type, "Shape"]


def path_pattern(template: str) -> re.Pattern[str]:
    """Matches the paths of a template such as `/clusters/{id}`."""
    return re.compile("[^/]+".join(re.escape(part) for part in re.split(r"\{[^}]*\}", template)))


def mismatches(value: Any, shape: Shape, path: str) -> list[str]:
    if isinstance(shape, type):
        fits = shape is object or type(value) is shape or (shape is float and type(value) is int)
        return [] if fits else [f"{path} is not of type {shape.__name__}"]
    container = list if isinstance(shape, list) else dict
    if not isinstance(value, container):
        return [f"{path} is not of type {container.__name__}"]

    found = []
    for key, item in enumerate(value) if isinstance(value, list) else value.items():
        inner = member_shape(shape, str(key))
        if inner is None:
            found.append(f"{path}.{key} is not a field")
        else:
            found += mismatches(item, inner, f"{path}.{key}")
    return found


def member_shape(shape: Record | list[Shape] | dict[type, Shape], key: str) -> Shape | None:
    if isinstance(shape, Record):
        return shape.fields.get(key)
    return shape[0] if isinstance(shape, list) else shape[str]


def body_problems(body: str, shape: Shape | None) -> list[str]:
    if not body:
        return []
    if shape is None:
        return ["the operation takes no body"]
    try:
        return mismatches(json.loads(body), shape, "body")
    except json.JSONDecodeError:
        return ["the body is not JSON"]


def query_problems(query: list[tuple[str, str]], shape: Record) -> list[str]:
    found = []
    for name, text in query:
        found += mismatches({name: query_value(text, shape.fields.get(name))}, shape, "query")
    return found


def query_value(text: str, shape: Shape | None) -> Any:
    """Whatever is not a string travels as JSON, and Python's SDKs capitalise booleans."""
    if shape is str:
        return text
    try:
        return json.loads(text.lower() if shape is bool else text)
    except json.JSONDecodeError:
        return text
