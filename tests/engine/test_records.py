from dataclasses import field, replace
from inspect import signature

import numpy as np
import pytest

from logit_engine.support.records import record


@record
class Point:
    x: object
    tags: list = field(default_factory=list, hash=False)
    note: str = field(default="", compare=False)


@record
class Other(Point):
    pass


@record(eq=False)
class Lone:
    x: int


def test_records_compare_and_hash_as_frozen_dataclasses_do():
    assert Point(1, ["a"], "one") == Point(1, ["a"], "two") != Point(1, ["b"])
    assert hash(Point(1, ["a"])) == hash(Point(1, ["b"])) != hash(Point(2))
    assert Point(1) != Other(1) and Lone(1) != Lone(1)
    assert Point(values := np.ones(3)) == Point(values)
    assert repr(replace(Other(1), note="b")) == "Other(x=1, tags=[], note='b')"


def test_a_record_is_made_as_its_dataclass_would_be():
    @record(kw_only=True)
    class Checked(Point):
        size: int

        def __post_init__(self):
            self.tags.append(self.size)

    assert str(signature(Checked)).count("*, size: int") == 1
    assert [Checked(0, size=size).tags for size in (1, 2)] == [[1], [2]]
    with pytest.raises(TypeError, match=r"Checked.__init__.. missing .* 'size'"):
        Checked(0)
