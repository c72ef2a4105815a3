"""What workers hand to each other."""

import pickle

import numpy as np

from logit_engine.prepare.variables import Spline


def test_a_spline_that_has_been_used_can_be_handed_on():
    """Dask sends arrays apart from the pickle, and they may arrive at any address."""
    spline, values, rows = Spline(name="x", knots=(0, 1, 2, 3)), np.arange(4.0), np.arange(4)
    before, after, buffers = np.empty((3, 4)), np.empty((3, 4)), []
    spline.write(values, rows, before)
    sent = pickle.dumps(spline, 5, buffer_callback=buffers.append)
    arrived = [memoryview(bytearray(b" " + bytes(each.raw())))[1:] for each in buffers]
    pickle.loads(sent, buffers=arrived).write(values, rows, after)
    assert (after == before).all()
