"""The equation, with the words that a reader needs beside it."""

from collections.abc import Iterator

from logit_engine.inference import Inference
from logit_engine.prepare.variables import Category
from logit_engine.results.equation.steps import Equation
from logit_engine.results.model.overview import outcome_text
from logit_engine.results.parts import Cell, Listing, is_formula, is_level, level, passage, text_of
from logit_engine.results.section import MODEL, Section
from logit_engine.rows.shaping import Shaping
from logit_engine.scoring.predictor import Predictor
from logit_engine.scoring.scorecard import Scorecard
from logit_engine.support.wording import listed

Fitted = Inference | Predictor


def _shaping(fitted: Fitted) -> Shaping:
    return fitted.deriver.shaping if isinstance(fitted, Predictor) else fitted.shaping


def _scorecard(fitted: Fitted) -> Scorecard | None:
    return fitted.scorecard if isinstance(fitted, Predictor) or fitted.is_scorecard else None


def equation_listing(fitted: Fitted) -> Listing:
    model = fitted.model if isinstance(fitted, Predictor) else fitted.scoring_model
    equation = Equation(model, fitted.spans, _shaping(fitted))
    meanings = list(_meanings(fitted, equation))
    if card := _scorecard(fitted):
        meanings.append(f"{equation.add_points(card)} is the sum of the scorecard's points.")
    lines: list[Cell] = [" ".join([*meanings, "Work through the lines in order."])]
    for name, (first, *rest) in equation.steps:
        lines += [(f"{name} = {first}", "formula"), *(level(piece, "formula") for piece in rest)]
    if remarks := " ".join(_remarks(fitted, equation)):
        lines.append(remarks)
    return passage("Equation", lines)


def equation_text(fitted: Fitted) -> str:
    """A line for each step. The words are comments."""
    cells = (cell for (cell,) in equation_listing(fitted).rows)
    starts = (
        (" " if is_level(c) else "\n" if is_formula(c) else "\n# ") + text_of(c) for c in cells
    )
    return "".join(starts).lstrip()


def _meanings(fitted: Fitted, equation: Equation) -> Iterator[str]:
    model, titles = fitted.model, fitted.titles
    outcome, (z, *_) = model.recipe.outcome, equation.scores
    target = titles.variable(outcome.name)
    if model.is_conditional:
        yield (
            f"Matched sets give no probabilities. Within a set, a difference in {z} is the log "
            f"odds ratio for {outcome_text(outcome, titles)}."
        )
    elif outcome.trials:
        yield f"{equation.probabilities[0]} is the probability that one trial counts in {target}."
    elif len(equation.probabilities) == 1:
        yield f"{equation.probabilities[0]} is the probability of {outcome_text(outcome, titles)}."
    else:
        classes = [titles.level(outcome.name, each) for each in outcome.classes]
        yield (
            f"{listed(equation.probabilities, len(classes))} are the probabilities that {target} "
            f"is {listed(classes, len(classes))}."
        )


def _titled(fitted: Fitted, name: str) -> str:
    """What a column and its codes stand for, where tables call them otherwise."""
    titles, variable = fitted.titles, fitted.model.recipe.variables.get(name)
    codes = variable.spellings if isinstance(variable, Category) else ("0", "1")
    words = [f"{c} for {title}" for c in codes if (title := titles.level(name, c)) != c]
    title = titles.variable(name)
    parts = [title] * (title.casefold() != name.casefold())
    parts += [f"coded {listed(words, len(words))}"] * bool(words)
    return f"{name} is {', '.join(parts)}" if parts else ""


def _remarks(fitted: Fitted, equation: Equation) -> Iterator[str]:
    model = fitted.model
    shaping = _shaping(fitted)
    needs = dict.fromkeys([*shaping.steps_for(equation.columns)[1], *equation.columns])
    if titled := [told for name in needs if (told := _titled(fitted, name))]:
        yield f"Here {'; '.join(titled)}."
    used = (model.recipe.variables.get(name) for name in equation.columns)
    if categories := [each for each in used if isinstance(each, Category)]:
        gaps = any(each.missing_level >= 0 for each in categories)
        yield (
            "A test in brackets is 1 if it is true and 0 if not"
            f"{', and a comparison with a missing value is 0' * gaps}."
        )
    for name, markers in shaping.markers:
        if name in needs:
            yield f"In {name}, {listed(markers, len(markers), 'or')} stands for a missing value."
    if tied := dict.fromkeys(name for own in fitted.relations.stopping for name in own.variables):
        yield (
            f"Training never saw some combinations of {listed(tied)}, such as an empty cell. "
            "The equation does not hold for those, and the saved model does not score them."
        )
    if model.family.link.name == "probit":
        yield "pnorm is the standard normal distribution function."
    if (extraction := model.recipe.extraction) and extraction.landmarks:
        yield (
            f"{listed(extraction.names)} have no formula: they come from a row's nearest "
            "neighbours among the training rows, so it takes the saved model to score a row."
        )
    if model.group_sd is not None:
        yield (
            f"This is for a typical group. A group's own intercept, whose standard deviation is "
            f"{model.group_sd:.3f}, adds to {equation.scores[0]}."
        )


SECTIONS = [
    Section(
        "equation",
        MODEL,
        equation_text,
        equation_listing,
        view="Equation",
        reported="never",  # a report gives it a heading of its own
    )
]
