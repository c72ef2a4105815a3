"""Invented customers to train on, and new ones with all that a model may never have seen."""

import random
from datetime import date, datetime, timedelta

ODD_NAME = 'it\'s "odd"; -- /* \\ %s'
ODD_LEVELS = [
    "O'Brien",
    'a "b"',
    "back\\slash\\",
    "two\r\nlines",
    "--;",
    "*/ '''",
    "É é",
    "서\x1b울",
]


def customers(count=400, seed=0):
    draw = random.Random(seed)

    def gappy(value):
        return None if draw.random() < 0.03 else value

    def customer(number):
        x, risk = draw.gauss(0, 1), draw.random()
        return {
            "x": gappy(x),
            "income": gappy(round(draw.lognormvariate(8, 1), 2)),
            "age": gappy(draw.choice([-99, *range(18, 70)])),
            "stamp": 1_700_000_000 + draw.randrange(500),
            "region": gappy(draw.choice(["North", "south", "East side", "unknown", "West"])),
            "band": gappy(draw.choice([1, 2, 3])),
            "zip": draw.choice(["00501", "01234", "90210"]),
            "owner": gappy(draw.random() < 0.5),
            "smokes": draw.choice(["Yes", "No"]),
            "ticked": draw.choice(["x", None]),
            "opened": gappy(date(1999, 12, 1) + timedelta(draw.randrange(3000))),
            "seen": datetime(2021, 1, 1) + timedelta(seconds=draw.randrange(10**7)),
            ODD_NAME: draw.choice(ODD_LEVELS),
            "select": draw.random(),
            "set": number // 4,
            "grade": draw.choice(["low", "mid", "mid", "high"]),
            "bad": int(risk < 0.4 + 0.15 * x),
        }

    return list(map(customer, range(count)))


_STRANGE = {
    "x": [0.0, 1.0, -1.0, 0.5, 2.5, -1.5, 0.125, 705.0, -800.0, 1000.0, 1e-200, 1e90, -1e200, None],
    "income": [0.0, 2.675, 1e6, 1000.0, -5.0],
    "age": [0, -99, 150, None],
    "region": ["NORTH", " East  side ", "Mars", "NA", "Unknown", "", "west."],
    "band": [7, None],
    "zip": ["1234", "99999", None],
    "smokes": ["y", "TRUE", "0", "maybe", None],
    "ticked": ["X", "no"],
    "opened": [date(2000, 2, 29), date(1900, 3, 1), date(1969, 12, 31), date(2100, 1, 1), None],
    ODD_NAME: ["É É", "'", "two lines"],
}


def newcomers():
    strange = [(name, value) for name, values in _STRANGE.items() for value in values]
    rows = customers(len(strange), seed=1)
    changed = (row | {name: value} for row, (name, value) in zip(rows, strange, strict=True))
    return [*customers(12), *changed]
