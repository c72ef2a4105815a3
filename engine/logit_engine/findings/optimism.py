"""What the bootstrap has found."""

from collections.abc import Iterator

from logit_engine.stages.validation import Validation
from logit_engine.support.notices import Fix, Notice, Severity

_WORTH_SHRINKING = 0.95
_TOO_EXTREME = 0.9  # Riley and others size a study so that the slope is at least this
_MANY_FAILURES = 0.1


def optimism(run: Validation) -> Iterator[Notice]:
    if not run.spec.wants_bootstrap:
        return
    found = run.bootstrap
    if found.failed:
        ((reason, _),) = found.failures.most_common(1)
        yield Notice(
            f"{found.failed:,} of the {found.draws:,} bootstrap draws failed, and are left out. "
            f"The commonest reason: {reason}",
            Severity(found.failed > _MANY_FAILURES * found.draws),
        )
    slope = found.figures["slope"].corrected
    if slope is not None and slope < _WORTH_SHRINKING and not run.spec.shrink:
        yield Notice(
            f"The bootstrap's calibration slope is {slope:.2f}, so the predictions will be too "
            "extreme on new rows.",
            Severity(slope < _TOO_EXTREME),
            (Fix(f"shrink the coefficients by {slope:.2f}", {"shrink": True}),) * (slope > 0),
        )
