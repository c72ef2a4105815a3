"""What is learned from the training rows, and from them alone."""

import numpy as np
import pandas as pd
import pytest
from sklearn.decomposition import PCA

from logit_engine import analyze
from logit_engine.prepare import reduce
from tests.engine.tables import close, column, made_up, on_all_rows, with_gaps

FRAME = with_gaps(made_up(rows=130), "b", "g")
EXTRACTIONS = ("pca", "isomap", "lle", "tsne", "autoencoder")


@pytest.mark.parametrize(
    "options",
    [
        {"scale": "minmax", "categories": "label"},
        {"scale": "standard", "spline": "b", "interact": "a:h"},
        *({"penalty": name} for name in ("firth", "ridge", "lasso")),
        *({"solver": name, "early_stopping": True} for name in ("sgd", "single-layer")),
        *({"select": name} for name in ("backward", "forward", "stepwise", "genetic")),
        *({"extract": name} for name in EXTRACTIONS),
    ],
    ids=str,
)
def test_the_test_rows_teach_nothing(options):
    first = analyze(FRAME, missing="impute", threshold="youden", **options)
    changed, held = FRAME.copy(), first.judged.rows.test.positions
    changed.loc[held, ["a", "b", "noise"]] *= -30
    changed.loc[held, "y"] = 1 - changed.y[held]
    changed.loc[held[:5], ["g", "h"]] = "a new level", None
    second = analyze(changed, missing="impute", threshold="youden", **options)
    assert column(first.judged).tolist() == column(second.judged).tolist()
    assert first.threshold == second.threshold
    assert first.judged.fit.strength == second.judged.fit.strength
    assert first.scores.auc != second.scores.auc


def test_principal_components_are_scikit_learns():
    frame = made_up()[["a", "b", "noise", "y"]]
    extraction = on_all_rows(frame, extract="pca").recipe.extraction
    x = frame.drop(columns="y")
    pca = PCA(2).fit(standardised := (x - x.mean()) / x.std())
    close(extraction.place(x.to_numpy()), pca.transform(standardised))
    close(extraction.explained[:2], pca.explained_variance_ratio_)


@pytest.mark.parametrize("method", EXTRACTIONS)
def test_an_extraction_places_rows_that_it_never_saw(method, monkeypatch):
    monkeypatch.setattr(reduce, "MOST_LANDMARKS", 80)
    frame = made_up(rows=200)[["a", "b", "noise", "y"]]
    frame[["a", "b", "noise"]] += (
        2.5 * frame[["a", "b", "noise"]].std().to_numpy() * frame[["y"]].values
    )
    analysis = analyze(frame, extract=method, test_size=0.3)
    assert analysis.scores.auc > 0.9
    placed = analysis.model.probabilities(analysis.inputs, analysis.test_rows.positions[:1])
    np.testing.assert_allclose(placed[:, 0], analysis.scores.probabilities[:, 0], atol=1e-8)
    assert analysis.predictor.rows_held == (0 if method in ("pca", "autoencoder") else 80)


def test_many_levels_do_not_drown_the_numbers_in_a_neighbour_embedding():
    generator = np.random.default_rng(0)
    signal = generator.normal(size=600)
    frame = pd.DataFrame({f"x{k}": signal + generator.normal(0, 0.5, 600) for k in range(4)})
    frame["site"] = [f"s{code}" for code in generator.integers(0, 30, 600)]
    frame["y"] = signal + generator.normal(0, 0.5, 600) > 0
    assert analyze(frame, extract="isomap").scores.auc > 0.85
