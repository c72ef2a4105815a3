"""The exported script, run by R, gives our numbers."""

import numpy as np
import pytest

from logit_engine import analyze
from logit_tui.export.files import write_export
from tests.engine.r import ask_r
from tests.engine.tables import column
from tests.grouped.studies import TRAYS, by_clinic, by_set

SPROUTS = {"target": "sprouted", "trials": "sown", "group": "plot"}
CASES = {
    "random": lambda: by_clinic(spline="dose", offset="shift"),
    "random-counts": lambda: by_clinic(weights="copies", link="probit", test_size=0.3),
    "random-trials": lambda: analyze(TRAYS, **SPROUTS, grouping="random"),
    "matched": lambda: by_set(use="dose,arm,age", interact="dose:age", offset="shift"),
    "matched-counts": lambda: by_set(weights="copies", spline="dose", test_size=0.3),
    "matched-trials": lambda: analyze(TRAYS, **SPROUTS, grouping="matched", test_size=0),
}
RUN_ALL = """
home <- setwd("{folder}")
for (file in dir(pattern = "R$")) out[[sub(".R$", "", file)]] <- local({{
  printed <- capture.output(source(file, local = TRUE))
  table <- coef(summary(model))
  if (is.list(table))
    list(estimates = table$cond[, 1], errors = table$cond[, 2], judged = c(t(confusion)))
  else list(estimates = I(table[, 1]), errors = I(table[, 3]), judged = tail(printed, 1))
}})
setwd(home)
"""


@pytest.fixture(scope="module")
def runs(tmp_path_factory):
    analyses, folder = {n: make() for n, make in CASES.items()}, tmp_path_factory.mktemp("scripts")
    for name, analysis in analyses.items():
        write_export(analysis, folder / f"{name}.R", "rows.csv")
    return analyses, ask_r("glmmTMB survival", RUN_ALL.format(folder=folder))


@pytest.mark.parametrize("name", CASES)
def test_r_gives_our_numbers(runs, name):
    analysis, theirs = (each[name] for each in runs)
    for key, figure in (("estimates", "estimate"), ("errors", "se")):
        ours = np.sort(column(analysis, figure))
        np.testing.assert_allclose(np.sort(theirs[key]), ours, rtol=1e-3, atol=1e-4)
    if analysis.is_matched:
        assert float(theirs["judged"].split()[1]) == pytest.approx(analysis.concordance.share)
    else:
        assert theirs["judged"] == analysis.scores.confusion(0.5).counts.ravel().tolist()
