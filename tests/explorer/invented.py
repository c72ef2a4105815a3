"""An invented table of births, in which no column is plainly the outcome."""

import numpy as np
import pandas as pd


def births(count=240, seed=1):
    chance = np.random.default_rng(seed)
    lwt, smoke = chance.integers(90, 220, count), chance.integers(0, 2, count)
    frame = pd.DataFrame(
        {
            "smoke": smoke,
            "age": chance.integers(15, 45, count),
            "lwt": lwt,
            "site": chance.choice(["north", "south", "east", "west", None], count),
            "ht": chance.integers(0, 2, count),
            "visits": chance.integers(0, 4, count),
            "born": (np.datetime64("2021-01-01") + chance.integers(0, 365, count)).astype(str),
            "bwt": np.round(2200 + 5 * lwt - 250 * smoke + chance.normal(0, 600, count)).astype(
                int
            ),
        }
    )
    frame.loc[0, ["age", "site", "born"]] = 25, "north", "2021-03-04"
    return frame


def write_births():
    births().to_csv("births.csv", index=False)
    return "births.csv"
