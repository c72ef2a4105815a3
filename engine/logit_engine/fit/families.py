"""What each kind of outcome makes of a row's linear predictors. No linear algebra is here.

`eta` is (equations, rows), `cuts` the ordinal cutpoints, and `y` the class of each row.
"""

from abc import ABC, abstractmethod
from collections.abc import Callable
from typing import Literal

import numpy as np

from logit_engine.fit.links import LINKS, Link
from logit_engine.support.arrays import Floats, Ints
from logit_engine.support.notices import Refusal
from logit_engine.support.records import record

Information = Literal["observed", "expected"]
NO_PROBABILITIES = "Matched sets give no probabilities, since the design fixed their cases."
_NO_CUT = 1e100  # beyond the end classes; infinity would make NaNs


@record
class Derivatives:
    """Of each row's loss. Indices run over the cutpoints first, then the equations."""

    loss: Floats
    slopes: Floats
    curvature: Callable[[int, int], Floats | None]  # for a ≥ b; None where it is all zero


@record
class Family(ABC):
    class_count: int
    link: Link

    @property
    def name(self) -> str:
        return type(self).__name__.lower()

    @property
    def is_logit(self) -> bool:
        """Of two classes."""
        return (self.name, self.link.name) == ("binomial", "logit")

    @property
    def equations(self) -> int:
        return 1

    @property
    def cut_count(self) -> int:
        return 0

    @property
    def own_terms(self) -> slice:
        """Those of a model's terms that have coefficients."""
        return slice(1 if self.cut_count else 0, None)

    def parameter_terms(self, terms: Ints) -> Ints:
        """Each parameter's term. A cutpoint counts as the intercept's."""
        each = np.tile(terms[self.own_terms], self.equations)
        return np.concatenate([np.zeros(self.cut_count, int), each])

    @abstractmethod
    def null_parameters(self, class_weights: Floats) -> Floats:
        """The intercepts, or cutpoints, that fit the classes' shares."""

    @abstractmethod
    def probabilities(self, eta: Floats, cuts: Floats) -> Floats:
        """(classes, rows)."""

    @abstractmethod
    def responses(self, eta: Floats, cuts: Floats) -> tuple[Floats, Floats]:
        """The probabilities, and their derivatives: (classes, cutpoints and equations, rows)."""

    @abstractmethod
    def derivatives(
        self, eta: Floats, cuts: Floats, y: Ints, information: Information = "observed"
    ) -> Derivatives: ...

    @abstractmethod
    def margins(self, eta: Floats, cuts: Floats, y: Ints) -> Floats:
        """How far each row is on the right side of each boundary of its class."""


class Binomial(Family):
    def null_parameters(self, class_weights: Floats) -> Floats:
        return self.link.quantile(class_weights[1:] / class_weights.sum())

    def probabilities(self, eta: Floats, cuts: Floats) -> Floats:
        return self.link.cdf(np.concatenate([-eta, eta]))

    def responses(self, eta: Floats, cuts: Floats) -> tuple[Floats, Floats]:
        cdf, density, _ = self.link.at(eta)
        return np.concatenate([1 - cdf, cdf]), np.array([-density, density])

    def derivatives(
        self, eta: Floats, cuts: Floats, y: Ints, information: Information = "observed"
    ) -> Derivatives:
        signs = y * 2.0 - 1
        loss, pull, curvature = self.link.tail(eta[0] * signs)
        if information == "expected":
            curvature = self.link.information(eta[0])[0]
        pull *= np.negative(signs, out=signs)
        return Derivatives(loss, pull[None], lambda a, b: curvature)

    def margins(self, eta: Floats, cuts: Floats, y: Ints) -> Floats:
        return np.asarray(eta[0] * (y * 2.0 - 1))


class Conditional(Binomial):
    """Matched sets. With no intercept, a predictor is log odds only against another row's."""

    @property
    def name(self) -> str:
        return "binomial"

    @property
    def own_terms(self) -> slice:
        return slice(1, None)

    def probabilities(self, eta: Floats, cuts: Floats) -> Floats:
        raise Refusal(NO_PROBABILITIES)

    def responses(self, eta: Floats, cuts: Floats) -> tuple[Floats, Floats]:
        raise Refusal(NO_PROBABILITIES)


class Multinomial(Family):
    """Class 0 is the base, and equation k is that of class k + 1."""

    @property
    def equations(self) -> int:
        return self.class_count - 1

    def null_parameters(self, class_weights: Floats) -> Floats:
        return np.asarray(np.log(class_weights[1:] / class_weights[0]))

    def probabilities(self, eta: Floats, cuts: Floats) -> Floats:
        odds = np.exp(_below_largest(eta))
        return np.asarray(odds / odds.sum(axis=0))

    def responses(self, eta: Floats, cuts: Floats) -> tuple[Floats, Floats]:
        shares = self.probabilities(eta, cuts)
        return shares, shares[:, None] * (np.eye(self.class_count)[:, 1:, None] - shares[1:])

    def derivatives(
        self, eta: Floats, cuts: Floats, y: Ints, information: Information = "observed"
    ) -> Derivatives:
        scores = _below_largest(eta)
        shares = np.exp(scores)
        total = shares.sum(axis=0)
        shares /= total
        own = y * np.intp(len(y)) + np.arange(len(y))
        # Adding up the other classes stays exact where 1 − p would round to zero.
        slopes = shares.copy()
        slopes.ravel()[own] = 0
        slopes.ravel()[own] = -slopes.sum(axis=0)

        def curvature(a: int, b: int) -> Floats:
            if a != b:
                return np.asarray(-shares[a + 1] * shares[b + 1])
            others = shares[: a + 1].sum(axis=0) + shares[a + 2 :].sum(axis=0)
            return np.asarray(shares[a + 1] * others)

        return Derivatives(np.log(total) - scores.ravel()[own], slopes[1:], curvature)

    def margins(self, eta: Floats, cuts: Floats, y: Ints) -> Floats:
        scores = _below_largest(eta)
        return np.asarray(scores[y, np.arange(len(y))] - scores)


def _below_largest(eta: Floats) -> Floats:
    scores = np.concatenate([np.zeros((1, eta.shape[1])), eta])
    scores -= scores.max(axis=0)
    return scores


class Ordinal(Family):
    """link P(Y ≤ k) = cutpoint k − η."""

    @property
    def cut_count(self) -> int:
        return self.class_count - 1

    def null_parameters(self, class_weights: Floats) -> Floats:
        return self.link.quantile(np.cumsum(class_weights)[:-1] / class_weights.sum())

    def probabilities(self, eta: Floats, cuts: Floats) -> Floats:
        return np.diff(self.link.cdf(cuts[:, None] - eta), axis=0, prepend=0, append=1)

    def responses(self, eta: Floats, cuts: Floats) -> tuple[Floats, Floats]:
        cdf, density, _ = self.link.at(cuts[:, None] - eta)
        by_cut = np.diff(np.eye(len(cuts)), axis=0, prepend=0, append=0)[:, :, None] * density
        slopes = np.concatenate([by_cut, -by_cut.sum(axis=1, keepdims=True)], axis=1)
        return np.diff(cdf, axis=0, prepend=0, append=1), slopes

    def derivatives(
        self, eta: Floats, cuts: Floats, y: Ints, information: Information = "observed"
    ) -> Derivatives:
        upper = np.append(cuts, _NO_CUT).take(y) - eta[0]
        lower = np.append(-_NO_CUT, cuts).take(y) - eta[0]
        # Mirrored into the lower tail and taken in logs, a difference of cdfs keeps its digits.
        mirrored = upper + lower > 0
        loss, near_pull, near_bend = self.link.tail(np.minimum(upper, -lower))
        far_loss, far_pull, far_bend = self.link.tail(np.minimum(lower, -upper))
        ratio = np.exp(np.minimum(loss - far_loss, -1e-15))
        stretch = 1 / (1 - ratio)
        near, far = near_pull * stretch, ratio * far_pull * stretch
        near_near = near * near * ratio + near_bend * stretch
        far_far = (far * far_pull - ratio * far_bend) * stretch
        up, down = np.where(mirrored, far, near), np.where(mirrored, near, far)
        up_up = np.where(mirrored, far_far, near_near)
        down_down, up_down = np.where(mirrored, near_near, far_far), -near * far
        member = (y == np.arange(self.class_count)[:, None]).astype(float)
        slopes = np.concatenate([member[1:] * down - member[:-1] * up, (up - down)[None]])

        def curvature(a: int, b: int) -> Floats | None:
            if b == len(cuts):
                return np.asarray(np.maximum(up_up + down_down + 2 * up_down, 0))
            if a == len(cuts):
                both = member[b] * (up_up + up_down) + member[b + 1] * (down_down + up_down)
                return np.asarray(-both)
            if a == b:
                return np.asarray(member[a] * up_up + member[a + 1] * down_down)
            return member[a] * up_down if a == b + 1 else None

        return Derivatives(loss + np.log(stretch), slopes, curvature)

    def margins(self, eta: Floats, cuts: Floats, y: Ints) -> Floats:
        has_upper, has_lower = y < len(cuts), y > 0
        return np.concatenate(
            [cuts[y[has_upper]] - eta[0, has_upper], eta[0, has_lower] - cuts[y[has_lower] - 1]]
        )


def family_named(name: str, class_count: int, link: str = "logit") -> Family:
    kinds: dict[str, Callable[[int, Link], Family]] = {
        "binomial": Binomial,
        "conditional": Conditional,
        "multinomial": Multinomial,
        "ordinal": Ordinal,
    }
    return kinds[name](class_count, LINKS[link])
