"""A mask of dots as the characters that show it: for bands and borders."""

import numpy as np

from logit_engine.support.arrays import Floats, Ints, Mask
from logit_engine.support.records import record
from logit_tui.drawing.plotter import Cells


@record(eq=False)
class Pen:
    bits: Ints  # of each dot in a cell
    signs: str  # for each sum of bits

    @classmethod
    def of(cls, sign: str) -> "Pen":
        return cls(np.array([[1]]), " " + sign)


BRAILLE = Pen(
    np.array([[1, 8], [2, 16], [4, 32], [64, 128]]), "".join(map(chr, range(0x2800, 0x2900)))
)
HALVES = Pen(np.array([[1], [2]]), " ▀▄█")


@record
class Sheet:
    """The dots that a pen can make. Shares of 0 and 1 are the middles of the outer cells."""

    columns: int
    rows: int
    pen: Pen

    @property
    def _shape(self) -> tuple[int, int]:
        return self.rows * self.pen.bits.shape[0], self.columns * self.pen.bits.shape[1]

    @property
    def shares(self) -> tuple[Floats, Floats]:
        """Of each column of dots, and of each row of them."""
        down, across = (
            ((np.arange(dots) + 0.5) * cells / dots - 0.5) / max(cells - 1, 1)
            for dots, cells in zip(self._shape, (self.rows, self.columns), strict=True)
        )
        return across, 1 - down

    def filled(self, dots: Mask) -> Cells:
        tall, wide = self.pen.bits.shape
        down, across = np.divmod(np.flatnonzero(dots), dots.shape[1])
        places = down // tall * self.columns + across // wide
        sums = np.bincount(places, self.pen.bits[down % tall, across % wide]).astype(int)
        used, signs = np.flatnonzero(sums), self.pen.signs
        pairs = zip(used.tolist(), sums[used].tolist(), strict=True)
        return {divmod(place, self.columns): signs[bits] for place, bits in pairs}
