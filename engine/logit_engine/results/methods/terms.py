"""The predictors, and the form in which each entered the model."""

from collections.abc import Iterator

from logit_engine.expressions.tree import Constant, Type
from logit_engine.expressions.writing import name_of
from logit_engine.inference import Inference
from logit_engine.prepare.variables import Bins, Category, Number, Spline
from logit_engine.results.methods.data import MOST_NAMES, named
from logit_engine.results.numbers import brief
from logit_engine.support.wording import counted, listed
from logit_engine.table.columns import Kind

_EXTRACTIONS = {
    "pca": "principal component analysis",
    "isomap": "Isomap",
    "lle": "locally linear embedding",
    "tsne": "t-SNE",
    "autoencoder": "an autoencoder",
}
_SCALES = {"standard": "standardised", "minmax": "rescaled to run from 0 to 1"}


def _were(names: list[str]) -> str:
    return "was" if len(names) == 1 else "were"


def predictors(analysis: Inference) -> Iterator[str]:
    recipe, spec = analysis.base_recipe, analysis.spec
    if not (names := list(recipe.variables)):
        yield "There were no predictors."
        return
    noun = "candidate " * analysis.spec.is_selected + "predictor" + "s" * (len(names) > 1)
    crossed = [" × ".join(map(analysis.titles.variable, parts)) for parts in recipe.interactions]
    more = f", with the interaction{'s' * (len(crossed) > 1)} {listed(crossed, MOST_NAMES)}"
    yield f"The {noun} {_were(names)} {named(analysis, names)}{more * bool(crossed)}."
    yield from _numbers(analysis)
    yield from _bins(analysis)
    yield from _categories(analysis)
    if spec.scale != "none":
        yield f"Numeric terms were {_SCALES[spec.scale]}."
    if extraction := analysis.recipe.extraction:
        yield (
            f"The terms were reduced by {_EXTRACTIONS[extraction.method]} to "
            f"{counted(len(extraction.names), 'component')}, which took their place in the model."
        )


def _numbers(analysis: Inference) -> Iterator[str]:
    variables = analysis.base_recipe.variables.values()
    splines = [each for each in variables if isinstance(each, Spline)]
    told = [
        f"{named(analysis, [each.name])} (knots at {listed(map(brief, each.knots), MOST_NAMES)})"
        for each in splines
    ]
    has_lines = any(type(each) is Number for each in variables)
    if splines:
        rest = ", and linear terms for the other numeric predictors" * has_lines
        yield f"We used restricted cubic splines for {listed(told, MOST_NAMES)}{rest}."
    elif has_lines:
        yield "Numeric predictors were modelled as linear terms."


def _bins(analysis: Inference) -> Iterator[str]:
    variables, given = analysis.base_recipe.variables.values(), dict(analysis.choices.cuts)
    binned = [each for each in variables if isinstance(each, Category) and each.binned]
    numbers = [each.name for each in binned if isinstance(each, Bins) and each.name not in given]
    least = f"at least {100 * analysis.spec.bin_size:g}% of the rows"
    if numbers:
        yield f"We cut {named(analysis, numbers)} into bins with a monotone event rate and {least}."
    if cut := [each for each in binned if isinstance(each, Bins) and each.name in given]:
        told = (f"{named(analysis, [v.name])} at {_cuts(analysis, v)}" for v in cut)
        yield f"We cut {listed(told, MOST_NAMES)}."
    if pooled := [each.name for each in binned if not isinstance(each, Bins)]:
        yield f"Levels of {named(analysis, pooled)} were pooled by their event rates."
    if single := [each.name for each in binned if len(each.levels) == 1]:
        yield f"We left out {named(analysis, single)}, which had only one bin."


def _cuts(analysis: Inference, bins: Bins) -> str:
    if analysis.schema.columns[bins.name].kind is Kind.DATE:
        return listed(name_of(Constant(cut, Type.DATE)) for cut in bins.cuts)
    return listed(map(brief, bins.cuts))


def _categories(analysis: Inference) -> Iterator[str]:
    titles, variables = analysis.titles, analysis.base_recipe.variables.values()
    categories = [each for each in variables if isinstance(each, Category)]
    combined = [v.name for v in categories if len(v.level_of) > len({*v.level_of}) and not v.binned]
    if combined:
        yield f"Some levels of {named(analysis, combined)} were combined."
    references = [
        f"“{titles.level(each.name, each.levels[0])}” for {titles.variable(each.name)}"
        for each in categories
        if not each.label and len(each.levels) > 1
    ]
    if references:
        against = f"reference: {listed(references, MOST_NAMES)}"
        yield f"Categorical predictors were coded as indicator variables ({against})."
    if coded := [each.name for each in categories if each.label and not each.evidence]:
        yield f"The levels of {named(analysis, coded)} were scored 0, 1, 2 and so on."
    if weighed := [each.name for each in categories if each.evidence]:
        which = named(analysis, weighed) if len(weighed) < len(variables) else "every predictor"
        yield f"We coded {which} by weights of evidence, learned on the rows used for fitting."
