"""An analysis as plain data: what `fit --json` prints."""

from dataclasses import fields, is_dataclass
from typing import Any

import numpy as np

from logit_engine.explain.coefficients import finite
from logit_engine.inference import Inference
from logit_engine.results.contents import SECTIONS
from logit_engine.results.section import Json


def summarise(analysis: Inference) -> Json:
    analysis.check()
    _ = analysis.titles  # JSON has none, but a mistake in them is refused
    outcome = analysis.outcome
    summary: Json = {
        "target": outcome.name,
        "family": outcome.family,
        "link": analysis.spec.link,
        "event": outcome.event,
        "classes": outcome.classes,
        "method": analysis.fit.method,
        "strength": analysis.fit.strength,
        **({"mix": analysis.spec.lasso_share} if analysis.fit.method == "elastic" else {}),
        "rows": analysis.row_counts,
        "variables": list(analysis.fitted.recipe.variables),
    }
    for section in SECTIONS:
        if section.data and section.belongs(analysis):
            data: Any = section.data(analysis)
            summary |= {section.name: data} if section.name else data
    summary["notices"] = [notice.text for notice in analysis.notices]
    return {key: json_ready(value) for key, value in summary.items()}


def json_ready(value: Any) -> Any:
    """With dicts for dataclasses, lists for arrays and tuples, and None for what is not finite."""
    if value is None or type(value) is str:
        return value
    if isinstance(value, np.ndarray | np.generic):
        value = value.tolist()
    if isinstance(value, float):
        return finite(value)
    if isinstance(value, dict):
        return {key: json_ready(item) for key, item in value.items()}
    if isinstance(value, list | tuple):
        return [json_ready(item) for item in value]
    if is_dataclass(value):
        return {field.name: json_ready(getattr(value, field.name)) for field in fields(value)}
    return value
