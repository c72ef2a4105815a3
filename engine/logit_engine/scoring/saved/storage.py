"""Writes a Predictor as readable JSON, and reads that of any earlier release."""

import os
from codecs import BOM_UTF8
from pathlib import Path
from typing import Any

import msgspec
import numpy as np

from logit_engine.design.bordered import Bordered
from logit_engine.design.products import Products
from logit_engine.expressions.writing import written
from logit_engine.scoring.derived import Deriver
from logit_engine.scoring.predictor import Predictor
from logit_engine.scoring.saved.keys import (
    Saved,
    SavedCentred,
    SavedCoefficient,
    SavedDerived,
    SavedManyLevels,
    SavedShaping,
)
from logit_engine.scoring.saved.migrations import STEPS
from logit_engine.scoring.saved.restoring import Damage, require, restored
from logit_engine.scoring.saved.schema import from_values, to_values
from logit_engine.support.json_text import readable_json
from logit_engine.support.notices import Fix, Refusal
from logit_engine.support.writing import ANYONE, expanded, replacing
from logit_engine.table.outputs import check_outputs, most_open

FORMAT, VERSION = "logit-tui model", len(STEPS) + 1
_HEAD_BYTES = 4096
_FAULTS = (ValueError, TypeError, LookupError, AttributeError, OverflowError, RecursionError)


def save_model(predictor: Predictor, path: "str | os.PathLike[str]") -> None:
    check_outputs([path := expanded(path)], predictor.inputs)
    model = predictor.model
    if not np.isfinite(model.estimates).all():
        raise Refusal(
            "The fit has no finite coefficients to save. Try another solver or penalty.",
            *map(Fix.choose, ("solver", "penalty")),
        )
    is_intercept = model.parameter_terms == 0
    covariance: Any = None
    rows: Any = None
    if isinstance(model.covariance, np.ndarray):
        covariance, rows = model.estimate_covariance, model.covariance[is_intercept]
    named = zip(model.names, model.estimates, strict=True)
    saved = Saved(
        format=FORMAT,
        version=VERSION,
        method=predictor.method,
        link=model.family.link.name,
        conditional=model.is_conditional,
        group_sd=model.group_sd,
        threshold=predictor.threshold,
        spec=predictor.spec.changes(),
        coefficients=tuple(SavedCoefficient(*name, estimate) for name, estimate in named),
        spans=predictor.spans,
        columns=predictor.columns,
        shaping=_written(predictor.deriver),
        recipe=model.recipe,
        terms=tuple(model.terms),
        centred=SavedCentred(model.parameters[is_intercept], rows),
        covariance=covariance,
        many_levels=_near(model.covariance) if isinstance(model.covariance, Products) else None,
        df=model.df,
        population=predictor.population,
        scorecard=predictor.scorecard,
        relations=predictor.relations,
    )
    rights = most_open(path, predictor.inputs) if predictor.rows_held else ANYONE
    with replacing(path, rights) as file:
        file.write(f"{readable_json(to_values(saved))}\n".encode(errors="replace"))


def load_model(path: "str | os.PathLike[str]") -> Predictor:
    """Raises `Refusal` for a file that is damaged, newer than this program, or no model."""
    try:
        return restored(from_values(_document(expanded(path)), Saved))
    except OSError as error:
        raise Refusal(f"The model {path} could not be read: {error.strerror}.") from None
    except Refusal:
        raise
    except _FAULTS as error:
        is_explained = isinstance(error, Damage | msgspec.DecodeError)
        fault = error if is_explained else "it lacks a part, or holds an impossible value"
        raise Refusal(f"{path} is damaged: {fault}. Restore it, or save the model again.") from None


def _document(path: Path) -> Any:
    """In the present format."""
    with path.open("rb") as file:
        # A large table, given by mistake, is not read to its end.
        head = file.read(_HEAD_BYTES).removeprefix(BOM_UTF8)
        document = msgspec.json.decode(head + file.read()) if head.lstrip()[:1] == b"{" else {}
    if document.get("format") != FORMAT:
        raise Refusal(f"{path} is not a saved model. Make one with logit-tui fit FILE --save.")
    version = document.get("version", 0)
    require(type(version) is int and version > 0, "the version")
    if version > VERSION:
        raise Refusal(
            f"{path} was saved by a newer logit-tui, in format {version}, and this one reads "
            f"format {VERSION}. Upgrade logit-tui, or fit and save the model again."
        )
    for step in STEPS[version - 1 :]:
        step(document)
    return document


def _written(deriver: Deriver) -> SavedShaping:
    steps = (
        SavedDerived(step.name, written(step.expression)) for step in deriver.shaping.derivations
    )
    return SavedShaping(dict(deriver.shaping.markers), deriver.sources, tuple(steps))


def _near(covariance: Products) -> SavedManyLevels:
    near: Any = Bordered.within(covariance, covariance.border, covariance.levels)
    return SavedManyLevels(
        near.border, near.columns, near.blocks.reshape(-1, near.blocks.shape[2]).T
    )
