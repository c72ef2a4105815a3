"""Finished runs, kept to be drawn faintly behind the present one."""

import re
from dataclasses import replace

from logit_engine.fit.sgd import TEXTBOOK_RATE
from logit_engine.fit.training import Training
from logit_engine.results.fitting.training import by_epoch, gaps
from logit_engine.results.parts import Series
from logit_engine.spec.options import Spec
from logit_engine.support.records import record
from logit_tui.drawing.text import shortened
from logit_tui.views.film import Setting
from logit_tui.views.runs import difference

_MOST_SHOWN = 3
_LONGEST_LABEL = 28


@record
class EarlierRun:
    task: object
    loss: Series  # of the test rows, if there were any
    gap: Series
    train_loss: float
    test_loss: float | None


def _with_rate(spec: Spec) -> Spec:
    is_usual = spec.solver == "single-layer" and spec.learning_rate is None
    return spec.but(learning_rate=TEXTBOOK_RATE) if is_usual else spec


class EarlierRuns:
    def __init__(self) -> None:
        self._runs: dict[Spec, EarlierRun] = {}

    def __contains__(self, choices: Spec) -> bool:
        return choices in self._runs

    def clear(self) -> None:
        self._runs.clear()

    def add(self, choices: Spec, setting: Setting, training: Training) -> None:
        if setting.least_loss is None:
            return
        train, test, kept = training.train_loss, training.test_loss, training.kept
        loss, gap = (
            replace(by_epoch(values, 0, "", "faint"), band=None)
            for values in (test or train, gaps(train, setting.least_loss))
        )
        self._runs.pop(choices, None)
        self._runs[choices] = EarlierRun(
            setting.task, loss, gap, train[kept], test[kept] if test else None
        )

    def beside(self, choices: Spec, setting: Setting) -> dict[str, EarlierRun]:
        """The latest runs on the same outcome, each named by what was different."""
        others = [s for s, run in self._runs.items() if s != choices and run.task == setting.task]
        named = {}
        for spec in others[-_MOST_SHOWN:] if setting.least_loss is not None else []:
            words = difference(_with_rate(choices), _with_rate(spec)).replace("learning ", "")
            words = words.replace("; rate default", "").removeprefix("solver ")
            words = re.sub(r"(rate \d+)\.0\b", r"\1", words)
            named[shortened(words, _LONGEST_LABEL)] = self._runs[spec]
        named.pop("", None)
        return named
