"""The choices of Table 1."""

from logit_engine.analysis import Analysis
from logit_engine.rows.target import distinct_at_least
from logit_engine.spec.options import BY_SIDE, NO_GROUP
from logit_engine.stages.describer import MOST_GROUPS
from logit_engine.support.notices import Refusal
from logit_engine.support.wording import listed
from logit_engine.table.batches import at_the_ends
from logit_engine.table.columns import Kind
from logit_tui.explorer.prompts.pick import Choice, Pick
from logit_tui.explorer.state import edits
from logit_tui.explorer.state.workbench import Workbench
from logit_tui.views.columns import Standing, standings


def _groupings(analysis: Analysis) -> list[Choice]:
    choices: list[Choice] = []
    outer = at_the_ends(analysis.table)
    pooled = {*dict(analysis.choices.lump), *dict(analysis.choices.merge)}
    for each in standings(analysis):
        column = each.column
        if each.part == "target":
            choices.insert(0, Choice(each.name, None, "the target"))
        elif column.kind is Kind.NUMBER and (
            each.name not in outer or distinct_at_least(column) > MOST_GROUPS
        ):
            continue
        elif (
            each.is_tick_box or each.name in pooled or 2 <= len(column.levels.names) <= MOST_GROUPS
        ):
            choices.append(Choice(each.name, each.name, listed(column.levels.names, 4)))
    if analysis.spec.chooses_test_rows:
        choices.append(Choice("training and test rows", BY_SIDE))
    return [*choices, Choice("no groups", NO_GROUP)]


def choose_groups(bench: Workbench) -> None:
    choices = bench.need(_groupings, browsing=True)
    Pick("Table 1 by", choices, lambda by: bench.edit(bench.spec.but(by=by)), bench.spec.by).open()


def choose_form(bench: Workbench, column: Standing) -> None:
    name, spec = column.name, bench.spec
    if column.is_category or column.part == "target":
        raise Refusal(f"{name} is a category, so its levels are counted.")
    choices = [
        Choice("by the data", None, "a median if it is skewed, counts if it has few values"),
        Choice("mean (SD)", "mean"),
        Choice("median [Q1, Q3]", "median"),
        Choice("counts", "counts"),
    ]

    def choose(form: str | None) -> None:
        bench.edit(edits.with_pair(spec, "describe", name, form))

    Pick(f"{name} in Table 1", choices, choose, dict(spec.describe).get(name)).open()
