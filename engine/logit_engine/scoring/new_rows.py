"""Scoring new rows. Every row keeps its place, and one that cannot be scored says why."""

from collections import Counter
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import replace
from difflib import get_close_matches
from functools import cached_property
from pathlib import Path
from typing import TYPE_CHECKING

import numpy as np
import pyarrow as pa

from logit_engine.evaluate.drift import Drift
from logit_engine.evaluate.scores import Scores, predicted
from logit_engine.prepare.variables import Inputs, Number, reads_numbers
from logit_engine.scoring.combinations import remarks_on_combinations
from logit_engine.scoring.csv_text import for_spreadsheets, header_line, lines_beside
from logit_engine.scoring.grouped import against_typical, averaged_over_groups
from logit_engine.scoring.population import scored_population
from logit_engine.scoring.predictor import Predictor, Span
from logit_engine.scoring.remarks import (
    Remarked,
    notes_of,
    remarks_on,
    remarks_on_derived,
    remarks_on_source,
)
from logit_engine.scoring.scorecard import REASON_COLUMNS, levels_of
from logit_engine.scoring.totals import Totals
from logit_engine.spec.options import Spec, flag
from logit_engine.support.arrays import Floats, Mask
from logit_engine.support.notices import Notice, Refusal
from logit_engine.support.records import record
from logit_engine.support.wording import listed
from logit_engine.support.writing import replacing
from logit_engine.table.buffers import strings, to_arrow
from logit_engine.table.columns import Column, Table
from logit_engine.table.known import columns_as
from logit_engine.table.names import tidy
from logit_engine.table.outputs import most_open
from logit_engine.table.read import TableSource, read_verbatim
from logit_engine.table.reading import Reading
from logit_engine.table.types.grid import Verbatim

if TYPE_CHECKING:
    import pandas as pd

_ANY_OFFSET = Span(-1e100, 1e100, 0)  # its coefficient holds beyond the training rows


@record
class Scored:
    predictor: Predictor
    cells: Verbatim  # as they came
    added: pa.Table  # the probabilities, the prediction and the note
    totals: Totals
    cautions: tuple[str, ...] = ()  # from reading the file

    @cached_property
    def summary(self) -> list[str]:
        return [*self.cautions, *self.totals.sentences(self.predictor)]

    @property
    def drift(self) -> Drift:
        if not (found := self.totals.drift(self.predictor)):
            raise Refusal(
                "This model was saved in an earlier format, which does not say how the training "
                "rows were spread, so it cannot tell drift. Fit and save it again."
            )
        return found

    @property
    def header(self) -> list[str]:
        own = (self.totals.renamed.get(name, name) for name in self.cells.column_names)
        return [*own, *self.added.column_names]

    def csv_chunks(self, header: bool = True) -> Iterator[bytes]:
        """UTF-8 with no byte order mark."""
        if header:
            yield header_line(self.header)
        yield from lines_beside(self.cells, self.added)

    def write(self, path: Path, source: str) -> None:
        """`source` is where the rows came from. The file is no more open than that."""
        with replacing(path, most_open(path, [source])) as file:
            file.writelines(for_spreadsheets(self.csv_chunks()))


def score_frame(predictor: Predictor, source: TableSource, reading: Spec) -> "pd.DataFrame":
    frame: pd.DataFrame = score_file(predictor, source, reading).added.to_pandas()
    types = dict.fromkeys(("prediction", "note", *REASON_COLUMNS), "str") | {"score": "Int64"}
    frame = frame.astype({name: own for name, own in types.items() if name in frame})
    return frame.set_axis(source.index) if isinstance(source, type(frame)) else frame


def score_file(predictor: Predictor, source: TableSource, reading: Spec) -> Scored:
    reading = reading_for(predictor, reading)
    return score_table(predictor, *read_verbatim(source, reading, predictor.needs), reading)


def reading_for(predictor: Predictor, reading: Spec) -> Spec:
    """Missing markers belong to the data and carry over. A layout belongs to one file."""
    return replace(reading, na=predictor.spec.na) if reading.na is None else reading


def score_table(predictor: Predictor, table: Table, cells: Verbatim, reading: Spec) -> Scored:
    """Scores a file or any part of one. `cells` has the table's rows and columns as they came."""
    model, count = predictor.model, table.row_count
    deriver, recipe = predictor.deriver, model.recipe
    variables, spans = dict(recipe.variables), dict(predictor.spans)
    if offset := recipe.offset:
        variables[offset.key], spans[offset.key] = Number(name=offset.name), _ANY_OFFSET
    own = deriver.marked(_columns_for(predictor, table), count)
    places = {name: at for at, name in enumerate(table.columns)}
    needed = cells.select([places[column.name] for column in own.values()])
    verbatim = dict(zip(own, needed.columns, strict=True))
    markers, usual = dict(deriver.shaping.markers), Reading(reading.na)
    blanks = {name: (*usual.blanks, *markers.get(name, ())) for name in own}
    sources = deriver.read(own)
    wanted = [*recipe.columns, *_judged_by(predictor), *predictor.relations.left_out]
    derived = deriver.derived(wanted, sources, count)
    # A column that is derived in the place of its namesake is not the file's own.
    steps = {step.name for step in deriver.shaping.derivations}
    columns = {name: column for name, column in own.items() if name not in steps} | derived
    inputs: Inputs = {}
    found: list[Remarked] = []
    for key, variable in variables.items():
        name, span = variable.name, spans[key]
        if name in derived:
            inputs[key] = variable.read(derived[name])
            found += remarks_on_derived(variable, inputs[key], derived[name], span)
        else:
            inputs[key] = variable.read(own[name])
            found += remarks_on(variable, inputs[key], verbatim[name], span, blanks[name])
    for name in deriver.needs(name for name in recipe.columns if name in derived):
        if name in steps or name not in recipe.columns:
            known = deriver.sources[name]
            found += remarks_on_source(sources[name], known, verbatim[name], blanks[name])
    usable = np.ones(count, bool)
    for remarked in found:
        usable[remarked.stopped_rows] = False
    for remarked in remarks_on_combinations(predictor, inputs, columns, usable):
        found.append(remarked)
        usable[remarked.stopped_rows] = False
    if model.is_conditional:
        model = against_typical(model, predictor.spans)
    probabilities = np.zeros((model.family.class_count, count))
    probabilities[:, usable] = model.probabilities(inputs, np.flatnonzero(usable))
    added = _added(predictor, probabilities, usable, notes_of(found, count))
    for name, column in _points(predictor, inputs, usable).items():
        added = added.add_column(added.num_columns - 1, name, column)
    totals = Totals(
        count,
        int(usable.sum()),
        sum((remarked.counts(usable) for remarked in found), Counter()),
        _known(predictor, columns, probabilities, usable),
        _giving_way(cells.column_names, added.column_names),
        scored_population(predictor, inputs, columns, found, usable, probabilities),
    )
    measured = [each.name for each in variables.values() if reads_numbers(each)]
    numbers = (own[name] for name in deriver.needs(measured))
    doubts = (notice for column in numbers for notice in column.number_notices(with_words=False))
    cautions = tuple(map(_with_remedy, (*table.notices, *doubts)))
    return Scored(predictor, cells, added, totals, cautions)


def _with_remedy(notice: Notice) -> str:
    options = dict.fromkeys(flag(option) for fix in notice.fixes for option in fix.edit)
    return f"{notice.text} Set {listed(options)} if that is wrong." if options else notice.text


def _judged_by(predictor: Predictor) -> list[str]:
    return [
        predictor.model.recipe.outcome.name,
        *filter(None, [predictor.spec.weights, predictor.spec.trials]),
    ]


def _columns_for(predictor: Predictor, table: Table) -> dict[str, Column]:
    """By the model's names: all that it needs, and what the table has of outcome and weights."""
    found = columns_as(predictor.columns, table)
    if absent := [name for name in predictor.needs if name not in found]:
        taken = {column.name for column in found.values()}
        spare = [name for name in table.columns if name not in taken]
        raise Refusal(_lacking(table.name, absent, spare))
    return found


def _lacking(file: str, absent: list[str], spare: Iterable[str]) -> str:
    near = [guess for name in absent[:6] for guess in get_close_matches(name, list(spare), 1, 0.7)]
    columns, them = ("column", "it") if len(absent) == 1 else ("columns", "them")
    hint = f", or rename {listed(dict.fromkeys(near))}" if near else ""
    return (
        f"{file} lacks the {columns} {listed(absent, 12)}, which the model needs. Add {them}{hint}."
    )


def _added(predictor: Predictor, probabilities: Floats, usable: Mask, notes: pa.Array) -> pa.Table:
    model, classes = predictor.model, predictor.model.recipe.outcome.classes
    if model.is_conditional:
        ratios = probabilities[1] / probabilities[0].clip(min=1e-300)
        return pa.Table.from_arrays([to_arrow(ratios, usable), notes], ["odds_ratio", "note"])
    named = {f"probability[{name}]": row for name, row in zip(classes, probabilities, strict=True)}
    if len(classes) == 2:
        named = {"probability": probabilities[1]}
    if model.group_sd is not None:
        link = model.family.link
        named["average_probability"] = averaged_over_groups(link, model.group_sd, probabilities)
    guesses = to_arrow(predicted(probabilities, predictor.threshold), usable)
    return pa.Table.from_arrays(
        [*(to_arrow(row, usable) for row in named.values()), strings(classes).take(guesses), notes],
        [*named, "prediction", "note"],
    )


def _points(predictor: Predictor, inputs: Inputs, usable: Mask) -> dict[str, pa.Array]:
    """Each row's score and its main reasons, if the model is a scorecard."""
    if not (card := predictor.scorecard):
        return {}
    recipe, count = predictor.model.recipe, len(usable)
    levels = levels_of(recipe, inputs, np.arange(count))
    texts = strings(predictor.reasons)
    reasons = (
        texts.take(to_arrow(own, usable & (own >= 0))) for own in card.reasons(levels, count)
    )
    scores = to_arrow(card.scores(levels, count), usable)
    return {"score": scores, **dict(zip(REASON_COLUMNS, reasons, strict=True))}


def _known(
    predictor: Predictor, columns: dict[str, Column], probabilities: Floats, usable: Mask
) -> tuple[Scores, ...]:
    outcome = predictor.model.recipe.outcome.category
    if outcome.name not in columns or predictor.model.is_conditional:
        return ()
    if trials := predictor.model.recipe.outcome.trials:
        if trials.name not in columns:
            return ()
        totals = columns[trials.name].numbers
        events = columns[outcome.name].numbers * (totals if trials.are_shares else 1)
        rows = np.flatnonzero(usable & (events >= 0) & (events <= totals) & (totals > 0))
        counts = np.concatenate([totals[rows] - events[rows], events[rows]])
        both, y = np.tile(rows, 2), np.repeat([0, 1], len(rows))
        return (Scores("test", probabilities[:, both], y, counts, both),)
    values = outcome.read(columns[outcome.name])
    known = usable & ~outcome.unusable(values)
    weights = None
    if (name := predictor.spec.weights) and name in columns:
        known &= columns[name].numbers > 0
        weights = columns[name].numbers[known]
    rows = np.flatnonzero(known)
    return (Scores("test", probabilities[:, rows], outcome.codes(values, rows), weights, rows),)


def _giving_way(own: Sequence[str], added: Sequence[str]) -> dict[str, str]:
    """New names for the file's columns, so that `probability` always means this model's."""
    taken, renamed = {*map(tidy, own), *added}, {}
    for name in own:
        if (new := tidy(name)) in added:
            while new in taken:
                new += "_original"
            renamed[name] = new
    return renamed
