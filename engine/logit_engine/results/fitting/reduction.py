"""Extracted components: where the rows lie, and what the components are made of."""

from collections.abc import Sequence
from dataclasses import replace

import numpy as np

from logit_engine.inference import Inference
from logit_engine.prepare.extraction import Extraction
from logit_engine.results.numbers import fixed, percent
from logit_engine.results.parts import BARS, Bar, Cell, Chart, Col, Listing, Series
from logit_engine.results.section import ROUTE, Json, Section

_MOST_POINTS = 600
_MOST_LOADINGS = 8


def scatter_chart(analysis: Inference, extraction: Extraction, first: int, second: int) -> Chart:
    train = analysis.rows.train
    rows = train[:: len(train) // _MOST_POINTS + 1]
    places = analysis.recipe.matrix(analysis.inputs, rows.positions)
    y = analysis.outcome.classes_of(rows)
    series = [
        Series(places[first, y == k], places[second, y == k], name, "points")
        for k, name in enumerate(analysis.class_titles)
    ]
    shown = f"{len(rows):,} of {len(train):,}" if len(rows) < len(train) else f"{len(rows):,}"
    return Chart(
        f"{shown} training rows", extraction.names[first], extraction.names[second], series
    )


def variance_listing(extraction: Extraction) -> Listing:
    shares = np.zeros(0) if extraction.explained is None else extraction.explained
    rows: list[list[Cell]] = [
        [name, percent(share), (percent(min(total, 1)), "muted"), Bar(share, of_whole=True)]
        for name, share, total in zip(extraction.names, shares, np.cumsum(shares), strict=False)
    ]
    columns = [Col("", "text"), Col("share"), Col("total"), BARS]
    return Listing("Variance explained", columns, rows)


def loadings_listing(analysis: Inference, extraction: Extraction, shown: Sequence[int]) -> Listing:
    terms, loadings = analysis.recipe.before_extraction.term_names[1:], extraction.layers[0].weights
    order = np.argsort(-np.abs(loadings[:, list(shown)]).max(axis=1), kind="stable")
    rows: list[list[Cell]] = [
        [
            analysis.titles.term(terms[at]),
            *((fixed(v, 2), "" if abs(v) >= 0.3 else "muted") for v in loadings[at, list(shown)]),
        ]
        for at in order
    ]
    return Listing(
        "Loadings", [Col("input", "text"), *(Col(extraction.names[c]) for c in shown)], rows
    )


def network_chart(losses: Sequence[float]) -> Chart:
    series = [Series(range(1, len(losses) + 1), losses)]
    return Chart(
        "Autoencoder loss", "epoch", "squared error", series, (0, max(len(losses), 2)), x_whole=True
    )


def _found(analysis: Inference) -> Extraction:
    assert analysis.recipe.extraction
    return analysis.recipe.extraction


def _data(analysis: Inference) -> Json:
    return {"method": _found(analysis).method, "explained": _found(analysis).explained}


def _loadings(analysis: Inference) -> Listing:
    found = _found(analysis)
    return loadings_listing(analysis, found, range(len(found.names))[:_MOST_LOADINGS])


def _scatter(analysis: Inference) -> Chart | None:
    if len((found := _found(analysis)).names) < 2:
        return None
    scatter = scatter_chart(analysis, found, 0, 1)
    return replace(scatter, title=f"Components · {scatter.title}")


def _losses(analysis: Inference) -> Chart | None:
    return None if (losses := _found(analysis).losses) is None else network_chart(losses.tolist())


def _is_pca(analysis: Inference) -> bool:
    return analysis.spec.extract == "pca"


SECTIONS = [
    Section("extraction", ROUTE, _data, chart=_scatter, when=lambda a: a.spec.extract),
    Section("", ROUTE, table=lambda a: variance_listing(_found(a)), when=_is_pca),
    Section("", ROUTE, table=_loadings, when=_is_pca, reported="only"),
    Section("", ROUTE, chart=_losses, when=lambda a: a.spec.extract),
]
