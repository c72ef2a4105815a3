"""What is decided with no options: the rows, the target, the event and the columns."""

import numpy as np
import pandas as pd
import pytest

from logit_engine import LogitClassifier, Refusal, analyze
from logit_engine.first_defaults import with_first_defaults
from logit_engine.rows.target import UnclearTarget
from logit_engine.stages.fitter import Fitter
from logit_tui.cli.main import main
from tests.engine.tables import close, column, made_up, on_all_rows, said

FRAME = made_up()
RANDOM = np.random.default_rng(4)


def test_the_model_is_of_all_rows_and_its_twin_is_judged():
    analysis, split = analyze(FRAME, threshold="youden"), analyze(FRAME, test_size=0.3)
    assert column(analysis).tolist() == column(on_all_rows(FRAME)).tolist()
    assert analysis.scores.auc == split.scores.auc
    assert analysis.predictor.threshold == split.revise(threshold="youden").threshold
    rows = analysis.to_dict()["rows"]
    assert (rows["fitted"], rows["train"], rows["test"]) == (400, 280, 120)
    assert split.to_dict()["rows"]["fitted"] == 280


def test_the_twin_is_fitted_only_when_asked_for(monkeypatch):
    sizes, fit = [], Fitter.fit._compute
    monkeypatch.setattr(Fitter.fit, "_compute", lambda a: sizes.append(len(a.rows.train)) or fit(a))
    analysis = analyze(FRAME)
    assert len(analysis.coefficients) and analysis.odds and analysis.predictor
    assert sizes == [400]
    assert analysis.scores.auc == analysis.revise(threshold=0.2).scores.auc
    assert sizes == [400, 280]


@pytest.mark.parametrize(
    "options", [{"solver": "sgd"}, {"weights": "noise"}, {"test_where": "b > 55"}], ids=str
)
def test_there_is_no_twin(options):
    assert analyze(FRAME, **options).twin is None


def test_a_stochastic_run_aims_at_the_optimum_of_its_own_rows():
    optimum = analyze(FRAME, solver="sgd").optimum
    assert optimum.deviance == analyze(FRAME, test_size=0.3).fit.deviance


def test_the_twin_takes_the_step_of_its_own_search():
    analysis = analyze(FRAME, select="forward", adopt="noise")
    own = analyze(FRAME, select="forward", test_size=0.3).search.steps[1].variables
    assert tuple(block.name for block in analysis.twin.blocks) == own != ("noise",)


def test_a_model_stands_though_its_twin_cannot():
    analysis = analyze(FRAME[:12], target="y")
    assert analysis.twin is None and analysis.to_dict()["evaluation"]["rows"] == "train"
    assert said(analysis, "too few to fit a twin")


def table(**columns):
    return pd.DataFrame(
        {
            name: RANDOM.normal(size=200) if values is None else RANDOM.choice(values, 200)
            for name, values in columns.items()
        }
    )


@pytest.mark.parametrize(
    ("frame", "target"),
    [
        (table(Survived=[0, 1], fare=None, port=["C", "Q", "S"]), "Survived"),
        (table(age=None, default=[1, 2], phone=["none", "yes"], job=[*"abcd"]), "default"),
        (table(treated=[0, 1], x=None, diabetic=[0, 1], stroke=[0, 1]), "stroke"),
        (table(owner=["No", "Yes"], age=None, income=["<=50K", ">50K"]), "income"),
        (table(x=None, sex=["F", "M"], species=[*"abc"]), "species"),
        (table(age=None, sick=[0, 1], sex=["F", "M"], is_fraud=[0, 1], z=None), "is_fraud"),
        (table(grade=[*"abc"], x=None), "grade"),
    ],
)
def test_the_target_by_its_evidence(frame, target):
    assert analyze(frame).outcome.name == target


def explained_by_x(*names, cuts=(0,)):
    """Invented: `sick` follows x, and the other columns are coin tosses."""
    random = np.random.default_rng(5)
    x = random.normal(size=600)
    own = {"x": x, "sick": np.digitize(2 * x + random.logistic(size=600), cuts)}
    return pd.DataFrame({name: own.get(name, random.integers(2, size=600)) for name in names})


def test_a_last_column_that_nothing_explains_is_not_taken_for_the_outcome():
    with pytest.raises(UnclearTarget, match="sick"):
        analyze(explained_by_x("sick", "x", "member")).check()
    assert analyze(explained_by_x("sick", "x", "y")).outcome.name == "y"


def test_a_last_column_that_the_others_explain_best_is_the_outcome():
    frame = explained_by_x("x", "urban", "sick", cuts=(-1, 0, 1))
    assert analyze(frame).outcome.name == "sick"


def test_a_filter_does_not_move_the_target_to_another_column():
    with pytest.raises(Refusal, match="y has only one class"):
        analyze(FRAME, where=f"y == {FRAME.y.tolist()[0]!r}").check()


def test_a_trait_is_not_the_outcome_for_want_of_another():
    with pytest.raises(UnclearTarget, match="likeliest is sex"):
        analyze(table(age=None, sex=["F", "M"], charges=None)).check()


def test_an_unclear_target_is_refused_with_its_candidates_ranked():
    frame = table(low=[0, 1], age=None, ui=[0, 1], visits=[0, 1, 2, 3], weight=None)
    with pytest.raises(UnclearTarget, match=r"low \(0, 1\), ui") as refusal:
        analyze(frame).to_dict()
    assert [fix.edit["target"] for fix in refusal.value.fixes] == ["low", "ui", "visits"]
    assert analyze(frame, family="ordinal", use="age,low,ui").outcome.name == "visits"


@pytest.mark.parametrize(
    ("event", "other"),
    [
        ("Yes", "No"),
        ("Checked", "Unchecked"),
        ("case", "control"),
        ("fraud", "not fraud"),
        ("Smoker", "Non-smoker"),
        ("Positive", "Negative"),
        ("있음", "없음"),
        ("10", "9"),
        ("1. Yes", "2. No"),
        ("tested_positive", "tested_negative"),
        ("HIV+", "HIV-"),
        ("Is fraud", "Is not fraud"),
        ("Survived", "Did not survive"),
        ("Yes, often", "No, never"),
    ],
)
def test_the_event_is_what_happened_though_it_is_commoner(event, other):
    frame = FRAME.assign(y=np.where(FRAME.noise > 0.3, event, other))
    assert analyze(frame).outcome.event == event


def test_otherwise_the_event_is_the_rarer_class_of_all_subjects():
    frame = FRAME.assign(y=np.where(FRAME.noise > 0.3, "good", "bad"))
    assert analyze(frame).outcome.event == "bad"
    weighted = frame.assign(w=np.where(frame.y == "bad", 9, 1))
    assert analyze(weighted, weights="w").outcome.event == "good"
    model = LogitClassifier().fit(frame[["a"]], frame.y)
    assert model.analysis_.outcome.event == "good"


def test_a_declared_order_gives_the_reference_and_the_event():
    order = ["west", "east", "south", "north"]
    fate = pd.Categorical.from_codes((FRAME.noise > 0.3) * 1, ["Survived", "Died"], ordered=True)
    analysis = analyze(FRAME.assign(g=pd.Categorical(FRAME.g, order, ordered=True), y=fate))
    assert analysis.recipe.variables["g"].levels == tuple(order)
    assert analysis.outcome.event == "Died"


def test_a_frequency_table_is_its_subjects():
    subjects = FRAME[["g", "h", "flag", "y"]]
    counts = subjects.value_counts().rename("Freq").reset_index()
    analysis = analyze(counts)
    close(column(analysis, "se"), column(analyze(subjects), "se"))
    assert analysis.notices[0].text.startswith("This is a frequency table")
    assert analysis.predictor.spec.weights == "Freq"
    assert "Freq" in analyze(counts, use="g,Freq").recipe.variables


def test_a_full_grid_is_a_frequency_table_whatever_its_counts_are_called():
    subjects = FRAME[["g", "flag", "y"]]
    counts = subjects.value_counts().rename("patients").reset_index()
    close(column(analyze(counts), "se"), column(analyze(subjects), "se"))
    assert analyze(counts.rename(columns={"patients": "age"})).plan.weights is None


def test_a_frequency_tables_empty_cells_are_no_loss():
    counts = COUNTS.assign(Freq=COUNTS.Freq.where(COUNTS.index > 0, 0))
    assert not said(analyze(counts), "cannot be used")


COUNTS = FRAME[["g", "flag", "y"]].value_counts().rename("Freq").reset_index()


@pytest.mark.parametrize(
    "options",
    [{"test": COUNTS}, {"derive": {"g": "g == 'east'"}}, {"na_in": {"g": ["east", "west"]}}],
    ids=lambda options: next(iter(options)),
)
def test_a_frequency_table_stays_one_when_it_is_shaped(options):
    assert analyze(COUNTS, **options).plan.weights == "Freq"


def test_a_frequency_tables_percentages_are_no_predictors():
    shares = (100 * COUNTS.Freq / 400).round(2)
    analysis = analyze(COUNTS.assign(Percent=shares, Cumulative=COUNTS.Freq.cumsum()))
    close(column(analysis), column(analyze(COUNTS)))


def test_a_blank_count_is_an_empty_cell():
    blank, zero = (COUNTS.assign(Freq=COUNTS.Freq.where(COUNTS.index > 0, n)) for n in (np.nan, 0))
    close(column(analyze(blank)), column(analyze(zero)))


def test_a_two_by_two_table_ends_with_its_outcome():
    frame = pd.DataFrame({"ate": [1, 1, 0, 0], "ill": [1, 0, 1, 0], "n": [30, 70, 10, 90]})
    assert analyze(frame).outcome.name == "ill"


@pytest.mark.parametrize("classes", [(0, 1, 9), (1, 2, 99), ("No", "Yes", "Unknown")], ids=str)
def test_a_third_answer_beside_yes_and_no_is_questioned(classes):
    codes = np.where(FRAME.index % 10, FRAME.noise > 0.4, 2)
    analysis = analyze(FRAME.assign(y=np.take(classes, codes)))
    (notice,) = said(analysis, "may mean no answer")
    mended = analysis.revise(analysis.spec.mended(notice.fixes[0].edit))
    assert mended.outcome.event == str(classes[1])
    assert not said(
        analyze(FRAME.assign(y=np.take(["None", "Mild", "Severe"], codes))), "no answer"
    )


def test_a_count_among_subjects_is_a_predictor():
    frame = FRAME.assign(count=FRAME.index % 17, y=FRAME.y)
    assert analyze(frame, target="y").plan.weights is None
    assert analyze(frame[["g", "count", "y"]]).plan.weights is None


def test_a_mostly_empty_column_is_left_out_unless_it_is_named():
    frame = FRAME.assign(b=FRAME.b.where(FRAME.index % 4 == 0))
    analysis = analyze(frame)
    assert analysis.row_counts.fitted == 400
    (notice,) = said(analysis, "b (over two thirds missing)")
    assert "b" in analysis.revise(analysis.spec.mended(notice.fixes[0].edit)).recipe.variables
    assert analyze(frame, use="a,b").row_counts.fitted == 100


@pytest.mark.parametrize("tick", ["x", 1])
def test_one_value_and_blanks_is_a_tick_box(tick):
    ticked = FRAME.index % 5 == 0
    frame = FRAME.assign(flag=pd.Series(tick, FRAME.index).where(ticked))
    analysis, written = analyze(frame), analyze(FRAME.assign(flag=ticked * 1))
    close(column(analysis), column(written))
    found = analysis.predictor.predict(frame[:9])
    close(
        found.probability, written.predictor.predict(FRAME.assign(flag=ticked * 1)[:9]).probability
    )
    assert not found.note.any()
    crossed = {"interact": [("flag", "a")]}
    close(column(analyze(frame, **crossed)), column(written.revise(**crossed)))
    close(column(analyze(frame, label="flag")), column(written))


@pytest.mark.parametrize("filled", [FRAME.index > 1, FRAME.index == 7], ids=["gaps", "remark"])
def test_a_few_strays_do_not_make_a_tick_box(filled):
    frame = FRAME.assign(country=pd.Series("NZ", FRAME.index).where(filled))
    assert column(analyze(frame)).tolist() == column(analyze(FRAME)).tolist()
    assert "country" in analyze(frame, use="a,country").recipe.variables


def test_predict_does_not_call_a_blank_tick_box_filled_in(tmp_path, capsys):
    FRAME.assign(flag=np.where(FRAME.index % 5, "", "x")).to_csv(rows := tmp_path / "rows.csv")
    model = str(tmp_path / "model.json")
    assert main(["fit", str(rows), "--save", model]) == main(["predict", model, str(rows)]) == 0
    told = capsys.readouterr().err
    assert "Scored 400 rows" in told and "filled in" not in told


def test_a_tick_box_becomes_the_outcome_once_its_blanks_are_called_no():
    analysis = analyze(
        FRAME.assign(y=pd.Series("x", FRAME.index).where(FRAME.noise > 0.3)), target="y"
    )
    with pytest.raises(Refusal, match="and blanks") as refusal:
        analysis.check()
    mended = analysis.revise(analysis.spec.mended(refusal.value.fixes[0].edit))
    close(column(mended), column(analyze(FRAME.assign(y=FRAME.noise > 0.3))))


def test_a_table_with_no_candidate_is_refused():
    with pytest.raises(Refusal, match="No column could be"):
        analyze(table(a=None, b=None)).check()


def test_the_first_releases_defaults_can_be_written_out():
    frame = FRAME.assign(
        b=FRAME.b.where(FRAME.index % 4 == 0),
        g=pd.Categorical(FRAME.g, ["west", "east", "south", "north"], ordered=True),
        flag=FRAME.flag.where(FRAME.flag == "on"),
        last=np.where(FRAME.noise > 0.3, "good", "bad"),
    ).drop(columns="noise")
    analysis = analyze(frame)
    then = analysis.revise(with_first_defaults(analysis, analysis.spec))
    assert (analysis.outcome.name, then.outcome.name, then.outcome.event) == ("y", "last", "good")
    assert list(then.recipe.variables) == ["a", "b", "g", "h", "y"]
    assert then.recipe.variables["g"].levels[0] == "east"
    counts = analyze(FRAME[["g", "h", "y"]].value_counts().rename("Freq").reset_index())
    assert "Freq" in counts.revise(with_first_defaults(counts, counts.spec)).recipe.variables
