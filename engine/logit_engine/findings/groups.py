"""Findings about a random intercept, and about matched sets."""

from collections.abc import Iterator

import numpy as np

from logit_engine.fit.grouped.batches import Groups
from logit_engine.fit.grouped.likelihood import GroupedLikelihood
from logit_engine.scoring.grouped import averaged_over_groups
from logit_engine.spec.fixes import CLUSTERED
from logit_engine.stages.pipeline import Pipeline
from logit_engine.support.notices import Fix, Notice, Severity
from logit_engine.support.wording import counted, listed

_FEW_GROUPS = 10
_WIDE = 4  # a spread at which Laplace's approximation can be far out
_NOTABLE_GAP = 1.25  # between the typical group's rate of the rarer class and that of all groups


def group_findings(run: Pipeline) -> Iterator[Notice]:
    if not isinstance(likelihood := run.likelihood, GroupedLikelihood):
        return
    if run.fit.group_sd is None:
        yield from _idle_sets(run, likelihood.groups)
    else:
        yield from _spread(run, likelihood.groups, run.fit.group_sd)


def _idle_sets(run: Pipeline, groups: Groups) -> Iterator[Notice]:
    group, clauses = run.plan.study.group, []
    for lacking, own in zip(("control", "case"), groups.class_weights, strict=True):
        if len(labels := groups.labels[own == 0]):
            clauses.append(f"no {lacking} in {listed(map(run.group_name, labels.tolist()), 5)}")
    if idle := int((groups.rarer == 0).sum()):
        verb = "carries" if idle == 1 else "carry"
        yield Notice(
            f"{idle:,} of the {len(groups):,} sets of {group} {verb} no information: there is "
            f"{', and '.join(clauses)}.",
            Severity(idle > len(groups) / 2),
        )


def matched_on(run: Pipeline, terms: list[str]) -> Notice:
    """For the terms that are the same throughout each set."""
    whole = [block for block in run.blocks if block.names and set(block.names) <= set(terms)]
    within = {name for block in whole for name in block.names}
    names = [*(block.name for block in whole), *(term for term in terms if term not in within)]
    verb, it = ("is", "its") if len(names) == 1 else ("are", "their")
    return Notice(
        f"{listed(names, 12)} {verb} the same throughout each set that has both classes. Matching "
        f"allows for that, and {it} own effect cannot be estimated."
    )


def _spread(run: Pipeline, groups: Groups, sd: float) -> Iterator[Notice]:
    group = run.plan.study.group or ""
    if len(groups) < _FEW_GROUPS:
        yield Notice(
            f"Few groups: the spread of {group} rests on {counted(len(groups), 'value')}. It tends "
            "to come out too small, as do the errors of whatever is constant within a group.",
            Severity.CAUTION,
        )
    if not sd:
        yield Notice(
            f"The groups of {group} differ no more than chance would make them. Their spread is "
            "estimated as zero, so the estimates are those of a model without groups."
        )
    elif sd > _WIDE:
        yield Notice(
            f"The groups of {group} all but decide the outcome: their spread is {sd:.1f}, and "
            f"{int((groups.rarer == 0).sum()):,} of {len(groups):,} have only one class. Laplace's "
            "approximation is poor there, and the estimates may be far too large.",
            Severity.ALARM,
            (CLUSTERED, Fix("compare only within groups", {"grouping": "matched"})),
        )
    else:
        yield from _typical_group(run, sd)


def _typical_group(run: Pipeline, sd: float) -> Iterator[Notice]:
    scores = run.train_scores
    some = slice(None, None, len(scores.y) // 5000 + 1)
    probabilities, weights = scores.probabilities[:, some], scores.row_weights[some]
    typical = np.average(probabilities[1], weights=weights)
    overall = np.average(averaged_over_groups(run.family.link, sd, probabilities), weights=weights)
    if max(overall / typical, (1 - overall) / (1 - typical)) > _NOTABLE_GAP:
        yield Notice(
            f"Probabilities are for a new group of typical risk, and average {typical:.0%}. Over "
            f"all groups they average {overall:.0%}, so calibration will look off. predict gives "
            "both."
        )
