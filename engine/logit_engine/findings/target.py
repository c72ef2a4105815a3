"""Findings about the outcome: which column it is, its classes, and the event."""

import re
from collections.abc import Iterator

import numpy as np

from logit_engine.findings.data import RARE
from logit_engine.pipeline import Pipeline
from logit_engine.prepare.levels import pooled
from logit_engine.rows.plan import could_be_outcome
from logit_engine.support.notices import Fix, Notice, Severity
from logit_engine.support.wording import counted, listed
from logit_engine.table.columns import Kind
from logit_engine.table.names import as_number
from logit_engine.table.reading import Reading
from logit_engine.table.types.column_notices import as_missing

_OUTCOME_NAME = re.compile(r"(?i)y|target|outcome|label|response|survived|died|churn|결과")
_NON_EVENT = re.compile(r"(?i)n|no|not?[ _-].*|none|false|control|negative|absent|healthy|well")
_MOST_CODES = 5  # more numbers than this are likelier a count or a score


def guessed_target(run: Pipeline) -> Iterator[Notice]:
    """Outcomes usually come last, so only another guess needs a word."""
    spec, target, columns = run.choices, run.plan.target, run.schema.columns
    if spec.target or _OUTCOME_NAME.fullmatch(target):
        return
    names = [name for name in columns if name not in (*spec.drop, spec.weights)]
    opening = f"The target is guessed to be {target}, the last column that has a few classes"
    likelier = [n for n in names if _OUTCOME_NAME.fullmatch(n) and could_be_outcome(columns[n])]
    if likelier:
        fix = Fix(f"model {likelier[-1]}", {"target": likelier[-1]})
        text = f"{opening}, but {likelier[-1]} is named like an outcome."
        yield Notice(text, Severity.CAUTION, (fix,))
    elif names[-1] != target and columns[names[-1]].kind is not Kind.DATE:
        lack = (
            "only one value or none"
            if columns[names[-1]].kind is Kind.CONSTANT
            else "too many values"
        )
        yield Notice(
            f"{opening}. {names[-1]} has {lack}. Name another with --target.",
            fixes=(Fix.choose("target"),),
        )


def doubtful_event(run: Pipeline) -> Iterator[Notice]:
    """The last level in the alphabet may be the one in which nothing happened."""
    outcome = run.outcome
    chosen = run.spec.event is not None or outcome.name in dict(run.choices.reference)
    if chosen or outcome.event is None:
        return
    other, event = outcome.classes
    declared = [n for n in run.schema.columns[outcome.name].order if n in outcome.classes]
    sounds_so = _NON_EVENT.fullmatch(event) and not _NON_EVENT.fullmatch(other)
    if sounds_so or (declared == [event, other] and not _NON_EVENT.fullmatch(other)):
        yield Notice(
            f"The event is {outcome.name} = {event}, as that level sorts last. The odds ratios "
            f"of {other} are the inverse of these.",
            Severity.CAUTION,
            (Fix(f"model {other}", {"event": other}),),
        )


def doubtful_classes(run: Pipeline) -> Iterator[Notice]:
    outcome, classes = run.outcome, run.outcome.classes
    sizes = pooled(outcome.category, run.summary.classes, run.summary.class_weights)
    rare = np.flatnonzero((sizes < RARE) | (sizes < 0.005 * sizes.sum()))
    is_number = run.schema.columns[outcome.name].kind is Kind.NUMBER
    if is_number and len(classes) > _MOST_CODES and not run.spec.family and not run.spec.order:
        yield Notice(
            f"{outcome.name} holds {len(classes)} different numbers, and they are modelled as "
            "classes in no order.",
            Severity.CAUTION,
            (Fix("keep their order", {"family": "ordinal"}),),
        )
    if len(classes) == 2 or not len(rare):
        return
    found = listed(f"{classes[k]} ({counted(sizes[k], 'row')})" for k in rare)
    event = classes[max({*range(len(sizes))} - {*rare.tolist()}, default=-1)]
    slips, fixes = [classes[k] for k in rare], []
    # --na holds for all columns, where a number such as 9 may be a real value.
    if len(classes) - len(rare) >= 2 and all(as_number(slip) is None for slip in slips):
        fixes.append(as_missing(slips, Reading(run.spec.na)))
    if outcome.family == "multinomial":
        fixes.append(Fix(f"set {event} against the rest", {"family": "binomial", "event": event}))
    yield Notice(
        f"{outcome.name} is modelled with {len(sizes)} classes, among them the rare {found}. "
        "If that is a slip in the file, mend it there or pool classes with --merge.",
        Severity.ALARM if len(sizes) - len(rare) == 2 else Severity.CAUTION,
        (*fixes, Fix.choose("merge", "pool classes")),
    )
