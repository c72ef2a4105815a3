"""Logistic regression with R's numbers. Start with `analyze`."""

from importlib import import_module
from typing import TYPE_CHECKING, Any

from logit_engine.notices import Refusal
from logit_engine.spec import Spec

if TYPE_CHECKING:
    from logit_engine.analysis import Analysis, analyze
    from logit_engine.use.estimator import LogitClassifier
    from logit_engine.use.storage import load_model

__all__ = ["Analysis", "LogitClassifier", "Refusal", "Spec", "analyze", "load_model"]

# Loaded on first use, so that the explorer can draw before NumPy is imported.
_HOMES = {
    "Analysis": "analysis",
    "analyze": "analysis",
    "LogitClassifier": "use.estimator",
    "load_model": "use.storage",
}


def __getattr__(name: str) -> Any:
    if name not in _HOMES:
        raise AttributeError(f"module {__name__!r} has no attribute {name!r}")
    return getattr(import_module(f"{__name__}.{_HOMES[name]}"), name)
