"""The quick way to read a row in SQL: its numbers are digits, and its levels spelled as trained."""

from collections.abc import Callable, Sequence

from logit_engine.scoring.code.nodes import Cell, CellKind, Value
from logit_engine.scoring.code.outputs import Script
from logit_engine.scoring.code.program import Step
from logit_engine.scoring.code.sql_cells import DIGITS, MEASURED, TIMED, column_of
from logit_engine.scoring.code.writer import indented, packed

_NOES, _YESES = ("0", "0.0", "false"), ("1", "1.0", "true")
_TESTS_AT_ONCE = 100  # as a database limits the depth of an expression


def are_plain(steps: Sequence[Step]) -> bool:
    return not any(isinstance(own.value, Cell) and own.value.kind in TIMED for own in steps)


def plain_tables(
    script: Script, steps: Sequence[Step], literal: Callable[[Value], str], fence: str
) -> list[str]:
    """The last is `step_0`, with a column for each step. It has no row if a cell is not plain."""
    cells = {step.name: step.value for step in steps if isinstance(step.value, Cell)}
    texts = {
        own.column: script.program.name_of(Cell(own.column, CellKind.TEXT))
        for own in cells.values()
    }

    def among(text: str, values: Sequence[str]) -> str:
        return f"{text} IN ({packed(list(map(literal, values)), ', ', len(text))})"

    tests, values = [], []
    for name, cell in cells.items():
        text, spellings = texts[cell.column], script.spellings.get(cell.column)
        if cell.kind in MEASURED:
            tests.append(_is_decimal(text))
            stored = f"CAST(CAST({column_of(cell.column)} AS NUMERIC) AS DOUBLE PRECISION)"
            values.append(
                f"CASE WHEN '1' <> 1 AND {text} <> ''\n  THEN {stored}\n"
                f"  ELSE CAST({text} AS DOUBLE PRECISION) END AS {name}"
            )
        elif cell.kind is not CellKind.TEXT:
            tests.append(among(text, _NOES + _YESES))
            value = f"CASE WHEN {among(text, _YESES)} THEN 1 WHEN {text} <> '' THEN 0 END"
            values.append(f"CAST({value}\n  AS DOUBLE PRECISION) AS {name}")
        elif spellings is not None:
            tests.append(among(text, spellings) if spellings else f"{text} IS NULL")
    read = (f"nullif(CAST({column_of(own)} AS TEXT), '') AS {name}" for own, name in texts.items())
    groups = (tests[at : at + _TESTS_AT_ONCE] for at in range(0, len(tests), _TESTS_AT_ONCE))
    where = " AND ".join(
        "(\n" + indented(" AND\n".join(group), 2) + "\n) IS NOT FALSE" for group in groups
    )
    # PostgreSQL's rows have room for a wide model's numbers, but not for their texts as well.
    kept = [name for name, cell in cells.items() if cell.kind is CellKind.TEXT]
    selected = [packed(kept, ", "), *values] if kept else values
    bodies = {
        "texts": "SELECT\n" + indented(",\n".join(read), 2) + f"\n{fence}",
        "plain": f"SELECT * FROM texts WHERE {where} {fence}",
        "step_0": "SELECT\n" + indented(",\n".join(selected), 2) + f"\nFROM plain {fence}",
    }
    return [f"{name} AS (\n{indented(body, 2)}\n)" for name, body in bodies.items()]


def _is_decimal(text: str) -> str:
    tests = [
        f"trim(ltrim({text}, '-'), {DIGITS}) IN ('', '.')",
        f"rtrim({text}, '-.') <> ''",
        f"{text} NOT LIKE '--%'",
        f"length({text}) < 300",
    ]
    return packed(tests, " AND ")
