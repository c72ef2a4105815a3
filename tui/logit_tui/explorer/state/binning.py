"""Changes to a Spec's bins and encodings."""

from collections.abc import Iterable, Sequence

from logit_engine.spec.declared import ENCODINGS
from logit_engine.spec.options import ALL_COLUMNS, Spec
from logit_tui.explorer.state.edits import with_pair, with_spline, without

_FOR_NUMBERS = ("unit", "against", "at")


def may_have_points(spec: Spec) -> bool:
    has_evidence = spec.woe or spec.categories == "woe"
    return bool(spec.asks_for_points or spec.bin or spec.cuts or has_evidence)


def near_at_hand(view: str, views: list[str], spec: Spec) -> list[str]:
    """For one who is making a scorecard, its view comes second."""
    if view not in views or not (spec.asks_for_points or spec.categories == "woe"):
        return views
    return list(dict.fromkeys([views[0], view, *views]))


def with_encoding(spec: Spec, name: str, encoding: str) -> Spec:
    spec = spec.but(**{own: without(getattr(spec, own), name) for own in ENCODINGS})
    return spec if spec.categories == encoding else spec.mended({encoding: (name,)})


def _as_levels(spec: Spec, name: str) -> Spec:
    """Without the choices that take the column for a number."""
    for option in _FOR_NUMBERS:
        spec = with_pair(spec, option, name, None)
    return with_spline(spec, name, 0)


def with_bins(spec: Spec, name: str) -> Spec:
    spec = _as_levels(spec, name)
    return spec if ALL_COLUMNS in spec.bin else spec.mended({"bin": (name,)})


def with_all_binned(spec: Spec) -> Spec:
    others = dict.fromkeys(("spline", *ENCODINGS, *_FOR_NUMBERS))
    return spec.but(bin=ALL_COLUMNS, categories="woe", **others)


def without_bins(spec: Spec, name: str, binned: Iterable[str], is_number: bool) -> Spec:
    """`binned` are all the columns that have bins now."""
    named = (*without(spec.bin, ALL_COLUMNS), *binned) if ALL_COLUMNS in spec.bin else spec.bin
    spec = with_learned_bins(spec, name).but(bin=without(named, name))
    if is_number:
        spec = with_encoding(spec, name, spec.categories)
    return spec if spec.bin or spec.cuts or spec.woe else spec.but(bin_size=None)


def with_learned_bins(spec: Spec, name: str) -> Spec:
    for option in ("cuts", "merge", "lump"):
        spec = with_pair(spec, option, name, None)
    return with_bins(spec, name)


def with_cuts(spec: Spec, name: str, cuts: Sequence[float] | str) -> Spec:
    return with_pair(_as_levels(spec, name), "cuts", name, cuts)


def with_pools(spec: Spec, name: str, pools: Sequence[tuple[str, ...]]) -> Spec:
    """Even with no levels to pool, one is named, or else the bins would be learned again."""
    filled = [pool for pool in pools if pool]
    merges = [(name, pool) for pool in [pool for pool in filled if len(pool) > 1] or filled[:1]]
    return with_learned_bins(spec, name).mended({"merge": merges})
