"""Invented patients, with the answers that recorded/record.R got from R."""

import json
from pathlib import Path

import pandas as pd

from logit_engine import analyze

FOLDER = Path(__file__).parent / "recorded"
R = json.loads((FOLDER / "answers.json").read_text())
PATIENTS = pd.read_csv(FOLDER / "patients.csv")


def patients(frame=PATIENTS, **options):
    return analyze(frame, **{"target": "y", "use": "age,marker,noise,arm", **options})


def corrected(analysis):
    return [figure.corrected for figure in analysis.bootstrap.figures.values()]
