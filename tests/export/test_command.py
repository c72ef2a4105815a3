import json
import os
import shutil
import subprocess
import sys
from pathlib import Path

import pytest

from logit_engine import Spec, analyze
from logit_tui.cli.options import parser_for, spec_from
from logit_tui.export.command import command_for
from logit_tui.samples import sample_path
from tests.export.odd import LEVELS, NUMBERS, OUTCOME, odd_table

AWKWARD = [
    *("-dash", "it's", 'a "b", c', "$(touch ran) `touch ran`", "tab\there", "\x1b[31m%s\\n"),
    *("two\nlines", "ends\n", "=ls", "~", "!!", "한글 *", "\u202eright", "-\t"),
]


def through(shell, command, folder):
    if not shutil.which(shell):
        pytest.skip(f"{shell} is not installed")
    path = f"{Path(sys.executable).parent}{os.pathsep}{os.environ['PATH']}"
    environment = {**os.environ, "PATH": path}
    return subprocess.check_output([shell, "-c", command], cwd=folder, env=environment).decode()


@pytest.mark.parametrize("shell", ["sh", "bash", "zsh"])
def test_the_shell_hands_back_the_same_choices(shell, tmp_path):
    for name in AWKWARD:
        spec = Spec(target=name, event=name, drop=[name.strip(), "b"], stratify=True, na=())
        command = command_for(spec, f"{name}.csv")
        echo = command.replace("logit-tui fit", r"printf '%s\0'", 1)
        parsed = parser_for("fit").parse_args(through(shell, echo, tmp_path).split("\0")[:-1])
        assert (spec_from(parsed), Path(parsed.file)) == (spec, Path(f"{name}.csv"))
        assert command.replace("\n", "").isprintable()
    assert not list(tmp_path.iterdir())


def test_running_it_gives_the_same_numbers(tmp_path):
    odd_table().to_csv(tmp_path / "-it's\there.csv", index=False)
    analysis = analyze(
        tmp_path / "-it's\there.csv",
        target=OUTCOME,
        event="-no",
        reference={"if": LEVELS["north"], "part": "두\x1b줄"},
        interact=[(NUMBERS["a"], "flag")],
        drop=[NUMBERS["noise"]],
        na=(),
        test_size=1 / 3,
        threshold="cost:2.5",
    )
    command = command_for(analysis.spec, "-it's\there.csv")
    assert json.loads(through("sh", f"{command} --json", tmp_path)) == json.loads(
        json.dumps(analysis.to_dict())
    )


def test_only_a_bundled_sample_goes_by_its_name():
    assert command_for(Spec(), str(sample_path("weather"))) == "logit-tui fit --sample weather"
    assert command_for(Spec(seed=1), "weather.csv") == "logit-tui fit weather.csv --seed 1"
    assert command_for(Spec(), "-") == "logit-tui fit -"
