"""A seeded table, and a model of it for each thing that can be saved."""

from functools import cache

import numpy as np
import pandas as pd

from logit_engine import analyze

PLAIN = {"target": "sick", "use": "age,dose,town,smoker", "test_size": 0}
GRADED = {"target": "grade", "family": "ordinal", "order": "low,mid,high"}
CHOICES = {
    "binomial": {},
    "probit": {"link": "probit", "se": "robust", "threshold": "youden"},
    "multinomial": {"target": "grade", "reference": "grade=mid"},
    "ordinal": GRADED,
    "ordinal-probit": GRADED | {"link": "probit"},
    "one-against-rest": {"target": "grade", "family": "binomial", "event": "mid"},
    "firth": {"penalty": "firth"},
    "ridge": {"penalty": "ridge", "strength": 0.1, "scale": "standard"},
    "lasso": {"penalty": "lasso", "strength": 0.05},
    "sgd": {"solver": "sgd", "epochs": 5},
    "single-layer": {"solver": "single-layer", "epochs": 2, "scale": "minmax"},
    "label": {"categories": "label", "scale": "minmax"},
    "weights": {"weights": "count"},
    "terms": {
        "spline": "age",
        "interact": ["dose:smoker", "town:smoker"],
        "merge": "town=Busan,Seoul",
        "missing": "impute",
    },
    "selected": {"select": "backward", "criterion": "bic"},
    "intercept-only": {"adopt": ()},
    "timestamp": {"use": "stamp,age", "numeric": "stamp"},
    **{name: {"extract": name} for name in ("pca", "isomap", "lle", "tsne", "autoencoder")},
}


def patients(count=120, seed=0):
    random = np.random.default_rng(seed)
    age, dose = random.uniform(20, 80, count).round(3), random.normal(5, 1, count).round(3)
    smoker = random.choice(["no", "yes"], count)
    risk = (age - 50) / 15 + (smoker == "yes") + random.logistic(size=count)
    return pd.DataFrame(
        {
            "age": age,
            "dose": np.where(np.arange(count) % 17 == 3, np.nan, dose),
            "town": random.choice(["Busan", "Seoul", "대구"], count),
            "smoker": smoker,
            "stamp": 1.7e12 + (risk + random.normal(0, 2, count)).round(2),
            "count": random.integers(1, 6, count),
            "grade": np.array(["low", "mid", "high"])[np.digitize(risk, [-0.5, 1.5])],
            "sick": np.where(risk > 0.5, "yes", "no"),
        }
    )


@cache
def fitted(name="binomial"):
    return analyze(patients(), **(PLAIN | CHOICES[name]))


def probabilities(scored):
    return scored.filter(like="probability").to_numpy()
