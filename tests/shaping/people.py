"""An invented table with a column of each type, and random expressions about it."""

import re

import numpy as np
import pandas as pd

from logit_engine.expressions.checking import check
from logit_engine.expressions.computed import computed
from logit_engine.expressions.schema import ColumnSchema, known_of
from logit_engine.spec.options import Spec
from logit_engine.table.read import read_table


def _people(rows=60):
    random = np.random.default_rng(3)
    frame = pd.DataFrame(
        {
            "age": random.integers(15, 45, rows),
            "x": random.normal(size=rows).round(2),
            "k": random.integers(-2, 3, rows),
            "sex": random.choice(["F", "M"], rows),
            "town": random.choice(["Ayr", "Bath", "M"], rows),
            "day": (np.datetime64("2019-12-20") + random.integers(0, 800, rows)).astype(str),
        }
    )
    return frame.mask(random.random(frame.shape) < 0.12)


PEOPLE = _people()


def table_of(frame=PEOPLE, **columns):
    return read_table(pd.DataFrame(columns) if columns else frame, Spec())


TABLE = table_of()
SCHEMA = ColumnSchema(TABLE.columns)


def derive(text, table=TABLE, schema=None):
    schema = schema or ColumnSchema(table.columns)
    expression = check(text, schema)
    return computed("new", expression, known_of(expression, schema), table)


def cells(text, table=TABLE, schema=None):
    return derive(text, table, schema).text(np.arange(table.row_count))


# Each form is ours, then R's. N, T, W and D stand for a number, a truth, a word and a date.
# R's side has every bracket, and `ok` makes what is infinite missing.
FORMS = {
    "N": [
        *(("age", "age"), ("x", "x"), ("k", "k"), ("2", "2"), ("0.5", "0.5"), ("0", "0")),
        *((f"(N {sign} N)", f"ok(N {sign} N)") for sign in "+-*/"),
        *(("(N ^ k)", "ok((N) ^ k)"), ("(N ** 2)", "ok((N) ^ 2)"), ("(-N)", "(-N)")),
        *((f"{f}(N)", f"ok({f}(N))") for f in ("log", "log10", "log2", "log1p", "sqrt", "abs")),
        *(("exp(k)", "exp(k)"), ("round(N)", "round(N)"), ("round(N, 1)", "round(N, 1)")),
        *(("floor(x)", "floor(x)"), ("ceiling(x)", "ceiling(x)")),
        *(("min(N, N)", "pmin(N, N)"), ("max(N, N, N)", "pmax(N, N, N)")),
        *(("ifelse(T, N, N)", "pick(T, N, N)"), ("ifelse(T, NA, N)", "pick(T, NA, N)")),
        *(("(T)", "as.numeric(T)"), ("(D - D)", "as.numeric(D - D)")),
        *(("year(D)", "part(D, '%Y')"), ("month(D)", "part(D, '%m')")),
        ("number(weekday(D))", "part(D, '%u')"),
    ],
    "T": [
        *(("(x > 0)", "(x > 0)"), ("(sex = 'F')", "(sex == 'F')"), ("(k != 0)", "(k != 0)")),
        *((f"(N {sign} N)", f"(N {sign} N)") for sign in ("==", "!=", "<", "<=", ">", ">=")),
        *(("(T and T)", "(T & T)"), ("(T | T)", "(T | T)"), ("(not T)", "(!T)")),
        *(("missing(N)", "is.na(N)"), ("missing(W)", "is.na(W)"), ("(W == W)", "(W == W)")),
        *(("(k in (1, -2))", "(k == 1 | k == -2)"), ("(k %in% c(1, 2))", "(k %in% c(1, 2))")),
        ("(town not in ['Ayr', 'M'])", "(town != 'Ayr' & town != 'M')"),
        *(("(D >= '2020-06-30')", "(D >= '2020-06-30')"), ("ifelse(T, T, T)", "pick(T, T, T)")),
    ],
    "W": [
        *(("sex", "sex"), ("town", "town")),
        *(("ifelse(T, W, 'other')", "pick(T, W, 'other')"), ("ifelse(T, W, W)", "pick(T, W, W)")),
        ("cut(N, 0, 2)", "groups(N)"),
    ],
    "D": [("day", "day"), ("(D + k)", "(D + k)"), ("max(D, '2020-03-01')", "pmax(D, march)")],
}
_LEAVES = {"N": 6, "T": 3, "W": 2, "D": 1}
R_HELPERS = """
ok <- function(v) ifelse(is.finite(v), v, NA_real_)
pick <- function(test, yes, no) ifelse(rep_len(test, nrow(d)), yes, no)
part <- function(date, code) as.numeric(format(date, code))
groups <- function(v) c("under 0", "0 to under 2", "2 and over")[
  cut(as.numeric(v), c(-Inf, 0, 2, Inf), right = FALSE)]
march <- as.Date("2020-03-01")
d <- read.csv("people.csv", na.strings = "")
d$day <- as.Date(d$day)
"""


def random_expression(random, kind, depth=4):
    """The same expression as our text and as R's."""
    forms = FORMS[kind] if depth else FORMS[kind][: _LEAVES[kind]]
    ours, theirs = (_SLOT.split(form) for form in random.choice(forms))
    for at in range(1, len(ours), 2):
        ours[at], theirs[at] = random_expression(random, ours[at], depth - 1)
    return "".join(ours), "".join(theirs)


_SLOT = re.compile(r"\b([NTWD])\b")
