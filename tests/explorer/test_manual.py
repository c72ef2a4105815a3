"""The manual's two whole jobs, with the very keys and commands that its pages give."""

import re
import shlex
from pathlib import Path

import docx
import pandas as pd

from logit_tui.cli.main import main
from logit_tui.samples import sample_path
from tests.explorer.driver import explore

DOCS = Path(__file__).parents[2] / "docs"
NAMED = {"↓": "down", "↑": "up", "esc": "escape", "enter": "enter", "space": "space"}
NAMED |= {"ctrl+s": "ctrl+s"}


def commands_of(page):
    blocks = re.findall(r"```sh\n(.*?)```", (DOCS / page).read_text("utf-8"), re.DOTALL)
    return [shlex.split(block.replace("\\\n", ""))[1:] for block in blocks]


async def replay(page):
    """Then runs the page's other commands."""
    opening, *commands = commands_of(page)
    options = {name[2:]: value for name, value in zip(opening[::2], opening[1::2], strict=True)}
    steps = re.findall(r"\| (`.*`) \| `(.*)` \|\n", (DOCS / page).read_text("utf-8"))
    async with explore(options.pop("sample"), **options) as driver:
        for keys, seen in steps:
            for key in re.findall("`(.*?)`", keys):
                await driver.send(*([NAMED[key]] if key in NAMED else key))
                await driver.settle()
            assert seen in driver.words, f"{keys}\n{driver.screen}"
    for command in commands:
        assert not main(command)


def results_of(path):
    """The methods, and the tables that come before the supplement."""
    tables, parts = [], list(docx.Document(path).iter_inner_content())
    texts = [getattr(part, "text", None) for part in parts]
    for part, text in zip(parts[: texts.index("Supplement")], texts, strict=False):
        if text is None:
            tables.append([[cell.text for cell in row.cells] for row in part.rows])
    return texts[texts.index("Methods") + 1], tables


async def test_an_observational_paper():
    await replay("paper.md")
    methods, tables = results_of("clinic-report.docx")
    (beside,) = (table for table in tables if "Model 3" in table[0])
    # The districts stayed a category through the crude model, which did without them.
    assert ["North", "", "reference", "reference"] in beside
    tables.remove(beside)
    assert (methods, tables) == results_of("births.docx")


async def test_a_prediction_model():
    loans = pd.read_csv(sample_path("credit"))
    loans[loans.month >= "2025-10"].to_csv("later.csv", index=False)
    await replay("prediction.md")
    methods, tables = results_of("credit-report.docx")
    assert (methods, tables) == results_of("loans.docx")
    calibration = next(table for table in tables if table[0][0] == "Slope")
    assert calibration in results_of("later.docx")[1]
