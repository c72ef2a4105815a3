"""scikit-learn's gradient boosting, as a yardstick of what the columns can give."""

from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from typing import Any

import numpy as np
from threadpoolctl import threadpool_limits

from logit_engine.prepare.outcome import Outcome
from logit_engine.prepare.recipe import Recipe
from logit_engine.prepare.variables import reads_numbers
from logit_engine.rows.sides import fold_splits
from logit_engine.rows.subset import Rows
from logit_engine.support.arrays import Floats, Ints
from logit_engine.support.progress import load_scikit_learn, waiting_for
from logit_engine.support.records import record

_MOST_LEVELS = 250  # scikit-learn takes 255
_FEWEST_TREES, _MOST_TREES, _PATIENCE = 20, 300, 15
_LEAF = 20
_LEAVES, _ROWS_FOR_SMALL_TREES = (4, 31), 10_000  # on few rows the usual 31 often overfit
_CELLS_FOR_THREADS = 2_000_000
_ROWS_TO_REFIT = 50_000  # with more, the fifth that was set aside would add little


@record
class Feature:
    """A column as it is in the table, whatever the model made of it."""

    name: str
    values: Floats  # NaN where missing; of a category, its levels' ranks by size
    is_category: bool


def features_of(recipe: Recipe, train: Rows) -> list[Feature]:
    def feature(name: str) -> Feature:
        column, variable = train.table.columns[name], recipe.variables.get(name)
        if variable is None or reads_numbers(variable):
            return Feature(name, column.numbers, False)
        codes, count = column.levels.codes + 1, len(column.levels.names) + 1
        sizes = np.bincount(codes[train.positions], train.counts, count)
        ranks = np.argsort(np.argsort(-sizes, kind="stable")).clip(max=_MOST_LEVELS)
        return Feature(name, ranks[codes].astype(float), True)

    return list(map(feature, recipe.columns))


@record
class Boosting:
    features: Sequence[Feature]
    trees: Any
    class_count: int

    @classmethod
    def of(
        cls, features: Sequence[Feature], train: Rows, outcome: Outcome, seed: int
    ) -> "Boosting":
        """A fifth of the training rows, in whole groups, tells how many trees, and how large."""
        load_scikit_learn("ensemble")
        from logit_engine.stages.benchmark.trees import ReportingTrees

        copies = train.counts.mean() if train.are_copies and train.counts is not None else 1
        trees = ReportingTrees(
            max_iter=_MOST_TREES,
            min_samples_leaf=max(round(_LEAF / copies), 1),
            categorical_features=[each.is_category for each in features],
            early_stopping=True,
            n_iter_no_change=_PATIENCE,
            random_state=seed,
        )

        def arrays(rows: Rows, *names: str) -> dict[str, Any]:
            own = _matrix(features, rows.positions), outcome.classes_of(rows), rows.counts
            return dict(zip(names, own, strict=True))

        @_threads_for(len(train) * len(features))
        def grow() -> None:
            most, aside = next(fold_splits(train, outcome.name, 5, seed))
            count = _FEWEST_TREES
            if len(aside) and len(np.unique(outcome.classes_of(most))) == len(outcome.classes):
                held = arrays(aside, "X_val", "y_val", "sample_weight_val")
                tried = {}
                for leaves in _LEAVES[len(train) > _ROWS_FOR_SMALL_TREES :]:
                    trees.set_params(max_leaf_nodes=leaves)
                    trees.fit(**arrays(most, "X", "y", "sample_weight"), **held)
                    tried[leaves] = trees.validation_score_
                if len(train) > _ROWS_TO_REFIT:
                    return
                trees.set_params(max_leaf_nodes=(best := max(tried, key=lambda n: tried[n].max())))
                count = max(int(tried[best].argmax()), count)
            trees.set_params(early_stopping=False, max_iter=count)
            trees.fit(**arrays(train, "X", "y", "sample_weight"))

        waiting_for("Boosting", grow)
        return cls(features, trees, len(outcome.classes))

    def probabilities(self, rows: Ints) -> Floats:
        found = np.zeros((self.class_count, len(rows)))
        with _threads_for(len(rows) * len(self.features)):
            found[self.trees.classes_] = self.trees.predict_proba(_matrix(self.features, rows)).T
        return found


@contextmanager
def _threads_for(cells: int) -> Iterator[None]:
    """OpenMP's threads spin while they wait, which on a busy machine makes short work long."""
    with threadpool_limits(1 if cells < _CELLS_FOR_THREADS else None, "openmp"):
        yield


def _matrix(features: Sequence[Feature], rows: Ints) -> Floats:
    return np.array([each.values.take(rows) for each in features]).T
