"""Titles for the terms, interactions and pooled levels of a Recipe."""

from collections.abc import Callable
from dataclasses import replace
from itertools import pairwise, product

from logit_engine.prepare.recipe import Recipe
from logit_engine.prepare.variables import Category, Spline, Variable
from logit_engine.table.titles import Titles, level_key

_CROSSED = " × "


def with_terms(titles: Titles, recipe: Recipe, is_zero_or_one: Callable[[str], bool]) -> Titles:
    categories = [each for each in recipe.variables.values() if isinstance(each, Category)]
    pooled = {
        each.name: _pooled_words(titles, each)
        for each in (*categories, recipe.outcome.category)
        if each.name in titles.levels
    }
    titles = replace(titles, levels={**titles.levels, **pooled})
    terms: dict[str, str] = {}
    for name, variable in recipe.variables.items():
        if isinstance(variable, Category):
            terms |= {level_key(name, each): titles.setting(name, each) for each in variable.levels}
        elif isinstance(variable, Spline):
            shown = titles.variable(name)
            terms |= {t: f"{shown} (spline {k})" for k, t in enumerate(variable.terms, 1)}
        elif name in titles.levels and _is_yes(titles, variable) and is_zero_or_one(name):
            terms[name] = titles.setting(name, "1")
    if recipe.outcome.family == "ordinal":
        name = recipe.outcome.name
        terms |= {
            "|".join(two): "|".join(titles.each(name, two))
            for two in pairwise(recipe.outcome.classes)
        }
    titles, crossed = replace(titles, terms=terms), {}
    for parts in recipe.interactions:
        crossed[":".join(parts)] = _CROSSED.join(map(titles.variable, parts))
        for own in product(*(recipe.variables[name].terms for name in parts)):
            terms[":".join(own)] = _CROSSED.join(map(titles.term, own))
    return replace(titles, variables={**crossed, **titles.variables})


def _is_yes(titles: Titles, variable: Variable) -> bool:
    """Whether its term's step is from 0 to 1, and 1 has a word."""
    return variable.spread == 1 and "1" in titles.levels[variable.name]


def _pooled_words(titles: Titles, category: Category) -> dict[str, str]:
    members: dict[str, list[str]] = {}
    for spelling, level in zip(category.spellings, category.level_of, strict=True):
        members.setdefault(category.levels[level], []).append(spelling)
    joined = {
        level: " or ".join(titles.level(category.name, spelling) for spelling in own)
        for level, own in members.items()
        if len(own) > 1 and level == "+".join(own)
    }
    return {**joined, **titles.levels[category.name]}
