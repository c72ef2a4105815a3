"""The message for any error. None of them ends the app."""

import logging

from logit_engine.support.notices import Refusal
from logit_tui.views.remedies import without_flags

log = logging.getLogger(__name__)
log.addHandler(logging.NullHandler())


def explain(error: Exception) -> str:
    if isinstance(error, Refusal):
        return without_flags(str(error))
    if isinstance(error, MemoryError):
        return "Memory ran out. Leave out some columns, or use logit-tui fit with --cluster."
    log.error("A fault was shown", exc_info=error)
    return f"That failed through a fault in logit-tui ({error!r}). Your choices are kept."
