"""An invented trial, with the answers that recorded/record.R got from R."""

import json
from pathlib import Path

import numpy as np
import pandas as pd

from logit_engine import analyze
from tests.engine.tables import close

FOLDER = Path(__file__).parent / "recorded"
R = json.loads((FOLDER / "answers.json").read_text())
TRIAL = pd.read_csv(FOLDER / "trial.csv")
PLAIN = "smokes * arm + dose"
# Each with the options, and how near R's own optimiser comes.
DESIGNS = {
    "plain": ({}, 1e-6),
    "probit": ({"link": "probit"}, 1e-6),
    "clustered": ({"group": "clinic"}, 1e-6),
    "robust": ({"se": "robust"}, 1e-6),
    "survey": ({"group": "clinic", "strata": "stratum", "weights": "w"}, 1e-6),
    "counts": ({"weights": "times", "weight_kind": "frequency"}, 1e-6),
    "offset": ({"offset": "shift"}, 1e-6),
    "firth": ({"penalty": "firth"}, 1e-6),
    "random": ({"group": "clinic", "grouping": "random"}, 2e-3),
    "ordinal": ({"outcome": "grade", "family": "ordinal"}, 2e-4),
    "multinomial": ({"outcome": "grade"}, 2e-4),
}


def trial(terms=PLAIN, frame=TRIAL, outcome="y", **options):
    return analyze(frame, **{"formula": f"{outcome} ~ {terms}", "group": "none", **options})


def strata(analysis, variable):
    groups = (group for group in analysis.within if group.variable == variable)
    return [each.estimate for group in groups for each in group.strata]


def is_as_in_r(estimates, expected, tolerance=1e-6):
    for figure, values in expected.items():
        found = np.array([each and getattr(each, figure) for each in estimates], float)
        close(found, np.array(values, float), tolerance * (50 if figure == "p" else 1))
