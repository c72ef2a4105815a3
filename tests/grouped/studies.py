"""Grouped tables, and their likelihoods without the rest of an analysis."""

import json
from pathlib import Path

import numpy as np
import pandas as pd

from logit_engine import analyze
from logit_engine.design.chunk import Chunk
from logit_engine.design.design import Design, LocalChunks
from logit_engine.fit.families import family_named
from logit_engine.fit.grouped.matched import MatchedSets
from logit_engine.fit.grouped.random_intercept import RandomIntercept

RECORDED = Path(__file__).parent / "recorded"
R = json.loads((RECORDED / "answers.json").read_text())
CLINICS, TRAYS, SETS = (pd.read_csv(RECORDED / f"{n}.csv") for n in ("clinics", "trays", "sets"))


def design_of(numbers, y, groups, weights=None, offsets=None):
    """`numbers` is (terms, rows), without the intercept."""
    numbers = np.vstack([np.ones(len(y)), numbers])
    rows, y = np.arange(len(y)), np.asarray(y, np.int32)
    chunk = Chunk.of_numbers(numbers, rows, y, weights, offsets, groups)
    return Design.of_numbers(LocalChunks([chunk]), len(numbers), 2)


def random_intercept(*arrays, link="logit", **roles):
    return RandomIntercept.of(design_of(*arrays, **roles), family_named("binomial", 2, link))


def matched_sets(*arrays, **roles):
    return MatchedSets.of(design_of(*arrays, **roles))


def drawn(seed, groups, size, spread=1.0, slopes=(0.7, -0.4), intercept=-0.5):
    """Numbers, outcome, groups and the groups' effects. The second number is a group's own."""
    random = np.random.default_rng(seed)
    labels = np.repeat(np.arange(groups), size)
    numbers = np.array([random.normal(size=len(labels)), random.normal(size=groups)[labels]])
    effects = spread * random.normal(size=groups)
    score = intercept + np.dot(slopes, numbers) + effects[labels]
    return numbers, score + random.logistic(size=len(labels)) > 0, labels, effects


def by_clinic(frame=CLINICS, **options):
    usual = {"target": "y", "use": "dose,arm", "group": "clinic", "grouping": "random"}
    return analyze(frame, **usual | options)


def by_set(frame=SETS, **options):
    usual = {"target": "y", "use": "dose,arm", "group": "set", "grouping": "matched"}
    return analyze(frame, **usual | options)
