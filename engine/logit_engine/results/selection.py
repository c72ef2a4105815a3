"""A search for variables, finished or under way."""

from logit_engine.results.numbers import fixed, percent
from logit_engine.results.parts import Bar, Cell, Chart, Col, Listing, Series
from logit_engine.select.search import Search
from logit_engine.support.wording import counted


def steps_listing(search: Search, in_use: tuple[str, ...] | None = None) -> Listing:
    rows: list[list[Cell]] = []
    used = [
        at
        for at, step in enumerate(search.steps)
        if in_use is not None and set(step.variables) == set(in_use)
    ]
    for at, step in enumerate(search.steps):
        change = f"{step.criterion - search.steps[at - 1].criterion:+z,.2f}" if at else ""
        sign = ("✓", "accent") if used[-1:] == [at] else " "
        rows.append(
            [
                sign,
                step.action,
                str(len(step.variables)),
                fixed(step.criterion, 2),
                (change, "muted"),
            ]
        )
    columns = [
        Col(""),
        Col("step", "text"),
        Col("vars", spare=1),
        Col(search.criterion.upper()),
        Col("change"),
    ]
    title = f"{search.method.capitalize()} search · {counted(search.fits, 'model')}"
    return Listing(title, columns, rows, items=search.steps)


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
    return Listing("How often chosen", [Col("", "text"), Col(""), Col("", "graphic", 1)], rows)
