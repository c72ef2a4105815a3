"""Two runs side by side. They are judged only on rows that both of them scored."""

from functools import partial

import numpy as np

from logit_engine.design.factor import Factor
from logit_engine.evaluate.paired import paired_z
from logit_engine.evaluate.scores import Scores
from logit_engine.explain.tests import Test
from logit_engine.explain.wald import joint_test, wald_test
from logit_engine.fit.model import Model
from logit_engine.inference import Inference
from logit_engine.rows.kept import file_rows
from logit_engine.support.arrays import Floats, Ints
from logit_engine.support.distributions import normal_p
from logit_engine.support.notices import Refusal
from logit_engine.support.records import record

_BATCH = 4096
_NOT_NESTED = "neither model is part of the other"
_MOST_TERMS = 10_000  # of both, whose products tell whether one lies within the other


@record
class Comparison:
    scores: tuple[Scores, Scores]  # on the shared rows
    all_shared: bool
    same_training_rows: bool
    delong_z: float | None  # above zero where the second run has the higher AUC
    ratio_test: Test | str  # as `nested_test` gives it

    @property
    def delong_p(self) -> float | None:
        return None if self.delong_z is None else normal_p(self.delong_z)


def compare(first: Inference, second: Inference) -> Comparison:
    differing = first.spec.changes(second.spec).keys()
    if first.file.row_count != second.file.row_count or differing & {"sheet", "table", "query"}:
        raise Refusal("These runs read different rows from the file, so they cannot be compared.")
    if differing & {"test", "test_table", "test_query"}:
        raise Refusal("These runs are not tested on the same file, so they cannot be compared.")
    outcomes = [
        (run.outcome.name, run.outcome.classes, run.outcome.trials, run.plan.weights)
        for run in (first, second)
    ]
    if outcomes[0] != outcomes[1]:
        raise _other_task()
    if _units(first) != _units(second):
        raise Refusal("These runs differ in their groups or strata, so they cannot be compared.")
    if first.scores.part != second.scores.part:
        raise Refusal(
            "One run is judged on test rows and one on training rows. Give both the same split."
        )
    # Each filter numbers its rows anew, so rows are matched by their places in the file.
    one, other = (_keys(run, run.scores.rows, run.scores.y) for run in (first, second))
    shared, *picks = np.intersect1d(one, other, assume_unique=True, return_indices=True)
    if len(shared) < 2:
        raise Refusal("These runs have no test rows in common. Give both the same split and seed.")
    scores = _restricted(first.scores, picks[0]), _restricted(second.scores, picks[1])
    weights = [each.row_weights for each in scores]
    if first.plan.study.is_survey:  # each is scaled to the mean of its own rows
        weights = [own / own.mean() for own in weights]
    if not (np.array_equal(scores[0].y, scores[1].y) and np.allclose(weights[0], weights[1])):
        if first.plan.divides_counts and first.scores.part == "test":
            raise Refusal("These runs divide the counts differently. Give both the same split.")
        raise _other_task()  # derived in two ways under one name
    all_shared = len(shared) == len(first.scores.rows) == len(second.scores.rows)
    chunks = first.judged.judging_likelihood.design.chunks
    z = paired_z(*scores, first.sampling, chunks, partial(_keys, first))
    return Comparison(
        scores, all_shared, have_same_rows(first, second), z, nested_test(first, second)
    )


def have_same_rows(first: Inference, second: Inference) -> bool:
    """Whether they were fitted to the same outcomes of the same rows, with the same weights."""
    if not (first.source.has_all_rows and second.source.has_all_rows):
        same_choices = (first.spec.where, first.test_share) == (
            second.spec.where,
            second.test_share,
        )
        return same_choices and np.array_equal(
            first.design.class_weights, second.design.class_weights
        )
    one, other = (
        (file_rows(run.table, rows.positions), run.outcome.classes_of(rows), rows.counts)
        for run, rows in ((first, first.rows.train), (second, second.rows.train))
    )
    return first.outcome.name == second.outcome.name and all(map(np.array_equal, one, other))  # type: ignore[arg-type]


def nested_test(first: Inference, second: Inference) -> Test | str:
    """Under a design's errors a Wald test; or why there is none."""
    if not (first.source.has_all_rows and second.source.has_all_rows):
        return "it needs the rows at hand"
    if not have_same_rows(first, second):
        return "they were trained on different rows"
    if _units(first) != _units(second):
        return "they differ in their groups or strata"
    return _ratio_test(first, second)


def _units(run: Inference) -> object:
    study = run.plan.study
    return study.group, study.strata, study.is_survey


def _keys(run: Inference, rows: Ints, y: Ints) -> Ints:
    """A row of trials is there twice."""
    return np.asarray(2 * file_rows(run.table, rows) + (y if run.outcome.trials else 0))


def _other_task() -> Refusal:
    return Refusal(
        "These runs differ in their outcome or their weights, so they cannot be compared."
    )


def _restricted(scores: Scores, picks: Ints) -> Scores:
    weights, rows = None if scores.weights is None else scores.weights[picks], scores.rows[picks]
    own = scores.probabilities[:, picks], scores.y[picks]
    return Scores(
        scores.part,
        *own,
        weights,
        rows,
        by_twin=scores.by_twin,
        has_units=scores.has_units,
        noun=scores.noun,
    )


def _ratio_test(first: Inference, second: Inference) -> Test | str:
    if first.imputations or second.imputations:
        return "a pooled fit has no likelihood of its own"
    if first.fit.method != "mle" or second.fit.method != "mle":
        return "it needs two maximum-likelihood fits"
    modelled = {
        (run.spec.grouping, run.spec.models_groups and run.plan.study.group)
        for run in (first, second)
    }
    if len(modelled) > 1:
        return "they treat the groups differently"
    small, large = sorted((first, second), key=lambda run: run.fit.size)
    if small.plan.study.offset != large.plan.study.offset:
        return "their offsets differ"
    if small.family != large.family:
        return _NOT_NESTED
    if large.design.many_levels and _has_the_terms(large, small):
        own = set(small.model.names)
        wald = partial(joint_test, tested=np.array([name not in own for name in large.model.names]))
    elif len(small.fitted.terms) + len(large.fitted.terms) > _MOST_TERMS:
        return "they have too many terms"
    elif (within := _within(large, small)) is None:
        return _NOT_NESTED
    else:
        wald = partial(_test_beyond, within=within)
    if small.fit.size == large.fit.size:
        return "they are the same model"
    if large.tests_by_wald:
        test = wald(large.model)
        return "the study has too few units" if np.isnan(test.chi2) else test
    return Test(
        max(small.fit.deviance - large.fit.deviance, 0), int(large.fit.size - small.fit.size)
    )


def _has_the_terms(large: Inference, small: Inference) -> bool:
    """By name and by value, which is told without writing out any dummies."""
    ours, theirs = small.fitted.recipe, large.fitted.recipe
    if ours.extraction or not set(small.model.names) <= set(large.model.names):
        return False
    return all(
        variable == theirs.variables.get(name)
        and np.array_equal(
            small.inputs[name][small.rows.train.positions],
            large.inputs[name][large.rows.train.positions],
            equal_nan=True,
        )
        for name, variable in ours.variables.items()
    )


def _test_beyond(model: Model, within: Floats) -> Test:
    """Of the contrasts that are zero if the coefficients are a mix of the columns of `within`."""
    slopes = np.linalg.svd(within[1:] / np.linalg.norm(within[1:], axis=0))[0][:, within.shape[1] :]
    each = np.pad(slopes.T, ((0, 0), (1, 0)))[:, model.family.own_terms]
    contrasts = np.kron(np.eye(model.family.equations), each)
    return wald_test(model, np.pad(contrasts, ((0, 0), (model.family.cut_count, 0))))


def _within(large: Inference, small: Inference) -> Floats | None:
    """The small model's terms as mixes of the large one's, if they are.

    Judged by the columns and not their names: a labelled category lies within its dummies.
    """

    def terms(run: Inference, batch: slice) -> Floats:
        rows = run.rows.train.positions[batch]
        recipe, own = run.fitted.recipe, run.fitted.terms[1:]
        return recipe.matrix(run.inputs, rows)[own - 1] - recipe.term_centres[own, None]

    train, count = large.rows.train.positions, len(large.fitted.terms)
    gram = np.zeros((count + len(small.fitted.terms) - 1,) * 2)
    for start in range(0, len(train), _BATCH):
        batch = slice(start, start + _BATCH)
        ones = np.ones((1, len(train[batch])))
        both = np.concatenate([ones, terms(large, batch), terms(small, batch)])
        gram += both @ both.T
    if Factor.of(gram, 1e-10).kept[count:].any():
        return None
    return Factor.of(gram[:count, :count]).solve(gram[:count, count:])
