"""Tables on the brink of separation, and a linear programme that says which side they are on."""

import numpy as np
import pandas as pd
from scipy.optimize import linprog

from tests.engine.tables import MODELS, class_count

TWISTS = ("plain", "ties", "one slip", "outlier", "scales", "rare", "weights", "levels", "pairs")


def brink(seed, model, twist):
    """A table, and the options to fit it with."""
    random = np.random.default_rng(seed)
    rows, width = int(random.integers(12, 70)), int(random.integers(1, 4))
    x = random.normal(size=(rows, width)).round(0 if twist == "ties" else 2)
    noise = 0 if twist == "one slip" else random.choice([0.03, 0.2, 1])
    latent = x @ random.choice([-1, 1, 2], width) + noise * random.logistic(size=rows)
    classes = class_count(model)
    shares = 1 - np.arange(classes - 1, 0, -1) / (rows / 2 if twist == "rare" else classes)
    y = np.searchsorted(np.quantile(latent, shares), latent)
    options = dict(MODELS[model])
    if twist == "one slip":
        y[random.integers(rows)] = random.integers(classes)
    if twist == "outlier":
        x[0, 0] = random.choice([-1e9, -1e5, 1e3, 1e7, 1e9])
    if twist == "scales":
        x = (x * 100 + random.choice([0, 10**6], width)).round() * 2.0 ** random.integers(-40, 40)
    frame = pd.DataFrame(x, columns=list("abc")[:width])
    options["numeric"] = list(frame)
    if twist == "weights":
        frame["n"], options["weights"] = 10 ** random.integers(0, 8, rows), "n"
    if twist in ("levels", "pairs"):
        frame["g"], frame["h"] = random.choice(list("pqr"), rows), random.choice(list("uv"), rows)
        y = np.where(random.random(rows) < 0.7, random.permutation(y), y)
    if twist == "pairs":
        options["interact"] = ["g:h"]
    return frame.assign(y=y), options


def is_separated(analysis, blocks=None):
    """Whether some direction raises a row's margin and lowers none."""
    recipe, rows, family = analysis.recipe, analysis.rows.train.positions, analysis.family
    terms = recipe.terms_of(analysis.blocks if blocks is None else blocks)[1:]
    x = recipe.matrix(analysis.inputs, rows)[terms - 1].T
    x = x - np.median(x, axis=0)
    typical = [np.median(np.abs(each[each != 0])) if each.any() else 1 for each in x.T]
    x = x / np.array(typical)
    own = np.eye(family.class_count)
    margins = []
    for row, y in zip(x, analysis.train_scores.y, strict=True):
        if family.name == "ordinal":
            sides = [(cut, sign) for cut, sign in ((y, 1), (y - 1, -1)) if 0 <= cut < len(own) - 1]
            margins += [sign * np.append(own[cut, :-1], -row) for cut, sign in sides]
        else:
            others = np.delete(own, y, axis=0)
            margins += [np.kron(own[y] - other, np.append(1, row)) for other in others]
    margins = np.array(margins) / np.abs(margins).max(axis=1, keepdims=True)
    best = linprog(-margins.sum(axis=0), -margins, np.zeros(len(margins)), bounds=(-1, 1))
    return -best.fun > 1e-6
