"""Random models and expressions give `predict`'s numbers as SQL and as Python."""

from hypothesis import HealthCheck, Phase, given, reject, settings
from hypothesis import strategies as st

from logit_engine import Refusal, analyze
from tests.databases.customers import ODD_NAME, customers, newcomers
from tests.databases.running import as_csv, as_texts, assert_agrees

TRAINING, NEW = customers(), newcomers()
SETTINGS = settings(
    max_examples=8,
    deadline=None,
    derandomize=True,
    phases=[Phase.generate],
    suppress_health_check=list(HealthCheck),
)
COLUMNS = [*"income age stamp band zip owner smokes ticked select".split(), ODD_NAME]  # noqa: SIM905
OPTIONS = [
    {"missing": "impute"},
    {"na": "NA,-99,unknown"},
    {"na_in": {"age": [-99], "region": ["unknown"], "band": [3]}},
    {"merge": {"region": ["North", "West"]}},
    {"lump": {"region": 2}},
    {"categorical": "band"},
    {"categories": "label"},
    {"categories": "woe"},
    {"bin": "all"},
    {"bin": "all", "categories": "woe", "show": "scorecard"},
    {"scale": "standard"},
    {"scale": "minmax"},
    {"spline": "x=4"},
    {"spline": "x=1", "interact": "x:region"},
    {"interact": [("x", "region", "smokes"), ("x", "age")]},
    {"extract": "pca", "components": 3},
    {"offset": "select"},
    {"link": "probit"},
    {"target": "grade"},
    {"target": "grade", "order": "low,mid,high"},
    {"penalty": "lasso", "strength": 0.02},
    {"select": "forward"},
    {"group": "set", "grouping": "matched"},
]
LEAVES = {
    "number": ["x", "x", "income", "age", "band", "owner", "zip", "2", "0.5", "0", "-1", "NA"],
    "test": ["missing(x)", "region == 'North'", "owner", "age in (18, 0)", "smokes != 'Yes'"],
    "date": ["opened", "seen"],
    "text": ["region", "smokes", "weekday(opened)"],
}
FORMS = {
    "number": [
        *(f"({{number}} {sign} {{number}})" for sign in "+-*/^"),
        *(f"{name}({{number}})" for name in ("log", "log10", "log2", "log1p", "exp", "sqrt", "-")),
        *(f"{name}({{number}})" for name in ("abs", "floor", "ceiling", "round")),
        *("round({number}, 2)", "round({number}, -1)", "min({number}, {number})"),
        *("max({number}, {number}, 1)", "ifelse({test}, {number}, {number})", "({test} / 2)"),
        *("year({date})", "month({date})", "({date} - {date})", "(weekday({date}) + 0)"),
    ],
    "test": [
        *(f"({{number}} {sign} {{number}})" for sign in ("<", ">=", "==", "!=")),
        *("({test} and {test})", "({test} or {test})", "(not {test})", "missing({number})"),
        *("({date} > '2003-01-01')", "({text} == {text})", "({text} != {text})", "missing({text})"),
        "ifelse({test}, {test}, {test})",
    ],
    "date": ["({date} + {number})", "max({date}, {date})"],
    "text": ["cut({number}, 0, 1, 30)", "ifelse({test}, {text}, 'it\"s')"],
}


def expression(draw, kind, depth):
    class Parts(dict):
        def __missing__(self, kind):
            return expression(draw, kind, depth - draw.choice([1, 1, 2]))

    return draw.choice((FORMS if depth > 0 else LEAVES)[kind]).format_map(Parts())


def fitted(**options):
    try:
        return analyze(as_csv(TRAINING, "training.csv"), test_size=0, **options).predictor
    except Refusal:
        reject()


@SETTINGS
@given(draw=st.randoms(use_true_random=True))
def test_any_model(connection, draw):
    options = {"target": "bad", "use": ["x", "region", *draw.sample(COLUMNS, 4)]}
    for own in draw.sample(OPTIONS, 3):
        options |= own
    for parts in options.get("interact", ()):
        options["use"] += parts if isinstance(parts, tuple) else ()
    assert_agrees(fitted(**options), NEW, connection, [draw.choice([list, as_texts])])


@SETTINGS
@given(draw=st.randoms(use_true_random=True))
def test_any_derived_columns(connection, draw):
    kinds = ["number", "number", "test", "text"]
    derive = [(f"d{k}", expression(draw, kind, 3)) for k, kind in enumerate(kinds)]
    # Held within bounds, each keeps a say in the probability.
    derive += [(name, f"{name} / (1 + abs({name}))") for name in ("d0", "d1")]
    options = {"missing": draw.choice(["impute", "drop"]), "penalty": "ridge", "strength": 0.01}
    model = fitted(target="bad", derive=derive, use="d0,d1,d2,d3", **options)
    assert_agrees(model, NEW, connection, [draw.choice([list, as_texts])])
