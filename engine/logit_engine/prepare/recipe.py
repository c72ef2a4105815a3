"""The Recipe: all that was learned from the training rows to turn any rows into terms."""

from collections.abc import Collection, Sequence
from copy import copy
from dataclasses import field, replace
from functools import cached_property
from itertools import pairwise, product
from typing import Any

import numpy as np

from logit_engine.prepare.extraction import Extraction
from logit_engine.prepare.outcome import Outcome
from logit_engine.prepare.variables import Category, Inputs, Number, Spline, Variable, write_numbers
from logit_engine.rows.subset import Rows
from logit_engine.support.arrays import Floats, Ints
from logit_engine.support.records import record
from logit_engine.support.threads import for_columns
from logit_engine.table.batches import in_batches
from logit_engine.table.columns import Kind, Table

INTERCEPT = "(Intercept)"
_PLACED_CELLS = 4_000_000  # at once, since their dummies are written out


@record
class Block:
    """Terms that enter and leave together: a variable's, an interaction's or a component's."""

    name: str
    parts: tuple[str, ...]  # the variables that it is made of
    names: tuple[str, ...] = field(hash=False)  # they may be thousands
    start: int  # the position of its first term in the Recipe

    @cached_property
    def terms(self) -> Ints:
        return np.arange(self.start, self.start + len(self.names))

    def contains(self, other: "Block") -> bool:
        """Whether this is an interaction of which `other` is a lower term."""
        return len(self.parts) > len(other.parts) and set(other.parts) < set(self.parts)


@record
class Offset:
    name: str
    typical: float  # for a made-up row

    @property
    def key(self) -> str:
        """Among the inputs, where its column may be a variable too."""
        return f"offset({self.name})"


@record
class Recipe:
    outcome: Outcome
    variables: dict[str, Variable]
    interactions: tuple[tuple[str, ...], ...] = ()
    extraction: Extraction | None = None
    # Subtracted from each term, so that a column such as a timestamp does not swamp the intercept.
    centres: Floats | None = None
    offset: Offset | None = None

    @property
    def columns(self) -> list[str]:
        """Those that a row needs to be scored."""
        return list(dict.fromkeys([*self.variables, *([self.offset.name] if self.offset else [])]))

    @cached_property
    def blocks(self) -> tuple[Block, ...]:
        groups: list[tuple[tuple[str, ...], tuple[str, ...]]]
        if self.extraction:
            groups = [((name,), (name,)) for name in self.extraction.names]
        else:
            groups = [((name,), variable.terms) for name, variable in self.variables.items()]
            for parts in self.interactions:
                # As in R, the first variable's terms change fastest.
                crossed = product(*(self.variables[name].terms for name in reversed(parts)))
                groups.append((parts, tuple(":".join(reversed(terms)) for terms in crossed)))
        starts = np.cumsum([1, *(len(names) for _, names in groups)]).tolist()
        return tuple(
            Block(":".join(parts), parts, names, start)
            for (parts, names), start in zip(groups, starts, strict=False)
        )

    @cached_property
    def term_names(self) -> tuple[str, ...]:
        return (INTERCEPT, *(name for block in self.blocks for name in block.names))

    @cached_property
    def block_of(self) -> Ints:
        """For each term, the position of its block. The intercept has −1."""
        sizes = [1, *(len(block.names) for block in self.blocks)]
        return np.repeat(np.arange(-1, len(self.blocks)), sizes)

    @property
    def term_centres(self) -> Floats:
        return np.zeros(len(self.term_names)) if self.centres is None else self.centres

    def blocks_with(self, terms: Ints) -> tuple[Block, ...]:
        has_one = np.zeros(len(self.blocks) + 1, bool)
        has_one[self.block_of[terms]] = True
        return tuple(map(self.blocks.__getitem__, np.flatnonzero(has_one[:-1]).tolist()))

    @cached_property
    def place_of(self) -> dict[tuple[str, ...], int]:
        """Each block's position, by its parts."""
        return {block.parts: at for at, block in enumerate(self.blocks)}

    def is_dummies(self, block: Block) -> bool:
        """Whether the block's terms are all 0 or 1, and a row has one of them at most."""
        parts = [] if self.extraction else [self.variables[name] for name in block.parts]
        return bool(parts) and all(isinstance(part, Category) and not part.label for part in parts)

    def is_curved(self, block: Block) -> bool:
        """Whether its terms are a spline's, which mean nothing one by one."""
        return not (self.extraction or self._splines.isdisjoint(block.parts))

    @cached_property
    def _splines(self) -> set[str]:
        return {name for name, each in self.variables.items() if isinstance(each, Spline)}

    def terms_of(self, blocks: Collection[Block]) -> Ints:
        """With the intercept, in order."""
        is_chosen = np.zeros(len(self.term_names) + 1, bool)
        is_chosen[[0, *(block.start for block in blocks if block.names)]] = True
        return np.flatnonzero(is_chosen[self._first_terms])

    @cached_property
    def _first_terms(self) -> Ints:
        """For each term, the first of its block."""
        return np.array([0, *(block.start for block in self.blocks)])[self.block_of + 1]

    def centred_at(self, centres: Floats) -> "Recipe":
        """A copy that keeps the blocks and names, which take long to make if they are many."""
        other = copy(self)
        vars(other)["centres"] = centres
        return other

    def narrowed(self, terms: Ints) -> tuple["Recipe", Ints]:
        """The Recipe that reads only the columns that `terms` need, and their places in it."""
        is_whole = len(terms) == len(self.term_names) and all(b.names for b in self.blocks)
        if self.extraction or (is_whole and self.centres is not None):
            return self, terms
        blocks = self.blocks_with(terms)
        needed = {part for block in blocks for part in block.parts}
        pairs = {block.parts for block in blocks if len(block.parts) > 1}
        wanted = pairs | {(name,) for name in needed}
        own = [self.blocks[at] for at in sorted(map(self.place_of.__getitem__, wanted))]
        kept = self.terms_of(own)
        recipe = replace(
            self,
            variables={b.name: self.variables[b.name] for b in own if len(b.parts) == 1},
            interactions=tuple(pair for pair in self.interactions if pair in pairs),
            centres=self.term_centres[kept],
        )
        return recipe, np.searchsorted(kept, terms)

    def read(self, table: Table) -> Inputs:
        names, variables, columns = list(self.variables), self.variables, table.columns
        values = for_columns(lambda n: variables[n].read(columns[n]), names, table.row_count)
        offsets = {o.key: table.columns[o.name].numbers} if (o := self.offset) else {}
        return dict(zip(names, values, strict=True)) | offsets

    def scorable(self, rows: Rows) -> Rows:
        """Those with no missing value or unseen level that nothing stands in for."""
        usable = self.outcome.classes_of(rows) >= 0
        columns, number = rows.table.columns, Kind.NUMBER
        doubted = [
            variable
            for name, variable in self.variables.items()
            if not (
                type(variable) is Number
                and columns[name].kind is number
                and columns[name].missing is None
            )
        ]
        for variable in doubted:
            usable &= ~variable.unusable(variable.read(columns[variable.name]).take(rows.positions))
        return rows if usable.all() else rows[usable]

    def write(self, block: Block, inputs: Inputs, rows: Ints, out: Floats) -> None:
        """The terms of a variable or an interaction, not centred."""
        if len(block.parts) == 1:
            self.variables[block.name].write(inputs[block.name], rows, out)
            return
        factors = []
        for name in block.parts:
            factors.append(np.empty((len(self.variables[name].terms), len(rows))))
            self.variables[name].write(inputs[name], rows, factors[-1])
        crossed = factors[0]
        for factor in factors[1:]:
            crossed = (factor[:, None] * crossed).reshape(len(factor) * len(crossed), len(rows))
        out[:] = crossed

    @cached_property
    def before_extraction(self) -> "Recipe":
        return replace(self, extraction=None, centres=None)

    def matrix(self, inputs: Inputs, rows: Ints, terms: Ints | None = None) -> Floats:
        """(terms, rows) without the intercept, not centred, with dummies written out.

        If `terms` are given, only their blocks are.
        """
        if self.extraction:
            before = self.before_extraction
            parts = np.array_split(rows, 1 + len(rows) * len(before.term_names) // _PLACED_CELLS)
            return np.hstack([self.extraction.place(before.matrix(inputs, p).T).T for p in parts])
        blocks = self.blocks if terms is None else self.blocks_with(terms)
        out = np.empty((sum(len(block.names) for block in blocks), len(rows)))
        self.write_all(blocks, inputs, rows, out)
        return out

    def write_all(self, blocks: Sequence[Block], inputs: Inputs, rows: Ints, out: Floats) -> None:
        """One block below the other. Many short columns of plain numbers go in batches."""
        in_bulk = in_batches(len(blocks), len(rows))
        variables, start = self.variables if in_bulk else {}, 0
        kinds = [type(variables.get(b.name)) is Number and len(b.parts) == 1 for b in blocks]
        edges = [0, *(np.flatnonzero(np.diff(kinds)) + 1).tolist(), len(blocks)] if blocks else []
        for first, last in pairwise(edges):
            if kinds[first]:
                own: list[Any] = [variables[block.name] for block in blocks[first:last]]
                write_numbers(own, inputs, rows, out[start : start + len(own)])
                start += len(own)
                continue
            for block in blocks[first:last]:
                if block.names:
                    self.write(block, inputs, rows, out[start : start + len(block.names)])
                start += len(block.names)
