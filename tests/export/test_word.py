"""The report for Word, and the pictures that go into it."""

import io
import re
import zipfile
from dataclasses import astuple
from xml.etree import ElementTree

import docx
import numpy as np
import pytest
from PIL import Image

from logit_engine import Refusal, analyze
from logit_engine.results.effects.risks import risks_listing
from logit_engine.results.model.coefficients import coefficient_listing
from logit_engine.results.parts import Chart, Col, Listing, Regions, Series, heading, level
from logit_tui import write_report
from logit_tui.export.cells import tab_separated
from logit_tui.export.pictures.drawn import picture_of
from logit_tui.export.report import Report
from logit_tui.export.word.manuscript import MOST_ROWS, manuscript, single_table
from logit_tui.export.word.typography import set_figures, set_formula
from logit_tui.views.forests import forest_in
from tests.engine.tables import made_up, on_all_rows
from tests.export.odd import LEVELS, NUMBERS, OUTCOME, odd_file

LEVELLED = Listing(
    "Odds ratios · all rows",
    [Col("term", "text"), Col("OR")],
    [[heading("Smoking"), ""], [level("=No"), "-0.5 to 1"], [level("Yes"), "−12"]],
    "A note.",
)


def opened(data):
    return docx.Document(io.BytesIO(data))


def texts(document, style):
    chosen = (each for each in document.paragraphs if each.style.name.startswith(style))
    return ["".join(each._p.xpath(".//w:t/text()")) for each in chosen]


@pytest.fixture(scope="module")
def odd(tmp_path_factory):
    folder = tmp_path_factory.mktemp("private")
    analysis = analyze(odd_file(folder), na=())
    write_report(analysis, folder / "odd.docx")
    return analysis, folder / "odd.docx"


def test_it_has_the_order_of_a_paper_and_numbers_all_that_it_shows(odd):
    analysis, path = odd
    document = docx.Document(path)
    assert texts(document, "Heading 1")[-3:] == ["Methods", "Results", "Supplement"]
    assert analysis.methods[:60] in "".join(texts(document, "Normal"))
    assert "p = 1 / (1 + exp(−z))" in texts(document, "Equation")
    assert texts(document, "Caption")[0].startswith("Table 1. Characteristics by")
    numbers = [re.match(r"(\w+ S?)(\d+)\. ", each).groups() for each in texts(document, "Caption")]
    for series in ("Table ", "Table S", "Figure "):
        own = [int(number) for kind, number in numbers if kind == series]
        assert own == list(range(1, len(own) + 1)) and own
    assert len(numbers) == len(document.tables) + len(document.inline_shapes)


def test_users_text_stays_text(odd):
    cells = {
        text for table in docx.Document(odd[1]).tables for text in table._tbl.xpath(".//w:t/text()")
    }
    assert {*NUMBERS.values(), LEVELS["south"], "두�줄"} <= cells
    assert OUTCOME in texts(docx.Document(odd[1]), "Title")[0]


def test_figures_are_fit_for_print_and_described(odd):
    document = docx.Document(odd[1])
    for shape in document.inline_shapes:
        image = document.part.related_parts[
            shape._inline.graphic.graphicData.pic.blipFill.blip.embed
        ]
        assert Image.open(io.BytesIO(image.blob)).width == round(300 * shape.width.inches)
        assert shape.width.mm <= 166 and len(shape._inline.docPr.get("descr")) > 30


def test_only_the_command_has_a_path_and_nothing_has_an_author(odd):
    with zipfile.ZipFile(odd[1]) as package:
        whole = b"".join(map(package.read, package.namelist()))
    assert whole.count(str(odd[1].parent).encode()) == 1
    core = docx.Document(odd[1]).core_properties
    assert (core.author, core.last_modified_by, core.comments) == ("", "", "")


def test_a_test_file_is_named_without_its_path(tmp_path):
    made_up(rows=80).to_csv(tmp_path / "later.csv", index=False)
    analysis = analyze(made_up(rows=80), target="y", use="a", test=tmp_path / "later.csv")
    write_report(analysis, tmp_path / "out.md")
    assert "| Test file | later.csv |" in (tmp_path / "out.md").read_text("utf-8")


def test_a_table_has_three_rules_a_repeated_header_and_indented_levels():
    document = opened(single_table(LEVELLED))
    (table,) = document.tables
    assert [rule.tag.split("}")[1] for rule in table._tbl.xpath(".//w:tblBorders/*")] == [
        "top",
        "bottom",
    ]
    assert len(table._tbl.xpath("w:tr[1]//w:tcBorders/w:bottom")) == 2
    assert len(table._tbl.xpath(".//w:tblHeader | w:tr[position() > 1]//w:tcBorders")) == 1
    first, figures = ([cell.paragraphs[0] for cell in column.cells] for column in table.columns)
    assert [bool(each.runs[0].bold) for each in first] == [True, True, False, False]
    assert [bool(each.paragraph_format.left_indent) for each in first] == [False, False, True, True]
    assert {each.alignment.name for each in figures} == {"RIGHT"}
    assert texts(document, "Caption") == ["Table 1. Odds ratios (all rows)"]
    assert texts(document, "Table Note") == ["A note."]


@pytest.mark.parametrize("count", [1, 8, 14, 70])
def test_any_table_fits_its_page_and_loses_no_figure(count):
    columns = [Col("name", "text"), *(Col(f"m{n}") for n in range(count))]
    figures = [f"{n}.25 (0.10 to 9.99)" for n in range(count)]
    document = opened(single_table(Listing("Wide", columns, [["긴 이름" * 500, *figures]])))
    (page,) = document.sections
    for table in document.tables:
        width = sum(column.width for column in table.columns)
        assert width <= page.page_width - page.left_margin - page.right_margin
    assert [cell.text for table in document.tables for cell in table.rows[1].cells[1:]] == figures


def test_a_long_table_says_what_it_leaves_out():
    listing = Listing("Long", [Col("n")], [[str(n)] for n in range(2000)])
    document = opened(
        manuscript(Report("y", "A model", "Good", [], {"Effects": [listing]}, {}, ""))
    )
    assert len(document.tables[0].rows) == MOST_ROWS + 1
    assert f"first {MOST_ROWS} of 2,000 rows" in texts(document, "Table Note")[0]
    assert texts(document, "Heading") == ["Results", "Effects"]


def test_signs_for_print_spare_quoted_text():
    assert set_figures("-0.5 (-9.4e-5 to 1.2e4)") == "−0.5 (−9.4×10⁻⁵ to 1.2×10⁴)"
    assert set_figures("2020-01-31") == "2020-01-31"
    assert set_formula('-2 * (`a-b` == "x*y") * c^3') == '−2 × (`a-b` = "x*y") × c³'


def test_copied_cells_are_numbers_or_text_and_never_formulas():
    assert tab_separated(LEVELLED) == "term\tOR\nSmoking\t\n\u2003'=No\t−0.5 to 1\n\u2003Yes\t-12\n"
    odd = Listing("", [Col("", "text")] * 3, [["a\tb\nc", "@x", "-1+1"]])
    assert tab_separated(odd) == "a�b↵c\t'@x\t'-1+1\n"


def test_a_picture_has_users_text_or_says_that_it_cannot():
    label = "$a_1$ <b> 고혈압 \x1b\uffff"
    chart = Chart("T", label, "\U0010fffd", [Series([0, 1], [0, 1])])
    assert "$a_1$ <b> 고혈압 ��" in ElementTree.fromstring(picture_of(chart, "svg").data).itertext()
    assert "\U0010fffd" in picture_of(chart, "png").lacking


def test_a_boundary_is_drawn_where_the_classes_tie():
    lead = np.tile(np.linspace(-1, 3, 9), (9, 1))
    chart = Chart("T", "", "", [], (0, 1), (0, 1), regions=Regions([0 * lead, lead]))
    grey = np.array(Image.open(io.BytesIO(picture_of(chart, "png").data)).convert("L"))
    axis, *_, boundary = np.flatnonzero((grey[300:700] < 80).all(axis=0))
    assert (boundary - axis) / (grey.shape[1] - axis) == pytest.approx(0.25, abs=0.03)


def test_the_forest_in_a_table_has_the_tables_own_effects_and_names_their_measure():
    analysis = on_all_rows(made_up(), use="a,flag")
    odds, risks = forest_in(coefficient_listing(analysis)), forest_in(risks_listing(analysis))
    expected = analysis.coefficients[["estimate", "ci_low", "ci_high"]][1:]
    np.testing.assert_allclose([astuple(each) for each in odds.series[""]], expected)
    assert (odds.x_label, risks.x_label) == ("odds ratio (log scale)", "risk ratio (log scale)")
    assert all(risks.labels)


def test_python_writes_a_report_of_a_data_frame_without_a_command(tmp_path):
    analysis = on_all_rows(made_up(rows=80), use="a")
    write_report(analysis, str(tmp_path / "out.md"))
    text = (tmp_path / "out.md").read_text("utf-8")
    assert "## Methods" in text and "## Equation" in text and "To repeat this" not in text
    with pytest.raises(Refusal, match=r"\.html, \.docx or \.md"):
        write_report(analysis, tmp_path / "out.pdf")
