import numpy as np
import pandas as pd
import pytest
import statsmodels.api as sm
from hypothesis import given, settings
from hypothesis import strategies as st
from scipy.stats import ks_2samp
from sklearn import metrics
from SyncRNG import SyncRNG

from logit_engine import Refusal, analyze
from logit_engine.comparison import compare
from logit_engine.evaluate.roc import Roc
from logit_engine.rows.split import folds, shuffled
from tests.engine.tables import close, made_up, on_all_rows, with_gaps

FRAME = made_up()


def test_the_shuffle_is_syncrngs():
    assert (shuffled(366, 42)[:5] + 1).tolist() == [351, 151, 92, 301, 140]


@pytest.mark.parametrize(("rows", "share", "seed"), [(400, 0.3, 42), (105, 0.5, 1), (45, 0.3, 7)])
def test_rows_are_split_first_and_dropped_afterwards(rows, share, seed):
    frame = with_gaps(FRAME[:rows], "a")
    found = analyze(frame, test_size=share, seed=seed).rows
    order, cut = SyncRNG(seed=seed).shuffle(list(range(rows))), round(rows * (1 - share))
    complete = set(frame.dropna().index)
    assert set(found.train.positions) == set(order[:cut]) & complete
    assert set(found.test.positions) == set(order[cut:]) & complete


def test_a_long_shuffle_passes_over_the_same_draws_as_syncrng():
    # So many rows make several draws fall beyond the last multiple of their bound.
    assert shuffled(300_000, 7).tolist() == SyncRNG(seed=7).shuffle(list(range(300_000)))


def test_a_stratified_split_takes_the_same_share_of_each_class():
    frame = FRAME.assign(y=FRAME.index % 10 == 0)
    assert np.bincount(analyze(frame, stratify=True).scores.y).tolist() == [108, 12]


@settings(derandomize=True, deadline=None, database=None, max_examples=40)
@given(st.lists(st.tuples(st.integers(1, 9), st.booleans(), st.integers(1, 4)), max_size=30))
def test_areas_and_thresholds_with_ties_and_weights(rows):
    tenths, y, weights = map(np.array, zip((2, False, 1), (7, True, 1), *rows, strict=True))
    scores = tenths / 10
    roc = Roc.of(scores, y, weights.astype(float))
    close(roc.auc, metrics.roc_auc_score(y, scores, sample_weight=weights))
    close(Roc.of(scores.repeat(weights), y.repeat(weights), None).auc, roc.auc)
    close(roc.average_precision, metrics.average_precision_score(y, scores, sample_weight=weights))
    close(roc.ks, ks_2samp(*(scores[own].repeat(weights[own]) for own in (y, ~y)))[0])
    close(roc.gini, 2 * roc.auc - 1)
    assert roc.at(0.7).counts[1, 1] == weights[y & (tenths > 7)].sum()

    def merits(threshold):
        hits, alarms = (weights[(scores > threshold) & own].sum() for own in (y, ~y))
        events, others = weights[y].sum(), weights[~y].sum()
        f1 = 2 * hits / (hits + alarms + events)
        return {"youden": hits / events - alarms / others, "f1": f1, "cost:3": 3 * hits - alarms}

    middles = (roc.scores[1:] + roc.scores[:-1]) / 2
    for rule in ("youden", "f1", "cost:3"):
        threshold = roc.threshold(rule)
        assert threshold in middles
        close(merits(threshold)[rule], max(merits(middle)[rule] for middle in middles))


@pytest.mark.parametrize("model", ["logit", "multinomial"])
def test_the_report_is_scikit_learns(model):
    analysis = analyze(made_up(model))
    found, y = analysis.to_dict()["evaluation"], analysis.scores.y
    p = analysis.scores.probabilities.T
    assert found["confusion"] == metrics.confusion_matrix(y, p.argmax(axis=1)).tolist()
    report = [[c[k] for c in found["classes"].values()] for k in ("precision", "recall", "f1")]
    close(report, metrics.precision_recall_fscore_support(y, p.argmax(axis=1))[:3])
    scores = p[:, 1] if model == "logit" else p
    close(found["auc"], metrics.roc_auc_score(y, scores, multi_class="ovr"))
    close(found["log_loss"], metrics.log_loss(y, p))
    close(found["brier"], metrics.brier_score_loss(y, scores))


@pytest.mark.parametrize(("test_size", "df"), [(0.3, 10), (0, 8)])
def test_calibration(test_size, df):
    analysis = analyze(FRAME, test_size=test_size)
    (found,), y, p = analysis.calibrations, analysis.scores.y, analysis.scores.probabilities[1]
    log_odds, binomial = np.log(p / (1 - p)), sm.families.Binomial()
    if test_size:
        close(found.slope, sm.GLM(y, sm.add_constant(log_odds), binomial).fit().params[1])
        close(found.intercept, sm.GLM(y, np.ones(len(y)), binomial, log_odds).fit().params[0])
    else:
        assert found.slope is found.intercept is None
    sums = pd.DataFrame({"y": y, "p": p, "n": 1}).groupby(pd.qcut(p, 10)).sum()
    close(found.chi2, ((sums.y - sums.p) ** 2 / (sums.p * (1 - sums.p / sums.n))).sum())
    assert found.df == df


def test_each_fold_learns_everything_anew():
    frame = with_gaps(FRAME, "a")
    options = {"missing": "impute", "select": "backward", "threshold": "youden"}
    analysis = analyze(frame, cv=3, **options)
    fold_of = folds(analysis.table.columns["y"].levels, 3, 42)
    for number, fold in enumerate(analysis.cross_validation.folds):
        alone, held = on_all_rows(frame[fold_of != number], **options), fold_of == number
        p = alone.fitted.probabilities(analysis.inputs, np.flatnonzero(held))[1]
        assert fold.variables == alone.search.variables
        close(fold.figures["threshold"], alone.threshold)
        close(fold.figures["auc"], metrics.roc_auc_score(frame.y[held], p))


def test_runs_are_compared_only_where_they_are_alike():
    whole = analyze(with_gaps(FRAME, "noise"))
    assert compare(whole, whole.revise(categories="label")).ratio_test.df == 3
    assert "neither" in compare(whole, whole.revise(link="probit")).ratio_test
    assert "same model" in compare(whole, whole.revise(scale="minmax")).ratio_test
    uneven = compare(whole, whole.revise(drop="noise"))
    assert not uneven.all_shared and "different rows" in uneven.ratio_test
    assert uneven.scores[1].rows.tolist() == whole.scores.rows.tolist()
    for change in ({"target": "flag"}, {"test_size": 0}):
        with pytest.raises(Refusal):
            compare(whole, whole.revise(**change))
