"""A table's own columns as numbers or as levels, with their markers of missing values."""

import math
import unicodedata
from collections import defaultdict
from collections.abc import Callable, Sequence
from typing import NamedTuple

import numpy as np

from logit_engine.expressions.writing import days_of
from logit_engine.prepare.variables import Bins, Category, Variable
from logit_engine.scoring.code import runtime
from logit_engine.scoring.code.nodes import (
    NO_NUMBER,
    NO_TEXT,
    Cell,
    CellKind,
    Node,
    any_of,
    apply,
    case,
    floor,
    is_missing,
    lookup,
)
from logit_engine.scoring.code.program import Program
from logit_engine.scoring.predictor import Predictor
from logit_engine.table.columns import ValueType
from logit_engine.table.names import as_number, tidy
from logit_engine.table.reading import Reading
from logit_engine.table.types import spellings

_KINDS = {
    ValueType.CATEGORY: CellKind.CODE,
    ValueType.ZERO_OR_ONE: CellKind.ZERO_OR_ONE,
    ValueType.DURATION: CellKind.DURATION,
    ValueType.DATE: CellKind.DATE,
    ValueType.DAY_FIRST: CellKind.DAY_FIRST,
}
_ANSWERS = ("false", "true", "f", "t", "no", "yes", "n", "y", "0", "1")
_SIGNS = ("-", "--", "–", "—", "?", "??", ".", "..", "*", "_", "/", "#DIV/0!", "missing", "Missing")


class Values(NamedTuple):
    """A column, be it the table's own or derived. Each view adds its steps when it is asked for."""

    numbers: Callable[[], Node]
    levels: Callable[[Sequence[str]], Node]  # text, spelled as these levels are where it is one


class Cells:
    def __init__(self, program: Program, predictor: Predictor, name: str) -> None:
        self._program, self._name = program, name
        self._kind = _kind_of(predictor, name)
        self._markers = tuple(map(tidy, dict(predictor.deriver.shaping.markers).get(name, ())))
        everywhere = predictor.spec.na or ()
        self._codes = [n for n in map(_finite, (*self._markers, *everywhere)) if n is not None]

    def _cell(self, kind: CellKind) -> Node:
        role = "text" if kind is CellKind.TEXT else "number"
        return self._program.bind(self._name, role, Cell(self._name, kind))

    def numbers(self) -> Node:
        number, text = self._cell(self._kind), self._cell(CellKind.TEXT)
        tests = [number.among(self._codes) & apply("no_limit", text)] if self._codes else []
        for day in (day for day in map(days_of, self._markers) if day is not None):
            tests.append((number if day % 1 else floor(number)).equals(day))
        if words := [marker for marker in self._markers if as_number(marker) is None]:
            tests.append(text.among(words))
        if not tests:
            return number
        marked = case((any_of(tests), NO_NUMBER), otherwise=number)
        return self._program.bind(self._name, "unmarked", marked)

    def levels(self, names: Sequence[str]) -> Node:
        text, bind = self._cell(CellKind.TEXT), self._program.bind
        is_measured = self._kind not in (CellKind.CODE, CellKind.ZERO_OR_ONE)
        number, spelled = self._cell(self._kind if is_measured else CellKind.CODE), text
        if by_number := levels_by_number(names):
            spelled = bind(self._name, "by_number", lookup(number, by_number, text))
        if by_key := _levels_by_key(names):
            spelled = bind(self._name, "spelled", lookup(apply("key", text), by_key, spelled))
        gaps = [text.among(self._markers)] if self._markers else []
        taken = set(map(runtime.squeezed, names))
        loose = [own for own in map(runtime.squeezed, self._markers) if own not in taken]
        gaps += [apply("squeezed", text).among(loose)] if loose else []
        are_numbers = bool(names) and all(as_number(name) is not None for name in names)
        if codes := [code for code in self._codes if code not in by_number]:
            gaps += [number.among(codes)] if by_number or self._markers else []
        gaps += [text.among(_SIGNS) & is_missing(number)] if are_numbers else []
        if not gaps:
            return spelled
        return bind(self._name, "unmarked", case((any_of(gaps), NO_TEXT), otherwise=spelled))


class PlainCells(Cells):
    """For rows that have each level under one of `spellings`, which are known once it is asked."""

    def __init__(self, program: Program, predictor: Predictor, name: str) -> None:
        super().__init__(program, predictor, name)
        self._gaps = {*self._markers, *Reading(predictor.spec.na).blanks}
        self.spellings: list[str] | None = None

    def levels(self, names: Sequence[str]) -> Node:
        others: dict[str, str] = {}
        for number, name in levels_by_number(names).items():
            if name in ("False", "True"):
                others |= dict.fromkeys((name.lower(), f"{number:.0f}"), name)
            elif repr(number) == f"{name}.0":  # from a column of doubles
                others[repr(number)] = name
        others = {own: name for own, name in others.items() if own not in names}
        usual = [own for own in (*names, *others) if self._gaps.isdisjoint((own, others.get(own)))]
        known = set(usual if self.spellings is None else self.spellings)
        self.spellings = [own for own in usual if own in known]
        text = self._cell(CellKind.TEXT)
        return self._program.bind(self._name, "spelled", lookup(text, others, text))


def _finite(text: str) -> float | None:
    number = as_number(text)
    return number if number is not None and math.isfinite(number) else None


def _kind_of(predictor: Predictor, name: str) -> CellKind:
    known, variable = predictor.columns[name], predictor.model.recipe.variables.get(name)
    size = _size_of(predictor, variable)
    if known in _KINDS:
        return _KINDS[known]
    if predictor.spec.decimal == "comma" or size < 100:
        return CellKind.NUMBER
    return CellKind.QUANTITY if size < 1000 else CellKind.AMOUNT


def _size_of(predictor: Predictor, variable: Variable | None) -> float:
    """Of the training rows' values, as far as the model knows."""
    derived = {step.name for step in predictor.deriver.shaping.derivations}
    if isinstance(variable, Bins) and variable.cuts and variable.name not in derived:
        return max(100, *map(abs, variable.cuts))  # the last bin may reach far beyond
    if variable is None or isinstance(variable, Category) or variable.name in derived:
        return math.inf
    span = predictor.spans[variable.name]
    return max(-span.low, span.high)


def levels_by_number(names: Sequence[str]) -> dict[float, str]:
    """The level that each number would be taken for, as 1.0 is for `1`, `01` or `True`."""
    numbers = sorted({0.0, 1.0, *(n for n in map(_finite, names) if n is not None)})
    places = spellings.positions([""] * len(numbers), np.array(numbers), names).tolist()
    return {number: names[at] for number, at in zip(numbers, places, strict=True) if at >= 0}


def _levels_by_key(names: Sequence[str]) -> dict[str, str]:
    """The same for other spellings, under the keys that either language would make of them."""
    words = [name for name in names if as_number(name) is None]
    others = (own for word in words for own in (word, word.upper(), word.lower(), word.title()))
    tried = list(dict.fromkeys([*names, *others, *_ANSWERS]))
    places = spellings.positions(tried, np.full(len(tried), np.nan), names).tolist()
    found = defaultdict(set)
    for spelling, at in zip(tried, places, strict=True):
        for form in (spelling, unicodedata.normalize("NFD", spelling)):
            # A database may know the case of ASCII's letters only.
            for key in (form.lower(), form.encode().lower().decode()):
                found[key.rstrip(".")].add(at)
    sure = {key: names[at] for key, (at, *more) in found.items() if at >= 0 and not more}
    return {key: name for key, name in sure.items() if key != name or as_number(name) is None}
