"""The stage of Table 1. It needs the plan, and no fit."""

from dataclasses import replace

import numpy as np

from logit_engine.describe.cohort import Cohort
from logit_engine.describe.entries import Entry, counted_entry, entries_of, levels_in
from logit_engine.rows.roles import Role, role_of
from logit_engine.rows.source import RowsNeeded
from logit_engine.rows.subset import Rows
from logit_engine.rows.usable import lost_rows, usable_rows
from logit_engine.spec.options import ALL_COLUMNS, BY_SIDE, NO_GROUP
from logit_engine.stages.fitter import Fitter
from logit_engine.stages.staged import stage
from logit_engine.support.notices import Fix, Refusal
from logit_engine.support.records import record
from logit_engine.table.columns import Levels
from logit_engine.table.names import find, match

MOST_GROUPS = 12
_SIDES = ("training", "test")
_OTHER_GROUPS = Fix.choose("by", "choose the groups")


@record
class Description:
    """Sizes count subjects: rows, the rows that frequency weights stand for, or trials."""

    by: str | None
    groups: tuple[str, ...]
    sizes: list[float]  # overall, then in each group
    entries: list[Entry]
    ungrouped: float  # left out, since they have no value of `by`
    incomplete: float  # described, though the model drops them
    lacks_test_rows: bool


class Describer(Fitter):
    @property
    def baseline_by(self) -> str | None:
        """The column that gives the groups, BY_SIDE, or None."""
        typed, names = self.spec.by, self.schema.columns
        if typed is None:
            return self.plan.target if len(self.outcome.classes) <= MOST_GROUPS else None
        if match(typed, names) or typed.lower() not in (NO_GROUP, BY_SIDE):
            return find(typed, names)
        if typed.lower() == BY_SIDE and not self.spec.chooses_test_rows:
            raise Refusal(
                f"--by {BY_SIDE} sets the training rows against those of --test or --test-where. "
                "Give one of them, or another --by.",
                _OTHER_GROUPS,
            )
        return BY_SIDE if typed.lower() == BY_SIDE else None

    @property
    def _forms(self) -> dict[str, str]:
        """Those that the user chose."""
        roles, forms = {role.name: role for role in self.plan.predictors}, dict[str, str]()
        for typed, form in self.spec.describe:
            if typed.lower() == ALL_COLUMNS and not match(typed, roles):
                forms |= {name: form for name, role in roles.items() if not role.categorical}
                continue
            name = find(typed, self.schema.columns)
            if name in roles and roles[name].categorical and form != "counts":
                raise Refusal(
                    f"{name} is a category, which has no {form}. Change --describe.",
                    Fix("count its levels", {"describe": {name: "counts"}}),
                )
            forms[name] = form
        return forms

    @stage
    @RowsNeeded(
        lambda spec: spec.wants_baseline,
        "Table 1",
        "Leave out --show baseline and its options, or see it for a sample in the explorer.",
        Fix("leave it out", dict.fromkeys(("show", "by", "describe", "baseline_tests"))),
    )
    def description(self) -> Description:
        """Of the rows that have an outcome, whatever else they lack."""
        plan, by, forms, is_test = self.plan, self.baseline_by, self._forms, self.shaped.is_test
        rows = usable_rows(self.table, replace(plan, fills_gaps=True), self.study_units)
        is_by_side = by == BY_SIDE and by not in self.schema.columns
        if lacks_test_rows := is_test is not None and not is_by_side:
            assert is_test is not None
            rows = rows[~is_test[rows.positions]]
        if is_by_side and is_test is not None:
            groups = Levels(is_test[rows.positions].astype(np.int32), _SIDES)
        else:
            groups = self._groups(rows, by)
        everyone = Cohort(rows, groups.codes, groups.names, self.sampling)
        cohort = everyone.only(groups.codes >= 0)
        tested = self.spec.baseline_tests and len(groups.names) > 1
        roles = [role for role in plan.predictors if role.name != by]
        entries = list(entries_of(roles, cohort, forms, self.choices, tested))
        if by != plan.target:
            entries.append(counted_entry(plan.target, self._classes(cohort.rows), cohort, tested))
        return Description(
            by,
            groups.names,
            cohort.sizes.tolist(),
            entries,
            float(everyone.subjects[groups.codes < 0].sum()),
            float(cohort.subjects @ lost_rows(self.table, plan)[cohort.rows.positions]),
            lacks_test_rows,
        )

    def _classes(self, rows: Rows) -> Levels:
        return Levels(self.outcome.classes_of(rows), self.outcome.classes)

    def _groups(self, rows: Rows, by: str | None) -> Levels:
        if by is None:
            return Levels(np.zeros(len(rows), np.int32), ())
        if by == self.plan.target:
            found = self._classes(rows)
        else:
            role = role_of(self.schema.columns[by], self.choices) or Role(by, True)
            found = levels_in(rows, role, self.choices)
        if not 2 <= len(found.names) <= MOST_GROUPS:
            how_many = "too many" if found.names[1:] else "too few"
            raise Refusal(
                f"{by} has {how_many} values for Table 1, which takes 2 to {MOST_GROUPS} groups. "
                "Choose another --by, or cut or lump this one.",
                _OTHER_GROUPS,
            )
        return found
