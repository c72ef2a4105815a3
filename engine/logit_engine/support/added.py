"""Fields that a saved model may lack, because they came after its format."""

from dataclasses import Field, field
from typing import Any, TypeVar

Value = TypeVar("Value")


def added(default: Value) -> Value:
    return field(default=default, metadata={"added": True})


def is_added(declared: "Field[Any]") -> bool:
    return "added" in declared.metadata
