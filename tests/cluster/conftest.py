import pytest

from logit_engine.distributed.local_cluster import local_cluster
from logit_engine.table.parts import parquet_parts, text_parts
from tests.cluster.tables import people, write_parts


@pytest.fixture(scope="session")
def address():
    """A real scheduler and two worker processes, on loopback. They have no memory to spare."""
    with local_cluster(workers=2, memory=2 * 10**9) as scheduler:
        yield scheduler


@pytest.fixture(scope="session")
def survey_files(tmp_path_factory):
    """One table as a folder of parts, and as a single file."""
    folder, frame = tmp_path_factory.mktemp("people"), people(6000)
    frame.to_parquet(folder / "whole.parquet")
    return write_parts(frame, folder / "parts", 3), str(folder / "whole.parquet")


@pytest.fixture
def small_parts(monkeypatch):
    monkeypatch.setattr(text_parts, "PART_BYTES", 20_000)
    monkeypatch.setattr(parquet_parts, "PART_CELLS", 8000)
