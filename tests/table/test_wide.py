"""A wide table is read in bulk, and comes out as it does column by column."""

import numpy as np
import pandas as pd
import pyarrow as pa
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from logit_engine import Refusal, Spec
from logit_engine.scoring.csv_text import lines_beside
from logit_engine.table.formats import frames
from logit_engine.table.read import read_grid, read_table, read_verbatim
from logit_engine.table.text import wide
from logit_engine.table.types import typed

ROWS, WIDTH = 30, 210
RANDOM = np.random.default_rng(0)
NUMBERS = [[f"{value:.2f}" for value in row] for row in RANDOM.normal(size=(ROWS, WIDTH))]
ODD_CELLS = ["", "NA", "nan", "inf", "1e999", "007", "x1", " 1.5", '"2.5"', '"a{}b"', "1.", "-99"]
ODD_CELLS += ["<0.1", "1e3", "+4", "12345678901234567890", "2020-01-31", '5" pipe', "1{}2", "é"]
ODD_CELLS += ["=1+1", "-"]
ODD_COLUMNS = {
    "count": [str(k * k % 97) for k in range(ROWS)],
    "id": [str(k * 7 + 3) for k in range(ROWS)],
    "n": [str(k + 1) for k in range(ROWS)],
    "zip": [f"{k % 5:05}" for k in range(ROWS)],
    "date": [str(45000 + k) for k in range(ROWS)],
    "when": [str(20200101 + k % 9) for k in range(ROWS)],
    "dose": [str(k % 3) for k in range(ROWS)],
    "same": ["1.5"] * ROWS,
    "region": ['"north"', "NA", '"south"'] * (ROWS // 3),
    "": [""] * ROWS,
}
PLACE = st.sampled_from([0, 1, 39, 40, 41, 100, WIDTH - 2, WIDTH - 1])
ENDINGS = [
    "",
    "\n",
    "\n\n",
    "\nSource: invented\n",
    "\nTotal" + "{0}1" * (WIDTH - 1),
    "\n" + "{0}" * (WIDTH - 1),
]


def seen(source, spec):
    try:
        table = read_table(source, spec)
    except Refusal as refusal:
        return str(refusal)
    columns = [
        (c.name, c.kind, np.nan_to_num(c.numbers, nan=-1234).tolist(), c.notices, c.missing is None)
        for c in table.columns.values()
    ]
    levels = [c.levels.names for c in table.columns.values()]
    return table.notices, table.read_as, columns, levels, written_back(source, spec)


def written_back(source, spec):
    table, cells = read_verbatim(source, spec)
    added = pa.table({"number": range(table.row_count)})
    some = cells.select([100, 0, len(table.columns) - 1, 41]).to_pydict()
    return cells.column_names, repr(some), b"".join(lines_beside(cells, added))


def one_by_one(source, spec):
    with pytest.MonkeyPatch.context() as patch:
        for module in (wide, typed, frames):
            patch.setattr(module, "MANY", 10**9)
        return seen(source, spec)


@settings(max_examples=60, deadline=None, derandomize=True)
@given(
    st.lists(st.tuples(st.integers(0, ROWS - 1), PLACE, st.sampled_from(ODD_CELLS)), max_size=4),
    st.dictionaries(PLACE, st.sampled_from(list(ODD_COLUMNS)), max_size=4),
    st.sampled_from([(",", "."), (";", ","), ("\t", ".")]),
    st.sampled_from(ENDINGS),
    st.sampled_from(["\n", "\r\n"]),
    st.sampled_from([None, "-99,0"]),
)
def test_text(tmp_path_factory, cells, columns, signs, ending, newline, markers):
    (delimiter, mark), names = signs, [f"g{k}" for k in range(WIDTH)]
    rows = [[cell.replace(".", mark) for cell in row] for row in NUMBERS]
    for at, name in columns.items():
        names[at] = name
        for row, cell in zip(rows, ODD_COLUMNS[name], strict=True):
            row[at] = cell
    for row, at, cell in cells:
        rows[row][at] = cell.format(delimiter)
    text = "\n".join(map(delimiter.join, [names, *rows])) + ending.format(delimiter)
    path, spec = tmp_path_factory.getbasetemp() / "wide.csv", Spec(na=markers)
    path.write_bytes(text.replace("\n", newline).encode())
    with pytest.MonkeyPatch.context() as patch:
        patch.setattr(wide, "_PIECE_BYTES", 0)
        assert seen(path, spec) == one_by_one(path, spec)


def test_a_table_as_r_writes_it_is_read_in_bulk(tmp_path):
    header = ",".join(f'"{name}"' for name in ["", *(f"g{k}" for k in range(WIDTH)), "y"])
    rows = [f'"s, {k}",{",".join(row[:-1])},NA,"{"ab"[k % 2]}"' for k, row in enumerate(NUMBERS)]
    (path := tmp_path / "genes.csv").write_text("\r\n".join([header, *rows]))
    assert len(read_grid(path, Spec()).bulk.values) == WIDTH - 39
    assert seen(path, Spec()) == one_by_one(path, Spec())


@pytest.mark.parametrize("convert", [lambda frame: frame, pa.Table.from_pandas])
def test_stored_numbers(convert):
    frame = pd.DataFrame(np.array(NUMBERS, float)).add_prefix("g").astype({"g5": "float32"})
    frame.iloc[3, 7], frame.iloc[4, 8], frame["g9"] = np.nan, np.inf, np.nan
    own = {n: pd.to_numeric(cells) for n, cells in ODD_COLUMNS.items() if n not in ("", "region")}
    source = convert(pd.concat([frame, pd.DataFrame(own | {"word": list("ab") * 15})], axis=1))
    for spec in (Spec(), Spec(na="0")):
        assert seen(source, spec) == one_by_one(source, spec)


def test_a_model_may_need_none_of_the_cells(tmp_path):
    (path := tmp_path / "genes.csv").write_text(
        "\n".join(map(",".join, [[f"g{k}" for k in range(WIDTH)], *NUMBERS]))
    )
    cells = read_verbatim(path, Spec())[1]
    assert len(cells.stretches) == 1 and cells.select([]).columns == []
