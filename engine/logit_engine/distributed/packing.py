"""Turns work and its arguments into bytes for the workers."""

import io
from dataclasses import fields, is_dataclass
from typing import Any

import cloudpickle  # type: ignore[import-untyped]


class _WithoutCaches(cloudpickle.Pickler):  # type: ignore[misc]
    """What a dataclass has cached may be large, as a Design's sample, or unfit to travel."""

    def reducer_override(self, value: Any) -> Any:
        if is_dataclass(value) and not isinstance(value, type):
            own = {field.name: getattr(value, field.name) for field in fields(value)}
            if getattr(value, "__dict__", own).keys() - own.keys():
                return object.__new__, (type(value),), own
        return super().reducer_override(value)


def packed(value: object) -> bytes:
    stream = io.BytesIO()
    _WithoutCaches(stream).dump(value)
    return stream.getvalue()
