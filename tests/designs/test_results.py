"""All that follows a fit respects its design."""

import json

import numpy as np
import pytest
from scipy import stats

from logit_engine import Refusal, analyze, load_model
from logit_engine.comparison import compare
from logit_engine.estimator import LogitClassifier
from logit_engine.first_defaults import with_first_defaults
from logit_engine.results.contents import charts, listings
from logit_engine.results.model.overview import model_text
from logit_engine.scoring.cases import explain_case, typical_case
from logit_engine.scoring.new_rows import score_file
from logit_engine.spec.options import Spec
from tests.designs.studies import POLL, TRAYS, VISITS, R, is_as_in_r, poll, trays, visits
from tests.engine.tables import close, column, made_up, said, with_gaps

ORDINAL = {"target": "grade", "family": "ordinal"}
STUDIES = {
    "clusters": lambda **options: visits(with_gaps(VISITS, "x"), **options),
    "ordinal clusters": lambda **options: visits(**ORDINAL, **options),
    "multinomial survey": lambda **options: poll(target="grade", **options),
    "weights alone": lambda **options: poll(group=None, strata=None, **options),
    "offset": lambda **options: visits(with_gaps(VISITS, "x", "shift"), offset="shift", **options),
    "trials": lambda **options: trays(with_gaps(TRAYS, "dose", "sown"), **options),
    "overdispersed": lambda **options: trays(se="quasi", offset="bench", **options),
}
SHOWN = "odds,effects,diagnostics,calibration"
OTHERS = [
    {},
    {"test_size": 0.3, "stratify": True, "missing": "impute", "scale": "standard"},
    {"missing": "multiple", "imputations": 2},
    {"select": "stepwise", "criterion": "bic"},
    {"penalty": "lasso", "tests": False, "cv": None},
    {"solver": "sgd", "early_stopping": True, "tests": False, "cv": None},
    {"extract": "pca"},
]


@pytest.mark.parametrize("options", OTHERS, ids=lambda options: "-".join(options) or "plain")
@pytest.mark.parametrize("study", STUDIES)
def test_each_design_works_with_the_other_options_or_is_refused_at_once(study, options):
    analysis = STUDIES[study](**{"tests": True, "cv": 3, "show": SHOWN, **options})
    try:
        analysis.check()
    except Refusal as refusal:
        assert refusal.fixes
        assert study in ("offset", "overdispersed")
        return
    found = json.loads(json.dumps(analysis.to_dict(), allow_nan=False))
    rows = found["rows"]
    assert rows["read"] == rows["dropped"] + rows["train"] + rows["test"]
    assert min(rows.values()) >= 0
    assert list(listings(analysis, in_report=True))
    assert list(charts(analysis))


def thrice(frame):
    """Each row as a group of three copies, which tell no more than one."""
    return frame.loc[frame.index.repeat(3)].rename_axis("id").reset_index()


def test_copies_within_groups_add_no_certainty():
    frame = made_up()[["a", "g", "y"]]
    once, copied = (analyze(f, target="y", test_size=0) for f in (frame, thrice(frame)))
    close(*(np.diff(each.scores.auc_interval) for each in (once, copied)), 0.01)
    close(*([e.se for e in run.effects] for run in (once.revise(se="robust"), copied)), 0.01)
    z = [compare(run.revise(use="a"), run).delong_z for run in (once, copied)]
    close(*z, 0.01)
    residuals = copied.diagnostics.residuals
    per_bin = len(frame) / len(residuals.bounds)
    expected = 1.96 * np.sqrt(residuals.predicted * (1 - residuals.predicted) / per_bin)
    close(np.median(residuals.bounds / expected), 1, 0.15)


def test_brants_test_is_clustered():
    frame = made_up("ordinal", 1500)[["a", "g", "y"]]
    found = [
        analyze(f, target="y", family="ordinal").proportional_odds for f in (frame, thrice(frame))
    ]
    close(found[0][None].chi2, found[1][None].chi2, 0.1)


@pytest.mark.parametrize("options", [{}, ORDINAL, {"target": "grade"}])
def test_nested_runs_are_compared_by_a_wald_test(options):
    whole = poll(**options)
    found = compare(whole.revise(use="x"), whole).ratio_test
    close(
        [found.chi2, found.df, found.p],
        [getattr(whole.tests["arm"], n) for n in ("chi2", "df", "p")],
    )


def test_runs_of_trials_are_compared_row_by_row():
    whole = trays()
    found = compare(whole.revise(use="soil"), whole)
    assert found.all_shared
    close(found.ratio_test.chi2, R["trials_tests"][0])


def test_runs_of_different_designs_are_not_compared():
    with pytest.raises(Refusal, match="groups or strata"):
        compare(visits(), visits(group="none"))


def test_a_surveys_effects_and_predictions_have_t_intervals(tmp_path):
    analysis = poll()
    effect, df = analysis.effects[0], analysis.model.least_df
    close(effect.effect.high, effect.effect.value + stats.t.ppf(0.975, df) * effect.se)
    analysis.predictor.save(tmp_path / "model.json")
    loaded = load_model(tmp_path / "model.json")
    assert (loaded.model.least_df, loaded.spec.weight_kind) == (17, "sampling")


def test_hosmer_and_lemeshows_test_is_left_out():
    assert visits(show="calibration").to_dict()["calibration"]["1"]["p"] is None


def test_a_separating_term_is_not_called_certain():
    frame = VISITS.assign(y=VISITS.y * (VISITS.arm != "c"))
    clustered, plain = visits(frame), visits(frame, group="none")
    assert clustered.fit.method == "firth"
    assert (column(clustered, "se") >= column(plain, "se") * (1 - 1e-9)).all()


def test_more_terms_than_degrees_of_freedom():
    analysis = poll(POLL[POLL.stratum < 4], interact="x:arm", tests=True)
    assert said(analysis, "4 degrees of freedom")
    assert analysis.model_test is None
    assert np.isfinite(column(analysis, "p")).all()


def test_a_saved_model_adds_the_offset(tmp_path):
    visits(formula="y ~ x + arm + offset(2 * shift / 2)").predictor.save(tmp_path / "model.json")
    loaded, rows = load_model(tmp_path / "model.json"), VISITS[:8]
    close(loaded.predict(rows).probability, R["offset_predicted"])
    lacking = loaded.predict(rows.assign(shift=rows["shift"].mask(rows.index == 2)))
    assert lacking.probability.isna().tolist() == (rows.index == 2).tolist()
    with pytest.raises(Refusal, match="lacks the column shift"):
        loaded.predict(rows.drop(columns="shift"))


def test_a_made_up_row_has_the_median_offset():
    analysis = visits(offset="shift")
    case = typical_case(analysis.spans)
    row = VISITS[:1].assign(x=case["x"], arm="abc"[case["arm"]], shift=VISITS["shift"].median())
    found = explain_case(analysis.model, case, case).estimates.probabilities[1]
    close(found, analysis.predictor.predict(row).probability)


def test_predict_judges_a_model_of_trials_on_its_counts():
    analysis = trays(test_size=0)
    told = score_file(analysis.predictor, TRAYS, Spec()).summary[-1]
    assert f"AUC {analysis.scores.auc:.3f} on the 48 scored rows" in told
    assert analysis.predictor.predict(TRAYS[["dose", "soil"]]).probability.notna().all()


@pytest.mark.parametrize(
    ("frame", "formula"),
    [
        (TRAYS, "cbind(grown, sown - grown) ~ dose + soil"),
        (TRAYS, "cbind(grown, sown - grown) ~ . - bench"),
        (TRAYS.eval("lost = sown - grown").drop(columns="sown"), "cbind(grown, lost) ~ . - bench"),
    ],
)
def test_cbind_names_the_trials(frame, formula):
    analysis = analyze(frame, formula=formula)
    is_as_in_r(analysis, "trials")
    is_as_in_r(analyze(frame, formula=analysis.to_dict()["formula"]), "trials")


def test_a_formula_is_written_with_its_offset():
    written = visits(offset="shift").to_dict()["formula"]
    assert written == "y ~ x + arm + offset(shift)"
    is_as_in_r(analyze(VISITS, formula=written, group="none"), "offset")


def test_the_target_of_trials_is_found():
    is_as_in_r(trays(target=None), "trials")


def test_the_model_names_its_design():
    assert model_text(visits()).endswith("clustered by patient_id (60 groups)")
    assert "sampling weights w and 28 units of psu in 8 strata of stratum" in model_text(poll())


def test_work_of_the_first_release_keeps_its_meaning():
    analysis = visits(weights="shift")
    old = analysis.revise(with_first_defaults(analysis, analysis.spec))
    assert analysis.plan.study.has_units
    assert not old.plan.study.has_units


def test_the_estimator_takes_each_column_as_a_predictor_and_weights_as_counts():
    frame = VISITS[["patient_id", "x"]]
    model = LogitClassifier().fit(frame, VISITS.y, sample_weight=VISITS["shift"])
    assert model.coef_.all()
    assert not model.analysis_.plan.study.has_units
