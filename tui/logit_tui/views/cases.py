"""One case: its values and their pushes, the way to its probability, and the equation."""

import math
from collections.abc import Sequence
from dataclasses import replace
from functools import cache
from itertools import islice

import numpy as np

from logit_engine.expressions.tree import columns_in
from logit_engine.fit.links import LINKS
from logit_engine.fit.model import Model
from logit_engine.prepare.variables import Category
from logit_engine.results.numbers import brief, exp, figure, fixed
from logit_engine.results.parts import BARS, Bar, Cell, Chart, Col, Listing, Push, Series, facts
from logit_engine.scoring.cases import Case, Explained
from logit_engine.scoring.predictor import Predictor
from logit_engine.support.wording import listed
from logit_engine.table.titles import Titles
from logit_tui.views.likenesses import late_if_many

_REACH = 6.0
_MOST_TERMS = 200


def equation_of(explained: Explained) -> int:
    """In a multinomial model, that of the likeliest class other than the base."""
    return int(explained.linear.argmax())


def leaders_of(model: Model, name: str) -> str:
    """The variables from which this one follows, as age² does from age."""
    return listed(columns_in(tree)) if (tree := model.ties.followers.get(name)) else ""


def values_listing(
    model: Model, titles: Titles, case: Case, typical: Case, explained: Explained, title: str
) -> Listing:
    equation = equation_of(explained)
    pushes = {name: push.item(equation) for name, push in explained.pushes.items()}
    reach = max([1.0, *map(abs, pushes.values())])
    names = list(dict.fromkeys([*model.recipe.variables, *pushes]))

    def cells(name: str) -> list[Cell]:
        value: Cell = ""
        if variable := model.recipe.variables.get(name):
            text = (
                titles.level(name, variable.levels[int(case[name])])
                if isinstance(variable, Category)
                else titles.level(name, brief(case[name], 5))
            )
            value = text, "" if case[name] == typical[name] else "accent"
            if name in model.ties.followers:
                value = f"= {text}", "muted"
        push = pushes.get(name)
        shown: list[Cell] = (
            ["", ""] if push is None else [Push(push / reach), (f"{push:+z.2f}", "muted")]
        )
        return [(titles.variable(name), "" if variable else "muted"), value, *shown]

    columns = [
        Col("variable", "text"),
        Col("value    ", "text"),
        Col("", "graphic"),
        Col("push", spare=1),
    ]
    return Listing(title, columns, late_if_many(names, cells), "The model has no variables.", names)


def with_points(listing: Listing, predictor: Predictor, case: Case) -> Listing:
    """A scorecard's points take the place of the pushes."""
    if not (card := predictor.scorecard):
        return listing
    most = max((max(own) for own in card.points.values()), default=0) or 1
    points = (card.points[name][int(case[name])] for name in listing.items)
    rows = [[*row[:2], Bar(n / most), str(n)] for row, n in zip(listing.rows, points, strict=True)]
    return replace(listing, columns=[*listing.columns[:2], BARS, Col("points")], rows=rows)


def score_texts(predictor: Predictor, case: Case) -> tuple[str, str]:
    """The case's score, and its main reasons."""
    card = predictor.scorecard
    assert card
    levels = {name: np.array([int(case[name])]) for name in card.points}
    score, bins, told = int(card.scores(levels, 1)[0]), card.bins, []
    for place in card.reasons(levels, 1)[:, 0].tolist():
        if place >= 0:
            points, level = card.points[bins[place][0]], bins[place][1]
            told.append(f"{predictor.reasons[place]} (−{max(points) - points[level]})")
    reasons = (
        f"Main reasons: {'; '.join(told)}." if told else "It has the best bin of each variable."
    )
    return f"Score {score} = base {card.base} + {score - card.base} points", reasons


def chain_listing(
    model: Model, classes: Sequence[str], explained: Explained, threshold: float | None
) -> Listing:
    estimates = explained.estimates
    probabilities = estimates.probabilities[:, 0]
    bounds = [
        None if math.isnan(low) else (low, high)
        for low, high in zip(estimates.lows[:, 0], estimates.highs[:, 0], strict=True)
    ]
    if threshold is None:
        rows: list[list[Cell]] = [
            [
                (name, "strong" if p == probabilities.max() else ""),
                fixed(p),
                (f"{ends[0]:.2f}–{ends[1]:.2f}" if ends else "", "muted"),
                Bar(p, of_whole=True),
            ]
            for name, p, ends in zip(classes, probabilities, bounds, strict=True)
        ]
        columns = [Col("", "text"), Col(""), Col("", spare=1), Col("", "graphic", 2)]
        return Listing(f"Predicts {classes[int(probabilities.argmax())]}", columns, rows)
    linear, probability = float(explained.linear[0]), float(probabilities[1])
    steps: list[tuple[str, Cell]] = [
        ("Score z", fixed(linear)),
        ("P = normal cdf(z)", (fixed(probability), "strong")),
    ]
    if model.family.link.name == "logit":
        steps = [
            ("Log odds z", fixed(linear)),
            ("Odds = exp(z)", figure(exp(linear))),
            ("P = odds/(1+odds)", (fixed(probability), "strong")),
        ]
    steps.append(("95% interval", "–".join(map(fixed, bounds[1])) if bounds[1] else "none"))
    return facts(
        f"P({classes[1]}) = {fixed(probability)} · predicts {classes[probability > threshold]}",
        steps,
    )


@cache
def sigmoid_chart(link: str, all_three: bool) -> Chart:
    z = np.linspace(-_REACH, _REACH, 161)
    if not all_three:
        label = "log odds" if link == "logit" else "score"
        return Chart(
            "S-curve",
            label,
            "probability",
            [Series(z, LINKS[link].cdf(z))],
            (-_REACH, _REACH),
            (0, 1),
        )
    series = [
        Series(z, LINKS["logit"].cdf(z), "logistic"),
        Series(z, (1 + np.tanh(z)) / 2, "tanh"),
        Series(z, [(1 + math.erf(value)) / 2 for value in z], "erf"),
    ]
    return Chart("Sigmoids, scaled to 0–1", "z", "", series, (-_REACH, _REACH), (0, 1))


def place_on_curve(model: Model, explained: Explained) -> tuple[float, float, str]:
    """The score, its probability, and what that is the probability of."""
    classes, equation = model.recipe.outcome.classes, equation_of(explained)
    score, about = float(explained.linear[equation]), ""
    if model.family.cut_count:
        score, about = (
            score - float(model.estimates[model.family.cut_count - 1]),
            f"{classes[-1]} against lower",
        )
    elif len(classes) > 2:
        about = f"{classes[equation + 1]} against {classes[0]}"
    return score, float(model.family.link.cdf(np.array(score))), about


def equation_text(model: Model, equation: int) -> str:
    classes, family = model.recipe.outcome.classes, model.family
    size = (len(model.estimates) - family.cut_count) // family.equations
    own = slice(family.cut_count + equation * size, family.cut_count + (equation + 1) * size)
    terms = (
        f"{'−' if value < 0 else '+'}\u00a0{abs(value):.4g}" + (f"·{name}" if term else "")
        for value, (_, name), term in zip(
            model.estimates[own], model.names[own], model.parameter_terms[own], strict=True
        )
        if value
    )
    body = " ".join(islice(terms, _MOST_TERMS)).removeprefix("+\u00a0") or "0"
    if next(terms, None):
        body += " …"
    if family.cut_count:
        cuts = ", ".join(f"{value:.4g}" for value in model.estimates[: family.cut_count])
        rule = f"{family.link.name} P(class ≤ k) = cutpoint k − z"
        return f"{rule}, with cutpoints {cuts} and z = {body}"
    if family.name == "multinomial":
        return f"log(P({classes[equation + 1]}) / P({classes[0]})) = {body}"
    return f"z = {body}"
