"""Every format gives the table that the plain CSV gives."""

import bz2
import gzip
import io
import lzma
import subprocess
import sys
import warnings
import zipfile
from datetime import date, datetime
from decimal import Decimal

import numpy as np
import openpyxl
import pandas as pd
import polars
import pyarrow as pa
import pyarrow.parquet as pq
import pyreadstat
import pytest
import xlwt

from logit_engine import analyze
from logit_engine.spec.options import Spec
from logit_engine.support.notices import Refusal
from logit_engine.table.columns import Kind
from logit_engine.table.read import read_table, read_verbatim, snapshot
from tests.table.seen import SAMPLES, cells, contents, numbers, said

WEATHER = SAMPLES / "weather.csv"


def opened(source, **options):
    return read_table(source, Spec(**options))


def zipped(data, names=("weather.csv", "__MACOSX/._weather.csv", "README.txt")):
    packed = io.BytesIO()
    with zipfile.ZipFile(packed, "w", zipfile.ZIP_DEFLATED) as archive:
        for name in names:
            archive.writestr(name, data)
    return packed.getvalue()


def zstd(data):
    return pa.compress(data, "zstd", asbytes=True)


@pytest.mark.parametrize("pack", [gzip.compress, bz2.compress, lzma.compress, zstd, zipped])
def test_compressed(read, pack):
    packed = pack(WEATHER.read_bytes())
    assert contents(read(packed)) == contents(opened(WEATHER))
    with pytest.raises(Refusal, match="damaged"):
        read(packed[: len(packed) // 2])


def test_an_archive_of_two_tables_is_refused(read):
    with pytest.raises(Refusal, match=r"a\.csv and b\.csv"):
        read(zipped(b"x\n1", ["a.csv", "b.csv"]))


def write_xls(frame, path):
    book, day = xlwt.Workbook(), xlwt.easyxf(num_format_str="yyyy-mm-dd")
    sheet = book.add_sheet("weather")
    for at, row in enumerate([frame.columns, *frame.astype(object).itertuples(index=False)]):
        for column, cell in enumerate(row):
            if pd.notna(cell):
                sheet.write(at, column, cell, *[day] * isinstance(cell, datetime))
    book.save(path)


def write_feather_1(frame, path):
    with warnings.catch_warnings(action="ignore"):
        frame.to_feather(path, version=1)


def write_arrow_stream(frame, path):
    table, packed = pa.table(frame), pa.ipc.IpcWriteOptions(compression="zstd")
    with pa.ipc.new_stream(path, table.schema, options=packed) as stream:
        stream.write_table(table, 100)


@pytest.mark.parametrize(
    ("suffix", "write"),
    [
        (".parquet", lambda frame, path: frame.to_parquet(path, row_group_size=100)),
        (".feather", pd.DataFrame.to_feather),
        (".xlsx", lambda frame, path: frame.to_excel(path, index=False)),
        (".xls", lambda frame, path: frame.to_csv(path, sep="\t", index=False)),
        (".xls", write_xls),
        (".ods", lambda frame, path: frame.to_excel(path, index=False, engine="odf")),
        (".feather", write_feather_1),
        (".arrow", write_arrow_stream),
        (
            ".arrow",
            lambda frame, path: polars.from_pandas(frame).write_ipc(path, compression="lz4"),
        ),
        (".parquet", lambda frame, path: polars.from_pandas(frame).write_parquet(path)),
        (".zsav", lambda frame, path: pyreadstat.write_sav(frame, path, compress=True)),
        (".dta", pyreadstat.write_dta),
        (".sav", pyreadstat.write_sav),
        (".xpt", pyreadstat.write_xport),
    ],
)
def test_formats(tmp_path, suffix, write):
    path = tmp_path / f"weather{suffix}"
    write(pd.read_csv(WEATHER, parse_dates=["Date"]), path)
    table, written = read_verbatim(path, Spec())
    assert contents(table) == contents(opened(WEATHER))
    assert table.columns["Date"].kind is Kind.DATE
    assert written.shape == (table.row_count, len(table.columns))
    (packed := tmp_path / "packed.gz").write_bytes(gzip.compress(path.read_bytes()))
    assert contents(opened(packed)) == contents(table)


def test_spss_portable(tmp_path):
    frame = pd.DataFrame({"DOSE": [1.125, None, 3], "ARM": ["a", "b", "a"]})
    pyreadstat.write_por(frame.assign(DAY=date(2024, 1, 2)), path := tmp_path / "trial.por")
    expected = {"DOSE": [1.125, None, 3], "ARM": ["a", "b", "a"], "DAY": ["2024-01-02"] * 3}
    assert contents(opened(path)) == contents(opened(path, encoding="latin-1")) == expected


@pytest.mark.parametrize("write", [pd.DataFrame.to_feather, write_arrow_stream, write_feather_1])
def test_an_arrow_file_cut_short_is_damaged(tmp_path, read, write):
    write(pd.read_csv(WEATHER), path := tmp_path / "weather.arrow")
    for length in (9, 100, 3001, -21):
        with pytest.raises(Refusal, match="damaged"):
            read(path.read_bytes()[:length])


def test_standard_input(monkeypatch):
    piped = io.BytesIO(gzip.compress(WEATHER.read_bytes()))
    monkeypatch.setattr(sys, "stdin", io.TextIOWrapper(piped))
    assert contents(opened("-")) == contents(opened(WEATHER))


def test_sheets(tmp_path):
    book = openpyxl.Workbook()
    book.active.append(["About this workbook"])
    first, second = book.create_sheet("Week 1"), book.create_sheet("Week 2")
    for row in [[], [None, "day", "dose", "ok"], [None, datetime(2024, 1, 2), "1.5", True]]:
        first.append(row)
    first.append([None, date(2024, 1, 3), 2, False])
    for row in [["zip"], ["007"], ["010"]]:
        second.append(row)
    book.save(path := tmp_path / "weeks.xlsx")
    table = opened(path)
    days = ["2024-01-02", "2024-01-03"]
    assert contents(table) == {"day": days, "dose": [1.5, 2], "ok": ["TRUE", "FALSE"]}
    assert "Week 2" in said(table)
    assert contents(opened(path, sheet="week2")) == {"zip": ["007", "010"]}
    assert opened(path, sheet="3").read_as == "Excel · Week 2"
    with pytest.raises(Refusal, match="Did you mean Week 2"):
        opened(path, sheet="Weak 2")


def test_spreadsheet_errors_are_named(tmp_path):
    book = openpyxl.Workbook()
    for row in [["x", "y"], [1.5, 0], [2, 1], ["#DIV/0!", 1], [4, 0]]:
        book.active.append(row)
    book.save(path := tmp_path / "errors.xlsx")
    assert '"#DIV/0!" (row 4)' in said(opened(path).columns["x"])


@pytest.mark.parametrize(
    ("suffix", "write"), [(".dta", pyreadstat.write_dta), (".sav", pyreadstat.write_sav)]
)
def test_value_labels(tmp_path, suffix, write):
    frame = pd.DataFrame({"pain": [3, 1, 2, 1, None], "age": [31, 45, 99, 52, 60]})
    labels = {"pain": {1: "None", 2: "Mild", 3: "Bad", 4: "Unused"}, "age": {99: "Refused"}}
    write(frame, path := tmp_path / f"study{suffix}", variable_value_labels=labels)
    pain, age = opened(path).columns.values()
    assert (cells(pain), numbers(pain)) == (
        ["Bad", "None", "Mild", "None", None],
        [3, 1, 2, 1, None],
    )
    assert pain.order == ("None", "Mild", "Bad")
    assert age.notices[0].fixes[0].edit == {"na_in": (("age", ("99",)),)}


def test_declared_missing_codes(tmp_path):
    stata, spss = tmp_path / "a.dta", tmp_path / "a.sav"
    pyreadstat.write_dta(pd.DataFrame({"x": [1, "a", 2]}), stata, missing_user_values={"x": ["a"]})
    pyreadstat.write_sav(pd.DataFrame({"x": [1, -9, 2]}), spss, missing_ranges={"x": [-9]})
    assert contents(opened(stata)) == contents(opened(spss)) == {"x": [1, None, 2]}


def test_parquet_types(tmp_path):
    columns = {
        "grade": pa.array(pd.Categorical(["hi", "lo", None], ["lo", "unused", "hi"], ordered=True)),
        "price": [Decimal("1.10"), None, Decimal("2.25")],
        "small": pa.array([1, None, 200], pa.uint8()),
        "flag": [True, None, False],
        "tags": [[1], [1, 2], None],
        "void": [None] * 3,
    }
    pq.write_table(pa.table(columns), path := tmp_path / "types.parquet")
    table = opened(path)
    assert contents(table) == {
        "grade": ["hi", "lo", None],
        "price": [1.1, None, 2.25],
        "small": [1, None, 200],
        "flag": ["True", None, "False"],
        "tags": ["[1]", "[1, 2]", None],
        "void": [None] * 3,
    }
    assert table.columns["grade"].order == ("lo", "hi")


def test_data_frame_types():
    frame = pd.DataFrame(
        {
            0: [1.5, np.inf, 2],
            "whole": pd.array([1, None, 3], "Int64"),
            "single": np.array([0.1, 0.5, 0.1], np.float32),
            "flag": pd.array([True, None, False], "boolean"),
            "mixed": [1, "2.5", None],
            "group": pd.Categorical([10, 2, 10], [2, 7, 10], ordered=True),
            "when": pd.to_datetime(["2024-01-02", None, "2024-01-03"], utc=True),
            "day": [date(2024, 1, 2), None, date(2024, 1, 3)],
            "band": pd.cut([1, 5, 9], [0, 5, 10]),
            "sparse": pd.arrays.SparseArray([0, 0, 4]),
        }
    ).set_axis([7, 7, 3])
    before = frame.copy()
    table, written = read_verbatim(frame, Spec())
    assert table.columns.pop("single").levels.names == ("0.1", "0.5")
    assert contents(table) == {
        "0": [1.5, None, 2],
        "whole": [1, None, 3],
        "flag": ["True", None, "False"],
        "mixed": [1, 2.5, None],
        "group": ["10", "2", "10"],
        "when": ["2024-01-02", None, "2024-01-03"],
        "day": ["2024-01-02", None, "2024-01-03"],
        "band": ["(0, 5]", "(0, 5]", "(5, 10]"],
        "sparse": [0, 0, 4],
    }
    assert table.columns["group"].order == ("2", "10")
    assert '"inf" (row 2)' in said(table.columns["0"])
    assert written.shape == frame.shape
    pd.testing.assert_frame_equal(frame, before)


def test_any_frame_with_arrows_stream_interface():
    frame = polars.read_csv(WEATHER, null_values="NA", infer_schema_length=None)
    for source in (frame, frame.to_arrow(), frame.to_arrow().to_reader()):
        assert contents(opened(snapshot(source))) == contents(opened(WEATHER))
    grade = polars.Series(["lo", None, "hi"], dtype=polars.Enum(["lo", "hi"]))
    arm = polars.Series(["2", "1", "2"], dtype=polars.Categorical)
    table, written = read_verbatim(polars.DataFrame({"grade": grade, "arm": arm}), Spec())
    assert contents(table) == written.to_pydict() == {"grade": [*grade], "arm": [*arm]}
    assert table.columns["grade"].order == ("lo", "hi")
    assert table.columns["arm"].declared == ("1", "2")


def test_polars_frames_are_fitted_and_scored():
    frame = polars.read_csv(SAMPLES / "clinic.csv", null_values="NA", infer_schema_length=None)
    own, expected = analyze(frame, target="low"), analyze(SAMPLES / "clinic.csv", target="low")
    pd.testing.assert_frame_equal(own.coefficients, expected.coefficients)
    scored = expected.predictor.predict(SAMPLES / "clinic.csv")
    pd.testing.assert_frame_equal(own.predictor.predict(frame), scored)


@pytest.mark.parametrize("library", [pd, polars])
def test_a_snapshot_is_safe_from_later_edits(library):
    frame = library.DataFrame({"x": [1.5, 2.5]})
    kept = snapshot(frame)
    (frame.iloc if library is pd else frame)[0, 0] = 9.0
    assert contents(opened(kept)) == {"x": [1.5, 2.5]}


@pytest.mark.parametrize("source", [[1, 2], None, pd.Series([1, 2]), polars.LazyFrame({"x": [1]})])
def test_what_is_no_frame_is_refused(source):
    with pytest.raises(Refusal, match="cannot be read as a table"):
        snapshot(source)


def test_floats_are_not_copied():
    frame = pd.DataFrame({"x": [0.5, np.nan, 2.0], "y": [0.1, 0.2, 0.3]})
    for name, column in opened(frame).columns.items():
        assert np.shares_memory(column.numbers, frame[name].to_numpy())


def test_paths_that_are_no_file(tmp_path):
    (tmp_path / "weather.csv").touch()
    with pytest.raises(Refusal, match=r"Did you mean weather\.csv"):
        opened(tmp_path / "wether.csv")
    with pytest.raises(Refusal, match="folder"):
        opened(tmp_path)


def test_csv_and_parquet_load_no_heavy_library(tmp_path):
    pd.read_csv(WEATHER, parse_dates=["Date"]).to_parquet(parquet := tmp_path / "a.parquet")
    header, *rows = WEATHER.read_text().splitlines(keepends=True)
    (untidy := tmp_path / "a.csv").write_text("".join([header, *rows * 20, "x,$1,?\n", *rows]))
    script = """
import sys
from logit_engine.spec.options import Spec
from logit_engine.table.read import read_verbatim
for path in sys.argv[1:]:
    for column in read_verbatim(path, Spec())[0].columns.values():
        column.numbers, column.levels, column.missing, column.notices, column.codes_for(["a"])
print(*{"pandas", "scipy", "numba"} & sys.modules.keys())
"""
    command = [sys.executable, "-c", script, WEATHER, parquet, untidy]
    assert subprocess.run(command, capture_output=True, text=True, check=True).stdout == "\n"
