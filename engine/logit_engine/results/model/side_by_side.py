"""Several models in one table, as Model 1, 2 and 3 of a paper."""

from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass, field
from itertools import groupby, pairwise
from operator import attrgetter

from logit_engine.comparison import have_same_rows, nested_test
from logit_engine.explain.coefficients import Coefficient
from logit_engine.explain.odds import baseline_of, effect_of, lone_variable, unit_of
from logit_engine.inference import Inference
from logit_engine.prepare.recipe import Block
from logit_engine.prepare.variables import Category
from logit_engine.results.model.coefficients import baseline_note, baselines_of
from logit_engine.results.model.overview import (
    fitted_count,
    has_odds,
    inference_note,
    outcome_text,
    short_method,
)
from logit_engine.results.model.ratios import prefixed, ratio_text
from logit_engine.results.numbers import NONE, count, fixed, p_value
from logit_engine.results.parts import Cell, Col, Listing, heading, is_level, level, text_of
from logit_engine.support.progress import step
from logit_engine.support.wording import listed
from logit_engine.table.titles import Titles

_NESTED = " The p-value tests a model against the one to its left, if one lies within the other."
_Entry = tuple[str, str | None, Cell]  # the variable's title, its level's, and the effect


@dataclass
class _Variable:
    """Its lines, by level. Each has the cells of the models that have it."""

    lines: dict[str | None, dict[int, Cell]] = field(default_factory=dict)
    is_crossed: bool = False


def side_by_side_listing(runs: Sequence[Inference], given: Titles | None = None) -> Listing:
    """Columns are called by the `given` titles, or else by those of any of the runs."""
    given = given or _all_titles(runs)
    titles = [run.with_term_titles(given) for run in runs]
    variables: dict[str, _Variable] = {}
    for at, run in enumerate(runs):
        # As one step, so that no run's training passes for that of the present choices.
        with step("Fitting the models", at, len(runs)):
            _ = run.coefficient_rows, run.goodness, run.ranking
        for block, rows in _by_block(run):
            for name, own, cell in _entries(run, titles[at], block, rows):
                variable = variables.setdefault(name, _Variable(is_crossed=len(block.parts) > 1))
                variable.lines.setdefault(own, {})[at] = cell
    ordered = sorted(variables.items(), key=lambda pair: pair[1].is_crossed)
    table = [row for name, each in ordered for row in _rows_of(name, each, len(runs))]
    are_alike = all(have_same_rows(runs[0], run) for run in runs[1:])
    tests = [nested_test(*pair) for pair in pairwise(runs)]
    ps = ["" if isinstance(test, str) else p_value(test.p) for test in tests]
    table += _figures(runs, titles, ps)
    columns = [Col("", "text"), *(Col(f"Model {n}") for n in range(1, len(runs) + 1))]
    kind = "Odds ratios" if all(map(has_odds, runs)) else "Effects"
    rows_told = "" if are_alike else " · their rows differ"
    note = " ".join(_notes(runs, titles, are_alike)) + _NESTED * any(ps)
    return Listing(f"{kind} of each model{rows_told}", columns, table, note, tight=True)


def _all_titles(runs: Sequence[Inference]) -> Titles:
    each = [run.column_titles for run in runs]
    return Titles(
        {name: title for own in each for name, title in own.variables.items()},
        {name: words for own in each for name, words in own.levels.items()},
    )


def _by_block(run: Inference) -> Iterator[tuple[Block, list[Coefficient]]]:
    """Without the variables that a lasso has taken out."""
    for (_, block), own in groupby(run.coefficient_rows, attrgetter("outcome", "block")):
        rows = list(own)
        if block and any(row.estimate for row in rows):
            yield block, rows


def _entries(
    run: Inference, titles: Titles, block: Block, rows: list[Coefficient]
) -> Iterator[_Entry]:
    model, odds = run.model, has_odds(run)
    variable, (unit, times) = lone_variable(model, block), unit_of(model, block, run.units)
    versus = rows[0].outcome and titles.level(run.outcome.name, rows[0].outcome)
    name, mark = titles.variable(block.name), " †" * bool(baseline_of(model, block))

    def cell(row: Coefficient) -> Cell:
        if row.term in run.inestimable:
            return "not estimable", "muted"
        text = ratio_text(effect_of(row, times), odds)
        return (text.replace(" to ", "–") if odds else text) + mark

    if model.recipe.is_curved(block):
        yield prefixed(name, versus), None, ("a curve", "muted")
    elif isinstance(variable, Category) and not variable.label:
        own, *others = titles.each(block.name, variable.levels)
        yield prefixed(name, versus), own, ("reference", "muted")
        levels = dict(zip(variable.terms, others, strict=True))
        yield from ((prefixed(name, versus), levels[row.term], cell(row)) for row in rows)
    else:
        for row in rows:
            yield prefixed(titles.term(row.term), versus, unit), None, cell(row)


def _rows_of(name: str, variable: _Variable, width: int) -> Iterator[list[Cell]]:
    def cells(own: str | None) -> list[Cell]:
        return [variable.lines.get(own, {}).get(at, "") for at in range(width)]

    levels = [own for own in variable.lines if own is not None]
    yield [heading(name) if levels else name, *cells(None)]
    yield from ([level(own), *cells(own)] for own in levels)


def _events(run: Inference) -> str:
    if run.outcome.event is None:
        return NONE
    if run.plan.study.is_survey and run.source.has_all_rows:  # counted in the sample
        return count(int(run.outcome.classes_of(run.rows.train).sum()))
    return count(float(run.design.class_weights[1]))


_FIGURES: dict[str, Callable[[Inference], str]] = {
    "N": lambda run: count(fitted_count(run)),
    "Events": _events,
    "AIC": lambda run: fixed(run.goodness.aic, 1),
    "BIC": lambda run: fixed(run.goodness.bic, 1),
    "Nagelkerke R²": lambda run: fixed(run.goodness.nagelkerke),
    "AUC": lambda run: fixed(run.ranking[1]),
}


def _figures(
    runs: Sequence[Inference], titles: Sequence[Titles], ps: list[str]
) -> Iterator[list[Cell]]:
    """What all of them share is said in the note, or goes without saying."""
    differing = {
        "Outcome": [outcome_text(run.outcome, t) for run, t in zip(runs, titles, strict=True)],
        "Link": [run.spec.link for run in runs],
        "Method": [short_method(run.fit.method) for run in runs],
    }
    lines = {name: cells for name, cells in differing.items() if len(set(cells)) > 1}
    lines |= {name: list(map(figure, runs)) for name, figure in _FIGURES.items()}
    lines["p, nested"] = ["", *ps]
    for name, cells in lines.items():
        if set(cells) - {"", NONE}:
            yield [(name, "muted"), *cells]


def _notes(runs: Sequence[Inference], titles: Sequence[Titles], are_alike: bool) -> Iterator[str]:
    if not are_alike:
        yield (
            "The models are not of the same rows and outcome, so their AIC and BIC cannot be "
            "compared, and part of any change in an effect may be the rows."
        )
    outcomes = {outcome_text(run.outcome, t) for run, t in zip(runs, titles, strict=True)}
    yield from [f"The outcome is {outcomes.pop()}."] if len(outcomes) == 1 else ()
    yield from _of_each([inference_note(run) for run in runs])
    yield from _of_each([_auc_note(run) for run in runs])
    yield from _of_each(list(map(_crossing_note, runs, titles)))


def _auc_note(run: Inference) -> str:
    if run.ranking[1] is None:
        return ""
    if run.ranking[0] == "train":
        return "The AUC is of the fitted rows."
    return f"The AUC is of {'a twin on held-out' if run.twin else 'the test'} rows."


def _crossing_note(run: Inference, titles: Titles) -> str:
    return baseline_note(baselines_of(run.model, titles), titles).lstrip()


def _of_each(texts: Sequence[str]) -> Iterator[str]:
    """Each different text once, with the models that it is about unless those are all."""
    for text in filter(None, dict.fromkeys(texts)):
        own = [str(number) for number, each in enumerate(texts, 1) if each == text]
        which = f"Model{'s' * (len(own) > 1)} {listed(own)}: "
        yield text if len(own) == len(texts) else which + text


def as_texts(listing: Listing) -> dict[str, list[str]]:
    """The cells under each line's name. A level's has its variable's before it."""
    lines, above = dict[str, list[str]](), ""
    for first, *cells in listing.rows:
        above = above if is_level(first) else text_of(first)
        if any(cells):
            lines[f"{above}: {text_of(first)}" if is_level(first) else above] = [
                *map(text_of, cells)
            ]
    return lines
