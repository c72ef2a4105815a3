"""For each level of a category, the test that its rows pass."""

import re

from logit_engine.expressions.quoting import quoted_text
from logit_engine.prepare.variables import Bins, Category
from logit_engine.results.equation.sums import number

_NUMERAL = re.compile(r"-?(0|[1-9]\d*)(\.\d+)?")


def tests_of(category: Category, name: str) -> list[str]:
    """In brackets. A comparison with a missing value is taken to be false."""
    members: list[list[int]] = [[] for _ in category.levels]
    for spelling, level in enumerate(category.level_of):
        members[level].append(spelling)
    if isinstance(category, Bins):
        tests = [[_range(name, category.cuts, at) for at in own] for own in members]
    else:
        tests = _memberships(category, name, members)
    if category.missing_level >= 0:
        tests[category.missing_level].append(f"missing({name})")
    return [f"({' or '.join(own) or 'FALSE'})" for own in tests]


def _range(name: str, cuts: tuple[float, ...], at: int) -> str:
    ends = [f"{name} >= {number(cut)}" for cut in cuts[max(at - 1, 0) : at]]
    ends += [f"{name} < {number(cut)}" for cut in cuts[at : at + 1]]
    return " and ".join(ends) or f"not missing({name})"


def _memberships(category: Category, name: str, members: list[list[int]]) -> list[list[str]]:
    are_numbers = all(map(_NUMERAL.fullmatch, category.spellings))
    values = [each if are_numbers else quoted_text(each) for each in category.spellings]

    def among(spellings: list[int], one: str, several: str) -> list[str]:
        if len(spellings) == 1:
            return [f"{name} {one} {values[spellings[0]]}"]
        return [f"{name} {several} ({', '.join(values[at] for at in spellings)})"] * bool(spellings)

    tests = [among(own, "==", "in") for own in members]
    if (unseen := category.unseen_level) >= 0:
        others = [at for at, level in enumerate(category.level_of) if level != unseen]
        tests[unseen] = among(others, "!=", "not in") or [f"not missing({name})"]
    return tests
