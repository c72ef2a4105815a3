"""An invented table with gaps, and what R's mice makes of it. See recorded/record.R."""

import json
from pathlib import Path

import numpy as np
import pandas as pd

from logit_engine import analyze

_RECORDED = Path(__file__).parent / "recorded"
PATIENTS = pd.read_csv(_RECORDED / "patients.csv")
R = json.loads((_RECORDED / "answers.json").read_text())


def imputed(frame=PATIENTS, **options):
    usual = {"target": "ill", "missing": "multiple", "imputations": 5, "test_size": 0}
    options = usual | options
    other = {"ill": "grade", "grade": "ill"}.get(options["target"])
    return analyze(frame.drop(columns=other or [], errors="ignore"), **options)


def completed(analysis, number):
    """The model's variables in one imputation, with the outcome and the counts."""
    rows, recipe = analysis.imputations.completed(number), analysis.base_recipe
    columns = {}
    for name, variable in {
        **recipe.variables,
        recipe.outcome.name: recipe.outcome.category,
    }.items():
        values = variable.read(rows.table.columns[name])[rows.positions]
        is_number = values.dtype.kind == "f"
        columns[name] = values if is_number else np.array([*variable.spellings, None])[values]
    return pd.DataFrame(columns | ({} if rows.counts is None else {"count": rows.counts}))


def each_completed(analysis):
    return [completed(analysis, number) for number in range(len(analysis.imputations))]


def figures(analysis, name):
    return np.array([getattr(row, name) for row in analysis.coefficient_rows], float)
