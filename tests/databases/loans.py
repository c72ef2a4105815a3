"""Invented loans, with a column of each usual type and a gap in each."""

import csv
import random
from datetime import date, timedelta

COLUMNS = {
    "id": "integer PRIMARY KEY",
    "amount": "numeric(12, 2)",
    "rate": "double precision",
    "months": "integer",
    "owner": "boolean",
    "opened": "date",
    "zip": "text",
    "purpose": "varchar(40)",
    "default": "integer",
}


def _rows():
    draw = random.Random(1)
    for number in range(1, 301):
        rate = draw.random()
        cells = [
            round(draw.uniform(100, 9000), 2),
            rate,
            draw.choice([6, 12, 24, 36]),
            draw.random() < 0.4,
            str(date(2020, 1, 1) + timedelta(draw.randrange(900))),
            draw.choice(["01234", "00501", "90210"]),
            draw.choice(["car", 'TV, "big"', "café", "two\nlines", "NA"]),
        ]
        gappy = (None if draw.random() < 0.02 else cell for cell in cells)
        yield number, *gappy, int(draw.random() < rate * 0.7)


ROWS = list(_rows())


def fill(connection, mark):
    columns = ", ".join(f'"{name}" {kind}' for name, kind in COLUMNS.items())
    connection.execute(f"CREATE TABLE loans ({columns})")
    marks = ", ".join([mark] * len(COLUMNS))
    connection.cursor().executemany(f"INSERT INTO loans VALUES ({marks})", ROWS)


def as_csv(path, rows=ROWS, truth=bool):
    with path.open("w", newline="") as file:
        cells = ([truth(c) if isinstance(c, bool) else c for c in row] for row in rows)
        csv.writer(file).writerows([COLUMNS, *cells])
    return path
