"""What was modelled, on which rows, and how well it fits."""

from dataclasses import replace
from functools import partial

from logit_engine.explain.goodness import Goodness
from logit_engine.fit.rescaling import ShrunkFit
from logit_engine.inference import Inference
from logit_engine.prepare.outcome import Outcome
from logit_engine.results.model.design import design_text, errors_text
from logit_engine.results.numbers import count, figure, fixed, p_value
from logit_engine.results.parts import Listing, facts
from logit_engine.results.section import MODEL, Figure, Section, texts, values
from logit_engine.spec.syntax import ONE_SE
from logit_engine.support.notices import Severity
from logit_engine.support.wording import counted, listed
from logit_engine.table.titles import Titles

METHODS = {
    "mle": "maximum likelihood",
    "firth": "Firth's penalised likelihood",
    "prior": "likelihood with a weak prior",
    "ridge": "ridge regression",
    "lasso": "the lasso",
    "elastic": "the elastic net",
    "shrunk": "uniform shrinkage",
    "sgd": "stochastic gradient descent",
    "single-layer": "a single-layer neuron",
}
SHORT_METHODS = {
    "mle": "MLE",
    "firth": "Firth",
    "prior": "weak prior",
    "elastic": "elastic net",
    "sgd": "SGD",
}
_HUNDREDTHS = partial(fixed, decimals=2)
FIT: list[Figure[Goodness]] = [
    Figure("deviance", "Deviance", lambda fit: fit.deviance, _HUNDREDTHS),
    Figure("null_deviance", "Null deviance", lambda fit: fit.null_deviance, _HUNDREDTHS),
    Figure("aic", "AIC", lambda fit: fit.aic, _HUNDREDTHS),
    Figure("bic", "BIC", lambda fit: fit.bic, _HUNDREDTHS),
    Figure("group_sd", "", lambda fit: fit.group_sd),
    Figure("mcfadden", "McFadden R²", lambda fit: fit.mcfadden, figure),
    Figure("nagelkerke", "Nagelkerke R²", lambda fit: fit.nagelkerke, figure),
]
_DISPERSION: Figure[Goodness] = Figure(
    "dispersion", "Dispersion", lambda fit: fit.dispersion, _HUNDREDTHS
)
SEVERITIES = {
    Severity.NOTE: ("note", "muted"),
    Severity.CAUTION: ("caution", "warn"),
    Severity.ALARM: ("alarm", "bad"),
}


def short_method(method: str) -> str:
    return SHORT_METHODS.get(method, method)


def has_odds(analysis: Inference) -> bool:
    return analysis.spec.link == "logit"


def outcome_text(outcome: Outcome, titles: Titles) -> str:
    name, classes = titles.variable(outcome.name), titles.each(outcome.name, outcome.classes)
    if outcome.trials:
        return f"{name} out of {titles.variable(outcome.trials.name)}"
    if outcome.family == "binomial":
        return f"{name} = {classes[1]}"
    if outcome.family == "ordinal":
        return f"{name}: {' < '.join(classes)}"
    return f"{name}: {listed(classes[1:], 4)} against {classes[0]}"


def rows_text(analysis: Inference) -> str:
    rows = analysis.row_counts
    parts = [f"{rows.train:,} train", f"{rows.test:,} test" if rows.test else "no test"]
    if analysis.twin:
        parts = [f"{rows.fitted:,} fitted (twin: {', '.join(parts)})"]
        rows = replace(rows, dropped=rows.dropped - rows.unscored)
    if rows.filtered:
        parts.append(f"{rows.filtered:,} filtered")
    if rows.dropped:
        parts.append(f"{rows.dropped:,} dropped")
    return ", ".join(parts)


def fitted_count(analysis: Inference) -> float:
    summary, is_survey = analysis.summary, analysis.plan.study.is_survey
    return summary.row_count if is_survey else float(summary.class_weights.sum())


def fitted_rows(analysis: Inference) -> str:
    """Those behind the coefficients."""
    rows, noun = count(fitted_count(analysis)), "trials" if analysis.plan.study.trials else "rows"
    return f"{rows} training {noun}" if analysis.division.test_count else f"all {rows} {noun}"


def file_text(analysis: Inference) -> str:
    table = analysis.schema
    return " · ".join(filter(None, [table.name, table.read_as]))


def model_text(analysis: Inference) -> str:
    spec, fit = analysis.spec, analysis.fit
    kind = "Conditional" if analysis.is_matched else analysis.outcome.family.capitalize()
    text = f"{kind} {spec.link} model by {METHODS[fit.unshrunk.method]}"
    if isinstance(fit, ShrunkFit):
        text += f", shrunk by {fit.factor:.3f}"
    if fit.method == "elastic":
        text += f", α = {spec.lasso_share:g}"
    if fit.strength is not None:
        rule = " by cross-validation" + " (1 SE)" * (spec.strength == ONE_SE)
        text += f", λ = {fit.strength:.3g}" + (rule if fit.path else "")
    if spec.is_stochastic:
        text += f", {counted(len(fit.loss), 'epoch')}"
    if analysis.imputations:
        text += f", pooled over {len(analysis.imputations)} imputations"
    return text + design_text(analysis)


def _figures(analysis: Inference) -> list[Figure[Goodness]]:
    """Under a design's errors, AIC and BIC count each parameter by its design effect."""
    marked = ("aic", "bic") if analysis.error_sampling else ()
    own = [replace(f, label=f"Design {f.label}") if f.key in marked else f for f in FIT]
    return own + [_DISPERSION] * bool(analysis.outcome.trials)


def fit_facts(analysis: Inference) -> Listing:
    pairs = texts(_figures(analysis), analysis.goodness)
    if (test := analysis.model_test) and test.df:
        pairs += [
            (f"Model χ², {test.df} df", fixed(test.chi2, 2)),
            (f"Model {p_header(analysis)}", p_value(test.p)),
        ]
    note = "Averaged over the imputations, at the pooled estimates." * bool(analysis.imputations)
    return facts(f"Fit · {fitted_rows(analysis)}", pairs, note)


def _unlisted(analysis: Inference) -> str:
    if not (leading := analysis.leading):
        return ""
    kinds = (leading.smaller, "smaller coefficient", ""), (leading.zero, "coefficient", " of zero")
    told = " and ".join(counted(size, noun) + more for size, noun, more in kinds if size)
    return f"Not listed: {told}. JSON and CSV have all. "


def inference_note(analysis: Inference) -> str:
    """How far the p-values and intervals of a table can be trusted."""
    spec = analysis.spec
    if analysis.fit.covariance is None:
        note = f"A fit by {METHODS[analysis.fit.method]} has no standard errors or p-values."
        return _unlisted(analysis) + note
    kind = errors_text(analysis) or ("Robust (HC0) Wald" if spec.se == "robust" else "Wald")
    note = f"{'Profile' if spec.ci == 'profile' else kind} 95% intervals."
    if analysis.imputations:
        note = f"{note[:-1]}, pooled by Rubin's rules."
    if spec.models_groups:
        note += f" Effects are within a {'set' if analysis.is_matched else 'group'}."
    if steps := analysis.optimistic_after:
        note += f" After {steps}, p-values and intervals are optimistic."
    return note


def p_header(analysis: Inference) -> str:
    return "p (optimistic)" if analysis.optimistic_after else "p"


def held_rows_text(held: int) -> str:
    return (
        f"This model places new rows among {held:,} of your training rows, so the saved file "
        "holds those rows. Share it only as you would share the data."
    )


SECTIONS = [
    Section(
        "", MODEL, lambda a: {"fit": values(_figures(a), a.goodness), "loss": a.fit.loss}, fit_facts
    )
]
