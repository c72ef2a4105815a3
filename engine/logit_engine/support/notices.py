"""What the engine has to say: findings with their fixes, and refusals."""

from collections.abc import Mapping
from dataclasses import field
from enum import IntEnum
from typing import Any

from logit_engine.support.records import record


class Severity(IntEnum):
    NOTE = 0  # how the file or the choices were understood
    CAUTION = 1  # the result may not be the one that is wanted
    ALARM = 2  # the result misleads until this is dealt with


@record
class Fix:
    """A remedy. `Spec.mended(fix.edit)` applies it: lists grow, and None gives the default."""

    label: str
    edit: Mapping[str, Any] = field(hash=False)
    asks: str | None = None  # an option whose value only the user can give

    @classmethod
    def without(cls, option: str) -> "Fix":
        return cls(f"go back to the default {option.replace('_', ' ')}", {option: None})

    @classmethod
    def choose(cls, option: str, label: str = "") -> "Fix":
        return cls(label or f"choose the {option.replace('_', ' ')}", {}, option)


@record
class Notice:
    text: str
    severity: Severity = Severity.NOTE
    fixes: tuple[Fix, ...] = ()
    kind: str = ""  # findings of one kind are told as one: the first whole, the others in brief
    brief: str = ""


class Refusal(ValueError):
    """The work cannot be done. The message gives the cause and the remedy, and `fixes` apply it."""

    def __init__(self, text: str, *fixes: Fix) -> None:
        super().__init__(text)
        self.fixes = fixes
