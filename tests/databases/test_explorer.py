import asyncio
from pathlib import Path

from logit_engine import analyze
from tests.explorer.driver import explore


async def test_a_table_is_chosen_and_then_a_query(sqlite):
    sqlite.run("CREATE VIEW late AS SELECT * FROM loans WHERE id > 200 ORDER BY id")
    async with explore(sqlite.source, target="default") as app:
        assert "A table of bank.db" in app.screen
        await app.type("late")
        assert (app.spec.table, app.bench.table.row_count) == ("late", 100)
        await app.press(":")
        await app.type("set query")
        await app.type("select * from loans where id <= 200")
        assert (app.spec.table, app.bench.table.row_count) == (None, 200)
        await app.press(":")
        await app.type("set test table")
        await app.type("late")
        assert "test on late" in app.screen
        assert app.bench.fitted().file.row_count == 200


async def test_a_typed_password_is_never_shown_or_kept(postgres, tmp_path):
    async with explore(None) as app:
        await app.type("type a path")
        for letter in postgres.source[:28]:
            await app.press(letter)
        assert "postgresql://ann:*****" in app.screen
        await app.type(postgres.source[28:])
        await app.press("escape :")
        await app.type("set test query")
        await app.type("select * from loans limit 50")
        assert app.bench.fitted().test_file.row_count == 50
        await app.press("ctrl+s enter :")
        await app.type("copy the command")
        assert "postgresql://ann@" in app.screen, app.screen
    files = [*Path().iterdir(), *(tmp_path / "state").rglob("*.json")]
    assert len(files) == 2
    assert "s3" not in "".join([*app.output, *(file.read_text() for file in files)])


async def test_escape_cancels_a_query_on_the_server(postgres, server):
    async with explore(postgres.source, target="default") as app:
        await app.press(":")
        await app.type("set query")
        await app.send(*"select pg_sleep(600)", "enter")
        await asyncio.to_thread(server.wait_for_sleepers, 1)
        await app.press("escape")
        await asyncio.to_thread(server.wait_for_sleepers, 0)
        await app.press("u")
        assert app.bench.table.row_count == 300


async def test_another_table_is_scored(sqlite):
    sqlite.run("CREATE VIEW late AS SELECT * FROM loans WHERE id > 200")
    async with explore(sqlite.source, table="loans", target="default") as app:
        await app.press(":")
        for text in ("score another", "type a path", sqlite.source, "late", "scored.csv"):
            await app.type(text)
    assert analyze("scored.csv").file.row_count == 100
