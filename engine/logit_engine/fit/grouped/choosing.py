"""The likelihood that a grouping calls for, and the refusal of groups that cannot inform it."""

from logit_engine.design.chunk import Chunk
from logit_engine.design.design import Design
from logit_engine.fit.families import Family
from logit_engine.fit.grouped.likelihood import GroupedLikelihood
from logit_engine.fit.grouped.matched import MatchedSets
from logit_engine.fit.grouped.random_intercept import RandomIntercept
from logit_engine.spec.fixes import CLUSTERED
from logit_engine.support.notices import Fix, Refusal


def grouped_likelihood(
    grouping: str, design: Design, family: Family, group: str
) -> GroupedLikelihood:
    is_matched = grouping == "matched"
    if is_matched and any(design.chunks.each(_has_fractions)):
        raise Refusal(
            "A row of a matched set may stand for several members, but not for part of one. "
            "Give whole numbers as --weights, or none.",
            Fix.without("weights"),
        )
    likelihood = MatchedSets.of(design) if is_matched else RandomIntercept.of(design, family)
    if not likelihood.groups.rarer.any():
        lack = "nothing can be compared within a set" if is_matched else "their spread has no bound"
        raise Refusal(
            f"No group of {group} has rows of both classes, so {lack}. Use clustered errors, or "
            "choose another --group.",
            CLUSTERED,
            Fix.choose("group"),
        )
    return likelihood


def _has_fractions(chunk: Chunk) -> bool:
    return chunk.weights is not None and bool((chunk.weights % 1).any())
