"""Information values, and each variable's bins."""

from logit_engine.inference import Inference
from logit_engine.prepare.bin_edits import pools_of
from logit_engine.prepare.information import Information
from logit_engine.prepare.variables import MISSING_LEVEL, OTHER_LEVEL, Bins, Category
from logit_engine.results.model.overview import fitted_rows
from logit_engine.results.numbers import count, fixed, percent
from logit_engine.results.parts import (
    BARS,
    Bar,
    Cell,
    Chart,
    Col,
    Columns,
    Listing,
    Push,
    Series,
    tabulated,
)
from logit_engine.results.section import DATA, Json, Section
from logit_engine.support.wording import listed

_MOST_LEVELS_NAMED = 30
_ABOUT = (
    "The information value (IV) is how well a variable alone parts the events from the others. "
    "Under 0.02 it tells next to nothing. Over 0.5, make sure that it is known before the outcome."
)
_TRIAL = " * The model has the number itself. This is what its bins would tell."


def bin_names(analysis: Inference, category: Category) -> list[str]:
    """A pool's own name is cut short, and whoever scores by hand needs all its levels."""
    name, titles = category.name, analysis.titles
    return [
        listed(titles.each(name, pool), _MOST_LEVELS_NAMED, "or")
        if len(pool) > 1 and level != OTHER_LEVEL
        else titles.level(name, level)
        for level, pool in zip(category.levels, pools_of(category), strict=True)
    ]


def rate_text(rate: float) -> str:
    return f"{rate:.1%}"


def unseen_text(category: Category) -> str:
    """Where a value goes that no training row has."""
    if not category.binned:
        return ""
    gaps = ["missing value"] * (category.blank_level < 0)
    kinds = " or ".join(gaps + ["new level"] * (not isinstance(category, Bins)))
    if not kinds:
        return ""
    return f"A {kinds} counts as “{category.levels[category.unseen_level]}”."


def information_listing(analysis: Inference) -> Listing:
    ranked, titles = list(analysis.information.values()), analysis.titles
    most = max((each.value for each in ranked), default=0) or 1
    columns: Columns[Information] = [
        (Col("variable", "text"), lambda i: titles.variable(i.category.name) + " *" * i.is_trial),
        (Col("bins", spare=3), lambda i: (str(len(i.counts)), "muted")),
        (Col("IV", whole="information value"), lambda i: fixed(i.value)),
        (Col("strength", "label", 2), lambda i: (i.strength, "muted")),
        (BARS, lambda i: Bar(max(i.value, 0) / most)),
    ]
    note = _ABOUT + _TRIAL * any(each.is_trial for each in ranked)
    title = f"Information values · {fitted_rows(analysis)}"
    return tabulated(title, columns, ranked, note if ranked else "The model has no variables.")


def bins_listing(found: Information, names: list[str], title: str) -> Listing:
    """Its items are the places of the levels."""
    sizes, rates = found.counts.sum(axis=1).tolist(), found.rates.tolist()
    evidence, total = found.evidence.tolist(), sum(sizes)
    reach = max(1.0, *map(abs, evidence))

    def name(at: int) -> Cell:
        return names[at], "muted" * (found.category.levels[at] == MISSING_LEVEL)

    columns: Columns[int] = [
        (Col("bin", "text"), name),
        (Col("rows"), lambda at: count(sizes[at])),
        (Col("share", spare=3), lambda at: (percent(sizes[at] / total), "muted")),
        (Col("rate"), lambda at: rate_text(rates[at])),
        (Col("WoE"), lambda at: f"{evidence[at]:+z.2f}"),
        (Col("", "graphic", 2), lambda at: Push(evidence[at] / reach)),
    ]
    return tabulated(title, columns, in_order(found.category), unseen_text(found.category))


def in_order(category: Category) -> list[int]:
    """A number's bins from the lowest, whichever is the reference."""
    ranges = category.level_of if isinstance(category, Bins) else ()
    return list(dict.fromkeys([*ranges, *range(len(category.levels))]))


def rates_chart(found: Information, names: list[str], event: str) -> Chart:
    order = in_order(found.category)
    x, rates = list(range(len(order))), found.rates[order]
    known = [at for at in x if order[at] != found.category.blank_level]
    overall = float(found.counts[:, 1].sum() / found.counts.sum())
    series = [
        Series([-0.5, len(x) - 0.5], [overall] * 2, "all rows", "guide"),
        Series(known, rates[known], tone="accent"),
        Series(x, rates, kind="points", tone="accent"),
    ]
    return Chart(
        f"Rate of {event} by bin",
        "",
        "rate",
        series,
        (-0.5, len(x) - 0.5),
        (0, min(float(rates.max()) * 1.15, 1)),
        x_names=[names[at] for at in order],
    )


def _bins(found: Information) -> Json:
    category = found.category
    pools = pools_of(category)
    records = [
        {
            "bin": category.levels[at],
            "rows": found.counts[at].sum(),
            "events": found.counts[at, 1],
            "rate": found.rates[at],
            "woe": found.evidence[at],
        }
        | ({} if isinstance(category, Bins) else {"levels": pools[at]})
        for at in in_order(category)
    ]
    return {"cuts": category.cuts if isinstance(category, Bins) else None, "bins": records}


def _data(analysis: Inference) -> Json:
    found = analysis.information
    return {
        "information": {name: each.value for name, each in found.items()},
        "bins": {name: _bins(each) for name, each in found.items()},
    }


def _is_wanted(analysis: Inference) -> bool:
    return analysis.plan.learns_from_outcome or "information" in analysis.spec.show


SECTIONS = [Section("", DATA, _data, information_listing, when=_is_wanted)]
