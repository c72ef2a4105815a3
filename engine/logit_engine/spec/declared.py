"""Every option, with its default, its syntax and its help text. Imports nothing heavy."""

from dataclasses import dataclass, field
from enum import StrEnum
from typing import Any

from logit_engine.spec import syntax
from logit_engine.spec.syntax import Syntax
from logit_engine.spec.tracing import Traceable
from logit_engine.support.records import record


class Topic(StrEnum):
    """What an option is about, as the help groups them."""

    READING = "reading"
    SHAPING = "shaping"
    PREPARING = "preparing"
    FITTING = "fitting"
    REPORTING = "reporting"


@record
class Option:
    topic: Topic
    syntax: Syntax
    help: str


def _option(default: Any, topic: Topic, written: Syntax, text: str) -> Any:
    return field(default=default, metadata={"option": Option(topic, written, text)})


READ, SHAPE, PREPARE, FIT, REPORT = Topic
Names = tuple[str, ...]
Pairs = tuple[tuple[str, str], ...]
ENCODINGS = ("dummy", "label", "woe")  # each is also the option for single columns
EXTRAS = (
    "baseline",
    "odds",
    "within",
    "risks",
    "effects",
    "diagnostics",
    "calibration",
    "decision",
    "groups",
    "information",
    "scorecard",
    "benchmark",
    "methods",
    "equation",
)


@dataclass(frozen=True, init=False, repr=False, eq=False)
class Declared(Traceable):
    """The fields of a Spec."""

    na: Names | None = _option(
        None, READ, syntax.MARKERS, "markers of a missing value (NA, N/A, NaN, NULL and the like)"
    )
    encoding: str | None = _option(None, READ, syntax.text("NAME"), "text encoding (detected)")
    delimiter: str | None = _option(None, READ, syntax.text("CHAR"), "field separator (detected)")
    decimal: str | None = _option(
        None, READ, syntax.choice("point", "comma"), "decimal mark (detected)"
    )
    header: int | None = _option(
        None, READ, syntax.whole(0), "line of the column names, 0 if there is none (detected)"
    )
    sheet: str | None = _option(None, READ, syntax.text("NAME"), "workbook sheet (the first)")
    table: str | None = _option(None, READ, syntax.text("NAME"), "a database's table or view")
    query: str | None = _option(None, READ, syntax.text("SQL"), "a SELECT, in place of a table")

    na_in: tuple[tuple[str, Names], ...] = _option(
        (), SHAPE, syntax.COLUMN_MARKERS, "markers of a missing value in one column"
    )
    distinct: bool = _option(False, SHAPE, syntax.FLAG, "keep the first of rows that are the same")
    derive: Pairs = _option((), SHAPE, syntax.DERIVATIONS, "compute a column: 'bmi=kg/m^2'")
    where: Names = _option((), SHAPE, syntax.CONDITIONS, "keep only these rows: 'age >= 18'")
    formula: str | None = _option(
        None, SHAPE, syntax.text("'Y ~ A + B'"), "the outcome and the terms, as R writes them"
    )
    test: str | None = _option(None, SHAPE, syntax.FILE, "test on this file's rows")
    test_table: str | None = _option(
        None, SHAPE, syntax.text("NAME"), "test on this table, of the database or of --test"
    )
    test_query: str | None = _option(
        None, SHAPE, syntax.text("SQL"), "test on this query, of the database or of --test"
    )
    test_where: str | None = _option(
        None, SHAPE, syntax.CONDITION, "test on these rows: 'year >= 2020'"
    )

    target: str | None = _option(
        None, PREPARE, syntax.COLUMN, "the outcome (by its name, place and classes)"
    )
    event: str | None = _option(
        None, PREPARE, syntax.text("LEVEL"), "the class to predict (1, Yes, or else the rarer)"
    )
    family: str | None = _option(
        None,
        PREPARE,
        syntax.choice("binomial", "multinomial", "ordinal"),
        "kind of outcome (by the number of classes)",
    )
    order: Names = _option((), PREPARE, syntax.NAMES, "ordered classes, lowest first")
    use: Names = _option((), PREPARE, syntax.NAMES, "use only these columns")
    drop: Names = _option((), PREPARE, syntax.NAMES, "leave these columns out")
    categorical: Names = _option((), PREPARE, syntax.NAMES, "treat these columns as categories")
    numeric: Names = _option((), PREPARE, syntax.NAMES, "treat these columns as numbers")
    reference: Pairs = _option(
        (), PREPARE, syntax.pairs("COL", "=", "LEVEL"), "a column's reference level (the first)"
    )
    merge: tuple[tuple[str, Names], ...] = _option(
        (), PREPARE, syntax.MERGES, "pool levels of a column into one"
    )
    lump: tuple[tuple[str, int], ...] = _option(
        (), PREPARE, syntax.LUMPS, "keep a column's N commonest levels, and pool the others"
    )
    bin: Names = _option(
        (), PREPARE, syntax.NAMES_OR_ALL, "cut into bins with a monotone event rate"
    )
    bin_size: float = _option(0.05, PREPARE, syntax.SHARE, "least share of the rows in a bin")
    cuts: tuple[tuple[str, tuple[float, ...]], ...] = _option(
        (), PREPARE, syntax.CUTS, "a number's bins, in place of learned ones: 'age=25,35'"
    )
    categories: str = _option(
        "dummy", PREPARE, syntax.choice(*ENCODINGS), "encoding of categories and bins"
    )
    dummy: Names = _option((), PREPARE, syntax.NAMES, "dummies for these, whatever --categories")
    label: Names = _option((), PREPARE, syntax.NAMES, "labels for these, whatever --categories")
    woe: Names = _option(
        (), PREPARE, syntax.NAMES, "weights of evidence for these, whatever --categories"
    )
    scale: str = _option(
        "none", PREPARE, syntax.choice("none", "minmax", "standard"), "units of the coefficients"
    )
    missing: str = _option(
        "drop",
        PREPARE,
        syntax.choice("drop", "impute", "multiple"),
        "drop rows with gaps, fill once, or impute many times",
    )
    imputations: int = _option(
        20, PREPARE, syntax.whole(2, 1000), "how many, with --missing multiple"
    )
    group: str | None = _option(
        None, PREPARE, syntax.COLUMN, "rows that belong together, or none (a repeating identifier)"
    )
    grouping: str = _option(
        "clustered",
        PREPARE,
        syntax.choice("clustered", "random", "matched"),
        "how the groups enter the model",
    )
    strata: str | None = _option(None, PREPARE, syntax.COLUMN, "a survey's strata")
    trials: str | None = _option(
        None, PREPARE, syntax.COLUMN, "the target is a count or a share of these trials"
    )
    offset: str | None = _option(None, PREPARE, syntax.COLUMN, "a term whose coefficient is 1")
    weight_kind: str | None = _option(
        None,
        PREPARE,
        syntax.choice("frequency", "sampling"),
        "counts of rows, or a survey's weights (by their name and values)",
    )
    weights: str | None = _option(None, PREPARE, syntax.COLUMN, "frequency or sampling weights")
    interact: tuple[Names, ...] = _option(
        (), PREPARE, syntax.INTERACTIONS, "add an interaction of two or more columns"
    )
    spline: Names = _option(
        (), PREPARE, syntax.SPLINES, "natural splines, as R's ns(x, DF); DF is 3 unless given"
    )
    test_size: float | None = _option(
        None,
        PREPARE,
        syntax.SHARE,
        "share of rows that the model never sees (none: a twin is tested)",
    )
    # SyncRNG gives only zeros for the seed 2³²−1.
    seed: int = _option(42, PREPARE, syntax.whole(0, 2**32 - 2), "seed of all that is random")
    stratify: bool = _option(False, PREPARE, syntax.FLAG, "split each class in the same shares")
    extract: str | None = _option(
        None,
        PREPARE,
        syntax.choice("pca", "isomap", "lle", "tsne", "autoencoder"),
        "model extracted components in place of the columns",
    )
    components: int = _option(2, PREPARE, syntax.whole(1), "how many components")

    link: str = _option("logit", FIT, syntax.choice("logit", "probit"), "link function")
    select: str | None = _option(
        None,
        FIT,
        syntax.choice("backward", "forward", "stepwise", "genetic"),
        "search for the best variables",
    )
    criterion: str = _option("aic", FIT, syntax.choice("aic", "bic"), "what the search lowers")
    keep: Names = _option((), FIT, syntax.NAMES, "variables that the search must keep")

    adopt: Names | None = _option(
        None, FIT, syntax.NAMES_OR_NONE, "take these variables as the result of the search"
    )
    solver: str = _option(
        "newton", FIT, syntax.choice("newton", "sgd", "single-layer"), "how to train"
    )
    epochs: int | None = _option(
        None, FIT, syntax.whole(1, 100_000), "passes over the rows (sgd: until settled; else 500)"
    )
    learning_rate: float | None = _option(
        None, FIT, syntax.POSITIVE, "first step size (sgd: from the data; single-layer: 1)"
    )
    early_stopping: bool = _option(
        False, FIT, syntax.FLAG, "stop when a fifth of the training rows, set aside, gets worse"
    )
    penalty: str = _option(
        "auto",
        FIT,
        syntax.choice("auto", "none", "firth", "ridge", "lasso", "elastic"),
        "auto is none, unless there is separation",
    )
    mix: float | None = _option(None, FIT, syntax.MIX, "the lasso's share of an elastic net (0.5)")
    strength: float | str | None = _option(
        None, FIT, syntax.STRENGTH, "glmnet's lambda, or the rule for ten folds to choose it (min)"
    )
    shrink: bool = _option(
        False, FIT, syntax.FLAG, "multiply the coefficients by the bootstrap's calibration slope"
    )

    ci: str = _option("wald", REPORT, syntax.choice("wald", "profile"), "kind of 95% interval")
    se: str = _option(
        "model",
        REPORT,
        syntax.choice("model", "robust", "quasi"),
        "robust is HC0; quasi scales those of trials",
    )
    unit: tuple[tuple[str, float], ...] = _option(
        (), REPORT, syntax.UNITS, "odds ratios per N units of a column"
    )
    against: tuple[tuple[str, float], ...] = _option(
        (), REPORT, syntax.ONE_VALUE, "the value of a number that others are set against (median)"
    )
    at: tuple[tuple[str, tuple[float, ...]], ...] = _option(
        (), REPORT, syntax.VALUES, "show odds ratios and risks at these values (the quartiles)"
    )
    title: Pairs = _option(
        (), REPORT, syntax.TITLES, "what tables call a column or a level: 'race[2]=Black'"
    )

    threshold: float | str = _option(
        0.5,
        REPORT,
        syntax.THRESHOLD,
        "predict the event above P, or by a rule: a miss costs R false alarms",
    )
    cv: int | None = _option(
        None, REPORT, syntax.whole(2, 100), "repeat the whole pipeline in N folds"
    )
    bootstrap: int | None = _option(
        None, REPORT, syntax.whole(2, 100_000), "correct for optimism, by N draws of the rows"
    )
    tests: bool = _option(
        False, REPORT, syntax.FLAG, "a likelihood-ratio or Wald test per variable"
    )
    points: tuple[float, float, float] | None = _option(
        None,
        REPORT,
        syntax.POINTS,
        "a scorecard's P points at odds O, D more to double (600:50:20)",
    )
    show: Names = _option((), REPORT, syntax.choices(*EXTRAS), f"more tables: {', '.join(EXTRAS)}")
    by: str | None = _option(
        None, REPORT, syntax.COLUMN, "the groups of Table 1, or none, or test (the target)"
    )
    describe: Pairs = _option(
        (), REPORT, syntax.FORMS, "how Table 1 gives a number, or all (by its skew and values)"
    )
    baseline_tests: bool = _option(False, REPORT, syntax.FLAG, "p-values in Table 1")
