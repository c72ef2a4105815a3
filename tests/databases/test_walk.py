"""The walk that opens docs/scorecards.md, with its own commands and keys."""

import re
import shlex
import shutil
import subprocess
from pathlib import Path

import pandas as pd
import pytest

from logit_tui.cli.options import parser_for, spec_from
from tests.explorer.driver import explore
from tests.test_command_line import ROOT, run

WALK = (ROOT / "docs/scorecards.md").read_text().partition("## Bins")[0]
OPENING, SCORING, [FITTING] = map(str.splitlines, re.findall("```sh\n(.*?)```", WALK, re.DOTALL))


def typed(capsys, line):
    program, *words = shlex.split(line)
    if program != "logit-tui":
        return subprocess.run(line, shell=True, check=True)
    code, out, err = run(capsys, *words)
    assert code == 0, err
    return out


@pytest.mark.skipif(not shutil.which("sqlite3"), reason="SQLite's shell is not installed")
async def test_from_a_table_to_scores_in_the_database(capsys):
    Path("data").symlink_to(ROOT / "data")
    typed(capsys, OPENING[0])
    _, source, *words = shlex.split(OPENING[1])
    spec = spec_from(parser_for("").parse_intermixed_args([source, *words]))
    steps = re.findall(r"^\| (`.*?) \| .* \| (.*) \|$", WALK, re.MULTILINE)
    async with explore(source, **spec.changes()) as driver:
        for keys, seen in steps:
            await driver.press(keys.replace("`", ""))
            assert seen in driver.words
    for line in SCORING:
        typed(capsys, line)
    by_sql, by_predict = pd.read_csv("by-sql.csv"), pd.read_csv("by-predict.csv")
    assert by_sql["score"].tolist() == by_predict["score"].tolist()
    assert by_sql["probability"].tolist() == pytest.approx(by_predict["probability"], abs=1e-9)

    printed = " ".join(typed(capsys, FITTING).split())
    assert Path("card.sql").read_text() == Path("loans-model.sql").read_text()
    for line in WALK.split("```")[-2].strip("\n …").splitlines():
        assert " ".join(line.split()) in printed
