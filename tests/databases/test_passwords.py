import json
import pickle
import traceback
from pathlib import Path
from urllib.parse import quote

import pytest
from hypothesis import assume, given, settings
from hypothesis import strategies as st

from logit_engine import Refusal, Spec, analyze
from logit_engine.support.urls import secret_spans, without_password
from tests.databases.server import PASSWORD
from tests.test_command_line import run

# None of these is connected to.
FORMS = [
    "postgresql://ann:{}@db.invalid:5432/bank",
    "postgres://ann:{}@db.invalid/bank?sslmode=require",
    "postgresql+psycopg2://:{}@[::1]",
    "postgresql://db.invalid:5432/bank?password={}",
    "postgresql:///bank?user=ann@corp&password={}&host=/run/postgresql",
]
MALFORMED = [
    "postgresql://ann:{}",
    "postgresql://ann:{}/bank",
    "postgresql:/ann:{}@db.invalid/bank",
    "postgresql//ann:{}@db.invalid/bank",
    "postgresql:ann:{}@db.invalid/bank",
    "postgressql://ann:{}@db.invalid/bank",
    "postgresql://ann:{}@db.invalid:port/bank",
    "postgresql://ann:{}@[::1/bank",
    "postgresql://db.invalid/bank&password={}",
    "postgresql://db.invalid/bank?pwd={}",
    "postgresql://db.invalid/bank?sslmode=require?password={}",
    "postgresql://db.invalid/bank?user=ann&pass%77ord={}",
    "jdbc:postgresql://db.invalid/bank?user=ann&password={}",
    "mysql://ann:{}@db.invalid/bank",
    "ann:{}@db.invalid/bank",
    "ann:{}@db.invalid",
    "host=db.invalid password={}",
    "host=/run/postgresql password={}",
]
ODD = st.text("@:/?&=#%[]\\'\" ;,.+é1a\n", max_size=5)


@settings(max_examples=600, deadline=None, derandomize=True)
@given(st.sampled_from(FORMS + MALFORMED), ODD, ODD)
def test_no_part_of_a_password_is_kept_or_quoted(form, middle, end):
    # Where the host was forgotten, what follows an @ cannot be told from one.
    assume("@" not in middle or not form.startswith("postgresql://ann:{}") or "{}@" in form)
    try:
        url = without_password(form.format(f"QQ{middle}ZZ{end}"))
    except Refusal as refusal:
        kept = str(refusal)
    else:
        kept = f"{url} {url!r} {json.dumps(url)} {pickle.dumps(url)} {Spec(test=url)}"
    assert "QQ" not in kept
    assert "ZZ" not in kept


@pytest.mark.parametrize("form", FORMS)
@pytest.mark.parametrize("typed", [quote(PASSWORD, safe=""), PASSWORD])
def test_a_password_arrives_whole(form, typed):
    assert without_password(form.format(typed)).secrets() == {"password": PASSWORD}


@pytest.mark.parametrize("form", FORMS)
def test_it_is_hidden_at_each_stage_of_typing(form):
    whole = form.format("QQ@ZZ:QQ")
    for text in (whole[:end] for end in range(len(whole) + 1)):
        spans = secret_spans(text)
        assert all(any(a <= at < b for a, b in spans) for at, c in enumerate(text) if c in "QZ")


@pytest.mark.parametrize("path", ["a.csv", "C:\\me@work\\a.csv", "12:00@home.csv", "year=1/a.csv"])
def test_paths_stay(path):
    assert without_password(path) is path


def test_nothing_that_a_command_writes_holds_it(postgres, capsys):
    postgres.run("CREATE VIEW late AS SELECT * FROM loans WHERE id > 200")
    reports = [f"--report=out{ending}" for ending in (".md", ".R")]
    rows = ["--table", "loans", f"--test={postgres.source}", "--test-table", "late"]
    code, *said = run(
        capsys, "fit", postgres.source, *rows, "--target=default", "--save=m.json", *reports
    )
    assert code == 0
    written = {path.name: path.read_text() for path in Path().iterdir()}
    assert "s3cr" not in "".join([*said, *written.values()])
    assert "fit postgresql://ann@127.0.0.1" in written["out.R"]


@pytest.mark.parametrize(
    "words", ["fit {} {}", "fit a.csv --tset={}", "predict {} a.csv", "fit a.csv --save {}", "{}"]
)
def test_a_mistaken_command_does_not_quote_it(server, capsys, words):
    code, out, err = run(capsys, *(word.format(server.url()) for word in words.split()))
    assert code == 2
    assert "s3cr" not in out + err


def test_a_wrong_one_is_in_no_traceback(server):
    with pytest.raises(Refusal, match="password authentication failed") as refused:
        analyze(server.url(password="QQ")).to_dict()
    shown = traceback.TracebackException.from_exception(refused.value, capture_locals=True)
    shown.stack.pop(0)  # this function
    assert "QQ" not in "".join(shown.format())
    assert refused.value.__context__ is None


def test_the_usual_places(postgres, server, monkeypatch, tmp_path):
    assert analyze(postgres.source).file.row_count == 300
    bare = server.url(postgres.source.rpartition("/")[2], password=None)
    with pytest.raises(Refusal, match="PGPASSWORD"):
        _ = analyze(bare).file
    with monkeypatch.context() as patch:
        patch.setenv("PGPASSWORD", PASSWORD)
        assert analyze(bare).file.row_count == 300
    (tmp_path / "pgpass").touch(0o600)
    (tmp_path / "pgpass").write_text("*:*:*:ann:" + PASSWORD.replace(":", "\\:"))
    assert analyze(bare).file.row_count == 300
