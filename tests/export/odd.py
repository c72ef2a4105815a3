"""A table whose names and levels are markup or code in one format or another."""

import numpy as np

from tests.engine.tables import made_up

NUMBERS = {"a": "$a_1$ & <b>b</b>", "b": "=SUM(A1)", "noise": "_x|y`z` *w* [l](u)"}
LEVELS = {
    "east": "=1+1",
    "north": '"); stop("ran"); ("',
    "south": "<script>alert(1)</script>",
    "west": "back\\slash\\",
}
OUTCOME = "고혈압 'y'"


def odd_table():
    frame = made_up(rows=300).rename(columns={**NUMBERS, "g": "if", "h": "part", "y": OUTCOME})
    frame["if"] = frame["if"].map(LEVELS)
    frame["part"] = frame["part"].map({"p": "NA", "q": "두\x1b줄", "r": "007"})
    frame["flag"] = np.where(frame["flag"] == "on", "@x", "'@x")
    frame[OUTCOME] = np.where(frame[OUTCOME] == 1, "예 $1", "-no")
    return frame


def odd_file(folder):
    path = folder / "odd.csv"
    odd_table().to_csv(path, index=False)
    return str(path)
