import csv
import io
from datetime import date

import pyarrow as pa
import pytest

from logit_engine.scoring.csv_text import csv_bytes, row_lines


def read_back(content):
    return list(csv.reader(io.StringIO(content.decode("utf-8-sig"), newline="")))


@pytest.mark.parametrize(
    "text", ["=1+1", "+A1", "-2+3", "@SUM(A1)", " =1", "\t=1", "\r1", "＝1", "-1e5*A1", "-1\n=2"]
)
def test_a_formula_stays_text_in_cells_and_headers(text):
    assert read_back(csv_bytes([text], [[text]])) == [["'" + text]] * 2


@pytest.mark.parametrize(
    "text",
    ["-1", "-1,5", "-3%", "-1.5e-3", "+2", " -4", "-$1,200.50", "-", "a=b", 'a "b"', "a\nb", "a;b"],
)
def test_numbers_and_plain_text_are_left_alone(text):
    assert read_back(csv_bytes(["a", "b"], [[text, "x"]]))[1] == [text, "x"]


def test_python_values():
    assert csv_bytes("abcd", [[-1.5, None, float("nan"), 3]]) == b"a,b,c,d\n-1.5,,,3\n"
    assert csv_bytes(["a"], []) == b"a\n"


def test_hangul_is_marked_as_utf_8():
    assert csv_bytes(["성별"], [["남"]]) == "\ufeff성별\n남\n".encode()


def test_typed_columns():
    columns = [[date(2020, 1, 2), None], [-1, None], [[1, 2], None], [b"\xff", b""]]
    first, second = read_back(b"".join(row_lines([pa.array(cells) for cells in columns])))
    assert (first, second[:3]) == (["2020-01-02", "-1", "[1, 2]", "b'\\xff'"], ["", "", ""])


def test_long_tables_keep_their_order():
    numbers = pa.array(range(5000)).cast(pa.string())
    chunks = list(row_lines([numbers] * 200))
    assert len(chunks) > 1
    assert [row[-1] for row in read_back(b"".join(chunks))] == numbers.to_pylist()
