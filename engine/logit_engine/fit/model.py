"""A fitted model: a Recipe and its coefficients. It needs none of the training rows."""

from collections.abc import Collection
from dataclasses import field
from functools import cached_property

import numpy as np

from logit_engine.design.chunk import Chunk
from logit_engine.design.products import Covariance
from logit_engine.fit.families import Conditional, Family
from logit_engine.fit.parameters import Parameters
from logit_engine.fit.result import Fit
from logit_engine.prepare.encoder import Encoder
from logit_engine.prepare.recipe import Block, Recipe
from logit_engine.prepare.ties import Ties
from logit_engine.prepare.variables import Inputs
from logit_engine.support.arrays import Floats, Ints, Mask
from logit_engine.support.records import record
from logit_engine.support.threads import in_parallel, one_blas_thread


@record
class Model:
    recipe: Recipe
    family: Family
    terms: Ints  # those of the Recipe's terms that are in the model
    parameters: Floats  # for the centred terms
    covariance: Covariance | None
    df: Floats | None = None  # of each estimate's t test, where a z test will not do
    ties: Ties = field(default_factory=Ties)
    group_sd: float | None = None  # of a random intercept

    @classmethod
    def of(cls, fit: Fit, recipe: Recipe) -> "Model":
        narrowed, terms = recipe.narrowed(fit.likelihood.design.terms)
        family = fit.likelihood.family
        return cls(narrowed, family, terms, fit.parameters, fit.covariance, group_sd=fit.group_sd)

    def without_zeros(self) -> "Model":
        """Without the blocks that a lasso has taken out, and the columns that only those read."""
        blocks = self.recipe.blocks_with(self.parameter_terms[self.parameters != 0])
        kept = np.intersect1d(self.recipe.terms_of(blocks), self.terms, assume_unique=True)
        recipe, terms = self.recipe.narrowed(kept)
        parameters = self.parameters[np.isin(self.parameter_terms, kept, kind="table")]
        return Model(recipe, self.family, terms, parameters, None)

    @property
    def is_conditional(self) -> bool:
        """Whether it is of matched sets, and has neither an intercept nor probabilities."""
        return isinstance(self.family, Conditional)

    @property
    def least_df(self) -> float:
        """For a figure that several estimates go into."""
        return np.inf if self.df is None else float(self.df.min())

    @cached_property
    def blocks(self) -> tuple[Block, ...]:
        return self.recipe.blocks_with(self.terms)

    @cached_property
    def parameter_terms(self) -> Ints:
        return self.family.parameter_terms(self.terms)

    @cached_property
    def names(self) -> list[tuple[str | None, str]]:
        """Each parameter's class, if the model is multinomial, and term."""
        classes, family = self.recipe.outcome.classes, self.family
        terms = [self.recipe.term_names[term] for term in self.parameter_terms]
        for cut in range(family.cut_count):
            terms[cut] = f"{classes[cut]}|{classes[cut + 1]}"
        if family.name != "multinomial":
            return [(None, term) for term in terms]
        return [(classes[1 + at // len(self.terms)], term) for at, term in enumerate(terms)]

    @cached_property
    def uncentring(self) -> Floats:
        """Row k turns the parameters into the k-th intercept or cutpoint in the user's units."""
        terms, family = self.parameter_terms, self.family
        offsets = self.recipe.term_centres[terms]
        rows = np.zeros(((terms == 0).sum(), len(terms)))
        for row, at in zip(rows, np.flatnonzero(terms == 0), strict=True):
            own = slice(None) if family.cut_count else slice(at, at + len(self.terms))
            row[own] = offsets[own] if family.cut_count else -offsets[own]
            row[at] = 1
        return rows

    def uncentred(self, values: Floats) -> Floats:
        """Applies to the first axis."""
        result = values.copy()
        result[self.parameter_terms == 0] = self.uncentring @ np.nan_to_num(values)
        return result

    @cached_property
    def estimates(self) -> Floats:
        return self.uncentred(self.parameters)

    @cached_property
    def estimate_covariance(self) -> Floats | None:
        """Written out, however many levels there are."""
        if self.covariance is None:
            return None
        return self.uncentred(self.uncentred(np.asarray(self.covariance)).T)

    @cached_property
    def errors(self) -> Floats:
        """Of the estimates. NaN where there are none."""
        if self.covariance is None:
            return np.full(len(self.parameters), np.nan)
        variances, own = self.covariance.diagonal().copy(), self.uncentring.any(axis=0)
        rows, block = self.uncentring[:, own], np.nan_to_num(self.covariance[np.ix_(own, own)])
        variances[self.parameter_terms == 0] = (rows @ block * rows).sum(axis=1)
        return np.sqrt(np.abs(variances))

    def parameters_of(self, blocks: Collection[Block]) -> Mask:
        return np.isin(self.parameter_terms, self.recipe.terms_of(blocks)[1:])

    def parameters_above(self, block: Block) -> Mask:
        """Those of the interactions that contain it."""
        return self.parameters_of([other for other in self.blocks if other.contains(block)])

    def layout(self, encoder: Encoder) -> Parameters:
        return Parameters(self.family, encoder.slots[self.terms], encoder.width)

    def probabilities(self, inputs: Inputs, rows: Ints) -> Floats:
        """(classes, rows), for rows with a value that each variable can use."""
        encoder = Encoder(self.recipe, len(rows))
        cuts, beta = self.layout(encoder).unpack(self.parameters)

        def score(part: slice) -> Floats:
            return score_chunk(self.family, cuts, beta, encoder.chunk(inputs, rows[part]))

        with one_blas_thread():
            parts = (map if self.recipe.extraction else in_parallel)(
                score, encoder.slices(len(rows))
            )
            return np.concatenate([np.empty((self.family.class_count, 0)), *parts], axis=1)

    def sensitivity(self, encoder: Encoder, chunk: Chunk) -> tuple[Floats, Floats]:
        """The chunk's summed probability of each class, and its gradient in the parameters."""
        layout, family = self.layout(encoder), self.family
        cuts, beta = layout.unpack(self.parameters)
        eta = chunk.linear(beta)
        slopes = chunk.weighted(family.responses(eta, cuts)[1])
        gradients = [
            layout.pack(chunk.transposed_times(rows[len(cuts) :]), rows[: len(cuts)].sum(axis=1))
            for rows in slopes
        ]
        return chunk.weighted(family.probabilities(eta, cuts)).sum(axis=1), np.array(gradients)


def score_chunk(family: Family, cuts: Floats, beta: Floats, chunk: Chunk) -> Floats:
    # BLAS may round equal rows differently, and the AUC must see them as ties.
    return family.probabilities(np.round(chunk.linear(beta), 11), cuts)
