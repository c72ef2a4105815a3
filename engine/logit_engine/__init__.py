"""Logistic regression with R's numbers. Start with `analyze`."""

from importlib import import_module
from typing import TYPE_CHECKING, Any

from logit_engine.spec.options import Spec
from logit_engine.support.notices import Refusal

if TYPE_CHECKING:
    from logit_engine.analysis import Analysis, analyze
    from logit_engine.estimator import LogitClassifier
    from logit_engine.external import validate
    from logit_engine.scoring.saved.storage import load_model

__all__ = ["Analysis", "LogitClassifier", "Refusal", "Spec", "analyze", "load_model", "validate"]

# Loaded on first use, so that the explorer can draw before NumPy is imported.
_HOMES = {
    "Analysis": "analysis",
    "analyze": "analysis",
    "LogitClassifier": "estimator",
    "load_model": "scoring.saved.storage",
    "validate": "external",
}


def __getattr__(name: str) -> Any:
    if name not in _HOMES:
        raise AttributeError(f"module {__name__!r} has no attribute {name!r}")
    return getattr(import_module(f"{__name__}.{_HOMES[name]}"), name)
