"""Refusals for units that are too few to tell how much they vary."""

import numpy as np

from logit_engine.design.sampling import Spread
from logit_engine.rows.units import Units
from logit_engine.spec.fixes import INDEPENDENT
from logit_engine.support.notices import Fix, Refusal
from logit_engine.support.wording import listed


def check_units(units: Units, present: Spread) -> None:
    study, drawn = units.study, units.sampling.drawn
    if drawn is not None and study.strata:
        lonely = np.flatnonzero((drawn == 1) & (present.present > 0)).tolist()
        if lonely:
            raise _lonely(units, lonely, np.flatnonzero(drawn).tolist())
    if study.group and present.units < 2:
        raise Refusal(
            f"The training rows are all in one group of {study.group}, so its errors cannot be "
            "estimated. Keep more rows, or choose another --group.",
            Fix.choose("group"),
            INDEPENDENT,
        )


def _lonely(units: Units, lonely: list[int], strata: list[int]) -> Refusal:
    study, names = units.study, units.census.strata
    unit = f"value of {study.group}" if study.group else "row"
    cause = (
        f"{study.strata} = {listed(names[at] for at in lonely)} "
        f"{'has' if len(lonely) == 1 else 'each have'} only one {unit}, and a stratum needs two "
        "sampling units to show how they vary."
    )
    # Without the strata, units that share a number would become one.
    unstratified = [] if units.reuses_groups else [Fix("leave out the strata", {"strata": None})]
    if len(strata) < 2:
        return Refusal(f"{cause} Leave out --strata.", *unstratified)
    pairs, waiting = [], list(lonely)
    while waiting:
        place = strata.index(own := waiting.pop(0))
        other = strata[place + 1 if place + 1 < len(strata) else place - 1]
        waiting = [at for at in waiting if at != other]
        pairs.append((study.strata, (names[min(own, other)], names[max(own, other)])))
    label = f"pool {listed(pairs[0][1])}" if len(pairs) == 1 else "pool each with its neighbour"
    return Refusal(
        f"{cause} Pool it with a similar stratum by --merge, which errs on the safe side.",
        Fix(label, {"merge": tuple(pairs)}),
        *unstratified,
    )
