"""How a model of matched sets is judged."""

from logit_engine.evaluate.concordance import Concordance
from logit_engine.fit.families import NO_PROBABILITIES
from logit_engine.inference import Inference
from logit_engine.results.numbers import count, fixed, percent, span
from logit_engine.results.parts import (
    Cell,
    Listing,
    facts,
)
from logit_engine.results.section import EVALUATION, Json, Section
from logit_engine.support.wording import counted


def _judged_sets(found: Concordance) -> str:
    sets = counted(found.sets, f"{'test' if found.part == 'test' else 'training'} set")
    return "the twin's " * found.by_twin + sets


def concordance_verdict(found: Concordance) -> str:
    text = f"On {_judged_sets(found)}: concordance {fixed(found.share)}"
    return f"{text} ({span(*found.interval)})" if found.interval else text


def concordance_facts(analysis: Inference) -> Listing:
    found = analysis.concordance
    pairs: list[tuple[str, Cell]] = [
        ("Concordance", fixed(found.share)),
        ("95% interval", span(*found.interval or (None, None))),
        ("Pairs of a case and a control", count(found.pairs)),
        ("Log loss of a set", fixed(found.log_loss)),
        ("The same by chance", fixed(found.chance_log_loss)),
    ]
    note = (
        f"In {percent(found.share)} of the pairs within a set, the case scores higher than the "
        f"control. Chance gives 50%. {NO_PROBABILITIES} So there is no threshold, ROC curve or "
        "calibration."
    )
    return facts(f"Within {_judged_sets(found)}", pairs, note)


def _concordance_data(analysis: Inference) -> Json:
    found = analysis.concordance
    return {
        "rows": found.part,
        "sets": found.sets,
        "pairs": found.pairs,
        "concordance": found.share,
        "concordance_ci": found.interval,
        "set_log_loss": found.log_loss,
        "chance_set_log_loss": found.chance_log_loss,
        "auc": None,
        "left_out": NO_PROBABILITIES,
    }


SECTIONS = [
    Section(
        "evaluation",
        EVALUATION,
        _concordance_data,
        concordance_facts,
        when=lambda a: a.is_matched,
        for_sets=True,
    ),
]
