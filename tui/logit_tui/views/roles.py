"""The parts that columns play in a study's design."""

from logit_engine.analysis import Analysis
from logit_engine.rows.study_plan import ROLES
from logit_engine.spec.options import NO_GROUP, Spec
from logit_engine.support.notices import Refusal

MEANINGS = {
    "group": "tells which rows belong together",
    "strata": "holds the survey's strata",
    "trials": "holds the trials that the target counts events of",
    "offset": "is added to the linear predictor as it is",
}


def design_roles(analysis: Analysis, spec: Spec) -> tuple[dict[str, str], bool]:
    """By column, and whether it is a survey. Without a plan, only the options can tell."""
    try:
        study = analysis.plan.study
    except Refusal:
        is_survey = spec.weight_kind == "sampling" or bool(spec.strata)
        return _by_column(spec), is_survey
    return _by_column(study), study.is_survey


def _by_column(design: object) -> dict[str, str]:
    return {name: role for role in ROLES if (name := getattr(design, role)) not in (None, NO_GROUP)}
