"""Invented studies, with the answers that recorded/record.R got from R."""

import json
from pathlib import Path

import pandas as pd

from logit_engine import analyze
from tests.engine.tables import close, column

FOLDER = Path(__file__).parent / "recorded"
R = json.loads((FOLDER / "answers.json").read_text())
VISITS, POLL, TRAYS = (pd.read_csv(FOLDER / f"{name}.csv") for name in ("visits", "poll", "trays"))
SURVEY = {"weights": "w", "group": "psu", "strata": "stratum"}


def visits(frame=VISITS, **options):
    return analyze(frame, **{"target": "y", "use": "x,arm", **options})


def poll(frame=POLL, **options):
    return visits(frame, **SURVEY | options)


def trays(frame=TRAYS, **options):
    return analyze(frame, **{"target": "grown", "trials": "sown", "use": "dose,soil", **options})


def is_as_in_r(analysis, name, tolerance=1e-6):
    for figure, expected in R[name].items():
        close(column(analysis, figure), expected, tolerance * (30 if figure == "p" else 1))
