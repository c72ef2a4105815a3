"""Harrell's correction for optimism: how much better a model looks on the rows that made it."""

import time
from collections import Counter
from collections.abc import Callable, Iterator, Sequence
from typing import NamedTuple, TypeVar

import numpy as np

from logit_engine.support.arrays import Floats
from logit_engine.support.notices import Refusal
from logit_engine.support.progress import step
from logit_engine.support.records import record
from logit_engine.support.threads import CORES, in_parallel

Result = TypeVar("Result")
Figures = dict[str, float | None]
_TASK = "Bootstrapping"
# Threads pay where work outlasts the handing over. Theirs cannot be stopped, so it must be short.
_SECONDS_FOR_THREADS = (0.008, 1.0)


@record
class Draw:
    """The figures of one draw's model."""

    own: Figures  # on the drawn rows
    original: Figures  # on all rows, with the slope
    unscored: float = 0  # the share of those with a level that was not drawn
    is_separated: bool = False


class Shortcut(NamedTuple):
    draws: Callable[[range], list[Draw | None]]
    size: int  # how many it takes at once


@record
class Corrected:
    apparent: float | None
    optimism: float | None
    corrected: float | None
    error: float | None  # of `corrected`, from having only so many draws
    draws: int  # that have this figure


@record
class Bootstrap:
    noun: str  # for what is drawn
    figures: dict[str, Corrected]
    fitted: list[Draw]
    failures: Counter[str]  # by their reasons

    @property
    def failed(self) -> int:
        return self.failures.total()

    @property
    def draws(self) -> int:
        return len(self.fitted) + self.failed

    @property
    def separated(self) -> int:
        return sum(draw.is_separated for draw in self.fitted)

    @property
    def unscored(self) -> float:
        return sum(draw.unscored for draw in self.fitted) / max(len(self.fitted), 1)

    def values(self, name: str, on_own_rows: bool = False) -> Floats:
        """Of each fitted draw, with NaN where it lacks the figure."""
        return _values(self.fitted, name, on_own_rows)


def bootstrapped(
    apparent: Figures, draws: Sequence[Draw | str], noun: str, is_penalised: bool
) -> Bootstrap:
    """A draw that failed is given by its reason."""
    fitted = [draw for draw in draws if isinstance(draw, Draw)]
    figures = {}
    for name, value in apparent.items():
        each = _values(fitted, name, False)
        if name != "slope":
            each += np.array(value, float) - _values(fitted, name, True)
        # A penalty that leaves almost nothing of the slopes gives one draw a huge factor.
        figures[name] = _corrected(value, each[~np.isnan(each)], is_penalised and name == "slope")
    return Bootstrap(noun, figures, fitted, Counter(d for d in draws if isinstance(d, str)))


def _values(draws: Sequence[Draw], name: str, on_own_rows: bool) -> Floats:
    return np.array([(d.own if on_own_rows else d.original)[name] for d in draws], float)


def _corrected(apparent: float | None, each: Floats, by_median: bool) -> Corrected:
    if len(each) < 2:
        return Corrected(apparent, None, None, None, len(each))
    corrected = float(np.median(each) if by_median else each.mean())
    error = None if by_median else float(each.std(ddof=1)) / len(each) ** 0.5
    optimism = None if apparent is None else apparent - corrected
    return Corrected(apparent, optimism, corrected, error, len(each))


def each_draw(
    count: int, repeat: Callable[[int], Draw], shortcut: Shortcut | None
) -> Iterator[Draw | str]:
    """`repeat` is the whole pipeline, for the draws that the shortcut is not sure of."""

    def attempt(number: int) -> Draw | str:
        try:
            return repeat(number)
        except Refusal as refusal:
            return str(refusal)

    if shortcut is None:
        yield from _in_rounds(lambda numbers: [attempt(numbers.start)], count, 1)
        return
    for number, draw in enumerate(_in_rounds(shortcut.draws, count, shortcut.size)):
        with step(_TASK, number, count):
            found = draw or attempt(number)
        yield found


def _in_rounds(work: Callable[[range], list[Result]], count: int, size: int) -> Iterator[Result]:
    """`work` takes `size` draws. How they are shared among threads has no say in the results."""
    done, seconds, (least, most) = 0, 0.0, _SECONDS_FOR_THREADS
    while done < count:
        turns = 1 + int(0.1 / seconds) if least < seconds < most else 0
        starts = range(done, count, size)[: CORES * turns or 1]
        batches, began = [range(s, min(s + size, count)) for s in starts], time.perf_counter()
        with step(_TASK, done, count):
            results = [result for own in in_parallel(work, batches) for result in own]
        done, seconds = done + len(results), (time.perf_counter() - began) / (turns or 1)
        yield from results
