"""Sheets as people make them, in each format that can be written here."""

from datetime import date, timedelta

import openpyxl
import pytest
import xlwt
from odf import table as odf
from odf.opendocument import OpenDocumentSpreadsheet

from logit_engine.spec.options import Spec
from logit_engine.table.columns import Kind
from logit_engine.table.read import read_table, read_verbatim
from tests.table.seen import contents, numbers, said

DAY = timedelta(days=1)


def write_xlsx(path, rows, merges, hours):
    book = openpyxl.Workbook()
    for at, row in enumerate(rows, 1):
        for column, cell in enumerate(row, 1):
            written = book.active.cell(at, column, cell)
            if isinstance(cell, timedelta):
                written.number_format = hours
    for top, bottom, left, right in merges:
        book.active.merge_cells(None, top + 1, left + 1, bottom + 1, right + 1)
    book.save(path)


def write_xls(path, rows, merges, hours):
    book = xlwt.Workbook()
    sheet = book.add_sheet("Sheet", cell_overwrite_ok=True)
    for merge in merges:
        sheet.merge(*merge)
    for at, row in enumerate(rows):
        for column, cell in enumerate(row):
            if isinstance(cell, timedelta):
                sheet.write(at, column, cell / DAY, xlwt.easyxf(num_format_str=hours))
            elif isinstance(cell, date):
                sheet.write(at, column, cell, xlwt.easyxf(num_format_str="yyyy-mm-dd"))
            elif cell is not None:
                sheet.write(at, column, cell)
    book.save(path)


def write_ods(path, rows, merges, hours):
    def stored(cell):
        if isinstance(cell, timedelta):
            minutes = round(cell.total_seconds() / 60)
            return {"valuetype": "time", "timevalue": f"PT{minutes // 60:02}H{minutes % 60:02}M00S"}
        if isinstance(cell, date):
            return {"valuetype": "date", "datevalue": str(cell)}
        if isinstance(cell, str):
            return {"valuetype": "string", "stringvalue": cell}
        return {} if cell is None else {"valuetype": "float", "value": cell}

    spans = {
        (top, left): {"numberrowsspanned": low - top + 1, "numbercolumnsspanned": right - left + 1}
        for top, low, left, right in merges
    }
    book, sheet = OpenDocumentSpreadsheet(), odf.Table(name="Sheet")
    for at, row in enumerate(rows):
        sheet.addElement(line := odf.TableRow())
        for column, cell in enumerate(row):
            line.addElement(odf.TableCell(**stored(cell), **spans.get((at, column), {})))
    book.spreadsheet.addElement(sheet)
    book.save(path)


@pytest.fixture(params=[write_xlsx, write_xls, write_ods])
def sheet(request, tmp_path):
    """Each merge is its top and bottom row, then its left and right column."""

    def sheet(rows, merges=(), hours="[h]:mm", **options):
        request.param(path := tmp_path / "book", rows, merges, hours)
        return read_table(path, Spec(**options))

    return sheet


def beside_an_outcome(cells):
    return [["x", "y"], *([cell, k % 2] for k, cell in enumerate(cells))]


@pytest.mark.parametrize(
    ("cells", "options", "expected"),
    [
        ([1.125, "2,5", 3.851, "1,250"], {}, [1.125, 2.5, 3.851, 1.25]),
        ([1.125, 2.375, 3.851], {"decimal": "comma"}, [1.125, 2.375, 3.851]),
        ([1.125, "1.125", 3.851], {"decimal": "comma"}, [1.125, 1125, 3.851]),
        ([1.125, "1,250", 3.851, "n/a"], {}, [1.125, 1.25, 3.851, None]),
        ([1125.5, "1,250", 3851], {}, [1125.5, 1250, 3851]),
        ([1e-7, "2,5", -999, 0.1 + 0.2], {"na": ["-999"]}, [1e-7, 2.5, None, pytest.approx(0.3)]),
    ],
)
def test_stored_numbers_stay_as_they_are(sheet, cells, options, expected):
    assert contents(sheet(beside_an_outcome(cells), **options))["x"] == expected


def test_stored_numbers_follow_their_rows_and_columns(sheet):
    body = [[None, 1.125 + k, k % 2] for k in range(6)]
    table = sheet([[None, "x", "y"], [None, "mg", "-"], *body[:3], [], *body[3:]], decimal="comma")
    assert contents(table)["x"] == [row[1] for row in body]


def test_stored_dates_stay_beside_dates_typed_day_first(sheet):
    days = numbers(
        sheet(beside_an_outcome([date(1970, 3, 4), "13/01/1970", "04/03/1970"])).columns["x"]
    )
    assert days == [62, 12, 62]


@pytest.mark.parametrize("hours", ["[h]:mm", "h:mm"])
def test_durations_are_numbers_of_days(sheet, hours):
    days = [0.25, 1, 1.5, 0.5, 70.75]
    column = sheet(beside_an_outcome([each * DAY for each in days]), hours=hours).columns["x"]
    assert (column.kind, numbers(column)) == (Kind.NUMBER, days)
    assert "counted in days" in said(column)


def test_times_of_day_stay_times(sheet):
    times = [each * DAY for each in (0.25, 0.5, 0.75)]
    assert sheet(beside_an_outcome(times), hours="h:mm").columns["x"].kind is Kind.DATE


def test_merged_cells_fill_their_rows_but_titles_and_notes_do_not(sheet):
    rows = [
        ["An invented trial"],
        ["site", "left", "right", "dose"],
        ["north", "a", "b", 1.125],
        [None, "b", None, None],
        [None, "a", "a", 2],
        ["south", "b", "a", 3],
        [None, "a", "b", 4],
        ["Source: made up for this test"],
        [],
    ]
    merges = [(0, 0, 0, 3), (2, 4, 0, 0), (5, 6, 0, 0), (3, 3, 1, 2), (2, 3, 3, 3), (7, 8, 0, 3)]
    assert contents(sheet(rows, merges)) == {
        "site": ["north"] * 3 + ["south"] * 2,
        "left": [*"ababa"],
        "right": [*"bbaab"],
        "dose": [1.125, 1.125, 2, 3, 4],
    }


def test_a_header_of_two_merged_rows(sheet):
    rows = [["arm", "Pressure", None, "y"], [None, "high", "low", None]]
    body = [["ab"[k % 2], 120 + k * k, 80 - k * k, k % 2] for k in range(6)]
    table = sheet(rows + body, [(0, 1, 0, 0), (0, 0, 1, 2), (0, 1, 3, 3)])
    assert (list(table.columns), table.row_count) == (["arm", "high", "low", "y"], 6)


def test_cells_merged_only_to_be_wider_add_no_column(sheet):
    rows = [["arm", None, "y"], *(["ab"[k % 2], None, k % 2] for k in range(4))]
    assert list(sheet(rows, [(k, k, 0, 1) for k in range(5)]).columns) == ["arm", "y"]


def test_one_column_before_empty_sheets(tmp_path):
    book = openpyxl.Workbook()
    for cell in ("dose", 1.125, 2.5, 1.125):
        book.active.append([cell])
    book.create_sheet("Sheet2"), book.create_sheet("Sheet3")
    book.save(path := tmp_path / "book.xlsx")
    table, written = read_verbatim(path, Spec())
    assert contents(table) == {"dose": [1.125, 2.5, 1.125]}
    assert written["dose"].to_pylist() == ["1.125", "2.5", "1.125"]
