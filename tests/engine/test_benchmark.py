import numpy as np
import pandas as pd
import pytest
from sklearn.metrics import roc_auc_score

from logit_engine import Refusal, analyze
from logit_engine.results.judging.benchmark import benchmark_listing
from logit_engine.stages.benchmark.trees import ReportingTrees
from logit_engine.support.progress import Cancelled, watching


def table(count=3000, bend=1.0, seed=0):
    """Invented: a bend in a, an interaction of b and c, and a peak in the rare gains."""
    random = np.random.default_rng(seed)
    rows = pd.DataFrame(random.normal(size=(count, 4)).round(2), columns=list("abcd"))
    rows["net gain"] = random.integers(1, 100, count) * (random.random(count) < 0.25)
    rows["kind"] = random.choice(list("pqr"), count)
    hidden = 0.8 * (rows.a**2 - 1) + rows.b * rows.c + 2.5 * rows["net gain"].between(30, 60)
    eta = rows.d + (rows.kind == "p") + bend * hidden
    return rows.assign(y=(random.logistic(size=count) < eta) * 1)


def test_what_the_model_lacks_is_found_and_the_fix_gives_what_was_promised():
    run = analyze(table(), target="y", show="benchmark")
    found = run.benchmark
    assert found.is_clear and found.own.auc == run.scores.auc
    assert found.boosted.auc == pytest.approx(
        roc_auc_score(run.scores.y, found.boosted.probabilities[1])
    )
    assert {(each.kind, each.columns) for each in found.additions} == {
        ("spline", ("a",)),
        ("steps", ("net gain",)),
        ("interaction", ("b", "c")),
    }
    (fix,) = next(each.fixes for each in run.notices if "boosting" in each.text)
    assert run.revise(run.spec.mended(fix.edit)).scores.auc == found.mended_auc
    assert found.mended_auc > found.own.auc + 0.8 * found.gap
    assert run.to_dict()["benchmark"]["auc"] == found.boosted.auc


def test_a_true_model_loses_nothing():
    run = analyze(table(1500, bend=0), target="y", show="benchmark")
    assert not run.benchmark.is_clear and not run.benchmark.additions
    assert not any("boosting" in each.text for each in run.notices)
    assert "simple model" in benchmark_listing(run).note


def test_the_test_rows_choose_nothing():
    rows, tests = table(2000), (table(1200, seed=1), table(1200, 1.5, seed=2))
    first, second = (analyze(rows, target="y", test=own).benchmark for own in tests)
    assert first.additions and first.additions == second.additions


@pytest.mark.parametrize(
    "options",
    [
        {"test_size": 0, "use": "a,b,c,d,net gain"},
        {"formula": "y ~ a + b + c + d + `net gain`"},
        {"group": "ward", "select": "backward"},
        {"weights": "n", "weight_kind": "sampling"},
        {"target": "grade", "family": "ordinal", "drop": "y"},
        {"trials": "n", "penalty": "ridge", "strength": 0.001},
    ],
    ids=str,
)
def test_it_goes_with_other_choices(options):
    rows = table(2000)
    extra = {"ward": rows.index // 5, "n": 1 + rows.index % 2, "grade": rows.y * (1 + (rows.d > 0))}
    rows = rows.assign(**{name: own for name, own in extra.items() if name in options.values()})
    rows["y"] *= rows.n if "trials" in options else 1
    run = analyze(rows, **({} if "formula" in options else {"target": "y"}) | options)
    found = run.benchmark
    assert found.own.part == "test" and found.is_clear
    assert run.revise(run.spec.mended(found.fix.edit)).fit.deviance < run.fit.deviance


def test_matched_sets_say_why_not():
    rows = table(300).assign(set=np.arange(300) // 6)
    with pytest.raises(Refusal, match="--show benchmark"):
        analyze(rows, target="y", group="set", grouping="matched", show="benchmark").check()


def test_boosting_can_be_stopped_between_trees():
    numbers = np.random.default_rng(0).normal(size=(200, 2))
    trees, reports = ReportingTrees(max_iter=60), []

    def cancel_late(progress):
        reports.append(progress)
        if len(reports) == 30:
            raise Cancelled

    with watching(cancel_late), pytest.raises(Cancelled):
        trees.fit(numbers, numbers[:, 0] > 0)
    assert 20 < trees.n_iter_ <= 30
