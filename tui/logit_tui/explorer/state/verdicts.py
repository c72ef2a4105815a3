"""Tries a line of the editor on the rows, in the background, and says what would come of it."""

from contextlib import suppress
from typing import Any

from logit_engine.analysis import Analysis
from logit_engine.expressions.mistakes import Mistake
from logit_engine.support.notices import Refusal
from logit_engine.support.records import record
from logit_tui.explorer.state.drafts import QUOTED, Draft
from logit_tui.explorer.state.faults import explain
from logit_tui.views.columns import target_name


@record
class Verdict:
    text: str  # what the line does, or what is wrong with it
    changes: dict[str, Any] | None = None  # to the choices, unless it is refused
    warning: str = ""
    place: range | None = None  # of a mistake
    suggestion: str | None = None  # for that place


def tried(analysis: Analysis, draft: Draft, text: str) -> Analysis:
    """A guessed target stays the same, whatever the new rows and columns would suggest."""
    before = target_name(analysis)
    trial = analysis.apart(**vars(draft.applied(analysis, closed(text))))
    if before in trial.schema.columns and not trial.spec.target and target_name(trial) != before:
        return trial.apart(target=before)
    return trial


def verdict_on(analysis: Analysis, draft: Draft, text: str) -> Verdict:
    try:
        trial, warning = tried(analysis, draft, text), ""
        try:
            _ = trial.plan
        except Refusal as refusal:
            if draft.needs_model and text:
                raise
            warning = f"No model: {explain(refusal)}" * bool(target_name(trial))
        told = draft.told(trial) if text else "Removed."
        return Verdict(told, trial.spec.changes(analysis.spec), warning)
    except Mistake as mistake:
        if (start := closed(text).rfind(mistake.text)) < 0 or not text:
            if _has_mistake(analysis):  # or two faulty lines would each bar the other's mending
                with suppress(Refusal):
                    changes = draft.applied(analysis, closed(text)).changes(analysis.spec)
                    return Verdict(f"“{mistake.text}” is still to be mended.", changes)
            return Verdict(f"“{mistake.text}” would no longer work: {mistake.reason}")
        place = range(start + mistake.start, start + mistake.end)
        return Verdict(mistake.reason, place=place, suggestion=mistake.suggestion)
    except Refusal as refusal:
        return Verdict(explain(refusal))


def _has_mistake(analysis: Analysis) -> bool:
    try:
        _ = analysis.shaping
    except Mistake:
        return True
    return False


def closed(text: str) -> str:
    """The last brackets need not be typed."""
    bare = QUOTED.sub("", text)
    return text + ")" * (bare.count("(") - bare.count(")")) * (not set(bare) & set("\"'`"))
