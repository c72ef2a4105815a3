"""How a model gets its own columns from those of a file."""

from collections.abc import Iterable, Mapping, Sequence
from dataclasses import field, replace

from logit_engine.expressions.computed import Computed
from logit_engine.expressions.schema import Known, Schema
from logit_engine.rows.second_file import conformed
from logit_engine.rows.shaped import with_columns, with_markers
from logit_engine.rows.shaping import Shaping
from logit_engine.support.records import record
from logit_engine.table.columns import Column, Kind, Table


@record
class Deriver:
    """It filters nothing, since every row is scored."""

    shaping: Shaping = field(default_factory=Shaping)
    sources: dict[str, Known] = field(default_factory=dict)  # as they were in training

    @classmethod
    def of(cls, shaping: Shaping, names: Sequence[str], file: Table, types: Schema) -> "Deriver":
        """For the columns `names` alone. The values of an identifier are not kept."""
        steps, needed = shaping.steps_for(names)
        derived = Shaping(derivations=steps)
        sources = {
            name: replace(types[name], levels=None)
            if file.columns[name].kind is Kind.IDENTIFIER
            else types[name]
            for name in derived.steps_for(step.name for step in steps)[1]
        }
        markers = tuple(each for each in shaping.markers if each[0] in needed)
        return cls(Shaping(markers, steps), sources)

    def needs(self, names: Iterable[str]) -> tuple[str, ...]:
        """The file's columns that lead to these."""
        return self.shaping.steps_for(names)[1]

    def marked(self, columns: Mapping[str, Column], row_count: int) -> dict[str, Column]:
        return with_markers(Table("", dict(columns), row_count), self.shaping.markers).columns

    def read(self, marked: Mapping[str, Column]) -> dict[str, Column]:
        """The sources that are among these columns, read as in training."""
        present = (name for name in self.sources if name in marked)
        return {name: conformed(marked[name], name, self.sources[name]) for name in present}

    def derived(
        self, names: Iterable[str], sources: dict[str, Column], row_count: int
    ) -> dict[str, Computed]:
        """Those of `names` that are derived, and whose sources are there."""
        last = {step.name for step in self.shaping.derivations}
        wanted = [n for n in names if n in last and set(self.needs([n])) <= sources.keys()]
        table = with_columns(Table("", sources, row_count), self.shaping.steps_for(wanted)[0])
        return {n: c for n in wanted if isinstance(c := table.columns[n], Computed)}
