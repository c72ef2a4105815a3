"""Dataclasses that are quick to define.

A frozen dataclass compiles six methods as its module is imported, and ours together would take a
fifth of a whole `fit` command. A record compiles only `__init__`, once that is needed, and shares
the others. That it is never changed is held by the type checker.
"""

from collections.abc import Callable
from copy import copy
from dataclasses import Field, dataclass, field, fields, make_dataclass
from operator import attrgetter
from typing import Any, TypeVar, dataclass_transform, overload

Class = TypeVar("Class", bound=type)


@overload
def record(cls: Class, /) -> Class: ...


@overload
def record(*, eq: bool = True, kw_only: bool = False) -> Callable[[Class], Class]: ...


@dataclass_transform(frozen_default=True, field_specifiers=(field, Field))
def record(cls: Any = None, /, *, eq: bool = True, kw_only: bool = False) -> Any:
    """As `dataclass(frozen=True)`."""

    def define(cls: Any) -> Any:
        cls.__doc__ = cls.__doc__ or cls.__name__  # or one would be made from its signature
        dataclass(cls, init=False, repr=False, eq=False, kw_only=kw_only)
        shared: dict[str, Any] = {"__init__": _LateInit(cls), "__repr__": _shown}
        if eq:
            own = fields(cls)
            compared = _values([each.name for each in own if each.compare])
            hashed = _values([each.name for each in own if each.compare and each.hash is not False])
            shared["__hash__"] = lambda self: hash(hashed(self))
            shared["__eq__"] = lambda self, other: (
                compared(self) == compared(other) if type(other) is type(self) else NotImplemented
            )
        for name in shared.keys() - vars(cls).keys():
            setattr(cls, name, shared[name])
        return cls

    return define if cls is None else define(cls)


class _LateInit:
    """Gives way to the `__init__` of a dataclass with the same fields."""

    def __init__(self, cls: Any) -> None:
        self._cls = cls

    def __get__(self, instance: object, owner: type) -> Any:
        cls = self._cls
        own = [(each.name, each.type, copy(each)) for each in fields(cls)]
        hook = {"__post_init__": None} if hasattr(cls, "__post_init__") else {}
        like = make_dataclass(
            cls.__name__, own, namespace={"__doc__": "-", **hook}, repr=False, eq=False
        )
        cls.__init__ = init = vars(like)["__init__"]
        return init.__get__(instance, owner)


def _values(names: list[str]) -> Callable[[object], object]:
    """Always a tuple, whose items are equal if they are the same object, as an array may be."""
    return attrgetter("__class__", *names)


def _shown(self: Any) -> str:
    parts = (f"{each.name}={getattr(self, each.name)!r}" for each in fields(self) if each.repr)
    return f"{type(self).__qualname__}({', '.join(parts)})"
