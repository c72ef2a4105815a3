"""The fixes that several refusals and notices offer."""

from collections.abc import Collection

from logit_engine.spec.options import NO_GROUP
from logit_engine.support.notices import Fix
from logit_engine.support.wording import listed

RIDGE = Fix("shrink with a ridge", {"penalty": "ridge"})
LASSO = Fix("use the lasso", {"penalty": "lasso"})
USE_SGD = Fix("use SGD", {"solver": "sgd"})
KEEP_ORDER = Fix("keep the classes' order", {"family": "ordinal"})
CLUSTERED = Fix("use clustered errors", {"grouping": None})
OWN_INTERCEPTS = Fix("give each group its own intercept", {"grouping": "random"})
INDEPENDENT = Fix("treat the rows as independent", {"group": NO_GROUP})
IMPUTE_MULTIPLY = Fix("use multiple imputation", {"missing": "multiple"})
FILL_ONCE = Fix("fill in once", {"missing": "impute", "imputations": None})


def leave_out(names: Collection[str]) -> Fix:
    return Fix(f"leave out {listed(names, 4)}", {"drop": tuple(names)})
