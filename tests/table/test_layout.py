"""One small table, laid out in many ways."""

import pytest

from logit_engine.spec.options import Spec
from logit_engine.support.notices import Refusal
from logit_engine.table.read import read_verbatim
from logit_engine.table.text.delimited import parse_rows
from logit_engine.table.text.layout import find_layout
from logit_engine.table.types.typed import type_grid
from tests.table.seen import all_said, cells, contents, said

HEADER = "town,dose,cured\n"
ROWS = "".join(
    f"{('York', 'Leeds', 'Bath')[k % 3]},{(k * 7 % 11) + 0.5},{k % 2}\n" for k in range(12)
)
TABLE = HEADER + ROWS


@pytest.mark.parametrize(
    "change",
    [
        lambda text: text.rstrip(),
        lambda text: text.replace("\n", "\r"),
        lambda text: text.replace("\n", "\r\r\n"),
        lambda text: text.replace("\n", ",\n"),
        lambda text: text.replace("\n", ",\n").replace("cured,", "cured"),
        lambda text: text.replace("cured", "cured,"),
        lambda text: text.replace("1\n", "1\n\n,,\n  \n , , \n", 2),
        lambda text: text.replace(",", " , "),
        lambda text: text.replace(",", " "),
        lambda text: text.replace(",", "   ").replace("\n", " \n "),
        lambda text: text.replace(",", ";").replace(".", ","),
        lambda text: text.replace(",", "\t").replace(".", ","),
        lambda text: text.replace(",0\n", ', "0"\n'),
        lambda text: "sep=:\n" + text.replace(",", ":"),
        lambda text: "\ufeff\n\n" + text + "\x1a",
        lambda text: "," + text.replace("\n", "\n,"),
    ],
)
def test_reads_the_same_in_silence(read, change, repeats):
    table = read(change(HEADER + ROWS * repeats))
    assert contents(table) == contents(read(HEADER + ROWS * repeats))
    assert all_said(table) == ""


@pytest.mark.parametrize(
    ("above", "between", "below", "told"),
    [
        ("Trial of 2024\n", "", "", "line 2"),
        ("Trial, second arm, final\n\n", "", "", "line 3"),
        ("Exported by,Kim\nRows,12\nDate,2024-01-31\n", "", "", "line 4"),
        ("# made by a, b, c\n# on Monday\n", "", "", "line 3"),
        ("Rows,12\nVersion,2\nBuild,17\nPage,1\n", "", "", "line 5"),
        ("# a remark\n" * 300, "", "", "line 301"),
        (",Treatment,\n", "", "", "line 2"),
        ("", ",mg,0/1\n", "", "units or labels: line 2"),
        ("", "-,-,-\n", "", "units or labels: line 2"),
        ("", "", HEADER, "repeated header"),
        ("", "", "Total,66,6\n", '"Total 66 6"'),
        ("", "", "\nMean,5.5,0.5\nSD,3.1,0.5\n", "totals or a footer"),
        ("", "", "Source: our clinic\n", "our clinic"),
        ("", "", ",,\nPrinted on,Monday\nPage 1 of 1,,\n", "Printed on"),
    ],
)
def test_what_is_no_data_is_left_out_and_told(read, above, between, below, told, repeats):
    table = read(above + HEADER + between + ROWS * repeats + below)
    assert contents(table) == contents(read(HEADER + ROWS * repeats))
    assert told in said(table)


def test_totals_without_a_label_are_known_by_their_sums(read):
    dose = sum(cells(read(TABLE).columns["dose"]))
    assert read(f"{TABLE},{dose},6\n").row_count == 12
    assert read(f"{TABLE},{dose + 9},1\n").row_count == 13


@pytest.mark.parametrize(
    "text",
    [
        HEADER + "York,pending,1\n" + ROWS,
        HEADER + "York,?,?\n" + ROWS,
        TABLE + "Hull,,\n",
        TABLE + "Max,3,1\n",
        TABLE + "NA,NA,NA\n",
        TABLE.replace("Bath", "Total") + "Total,3,1\n",
    ],
)
def test_odd_rows_of_data_stay(read, text):
    assert read(text).row_count == 13


def test_subtotals_are_known_by_their_sums(read):
    table = read(HEADER + (ROWS + "Total,,6\n") * 3 + ROWS)
    assert contents(table) == contents(read(HEADER + ROWS * 4))
    assert "lines 14, 27 and 40" in said(table)


def test_a_table_of_words_only(read):
    rows = "a,big,no\nb,small,no\na,small,yes\nb,big,yes\n" * 3
    table = read("Exported by,Kim\ngroup,size,sold\n" + rows)
    assert (list(table.columns), table.row_count) == (["group", "size", "sold"], 12)
    assert read(rows).row_count == 12


def test_short_rows_are_filled_and_told(read, repeats):
    table = read(HEADER + "\nBath,1,1\nYork,2\n" + ROWS * repeats)
    assert cells(table.columns["cured"])[:3] == [1, None, 0]
    assert "Too few fields on line 4" in said(table)


@pytest.mark.parametrize(
    "text",
    [
        TABLE + "York,1,5,\n" + ROWS,
        (TABLE + "York,1,5,1\n" + ROWS).replace("\n", ",\n"),
    ],
)
def test_a_row_that_may_have_slipped_is_told(read, text):
    assert "line 14" in said(read(text))


def test_lines_are_counted_through_line_breaks_and_empty_rows(read, repeats):
    table = read(HEADER + ROWS * repeats + '"New\nYork",1,0\n\nBath,oops,1\n' + ROWS)
    assert "New York" in table.columns["town"].levels.names
    assert f"line {12 * repeats + 5}" in said(table.columns["dose"])


def test_line_breaks_in_cells_that_begin_late_in_a_large_file(read):
    table = read(HEADER + ROWS * 30 + '"a\nb\nc\nd\ne\nf",1,0\n' * 150_000)
    assert (table.row_count, said(table)) == (150_360, "")


def test_row_names_without_a_header(read):
    rows = "".join(f'"{k}" "a b" {k % 4}\n' for k in range(1, 9))
    table = read('"town" "dose"\n' + rows)
    assert [column.kind for column in table.columns.values()] == [
        "identifier",
        "constant",
        "number",
    ]


def test_no_header(read):
    table = read(ROWS)
    assert (list(table.columns), table.row_count) == (["V1", "V2", "V3"], 12)
    assert table.notices[0].fixes[0].edit == {"header": 1}
    assert read(ROWS, header=1).row_count == 11
    assert read(TABLE, header=0).columns.keys() == {"V1", "V2", "V3"}


def test_years_can_be_names(read):
    assert list(read("2021,2022,2023\n" + "5,1,7\n2,8,3\n" * 3).columns) == ["2021", "2022", "2023"]


def test_one_column_and_one_row(read):
    assert contents(read("town\nNew York\nBath\n\nYork\n")) == {
        "town": ["New York", "Bath", None, "York"]
    }
    assert read("dose,cured\n1.5,0").columns["dose"].numbers.tolist() == [1.5]


@pytest.mark.parametrize(
    ("content", "options", "told"),
    [
        ("", {}, "empty"),
        (" \n\n", {}, "empty"),
        (",,\n,,\n", {}, "no rows"),
        (HEADER, {}, "no rows"),
        (bytes(range(256)) * 20, {}, "binary"),
        (b"\x1f\x8b\x08 cut short", {}, "damaged"),
        (b"PAR1\x15 cut short", {}, "damaged"),
        (b"PK\x03\x04 cut short", {}, "damaged"),
        (b"$FL2 cut short", {}, "damaged"),
        (b"\xd0\xcf\x11\xe0 cut short", {}, "damaged"),
        ('[{"a": 1}]', {}, "JSON"),
        (TABLE + '"York,1,0\n' + ROWS, {}, "line 14"),
        (TABLE + 'York,1,"0\n' + ROWS, {}, "line 14"),
        (HEADER + ROWS.replace(".", ","), {}, "more fields"),
        (TABLE, {"encoding": "klingon"}, "klingon"),
        (TABLE.encode() + b"Z\xfcrich,1,1", {"encoding": "utf-8"}, "Line 14"),
        (TABLE, {"delimiter": "::"}, "--delimiter"),
        ("\n" + TABLE, {"header": 1}, "line 1"),
        (TABLE, {"header": 99}, "line 99"),
        ("a," * 100_000 + "b\n" + "1," * 100_000 + "2", {}, "100,000"),
    ],
    ids=lambda value: str(value)[:12],
)
def test_refusals(read, content, options, told):
    with pytest.raises(Refusal, match=told):
        read(content, **options)


def test_verbatim_cells_and_headers(tmp_path, repeats):
    path = tmp_path / "new.csv"
    path.write_text("Title\n\nzip,x,x\n" + "007,1.50,NA\n\n010, 2,\n" * 8 * repeats)
    table, written = read_verbatim(path, Spec())
    assert written.column_names == ["zip", "x", "x"]
    firsts = [column[:2].to_pylist() for column in written.columns]
    assert firsts == [["007", "010"], ["1.50", " 2"], ["NA", ""]]
    assert written.num_rows == table.row_count == 16 * repeats


def test_a_part_is_parsed_with_the_layout_of_the_whole():
    layout = find_layout("whole", b"Title\na;b\n1,5;x\n2,5;x\n3,5;y\n", Spec())
    grid = parse_rows("part", b"1,234;x\n7;y\n", layout, Spec(), edges=False)
    assert contents(type_grid(grid)) == {"a": [1.234, 7], "b": ["x", "y"]}


QUESTIONS = '"What is your gender?","Where do you live?",Renew\n'
IMPORT_IDS = ",".join(f'"{{""ImportId"":""QID{k}""}}"' for k in (1, 2, 3)) + "\n"


@pytest.mark.parametrize("labels", [QUESTIONS, QUESTIONS + IMPORT_IDS, "Response,Response,\n"])
@pytest.mark.parametrize("times", [5, 2000])
def test_a_surveys_label_rows_above_words(read, labels, times):
    answers = "F,Town,No\nM,Village,Yes\nF,Village,Yes\nM,Town,No\nF,City,No\nM,City,No\n" * times
    table = read("Q1,Q2,Q3\n" + labels + answers)
    assert contents(table) == contents(read("Q1,Q2,Q3\n" + answers))
    assert "labels" in said(table)


@pytest.mark.parametrize("first", ["Ann,Other,No", "Ann,Other,"])
def test_a_first_row_with_a_rare_answer_is_data(read, first):
    rows = [f"Person {k:c},{'FM'[k % 2]},{('No', 'Yes')[k % 3 > 0]}" for k in range(65, 91)]
    assert read("\n".join(["name,gender,renew", first, *rows])).row_count == 27


@pytest.mark.parametrize(
    ("content", "options", "asked"),
    [
        (HEADER + ROWS.replace(".", ","), {}, ["delimiter", "header"]),
        (TABLE, {"encoding": "klingon"}, ["encoding"]),
        (TABLE.encode() + b"Z\xfcrich,1,1", {"encoding": "utf-8"}, ["encoding"]),
        (TABLE, {"delimiter": "::"}, ["delimiter"]),
        ("\n" + TABLE, {"header": 1}, ["header"]),
        (TABLE, {"header": 99}, ["header"]),
    ],
    ids=lambda value: str(value)[:12],
)
def test_a_refusal_that_names_an_option_asks_for_it(read, content, options, asked):
    with pytest.raises(Refusal) as refused:
        read(content, **options)
    assert [fix.asks for fix in refused.value.fixes] == asked
