"""A table in plain Python values, for comparing."""

from pathlib import Path

from logit_engine.table.columns import Kind

INPUTS = Path(__file__).parents[1] / "inputs"
SAMPLES = Path(__file__).parents[2] / "data"


def numbers(column):
    return [None if value != value else value for value in column.numbers.tolist()]


def cells(column):
    if column.kind is Kind.NUMBER:
        return numbers(column)
    return [column.levels.names[code] if code >= 0 else None for code in column.levels.codes]


def contents(table):
    return {name: cells(column) for name, column in table.columns.items()}


def said(*subjects):
    """The notices of tables and columns, as one text."""
    return " ".join(notice.text for subject in subjects for notice in subject.notices)


def all_said(table):
    return said(table, *table.columns.values())
