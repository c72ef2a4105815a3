"""Table 1, as a paper has it and as records."""

import math
from collections.abc import Iterator

from logit_engine.describe.entries import Entry
from logit_engine.describe.numbers import FIGURES
from logit_engine.inference import Inference
from logit_engine.results.model.ratios import p_cell
from logit_engine.results.numbers import NONE, count, fixed
from logit_engine.results.parts import Cell, Col, Listing, heading, level
from logit_engine.results.section import DATA, Json, Section
from logit_engine.stages.describer import Description
from logit_engine.support.wording import listed
from logit_engine.table.titles import Titles

_KEYS, _OF_GROUPS = ("variable", "level", "group", "summary"), ("smd", "test", "p")
FIELDS = (*_KEYS, "count", "share", *FIGURES, "missing", *_OF_GROUPS)
NOTABLE = 0.1  # a standardised difference
_MOST_UNASKED = 200  # variables, in a report
_FORMS = {"mean": "mean (SD)", "median": "median [Q1, Q3]"}


def baseline_records(found: Description) -> list[Json]:
    """One for each variable, level and group. The group of all rows is None."""
    records = []
    for entry in found.entries:
        test, p = entry.test or (None, None)
        own = dict.fromkeys(FIELDS) | {"variable": entry.name, "summary": entry.form}
        own |= {"smd": entry.smd, "test": test, "p": p}
        for at, group in enumerate((None, *found.groups)):
            figures, missing = entry.figures[:, at].tolist(), float(entry.missing[at])
            shared = own | {"group": group, "missing": missing}
            if entry.form != "counts":
                measured = dict(zip(FIGURES, figures, strict=True))
                records.append(shared | {"count": found.sizes[at] - missing} | measured)
                continue
            each = zip(entry.levels, figures, entry.shares[:, at].tolist(), strict=True)
            records += [shared | {"level": name, "count": n, "share": s} for name, n, s in each]
    return records


def _data(analysis: Inference) -> Json:
    found = analysis.description
    groups = dict(zip(found.groups, found.sizes[1:], strict=True))
    return {
        "by": found.by,
        "rows": found.sizes[0],
        "groups": groups,
        "table": baseline_records(found),
    }


def _measures(entry: Entry) -> list[str]:
    """With the decimals that show the spread in two or three digits."""
    _, sd, q1, median, q3 = entry.figures[:, 0].tolist()
    spread = sd if entry.form == "mean" else (q3 - q1) or abs(median) or sd
    decimals = max(1 - math.floor(math.log10(spread / 3)), 0) if 0 < spread < math.inf else 0
    if entry.form == "median" and not (entry.figures[2:] % 1 > 0).any():
        decimals = 0
    texts = []
    for own in entry.figures.T.tolist():
        mean, sd, q1, median, q3 = (fixed(figure, decimals) for figure in own)
        text = f"{mean} ({sd})" if entry.form == "mean" else f"{median} [{q1}, {q3}]"
        texts.append(NONE if mean == NONE else text)
    return texts


def _counts(entry: Entry, at: int) -> list[str]:
    pairs = zip(entry.figures[at].tolist(), entry.shares[at].tolist(), strict=True)
    return [NONE if math.isnan(share) else f"{count(n)} ({share:.1%})" for n, share in pairs]


def _lines(entry: Entry, titles: Titles) -> Iterator[list[Cell]]:
    name = titles.variable(entry.name)
    if entry.form != "counts":
        yield [name, *_measures(entry)]
    elif (yes := entry.yes) is not None:
        yield [titles.setting(entry.name, entry.levels[yes]), *_counts(entry, yes)]
    else:
        yield [heading(name), *[""] * len(entry.missing)]
        for at, each in enumerate(titles.each(entry.name, entry.levels)):
            yield [level(each), *_counts(entry, at)]
    if entry.missing[0]:
        yield [level("missing", "muted"), *((count(n), "muted") for n in entry.missing.tolist())]


def _smd_cell(smd: float) -> Cell:
    return "∞" if math.isinf(smd) else fixed(smd, 2), "" if smd >= NOTABLE else "muted"


def baseline_listing(analysis: Inference) -> Listing:
    found, titles = analysis.description, analysis.column_titles
    by, is_tested = titles.variable(found.by or ""), any(entry.test for entry in found.entries)
    groups = titles.each(found.by or "", found.groups)
    wholes = [f"{by}: {each}" for each in groups]
    if found.by and found.by not in analysis.schema.columns:  # the training and test rows
        by, wholes = "data set", list(groups)
    columns = [Col("", "text"), Col("overall", spare=int(bool(groups)))]
    columns += [
        Col(f"{by} {each}" if each[:1].isdigit() else each, whole=whole)
        for each, whole in zip(groups, wholes, strict=True)
    ]
    columns += [Col("SMD", spare=2 * is_tested)] * bool(groups) + [Col("p")] * is_tested
    rows: list[list[Cell]] = [[("N", "muted"), *map(count, found.sizes)]]
    items: list[Entry | None] = [None]
    for entry in found.entries:
        first, *rest = _lines(entry, titles)
        first += [_smd_cell(entry.smd)] * bool(groups)
        first += [p_cell(entry.test.p if entry.test else None)] * is_tested
        rows += [first, *rest]
        items += [entry] * (1 + len(rest))
    rows = [[*row, *[""] * (len(columns) - len(row))] for row in rows]
    title = f"Table 1{f' by {by}' * bool(groups)} · {count(found.sizes[0])} {_noun(analysis)}"
    note = " ".join([*_about_figures(analysis), *about_rows(analysis)])
    return Listing(title, columns, rows, note, items)


def _noun(analysis: Inference) -> str:
    return "trials" if analysis.plan.study.trials else "rows"


def _about_figures(analysis: Inference) -> Iterator[str]:
    found = analysis.description
    forms = {entry.form for entry in found.entries}
    shown = [text for form, text in (_FORMS | {"counts": "n (%)"}).items() if form in forms]
    yield f"Figures are {listed(shown, last='or')}, of the values that are known."
    if analysis.plan.has_sampling_weights:
        yield "Counts are of the sample, and all else is weighted."
    if found.groups:
        pairs = ", averaged over all pairs of groups" * (len(found.groups) > 2)
        yield f"SMD is the standardised difference{pairs}."
    if tests := dict.fromkeys(entry.test.name for entry in found.entries if entry.test):
        yield f"P-values: {listed(tests)}."


def about_rows(analysis: Inference) -> Iterator[str]:
    found, noun = analysis.description, _noun(analysis)
    kept = " kept" * bool(analysis.shaping.filters or analysis.spec.distinct)
    tested = ", but for the test rows" * found.lacks_test_rows
    yield f"These are all {noun}{kept} that have an outcome{tested}."
    if found.ungrouped:
        by = analysis.column_titles.variable(found.by or "")
        yield f"Left out, with no value of {by}: {count(found.ungrouped)}."
    if found.incomplete:
        yield f"The model drops {count(found.incomplete)} of them for missing values."
    elif analysis.plan.fills_gaps and any(entry.missing[0] for entry in found.entries):
        yield "No imputed value is counted."


def read_entry(analysis: Inference, entry: Entry) -> str:
    name, smd = analysis.column_titles.variable(entry.name), entry.smd
    text = f"{name}: {_FORMS.get(entry.form, 'n (%)')}."
    if not math.isnan(smd):
        sizes = ((0.8, "greatly"), (0.5, "clearly"), (NOTABLE, "somewhat"), (0, "hardly"))
        how = next(word for least, word in sizes if smd >= least)
        text += f" The groups differ {how}: an SMD under {NOTABLE} is usually called balanced."
    return text + (f" P-value: {entry.test.name}." if entry.test else "")


def _suits_a_report(analysis: Inference) -> bool:
    return analysis.source.has_all_rows and len(analysis.plan.predictors) <= _MOST_UNASKED


SECTIONS = [
    Section(
        "", DATA, lambda a: {"baseline": _data(a)}, baseline_listing,
        when=lambda a: a.spec.wants_baseline,
    ),
    Section(
        "", DATA, table=baseline_listing, reported="only",
        when=lambda a: not a.spec.wants_baseline and _suits_a_report(a),
    ),
]  # fmt: skip
