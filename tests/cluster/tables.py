"""Generated tables, and a comparison of two analyses' figures."""

import numpy as np
import pandas as pd
import pytest

from logit_engine.analysis import Analysis, analyze_on_cluster
from logit_engine.spec.options import Spec

PREDICTORS = "age,income,city,noise"


def people(rows, seed=0):
    random = np.random.default_rng(seed)
    age = random.integers(18, 90, rows)
    income = random.lognormal(10, 0.5, rows)
    city = random.choice(["Busan", "Daegu", "Seoul"], rows)
    latent = 0.03 * (age - 50) + (income - 25e3) / 3e4 + 0.5 * (city == "Seoul")
    latent += random.logistic(size=rows)
    return pd.DataFrame(
        {
            "age": age,
            "income": np.where(random.random(rows) < 0.03, np.nan, income),
            "city": np.where(random.random(rows) < 0.02, None, city),
            "noise": random.normal(size=rows),
            "count": random.integers(0, 4, rows),
            "grade": np.array(["low", "medium", "high"])[np.digitize(latent, [-0.5, 1])],
            "bought": np.where(latent > 0.3, "Yes", "No"),
        }
    )


def write_parts(frame, folder, count, suffix="parquet"):
    folder.mkdir()
    for number, rows in enumerate(np.array_split(np.arange(len(frame)), count), 8):
        getattr(frame.iloc[rows], f"to_{suffix}")(folder / f"part-{number}.{suffix}", index=False)
    return str(folder)


def both_ways(parts, whole, address, **options):
    spec = Spec().but(**options)
    with analyze_on_cluster(str(parts), spec, address) as analysis:
        return analysis.to_dict(), Analysis(whole, spec).to_dict()


def assert_same(found, expected, tolerance=1e-8, where=""):
    """All but the path of the iterations, and the notices."""
    if isinstance(expected, dict):
        assert found.keys() == expected.keys(), where
        for key in expected.keys() - {"loss", "notices"}:
            assert_same(found[key], expected[key], tolerance, f"{where}.{key}")
    elif isinstance(expected, list):
        assert len(found) == len(expected), where
        for position, pair in enumerate(zip(found, expected, strict=True)):
            assert_same(*pair, tolerance, f"{where}[{position}]")
    elif isinstance(expected, float):
        assert found == pytest.approx(expected, rel=tolerance, abs=tolerance), where
    else:
        assert found == expected, where
