import numpy as np
import pandas as pd
import pytest

from logit_engine import analyze
from logit_engine.fit import head_start, sgd_loops
from logit_engine.fit.training import Training
from logit_engine.support.compiled import Loop
from logit_engine.support.progress import watching
from tests.engine.tables import MODELS, SAMPLES, close, column, made_up, on_all_rows, with_outcome

AWKWARD = ("tiny", "correlated", "rare levels", "heavy tails", "weights", "sharp", "twins", "large")


def awkward(kind, model, seed=0):
    random = np.random.default_rng(seed)
    rows = {"tiny": 30, "large": 25_000, "rare levels": 1500}.get(kind, 500)
    x = random.normal(size=(rows, 2 if kind == "tiny" else 5))
    if kind == "correlated":
        x = x[:, :1] + 0.01 * x
    if kind == "heavy tails":
        x = np.exp(2.5 * x) if seed % 2 else random.standard_cauchy(x.shape)
    frame, score = pd.DataFrame(x).add_prefix("x"), x[:, 0] - x[:, 1] / 2
    if kind in ("rare levels", "twins", "large"):
        shares = 1 / np.arange(1, 21) ** 1.2
        codes = random.choice(20, rows, p=shares[::-1] / shares.sum() if kind != "twins" else None)
        frame["g"], score = [f"level {code:02}" for code in codes], score + codes % 3 / 2
    if kind == "twins":
        frame["h"] = frame.g.where(random.random(rows) < 0.8, frame.g.to_numpy()[::-1])
        frame["x4"] = codes + 0.3 * frame.x4
    if kind == "weights":
        frame["n"] = np.exp(2 * random.normal(size=rows)).round() + 1
    frame = with_outcome(frame, score * {"sharp": 12, "twins": 0.3}.get(kind, 1), model, seed)
    if kind == "large":
        frame = frame.sort_values("y")
    return on_all_rows(frame, model, solver="sgd", weights="n" if "n" in frame else None)


@pytest.mark.parametrize("model", MODELS)
@pytest.mark.parametrize("kind", AWKWARD)
def test_the_defaults_come_within_a_thousandth_of_the_optimum(kind, model):
    analysis = awkward(kind, model)
    assert 1 - 1e-6 <= analysis.fit.deviance / analysis.optimum.deviance < 1.001
    assert all(row.p is None for row in analysis.coefficient_rows)


@pytest.mark.parametrize("solver", ["sgd", "single-layer"])
def test_a_short_run_is_the_beginning_of_a_long_one(solver):
    long = on_all_rows(made_up(), solver=solver, scale="minmax", epochs=70)
    short = long.revise(epochs=7)
    assert len(long.fit.loss) == 70
    assert short.fit.loss == long.fit.loss[:7]
    assert (short.fit.parameters == long.fit.history[6]).all()


@pytest.mark.parametrize("model", ["logit", "probit"])
@pytest.mark.parametrize("trouble", ["rare event", "outlier"])
def test_a_few_rows_that_pull_hard_are_heard(trouble, model):
    frame = made_up(rows=5000)[["a", "b", "y"]]
    if trouble == "outlier":
        frame.loc[5, ["a", "y"]] = 500, 0
    else:
        frame["y"] = frame.index < 4
    analysis = on_all_rows(frame, model, solver="sgd")
    assert analysis.fit.deviance < 1.001 * analysis.optimum.deviance


def test_the_single_layer_is_the_textbook_neuron(either_layout):
    frame = made_up(rows=60)
    analysis = on_all_rows(frame, solver="single-layer", scale="minmax", epochs=4, seed=3)
    x = pd.get_dummies(frame.drop(columns="y"), drop_first=True).to_numpy(float)
    x, y = (x - x.min(axis=0)) / np.ptp(x, axis=0), frame.y.to_numpy()
    weights, bias, losses, random = np.ones(x.shape[1]), 0.0, [], np.random.default_rng(3)
    for _ in range(4):
        met = []
        for i in random.permutation(len(y)):
            p = 1 / (1 + np.exp(-(x[i] @ weights + bias)))
            weights, bias = weights - (p - y[i]) * x[i], bias - (p - y[i])
            met.append(-np.log(np.clip(p if y[i] else 1 - p, 1e-10, 1 - 1e-10)))
        losses.append(np.mean(met))
    close(column(analysis), [bias, *weights])
    close(analysis.fit.loss, losses)
    assert len(analysis.revise(epochs=None).fit.loss) == 500


@pytest.mark.parametrize("solver", ["sgd", "single-layer"])
def test_early_stopping_keeps_an_epoch_before_the_end(solver):
    options = {"solver": solver, "scale": "minmax", "early_stopping": True, "epochs": 400}
    fit = analyze(SAMPLES / "weather.csv", **options).fit
    assert len(fit.loss) < 400
    assert (fit.parameters == fit.history[-11]).all()


def test_a_watched_run_tells_the_test_loss_and_can_be_stopped():
    analysis, seen = analyze(made_up(), solver="sgd", epochs=12), []
    with watching(lambda progress: seen.append(progress.partial)):
        fit = analysis.fit
    training = [each for each in seen if isinstance(each, Training)][-1]
    close(training.test_loss[-1], analysis.scores.log_loss)
    assert len(training.test_loss) == 1 + 12
    assert analysis.stopped_at(training).fit is fit


@pytest.mark.parametrize("early_stopping", [False, True])
@pytest.mark.parametrize("solver", ["sgd", "single-layer"])
def test_both_losses_are_those_of_the_model_that_stops_there(solver, early_stopping):
    options = {"solver": solver, "scale": "minmax", "early_stopping": early_stopping}
    analysis = analyze(made_up(), epochs=30, **options)
    training = analysis.training
    assert training.trail[training.kept] is analysis.fit.parameters
    close(training.train_loss[training.kept], analysis.train_scores.log_loss)
    close(training.test_loss[training.kept], analysis.scores.log_loss)
    events = analysis.scores.confusion(0.5).counts[1]
    assert training.hits(training.kept) == (events[1], events.sum())


def test_the_neuron_starts_from_weights_of_one_and_no_bias():
    analysis = analyze(made_up(), solver="single-layer", scale="minmax", epochs=1)
    bias, *weights = analysis.fitted.uncentred(analysis.training.trail[0])
    close([1 + bias, *weights], np.ones(1 + len(weights)))


@pytest.mark.parametrize(
    ("solver", "model"), [("single-layer", "logit"), *(("sgd", model) for model in MODELS)]
)
def test_the_epochs_before_compiling_have_the_same_bits(solver, model, either_layout, monkeypatch):
    def run():
        frame = made_up(rows=80)
        frame = with_outcome(frame.drop(columns="y"), frame.a.rank() / 20, model, 0)
        return on_all_rows(frame, model, solver=solver, scale="minmax", epochs=20).fit.history

    compiled, seen = run(), []
    name = "sgd_epoch" if solver == "sgd" else "textbook_epochs"
    ready = getattr(sgd_loops, name)
    cold = Loop(ready.source)
    monkeypatch.setattr(cold, "compiled", lambda: seen.append("compiled") or ready.compiled())
    monkeypatch.setattr(sgd_loops, name, cold)
    monkeypatch.setattr(head_start, "_MOST_EPOCHS", 12)
    monkeypatch.setattr(head_start, "_MOST_SECONDS", 600)
    with watching(lambda progress: seen.append(type(progress.partial))):
        assert np.array_equal(run(), compiled)
    assert seen.index(Training) < seen.index("compiled")


def test_a_run_that_swings_is_offered_a_lower_rate_until_it_settles():
    analysis, rates = analyze(SAMPLES / "weather.csv", solver="single-layer", scale="minmax"), []
    while found := [each for each in analysis.notices if each.text.startswith("Not settled")]:
        analysis = analysis.revise(analysis.spec.mended(found[0].fixes[0].edit))
        rates.append(analysis.spec.learning_rate)
    assert rates == [0.1, 0.01]
    assert analysis.fit.deviance < 1.05 * analysis.optimum.deviance
