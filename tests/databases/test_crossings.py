"""All that takes a model to production, with each kind of model: it works, or says why not."""

import json
import random
from pathlib import Path

import docx
import pytest

from logit_engine import load_model
from tests.databases.running import as_csv, assert_agrees
from tests.test_command_line import run


def loans(count=360):
    """Invented."""
    draw = random.Random(0)

    def loan(number):
        x, home = round(draw.gauss(0, 1), 3), draw.choice(["own", "rent", "family"])
        risk = 0.35 + 0.2 * x + 0.3 * (home == "rent")
        return {
            "x": x,
            "debt": None if number % 17 == 3 else round(draw.gauss(5 + risk, 1), 2),
            "home": home,
            "count": draw.choice([1, 2, 3]),
            "weight": round(draw.uniform(0.5, 2), 2),
            "branch": f"b{number // 6}",
            "area": f"a{number // 6 % 3}",
            "late": int(number >= 240),
            "tries": 4,
            "misses": sum(draw.random() < risk for _ in range(4)),
            "grade": "abc"[sum(draw.random() < risk for _ in range(2))],
            "bad": int(draw.random() < risk),
        }

    return list(map(loan, range(count)))


ROWS, LATER = loans(), "--test-where late==1"
CARD = "--bin all --categories woe --show scorecard,information"
# With each, what the refusal of a scorecard says.
MODELS = {
    "--weights count --weight-kind frequency": "",
    "--weights weight --strata area --group branch": "",
    "--group branch --grouping random": "",
    "--group branch --grouping matched": "matched gives no probabilities",
    "--target misses --trials tries": "",
    "--offset weight": "offset",
    "--missing multiple --imputations 2": "",
    "--target grade": "rate of one event",
    "--target grade --order a,b,c": "rate of one event",
    "--link probit": "probit",
    "--penalty firth": "",
    "--penalty lasso --strength 0.05": "",
    "--select backward --missing impute": "",
    "--interact x:home": "interaction",
    "--extract pca --components 2": "component",
    "--cluster local": "",
}


def fit(capsys, words):
    target = [] if "--target" in words else ["--target", "bad"]
    outputs = ["--json", "--save", "m.json", "--report", "m.md"]
    code, out, err = run(
        capsys, "fit", as_csv(ROWS), "--use", "x,debt,home", *target, *words.split(), *outputs
    )
    assert code in (0, 2)
    return err if code else json.loads(out)


def assert_goes_to_production(told):
    model = load_model("m.json")
    assert_agrees(model, ROWS[:20], forms=[list])
    drift = model.drift(as_csv(ROWS[240:]))
    assert drift.by_variable == pytest.approx(told["drift"])
    return model


@pytest.mark.parametrize("model", MODELS)
def test_a_scorecard(capsys, model):
    told = fit(capsys, f"{model} {CARD} {LATER}")
    if MODELS[model]:
        assert MODELS[model] in told
        return
    saved = assert_goes_to_production(told)
    scored = saved.predict(as_csv(ROWS))
    exact = saved.scorecard.scale.probabilities(scored["score"].to_numpy(float))
    assert exact == pytest.approx(scored["probability"], abs=0.02)
    assert told["scorecard"]["ks"] > 0.1 and "Base points" in Path("m.md").read_text()


@pytest.mark.parametrize("model", MODELS)
def test_bins_and_the_benchmark(capsys, model):
    bins = "" if "grade" in model else "--bin x --woe home"
    told = fit(capsys, f"{model} {bins} --test {as_csv(ROWS[240:], 'later.csv')} --show benchmark")
    if "matched" in model or "cluster" in model:
        assert "boosting" in told or "benchmark" in told
        return
    assert_goes_to_production(told)
    assert told["benchmark"]


def test_the_points_are_among_a_papers_results(capsys):
    fit(capsys, f"{CARD} --report m.docx")
    texts = [paragraph.text for paragraph in docx.Document("m.docx").paragraphs]
    assert any("Scorecard" in text for text in texts[: texts.index("Supplement")])
