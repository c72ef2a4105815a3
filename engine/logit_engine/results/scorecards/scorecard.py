"""The scorecard's points."""

from dataclasses import asdict

from logit_engine.inference import Inference
from logit_engine.prepare.variables import Bins
from logit_engine.results.model.overview import fitted_rows
from logit_engine.results.model.sentences import event_text
from logit_engine.results.numbers import brief, count
from logit_engine.results.parts import (
    BARS,
    Bar,
    Cell,
    Col,
    Listing,
    heading,
    level,
)
from logit_engine.results.scorecards.bins import bin_names, in_order, rate_text
from logit_engine.results.section import MODEL, Json, Section
from logit_engine.scoring.scorecard import Scale


def scale_text(scale: Scale, event: str) -> str:
    return (
        f"{brief(scale.points)} points are odds of {brief(scale.odds)} to 1 against {event}, and "
        f"each {brief(scale.doubling)} more double them."
    )


def _telling(analysis: Inference) -> list[str]:
    """The variables that can move a score, those that can move it most first."""
    points = analysis.scorecard.points
    return sorted((name for name in points if any(points[name])), key=lambda n: -max(points[n]))


def points_listing(analysis: Inference) -> Listing:
    """Its items are the variables' names."""
    card, names = analysis.scorecard, _telling(analysis)
    most = max((max(card.points[name]) for name in names), default=1)
    rows: list[list[Cell]] = [[heading("Base points"), "", "", "", (str(card.base), "strong"), ""]]
    items: list[str | None] = [None]
    for name in names:
        found = analysis.information[name]
        category, labels = found.category, bin_names(analysis, found.category)
        rows.append([heading(analysis.titles.variable(name)), *[""] * 5])
        for at in in_order(category):
            points, is_number = card.points[name][at], isinstance(category, Bins)
            takes = at == category.missing_level != category.blank_level
            takes |= at == category.unseen_level and not is_number
            rows.append(
                [
                    level(labels[at] + " †" * takes),
                    (count(found.counts[at].sum()), "muted"),
                    rate_text(found.rates[at]),
                    f"{found.evidence[at]:+z.2f}",
                    (str(points), "strong"),
                    Bar(points / most),
                ]
            )
        items += [name] * (1 + len(labels))
    note = f"{scale_text(card.scale, event_text(analysis))} Scores run up to {card.most}."
    if any(analysis.information[name].category.unseen_level >= 0 for name in names):
        note += " †\u00a0Also takes what training never saw."
    columns = [Col("bin", "text"), Col("rows", spare=3), Col("rate", spare=2), Col("WoE", spare=4)]
    title = f"Scorecard · {fitted_rows(analysis)}"
    return Listing(title, [*columns, Col("points"), BARS], rows, note, items, is_main=True)


def point_records(analysis: Inference) -> list[Json]:
    records = []
    for name, points in analysis.scorecard.points.items():
        found = analysis.information[name]
        records += [
            {
                "variable": name,
                "bin": found.category.levels[at],
                "rows": float(found.counts[at].sum()),
                "rate": float(found.rates[at]),
                "woe": float(found.evidence[at]),
                "points": points[at],
            }
            for at in in_order(found.category)
        ]
    return records


def _data(analysis: Inference) -> Json:
    card, counts = analysis.scorecard, analysis.score_counts
    data = {
        "scale": asdict(card.scale),
        "base": card.base,
        "points": point_records(analysis),
        "bands": [band._asdict() for band in counts.bands],
        "ks": counts.roc.ks,
        "gini": counts.roc.gini,
    }
    return {"scorecard": data}


def is_asked(analysis: Inference) -> bool:
    return analysis.spec.asks_for_points


def is_scorecard(analysis: Inference) -> bool:
    """A report has the points whether they were asked for or came with the evidence."""
    return analysis.is_scorecard


SECTIONS = [
    Section("", MODEL, _data, points_listing, view="Scorecard", when=is_asked, reported="never"),
    Section("", MODEL, table=points_listing, when=is_scorecard, reported="only"),
]
