"""A Cholesky factor that passes over dependent columns, as R drops the later of aliased terms."""

from functools import cached_property

import numpy as np

from logit_engine.design.bordered import Bordered, Symmetric
from logit_engine.design.products import Covariance, Products, Sparse, sparse
from logit_engine.support.arrays import Floats, Ints, Mask

_LEAF = 48  # larger matrices are halved, which leaves the work to matrix products
_BAND = 96


class Factor:
    """`root.T @ root` is the inverse over the kept columns, and zero elsewhere."""

    def __init__(self, root: Floats, kept: Mask) -> None:
        self.root, self.kept = root, kept

    @staticmethod
    def of(matrix: Symmetric, tolerance: float = 1e-14) -> "Factor":
        if isinstance(matrix, Bordered):
            return _eliminated(matrix, tolerance)
        return _factor(matrix, matrix.diagonal(), tolerance)

    def with_root(self, root: Floats) -> "Factor":
        return Factor(root, self.kept)

    def only(self, chosen: Mask) -> "Factor":
        """For the matrix's chosen rows and columns, at far less cost than factoring those."""
        others, root = np.linalg.qr(self.root[:, ~chosen])[0], self.root[:, chosen]
        return Factor(root - others @ (others.T @ root), self.kept[chosen])

    def whiten(self, vector: Floats) -> Floats:
        return self.root @ vector

    def unwhiten(self, whitened: Floats) -> Floats:
        """The transpose of `whiten`."""
        return self.root.T @ whitened

    def solve(self, vector: Floats) -> Floats:
        return self.unwhiten(self.whiten(vector))

    def covariance(self) -> Covariance:
        """The inverse, which is not written out where there are many levels."""
        return self.root.T @ self.root

    def inverse(self) -> Floats:
        return np.asarray(self.covariance())

    def variances(self) -> Floats:
        """The inverse's diagonal."""
        return np.asarray(np.einsum("ki,ki->i", self.root, self.root))

    def trace(self, matrix: Symmetric | Products) -> float:
        """Of the inverse times another matrix over the same terms."""
        return float((self.inverse() * np.asarray(matrix)).sum())

    def log_determinant(self) -> float:
        return -2 * float(np.log(self._pivots()).sum()) if self.kept.all() else -np.inf

    def _pivots(self) -> Floats:
        return self.root.diagonal()


class _InBands(Factor):
    """Of a large matrix. It solves by substitution, and inverts only if it must.

    `_lower` is the Cholesky factor, but for the squares on its diagonal, which are inverted.
    """

    def __init__(self, matrix: Floats, diagonal: Floats, tolerance: float) -> None:
        self._lower = lower = np.zeros_like(matrix)
        self._bands = [slice(start, start + _BAND) for start in range(0, len(matrix), _BAND)]
        for band in self._bands:
            done = lower[band.start :, : band.start]
            left = matrix[band.start :, band] - done @ done[:_BAND].T
            lower[band, band] = _root(left[:_BAND], diagonal[band], tolerance)
            lower[band.stop :, band] = left[_BAND:] @ lower[band, band].T
        self.kept = lower.diagonal() > 0

    @cached_property
    def root(self) -> Floats:  # type: ignore[override]
        root = np.zeros_like(self._lower)
        for band in reversed(self._bands):
            own, below = self._lower[band, band], self._lower[band.stop :, band]
            root[band, band] = own
            for later in self._bands[band.stop // _BAND :]:
                known = root[later, band.stop : later.stop]
                root[later, band] = -(known @ below[: known.shape[1]]) @ own
        return root

    def whiten(self, vector: Floats) -> Floats:
        whitened = np.empty(vector.shape)
        for band in self._bands:
            known = self._lower[band, : band.start] @ whitened[: band.start]
            whitened[band] = self._lower[band, band] @ (vector[band] - known)
        return whitened

    def unwhiten(self, whitened: Floats) -> Floats:
        vector = whitened.copy()
        for band in reversed(self._bands):
            vector[band] = self._lower[band, band].T @ vector[band]
            vector[: band.start] -= self._lower[band, : band.start].T @ vector[band]
        return vector

    def covariance(self) -> Floats:
        inverse = np.empty_like(self._lower)
        for band in self._bands:
            rows = self.root[band.start :]
            inverse[band, : band.stop] = rows[:, band].T @ rows[:, : band.stop]
            inverse[: band.start, band] = inverse[band, : band.start].T
        return inverse

    def _pivots(self) -> Floats:
        return self._lower.diagonal()


class LevelsFirst(Factor):
    """Of a `Bordered` matrix. `root` has the border's rows, and `own` has the levels'.

    The levels are eliminated first, so where terms are dependent it is the border's that go.
    """

    def __init__(self, root: Floats, kept: Mask, own: Sparse, border: Ints, levels: Ints) -> None:
        super().__init__(root, kept)
        self.own, self.border, self.levels = own, border, levels

    def with_root(self, root: Floats) -> Factor:
        return LevelsFirst(root, self.kept, self.own, self.border, self.levels)

    def only(self, chosen: Mask) -> Factor:
        """All levels must be chosen."""
        fewer, places = super().only(chosen), np.cumsum(chosen) - 1
        border, levels = places[self.border[chosen[self.border]]], places[self.levels]
        return LevelsFirst(fewer.root, fewer.kept, self.own[:, chosen], border, levels)

    def whiten(self, vector: Floats) -> Floats:
        return np.concatenate([self.root @ vector, self.own @ vector])

    def unwhiten(self, whitened: Floats) -> Floats:
        count = len(self.root)
        return np.asarray(self.root.T @ whitened[:count] + self.own.T @ whitened[count:])

    def covariance(self) -> Products:
        own = self.own.T.tocsr()
        return Products(((self.root.T, self.root.T), (own, own)), self.border, self.levels)

    def variances(self) -> Floats:
        own = np.bincount(self.own.indices, self.own.data**2, len(self.kept))
        return super().variances() + own

    def trace(self, matrix: Symmetric | Products) -> float:
        assert not isinstance(matrix, np.ndarray)
        other = matrix.products() if isinstance(matrix, Bordered) else matrix
        places = self.levels[:, None], self.levels
        blocks = other.of((self.own.T.tocsr(),) * 2).entries(*places) * other.entries(*places)
        return float((self.root @ other * self.root).sum() + blocks.sum())

    def _pivots(self) -> Floats:
        own = self.own[np.arange(self.levels.size), self.levels.ravel()]
        return np.append(self.root[:, self.border].diagonal(), own)


def _eliminated(matrix: Bordered, tolerance: float) -> LevelsFirst:
    """The border's factor is that of its Schur complement."""
    border, levels, blocks = matrix.border, matrix.levels, _roots(matrix.blocks, tolerance)
    places = np.arange(levels.size).reshape(levels.shape)
    own = sparse(blocks, places[:, None], levels, (levels.size, len(matrix)))
    link, corner = own @ matrix.columns, matrix.columns[border]
    inner = _factor(corner - link.T @ link, corner.diagonal(), tolerance)
    residuals = -(own.T @ link)
    residuals[border] = np.eye(len(border))
    kept = np.empty(len(matrix), bool)
    kept[border], kept[levels] = inner.kept, blocks.diagonal().T > 0
    return LevelsFirst(inner.whiten(residuals.T), kept, own, border, levels)


def _roots(blocks: Floats, tolerance: float) -> Floats:
    """`_root` of many small matrices at once, by Gram and Schmidt's method."""
    roots = np.zeros_like(blocks)
    for at, (root, row) in enumerate(zip(roots, blocks, strict=True)):
        shared = np.einsum("abl,bl->al", roots[:at], row)
        left = row[at] - np.square(shared).sum(axis=0)
        root -= np.einsum("abl,al->bl", roots[:at], shared)
        root[at] = 1
        root *= np.where(left > np.maximum(tolerance * row[at], 1e-290), left, np.inf) ** -0.5
    return roots


def _factor(matrix: Floats, diagonal: Floats, tolerance: float) -> Factor:
    """The tolerance is a share of `diagonal`."""
    if len(matrix) > 3 * _BAND:
        return _InBands(matrix, diagonal, tolerance)
    root = _root(matrix, diagonal, tolerance)
    return Factor(root, root.diagonal() > 0)


def _root(matrix: Floats, diagonal: Floats, tolerance: float) -> Floats:
    scale = np.where(diagonal > 1e-290, diagonal, np.inf) ** -0.5
    root = np.zeros_like(matrix)
    _invert_cholesky(matrix * scale * scale[:, None], tolerance, root)
    return np.asarray(root * scale)


def _invert_cholesky(matrix: Floats, tolerance: float, out: Floats) -> None:
    size = len(matrix)
    if size <= _LEAF:
        try:
            lower = np.linalg.cholesky(matrix)
            if lower.diagonal().min(initial=1.0) ** 2 > tolerance:
                out[:] = np.linalg.inv(lower)
                return
        except np.linalg.LinAlgError:
            pass
        if size == 1:
            return
    half = size // 2
    top, bottom = out[:half, :half], out[half:, half:]
    _invert_cholesky(matrix[:half, :half], tolerance, top)
    link = matrix[half:, :half] @ top.T
    _invert_cholesky(matrix[half:, half:] - link @ link.T, tolerance, bottom)
    out[half:, :half] = -bottom @ (link @ top)
