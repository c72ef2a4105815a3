"""The confusion matrix and the figures beside it."""

from collections.abc import Callable, Sequence
from dataclasses import asdict, replace
from typing import Any
from unicodedata import east_asian_width

from logit_engine.evaluate.confusion import SHARES, Confusion
from logit_engine.evaluate.evaluated import Evaluated
from logit_engine.evaluate.scores import Scores
from logit_engine.inference import Inference
from logit_engine.results.judging.concordance import concordance_verdict
from logit_engine.results.numbers import NONE, clear_of_one, count, fixed, percent, span
from logit_engine.results.parts import Bar, Cell, Col, Listing
from logit_engine.results.section import EVALUATION, Figure, Json, Section, texts, values


def _of_event(name: str) -> Callable[[Confusion], Any]:
    return lambda matrix: getattr(matrix.of_class(), name) if len(matrix.counts) == 2 else None


def _of_roc(name: str) -> Callable[[Scores], Any]:
    return lambda scores: getattr(scores.roc, name) if scores.class_count == 2 else None


# Shares, which move with the threshold.
RATES: list[Figure[Confusion]] = [
    Figure("sensitivity", "Sensitivity", _of_event("recall")),
    Figure("specificity", "Specificity", _of_event("specificity")),
    Figure("precision", "PPV", _of_event("precision")),
    Figure("npv", "NPV", lambda matrix: (share := matrix.share("npv")) and share.value),
    Figure("f1", "F1", _of_event("f1")),
    Figure("accuracy", "Accuracy", lambda matrix: matrix.accuracy),
]
# These need no threshold. Those with no label are told in a chart's title or note.
SCORES: list[Figure[Scores]] = [
    Figure("auc", "", lambda scores: scores.auc),
    Figure("auc_ci", "", lambda scores: scores.auc_interval),
    Figure("average_precision", "", _of_roc("average_precision")),
    Figure("gini", "Gini", _of_roc("gini")),
    Figure("ks", "KS", _of_roc("ks")),
    Figure("log_loss", "Log loss", lambda scores: scores.log_loss),
    Figure("brier", "Brier score", lambda scores: scores.brier),
]


def judged_rows(scores: Scores) -> str:
    rows = count(scores.roc.hits[0] + scores.roc.false_alarms[0])
    whose = "the twin's " * scores.by_twin
    kind = "held-out" if scores.folds else "test" if scores.part == "test" else "training"
    return f"{whose}{rows} {kind} {scores.noun}"


def auc_text(scores: Scores) -> str:
    if scores.class_count > 2:
        return f"mean AUC {fixed(scores.auc)}"
    interval = scores.auc_interval
    return f"AUC {fixed(scores.auc)}" + (f" ({span(*interval)})" if interval else "")


def verdict(analysis: Inference) -> str:
    if analysis.is_matched:
        return concordance_verdict(analysis.concordance)
    return scores_verdict(analysis.scores)


def scores_verdict(scores: Scores) -> str:
    return f"On {judged_rows(scores)}: {auc_text(scores)}"


def rule_text(rule: float | str) -> str:
    if not isinstance(rule, str):
        return "the default" if rule == 0.5 else "set by hand"
    names = {"youden": "Youden", "f1": "best F1"}
    return f"{names.get(rule) or 'cost ' + rule.removeprefix('cost:') + ':1'}, from train"


def rate_interval(confusion: Confusion, name: str, scores: Scores) -> tuple[float, float] | None:
    """None where the rows are not so many independent ones."""
    share = confusion.share(name)
    is_counted = not (scores.has_units or (confusion.counts % 1).any())
    return share.interval if share and is_counted else None


def _data(judged: Evaluated) -> Json:
    scores, threshold = judged.scores, judged.threshold
    confusion = scores.confusion(threshold)
    counts = confusion.counts
    return {
        "rows": scores.part,
        "twin": scores.by_twin,
        "threshold": threshold,
        **values(SCORES, scores),
        **(rates := values(RATES, confusion)),
        "ppv": rates["precision"],
        **{f"{name}_ci": rate_interval(confusion, name, scores) for name in SHARES},
        "confusion": counts if (counts % 1).any() else counts.astype(int),
        "classes": {
            name: {**asdict(confusion.of_class(k)), "auc": scores.rocs[k % len(scores.rocs)].auc}
            for k, name in enumerate(judged.outcome.classes)
        },
    }


def _confusion(judged: Evaluated) -> Confusion:
    return judged.scores.confusion(judged.threshold)


def _matrix(judged: Evaluated) -> Listing:
    confusion = _confusion(judged)
    listing = confusion_listing(confusion, judged.class_titles)
    return replace(listing, note=read_confusion(confusion, judged))


def _rates(judged: Evaluated) -> Listing | None:
    if (threshold := judged.threshold) is None:
        return None
    title = f"At threshold {fixed(threshold)} ({rule_text(judged.spec.threshold)})"
    listing = rates_listing(_confusion(judged), judged.scores)
    return replace(listing, title=title, note=f"On {judged_rows(judged.scores)}. {listing.note}")


def _score_texts(scores: Scores) -> list[tuple[str, str]]:
    return [(label, text) for label, text in texts(SCORES, scores) if text != NONE]


def _heading(name: str) -> str:
    """About nine cells wide, and cut in the middle, since names often differ only at their end."""
    room = 5 if any(east_asian_width(letter) in "WF" for letter in name) else 9
    tail = name[-(room // 3) :].lstrip()
    return name if len(name) <= room else f"{name[: room - len(tail) - 1]}…{tail}"


def confusion_listing(confusion: Confusion, classes: Sequence[str]) -> Listing:
    def cell(actual: int, guess: int) -> Cell:
        return count(confusion.counts[actual, guess]), "strong" if actual == guess else ""

    room = len(count(confusion.counts.sum(axis=1).max())) + 1
    names, heads = list(classes), list(map(_heading, classes))
    # Where the names would not fit across, the classes are numbered.
    if len(classes) > 2 and sum(map(len, classes)) + max(map(len, classes)) > 30:
        heads = [str(number) for number in range(1, len(classes) + 1)]
        names = [f"{number} {name}" for number, name in zip(heads, classes, strict=True)]
    columns = [Col(head.rjust(room), whole=name) for head, name in zip(heads, classes, strict=True)]
    rows = [[name, *(cell(a, g) for g in range(len(classes)))] for a, name in enumerate(names)]
    return Listing(
        "Confusion · predicted →",
        [Col("actual ↓", "text"), *columns],
        rows,
        tight=True,
        is_detail=True,
    )


def rates_listing(confusion: Confusion, scores: Scores) -> Listing:
    shares, rows = values(RATES, confusion), list[list[Cell]]()
    for rate in RATES:
        share, interval = shares[rate.key], rate_interval(confusion, rate.key, scores)
        cells = (
            rate.text(share).rjust(5),
            (_ends(interval), "muted"),
            Bar(share or 0, of_whole=True),
        )
        rows.append([(rate.label, "muted"), *cells])
    note = "PPV is the precision, and sensitivity the recall. " + (
        "The rates have no intervals, which need independent rows."
        if rate_interval(confusion, "accuracy", scores) is None
        else "The ranges are Wilson's 95% intervals."
    )
    columns = [Col("", "label"), Col(""), Col("", spare=1), Col("", "graphic", 2)]
    return Listing("At this threshold", columns, rows, note, list(shares), tight=True)


def metrics_listing(confusion: Confusion, scores: Scores) -> Listing:
    """The rates, and then the figures that need no threshold, as a pane has them."""
    listing, auc = rates_listing(confusion, scores), scores.auc
    area: list[Cell] = [fixed(auc), (_ends(scores.auc_interval), "muted")]
    rows = [*listing.rows, [("AUC", "muted"), *area, Bar(auc or 0, of_whole=True)]]
    others = [each for each in SCORES if each.label and each.value(scores) is not None]
    rows += [[(each.label, "muted"), each.text(each.value(scores)), "", ""] for each in others]
    return replace(listing, rows=rows, items=[*listing.items, "auc", *(f.key for f in others)])


def _ends(interval: tuple[float, float] | None) -> str:
    return "–".join(fixed(end, clear_of_one(2, end)) for end in interval or ())


def class_listing(confusion: Confusion, classes: Sequence[str], scores: Scores) -> Listing:
    columns = [
        Col("class", "text"),
        Col("prec.", whole="precision"),
        Col("recall"),
        Col("F1"),
        Col("rows"),
    ]
    columns += [Col("AUC", spare=2)] if len(classes) > 2 else []
    rows = []
    for k, name in enumerate(classes):
        own = confusion.of_class(k)
        rates = [fixed(rate, 2).rjust(4) for rate in (own.precision, own.recall, own.f1)]
        area = [fixed(scores.rocs[k].auc, 2)] if len(classes) > 2 else []
        rows.append([name, *rates, count(own.support), *area])
    title = f"By class · accuracy {fixed(confusion.accuracy)}"
    return Listing(title, columns, rows, tight=True, is_detail=len(classes) == 2)


def read_confusion(confusion: Confusion, judged: Evaluated) -> str:
    if judged.threshold is None:
        return (
            f"The likeliest class is the right one in {percent(confusion.accuracy)} of these rows."
        )
    (cleared, alarms), (missed, caught) = confusion.counts
    return (
        f"This catches {count(caught)} of the {count(caught + missed)} events, "
        f"and wrongly flags {count(alarms)} of the other {count(alarms + cleared)}."
    )


def read_cell(confusion: Confusion, classes: Sequence[str], actual: int, guess: int) -> str:
    rows, whole = confusion.counts[actual, guess], confusion.counts[actual].sum()
    kinds = ["True negatives", "False positives", "False negatives", "True positives"]
    kind = f"{kinds[2 * actual + guess]}: " if len(classes) == 2 else ""
    how = "rightly" if actual == guess else "wrongly"
    return (
        f"{kind}{count(rows)} of the {count(whole)} rows of {classes[actual]} "
        f"{'is' if rows == 1 else 'are'} {how} called {classes[guess]}."
    )


def read_rate(confusion: Confusion, classes: Sequence[str], name: str) -> str:
    """Nothing for a figure that is no share of rows."""
    if (share := confusion.share(name)) is None:
        return ""
    other, event = classes[0], classes[-1]
    which, what = {
        "sensitivity": (f"rows of {event}", "caught"),
        "specificity": (f"rows of {other}", "cleared"),
        "precision": (f"rows that are called {event}", f"truly {event}"),
        "npv": (f"rows that are called {other}", f"truly {other}"),
        "accuracy": ("rows", "called rightly"),
    }[name]
    if not share.whole:
        return f"There are no {which}."
    verb = "is" if share.part == 1 else "are"
    return f"Of the {count(share.whole)} {which}, {count(share.part)} {verb} {what}."


def _scores(judged: Evaluated) -> Listing | None:
    if not (pairs := _score_texts(scores := judged.scores)):
        return None
    name, ends = "Mean AUC" if scores.class_count > 2 else "AUC", _ends(scores.auc_interval)
    rows: list[list[Cell]] = [[(name, "muted"), fixed(scores.auc), (ends, "muted")]]
    rows += [[(label, "muted"), text, ""] for label, text in pairs]
    columns = [Col("", "label"), Col(""), Col("")]
    note = "The range is a 95% interval." * bool(ends)
    return Listing(f"At any threshold · {judged_rows(scores)}", columns, rows, note)


SECTIONS = [
    Section("evaluation", EVALUATION, _data, _matrix),
    Section("", EVALUATION, table=_rates),
    Section("", EVALUATION, table=_scores),
    Section("", EVALUATION, table=lambda a: class_listing(_confusion(a), a.class_titles, a.scores)),
]
