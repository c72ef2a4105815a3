"""The distributions behind the logit and probit links."""

from abc import ABC, abstractmethod

import numpy as np

from logit_engine.support.arrays import Floats

_LOG_ROOT_TWO_PI = 0.5 * np.log(2 * np.pi)


class Link(ABC):
    """A distribution that is symmetric about zero."""

    name: str

    @abstractmethod
    def cdf(self, z: Floats) -> Floats: ...

    @abstractmethod
    def quantile(self, p: Floats) -> Floats: ...

    @abstractmethod
    def at(self, z: Floats) -> tuple[Floats, Floats, Floats]:
        """The cdf, the density, and the derivative of the density's log."""

    @abstractmethod
    def tail(self, z: Floats) -> tuple[Floats, Floats, Floats]:
        """−log cdf(z), minus its first derivative, and its second derivative."""

    @abstractmethod
    def information(self, z: Floats) -> tuple[Floats, Floats]:
        """A binary outcome's expected information about z, and the derivative of its log."""


class Logit(Link):
    name = "logit"

    def cdf(self, z: Floats) -> Floats:
        return np.asarray(1 / (1 + np.exp(np.minimum(-z, 700))))

    def quantile(self, p: Floats) -> Floats:
        return np.log(p / (1 - p))

    def at(self, z: Floats) -> tuple[Floats, Floats, Floats]:
        # Beyond ±200 the tails are nothing, and their products would be slow denormal numbers.
        against = np.exp(-np.clip(z, -200, 200))
        cdf = 1 / (1 + against)
        rest = against * cdf
        return cdf, cdf * rest, rest - cdf

    def tail(self, z: Floats) -> tuple[Floats, Floats, Floats]:
        # In place, since this is the innermost work of every fit.
        held = np.maximum(z, -700.0)
        odds = np.negative(held)
        np.exp(odds, out=odds)
        total = odds + 1
        loss = np.log(total)
        held -= z
        loss += held
        odds /= total
        return loss, odds, np.divide(odds, total, out=total)

    def information(self, z: Floats) -> tuple[Floats, Floats]:
        return self.at(z)[1:]


class Probit(Link):
    name = "probit"

    def cdf(self, z: Floats) -> Floats:
        from scipy.special import ndtr

        return np.asarray(ndtr(z))

    def quantile(self, p: Floats) -> Floats:
        from scipy.special import ndtri

        return np.asarray(ndtri(p))

    def at(self, z: Floats) -> tuple[Floats, Floats, Floats]:
        z = np.clip(z, -37, 37)
        return self.cdf(z), np.exp(-0.5 * z * z - _LOG_ROOT_TWO_PI), -z

    def tail(self, z: Floats) -> tuple[Floats, Floats, Floats]:
        from scipy.special import erfcx, log_ndtr

        ratio = np.sqrt(2 / np.pi) / erfcx(z * -np.sqrt(0.5))
        # Far out the sum cancels, and the curvature is 1 to eight digits.
        return -log_ndtr(z), ratio, np.where(z < -1e4, 1, ratio * (ratio + z))

    def information(self, z: Floats) -> tuple[Floats, Floats]:
        above, below = self.tail(z)[1], self.tail(-z)[1]
        return above * below, below - above - 2 * z


LINKS: dict[str, Link] = {link.name: link for link in (Logit(), Probit())}
