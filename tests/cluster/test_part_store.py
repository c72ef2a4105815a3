import numpy as np
import pytest

from logit_engine.distributed.part_store import PartStore


@pytest.mark.parametrize("spare_memory", [0, 9000, 1e9], ids=["disk", "both", "memory"])
def test_each_value_is_made_once_and_comes_back_whole(tmp_path, spare_memory):
    part_store = PartStore("name", str(tmp_path), spare_memory)
    values = [
        [np.arange(size) / 3, np.empty((0, 5)), np.ones(3, np.int8)] for size in (999, 0, 777)
    ]
    for key, value in enumerate([*values, []]):
        assert part_store.fetch(key, lambda value=value: value) is value
    for key, value in enumerate([*values, []]):
        np.testing.assert_equal(part_store.fetch(key, pytest.fail), value)
    assert not list(tmp_path.iterdir())
