import pytest

from logit_engine.spec.options import Spec
from logit_engine.table.read import read_table


@pytest.fixture
def read(tmp_path):
    """Reads text or bytes as a file."""

    def read(content, name="table.csv", **options):
        path = tmp_path / name
        path.write_bytes(content if isinstance(content, bytes) else content.encode())
        return read_table(path, Spec(**options))

    return read


@pytest.fixture(params=[1, 700], ids=["few rows", "many rows"])
def repeats(request):
    """Large files take another path through the reader."""
    return request.param


@pytest.fixture
def column(read):
    """Reads cells as the second column of a file."""

    def column(cells, name="x", delimiter=",", **options):
        rows = (f'{k % 2}{delimiter}"{cell}"' for k, cell in enumerate(cells))
        return read("\n".join([f"y{delimiter}{name}", *rows]), **options).columns[name]

    return column
