"""The steps as one SELECT that SQLite, DuckDB and PostgreSQL all run.

SQL cannot leave columns out of a `*`, so the steps stand in a subquery, one for each output.
"""

import json
from collections.abc import Sequence
from typing import ClassVar

from logit_engine.scoring.code.nodes import (
    GUARDED,
    NO_NUMBER,
    NO_TEXT,
    Apply,
    Case,
    Cell,
    Literal,
    Lookup,
    Name,
    Node,
    Value,
    is_text,
)
from logit_engine.scoring.code.outputs import Script
from logit_engine.scoring.code.program import Output, Step, names_in
from logit_engine.scoring.code.sql_cells import reading_tables
from logit_engine.scoring.code.sql_guards import guarded
from logit_engine.scoring.code.writer import (
    SUM,
    TEST,
    WHOLE,
    WIDTH,
    Text,
    Writer,
    indented,
    remark_lines,
)
from logit_engine.support.notices import Fix, Refusal
from logit_engine.table.databases.database import quoted_name

# Of the ways to keep a planner from writing each step into the next, the one that all three know.
_FENCE = "LIMIT 9999 OFFSET 0"
_MOST_CELLS, _MOST_COLUMNS, _STEPS_AT_ONCE = 1000, 1500, 300  # a PostgreSQL row has 1,664 columns
_MODEL = "-- The model itself. The bounds on sizes keep PostgreSQL from stopping at an overflow.\n"
_HEAD = """\
It runs on SQLite 3.38, DuckDB and PostgreSQL 12 or later. `input` is the table or view to score. \
The result is NULL where a row cannot be scored. Each LIMIT … OFFSET drops no row: it makes the \
database compute a step once."""


def sql_of(script: Script) -> str:
    head = [
        *remark_lines(" ".join(["A model from logit-tui.", *script.about]), "--"),
        "--",
        *remark_lines(_HEAD, "--"),
    ]
    columns = [_Sql().column(script, output) for output in script.outputs]
    order = "-- The rows keep their own order.\nORDER BY row_number() OVER ()"
    return "\n".join([*head, "SELECT input.*, " + ", ".join(columns), "FROM input", order, ""])


class _Sql(Writer):
    WORDS: ClassVar[dict[str, str]] = {
        **{"==": "=", "!=": "<>", "and": "AND", "or": "OR", "ceiling": "ceil"},
        **{f"plain_{name}": name for name in ("exp", "sqrt", "power")},
    }

    def column(self, script: Script, output: Output) -> str:
        steps = script.program.leading_to([output.value])
        cells = [step for step in steps if isinstance(step.value, Cell)]
        if len(cells) > _MOST_CELLS:
            raise Refusal(
                f"The .sql export reads up to {_MOST_CELLS:,} columns, and a category of numbers "
                "counts twice. Use fewer, or write a .py file.",
                Fix.choose("use"),
            )
        tables = ["step_0 AS (SELECT 0 AS unread)"]
        if cells:
            tables = reading_tables(cells, self.literal, script.blanks, script.markers, _FENCE)
        stages, held = _stages(steps[len(cells) :]), [step.name for step in cells]
        for at, stage in enumerate(stages):
            kept = ["*"]
            if len(held) + len(stage) > _MOST_COLUMNS:
                later = [output.value, *(step.value for own in stages[at + 1 :] for step in own)]
                needed = set().union(*map(names_in, later))
                held = [name for name in held if name in needed]
                kept = ["unread", *held]
            held += [step.name for step in stage]
            selected = indented(",\n".join(map(self._selected, stage)), 4)
            body = f"  SELECT {', '.join(kept)},\n{selected}\n  FROM step_{at} {_FENCE}"
            tables.append(_MODEL * (at == 0) + f"step_{at + 1} AS (\n{body}\n)")
        value = self._as_double(output.value)
        value = f"CAST({self.text(output.value)} AS INTEGER)" if output.is_whole else value
        final = f"SELECT {indented(value, 2).lstrip()}\nFROM step_{len(stages)} WHERE unread = 0"
        query = "\n".join(["WITH", ",\n".join(tables), final])
        name = quoted_name(output.name) if output.level is not None else output.name
        return f"(\n{indented(query, 2)}\n) AS {name}"

    def _selected(self, step: Step) -> str:
        value = self.text(step.value) if is_text(step.value) else self._as_double(step.value)
        return "\n".join([*remark_lines(step.remark, "--", WIDTH - 6), f"{value} AS {step.name}"])

    def _as_double(self, node: Node) -> str:
        """Literals alone would be exact decimals, and round otherwise."""
        return (
            self.text(node) if _is_double(node) else f"CAST({self.text(node)} AS DOUBLE PRECISION)"
        )

    def literal(self, value: Value) -> str:
        if isinstance(value, str) and not value.isprintable():
            return f"(json({self.literal(json.dumps([value]))}) ->> 0)"
        if isinstance(value, str):
            return "'" + value.replace("'", "''") + "'"
        if value is None or value != value:
            return f"CAST(NULL AS {'TEXT' if value is None else 'DOUBLE PRECISION'})"
        # Without a point SQLite divides in whole numbers, and without an exponent DuckDB reads a
        # decimal, which has too few digits.
        text = repr(float(value) + 0)
        return f"{text}e0" if "e" not in text and (value % 1 or abs(value) > 1e6) else text

    def special(self, node: Node) -> Text | None:
        match node:
            case Case(branches, otherwise):
                whens = [(self.text(test), value) for test, value in branches]
                return self._case("", whens, otherwise), WHOLE
            case Lookup((key,), table, otherwise):
                whens = [(self.literal(own), Literal(value)) for (own,), value in table.items()]
                return self._case(f" {self.text(key)}", whens, otherwise), WHOLE
            case Lookup(keys, table, otherwise):
                tests = (" AND ".join(map(self._equal, keys, own)) for own in table)
                whens = list(zip(tests, map(Literal, table.values()), strict=True))
                return self._case("", whens, otherwise), WHOLE
            case Apply(function, arguments) if function in (*GUARDED, "usable"):
                return self.ranked(guarded(function, *arguments))
            case Apply("in" | "not in" as word, (value, *others)):
                return f"{self.text(value, SUM)} {word.upper()} ({self.listed(others)})", TEST
            case Apply("missing" | "present" as word, (value,)):
                return f"{self.text(value, SUM)} IS{' NOT' * (word == 'present')} NULL", TEST
            case Apply("key", (value,)):
                return f"rtrim(lower({self.text(value)}), '.')", WHOLE
            case Apply("squeezed", (value,)):
                return f"replace(replace(lower({self.text(value)}), ' ', ''), '_', '')", WHOLE
            case Apply("no_limit", (value,)):
                return f"ltrim({self.text(value)}, '<>=≤≥') = {self.text(value)}", TEST
        return None

    def _equal(self, key: Node, value: Value) -> str:
        return f"{self.text(key)} = {self.literal(value)}"

    def _case(self, key: str, whens: Sequence[tuple[str, Node]], otherwise: Node) -> str:
        gaps = (NO_NUMBER, NO_TEXT)
        parts = [f"WHEN {a} THEN {'NULL' if b in gaps else self.text(b)}" for a, b in whens]
        parts += [] if otherwise in gaps else [f"ELSE {self.text(otherwise)}"]
        line = f"CASE{key} {' '.join(parts)} END"
        if len(line) < WIDTH - 25 and "\n" not in line:
            return line
        return "\n".join([f"CASE{key}", *(indented(part, 2) for part in parts), "END"])


def _is_double(node: Node) -> bool:
    match node:
        case Case(branches, otherwise):
            return any(map(_is_double, [otherwise, *(value for _, value in branches)]))
        case Lookup():
            return _is_double(node.otherwise)
    return isinstance(node, Name) or any(map(_is_double, node.parts))


def _stages(steps: Sequence[Step]) -> list[list[Step]]:
    """Each step as early as it can be, but for a wide model only so many at once."""
    stages: list[list[Step]] = []
    places, earliest = dict[str, int](), 0
    for count, step in enumerate(steps):
        earliest = earliest if count % _STEPS_AT_ONCE else len(stages)
        place = max([earliest, *(places.get(name, -1) + 1 for name in names_in(step.value))])
        stages += [[]] if place == len(stages) else []
        stages[place].append(step)
        places[step.name] = place
    return stages
