import re
import warnings
from concurrent.futures import ThreadPoolExecutor
from html.parser import HTMLParser

import matplotlib
import pytest
from markdown_it import MarkdownIt

from logit_engine import analyze
from logit_engine.results.numbers import figure
from tests.engine.tables import INPUTS, SAMPLES, class_count, made_up, on_all_rows
from tests.export.odd import LEVELS, NUMBERS, odd_file
from tests.export.reports import html_report, markdown_report

ALWAYS = ["Forest plot", "ROC", "Calibration", "Decision curve"]


class Page(HTMLParser):
    def __init__(self, html):
        super().__init__()
        self.tags, self.attributes, self.texts = [], [], {}
        self.feed(html)

    def handle_starttag(self, tag, attributes):
        self.tags.append(tag)
        self.attributes += attributes

    def handle_data(self, data):
        if data.strip():
            self.texts.setdefault(self.tags[-1], []).append(data)

    def values(self, *names):
        return [value for name, value in self.attributes if name in names]

    @property
    def charts(self):
        return [title.split(" · ")[0] for title in self.values("aria-label")]


def markdown_page(analysis, source):
    parser = MarkdownIt().enable(["table", "strikethrough"])
    return Page(parser.render(markdown_report(analysis, source)))


def web_page(analysis, source="in.csv"):
    with warnings.catch_warnings():
        warnings.simplefilter("error", UserWarning)
        return Page(html_report(analysis, source))


@pytest.fixture(scope="module")
def odd(tmp_path_factory):
    return analyze(odd_file(tmp_path_factory.mktemp("private")), na=())


@pytest.fixture(scope="module")
def odd_page(odd):
    return web_page(odd)


def test_names_stay_text_in_tables_and_charts(odd_page):
    names = {*NUMBERS.values(), f"if: {LEVELS['south']}", "part: 두�줄"}
    assert names <= set(odd_page.texts["td"]) & set(odd_page.texts["text"])
    assert not [text for text in odd_page.texts["text"] if re.fullmatch(r"t\d+x*", text)]


def test_the_page_runs_and_fetches_nothing(odd_page):
    assert not {"script", "link", "img", "iframe", "a"} & set(odd_page.tags)
    ids, links = odd_page.values("id"), odd_page.values("href", "src")
    assert len(ids) == len(set(ids))
    assert set(links) <= {f"#{each}" for each in ids}
    assert not re.search(r"url\(|@import", "".join(odd_page.texts["style"]))


def test_markdown_has_the_pages_tables_and_no_markup_of_the_users(odd, odd_page):
    page = markdown_page(odd, "```\n# in.csv")
    headings = set(page.texts["strong"])  # which are bold within their cells
    cells = (
        [text.lstrip("\u2003") for text in each.texts["td"] if text not in headings]
        for each in (page, odd_page)
    )
    assert next(cells) == next(cells)
    assert page.texts["h1"] == odd_page.texts["h1"]
    assert not {"script", "b", "a", "em", "s"} & set(page.tags)
    assert page.tags.count("code") == page.tags.count("pre") == odd_page.tags.count("pre")


@pytest.mark.parametrize("report", [html_report, markdown_report])
def test_the_only_path_is_in_the_command(report, odd):
    assert report(odd, odd.source.data).count(odd.source.data.removesuffix("odd.csv")) == 1


def test_the_figures_are_the_analysiss(odd, odd_page):
    estimates = {figure(row.estimate) for row in odd.coefficient_rows}
    assert estimates <= set(odd_page.texts["td"])
    assert any(f"AUC {odd.scores.auc:.3f}" in text for text in odd_page.texts["p"])


def test_the_worst_notice_comes_first():
    page = web_page(analyze(SAMPLES / "clinic.csv", target="low"))
    severities = page.texts["b"]
    assert severities == sorted(severities, key=["alarm", "caution", "note"].index)
    assert len(set(severities)) > 1


def test_the_same_page_comes_from_any_thread_and_any_settings(odd):
    expected = html_report(odd, "in.csv")
    with matplotlib.rc_context({"text.usetex": True}), ThreadPoolExecutor(2) as pool:
        assert list(pool.map(html_report, [odd] * 2, ["in.csv"] * 2)) == [expected] * 2


@pytest.mark.parametrize(
    ("model", "options", "more"),
    [
        ("probit", {"select": "backward", "cv": 3}, ["AIC along the search", "AUC in each fold"]),
        ("multinomial", {"penalty": "lasso"}, ["Coefficient path", "Choosing λ"]),
        ("ordinal", {"tests": True, "show": "diagnostics,effects"}, ["Binned residuals"]),
        ("logit", {"extract": "pca", "solver": "sgd"}, ["Components", "Loss by epoch"]),
    ],
)
def test_charts_follow_the_choices(model, options, more):
    page = web_page(on_all_rows(made_up(model, 150), model, **options))
    usual = ALWAYS if class_count(model) == 2 else ALWAYS[:-1]
    assert sorted(page.charts) == sorted(usual + more)
    assert "Influential rows" not in page.texts["h3"]


@pytest.mark.parametrize("options", [{"ci": "profile"}, {"penalty": "none"}])
def test_endless_intervals_can_be_drawn(options):
    assert web_page(analyze(INPUTS / "complete-separation.csv", **options)).charts == ALWAYS


def test_a_model_with_no_variables_has_no_forest():
    assert web_page(on_all_rows(made_up(), adopt=())).charts == ALWAYS[1:]


def test_a_long_forest_says_what_it_leaves_out():
    frame = made_up(rows=1200).assign(site=[f"s{number % 60}" for number in range(1200)])
    page = web_page(on_all_rows(frame, use="a,site"))
    assert any("45 clearest of 60" in caption for caption in page.texts["figcaption"])
    assert "a" in page.texts["text"]
