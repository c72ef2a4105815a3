from dataclasses import field, replace

import numpy as np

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
