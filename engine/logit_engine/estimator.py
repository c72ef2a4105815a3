"""The engine as a scikit-learn classifier."""

from collections.abc import Iterable
from dataclasses import dataclass
from typing import Any, Self

import numpy as np
import pandas as pd
from numpy.typing import NDArray
from sklearn.base import BaseEstimator, ClassifierMixin
from sklearn.utils.multiclass import check_classification_targets
from sklearn.utils.validation import (
    check_consistent_length,
    check_is_fitted,
    validate_data,
)

from logit_engine.analysis import Analysis
from logit_engine.evaluate.scores import predicted
from logit_engine.fit.exact import WEAK_PRIOR_SPREAD
from logit_engine.prepare.variables import Inputs
from logit_engine.scoring.declared_columns import AS_DECLARED, ClassColumn, declared_columns
from logit_engine.scoring.declared_rows import (
    declared_order,
    frequency_weights,
    inputs_of,
    refuse_gaps,
)
from logit_engine.scoring.log_scale import linear_predictors, log_probabilities
from logit_engine.support.arrays import Floats
from logit_engine.support.compiled import note_analysis
from logit_engine.support.notices import Refusal
from logit_engine.support.wording import listed
from logit_engine.table.columns import Levels, Table
from logit_engine.table.names import unique_names

_OWN_CHOICES = {"missing": ("error", "impute", "multiple"), "unseen": ("error", "commonest")}


@dataclass(eq=False, repr=False, kw_only=True)
class LogitClassifier(ClassifierMixin, BaseEstimator):  # type: ignore[misc]
    """Logistic regression on arrays, or on DataFrames with categories. Unpenalised by default.

    The parameters are the options of `analyze`, but `missing` has "error" in place of "drop".
    `unseen` is "error", or "commonest" to score an unseen level as the commonest one.
    """

    family: str | None = None
    order: Any = None
    link: str = "logit"
    penalty: str = "auto"
    mix: float | None = None
    strength: float | str | None = None
    solver: str = "newton"
    epochs: int | None = None
    learning_rate: float | None = None
    na_in: Any = None
    derive: Any = None
    categorical: Any = None
    bin: Any = None
    bin_size: float = 0.05
    cuts: Any = None
    categories: str = "dummy"
    woe: Any = None
    reference: Any = None
    merge: Any = None
    lump: Any = None
    interact: Any = None
    spline: Any = None
    scale: str = "none"
    missing: str = "error"
    imputations: int = 20
    unseen: str = "error"
    select: str | None = None
    criterion: str = "aic"
    keep: Any = None
    extract: str | None = None
    components: int = 2
    threshold: float | str = 0.5
    seed: int = 42

    def fit(self, X: Any, y: Any, sample_weight: Any = None) -> Self:
        """`sample_weight` holds frequency weights: the result is that of the rows written out."""
        options = self._options()
        labels = validate_data(self, y=y)
        check_classification_targets(labels)
        frame = self._frame(X, reset=True)
        check_consistent_length(frame, labels)
        features = declared_columns(frame)
        own_name = getattr(y, "name", None)
        names = [*features, "y" if own_name is None else str(own_name), "sample_weight"]
        target, weights = unique_names(names)[-2:]
        self.classes_, codes = np.unique(labels, return_inverse=True)
        if len(self.classes_) > 2 and self._needs_an_event:
            raise Refusal(
                "Only binary classification is supported with bins or weights of evidence, "
                f"and y has {len(self.classes_)} classes."
            )
        levels = Levels(codes.astype(np.int32), tuple(map(str, self.classes_)))
        columns = features | {target: ClassColumn(target, levels, declared_order(y, self.classes_))}
        counts = None if sample_weight is None else frequency_weights(sample_weight, len(labels))
        if counts is not None:
            columns |= declared_columns(pd.DataFrame({weights: counts}))
            options |= {"weights": weights, "weight_kind": "frequency"}
        table = Table("X", columns, len(frame))
        # scikit-learn's rule: the first class is the base, and every feature is wanted.
        base = levels.names[np.flatnonzero(np.bincount(codes, counts))[0]]
        spec = AS_DECLARED.but(target=target, **options)
        spec = spec.but(use=[*features, *dict(spec.derive)])
        note_analysis()
        analysis = Analysis(table, spec.mended({"reference": {target: base}}))
        used = [role.name for role in analysis.plan.predictors if not role.binned]
        derived = {step.name for step in analysis.shaping.derivations}
        if taken := {*analysis.shaping.reads(derived), *derived} & {target, weights}:
            raise Refusal(f"derive works on the columns of X, and {listed(taken)} is not one.")
        if self.missing == "error":
            refuse_gaps(analysis.table.columns[name] for name in used)
        self.analysis_ = _able_to_fit(analysis)
        self.predictor_ = self.analysis_.predictor
        self._lay_out_coefficients(n for n in analysis.table.columns if n not in (target, weights))
        return self

    def predict_proba(self, X: Any) -> Floats:
        return self._by_class(self._probabilities(X), 0)

    def predict_log_proba(self, X: Any) -> Floats:
        """Exact also where a probability would round to 0 or 1."""
        inputs, count = self._inputs(X)
        return self._by_class(log_probabilities(self.predictor_.model, inputs, count), -np.inf)

    def decision_function(self, X: Any) -> Floats:
        """The linear predictor: of `classes_[1]`, or of each class against the base.

        Ordered classes share one predictor, so they have their log probabilities.
        """
        check_is_fitted(self)
        if (model := self.predictor_.model).family.cut_count:
            return self.predict_log_proba(X)
        eta = linear_predictors(model, *self._inputs(X))[0]
        scores = self._by_class(np.pad(eta, ((1, 0), (0, 0))), -np.inf)
        return np.asarray(scores[:, 1] - scores[:, 0]) if len(self.classes_) == 2 else scores

    def predict(self, X: Any) -> NDArray[Any]:
        guesses = predicted(self._probabilities(X), self.predictor_.threshold)
        return self.classes_[self._class_places[guesses]]

    def __sklearn_tags__(self) -> Any:
        tags = super().__sklearn_tags__()
        tags.input_tags.allow_nan = self._takes_gaps
        tags.classifier_tags.multi_class = not self._needs_an_event
        return tags

    def __getstate__(self) -> dict[str, Any]:
        """The analysis holds the training rows, which a pickle should not give away."""
        return {key: value for key, value in super().__getstate__().items() if key != "analysis_"}

    def _options(self) -> dict[str, Any]:
        options: dict[str, Any] = self.get_params()
        for name, allowed in _OWN_CHOICES.items():
            if (value := options.pop(name)) not in allowed:
                raise Refusal(f"{name} cannot be {value!r}. Choose {listed(allowed, last='or')}.")
        return options | {"missing": "drop" if self.missing == "error" else self.missing}

    def _frame(self, X: Any, reset: bool) -> pd.DataFrame:
        if isinstance(X, pd.DataFrame):
            validate_data(self, X, reset=reset, skip_check_array=True)
            frame = X.copy(deep=False)
        else:
            finite = "allow-nan" if self._takes_gaps else True
            frame = pd.DataFrame(validate_data(self, X, reset=reset, ensure_all_finite=finite))
        numbered = [f"x{position}" for position in range(self.n_features_in_)]
        return frame.set_axis(getattr(self, "feature_names_in_", numbered), axis=1)

    @property
    def _class_places(self) -> NDArray[np.intp]:
        """Where the model's classes stand in `classes_`, which may also have weightless ones."""
        names = list(map(str, self.classes_))
        return np.array(
            [names.index(name) for name in self.predictor_.model.recipe.outcome.classes]
        )

    @property
    def _takes_gaps(self) -> bool:
        """In some columns at least: a binned one has a bin for them."""
        return self.missing != "error" or self._has_bins

    @property
    def _has_bins(self) -> bool:
        return any(each is not None for each in (self.bin, self.cuts, self.woe))

    @property
    def _needs_an_event(self) -> bool:
        return self._has_bins or self.categories == "woe"

    def _by_class(self, fitted: Floats, absent: float) -> Floats:
        values = np.full((fitted.shape[1], len(self.classes_)), float(absent))
        values[:, self._class_places] = fitted.T
        return values

    def _probabilities(self, X: Any) -> Floats:
        inputs, count = self._inputs(X)
        return self.predictor_.model.probabilities(inputs, np.arange(count))

    def _inputs(self, X: Any) -> tuple[Inputs, int]:
        check_is_fitted(self)
        frame = self._frame(X, reset=False)
        return inputs_of(self.predictor_, frame, self.missing, self.unseen), len(frame)

    def _lay_out_coefficients(self, features: Iterable[str]) -> None:
        """What is left out has a zero, so that `coef_` lines up with the columns of an array."""
        model, recipe = self.predictor_.model, self.analysis_.recipe
        blocks: dict[str, tuple[str, ...]]
        blocks = {} if recipe.extraction else {name: (name,) for name in features}
        blocks |= {block.name: block.names for block in recipe.blocks if block.names}
        self.terms_ = np.array([term for names in blocks.values() for term in names], object)
        place = {term: position for position, term in enumerate(self.terms_)}
        is_intercept, equations = model.parameter_terms == 0, model.family.equations
        places = [place[model.recipe.term_names[term]] for term in model.terms[1:]]
        self.coef_ = np.zeros((equations, len(place)))
        self.coef_[:, places] = model.estimates[~is_intercept].reshape(equations, len(places))
        self.intercept_ = model.estimates[is_intercept]
        if model.family.name == "multinomial":
            by_class = np.zeros((len(self.classes_), 1 + len(place)))
            by_class[self._class_places[1:]] = np.column_stack([self.intercept_, self.coef_])
            self.intercept_, self.coef_ = by_class[:, 0], by_class[:, 1:]


def _able_to_fit(analysis: Analysis) -> Analysis:
    """More terms than rows leave no maximum-likelihood fit, so `auto` turns to a weak ridge."""
    spec, rows = analysis.spec, float(analysis.summary.class_weights.sum())
    if spec.changes().keys() & {"penalty", "solver", "select", "extract"}:
        return analysis
    if len(analysis.base_recipe.term_names) > max(rows, analysis.summary.row_count):
        return analysis.revise(penalty="ridge", strength=1 / (WEAK_PRIOR_SPREAD**2 * rows))
    return analysis
