"""The model matrix of each imputation."""

from dataclasses import replace

import numpy as np

from logit_engine.design.design import Design, LocalChunks
from logit_engine.impute.imputations import Imputations
from logit_engine.prepare.encoder import Encoder
from logit_engine.prepare.recipe import Recipe
from logit_engine.rows.subset import Rows
from logit_engine.support.notices import Fix
from logit_engine.table.limits import check_room

_MOST_KEPT = 300e6  # bytes. Larger designs are encoded anew for each piece of work


class CompletedDesigns:
    def __init__(self, imputations: Imputations, recipe: Recipe) -> None:
        self._imputations, self._kept = imputations, dict[int, Design]()
        self._encoder = Encoder(recipe, len(imputations.rows))
        self._bytes = len(imputations) * self._encoder.bytes_for(len(imputations.rows))

    def __getitem__(self, number: int) -> Design:
        design = self._kept.get(number) or self._of(self._imputations.completed(number))
        if self._bytes < _MOST_KEPT:
            self._kept[number] = design
        return design

    def _of(self, rows: Rows) -> Design:
        return self._encoder.design(LocalChunks(self._encoder.chunks(rows)))

    def of_complete_rows(self) -> Design | None:
        rows, gaps = self._imputations.rows, np.concatenate([*self._imputations.gaps.values()])
        complete = rows[~np.isin(rows.positions, gaps)]
        return self._of(complete) if len(complete) else None

    def stacked(self) -> Design:
        """A row is at the same place in each, so a fold that is dealt by place takes all copies."""
        designs = [self[number] for number in range(len(self._imputations))]
        chunks = [chunk for design in designs for chunk in design.gathered()]
        return replace(designs[0], chunks=LocalChunks(chunks)).recounted()

    def check_room_for_all(self, choice: str) -> None:
        if self._bytes > _MOST_KEPT:
            work = f"{choice}, on all imputations at once,"
            fewer = Fix.choose("imputations", "choose the number of imputations")
            check_room(work, 2 * self._bytes, "Lower --imputations.", fewer)
