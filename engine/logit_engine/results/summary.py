"""An analysis as plain data: what `fit --json` prints."""

from dataclasses import asdict
from typing import TYPE_CHECKING, Any

import numpy as np

from logit_engine.evaluate.folds import FIGURES
from logit_engine.explain.coefficients import Coefficient, finite
from logit_engine.explain.tests import Test, mcfadden, nagelkerke

if TYPE_CHECKING:
    from logit_engine.analysis import Analysis

Json = dict[str, Any]


def summarise(analysis: "Analysis") -> Json:
    analysis.check()
    spec, fit, outcome = analysis.spec, analysis.fit, analysis.outcome
    summary: Json = {
        "target": outcome.name,
        "family": outcome.family,
        "link": spec.link,
        "event": outcome.event,
        "classes": outcome.classes,
        "method": fit.method,
        "strength": fit.strength,
        "rows": asdict(analysis.row_counts),
        "variables": list(analysis.fitted.recipe.variables),
        "coefficients": coefficient_records(analysis.coefficient_rows),
        "fit": {
            "deviance": fit.deviance,
            "null_deviance": fit.null_deviance,
            "aic": fit.aic,
            "bic": fit.bic,
            "mcfadden": mcfadden(fit),
            "nagelkerke": nagelkerke(fit),
        },
        "loss": fit.loss,
        "evaluation": _evaluation(analysis),
    }
    if spec.tests:
        summary["tests"] = {name: _test(test) for name, test in analysis.tests.items()}
        summary["model_test"] = _test(analysis.model_test)
        if isinstance(brant := analysis.proportional_odds, dict):
            each = {name: _test(test) for name, test in brant.items() if name is not None}
            summary["proportional_odds"] = {"all": _test(brant[None]), "variables": each}
    if spec.adopt is None and analysis.search:
        summary["selection"] = asdict(analysis.search)
    if (extraction := analysis.recipe.extraction) is not None:
        summary["extraction"] = {"method": extraction.method, "explained": extraction.explained}
    if spec.cv:
        folds = analysis.cross_validation
        spreads = {figure: folds.spread(figure) for figure in FIGURES}
        summary["cv"] = {**spreads, "folds": [asdict(fold) for fold in folds.folds]}
    summary |= {name: _EXTRAS[name](analysis) for name in spec.show}
    summary["notices"] = [notice.text for notice in analysis.notices]
    result: Json = plain(summary)
    return result


def coefficient_records(rows: list[Coefficient]) -> list[Json]:
    names = ("term", "estimate", "se", "z", "p", "ci_low", "ci_high", "odds_ratio")
    columns = ("outcome", *names) if rows[0].outcome is not None else names
    return [{name: getattr(row, name) for name in columns} for row in rows]


def _test(test: Test | None) -> Json | None:
    return {"chi2": test.chi2, "df": test.df, "p": test.p} if test else None


def _evaluation(analysis: "Analysis") -> Json:
    scores, threshold = analysis.scores, analysis.threshold
    confusion = scores.confusion(threshold)
    event, whole = confusion.of_class(), not (confusion.counts % 1).any()
    for_two = {
        "auc_ci": scores.roc.auc_interval,
        "sensitivity": event.recall,
        "specificity": event.specificity,
        "precision": event.precision,
        "f1": event.f1,
        "average_precision": scores.roc.average_precision,
    }
    areas = [roc.auc for roc in scores.rocs] * (2 if scores.class_count == 2 else 1)
    return {
        "rows": scores.part,
        "threshold": threshold,
        "auc": scores.auc,
        "accuracy": confusion.accuracy,
        **(dict.fromkeys(for_two) if threshold is None else for_two),
        "log_loss": scores.log_loss,
        "brier": scores.brier,
        "confusion": confusion.counts.astype(int) if whole else confusion.counts,
        "classes": {
            name: {**asdict(confusion.of_class(k)), "auc": areas[k]}
            for k, name in enumerate(analysis.outcome.classes)
        },
    }


def _diagnostics(analysis: "Analysis") -> Json:
    found = asdict(analysis.diagnostics)
    if influence := found["influence"]:
        found["influence"] = {
            "rows": influence["rows"] + 1,
            "cooks_distance": influence["distances"],
        }
    return found


def _calibration(analysis: "Analysis") -> Json:
    classes = analysis.outcome.classes[-len(analysis.calibrations) :]
    return dict(zip(classes, map(asdict, analysis.calibrations), strict=True))


_EXTRAS = {
    "odds": lambda analysis: [{**asdict(row), "block": row.block.name} for row in analysis.odds],
    "effects": lambda analysis: [asdict(effect) for effect in analysis.effects],
    "diagnostics": _diagnostics,
    "calibration": _calibration,
}


def plain(value: Any) -> Any:
    """With lists for arrays and tuples, and None for what is not finite."""
    if isinstance(value, np.ndarray | np.generic):
        value = value.tolist()
    if isinstance(value, dict):
        return {key: plain(item) for key, item in value.items()}
    if isinstance(value, list | tuple):
        return [plain(item) for item in value]
    return finite(value) if isinstance(value, float) else value
