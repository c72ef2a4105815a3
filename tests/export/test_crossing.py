"""Each result for a paper, under each design, family and penalty, is given or refused."""

import numpy as np
import pandas as pd
import pytest

from logit_engine import analyze
from logit_engine.explain.odds import Effect
from logit_engine.external import Validated
from logit_engine.results.effects.across import curve_chart
from logit_engine.results.effects.companions import interaction_chart
from logit_engine.results.model.ratios import ratio_text
from logit_engine.spec.options import Spec
from logit_engine.support.notices import Refusal
from logit_tui.export.files import report_bytes
from logit_tui.export.report import report_of

MODEL = {"target": "y", "use": "age,smoke,arm,dose", "interact": "smoke:arm", "spline": "age"}
SHOWN = ("baseline", "within", "risks", "calibration", "decision", "methods", "equation")
ASKED = {name: {"show": name} for name in SHOWN}
ASKED |= {"bootstrap": {"bootstrap": 10}, "shrink": {"bootstrap": 10, "shrink": True}}
# The options of each study, and what it is to refuse.
STUDIES = {
    "plain": ({}, ""),
    "frequencies": ({"weights": "copies"}, ""),
    "clusters": ({"group": "site"}, ""),
    "survey": ({"weights": "share", "strata": "area", "group": "site"}, ""),
    "random": ({"group": "site", "grouping": "random"}, "shrink"),
    "matched": ({"group": "site", "grouping": "matched"}, "risks calibration decision shrink"),
    "trials": ({"target": "hits", "trials": "tried"}, ""),
    "offset": ({"offset": "shift"}, ""),
    "imputed": ({"missing": "multiple", "imputations": 2, "use": "age,smoke,arm,gappy"}, ""),
    "multinomial": ({"target": "grade", "family": "multinomial"}, "decision"),
    "ordinal": ({"target": "grade", "family": "ordinal"}, "decision"),
    "probit": ({"link": "probit"}, ""),
    "firth": ({"penalty": "firth"}, ""),
    "ridge": ({"penalty": "ridge", "strength": 0.02}, "shrink"),
    "lasso": ({"penalty": "lasso", "strength": 0.02}, "shrink"),
    "elastic": ({"penalty": "elastic", "strength": 0.02}, "shrink"),
}


def invented(seed=1, size=240):
    random, site = np.random.default_rng(seed), np.arange(size) // 6
    rows = pd.DataFrame(
        {
            "age": random.normal(50, 10, size).round(1),
            "dose": random.gamma(4, 1, size).round(2),
            "smoke": random.integers(0, 2, size),
            "arm": random.choice(list("abc"), size),
            "site": [f"s{each}" for each in site],
            "area": [f"z{each % 4}" for each in site],
            "share": random.uniform(0.5, 3, size).round(2),
            "copies": random.integers(1, 4, size),
            "shift": random.normal(0, 0.3, size).round(2),
            "tried": random.integers(2, 7, size),
        }
    )
    z = 0.05 * (rows.age - 62) + 0.8 * rows.smoke + random.normal(0, 0.7, size)[site]
    latent = z + random.logistic(size=size)
    return rows.assign(
        y=(latent > 0) * 1,
        grade=np.digitize(latent, [-0.8, 0.8]),
        hits=random.binomial(rows.tried, 1 / (1 + np.exp(-z))),
        gappy=rows.dose.mask(random.random(size) < 0.15),
    )


@pytest.mark.parametrize("study", STUDIES)
def test_each_result_is_given_or_refused_by_name(study):
    options, refused = STUDIES[study]
    analysis = fullest = analyze(invented(), **MODEL | options)
    for name, asked in ASKED.items():
        if name in refused.split():
            with pytest.raises(Refusal, match=f"--(show )?{name}"):
                analysis.revise(**asked).to_dict()
        else:
            found = analysis.revise(**asked).to_dict()
            assert found["splines"] and found["bootstrap" if name == "shrink" else name]
            fullest = fullest.revise(**asked | {"show": {*fullest.spec.show, *{name} & {*SHOWN}}})
    text = report_bytes(report_of(fullest, ""), ".md").decode()
    assert not {"nan", "None", "inf"} & {*text.split()}
    assert all(title in text for title in ("Table 1", "within the inter", "splines", "Bootstrap"))


@pytest.mark.parametrize("study", STUDIES)
def test_a_saved_model_is_judged_as_chosen_test_rows_are(study, tmp_path):
    invented(2).to_csv(later := tmp_path / "later.csv", index=False)
    analysis = analyze(invented(), test=str(later), **MODEL | STUDIES[study][0])
    if study == "matched":
        with pytest.raises(Refusal, match="use fit --test"):
            Validated(analysis.predictor, str(later), Spec()).to_dict()
        return
    ours, theirs = Validated(analysis.predictor, str(later), Spec()), analysis.to_dict()
    for figure in ("auc", "auc_ci", "brier"):
        assert ours.to_dict()["evaluation"][figure] == pytest.approx(theirs["evaluation"][figure])


@pytest.mark.parametrize("study", ["matched", "multinomial"])
def test_the_designs_with_charts_of_their_own_reach_word(study):
    analysis = analyze(invented(), **MODEL | STUDIES[study][0])
    assert report_bytes(report_of(analysis, "", with_charts=True), ".docx").startswith(b"PK")


def test_shrinking_pooled_fits_is_not_told_as_one_fit_to_all_imputations():
    analysis = analyze(invented(), **MODEL | STUDIES["imputed"][0])
    assert "Rubin's rules" in analysis.revise(**ASKED["shrink"]).methods
    assert "one model to them all" in analysis.revise(**STUDIES["ridge"][0]).methods


@pytest.mark.parametrize("categorical", [(), ("smoke",)])
def test_an_empty_cell_has_no_probability_and_no_odds_ratio(categorical):
    rows = invented().query("smoke == 1 or arm != 'b'")
    analysis = analyze(rows, categorical=categorical, **MODEL)
    charts = [curve_chart(analysis, "arm", (("smoke", smoke),)) for smoke in (0, 1)]
    assert [np.isnan(chart.series[-1].y).tolist() for chart in charts] == [
        [False, True, False],
        [False, False, False],
    ]
    assert ["left blank" in chart.note for chart in charts] == [True, False]
    # It would be that of the smokers, under the name of those who do not smoke.
    assert analysis.inestimable == {"arm[b]"}
    (arms,) = {tuple(s.at for s in w.strata) for w in analysis.within if w.variable == "arm"}
    assert np.isfinite(interaction_chart(analysis, "arm", arms, ()).y_range).all()


def test_only_the_end_that_is_near_one_has_many_digits():
    def text(*ratios):
        return ratio_text(Effect(*np.log(ratios), None), True)

    assert text(0.98755, 0.97527, 0.99999) == "0.988 (0.975 to 0.99999)"
    assert text(1.00002, 1.00001, 1.00003) == "1.00002 (1.00001 to 1.00003)"
