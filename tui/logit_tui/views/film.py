"""A fit as frames to go through: its epochs, Newton's iterations, or the steps of a path."""

from functools import cached_property

import numpy as np

from logit_engine.analysis import Analysis
from logit_engine.fit.model import Model
from logit_engine.fit.training import Training
from logit_engine.results.fitting.training import least_loss
from logit_engine.results.model.ratios import term_label
from logit_engine.support.arrays import Floats, Ints
from logit_engine.support.records import record

_FRAMES_FOR_SCALE = 200


@record(eq=False)
class Setting:
    """What is known of a run before it starts."""

    task: tuple[str, tuple[str, ...]]  # the outcome, which runs must share to be compared
    model: Model  # with the parameters that the run aims at
    has_target: bool  # those are not worth marking if they grow without end
    least_loss: float | None
    slopes: Ints  # among the parameters, the largest first
    factors: Floats  # that make them comparable
    per_sd: bool
    names: list[str]  # of the slopes

    def weights(self, parameters: Floats) -> Floats:
        return np.asarray(parameters[..., self.slopes] * self.factors)

    def bias(self, parameters: Floats) -> float | None:
        biases = self.model.uncentring @ parameters
        return float(biases[0]) if len(biases) == 1 else None


def setting_of(analysis: Analysis) -> Setting:
    analysis.check()
    is_stochastic, outcome = analysis.spec.is_stochastic, analysis.outcome
    fit = analysis.optimum if is_stochastic else analysis.fit
    model, design = Model.of(fit, analysis.recipe), fit.likelihood.design
    slopes = np.flatnonzero(model.parameter_terms > 0)
    factors: Floats = np.ones(len(fit.parameters))
    # The weights of inputs that were scaled alike are shown as they are.
    if per_sd := analysis.spec.scale == "none" or analysis.spec.is_shrunk:
        factors = design.spreads()[np.searchsorted(design.terms, fit.likelihood.terms)]
    if has_target := not (is_stochastic and fit.separated):
        slopes = slopes[np.argsort(-np.abs(fit.parameters * factors)[slopes], kind="stable")]
    loss = least_loss(analysis) if is_stochastic else None
    task = outcome.name, tuple(outcome.classes)
    terms = model.names
    names = [term_label(analysis, *terms[at][::-1]) for at in slopes]
    return Setting(task, model, has_target, loss, slopes, factors[slopes], per_sd, names)


@record(eq=False)
class Path:
    strengths: Floats  # rising, with the one in use among them
    trail: list[Floats]
    kept: int


def course_of(analysis: Analysis) -> Training | Path:
    if not analysis.spec.is_shrunk:
        return analysis.training
    path, fit = analysis.path, analysis.fit
    steps = dict(zip(path.strengths.tolist(), path.parameters, strict=True))
    steps[fit.strength] = fit.parameters
    strengths = sorted(steps)
    return Path(np.array(strengths), [steps[s] for s in strengths], strengths.index(fit.strength))


@record(eq=False)
class Film:
    setting: Setting
    course: Training | Path
    is_live: bool

    @property
    def last(self) -> int:
        return len(self.course.trail) - 1

    @property
    def kept(self) -> int:
        return self.last if self.is_live else self.course.kept

    @cached_property
    def reach(self) -> float:
        """The size of weight that fills a bar. A few wild epochs may go beyond it."""
        setting, trail = self.setting, self.course.trail
        some = np.array([*trail[:: len(trail) // _FRAMES_FOR_SCALE + 1], trail[self.kept]])
        sizes = np.sort(np.abs(setting.weights(some)).max(axis=1, initial=0))
        target = np.abs(setting.weights(setting.model.parameters)).max(initial=0)
        return float(max(sizes[len(sizes) * 9 // 10], target * setting.has_target)) or 1.0
