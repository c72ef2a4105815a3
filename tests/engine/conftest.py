import warnings

import pytest

from logit_engine.prepare import encoder


@pytest.fixture(autouse=True)
def no_numerical_warnings():
    with warnings.catch_warnings():
        warnings.filterwarnings("error", category=RuntimeWarning, module="logit_engine|numpy")
        yield


@pytest.fixture(params=["dummies", "codes"])
def either_layout(request, monkeypatch):
    """Lays a small table out as a small one, and then as a large one."""
    monkeypatch.setattr(encoder, "_SMALL", 0 if request.param == "codes" else float("inf"))
