"""Each step edits a saved model's JSON values, from one format to the next."""

from typing import Any


def _from_1(model: Any) -> None:
    # The spec holds only what differs from the defaults, so those of format 1 are written out.
    model["spec"] = {"test_size": 0.0 if "weights" in model["spec"] else 0.3} | model["spec"]
    outcome = model["recipe"]["outcome"]
    if outcome["family"] == "binomial":
        model["spec"].setdefault("event", outcome["category"]["levels"][-1])
    model["shaping"] = {"markers": {}, "sources": {}, "derived": []}
    model |= {"conditional": False, "group_sd": None}
    recipe = model["recipe"]
    model["spec"]["group"] = "none"
    if "weights" in model["spec"]:
        model["spec"]["weight_kind"] = "frequency"
    model["df"] = recipe["offset"] = outcome["trials"] = None
    model["columns"] = {weights: "number" for weights in [model["spec"].get("weights")] if weights}
    for variable in (recipe["outcome"]["category"], *recipe["variables"].values()):
        name = variable["name"]
        if variable["kind"] == "category":
            variable["unseen_level"], model["columns"][name] = -1, "category"
        else:
            model["columns"][name] = _type_of(model["spans"][name])


def _type_of(span: Any) -> str:
    """Format 1 told it by the training values. Days from 1970 come nowhere near 20240131."""
    if (span["low"], span["high"]) == (0, 1):
        return "zero or one"
    return "number" if span["typical"] > 1e7 else "number or date"


def _from_2(model: Any) -> None:
    model["population"] = model["many_levels"] = model["scorecard"] = None
    recipe = model["recipe"]
    for variable in (recipe["outcome"]["category"], *recipe["variables"].values()):
        if variable["kind"] == "category":
            variable |= {"evidence": [], "binned": False}


def _from_3(model: Any) -> None:
    model["relations"] = None


STEPS = (_from_1, _from_2, _from_3)
