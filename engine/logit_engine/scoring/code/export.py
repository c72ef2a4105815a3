"""Which models can be written as code, and writing them."""

import os

import numpy as np

from logit_engine.prepare.variables import Category
from logit_engine.scoring.code.python import python_of
from logit_engine.scoring.code.sql import sql_of
from logit_engine.scoring.predictor import Predictor
from logit_engine.spec.fixes import leave_out
from logit_engine.spec.options import Spec
from logit_engine.support.notices import Fix, Refusal
from logit_engine.support.writing import ending_of, expanded, write_text
from logit_engine.table.columns import ValueType
from logit_engine.table.names import is_cut
from logit_engine.table.outputs import check_outputs
from logit_engine.table.types.dates import are_possible

_WRITERS = {".sql": sql_of, ".py": python_of}


def check_writable(spec: Spec) -> None:
    """Needs no fit."""
    if spec.extract not in (None, "pca", "autoencoder"):
        raise Refusal(
            f"--extract {spec.extract} places a row among the training rows, so it cannot be "
            "written as .sql or .py. Use --extract pca or autoencoder, or save the model.",
            Fix("use principal components", {"extract": "pca"}),
            Fix.without("extract"),
        )


def code_of(predictor: Predictor, ending: str) -> str:
    check_writable(predictor.spec)
    if not np.isfinite(predictor.model.parameters).all():
        raise Refusal(
            "The fit has no finite coefficients to write. Try another solver or penalty.",
            *map(Fix.choose, ("solver", "penalty")),
        )
    for name, variable in predictor.model.recipe.variables.items():
        if isinstance(variable, Category) and any(map(is_cut, variable.spellings)):
            raise Refusal(
                f"{name} has a level so long that only a checksum of it is kept, so it cannot be "
                f"written as {ending}. Shorten it, or leave the column out with --drop.",
                leave_out([name]),
            )
    _check_dates(predictor, ending)
    return _WRITERS[ending](predictor)


def _check_dates(predictor: Predictor, ending: str) -> None:
    """Format 1 took a date for a number only when told to, and did not note that it was one."""
    for name in predictor.spec.numeric:
        if predictor.columns.get(name) is ValueType.NUMBER_OR_DATE and name in predictor.spans:
            span = predictor.spans[name]
            if are_possible(np.array([span.low, span.high])).all():
                raise Refusal(
                    f"This model is of format 1, which does not say whether {name} was a number "
                    f"or a date, so it cannot be written as {ending}. Fit and save it again."
                )


def write_code(predictor: Predictor, path: "str | os.PathLike[str]") -> None:
    ending = ending_of(path := expanded(path), _WRITERS)
    check_outputs([path], predictor.inputs)
    write_text(path, code_of(predictor, ending))
