"""Parts scored on workers are the rows that one process would write."""

from pathlib import Path

import pytest

from logit_engine import analyze
from logit_engine.analysis import analyze_on_cluster
from logit_engine.distributed.scoring import score_parts
from logit_engine.scoring.new_rows import score_file
from logit_engine.spec.options import Spec
from logit_engine.support.notices import Refusal
from tests.cluster.tables import PREDICTORS, people, write_parts
from tests.scoring.test_combinations import CELLS, trial


@pytest.fixture(scope="module", params=["bought", "grade"])
def predictor(request, survey_files):
    return analyze(survey_files[1], target=request.param, use=PREDICTORS).predictor


def test_parts_hold_the_rows_in_order(address, survey_files, predictor, tmp_path):
    parts, whole = survey_files
    expected, output = score_file(predictor, whole, Spec()), tmp_path / "scored"
    told = score_parts(predictor, parts, Spec(), address, output)
    assert told == [*expected.summary, f"Wrote 3 parts to {output}."]
    header, *rows = b"".join(expected.csv_chunks()).splitlines()
    written = [path.read_bytes().splitlines() for path in sorted(output.iterdir())]
    assert [lines[0] for lines in written] == [header] * 3
    assert [line for lines in written for line in lines[1:]] == rows


def test_without_a_folder_one_table_is_printed(address, survey_files, predictor):
    parts, whole = survey_files
    printed = []
    score_parts(predictor, parts, Spec(), address, printed.append)
    expected = b"".join(score_file(predictor, whole, Spec()).csv_chunks())
    assert b"".join(printed) == expected


def test_a_failure_leaves_no_output(address, predictor, tmp_path):
    parts = write_parts(people(300), tmp_path / "parts", 3)
    people(9).drop(columns="age").to_parquet(Path(parts, "part-10.parquet"))
    with pytest.raises(Refusal, match=r"part-10\.parquet lacks the column age"):
        score_parts(predictor, parts, Spec(), address, tmp_path / "scored")
    assert [path.name for path in tmp_path.iterdir()] == ["parts"]


@pytest.mark.parametrize("output", [".", "part-8.parquet", "scored"])
def test_inputs_are_never_written_over_or_added_to(address, predictor, tmp_path, output):
    parts = Path(write_parts(people(30), tmp_path / "parts", 2))
    before = {path: path.read_bytes() for path in parts.iterdir()}
    with pytest.raises(Refusal, match="folder"):
        score_parts(predictor, str(parts), Spec(), address, parts / output)
    assert {path: path.read_bytes() for path in parts.iterdir()} == before


def test_scored_parts_are_no_more_open_than_any_of_their_source(address, predictor, tmp_path):
    parts = write_parts(people(300), tmp_path / "parts", 3)
    Path(parts, "part-9.parquet").chmod(0o600)
    score_parts(predictor, parts, Spec(), address, output := tmp_path / "scored")
    assert [path.stat().st_mode & 0o777 for path in (output, *output.iterdir())] == [
        0o700,
        *[0o600] * 3,
    ]


@pytest.mark.parametrize("known", [slice(0), slice(1), slice(100)], ids=["none", "one", "a part"])
def test_the_auc_with_few_known_outcomes_is_told_as_in_memory(address, predictor, tmp_path, known):
    rows, name = people(300), predictor.spec.target
    rows[name] = rows[name].astype("str")[known]
    parts = write_parts(rows, tmp_path / "parts", 3)
    told = score_parts(predictor, parts, Spec(), address, len)
    assert told[-1] == score_file(predictor, rows, Spec()).summary[-1]


def test_a_cluster_learns_and_keeps_an_empty_cell(address, tmp_path):
    parts = write_parts(trial("qw"), tmp_path / "parts", 2)
    spec = Spec().but(target="y", use="a,b,x", interact="a:b")
    with analyze_on_cluster(str(parts), spec, address) as analysis:
        predictor = analysis.predictor
    told = score_parts(predictor, write_parts(CELLS, tmp_path / "new", 2), Spec(), address, print)
    assert told[0].startswith("Scored 16 of 18 rows.") and "a = 'q' with b = 'w'" in told[1]
