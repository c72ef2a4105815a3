"""Between dataclasses and plain JSON values. Their annotations are the schema."""

import math
from dataclasses import fields, is_dataclass
from types import NoneType
from typing import Any, get_args, get_origin, get_type_hints

import numpy as np

from logit_engine.prepare.variables import Category, Number, Spline, Variable
from logit_engine.support.arrays import Floats
from logit_engine.support.json_text import json_text

_VARIABLES = {"number": Number, "spline": Spline, "category": Category}
_KINDS = {kind: {"kind": name} for name, kind in _VARIABLES.items()}
_WORDS = {str: "text", int: "a whole number", bool: "true or false", list: "a list"}


class Damage(ValueError):
    """The message says what is wrong, and where."""


def to_plain(value: Any) -> Any:
    if is_dataclass(value):
        members = {field.name: getattr(value, field.name) for field in fields(value)}
        return to_plain(_KINDS.get(type(value), {}) | members)
    if isinstance(value, dict):
        return {key: to_plain(item) for key, item in value.items()}
    if isinstance(value, list | tuple):
        return [to_plain(item) for item in value]
    return value.tolist() if isinstance(value, np.ndarray | np.generic) else value


def from_plain(hint: Any, value: Any, where: str) -> Any:
    """Raises Damage unless `value` is exactly what `hint` describes."""
    origin, arguments = get_origin(hint), get_args(hint)
    if hint is Any or (value is None and NoneType in arguments):
        return value
    if NoneType in arguments:
        return from_plain(arguments[0], value, where)
    if hint == Floats:
        return finite(value, where)
    if hint is float:
        if type(value) not in (int, float) or not math.isfinite(value):
            raise Damage(f"{where} is not a finite number")
        return value
    if origin is tuple:
        items = _exactly(list, value, where)
        hints = arguments[:1] * len(items) if ... in arguments else arguments
        if len(hints) != len(items):
            raise Damage(f"{where} needs {len(hints)} items")
        return tuple(from_plain(*pair, where) for pair in zip(hints, items, strict=True))
    if origin is dict:
        members = _exactly(dict, value, where).items()
        return {key: from_plain(arguments[1], item, f"{where}.{key}") for key, item in members}
    if hint in (Variable, Category):
        value = dict(_exactly(dict, value, where))
        kind = _VARIABLES.get(str(value.pop("kind", None)), NoneType)
        if not issubclass(kind, hint):
            raise Damage(f"{where} is of the wrong kind")
        hint = kind
    return _instance(hint, value, where) if is_dataclass(hint) else _exactly(hint, value, where)


def _instance(kind: Any, value: Any, where: str) -> Any:
    hints, members = get_type_hints(kind), _exactly(dict, value, where)
    for name in sorted(hints.keys() ^ members.keys()):
        raise Damage(f"{where}.{name} is {'missing' if name in hints else 'not expected'}")
    return kind(**{key: from_plain(hints[key], members[key], f"{where}.{key}") for key in hints})


def _exactly(kind: Any, value: Any, where: str) -> Any:
    if type(value) is not kind:
        raise Damage(f"{where} is not {_WORDS.get(kind, 'an object')}")
    return value


def finite(value: Any, where: str) -> Floats:
    cells = np.array(_exactly(list, value, where), object)
    if set(map(type, cells.flat)) <= {int, float}:
        numbers = cells.astype(float)
        if np.isfinite(numbers).all():
            return numbers
    raise Damage(f"{where} is not an array of finite numbers")


def readable_json(value: Any, indent: str = "") -> str:
    """Indented, but with each innermost list or object on one line."""
    items = value.values() if isinstance(value, dict) else value if isinstance(value, list) else ()
    if not any(isinstance(item, dict | list) for item in items):
        return json_text(value, allow_nan=False)
    lines = [readable_json(item, indent + "  ") for item in items]
    opening, closing = "{}" if isinstance(value, dict) else "[]"
    if isinstance(value, dict):
        lines = [f"{readable_json(key)}: {line}" for key, line in zip(value, lines, strict=True)]
    body = ",\n".join(f"{indent}  {line}" for line in lines)
    return f"{opening}\n{body}\n{indent}{closing}"
