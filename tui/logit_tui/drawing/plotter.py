"""Curves as the characters that draw them. Places are shares of the canvas, from its lower left.

A curve that moves is drawn anew within each frame, so all the work is on whole arrays.
"""

from dataclasses import dataclass

import numpy as np

from logit_engine.support.arrays import Floats, Ints, Mask

Cells = dict[tuple[int, int], str]  # by row, from the top, and column


@dataclass(frozen=True, eq=False)
class Pen:
    bits: Ints  # of each dot in a cell
    signs: str  # for each sum of bits

    @classmethod
    def of(cls, sign: str) -> "Pen":
        return cls(np.array([[1]]), " " + sign)


BRAILLE = Pen(
    np.array([[1, 8], [2, 16], [4, 32], [64, 128]]), "".join(map(chr, range(0x2800, 0x2900)))
)
QUARTERS = Pen(np.array([[1, 2], [4, 8]]), " ▘▝▀▖▌▞▛▗▚▐▜▄▙▟█")
HALVES = Pen(np.array([[1], [2]]), " ▀▄█")


@dataclass(frozen=True)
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

    def points(self, x: Floats, y: Floats) -> Cells:
        inside = (np.abs(x - 0.5) <= 0.501) & (np.abs(y - 0.5) <= 0.501)
        return self._inked(self._places(x[inside], y[inside]))

    def line(self, x: Floats, y: Floats) -> Cells:
        """It passes over points that are not finite, and may leave the canvas and come back."""
        known = np.isfinite(x) & np.isfinite(y)
        corners = self._places(x[known].clip(-9, 10), y[known].clip(-9, 10))
        if not corners.size:
            return {}
        # A step of one dot, along whichever way is the longer, keeps the line thin.
        along = np.append(0, np.cumsum(np.abs(np.diff(corners)).max(axis=0)))
        stops = np.append(np.arange(0, along[-1]), along[-1])
        return self._inked(np.array([np.interp(stops, along, each) for each in corners]))

    def filled(self, dots: Mask) -> Cells:
        tall, wide = self.pen.bits.shape
        down, across = np.divmod(np.flatnonzero(dots), dots.shape[1])
        places = down // tall * self.columns + across // wide
        sums = np.bincount(places, self.pen.bits[down % tall, across % wide]).astype(int)
        used, signs = np.flatnonzero(sums), self.pen.signs
        pairs = zip(used.tolist(), sums[used].tolist(), strict=True)
        return {divmod(place, self.columns): signs[bits] for place, bits in pairs}

    def _places(self, x: Floats, y: Floats) -> Floats:
        """In dots, down and across."""
        cells = np.array([(1 - y) * (self.rows - 1), x * (self.columns - 1)]) + 0.5
        return np.asarray(cells * np.array(self.pen.bits.shape)[:, None])

    def _inked(self, places: Floats) -> Cells:
        dots, whole = np.zeros(self._shape, bool), np.floor(places).astype(int)
        inside = ((whole >= 0) & (whole < np.array(self._shape)[:, None])).all(axis=0)
        dots[tuple(whole[:, inside])] = True
        return self.filled(dots)
