from tests.engine.conftest import no_numerical_warnings  # noqa: F401
