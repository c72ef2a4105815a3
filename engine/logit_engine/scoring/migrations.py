"""Each step edits a saved model's JSON values, from one format to the next."""

from typing import Any


def _from_1(model: Any) -> None:
    # The spec holds only what differs from the defaults, so those of format 1 are written out.
    model["spec"] = {"test_size": 0.0 if "weights" in model["spec"] else 0.3} | model["spec"]
    model["shaping"] = {"markers": {}, "sources": {}, "derived": []}
    recipe = model["recipe"]
    for variable in (recipe["outcome"]["category"], *recipe["variables"].values()):
        if variable["kind"] == "category":
            variable["unseen_level"] = -1


STEPS = (_from_1,)
