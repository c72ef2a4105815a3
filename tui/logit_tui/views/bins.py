"""The variables by information value, and the bins of one, as the Prepare pane lists them."""

from logit_engine.analysis import Analysis
from logit_engine.prepare.variables import Bins
from logit_engine.results.model.sentences import event_text
from logit_engine.results.numbers import fixed
from logit_engine.results.parts import BARS, Bar, Cell, Chart, Col, Listing
from logit_engine.results.scorecards.bins import bin_names, bins_listing, rates_chart
from logit_engine.support.wording import counted
from logit_tui.views.columns import standings


def ranking_listing(analysis: Analysis) -> Listing:
    """Its items are Standings. Columns that were taken out come last, to be put back."""
    found, columns = analysis.information, {each.name: each for each in standings(analysis)}
    most = max((each.value for each in found.values()), default=0) or 1
    rows: list[list[Cell]] = [
        [
            ("✓", "accent"),
            analysis.titles.variable(name),
            (fixed(each.value), "muted" * (each.strength == "none")),
            Bar(max(each.value, 0) / most),
        ]
        for name, each in found.items()
    ]
    out = [each for each in columns.values() if each.part == "out" and not each.barred]
    rows += [[("·", "faint"), (each.name, "faint"), "", ""] for each in out]
    heads = [Col(""), Col("variable", "text"), Col("IV"), BARS]
    items = [*(columns[name] for name in found), *out]
    offered = len(analysis.base_recipe.variables)
    some = f" · the {len(found):,} likeliest of {offered:,}" * (len(found) < offered)
    return Listing(f"Information value{some}", heads, rows, "The model has no variables.", items)


def _is_by_hand(analysis: Analysis, name: str) -> bool:
    spec = analysis.choices
    return name in dict((*spec.cuts, *spec.merge, *spec.lump))


def own_bins_listing(analysis: Analysis, name: str) -> Listing:
    if not (found := analysis.information.get(name)):
        is_in = name in analysis.base_recipe.variables
        why = "one of too many to weigh" if is_in else "out of the model. Space puts it back"
        return Listing(name, [], [], f"{name} is {why}.")
    category, size = found.category, len(found.counts)
    how = f"{counted(size, 'bin')}, {'set by hand' if _is_by_hand(analysis, name) else 'learned'}"
    if found.is_trial or not category.binned:
        how = "if it were binned" if found.is_trial else f"{counted(size, 'level')}, not binned"
    return bins_listing(found, bin_names(analysis, category), f"{name} · {how}")


def own_chart(analysis: Analysis, name: str) -> Chart | None:
    if not (found := analysis.information.get(name)):
        return None
    return rates_chart(found, bin_names(analysis, found.category), event_text(analysis))


def levels_in_bin(analysis: Analysis, name: str, level: int | None) -> str:
    """Those of a pool, for which its line may have no room."""
    found = analysis.information.get(name)
    if not found or level is None or found.category.level_of.count(level) < 3:
        return ""
    return f"In this bin, {name} is {bin_names(analysis, found.category)[level]}."


def reading(analysis: Analysis, name: str) -> list[tuple[str, str]]:
    """What the focused variable tells, and what is amiss with its bins."""
    if not (found := analysis.information.get(name)):
        return []
    category, event = found.category, event_text(analysis)
    tells = {"none": "next to nothing", "weak": "a little", "medium": "a fair amount"}
    told = [(f"Alone, {name} tells {tells.get(found.strength, 'much')} about {event}. ", "")]
    own = list(dict.fromkeys(category.level_of))
    if category.binned:
        sizes, rates = found.counts.sum(axis=1), found.rates[own].tolist()
        if isinstance(category, Bins) and rates not in (sorted(rates), sorted(rates)[::-1]):
            told.append(("The rate both rises and falls. ", "warn"))
        if len(own) > 1 and sizes[own].min() < (1 - 1e-9) * analysis.spec.bin_size * sizes.sum():
            told.append(
                (f"A bin has under {100 * analysis.spec.bin_size:.3g}% of the rows. ", "warn")
            )
    if found.is_trial:
        return [*told, ("The model has the number itself: b bins it, and B bins all.", "muted")]
    note = own_bins_listing(analysis, name).note
    return [*told, (note or "Evidence (WoE) is above 0 where the event is rarer.", "muted")]
