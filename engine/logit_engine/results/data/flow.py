"""The flow of rows from the file to the fit, and the model as a formula."""

from collections.abc import Iterator

from logit_engine.expressions.formula_text import formula_text, is_named_by_formula, term_text
from logit_engine.expressions.writing import written
from logit_engine.inference import Inference
from logit_engine.prepare.variables import Spline, reads_numbers
from logit_engine.results.numbers import count
from logit_engine.results.parts import Cell, Col, Listing
from logit_engine.results.section import DATA, Section
from logit_engine.support.records import record
from logit_engine.support.wording import listed
from logit_engine.table.columns import Kind


@record
class FlowStep:
    step: str  # read, filtered, dropped, train or test
    reason: str
    rows: int


def flow_of(analysis: Inference) -> list[FlowStep]:
    """The rows that are read are the sum of all the others."""
    return [FlowStep(*step) for step in _steps(analysis)]


def _steps(analysis: Inference) -> Iterator[tuple[str, str, int]]:
    twin = bool(analysis.twin)
    shaping, tallies = analysis.shaped.shaping, analysis.shaped.tallies
    rows, lost, second = analysis.row_counts, analysis.division.lost, analysis.test_file
    yield "read", "", tallies.read - tallies.from_test_file
    if second:
        yield "read", "the test file", tallies.from_test_file
    if analysis.spec.distinct:
        yield "filtered", "the same as an earlier row", tallies.repeated
    for test in shaping.filters:
        yield "filtered", f"keeping {written(test)}", tallies.removed[test]
    # A row that lacks both its outcome and its weight counts for the first.
    if unusable := rows.dropped - rows.unscored - lost.lost:
        yield "dropped", f"no {listed(+lost.unusable, last='or')}", unusable
    if lost.lost:
        names = (name for name, _ in (+lost.costs).most_common())
        yield "dropped", f"missing {listed(names, 4, 'or')}", lost.lost
    if rows.unscored:
        yield (
            "dropped",
            f"test rows with a level that {'the twin' if twin else 'training'} never saw",
            rows.unscored,
        )
    yield "train", "the twin's" if twin else "", rows.train
    if rows.test:
        chosen = "the test file" if second else shaping.test and written(shaping.test)
        yield "test", chosen or "drawn at random" + ", to judge the twin" * twin, rows.test


def flow_listing(analysis: Inference) -> Listing:
    rows: list[list[Cell]] = []
    for each in flow_of(analysis):
        is_loss = each.step in ("filtered", "dropped")
        number = "−" * (is_loss and each.rows > 0) + count(each.rows)
        rows.append([each.step.capitalize(), (number, "muted" * is_loss), (each.reason, "muted")])
    if analysis.twin:
        rows.append(
            [
                "Fitted",
                count(analysis.row_counts.fitted),
                ("the model itself, on all of these", "muted"),
            ]
        )
    return Listing("Rows", [Col("", "text"), Col("rows"), Col("", "text")], rows, is_detail=True)


def formula_of(analysis: Inference) -> str:
    """Of the fitted model. With the same derived columns, `--formula` reads it back."""
    model, columns, shaping = analysis.acting, analysis.schema.columns, analysis.shaping
    computed = {s.name for s in shaping.derivations if is_named_by_formula(s.name, s.expression)}
    target = analysis.outcome.name
    texts = {target: term_text(target, False, 0, target in computed)}
    for name, variable in model.recipe.variables.items():
        factor = not reads_numbers(variable) and columns[name].kind is not Kind.CATEGORY
        spline = len(variable.terms) if isinstance(variable, Spline) else 0
        texts[name] = term_text(name, factor, spline, name in computed)
    recipe = model.recipe
    blocks = recipe.before_extraction.blocks if recipe.extraction else model.blocks
    terms, study = [block.parts for block in blocks], analysis.plan.study

    def text(name: str) -> str:
        return term_text(name, False, 0, name in computed)

    if recipe.offset:
        terms.append((recipe.offset.key,))
        texts[recipe.offset.key] = f"offset({text(recipe.offset.name)})"
    if study.trials and not study.are_shares:
        texts[target] = f"cbind({text(target)}, {text(study.trials)} - {text(target)})"
    return formula_text(target, terms, texts)


def derived_of(analysis: Inference) -> list[dict[str, str]]:
    steps = analysis.shaped.shaping.steps_for(analysis.plan.columns)[0]
    return [{"name": step.name, "expression": written(step.expression)} for step in steps]


SECTIONS = [
    Section(
        "",
        DATA,
        lambda a: {"flow": flow_of(a), "formula": formula_of(a), "derived": derived_of(a)},
    ),
    # Without a filter, the summary's first lines say as much.
    Section("", DATA, table=flow_listing, when=lambda a: a.spec.chooses_rows, reported="never"),
    Section("flow", DATA, table=flow_listing, view="Rows", reported="only"),
]
