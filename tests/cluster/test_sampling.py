"""Finding parts, cutting files and drawing a sample, none of which needs Dask."""

import gzip
import subprocess
import sys

import numpy as np
import pytest

from logit_engine.spec.options import Spec
from logit_engine.support.notices import Refusal
from logit_engine.table.parts.files import files_of, is_parts
from logit_engine.table.parts.listing import parts_of
from logit_engine.table.parts.sampling import read_sample
from logit_engine.table.read import read_table
from tests.cluster.tables import people, write_parts


def test_a_sample_is_seeded_even_and_keeps_rows_whole(tmp_path):
    frame = people(9000).assign(position=range(9000))
    parts = write_parts(frame, tmp_path / "parts", 9)

    def drawn(seed):
        table, total = read_sample(parts, Spec(seed=seed), 900)
        assert (table.row_count, total) == (900, 9000)
        assert "900 of 9,000 rows" in table.notices[0].text
        assert table.columns["position"].kind == "identifier"
        rows = table.columns["position"].numbers.astype(int)
        assert np.array_equal(table.columns["noise"].numbers, frame.noise[rows])
        return rows

    first = drawn(1)
    assert (np.diff(first) > 0).all()
    assert np.abs(np.bincount(first // 1000) - 100).max() < 40
    assert np.array_equal(first, drawn(1))
    assert not np.array_equal(first, drawn(2))


@pytest.mark.parametrize(
    ("name", "encoding", "ending"),
    [
        ("a.csv", "utf-8-sig", "\r\n"),
        ("a.csv", "cp949", "\n"),
        ("a.csv", "utf-16", "\n"),
        ("a.csv", "utf-8", "\r"),
        ("a.csv.gz", "utf-8", "\n"),
    ],
)
def test_text_is_never_cut_inside_a_quoted_cell(tmp_path, small_parts, name, encoding, ending):
    cells = ["5'11\"", '"서울\n""특별시""\n"', '"부산, 광역시"', '"\n\n대구"', "인천"]
    picks = np.random.default_rng(0).integers(0, 5, 6000)
    lines = ["x,place", *(f"{row / 4},{cells[k]}" for row, k in enumerate(picks))]
    data = ending.join(lines).encode(encoding)
    path = tmp_path / name
    path.write_bytes(gzip.compress(data) if name.endswith(".gz") else data)
    parts = parts_of(files_of(str(path)), Spec())
    assert len(parts) > 3
    assert sum(len(part.read(Spec()).cells[0]) for part in parts) == 6000
    (table, total), whole = read_sample(str(path), Spec()), read_table(path, Spec())
    assert total == 6000
    for column in ("x", "place"):
        rows = np.arange(6000)
        assert table.columns[column].text(rows) == whole.columns[column].text(rows)


def test_a_quote_that_is_never_closed_is_refused(tmp_path, small_parts):
    path = tmp_path / "a.csv"
    path.write_text("x,y\n" + "1,a\n" * 6000 + '2,"b\n' + "3,c\n" * 30_000)
    with pytest.raises(Refusal, match=r"a\.csv cannot be cut into parts after line 6002"):
        parts_of(files_of(str(path)), Spec())


def test_folders_and_globs(tmp_path):
    for name in ("p10.csv", "p9.csv", "_SUCCESS", ".p9.csv", "README.txt", "[1].csv"):
        (tmp_path / name).write_text("x\n1\n")
    assert [file.name for file in files_of(str(tmp_path))] == ["[1].csv", "p9.csv", "p10.csv"]
    assert [file.name for file in files_of(f"{tmp_path}/p*")] == ["p9.csv", "p10.csv"]
    found = {name: is_parts(f"{tmp_path}/{name}") for name in ("", "*.csv", "[1].csv", "no.csv")}
    assert found == {"": True, "*.csv": True, "[1].csv": False, "no.csv": False}


@pytest.mark.parametrize(
    ("name", "words"),
    [("*.tsv", "holds no CSV or Parquet"), ("no.csv", "no file"), ("a.xlsx", "in parts")],
)
def test_sources_that_have_no_parts(tmp_path, name, words):
    (tmp_path / "a.xlsx").write_text("x")
    with pytest.raises(Refusal, match=words):
        read_sample(str(tmp_path / name), Spec())


def test_no_entry_point_imports_dask():
    modules = ", ".join(f"logit_engine.{m}" for m in ("table.parts.sampling", "distributed.source"))
    code = f"import sys, {modules}; print({{'dask', 'distributed'}} & sys.modules.keys())"
    assert subprocess.check_output([sys.executable, "-c", code], text=True) == "set()\n"
