from contextlib import suppress

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from logit_engine import Refusal, analyze
from logit_engine.evaluate import recounted, refits
from logit_engine.evaluate.areas import areas
from logit_engine.evaluate.refits import Refits
from logit_engine.evaluate.resampling import Draws, draws_of
from logit_engine.evaluate.roc import Roc
from logit_engine.spec.declared import Topic
from logit_engine.spec.options import OPTIONS
from logit_engine.support.progress import Cancelled, watching
from tests.designs.studies import POLL, TRAYS, poll, trays, visits
from tests.engine.tables import close, made_up, said, with_gaps
from tests.engine.test_stages import FRAME, VALUES
from tests.grouped.studies import by_clinic, by_set
from tests.validation.patients import PATIENTS, R, corrected, patients


@pytest.fixture
def draws_of_r(monkeypatch):
    monkeypatch.setattr(Draws, "counts", lambda _, n: np.array(list(R["draws"][n]), float))
    return len(R["draws"])


def without_the_shortcut(analysis):
    with pytest.MonkeyPatch.context() as patch:
        patch.setattr(Refits, "of", lambda *_: None)
        return type(analysis)(analysis.source, analysis.spec).bootstrap


def test_it_is_rms_validate_on_the_same_draws(draws_of_r):
    found = patients(bootstrap=draws_of_r).to_dict()["bootstrap"]
    for name, expected in R["plain"].items():
        close([found[name]["apparent"], found[name]["corrected"]], expected, 2e-5)
    ordinal = patients(target="grade", family="ordinal", bootstrap=draws_of_r)
    close(corrected(ordinal)[1], R["ordinal"]["slope"][1], 1e-5)


def test_each_draw_has_its_own_knots_and_search(draws_of_r):
    analysis = patients(bootstrap=draws_of_r, spline="marker", select="backward")
    close(corrected(analysis), list(R["searched"].values()))


def test_a_search_among_noise_is_found_out():
    random = np.random.default_rng(0)
    noise = {f"x{n}": random.normal(size=len(PATIENTS)) for n in range(12)}
    searched = patients(PATIENTS.assign(**noise), use=["age", *noise], select="forward")
    given = searched.revise(select=None, use=searched.search.variables)
    of_search, of_fit = (each.revise(bootstrap=10).bootstrap for each in (searched, given))
    assert of_search.figures["auc"].optimism > of_fit.figures["auc"].optimism + 0.02


SHAPING = [
    {name: value}
    for name, values in VALUES.items()
    for value in values
    if OPTIONS[name].topic in (Topic.PREPARING, Topic.FITTING)
]


@pytest.mark.parametrize("choice", SHAPING, ids=str)
def test_no_option_lets_the_shortcut_skip_what_matters(choice):
    analysis = analyze(FRAME, **{"target": "y", "bootstrap": 3, **choice})
    with suppress(Refusal):
        if analysis._refits():
            expected = without_the_shortcut(analysis).figures.values()
            close(corrected(analysis), [figure.corrected for figure in expected], 3e-4)


@settings(derandomize=True, deadline=None, database=None, max_examples=8)
@given(st.integers(0, 999), st.integers(40, 150), st.integers(3, 8))
@pytest.mark.parametrize("few", [10**6, 0])
def test_the_shortcut_leaves_lost_levels_and_separation_to_the_pipeline(few, seed, rows, rare):
    frame = made_up(rows=rows, seed=seed)[["a", "noise", "h", "y"]]
    frame.loc[:rare, "h"] = "rare"
    analysis = analyze(frame, target="y", bootstrap=20, seed=seed)
    with pytest.MonkeyPatch.context() as patch:
        patch.setattr(refits, "_FEW_TERMS", few)
        patch.setattr(recounted, "_FEW_CELLS", few)
        quick, slow = analysis.bootstrap, without_the_shortcut(analysis)
    assert [(d.is_separated, d.unscored) for d in quick.fitted] == [
        (d.is_separated, d.unscored) for d in slow.fitted
    ]
    for name in ("slope", "brier"):
        close(quick.values(name), slow.values(name), 3e-4)


@pytest.mark.parametrize("model", ["logit", "ordinal", "multinomial"])
def test_a_wide_refit_never_needs_luck_to_notice_a_lost_term(model, monkeypatch):
    monkeypatch.setattr(refits, "_FEW_TERMS", 0)
    monkeypatch.setattr(refits, "_ASIDE", 0)  # the second start then tells nothing
    frame = made_up(model, 900).assign(dose=(np.arange(900) < 60) * 2.5)
    analysis = analyze(frame, target="y", family=model.replace("logit", "binomial"))
    shortcut, is_lowest = Refits.of(analysis.fit), analysis.design.gathered()[0].y == 0
    assert shortcut.optimum(1 + np.arange(900) % 2.0) is not None
    for own in frame.g == "west", frame.dose > 0:
        assert shortcut.optimum(1.0 - own.to_numpy()) is None
        assert shortcut.optimum(1.0 - (own.to_numpy() & ~is_lowest)) is None


@pytest.mark.parametrize("few_terms", [50, 300])
@pytest.mark.parametrize("model", ["logit", "probit", "ordinal", "multinomial"])
def test_draws_and_folds_that_share_the_model_s_hessian(model, few_terms, monkeypatch):
    options = {"link" if model.endswith("it") else "family": model}
    random = np.random.default_rng(1)
    frame = made_up(model, 1500).assign(**{f"x{n}": random.normal(size=1500) for n in range(60)})
    slow = analyze(frame, target="y", bootstrap=4, cv=3, **options)
    expected = [fold.figures["log_loss"] for fold in slow.cross_validation.folds]
    monkeypatch.setattr(refits, "_FEW_TERMS", few_terms)
    monkeypatch.setattr(recounted, "_FEW_CELLS", 0)
    monkeypatch.setattr("logit_engine.stages.resampler._MANY_CELLS", 0)
    quick = analyze(frame, target="y", bootstrap=4, cv=3, **options)
    assert all(Refits.of(quick.fit).draws(Draws(quick.rows.train, 1).counts, range(4)))
    close([fold.figures["log_loss"] for fold in quick.cross_validation.folds], expected, 1e-7)
    close(
        corrected(quick), [f.corrected for f in without_the_shortcut(slow).figures.values()], 1e-4
    )


@settings(derandomize=True, deadline=None, database=None, max_examples=20)
@given(st.integers(0, 999), st.integers(4, 300), st.integers(0, 3))
def test_two_areas_in_one_pass_are_those_of_the_curves(seed, rows, places):
    random = np.random.default_rng(seed)
    predictors, is_event = random.normal(size=rows).round(places), np.arange(rows) % 3 == 0
    weightings = random.poisson(1, rows) + (np.arange(rows) < 2) * 1.0, random.random(rows)
    expected = [Roc.of(np.exp(predictors), is_event, weights).auc for weights in weightings]
    blurred = predictors + random.normal(size=rows) * 1e-16
    close(areas(blurred, is_event, *weightings), expected, 1e-12)


def test_the_shortcut_takes_many_chunks_and_coded_levels(monkeypatch):
    monkeypatch.setattr(recounted, "_WORTH_COMPILING", 0)
    analysis = analyze(made_up(rows=30_000), bootstrap=2, interact="g:h")
    assert all(Refits.of(analysis.fit).draws(Draws(analysis.rows.train, 1).counts, range(2)))
    close(analysis.bootstrap.values("auc"), without_the_shortcut(analysis).values("auc"))


@pytest.mark.parametrize("options", [{}, {"spline": "marker", "missing": "impute"}])
def test_counts_are_drawn_as_the_rows_written_out(options):
    frame = with_gaps(PATIENTS, "marker").assign(n=PATIENTS.index % 3 + 1)
    written_out = frame.loc[frame.index.repeat(frame.n)]
    counted = patients(frame, weights="n", bootstrap=5, **options)
    close(corrected(counted), corrected(patients(written_out, bootstrap=5, **options)), 1e-5)


def test_trials_are_drawn_one_by_one():
    each = TRAYS.loc[TRAYS.index.repeat(TRAYS.sown)]
    each = each.assign(grown=(each.groupby(level=0).cumcount() < each.grown).astype(int))
    single = trays(each, trials=None, bootstrap=5)
    close(corrected(trays(bootstrap=5)), corrected(single), 1e-5)


@pytest.mark.parametrize("make", [visits, by_clinic, by_set, lambda: trays(group="bench")])
def test_groups_are_drawn_whole_and_a_second_copy_is_another_group(make):
    analysis = make()
    rows = analysis.rows.train
    draws = draws_of(rows, analysis.sampling, 1)
    drawn, times = draws.rows(0), draws.counts(0) / (1 if rows.counts is None else rows.counts)
    by_group = [set(times[rows.groups == group].round(9)) for group in set(rows.groups)]
    assert all(len(own) == 1 for own in by_group) and max(map(max, by_group)) > 1
    assert len(set(drawn.groups)) == len(by_group) and len(drawn) == round(times.sum())
    labels = drawn.table.columns[analysis.plan.study.group].levels.codes[drawn.positions]
    assert len(set(zip(drawn.groups, labels, strict=True))) == len(by_group)


@pytest.mark.parametrize("options", [{}, {"group": None}, {"where": "young == 1"}])
def test_a_surveys_draws_vary_as_its_design_says(options):
    analysis = poll(**options)
    rows, sampling = analysis.rows.train, analysis.sampling
    draws, y = draws_of(rows, sampling, 1), analysis.outcome.classes_of(rows)
    totals = [draws.counts(number) @ y for number in range(3000)]
    spread = sampling.spread(
        analysis.design.chunks, lambda c, at, n: np.bincount(at, c.weighted(c.y), n)[None], 1
    )
    close(np.var(totals), spread.covariance[0, 0], 0.1)
    close(np.mean(totals), rows.counts @ y, 0.02)
    drawn = draws.rows(0)
    close(drawn.counts.sum(), draws.counts(0).sum())
    assert drawn.groups is None or (sampling.strata[drawn.groups] == drawn.strata).all()


DESIGNS = {
    "clustered search": lambda: visits(select="backward"),
    "survey": lambda: poll(spline="x", select="backward"),
    "survey of rows": lambda: poll(with_gaps(POLL, "x"), group=None, missing="impute"),
    "random": by_clinic,
    "trials in groups": lambda: trays(group="bench", grouping="random"),
    "imputed": lambda: patients(with_gaps(PATIENTS, "age"), missing="multiple", imputations=2),
    "lasso": lambda: patients(penalty="lasso", strength=0.01),
    "firth": lambda: patients(penalty="firth"),
    "binned": lambda: patients(bin="all", categories="woe"),
    "multinomial": lambda: patients(target="grade", family="multinomial"),
    "components": lambda: patients(extract="pca"),
    "sgd": lambda: patients(solver="sgd", epochs=20),
}


@pytest.mark.parametrize("name", DESIGNS)
def test_every_design_is_corrected(name):
    analysis = DESIGNS[name]().revise(bootstrap=4)
    found, (auc, slope, brier) = analysis.bootstrap, corrected(analysis)
    close(found.figures["auc"].apparent, analysis.train_scores.auc)
    assert not found.failed and 0.5 < auc < 1 and 0.3 < slope < 1.7 and 0 < brier < 0.7
    if analysis.fit.method == "mle" and not analysis.imputations:
        close(found.figures["slope"].apparent, 1, 1e-4)


def test_a_category_with_very_many_levels_is_corrected_and_shrunk():
    frame = made_up(rows=24_000)
    frame = frame.assign(shop=[f"s{row % 520}" for row in frame.index])
    analysis = analyze(frame, target="y", use="a,shop", categorical="shop", group="none")
    assert analysis.design.many_levels
    assert 0.7 < analysis.revise(bootstrap=2, shrink=True).fit.factor < 0.95


def test_matched_sets_have_their_concordance_corrected():
    found = by_set(bootstrap=10, test_size=0).to_dict()
    close(found["bootstrap"]["concordance"]["apparent"], found["evaluation"]["concordance"])
    assert 0.5 < found["bootstrap"]["slope"]["corrected"] < 1.3


def test_test_rows_are_never_drawn():
    early = patients(PATIENTS[PATIENTS.late == 0], bootstrap=5)
    close(corrected(patients(test_where="late == 1", bootstrap=5)), corrected(early))


def test_draws_that_fail_are_counted_and_said():
    frame = PATIENTS[:40].assign(y=[1, 1] + [0] * 38)
    analysis = patients(frame, use="age", bootstrap=60)
    found = analysis.to_dict()["bootstrap"]
    assert 0 < found["failed"] == 60 - found["auc"]["draws"]
    assert said(analysis, f"{found['failed']} of the 60 bootstrap draws failed")


def test_it_reports_progress_and_can_be_stopped():
    analysis = patients(bootstrap=5000)

    def watch(progress):
        if progress.task == "Bootstrapping" and progress.done > 50:
            assert progress.total == 5000
            raise Cancelled

    with watching(watch), pytest.raises(Cancelled):
        _ = analysis.bootstrap


def test_reporting_choices_and_shrinkage_leave_the_draws():
    analysis = patients(bootstrap=5, spline="marker")
    found = analysis.bootstrap
    assert analysis.revise(threshold=0.2, show="odds", cv=2, shrink=True).bootstrap is found
