"""The steps as one SELECT that SQLite, DuckDB and PostgreSQL all run.

SQL cannot leave columns out of a `*`, so the steps stand in a subquery, one for each output.
Reading any cell as `predict` does is slow, so it is kept for the rows that a quick reading leaves.
"""

import json
from collections import Counter, defaultdict
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import replace
from typing import ClassVar

from logit_engine.scoring.code.columns import PlainCells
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
    Sum,
    Value,
    is_text,
)
from logit_engine.scoring.code.outputs import Script, script_of
from logit_engine.scoring.code.program import Output, Step, names_in
from logit_engine.scoring.code.sql_cells import reading_tables
from logit_engine.scoring.code.sql_guards import guarded
from logit_engine.scoring.code.sql_plain import are_plain, plain_tables
from logit_engine.scoring.code.writer import (
    SUM,
    TEST,
    WHOLE,
    WIDTH,
    Text,
    Writer,
    indented,
    packed,
    remark_lines,
)
from logit_engine.scoring.predictor import Predictor
from logit_engine.support.notices import Fix, Refusal
from logit_engine.table.databases.database import quoted_name

# Of the ways to keep a planner from writing each step into the next, the one that all three know.
_FENCE = "LIMIT 9999 OFFSET 0"
_MOST_CELLS, _MOST_COLUMNS, _STEPS_AT_ONCE = 1000, 1500, 300  # a PostgreSQL row has 1,664 columns
_FIRST_SHOWN = 3  # the last stages, which have the model's sum, stand above those that lead to them
_HEAD = """\
It runs on SQLite 3.38, DuckDB and PostgreSQL 12 or later. `input` is the table or view to score. \
The result is NULL where a row cannot be scored."""
_TRICKS = """\
Each LIMIT … OFFSET drops no row: it makes the database compute a step once. Bounds on sizes keep \
PostgreSQL from stopping at an overflow. '1' <> 1 holds only in SQLite, where a number must be \
taken as it is stored, since its text lacks digits."""
_PLAIN = "-- For a row whose numbers are plain digits, and whose levels are spelled as in training."
_OTHERS = "-- The same for any other row, as with ' YES', '$1,200' or a level that is new."


def sql_of(predictor: Predictor) -> str:
    script, plain = script_of(predictor), script_of(predictor, PlainCells)
    paragraphs = (" ".join(["A model from logit-tui.", *script.about]), _HEAD, _TRICKS)
    head = "\n--\n".join("\n".join(remark_lines(text, "--")) for text in paragraphs)
    columns = []
    # A scorecard's points are what people look for.
    for output, quick in sorted(
        zip(script.outputs, plain.outputs, strict=True), key=lambda pair: not pair[0].is_whole
    ):
        value = f"(\n{indented(_Sql(is_plain=False).query(script, output), 2)}\n)"
        steps = plain.program.leading_to([quick.value])
        if steps and are_plain(steps):
            first = indented(f"{_PLAIN}\n{_Sql(is_plain=True).query(plain, quick)}", 2)
            value = f"coalesce((\n{first}\n), (\n  {_OTHERS}{value[1:]})"
        name = quoted_name(output.name) if output.level is not None else output.name
        columns.append(f"{value} AS {name}")
    order = "-- The rows keep their own order.\nORDER BY row_number() OVER ()"
    return "\n".join([head, "SELECT input.*, " + ", ".join(columns), "FROM input", order, ""])


class _Sql(Writer):
    WORDS: ClassVar[dict[str, str]] = {
        **{"==": "=", "!=": "<>", "and": "AND", "or": "OR", "ceiling": "ceil"},
        **{f"plain_{name}": name for name in ("exp", "sqrt", "power")},
    }

    def __init__(self, is_plain: bool) -> None:
        self._is_plain = is_plain

    def query(self, script: Script, output: Output) -> str:
        steps = script.program.leading_to([output.value])
        cells = [step for step in steps if isinstance(step.value, Cell)]
        if len(cells) > _MOST_CELLS:
            raise Refusal(
                f"The .sql export reads up to {_MOST_CELLS:,} columns, and a category of numbers "
                "counts twice. Use fewer, or write a .py file.",
                Fix.choose("use"),
            )
        if not cells:
            tables = ["step_0 AS (SELECT 0 AS nothing_read)"]
        elif self._is_plain:
            tables = plain_tables(script, cells, self.literal, _FENCE)
        else:
            tables = reading_tables(cells, self.literal, script.blanks, script.markers, _FENCE)
        *steps, result = _with_terms_in_sums([*steps[len(cells) :], Step("", output.value)])
        selects = list(self._selects(_stages(steps), [step.name for step in cells], result.value))
        early = selects[:-_FIRST_SHOWN]
        for at, select in enumerate(early):
            body = indented(f"{select}\nFROM step_{at} {_FENCE}", 2)
            tables.append(f"step_{at + 1} AS (\n{body}\n)")
        last = f"SELECT * FROM step_{len(early)}"
        source = "(\n" + indented("\n".join(["WITH", ",\n".join(tables), last]), 2) + "\n)"
        for select in selects[len(early) :]:
            source = f"({select}\nFROM {source} AS steps {_FENCE})"
        value = self._as_double(result.value)
        value = f"CAST({self.text(result.value)} AS INTEGER)" if output.is_whole else value
        return f"SELECT {indented(value, 2).lstrip()}\nFROM {source} AS steps"

    def _selects(self, stages: list[list[Step]], held: list[str], result: Node) -> Iterator[str]:
        for at, stage in enumerate(stages):
            kept = ["*"]
            if len(held) + len(stage) > _MOST_COLUMNS:
                later = [result, *(step.value for own in stages[at + 1 :] for step in own)]
                needed = set().union(*map(names_in, later))
                kept = held = [name for name in held if name in needed]
            held = [*held, *(step.name for step in stage)]
            selected = indented(",\n".join(map(self._selected, stage)), 2)
            yield f"SELECT{''.join(f' {name},' for name in kept)}\n{selected}"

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
        if isinstance(value, int):
            return str(value)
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
                return self._looked_up(self.text(key, SUM), table, otherwise), WHOLE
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

    def _looked_up(self, key: str, table: Mapping[tuple[Value, ...], Value], other: Node) -> str:
        pools = defaultdict[Value, list[str]](list)
        for (own,), value in table.items():
            pools[value].append(self.literal(own))
        if len(pools) == len(table) or not key.isidentifier():
            whens = [(self.literal(own), Literal(value)) for (own,), value in table.items()]
            return self._case(f" {key}", whens, other)
        tests = (
            f"{key} IN ({packed(pool, ', ', len(key))})" if pool[1:] else f"{key} = {pool[0]}"
            for pool in pools.values()
        )
        return self._case("", list(zip(tests, map(Literal, pools), strict=True)), other)

    def _equal(self, key: Node, value: Value) -> str:
        return f"{self.text(key)} = {self.literal(value)}"

    def _case(self, key: str, whens: Sequence[tuple[str, Node]], otherwise: Node) -> str:
        gaps = (NO_NUMBER, NO_TEXT)
        parts = [f"WHEN {a} THEN {'NULL' if b in gaps else self.text(b)}" for a, b in whens]
        parts += [] if otherwise in gaps else [f"ELSE {self.text(otherwise)}"]
        line = f"CASE{key} {' '.join(parts)} END"
        if len(line) < WIDTH - 25 and "\n" not in line:
            return line
        if not self._is_plain:  # the plain form is the one that is read
            return packed([f"CASE{key}", *parts, "END"], " ")
        return "\n".join([f"CASE{key}", *(indented(part, 2) for part in parts), "END"])


def _is_double(node: Node) -> bool:
    match node:
        case Case(branches, otherwise):
            return any(map(_is_double, [otherwise, *(value for _, value in branches)]))
        case Lookup():
            return _is_double(node.otherwise)
    return isinstance(node, Name) or any(map(_is_double, node.parts))


def _with_terms_in_sums(steps: list[Step]) -> list[Step]:
    """A choice that only one sum uses is written in its place there, as a person would."""
    uses = Counter(own.name for step in steps for own in step.value.walk() if isinstance(own, Name))
    found: dict[str, Step] = {}

    def written(term: Node) -> Node:
        own = found.get(term.name) if isinstance(term, Name) and uses[term.name] == 1 else None
        return found.pop(own.name).value if own and isinstance(own.value, Case | Lookup) else term

    for step in steps:
        if isinstance(step.value, Sum):
            step = replace(step, value=Sum(tuple(map(written, step.value.terms))))
        found[step.name] = step
    return list(found.values())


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
