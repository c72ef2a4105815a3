"""One declaration puts a result in front of every reader."""

import subprocess
import sys
from dataclasses import dataclass

import numpy as np
import pytest

from logit_engine.results import contents
from logit_engine.results.judging import evaluation
from logit_engine.results.model import overview
from logit_engine.results.parts import Chart, Col, Forest, Interval, Listing, Series, text_of
from logit_engine.results.section import EFFECTS, EVALUATION, Figure, Section
from logit_engine.spec.declared import EXTRAS
from logit_engine.support.notices import Fix, Notice
from logit_tui.cli.summary import notice_lines, summary_lines
from tests.engine.tables import SAMPLES, made_up, on_all_rows
from tests.export.reports import html_report, markdown_report

UNGROUPED = tuple(name for name in EXTRAS if name != "groups")


@dataclass
class Risk:
    term: str
    bounds: np.ndarray


def text(lines):
    return "\n".join("".join(words for words, _ in line) for line in lines)


def summary(analysis):
    return text(summary_lines(analysis, 100))


def markdown(analysis):
    return markdown_report(analysis, "in.csv")


def page(analysis):
    return html_report(analysis, "in.csv")


def pane_figures(analysis):
    scores = analysis.scores
    metrics = evaluation.metrics_listing(scores.confusion(analysis.threshold), scores)
    rows = [*metrics.rows, *overview.fit_facts(analysis).rows]
    return " ".join(text_of(cell) for row in rows for cell in row)


@pytest.fixture(scope="module")
def analysis():
    return on_all_rows(made_up(rows=150))


@pytest.fixture
def declare():
    added = []

    def append(declarations, new):
        declarations.append(new)
        added.append(declarations)

    yield append
    for declarations in added:
        declarations.pop()


def test_a_new_figure_shows_everywhere(analysis, declare):
    declare(evaluation.SCORES, Figure("new_score", "New score", lambda scores: 0.91371))
    declare(evaluation.RATES, Figure("new_rate", "New rate", lambda confusion: 0.82461))
    declare(overview.FIT, Figure("new_fit", "New fit", lambda fit: 7.35791))
    data = analysis.to_dict()
    found = data["evaluation"]["new_score"], data["evaluation"]["new_rate"], data["fit"]["new_fit"]
    assert found == (0.91371, 0.82461, 7.35791)
    for reader in (summary, markdown, page, pane_figures):
        shown = reader(analysis)
        for words in ("New score", "0.914", "New rate", "0.825", "New fit", "7.358"):
            assert words in shown, reader


def test_a_new_section_shows_everywhere(analysis, declare):
    section = Section(
        "new",
        EFFECTS,
        lambda a: [Risk("smoke", np.array([0.25, np.inf]))],
        lambda a: Listing("New table", [Col("term", "text")], [["a new cell"]]),
        lambda a: Forest("New forest", "ratio", ["$x$"], {"<b>": [Interval(1, 0.5, 2)]}, True),
        view="New",
    )
    declare(contents.SECTIONS, section)
    assert analysis.to_dict()["new"] == [{"term": "smoke", "bounds": [0.25, None]}]
    assert "a new cell" in summary(analysis)
    assert "a new cell" in markdown(analysis).split(f"## {EFFECTS}")[1].split("\n## ")[0]
    drawn = page(analysis)
    assert all(words in drawn for words in ("a new cell", "New forest", ">$x$<", ">&lt;b&gt;<"))
    assert contents.views(EFFECTS)["New"] is section
    assert "New" not in contents.views(EVALUATION)


def test_a_chart_that_is_asked_for_is_told_where_it_cannot_be_drawn(analysis, declare):
    chart = Chart("New chart", "x", "y", [Series([0, 1], [0, 1])], note="It rises.")
    declare(contents.SECTIONS, Section("effects", EVALUATION, chart=lambda a: chart))
    for reader in (summary, markdown, page):
        assert "It rises." not in reader(analysis)
        assert reader(analysis.revise(show="effects")).count("It rises.") == 1


@pytest.mark.parametrize("name", UNGROUPED)
def test_each_value_of_show_has_its_section(analysis, name):
    analysis = analysis.revise(bin="all") if name == "scorecard" else analysis
    asked = analysis.revise(show=name)
    assert asked.to_dict().keys() - analysis.to_dict().keys() - {"bins"} == {name}
    assert len(summary(asked)) > len(summary(analysis))


def test_a_reader_computes_only_what_it_draws(analysis, declare):
    def never(analysis):
        raise AssertionError

    declare(contents.SECTIONS, Section("new", EVALUATION, chart=never))
    assert "Coefficients" in summary(analysis) and "Coefficients" in markdown(analysis)
    declare(contents.SECTIONS, Section("new", EVALUATION, table=never))
    assert "new" not in analysis.to_dict()


def test_rows_stay_out_of_reports_and_loadings_out_of_the_summary(analysis):
    asked = analysis.revise(show="diagnostics", extract="pca")
    assert "Influential rows" in summary(asked) and "Influential rows" not in markdown(asked)
    assert "Loadings" in markdown(asked) and "Loadings" not in summary(asked)


def test_the_odds_are_not_explained_by_a_term_of_a_spline(analysis):
    shown = summary(analysis.revise(use="a,b", spline="a", show="odds"))
    assert "Each extra 1 in b" in " ".join(shown.split())


def test_json_needs_nothing_of_the_interface():
    program = (
        "import sys, logit_engine\n"
        "sys.modules['rich'] = None  # scikit-learn would load it, if it were there\n"
        f"logit_engine.analyze(sys.argv[1], target='low', bin='all', show={UNGROUPED}).to_dict()\n"
        "assert not {'logit_tui', 'textual', 'plotext', 'matplotlib'} & {*sys.modules}"
    )
    subprocess.run([sys.executable, "-c", program, SAMPLES / "clinic.csv"], check=True)


def test_a_fix_that_asks_names_its_option():
    notice = Notice("Few rows.", fixes=(Fix.choose("test_size"),))
    assert text(notice_lines(notice, 80)).endswith("To choose the test size: --test-size")


def test_a_fix_that_only_unsets_options_names_them():
    notice = Notice("Slow.", fixes=(Fix("settle", {"epochs": None, "learning_rate": None}),))
    assert text(notice_lines(notice, 80)).endswith("leave out --epochs and --learning-rate")
