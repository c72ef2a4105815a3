"""A Cholesky factor that passes over dependent columns, as R drops the later of aliased terms."""

from dataclasses import dataclass

import numpy as np

from logit_engine.support.arrays import Floats, Mask

_LEAF = 48  # larger matrices are halved, which leaves the work to matrix products


@dataclass(frozen=True)
class Factor:
    """`root.T @ root` is the inverse over the kept columns, and zero elsewhere."""

    root: Floats
    kept: Mask

    @classmethod
    def of(cls, matrix: Floats, tolerance: float = 1e-14) -> "Factor":
        diagonal = matrix.diagonal()
        scale = np.where(diagonal > 1e-290, diagonal, np.inf) ** -0.5
        root = np.zeros_like(matrix)
        _invert_cholesky(matrix * scale * scale[:, None], tolerance, root)
        return cls(root * scale, root.diagonal() > 0)

    def only(self, chosen: Mask) -> "Factor":
        """For the matrix's chosen rows and columns, at far less cost than factoring those."""
        others, root = np.linalg.qr(self.root[:, ~chosen])[0], self.root[:, chosen]
        return Factor(root - others @ (others.T @ root), self.kept[chosen])

    def solve(self, vector: Floats) -> Floats:
        return self.root.T @ (self.root @ vector)

    def inverse(self) -> Floats:
        return self.root.T @ self.root

    def log_determinant(self) -> float:
        return -2 * float(np.log(self.root.diagonal()).sum()) if self.kept.all() else -np.inf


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
