"""The estimator's X, y and weights. As in scikit-learn, a row that cannot be used is an error."""

from collections.abc import Iterable
from typing import Any

import numpy as np
import pandas as pd
from numpy.typing import NDArray
from sklearn.utils.validation import (
    check_array,
)

from logit_engine.prepare.variables import Category, Inputs
from logit_engine.scoring.combinations import remarks_on_combinations
from logit_engine.scoring.declared_columns import declared_columns
from logit_engine.scoring.predictor import Predictor
from logit_engine.support.arrays import Floats
from logit_engine.support.notices import Refusal
from logit_engine.support.wording import listed
from logit_engine.table.columns import Column, Table


def inputs_of(predictor: Predictor, frame: pd.DataFrame, missing: str, unseen: str) -> Inputs:
    model, deriver, count = predictor.model, predictor.deriver, len(frame)
    own = deriver.marked(declared_columns(frame), count)
    derived = deriver.derived(model.recipe.variables, deriver.read(own), count)
    table = Table("X", {**own, **derived}, count)
    inputs = model.recipe.read(table)
    if missing == "error":
        variables = model.recipe.variables.items()
        binned = {name for name, own in variables if isinstance(own, Category) and own.binned}
        refuse_gaps(table.columns[name] for name in inputs if name not in binned)
    for name, variable in model.recipe.variables.items():
        if not len(rows := np.flatnonzero(variable.unusable(inputs[name]))):
            continue
        cells = listed(map(repr, dict.fromkeys(table.columns[name].text(rows))))
        if not isinstance(variable, Category):
            raise Refusal(f"{name} must hold numbers, and has {cells}.")
        if unseen == "error":
            raise Refusal(f"Training never saw {name} = {cells}. Try unseen='commonest'.")
        inputs[name][rows] = variable.value_of(int(predictor.spans[name].typical))
    if unseen == "error":
        for remarked in remarks_on_combinations(predictor, inputs, {}, np.ones(count, bool)):
            if len(remarked.stopped_rows):
                seen = listed((remark.detail for remark in remarked.remarks), 3, "or")
                raise Refusal(
                    f"Training never saw {seen}, so the data give no probability there. "
                    "With unseen='commonest', the terms that are left give one."
                )
    return inputs


def frequency_weights(sample_weight: Any, row_count: int) -> Floats:
    counts: Floats = check_array(sample_weight, ensure_2d=False, input_name="sample_weight")
    if counts.shape != (row_count,) or counts.min() < 0 or not counts.any():
        raise Refusal("sample_weight needs one weight a row, none negative and not all zero.")
    return counts.astype(float)


def declared_order(y: Any, classes: NDArray[Any]) -> list[str]:
    stored = getattr(y, "dtype", None)
    if isinstance(stored, pd.CategoricalDtype) and stored.ordered:
        return list(map(str, stored.categories))
    return list(map(str, classes)) if classes.dtype.kind in "iuf" else []


def refuse_gaps(columns: Iterable[Column]) -> None:
    if names := [column.name for column in columns if column.missing is not None]:
        raise Refusal(
            f"X has missing values (NaN) or infinities in {listed(names)}. "
            "Drop those rows, or set missing='impute' or 'multiple'."
        )
