"""Findings about the outcome: its classes, and the event."""

from collections.abc import Iterator

import numpy as np

from logit_engine.findings.numbers import may_mark_a_gap
from logit_engine.findings.pooling import RARE
from logit_engine.prepare.levels import pooled
from logit_engine.prepare.order import natural_order
from logit_engine.prepare.outcome import known_event
from logit_engine.stages.pipeline import Pipeline
from logit_engine.support.arrays import Floats
from logit_engine.support.notices import Fix, Notice, Severity
from logit_engine.support.wording import counted, listed
from logit_engine.table.columns import Kind
from logit_engine.table.negation import are_yes_and_no

_NEARLY_EVEN = 0.45
_MOST_UNANSWERED = 0.2  # of the rows
_MOST_CODES = 5  # more numbers than this are likelier a count or a score


def rarer_event(run: Pipeline) -> Iterator[Notice]:
    """Only rarity spoke for the event, and hardly so."""
    outcome, share = run.outcome, run.summary.class_weights.min() / run.summary.class_weights.sum()
    if (
        outcome.event
        and share > _NEARLY_EVEN
        and not known_event(run.choices, outcome.classes, run.schema.columns[outcome.name])
    ):
        other, event = outcome.classes
        yield Notice(
            f"The event is {outcome.name} = {event}, the rarer class, though only just. The odds "
            f"ratios of {other} are the inverse of these.",
            fixes=(Fix(f"model {other}", {"event": other}),),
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
    is_unsaid = outcome.family == "multinomial" and not (is_number or run.spec.family)
    if is_unsaid and (order := natural_order(classes, run.schema.columns[outcome.name])):
        yield Notice(
            f"The classes of {outcome.name} have an order ({' < '.join(order)}), which this model "
            "does not use.",
            fixes=(Fix("keep their order", {"family": "ordinal"}),),
        )
    if len(classes) > 2 and not len(rare):
        yield from _beside_yes_and_no(run, sizes, is_number)
    if len(classes) == 2 or not len(rare):
        return
    found = listed(f"{classes[k]} ({counted(sizes[k], 'row')})" for k in rare)
    event = classes[max({*range(len(sizes))} - {*rare.tolist()}, default=-1)]
    slips, fixes = [classes[k] for k in rare], []
    if len(classes) - len(rare) >= 2:
        fixes.append(
            Fix(f"read {listed(slips)} as missing", {"na_in": ((outcome.name, tuple(slips)),)})
        )
    if outcome.family == "multinomial":
        fixes.append(Fix(f"set {event} against the rest", {"family": "binomial", "event": event}))
    yield Notice(
        f"{outcome.name} is modelled with {len(sizes)} classes, among them the rare {found}. "
        "That may be a slip in the file.",
        Severity.ALARM if len(sizes) - len(rare) == 2 else Severity.CAUTION,
        (*fixes, Fix.choose("merge", "pool classes")),
    )


def _beside_yes_and_no(run: Pipeline, sizes: Floats, is_number: bool) -> Iterator[Notice]:
    """An answer such as 9 or Unknown turns a model of two classes into another."""
    name, classes = run.outcome.name, run.outcome.classes
    if run.spec.family or run.spec.order or classes != run.outcome.category.spellings:
        return
    if is_number:
        others = [each for each in classes if may_mark_a_gap(float(each))]
        pair = [each for each in classes if each not in others]
        is_pair = pair in (["0", "1"], ["1", "2"]) and others != ["-1"]
    else:
        pair = [classes[k] for k in np.argsort(-sizes)[:2]]
        others = [each for each in classes if each not in pair]
        is_pair = are_yes_and_no(*pair)
    count = sum(sizes[classes.index(each)] for each in others)
    if is_pair and count < _MOST_UNANSWERED * sizes.sum():
        yield Notice(
            f"{name} is modelled with {len(classes)} classes, since beside {listed(pair)} it is "
            f"{listed(others, last='or')} in {counted(count, 'row')}. That may mean no answer.",
            Severity.CAUTION,
            (Fix(f"read {listed(others)} as missing", {"na_in": ((name, tuple(others)),)}),),
        )
