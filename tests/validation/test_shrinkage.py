import numpy as np
import pytest

from logit_engine import Refusal, load_model
from logit_engine.results.model.overview import model_text
from tests.engine.tables import close, column, said, with_gaps
from tests.grouped.studies import by_clinic
from tests.validation.patients import PATIENTS, patients

FEW = PATIENTS[:120]


@pytest.mark.parametrize(
    "options",
    [
        {},
        {"link": "probit", "offset": "late"},
        {"target": "grade", "family": "multinomial"},
        {"target": "grade", "family": "ordinal"},
        {"missing": "multiple", "imputations": 2},
    ],
)
def test_the_slopes_are_multiplied_and_all_results_follow(options, tmp_path):
    frame = with_gaps(FEW, "noise")
    plain = patients(frame, bootstrap=8, **options)
    shrunk, factor = plain.revise(shrink=True), plain.bootstrap.figures["slope"].corrected
    is_slope = plain.fitted.parameter_terms > 0
    close(column(shrunk)[is_slope], factor * column(plain)[is_slope])
    assert factor < 1 and f"shrunk by {factor:.3f}" in model_text(shrunk)
    assert all(row.se is None for row in shrunk.coefficient_rows)
    gradients = [run.likelihood.at(shrunk.fit.parameters).gradient for run in plain.as_fitted()]
    assert np.abs(np.mean(gradients, axis=0)[~is_slope]).max() < (
        0.01 if plain.imputations else 1e-6
    )
    shrunk.predictor.save(tmp_path / "model.json")
    scored = load_model(tmp_path / "model.json").predict(frame).filter(like="probability")
    close(scored.iloc[shrunk.train_scores.rows, -1], shrunk.train_scores.probabilities[-1])
    assert shrunk.to_dict()["bootstrap"]["shrinkage"] == factor


def test_the_notice_offers_it_and_it_ends_the_notice():
    analysis = patients(FEW, bootstrap=20)
    (notice,) = said(analysis, "calibration slope")
    mended = analysis.revise(analysis.spec.mended(notice.fixes[0].edit))
    assert mended.fit.method == "shrunk" and not said(mended, "calibration slope")


def test_the_twin_and_each_fold_find_their_own_factor():
    analysis = patients(FEW, bootstrap=8, shrink=True, cv=2)
    assert analysis.twin.fit.factor != analysis.fit.factor
    spreads = [each.curve_scores.probabilities[1].std() for each in (analysis, analysis.unshrunk)]
    assert spreads[0] < spreads[1]


def test_a_separated_fit_is_still_told_of():
    frame = FEW.assign(arm=FEW.arm.mask((FEW.y == 1) & (FEW.index < 12), "d"))
    assert said(patients(frame, bootstrap=8, shrink=True), "Firth's fit is used")


@pytest.mark.parametrize(
    "analysis",
    [patients(penalty="ridge"), patients(solver="sgd"), patients(tests=True), by_clinic()],
)
def test_what_it_cannot_go_with_is_refused_by_name(analysis):
    with pytest.raises(Refusal, match="--shrink") as refusal:
        analysis.revise(shrink=True).to_dict()
    assert refusal.value.fixes


def test_a_model_without_slopes_is_refused():
    with pytest.raises(Refusal, match="nothing to shrink"):
        patients(adopt=(), shrink=True, bootstrap=2).to_dict()
