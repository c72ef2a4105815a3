"""Chosen test rows that are unlike the training rows."""

from collections.abc import Iterator

from logit_engine.stages.validation import Validation
from logit_engine.support.notices import Notice, Severity


def drifted(run: Validation) -> Iterator[Notice]:
    if run.spec.chooses_test_rows and run.drift.is_large:
        yield Notice(run.drift.told("The test rows", run.titles), Severity.CAUTION)
