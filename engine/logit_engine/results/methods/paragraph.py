"""The sentences in their order."""

from logit_engine.inference import Inference
from logit_engine.results.methods import data, fitting, judging, summaries, terms
from logit_engine.results.parts import passage
from logit_engine.results.section import MODEL, Section

_TOPICS = (
    data.rows,
    data.outcome,
    data.derived,
    summaries.description,
    terms.predictors,
    data.missing,
    fitting.model,
    fitting.uncertainty,
    summaries.effects,
    judging.validation,
)


def methods_text(analysis: Inference) -> str:
    from importlib.metadata import version

    analysis.check()
    sentences = [sentence for topic in _TOPICS for sentence in topic(analysis)]
    return " ".join([*sentences, f"Analyses were done with logit-tui {version('logit-tui')}."])


SECTIONS = [
    Section(
        "methods",
        MODEL,
        methods_text,
        lambda analysis: passage("Methods", [methods_text(analysis)]),
        view="Methods",
        reported="never",  # a report gives it a heading of its own
    )
]
