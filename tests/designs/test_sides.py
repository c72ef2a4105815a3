"""Splits and folds keep groups whole, and divide counts as they would the rows written out."""

import numpy as np
import pandas as pd
import pytest

from logit_engine import analyze
from logit_engine.design.dealing import dealt
from logit_engine.rows import sides
from tests.designs.studies import POLL, TRAYS, VISITS, poll, trays, visits
from tests.engine.tables import close, column, said

COUNTED = VISITS[["x", "arm", "times", "y"]]


def single_trials(frame):
    counts = np.column_stack([frame.grown, frame.sown - frame.grown]).ravel()
    rows = frame.loc[frame.index.repeat(frame.sown), ["dose", "soil"]]
    return rows.assign(y=np.repeat(np.tile([1, 0], len(frame)), counts))


def folds_of(analysis):
    return list(sides.fold_splits(analysis.rows.train, analysis.plan.target, 5, 1))


@pytest.mark.parametrize("options", [{"test_size": 0.3}, {"test_size": 0.3, "stratify": True}, {}])
def test_no_patient_is_on_both_sides(options):
    analysis = visits(**options)
    split = (analysis.twin or analysis).rows
    train, test = (set(VISITS.patient_id[side.positions]) for side in split)
    assert not train & test
    assert abs(len(test) - 18) <= 1


def test_the_test_groups_do_not_depend_on_the_rows_that_are_lost_or_their_order():
    def held(frame):
        return set(frame.patient_id.iloc[visits(frame, test_size=0.3).rows.test.positions])

    assert held(VISITS[::-1]) == held(VISITS) >= held(VISITS.assign(x=VISITS.x.mask(VISITS.x > 0)))


def test_each_unit_of_a_survey_is_in_one_fold():
    units = (POLL.stratum * 100 + POLL.psu).to_numpy()
    held = [set(units[split.test.positions]) for split in folds_of(poll())]
    assert sorted(unit for fold in held for unit in fold) == sorted(set(units))
    assert {len(fold) for fold in held} == {5, 6}


def test_a_respondent_is_never_divided():
    analysis = poll(group=None, strata=None)
    for train, test in folds_of(analysis):
        assert not set(train.positions) & set(test.positions)
    (chunk,) = analysis.design.chunks.chunks
    held = np.concatenate([dealt(1, 10, fold, True, chunk).rows for fold in range(10)])
    assert sorted(held) == chunk.rows.tolist()


def test_the_folds_of_a_penalty_keep_groups_whole_across_chunks():
    (chunk,) = visits().design.chunks.chunks
    halves = [
        chunk.take(np.flatnonzero(chunk.groups < 25)),
        chunk.take(np.arange(0, len(chunk), 2)),
    ]
    for fold in range(10):
        whole = set(dealt(1, 10, fold, True, chunk).groups)
        assert len(whole) == 6
        for half in halves:
            assert set(dealt(1, 10, fold, True, half).groups) == whole & set(half.groups)


@pytest.mark.parametrize("options", [{}, {"stratify": True}])
@pytest.mark.parametrize("kind", ["weights", "trials"])
def test_counts_are_divided_as_their_rows_written_out(kind, options):
    options = {"test_size": 0.3, "cv": 4, **options}
    if kind == "weights":
        found = visits(COUNTED, weights="times", **options)
        expected = visits(COUNTED.loc[COUNTED.index.repeat(COUNTED.times)], **options)
    else:
        found, expected = trays(**options), analyze(single_trials(TRAYS), target="y", **options)
    close(column(found), column(expected))
    ours, theirs = found.to_dict(), expected.to_dict()
    assert ours["evaluation"]["confusion"] == theirs["evaluation"]["confusion"]
    close(ours["evaluation"]["auc_ci"], theirs["evaluation"]["auc_ci"])
    close(list(ours["cv"]["auc"].values()), list(theirs["cv"]["auc"].values()))
    rows = ours["rows"]
    assert (rows["dropped"], rows["train"] + rows["test"]) == (0, rows["read"])


def test_huge_counts_are_divided_without_being_written_out():
    frame = pd.DataFrame({"x": [0, 0, 1, 1], "y": [0, 1, 0, 1], "n": [3e9, 1e9, 1e9, 3e9]})
    analysis = analyze(frame, target="y", weights="n", test_size=0.3, cv=5)
    train, test = analysis.rows
    close(train.counts + test.counts, frame.n)
    close(test.counts / frame.n, 0.3, 1e-3)
    close(analysis.cross_validation.spread("auc")["min"], 0.75, 1e-3)
    close(sum(split.test.counts for split in folds_of(analysis)), train.counts)


def test_chosen_test_rows_that_share_groups_are_noticed():
    assert said(visits(test_where="shift > 9.5"), "also have training rows")
    assert not said(visits(test_where="patient_id > 220"), "also have training rows")
