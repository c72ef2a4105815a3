"""Groups that are too many for the census to count. Their cells are taken as they are written."""

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from logit_engine.expressions.computed import LevelColumn
from logit_engine.scoring.csv_text import as_text
from logit_engine.spec.options import Spec
from logit_engine.support.arrays import Ints
from logit_engine.table.buffers import Cells, among, only, strings, to_numpy, whole
from logit_engine.table.columns import MISSING, Column, Levels
from logit_engine.table.parts.part import Part, named_cells
from logit_engine.table.reading import Reading
from logit_engine.table.types.vocabulary import trimmed


def labels_of(cells: Cells, reading: Spec) -> pa.Array:
    """Null where a cell is missing."""
    texts = trimmed(as_text(whole(cells)))
    return only(texts, ~among(texts, (*Reading(reading.na).blanks, "nan")))


def label_column(name: str, cells: Cells, reading: Spec) -> Column:
    encoded = labels_of(cells, reading).dictionary_encode()
    codes = to_numpy(encoded.indices, MISSING).astype(np.int32)
    return LevelColumn(name, Levels(codes, tuple(encoded.dictionary.to_pylist())))


def count_labels(name: str, wanted: list[str], reading: Spec, part: Part) -> Ints:
    """How many of the part's rows have each of the wanted labels."""
    if (cells := named_cells(part.read(reading, [name])).get(name)) is None:
        return np.zeros(len(wanted), np.intp)
    places = pc.index_in(labels_of(cells, reading), strings(wanted))
    return np.bincount(to_numpy(places.drop_null()), None, len(wanted))
