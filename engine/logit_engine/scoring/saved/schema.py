"""Reads dataclasses from JSON values with msgspec. Their annotations are the schema."""

import json
from dataclasses import is_dataclass
from functools import cache
from types import UnionType
from typing import Any, Union, get_args, get_origin, get_type_hints

import msgspec
import numpy as np

from logit_engine.support.arrays import Floats
from logit_engine.support.urls import Url


def to_values(instance: object) -> Any:
    """Arrays become lists, and a number that is not finite becomes null."""
    values = msgspec.to_builtins(instance, enc_hook=_plain)
    return json.loads(json.dumps(values), parse_constant=lambda _: None)


def _plain(value: Any) -> Any:
    return value[:] if isinstance(value, Url) else value.tolist()


def from_values(values: Any, hint: Any) -> Any:
    """msgspec's ValidationError says where the values are not just what `hint` describes."""
    return _built(msgspec.convert(values, _strict(hint), dec_hook=_array))


@cache
def _strict(hint: Any) -> Any:
    """With Structs for dataclasses, in which msgspec would allow absent and unknown keys.

    The dataclasses are not Structs themselves, so that a fit need not import msgspec.
    """
    if hint == Floats:
        return np.ndarray
    if is_dataclass(hint) and isinstance(hint, type):
        keys = {name: _strict(each) for name, each in get_type_hints(hint).items()}
        rules: dict[str, Any] = {"forbid_unknown_fields": True, "namespace": {"_dataclass": hint}}
        if type(tag := getattr(hint, "kind", None)) is str:  # tells the members of a union apart
            rules |= {"tag_field": "kind", "tag": tag}
            del keys["kind"]
        return msgspec.defstruct(hint.__name__, keys.items(), **rules)
    origin: Any = Union if get_origin(hint) is UnionType else get_origin(hint)
    return origin[tuple(map(_strict, get_args(hint)))] if origin else hint


def _built(value: Any) -> Any:
    if isinstance(value, msgspec.Struct):
        return value._dataclass(**_built(msgspec.structs.asdict(value)))  # type: ignore[attr-defined]
    if isinstance(value, dict):
        return {key: _built(item) for key, item in value.items()}
    return tuple(map(_built, value)) if isinstance(value, tuple) else value


def _array(_: type, cells: Any) -> Floats:
    try:
        return np.array(msgspec.convert(cells, list[float | list[float]]))
    except (msgspec.ValidationError, ValueError):
        raise ValueError("Expected an array of numbers") from None
