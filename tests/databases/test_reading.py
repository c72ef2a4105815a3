import gzip
import signal
import sqlite3
import subprocess
import sys
from contextlib import closing
from pathlib import Path

import pytest

from benchmarks.terminal import program
from logit_engine import Refusal, Spec, analyze, load_model
from logit_engine.support.progress import Cancelled, watching
from logit_engine.support.urls import is_url
from logit_engine.table.databases import fetching
from logit_engine.table.databases.sqlite import _columns
from logit_engine.table.read import read_table
from tests.databases.loans import ROWS, as_csv
from tests.table.seen import contents, said
from tests.test_command_line import run

ENDLESS = "WITH RECURSIVE n(i) AS (SELECT 1 UNION ALL SELECT i + 1 FROM n) "


def read(source, **options):
    return read_table(source, Spec(**options))


def csv_like(bank, path, rows=ROWS):
    return as_csv(path, rows, bool if is_url(bank.source) else int)


def results(analysis):
    return {key: analysis.to_dict()[key] for key in ("rows", "coefficients", "evaluation")}


@pytest.mark.parametrize("options", [{}, {"query": "select * from loans order by id; -- it's all"}])
def test_a_table_gives_what_its_csv_gives(bank, tmp_path, options):
    shaping = {"target": "default", "derive": "year=year(opened)", "missing": "impute"}
    own, text = analyze(bank.source, **options, **shaping), csv_like(bank, tmp_path / "a.csv")
    expected = analyze(text, **shaping)
    assert contents(own.file) == contents(expected.file)
    assert results(own) == results(expected)
    assert not own.file.notices


def test_sqlite_cells_of_mixed_types_are_read_as_they_would_be_in_a_csv(sqlite):
    sqlite.run("CREATE TABLE odd (late, mixed, code, bytes)")
    rows = [(k, k if k % 2 else f" {k}.5", 10**17 + k % 3, b"\0\xff") for k in range(99)]
    for row in [*rows, (2.5, "?", None, None), (None,) * 4, (9e999, "", 10**17, None)]:
        sqlite.run("INSERT INTO odd VALUES (?, ?, ?, ?)", row)
    found = contents(read(sqlite.source, table="odd"))
    assert found["late"][-3:] == [98, 2.5, None]
    assert found["mixed"][-4:] == [97, 98.5, None, None]
    assert found["code"][:3] == [str(10**17 + k) for k in range(3)]
    assert found["bytes"][0] == r"\x00ff"


def test_a_decimal_comma_changes_no_stored_number(bank):
    query = "SELECT 1.125 * id AS stored, '1.125' || ',' || id AS typed FROM loans ORDER BY id"
    found = contents(read(bank.source, query=query, decimal="comma"))
    assert (found["stored"][0], found["typed"][0]) == (1.125, 1125.1)


def test_the_servers_settings_change_no_value(postgres):
    name = postgres.source.rpartition("/")[2]
    for setting in ("DateStyle = 'SQL, DMY'", "extra_float_digits = -9", "IntervalStyle=iso_8601"):
        postgres.run(f"ALTER DATABASE {name} SET {setting}")
    query = """SELECT date '2020-01-01' + n AS day, n / 3::float8 AS third, n * 0.1::real AS tenth,
        n * interval '36 hours' AS span, timestamptz '1970-01-02 09:00+09' + n * interval '1 day'
        AS stamp FROM generate_series(1, 3) AS n"""
    found = [column.numbers[0] for column in read(postgres.source, query=query).columns.values()]
    assert found == [18263, 1 / 3, pytest.approx(0.1), 1.5, 2]


def test_rows_keep_their_order_when_they_are_updated_or_indexed(bank):
    bank.run("CREATE TABLE bare AS SELECT months, rate FROM loans ORDER BY id")
    before = [contents(read(bank.source, table=table)) for table in ("loans", "bare")]
    bank.run("UPDATE loans SET months = months WHERE id < 100")
    bank.run("CREATE INDEX everything ON bare (rate, months)")
    bank.run("ANALYZE")
    assert [contents(read(bank.source, table=table)) for table in ("loans", "bare")] == before


def test_a_query_or_a_view_without_an_order_is_told(bank):
    bank.run("CREATE VIEW loose AS SELECT rate, rank() OVER (ORDER BY id) AS place FROM loans")
    bank.run("CREATE VIEW tidy AS SELECT rate FROM loans ORDER BY id")
    assert "no ORDER BY" in said(read(bank.source, table="loose"))
    assert "no ORDER BY" in said(read(bank.source, query="SELECT rate, 'order by' AS a FROM loans"))
    assert not said(read(bank.source, table="tidy"))


def test_among_several_tables_one_must_be_chosen(bank):
    bank.run('CREATE VIEW "odd ""name""; --" AS SELECT rate FROM loans')
    with pytest.raises(Refusal, match="holds loans and odd") as refused:
        read(bank.source)
    assert refused.value.fixes[0].asks == "table"
    assert list(read(bank.source, table='odd "name"; --').columns) == ["rate"]
    assert read(bank.source, table="LOANS").read_as.endswith("· loans")


def test_tables_of_other_schemas(postgres):
    postgres.run("CREATE SCHEMA risk; CREATE TABLE risk.loans AS SELECT * FROM loans LIMIT 7")
    assert read(postgres.source, table="risk.loans").row_count == 7
    assert read(postgres.source, table="public.loans").row_count == 300


@pytest.mark.parametrize(
    ("options", "reason"),
    [
        ({"table": "laons"}, "loans"),
        ({"query": "SELECT nope FROM loans"}, "nope"),
        ({"query": "SELECT * FROM loans WHERE id < 0"}, "has no rows"),
        ({"query": "SELECT 1", "table": "loans"}, "not both"),
        ({"sheet": "loans"}, "--sheet does not apply"),
    ],
)
def test_refusals_have_fixes(bank, options, reason):
    with pytest.raises(Refusal, match=reason) as refused:
        read(bank.source, **options)
    assert refused.value.fixes


def test_other_sources_take_no_table_and_a_cluster_no_database(sqlite, tmp_path, capsys):
    assert "no database" in run(capsys, "fit", as_csv(tmp_path / "a.csv"), "--table", "a")[2]
    assert "in parts" in run(capsys, "fit", sqlite.source, "--cluster", "local")[2]


def test_nothing_can_be_written(bank):
    if is_url(bank.source):
        bank.run(
            "CREATE FUNCTION wipe() RETURNS int LANGUAGE sql AS 'DELETE FROM loans RETURNING 1'"
        )
    before = contents(read(bank.source))
    for query in (
        "DELETE FROM loans RETURNING *",
        "SELECT 1; COMMIT; DROP TABLE loans",
        "WITH a AS (SELECT 1) DELETE FROM loans RETURNING *",
        "WITH gone AS (DELETE FROM loans RETURNING *) SELECT * FROM gone",
        "SELECT * INTO copied FROM loans",
        "SELECT wipe()",
        "VACUUM INTO 'copied.db'",
    ):
        with pytest.raises(Refusal):
            read(bank.source, query=query)
    assert contents(read(bank.source)) == before
    assert not list(Path().iterdir())


def test_a_table_beyond_memory_is_refused_before_its_rows_come(bank, monkeypatch):
    monkeypatch.setattr(fetching, "available_memory", lambda: 20_000)
    monkeypatch.setattr(fetching, "_gathered", None)
    with pytest.raises(Refusal, match=r"memory.*--query"):
        read(bank.source)


def test_an_endless_query_is_refused_at_the_limit(bank, monkeypatch):
    monkeypatch.setattr(fetching, "available_memory", lambda: 10**6)
    with pytest.raises(Refusal, match="memory"):
        read(bank.source, query=f"{ENDLESS} SELECT i, '{'x' * 999}' AS text FROM n")


def test_a_slow_query_of_sqlite_is_cancelled(sqlite):
    def cancel(progress):
        if progress.task == "Reading bank.db" and next(reports) > 1:
            raise Cancelled

    reports = iter(range(99))
    with pytest.raises(Cancelled), watching(cancel):
        read(sqlite.source, query=f"{ENDLESS} SELECT count(*) FROM loans, n")
    sqlite.run("DROP TABLE loans")  # which a reader would lock


@pytest.mark.parametrize("ending", [signal.SIGINT, signal.SIGTERM])
def test_a_signal_cancels_the_query_on_the_server(server, ending):
    command = [*program(), "fit", server.url(), "--query", "SELECT pg_sleep(600)"]
    default = lambda: signal.signal(signal.SIGINT, signal.SIG_DFL)  # noqa: E731
    with subprocess.Popen(command, stderr=subprocess.PIPE, preexec_fn=default) as process:
        server.wait_for_sleepers(1)
        process.send_signal(ending)
        assert not process.stderr.read()
    server.wait_for_sleepers(0)


def test_test_rows_of_the_same_database_or_another(bank, tmp_path):
    bank.run("CREATE VIEW early AS SELECT * FROM loans WHERE id <= 200 ORDER BY id")
    bank.run("CREATE VIEW late AS SELECT * FROM loans WHERE id > 200 ORDER BY id")
    early = csv_like(bank, tmp_path / "early.csv", ROWS[:200])
    late = csv_like(bank, tmp_path / "late.csv", ROWS[200:])
    expected = results(analyze(early, test=late, target="default"))
    for source, options in (
        (bank.source, {"table": "early", "test_table": "late"}),
        (bank.source, {"table": "early", "test_query": "SELECT * FROM late"}),
        (bank.source, {"table": "early", "test": late}),
        (early, {"test": bank.source, "test_table": "late"}),
    ):
        assert results(analyze(source, target="default", **options)) == expected
    with pytest.raises(Refusal, match="Choose one with --test-table") as refused:
        analyze(early, test=bank.source).to_dict()
    assert refused.value.fixes[0].asks == "test_table"
    with pytest.raises(Refusal, match="very rows"):
        analyze(bank.source, table="early", test=bank.source).to_dict()


def test_predict_reads_a_table(bank, tmp_path, capsys):
    assert run(capsys, "fit", bank.source, "--target", "default", "--save", "m.json")[0] == 0
    bank.run("CREATE VIEW other AS SELECT 1 AS one")
    text, model = csv_like(bank, tmp_path / "a.csv"), load_model("m.json")
    assert model.predict(bank.source, table="loans").equals(model.predict(text))
    assert run(capsys, "predict", "m.json", bank.source, "--table", "loans", "-o", "o.csv")[0] == 0
    assert read("o.csv").row_count == 300
    assert not is_url(bank.source) or Path("o.csv").stat().st_mode & 0o077 == 0


def test_sqlite_files_as_they_come(sqlite, tmp_path):
    expected = contents(read(sqlite.source))
    with closing(sqlite3.connect(sqlite.source)) as connection:
        connection.execute("PRAGMA journal_mode = WAL")
    data = Path(sqlite.source).read_bytes()
    for name, content in (("a?b#c%20.csv", data), ("a.db.gz", gzip.compress(data))):
        (tmp_path / name).write_bytes(content)
        assert contents(read(tmp_path / name)) == expected
        assert (tmp_path / name).read_bytes() == content
    (tmp_path / "cut.db").write_bytes(data[:5000])
    with pytest.raises(Refusal, match="damaged"):
        read(tmp_path / "cut.db")


def test_the_missing_extra_is_named(server, monkeypatch):
    monkeypatch.setitem(sys.modules, "psycopg", None)
    monkeypatch.delitem(sys.modules, "logit_engine.table.databases.postgres", raising=False)
    with pytest.raises(Refusal, match=r"logit-tui\[postgres\]"):
        read(server.url())


def test_each_column_of_a_batch_gets_the_type_of_its_own_cells():
    rows = [(1, None, 1.5, 2, "a", 2**53, None), (2.0, "b", None, "c", 3, 1, None)]
    found = [column.to_pylist() for column in _columns(rows, ".")]
    texts = [["", "b"], ["2", "c"], ["a", "3"], [str(2**53), "1"]]
    assert found == [[1, 2], texts[0], [1.5, None], *texts[1:], [None, None]]
