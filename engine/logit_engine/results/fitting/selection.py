"""A search for variables, finished or under way."""

from dataclasses import replace
from itertools import pairwise

from logit_engine.results.numbers import fixed, percent
from logit_engine.results.parts import (
    BARS,
    Bar,
    Cell,
    Chart,
    Col,
    Columns,
    Listing,
    Series,
    tabulated,
)
from logit_engine.results.section import ROUTE, Section
from logit_engine.select.search import Search
from logit_engine.support.wording import counted


def steps_listing(search: Search, in_use: tuple[str, ...] | None = None) -> Listing:
    steps = search.steps
    used = [at for at, s in enumerate(steps) if in_use is not None and {*s.variables} == {*in_use}]
    changes = ["", *(f"{b.criterion - a.criterion:+z,.2f}" for a, b in pairwise(steps))]
    columns: Columns[int] = [
        (Col(""), lambda at: ("✓", "accent") if used[-1:] == [at] else " "),
        (Col("step", "text"), lambda at: steps[at].action),
        (Col("vars", spare=1), lambda at: str(len(steps[at].variables))),
        (Col(search.criterion.upper()), lambda at: fixed(steps[at].criterion, 2)),
        (Col("change"), lambda at: (changes[at], "muted")),
    ]
    title = f"{search.method.capitalize()} search · {counted(search.fits, 'model')}"
    return replace(tabulated(title, columns, range(len(steps))), items=steps)


def criterion_chart(search: Search) -> Chart:
    steps, name = search.steps, search.criterion.upper()
    means = [step.mean for step in steps if step.mean is not None]
    values = [step.criterion for step in steps]
    series = [Series(range(len(steps)), values, "best" if means else "")]
    if means:
        series.append(Series(range(len(means)), means, "mean"))
    else:
        series.append(Series(range(len(steps)), values, kind="points", tone="accent"))
    return Chart(
        f"{name} along the search", "step", name, series, (0, max(len(steps) - 1, 1)), x_whole=True
    )


def shares_listing(search: Search) -> Listing:
    ranked = sorted(search.shares.items(), key=lambda pair: -pair[1])
    rows: list[list[Cell]] = [
        [name, percent(share), Bar(share, of_whole=True)] for name, share in ranked
    ]
    return Listing("How often chosen", [Col("", "text"), Col(""), BARS], rows)


SECTIONS = [
    Section(
        "selection",
        ROUTE,
        lambda a: a.search,
        lambda a: steps_listing(a.search, a.search.variables) if a.search else None,
        lambda a: criterion_chart(a.search) if a.search else None,
        when=lambda a: a.spec.select and a.spec.adopt is None,
    )
]
