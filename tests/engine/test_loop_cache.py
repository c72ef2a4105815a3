"""Whatever has happened to Numba's cache, a loop gives its result."""

import errno
import shutil

import numba
import pytest

from logit_engine.support.compiled import Loop


def triple(number):
    return 3 * number


def was_cached():
    loop = Loop(triple)
    assert loop(14) == 42
    return bool(loop.compiled().stats.cache_hits)


@pytest.fixture
def cache(tmp_path, monkeypatch):
    monkeypatch.setattr(numba.config, "CACHE_DIR", str(tmp_path / "cache"))
    return tmp_path / "cache"


@pytest.mark.parametrize("ending", ["nbi", "nbc"])
@pytest.mark.parametrize(
    "spoil",
    [
        lambda data: b"",
        lambda data: data[: len(data) // 2],
        lambda data: data[:100] + bytes(len(data[100:900])) + data[900:],
    ],
    ids=["emptied", "cut", "zeroed"],
)
def test_a_damaged_cache_mends_itself(cache, ending, spoil):
    assert not was_cached()
    (path,) = cache.rglob(f"*.{ending}")
    path.write_bytes(spoil(path.read_bytes()))
    assert [was_cached(), was_cached()] == [False, True]


def test_a_full_disk(cache, monkeypatch):
    def full(*paths):
        raise OSError(errno.ENOSPC, "No space left on device")

    monkeypatch.setattr("os.replace", full)
    assert [was_cached(), was_cached()] == [False, False]


def test_an_index_that_can_be_neither_read_nor_replaced(cache):
    was_cached()
    (path,) = cache.rglob("*.nbi")
    path.unlink()
    path.mkdir()
    assert not was_cached()


def test_a_cache_that_is_cleared_away_while_the_program_runs(cache):
    loop = Loop(triple)
    assert loop(1) == 3
    shutil.rmtree(cache)
    cache.touch()
    assert loop(0.5) == 1.5
