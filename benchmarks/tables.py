"""Invented tables of known shapes."""

import numpy as np
import pandas as pd


def invented(
    rows: int, numbers: int, levels: tuple[int, ...] = (), classes: int = 2, rate: float = 0.3
) -> pd.DataFrame:
    """Correlated numbers, categories with uneven levels, and last an outcome `y`."""
    generator = np.random.default_rng(0)
    columns, score = {}, np.zeros(rows)
    previous = generator.standard_normal(rows)
    for number in range(numbers):
        previous = 0.7 * previous + 0.51**0.5 * generator.standard_normal(rows)
        columns[f"x{number}"] = previous
        score += previous * generator.normal(0, 1.2 / numbers**0.5)
    for number, count in enumerate(levels):
        shares = generator.uniform(0.3, 1, count)
        codes = generator.choice(count, rows, p=shares / shares.sum())
        columns[f"c{number}"] = pd.Categorical.from_codes(codes, [f"L{n:03}" for n in range(count)])
        score += generator.normal(0, 0.3, count)[codes]
    score += generator.logistic(size=rows)
    cuts = [1 - rate] if classes == 2 else np.linspace(0, 1, classes + 1)[1:-1]
    return pd.DataFrame(columns | {"y": np.searchsorted(np.quantile(score, cuts), score)})


def like_australia() -> pd.DataFrame:
    """Stands in for rattle's weatherAUS where that is not given. It has the same shape."""
    frame = invented(275_410, 16, (49, 16, 16, 16, 2), classes=10)
    generator = np.random.default_rng(1)
    frame = frame.round(1).astype({name: "str" for name in frame if name.startswith("c")})
    for name in frame.columns[10:20]:
        frame[name] = frame[name].mask(generator.random(len(frame)) < 0.12)
    grade = frame.pop("y")
    frame.insert(
        0,
        "Date",
        (pd.Timestamp("2008-01-01") + pd.to_timedelta(frame.index % 6000, "D")).astype("str"),
    )
    frame["RISK_MM"] = np.array([0, 0, 0, 0, 0, 0, 0.5, 0.5, 4, 20])[grade]
    frame["RainTomorrow"] = np.where(frame.RISK_MM > 1, "Yes", "No")
    return frame


def few_that_matter(rows: int, numbers: int) -> pd.DataFrame:
    """Correlated numbers, of which twenty bear on the outcome `y`."""
    frame, generator = invented(rows, numbers).round(4), np.random.default_rng(1)
    telling = frame.iloc[:, generator.choice(numbers, 20, replace=False)]
    score = telling @ generator.normal(0, 0.5, 20) + generator.logistic(size=rows)
    return frame.assign(y=(score > 0).astype(int))
