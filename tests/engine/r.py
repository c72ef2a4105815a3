"""Reference values from R. Each test module asks once, since R is slow to start."""

import json
import shutil
import subprocess
import tempfile
from pathlib import Path

import pytest

_ABSENT = 77
_SCRIPT = """
options(warn = -1)
for (name in strsplit("jsonlite {packages}", " ")[[1]])
  if (!suppressMessages(require(name, character.only = TRUE))) quit(status = {absent})
for (file in dir(pattern = "csv$"))
  assign(sub(".csv", "", file), read.csv(file, stringsAsFactors = TRUE))
tight <- glm.control(1e-14, 100)
out <- list()
{body}
write_json(out, "out.json", digits = NA, auto_unbox = TRUE)
"""


def ask_r(packages, body, **frames):
    """What the script puts in the list `out`. It sees the frames under their names."""
    if not shutil.which("Rscript"):
        pytest.skip("R is not installed")
    with tempfile.TemporaryDirectory() as name:
        folder = Path(name)
        for key, frame in frames.items():
            frame.to_csv(folder / f"{key}.csv", index=False)
        (folder / "ask.R").write_text(_SCRIPT.format(packages=packages, absent=_ABSENT, body=body))
        done = subprocess.run(["Rscript", "ask.R"], cwd=folder, capture_output=True, text=True)
        if done.returncode == _ABSENT:
            pytest.skip(f"R lacks one of: jsonlite {packages}")
        assert done.returncode == 0, done.stderr
        return json.loads((folder / "out.json").read_text())
