from tests.engine.test_benchmark import table
from tests.explorer.driver import explore


async def test_the_benchmark_waits_for_a_key_and_its_findings_are_one_more(tmp_path):
    table(1500).to_csv(path := tmp_path / "bent.csv", index=False)
    async with explore(path, target="y") as app:
        await app.press("5 V")
        assert "Fit gradient boosting" in app.words and not app.spec.show
        await app.press("enter")
        assert "A spline of a" in app.words
        await app.press("enter")
        assert "a" in app.spec.splines and ("b", "c") in app.spec.interact
