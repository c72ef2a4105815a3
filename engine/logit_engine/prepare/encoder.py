"""Applies a Recipe: rows go in, chunks of the model matrix come out."""

from dataclasses import replace
from itertools import pairwise

import numpy as np

from logit_engine.design import kernels
from logit_engine.design.chunk import Chunk
from logit_engine.design.design import Chunks, Design, chunk_slices
from logit_engine.design.in_place import InPlace, is_worth_fusing
from logit_engine.prepare.recipe import Block, Recipe
from logit_engine.prepare.variables import Category, Inputs, Number
from logit_engine.rows.subset import Rows
from logit_engine.support.arrays import Floats, Ints
from logit_engine.support.lazy import lazy
from logit_engine.support.threads import in_parallel
from logit_engine.table.batches import in_batches

# Below this many rows × terms², one product of written-out dummies beats passes over codes.
_SMALL = 3e6
MANY_LEVELS = 500  # above which a category is never crossed with itself


class Encoder:
    def __init__(self, recipe: Recipe, row_count: int) -> None:
        self.recipe = recipe
        term_count = len(recipe.term_names)
        large = row_count * term_count**2 > _SMALL or row_count > 20_000
        self._coded = self.codable(recipe) if large else []
        self.many_levels = 0
        if (largest := self.with_many_levels(recipe)) and large:
            self._coded.sort(key=lambda block: block is largest)
            self.many_levels = 1 + len(largest.names)
        coded = {block.start for block in self._coded}
        self._written = [block for block in recipe.blocks if block.start not in coded]
        written_terms = recipe.terms_of(self._written)
        self._centres = recipe.term_centres[written_terms, None]
        self.numeric_count = self.width = len(written_terms)
        self.slots = np.empty(term_count, np.intp)
        self.slots[written_terms] = np.arange(self.numeric_count)
        self._starts = np.empty(len(self._coded), np.int32)
        for position, block in enumerate(self._coded):
            # Each category has one slot more than terms, for its reference level.
            self._starts[position] = self.width
            self.slots[block.terms] = self.width + 1 + np.arange(len(block.names))
            self.width += 1 + len(block.names)

    @lazy
    def _by_kind(self) -> tuple[list[tuple[str, int, float, float]], list[Block]]:
        """The plain columns with their slots, centres and fills, and the blocks to work out."""
        recipe, plain, worked_out = self.recipe, [], []
        slots, centres = self.slots.tolist(), recipe.term_centres.tolist()
        for block in self._written:
            variable = recipe.variables.get(block.name) if len(block.parts) == 1 else None
            if type(variable) is Number and (variable.shift, variable.spread) == (0, 1):
                fill = np.nan if variable.fill is None else variable.fill
                plain.append((block.name, slots[block.start], centres[block.start], fill))
            elif block.names:
                worked_out.append(block)
        return plain, worked_out

    @staticmethod
    def codable(recipe: Recipe) -> list[Block]:
        return [b for b in recipe.blocks if len(b.names) > 1 and recipe.is_dummies(b)]

    @staticmethod
    def with_many_levels(recipe: Recipe) -> Block | None:
        """The largest category, if it is large enough to be a diagonal block."""
        large = (b for b in recipe.blocks if len(b.names) >= MANY_LEVELS and recipe.is_dummies(b))
        return max(large, key=lambda block: len(block.names), default=None)

    def bytes_for(self, row_count: int) -> int:
        return row_count * (8 * self.numeric_count + 4 * len(self.recipe.blocks) + 50)

    def slices(self, row_count: int) -> list[slice]:
        return chunk_slices(row_count, self.numeric_count, self.width)

    def chunk(
        self, inputs: Inputs, rows: Ints, room: Floats | None = None, in_place: bool = False
    ) -> Chunk:
        """The terms and offsets, with no outcome or weights. `room` is written to."""
        recipe, run = self.recipe, _as_run(rows)
        shape = self.numeric_count, len(rows)
        matrix = np.empty(shape) if room is None else room.reshape(shape)
        numbers = self._in_place(inputs, rows, run, matrix) if in_place and run else matrix
        if numbers is matrix:
            self._write_numbers(inputs, rows, run, matrix)
        codes = np.empty((len(self._coded), len(rows)), np.int32)
        for out, start, block in zip(codes, self._starts, self._coded, strict=True):
            first = recipe.variables[block.parts[0]]
            if run and len(block.parts) == 1 and isinstance(first, Category):
                (first.lookup + start).take(inputs[first.name][run], out=out, mode="wrap")
            else:
                np.add(self._codes(block, inputs, rows), start, out=out)
        offsets = inputs[recipe.offset.key].take(rows).astype(float) if recipe.offset else None
        y = np.zeros(len(rows), np.int32)
        chunk = Chunk(numbers, codes, self._starts, self.width, rows, y, offsets=offsets)
        return replace(chunk, many_levels=self.many_levels) if self.many_levels else chunk

    def _write_numbers(
        self, inputs: Inputs, rows: Ints, run: slice | None, numbers: Floats
    ) -> None:
        """A plain column is centred as it is copied, in one pass where the rows are a run."""
        numbers[0] = 1
        if self.recipe.extraction:
            np.subtract(self.recipe.matrix(inputs, rows), self._centres[1:], out=numbers[1:])
            return
        if in_batches(len(self._written), len(rows)):
            self.recipe.write_all(self._written, inputs, rows, numbers[1:])
            numbers -= self._centres
            return
        plain, worked_out = self._by_kind
        for name, slot, centre, fill in plain:
            if run and fill != fill:
                np.subtract(inputs[name][run], centre, out=numbers[slot])
            else:
                kernels.gather(numbers[slot], inputs[name], rows, fill, centre)
        for block in worked_out:
            self._write(block, inputs, rows, numbers)

    def _may_stay_in_place(self, row_count: int) -> bool:
        """Whether compiled passes will read the numbers, and most are the table's as they are."""
        if self.recipe.extraction or not is_worth_fusing(row_count, self.numeric_count):
            return False
        return 2 * sum(fill != fill for *_, fill in self._by_kind[0]) > self.numeric_count

    def _in_place(self, inputs: Inputs, rows: Ints, run: slice, room: Floats) -> InPlace:
        (plain, worked_out), columns = self._by_kind, [np.ones(len(rows))] * self.numeric_count
        for name, slot, _, fill in plain:
            own = inputs[name][run]
            columns[slot] = own if fill != fill else np.where(np.isnan(own), fill, own)
        for block in worked_out:
            terms = np.empty((len(block.names), len(rows)))
            self.recipe.write(block, inputs, rows, terms)
            columns[self._rows_of(block)] = terms
        return InPlace(columns, self._centres[:, 0].copy(), room)

    def _write(self, block: Block, inputs: Inputs, rows: Ints, numbers: Floats) -> None:
        own = self._rows_of(block)
        self.recipe.write(block, inputs, rows, numbers[own])
        numbers[own] -= self._centres[own]

    def _rows_of(self, block: Block) -> slice:
        """Where a written-out block is among a chunk's numbers."""
        first = self.slots[block.start]
        return slice(first, first + len(block.names))

    def _codes(self, block: Block, inputs: Inputs, rows: Ints) -> Ints:
        parts = [
            v for name in block.parts if isinstance(v := self.recipe.variables[name], Category)
        ]
        codes, size = parts[0].codes(inputs[parts[0].name], rows), len(parts[0].terms)
        for part in parts[1:]:
            own = part.codes(inputs[part.name], rows)
            codes = np.where((codes > 0) & (own > 0), codes + (own - 1) * size, 0)
            size *= len(part.terms)
        return codes

    def chunks(self, rows: Rows, in_place: bool = False) -> list[Chunk]:
        """With `in_place` they may hold on to the table, which must then stay in this process."""
        in_place = in_place and self._may_stay_in_place(len(rows))
        inputs, y = self.recipe.read(rows.table), self.recipe.outcome.classes_of(rows)
        # One large array gets huge pages from the system, which are five times quicker to fill.
        room = np.empty((len(rows), self.numeric_count))

        def encode(part: slice) -> Chunk:
            own = rows[part]
            terms = self.chunk(inputs, own.positions, room[part], in_place)
            return replace(
                terms,
                y=y[part],
                weights=own.counts,
                offsets=own.offsets,
                groups=own.groups,
                strata=own.strata,
            )

        pieces = self.slices(len(rows))
        if rows.classes is not None and pieces:
            # A row's events and its others stay in one chunk.
            firsts = np.searchsorted(rows.positions, [rows.positions[p.start] for p in pieces])
            pieces = [slice(*ends) for ends in pairwise([*firsts.tolist(), len(rows)])]
        # Placing rows in an embedding is slow, and reports its progress from this thread.
        return list((map if self.recipe.extraction else in_parallel)(encode, pieces))

    def scorable_chunks(self, rows: Rows) -> list[Chunk]:
        return self.chunks(self.recipe.scorable(rows))

    def design(self, chunks: Chunks) -> Design:
        terms, classes = np.arange(len(self.slots)), np.zeros(len(self.recipe.outcome.classes))
        design = Design(chunks, terms, self.slots, self.numeric_count, self.width, 0, classes)
        return replace(design, many_levels=self.many_levels).recounted()


def _as_run(rows: Ints) -> slice | None:
    is_run = len(rows) > 0 and bool((np.diff(rows) == 1).all())
    return slice(int(rows[0]), int(rows[-1]) + 1) if is_run else None
