"""Findings of one kind in several columns become one notice, with one fix for all."""

from collections.abc import Iterable, Iterator
from typing import Any

from logit_engine.spec.options import OPTIONS
from logit_engine.support.notices import Fix, Notice
from logit_engine.support.wording import listed


def gathered(notices: Iterable[Notice]) -> Iterator[Notice]:
    groups: dict[str | Notice, list[Notice]] = {}
    for notice in dict.fromkeys(notices):
        groups.setdefault(notice.kind or notice, []).append(notice)
    for first, *rest in groups.values():
        if not rest:
            yield first
            continue
        text = f"{first.text} Likewise {listed((each.brief for each in rest), 10)}."
        fixes = map(_for_all, zip(first.fixes, *(each.fixes for each in rest), strict=False))
        yield Notice(text, max(each.severity for each in (first, *rest)), tuple(fixes))


def _for_all(fixes: tuple[Fix, ...]) -> Fix:
    edit: dict[str, Any] = {}
    for name, value in (change for fix in fixes for change in fix.edit.items()):
        edit[name] = (*edit.get(name, ()), *value) if OPTIONS[name].syntax.grows else value
    return fixes[0] if edit == fixes[0].edit else Fix(f"{fixes[0].label}, and so in all", edit)
