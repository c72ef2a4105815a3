from tests.engine.conftest import either_layout, no_numerical_warnings

__all__ = ["either_layout", "no_numerical_warnings"]
