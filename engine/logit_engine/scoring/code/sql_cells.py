"""How SQL reads a row's cells, whatever types their columns have.

SQL has no functions of its own. So that the rules stand there once, the cells become the rows of
a small table, and then columns again. The three databases share no regular expressions.
"""

import re
from collections.abc import Callable, Sequence

from logit_engine.scoring.code.nodes import Cell, CellKind, Value
from logit_engine.scoring.code.program import Step
from logit_engine.support.notices import Refusal
from logit_engine.table.databases.database import quoted_name

MEASURED = (CellKind.NUMBER, CellKind.AMOUNT, CellKind.QUANTITY)
TIMED = (CellKind.DATE, CellKind.DAY_FIRST, CellKind.DURATION)
_CONTROLS = re.compile("[\x00-\x1f\x7f-\x9f\u202a-\u202e\u2066-\u2069]")
DIGITS = "'0123456789'"

_TEXTS = r"""spaced AS (
  SELECT name, kind, stored, trim(replace(replace(replace(replace(replace(replace(replace(raw,
    json('["\t"]') ->> 0, ' '), json('["\r"]') ->> 0, ' '), json('["\n"]') ->> 0, ' '),
    json('["\u00a0"]') ->> 0, ' '), '    ', ' '), '  ', ' '), '  ', ' ')) AS tidy
  FROM cells {fence}
),
texts AS (
  SELECT name, kind, stored, CASE WHEN tidy NOT IN (
    {blanks}
  ) THEN tidy END AS cell,
    trim(replace(lower(tidy), '−', '-'), ' $€£¥₩%<>=≤≥') AS bare
  FROM spaced {fence}
)"""
_NUMBERS = """\
-- Numbers, also as $1,200.50, 42%, <0.01 or 0,5. Only a text that is surely one is cast.
numerals AS (
  SELECT *, CASE
    WHEN cell IS NULL THEN NULL
    WHEN kind IN ('zero_or_one', 'code') AND bare = 'true' THEN '1'
    WHEN kind IN ('zero_or_one', 'code') AND bare = 'false' THEN '0'
    WHEN bare NOT LIKE '%,%' THEN bare
    WHEN bare LIKE '%,___.%' OR bare LIKE '%,___,___' THEN replace(bare, ',', '')
    WHEN bare LIKE '%.___,%' THEN replace(replace(bare, '.', ''), ',', '.')
    WHEN kind = 'number' OR bare NOT LIKE '%_,___' OR ltrim(bare, '+-') LIKE '0,%'
      OR ltrim(bare, '+-') LIKE '____%,___' THEN replace(bare, ',', '.')
    WHEN kind <> 'quantity' THEN replace(bare, ',', '')
  END AS numeral
  FROM texts {fence}
),
exponents AS (
  SELECT *, ltrim(ltrim(ltrim(ltrim(numeral, '+-'), {digits}), '.'), {digits}) AS exponent
  FROM numerals {fence}
),
numbers AS (
  SELECT name, kind, cell, CASE
    WHEN substr(ltrim(ltrim(numeral, '+-'), '.'), 1, 1) NOT BETWEEN '0' AND '9'
      OR length(ltrim(numeral, '+-')) < length(numeral) - 1 OR numeral LIKE '%..%'
      OR length(numeral) > 300 THEN NULL
    WHEN exponent <> '' AND (rtrim(exponent, {digits}) NOT IN ('e', 'e+', 'e-')
      OR ltrim(exponent, 'e+-') = '') THEN NULL
    WHEN CAST('0' || ltrim(exponent, 'e+-') AS DOUBLE PRECISION) <= 305
      THEN CASE WHEN numeral = cell AND stored IS NOT NULL THEN CAST(stored AS DOUBLE PRECISION)
        ELSE CAST(numeral AS DOUBLE PRECISION) END
  END AS value
  FROM exponents {fence}
)"""
_TIMES = """\
-- Dates, times and durations, each first put in the form 2020-01-31 23:59:59+01.
stamps AS (
  SELECT *, CASE
    WHEN kind NOT IN ('date', 'day_first', 'duration') THEN NULL
    WHEN kind = 'duration' OR ltrim(cell, {digits}) LIKE ':%'
      THEN '1970-01-01 ' || CASE WHEN cell LIKE '% day%'
        THEN ltrim(ltrim(cell, {digits}), ' days,') ELSE cell END
    WHEN value BETWEEN 19000101 AND 21001231
      THEN substr(cell, 1, 4) || '-' || substr(cell, 5, 2) || '-' || substr(cell, 7, 2)
    WHEN cell LIKE '__.__.____%'
      OR kind = 'day_first' AND replace(cell, '/', '-') LIKE '__-__-____%'
      THEN substr(cell, 7, 4) || '-' || substr(cell, 4, 2) || '-' || substr(cell, 1, 2)
        || substr(cell, 11)
    WHEN replace(cell, '/', '-') LIKE '__-__-____%'
      THEN substr(cell, 7, 4) || '-' || substr(cell, 1, 2) || '-' || substr(cell, 4, 2)
        || substr(cell, 11)
    ELSE replace(cell, '/', '-')
  END AS stamp
  FROM numbers {fence}
),
clocks AS (
  SELECT *, ltrim(substr(stamp, 12), {digits}) AS past_hours,
    replace(ltrim(substr(stamp, 12), '0123456789:. Z'), ':', '') AS zone
  FROM stamps {fence}
),
pieces AS (
  SELECT *, substr(stamp, 1, 4) AS yyyy, substr(stamp, 6, 2) AS mm, substr(stamp, 9, 2) AS dd,
    substr(stamp, 12, length(substr(stamp, 12)) - length(past_hours)) AS hh,
    substr(past_hours, 2, 2) AS mi,
    substr(substr(past_hours, 1, length(past_hours) - length(ltrim(past_hours, '0123456789:.'))), 5)
      AS ss,
    CASE WHEN cell LIKE '% day%'
      THEN substr(cell, 1, length(cell) - length(ltrim(cell, {digits}))) ELSE '' END AS days
  FROM clocks {fence}
),
sound AS (
  SELECT *, CASE WHEN stamp LIKE '____-__-__%' AND length(stamp) + length(days) < 50
    AND (length(stamp) = 10 OR past_hours LIKE ':__%')
    AND ltrim(yyyy || mm || dd || hh || mi || substr(zone, 2), {digits}) = ''
    AND trim(ss, {digits}) IN ('', '.') AND substr(zone, 1, 1) IN ('', '+', '-') THEN '0'
  END AS zero
  FROM pieces {fence}
),
calendar AS (
  SELECT name, kind, cell, value,
    CAST(zero || yyyy AS DOUBLE PRECISION) AS y, CAST(zero || mm AS DOUBLE PRECISION) AS m,
    CAST(zero || dd AS DOUBLE PRECISION) AS d,
    86400 * CAST(zero || days AS DOUBLE PRECISION) + 3600 * CAST(zero || hh AS DOUBLE PRECISION)
    + 60 * CAST(zero || mi AS DOUBLE PRECISION) + CAST(zero || ss AS DOUBLE PRECISION)
    - CASE WHEN zone LIKE '-%' THEN -60 ELSE 60 END * (
      60 * CAST(zero || substr(zone, 2, 2) AS DOUBLE PRECISION)
      + CAST(zero || substr(zone, 4, 2) AS DOUBLE PRECISION)) AS seconds
  FROM sound {fence}
),
-- Dates count days from 1970. Years are taken to begin in March, so that a leap day comes last.
times AS (
  SELECT name, kind, cell, CASE
    WHEN kind NOT IN ('date', 'day_first', 'duration') THEN value
    WHEN kind = 'duration' AND value IS NOT NULL THEN value
    WHEN value > 10000 AND value < 60000 THEN value - 25569
    WHEN m BETWEEN 1 AND 12 AND d BETWEEN 1 AND CASE WHEN m IN (4, 6, 9, 11) THEN 30
      WHEN m <> 2 THEN 31 WHEN y = 400 * floor(y / 400) THEN 29
      WHEN y = 100 * floor(y / 100) THEN 28 WHEN y = 4 * floor(y / 4) THEN 29 ELSE 28 END
      THEN (seconds + 86400 * (365 * (y + shift) + floor((y + shift) / 4) - floor((y + shift) / 100)
        + floor((y + shift) / 400) + floor((153 * (m - 3 - 12 * shift) + 2) / 5) + d - 719469)
      ) / 86400
  END AS value
  FROM (SELECT *, floor((m - 3) / 12) AS shift FROM calendar) AS shifted {fence}
)"""
_UNREAD = """count(CASE WHEN kind NOT IN ('text', 'code') AND value IS NULL{known} AND (
      cell LIKE '%0%' OR cell LIKE '%1%' OR cell LIKE '%2%' OR cell LIKE '%3%' OR cell LIKE '%4%' OR
      cell LIKE '%5%' OR cell LIKE '%6%' OR cell LIKE '%7%' OR cell LIKE '%8%' OR cell LIKE '%9%'
    ) THEN 1 END)"""


def reading_tables(
    steps: Sequence[Step],
    literal: Callable[[Value], str],
    blanks: Sequence[str],
    markers: Sequence[str],
    fence: str,
) -> list[str]:
    """The last is `step_0`, with a column for each step. It has no row if a cell is unread."""
    cells = {step.name: step.value for step in steps if isinstance(step.value, Cell)}
    # A cell that is read as a number has its text too.
    owners = {cell.column: name for name, cell in cells.items() if cell.kind is CellKind.TEXT}
    owners |= {own.column: name for name, own in cells.items() if own.kind is not CellKind.TEXT}
    rows = {name: cells[name] for name in cells if cells[name].kind is not CellKind.TEXT}
    rows |= {name: cells[name] for name in owners.values()}
    kinds = {cell.kind for cell in cells.values()}
    has_numbers, has_times = kinds != {CellKind.TEXT}, not kinds.isdisjoint(TIMED)
    templates = [_TEXTS, *[_NUMBERS] * has_numbers, *[_TIMES] * has_times]
    gaps = {"fence": fence, "digits": DIGITS, "blanks": _rows_of(blanks, literal)}
    columns = [
        f"max(CASE WHEN name = '{owners[cell.column]}' THEN cell END) AS {name}"
        if cell.kind is CellKind.TEXT
        else f"max(CASE WHEN name = '{name}' THEN value END) AS {name}"
        for name, cell in cells.items()
    ]
    having = ""
    if has_numbers:
        known = f" AND cell NOT IN ({', '.join(map(literal, markers))})" * bool(markers)
        having = f"\n  HAVING {_UNREAD.format(known=known)} = 0"
    selected = ",\n    ".join(columns)
    source = "times" if has_times else "numbers" if has_numbers else "texts"
    values = ",\n  ".join(_row(name, cell) for name, cell in rows.items())
    return [
        f"cells (name, kind, raw, stored) AS (VALUES\n  {values}\n)",
        *(template.format(**gaps) for template in templates),
        "-- A word is a missing value. A cell with digits that could not be read stops the score.\n"
        f"step_0 AS (\n  SELECT\n    {selected}\n  FROM {source}{having}\n)",
    ]


def _rows_of(values: Sequence[str], literal: Callable[[Value], str]) -> str:
    rows = (values[at : at + 9] for at in range(0, len(values), 9))
    return ",\n    ".join(", ".join(map(literal, row)) for row in rows)


def column_of(name: str) -> str:
    if _CONTROLS.search(name):
        raise Refusal(
            f"The name {name!r} has a control character, which SQL cannot spell out. "
            "Rename the column, or write a .py file."
        )
    return f"input.{quoted_name(name)}"


def _row(name: str, cell: Cell) -> str:
    column = column_of(cell.column)
    stored = " CAST(NULL AS NUMERIC)"
    if cell.kind in MEASURED:
        stored = f"\n    CASE WHEN '1' <> 1 THEN CAST({column} AS NUMERIC) END"
    return f"('{name}', '{cell.kind}', CAST({column} AS TEXT),{stored})"
