"""Every command and Python snippet of the manual runs, and every link leads somewhere."""

import re
import shlex
import sqlite3
from contextlib import closing
from pathlib import Path

import pandas as pd
import pytest

from logit_tui.cli.main import main
from logit_tui.cli.options import parser_for, spec_from

ROOT = Path(__file__).parents[1]
PAGES = [ROOT / "README.md", ROOT / "CHANGELOG.md", ROOT / "data/README.md"]
PAGES += sorted((ROOT / "docs").glob("*.md"))
# These pages' commands run with their keys, in explorer/test_manual.py and databases/test_walk.py.
REPLAYED = ("paper.md", "prediction.md", "scorecards.md")
# A command that names one of these needs the reader's own server or files, and is only parsed.
THE_READERS_OWN = re.compile(r"postgresql://|--cluster|derivation\.csv")
CODE = re.compile(r"^```(\w*)\n(.*?)^```|`(logit-tui [^`]*--sample [a-z][^`]*)`", re.S | re.M)


def examples(page):
    """A list of words for each command of ours, and a text for each snippet."""
    for language, block, inline in CODE.findall(page.read_text("utf-8")):
        if language == "python":
            yield block
        elif (language == "sh" or inline) and page.name not in REPLAYED:
            for line in (block or inline).replace("\\\n", "").splitlines():
                if line.startswith("logit-tui "):
                    yield shlex.split(line, comments=True)[1:]


@pytest.fixture
def readers_folder(tmp_path, monkeypatch):
    """A checkout's samples, and their rows again where the manual speaks of later ones."""
    (tmp_path / "data").symlink_to(ROOT / "data")
    monkeypatch.chdir(tmp_path)
    monkeypatch.syspath_prepend(tmp_path)
    pd.read_csv("data/clinic.csv").tail(100).to_csv("later.csv", index=False)
    loans = pd.read_csv("data/credit.csv")
    with closing(sqlite3.connect("bank.db")) as bank:
        loans.to_sql("loans", bank, index=False)
        loans[-300:].to_sql("loans_2025", bank, index=False)
        loans[-10:].drop(columns="default").to_sql("applications", bank, index=False)


@pytest.mark.parametrize(
    "page", [page for page in PAGES if any(examples(page))], ids=lambda page: page.stem
)
def test_the_examples_run(page, readers_folder, capsys):
    names = {}
    for example in examples(page):
        if isinstance(example, str):
            exec(example, names)
        elif THE_READERS_OWN.search(" ".join(example)):
            spec_from(parser_for(example[0]).parse_intermixed_args(example[1:]))
        elif example[0] in ("fit", "predict", "export"):
            assert main(example) == 0, capsys.readouterr().err
        elif example != ["bank.db"]:  # which asks for its table
            # The explorer takes the options of fit, and would need a terminal.
            assert main(["fit", *example]) == 0, capsys.readouterr().err


def prose(page):
    return re.sub(r"^```.*?^```", "", page.read_text("utf-8"), flags=re.S | re.M)


def anchors(page):
    """As GitHub makes them of headings."""
    headings = re.findall(r"^#+ (.*)", prose(page), re.M)
    return {re.sub(r"[^\w -]", "", heading.lower()).replace(" ", "-") for heading in headings}


def test_no_link_is_broken():
    broken = []
    for page in PAGES:
        for name, anchor in re.findall(r"\]\((?!https?:)([^)#]*)#?([^)]*)\)", prose(page)):
            target = page.parent / name if name else page
            if not target.exists() or (anchor and anchor not in anchors(target)):
                broken.append(f"{page.name}: {name}#{anchor}")
    assert broken == []


def test_the_readme_lists_every_page():
    readme = prose(ROOT / "README.md")
    assert [p.name for p in (ROOT / "docs").glob("*.md") if f"(docs/{p.name})" not in readme] == []
