"""The units of a study, numbered once for all parts of a table."""

from collections.abc import Iterable
from dataclasses import replace

import numpy as np

from logit_engine.design.sampling import Sampling
from logit_engine.rows.study import Study
from logit_engine.rows.subset import Rows
from logit_engine.support.arrays import Ints
from logit_engine.support.lazy import lazy
from logit_engine.support.notices import Fix, Refusal
from logit_engine.support.records import record
from logit_engine.table.columns import MISSING, Levels, Table
from logit_engine.table.names import find_all
from logit_engine.table.types.number_column import recoded
from logit_engine.table.types.spellings import in_level_order

MOST_GROUPS_OF_PARTS = 2_000_000  # every worker is sent their names
Names = tuple[str, ...]


@record
class UnitCensus:
    groups: Names  # one empty name where the study has none
    strata: Names
    keys: Ints  # rising: stratum × len(groups) + group, for each pair that occurs
    rows: Ints  # in each stratum
    weight: float  # of the rows that are kept
    kept: int

    @classmethod
    def of(cls, whole: Table, kept: Table, study: Study, weights: str | None) -> "UnitCensus":
        """`whole` has the rows outside a survey's subpopulation too."""
        groups, strata = _levels(whole, study.group), _levels(whole, study.strata)
        known = (groups.codes >= 0) & (strata.codes >= 0)
        weight, count = float(kept.row_count), kept.row_count
        if weights and study.is_survey:
            known &= ~np.isnan(whole.columns[weights].numbers)
            own = kept.columns[weights].numbers
            weight, count = float(own[own > 0].sum()), int(np.count_nonzero(own > 0))
        keys = _distinct(_keys(strata.codes, groups.codes, len(groups.names))[known])
        rows = np.bincount(strata.codes[known], None, len(strata.names))
        return cls(groups.names, strata.names, keys, rows, weight, count)

    @classmethod
    def joined(cls, parts: Iterable["UnitCensus"], study: Study) -> "UnitCensus":
        """Each part has levels of its own."""
        groups, strata = dict[str, int](), dict[str, int]()
        pairs, rows, weight, kept = np.empty(0, np.int64), [], 0.0, 0
        for part in parts:
            stratum, group = np.divmod(part.keys, max(len(part.groups), 1))
            own = _numbered(strata, part.strata)
            found = _keys(own[stratum], _numbered(groups, part.groups)[group], 1 << 32)
            pairs = _distinct(np.append(pairs, found))
            rows.append((own, part.rows))
            weight, kept = weight + part.weight, kept + part.kept
            if len(pairs) > MOST_GROUPS_OF_PARTS:
                raise Refusal(
                    f"{study.group or study.strata} has over {MOST_GROUPS_OF_PARTS:,} values, the "
                    "most for groups with --cluster. Group by a coarser column, or by none.",
                    Fix.choose("group"),
                )
        (groups_in_order, by_group), (strata_in_order, by_stratum) = map(_ranked, (groups, strata))
        stratum, group = np.divmod(pairs, 1 << 32)
        keys = np.sort(_keys(by_stratum[stratum], by_group[group], len(groups)))
        sizes = np.zeros(len(strata), np.int64)
        for own, counts in rows:
            sizes[by_stratum[own]] += counts
        return cls(groups_in_order, strata_in_order, keys, sizes, weight, kept)


@record
class Units:
    """Groups are nested in the strata: group 1 of one stratum is not group 1 of the next."""

    study: Study
    census: UnitCensus

    @property
    def group_count(self) -> int:
        return len(self.census.keys)

    @lazy
    def _pools(self) -> Ints:
        """The stratum of each of its column's levels, after --merge."""
        names = self.census.strata
        pools = np.arange(len(names), dtype=np.int32)
        for typed in self.study.pooled_strata:
            own = [names.index(n) for n in find_all(typed, names, f"level of {self.study.strata}")]
            pools[np.isin(pools, pools[own])] = pools[own].min()
        return pools

    @lazy
    def sampling(self) -> Sampling:
        census, pools = self.census, self._pools
        strata = pools[census.keys // len(census.groups)] if self.study.group else None
        if not self.study.is_survey:
            return Sampling(strata)
        if strata is None:
            return Sampling(None, np.bincount(pools, census.rows, len(pools)).astype(int))
        return Sampling(strata, np.bincount(strata, None, len(pools)))

    @property
    def reuses_groups(self) -> bool:
        """Whether a group's name comes back in another stratum."""
        groups = _distinct(self.census.keys % len(self.census.groups))
        return bool(self.study.group) and len(groups) < self.group_count

    def group_name(self, number: int) -> str:
        return self.census.groups[int(self.census.keys[number]) % len(self.census.groups)]

    @lazy
    def _places(self) -> list[dict[str, int]]:
        census = self.census
        return [{name: at for at, name in enumerate(own)} for own in (census.strata, census.groups)]

    def placed(self, rows: Rows) -> Rows:
        """With their groups and strata, which none may lack. Sampling weights get a mean of 1."""
        study, census, codes = self.study, self.census, []
        for at, (name, names) in enumerate(
            [(study.strata, census.strata), (study.group, census.groups)]
        ):
            own = _levels(rows.table, name)
            if own.names != names:
                lookup = [self._places[at].get(level, MISSING) for level in own.names]
                own = Levels(recoded(own.codes, np.array(lookup, np.int32)), names)
            codes.append(own.codes.take(rows.positions))
        if study.group:
            groups = _keys(codes[0], codes[1], len(census.groups))
            if census.keys[-1:].sum() >= len(census.keys):
                groups = np.searchsorted(census.keys, groups)
            rows = replace(rows, groups=groups.astype(np.int32))
        if study.is_survey:
            scale = census.kept / (census.weight or 1)
            counts = None if rows.counts is None else rows.counts * scale
            rows = replace(rows, strata=self._pools[codes[0]], counts=counts)
        return rows


def _levels(table: Table, name: str | None) -> Levels:
    return table.columns[name].levels if name else Levels(np.zeros(table.row_count, np.int8), ("",))


def _keys(strata: Ints, groups: Ints, group_count: int) -> Ints:
    return np.asarray(strata.astype(np.int64) * group_count + groups)


def _numbered(known: dict[str, int], names: Names) -> Ints:
    return np.array([known.setdefault(name, len(known)) for name in names], np.int64)


def _ranked(numbers: dict[str, int]) -> tuple[Names, Ints]:
    """The names in order, and each number's place among them."""
    names = tuple(in_level_order(numbers))
    return names, np.argsort([numbers[name] for name in names])


def _distinct(keys: Ints) -> Ints:
    ordered = np.sort(keys)
    return np.asarray(ordered[np.append(True, ordered[1:] != ordered[:-1])[: len(ordered)]])
