"""The lines around a pane: tabs, the filter, status and keys."""

import re
import time
from collections.abc import Sequence
from contextlib import suppress

from logit_engine.analysis import Analysis
from logit_engine.results.model.design import design_label
from logit_engine.results.model.overview import SEVERITIES, outcome_text, rows_text, short_method
from logit_engine.results.numbers import fixed
from logit_engine.results.parts import Span
from logit_engine.support.notices import Refusal, Severity
from logit_engine.support.urls import name_of_source
from logit_engine.support.wording import counted
from logit_tui.drawing.text import Line, clipped, gauge, line_width
from logit_tui.explorer.dialogs.notices import notices_of
from logit_tui.explorer.state.opening import Sample
from logit_tui.explorer.state.results import Waiting
from logit_tui.explorer.state.workbench import Workbench
from logit_tui.explorer.widgets.keys import Command
from logit_tui.explorer.widgets.panel import Content
from logit_tui.views.remedies import without_flags
from logit_tui.views.shaping import name_of_test_rows

_DOT = (" · ", "faint")
_ALWAYS = ("notices", "help", "quit", "close")
_ROOM_FOR_EXPORT = 72  # in less, the pane's own keys matter more
_QUIET_SECONDS = 0.25


def _spread(left: Line, right: Line, width: int) -> Line:
    left = clipped(left, max(width - line_width(right) - bool(right), 1))
    return [*left, (" " * (width - line_width(left) - line_width(right)), ""), *right]


def tabs(titles: Sequence[str], current: str, bench: Workbench) -> Content:
    def draw(width: int, height: int) -> list[Line]:
        line: Line = []
        for number, title in enumerate(titles, 1):
            if title == current:
                line.append((f" {number} {title} ", "cursor"))
            else:
                title = f" {title} " if width >= 80 else " "
                line += [(f" {number}", "accent"), (title, "muted")]
        name: Line = [(f"{name_of_source(bench.source)} ", "muted")]
        return [_spread(line, name if line_width(line) + line_width(name) < width else [], width)]

    return Content(draw)


def _rows_kept(analysis: Analysis) -> str:
    read, kept = analysis.shaped.tallies.read, analysis.table.row_count
    return f"{kept:,} of {counted(read, 'row')}"


def chosen_rows(bench: Workbench) -> Content:
    """The filters and the test rows, in sight under every pane."""
    spec, count = bench.spec, Line()
    tested = spec.test_where or name_of_test_rows(spec)
    parts = [
        *((("and " if at else "where "), text) for at, text in enumerate(spec.where)),
        *([("", "distinct rows")] if spec.distinct else []),
        *([("test on ", tested)] if tested else []),
    ]
    line: Line = []
    for word, text in parts:
        line += [(" ", "") if word == "and " else _DOT] * bool(line)
        is_loose = len(spec.where) > 1 and text in spec.where and (" or " in text or "|" in text)
        line += [(word, "muted"), (f"({text})" if is_loose else text, "accent")]
    if spec.where or spec.distinct:
        with suppress(Exception):  # it is on its way, or the status line reports it
            count = [(bench.need(_rows_kept, browsing=True), "muted")]
    return Content(lambda width, _: [_spread(line, count, width)])


def status(bench: Workbench) -> Content:
    """What is modelled, on which rows, and how well. While work runs, how far it is."""
    busy = _progress(bench)
    try:
        analysis = bench.fitted()
    except Refusal as refusal:
        why: Line = [("No model: ", "bad"), (without_flags(str(refusal)), "")]
        more: Line = [("!", "key"), (" more", "muted")]
        return Content(lambda width, _: [_spread(why, more, width)])
    except Waiting:
        if bench.grace:
            raise
        return Content(lambda width, _: [busy or [("Working…", "muted")]])
    (part, share), table = analysis.ranking, analysis.table
    rows = rows_text(analysis)
    auc = f"{'train ' * (part == 'train')}{'C' if analysis.is_matched else 'AUC'} {fixed(share)}"
    quality: Line = [
        _DOT,
        (short_method(analysis.fit.method), ""),
        _DOT,
        (auc, "strong"),
        *_notice_count(bench),
    ]
    design: Line = [_DOT, (label, "accent")] if (label := design_label(analysis)) else []
    sampled: Line = (
        [(f"sample of {table.whole_rows:,}", "warn"), _DOT] if isinstance(table, Sample) else []
    )

    def draw(width: int, height: int) -> list[Line]:
        room = width - line_width(quality + sampled) - (line_width(busy) + 2 if busy else 0)
        named = analysis.outcome
        outcome: Line = [(outcome_text(named, analysis.titles), "strong")]
        if not named.event and line_width(outcome) > room - len(rows) - 3:
            outcome = [(f"{analysis.titles.variable(named.name)}, {named.family}", "strong")]
        if line_width(outcome + design) <= room:
            outcome += design
        elif design:
            outcome = [*clipped(outcome, max(room - line_width(design), 12)), *design]
        # It is shortened at a comma outside the brackets, or else before them.
        ends = [found.start() for found in re.finditer(r", (?![^(]*\))| \(", rows)]
        for text in (rows, *(rows[:end] for end in reversed(ends)), ""):
            counts: Line = [_DOT, (text, "muted")] if text else []
            if room - line_width(counts) >= (
                line_width(outcome) if design else min(line_width(outcome), 22)
            ):
                break
        if room < 12:
            return [_spread([*sampled, *outcome], busy, width)]
        what = clipped(outcome, room - line_width(counts))
        return [_spread([*sampled, *what, *counts, *quality], busy, width)]

    return Content(draw)


def _notice_count(bench: Workbench) -> Line:
    try:
        notices = notices_of(bench)
    except (Waiting, Refusal):
        return []
    if not notices:
        return []
    worst = notices[0].severity
    word, tone = SEVERITIES[worst]
    count = sum(notice.severity is worst for notice in notices)
    return [
        _DOT,
        (f"! {count}" if worst is not Severity.ALARM else f"! {counted(count, word)}", tone),
    ]


def _progress(bench: Workbench) -> Line:
    job = bench.running or bench.tasks.lane.running
    if not (job and job.progress) or (seconds := time.monotonic() - job.started) < _QUIET_SECONDS:
        return []
    progress = job.progress
    if progress.total:
        shown = gauge(progress.done / progress.total, 10)
    else:
        place = abs(int(seconds * 8) % 16 - 8)
        shown = [("─" * place, "edge"), ("━━", "accent"), ("─" * (8 - place), "edge")]
    return [(f"{progress.task} ", ""), *shown, (" esc", "key"), (" stops", "muted")]


def offer(bench: Workbench) -> Line:
    """A key that is offered unasked."""
    if bench.analysis.source.has_changed:
        return [(" L ", "cursor"), (" the file has changed: load it again  ", "warn")]
    return [(" R ", "cursor"), (" resume your earlier work  ", "warn")] if bench.can_resume else []


def keys(commands: Sequence[Command], offered: Sequence[Span] = ()) -> Content:
    """As many keys as fit. Those that every job needs always do.

    Textual's Footer takes 23 ms whenever its keys change, which here a cursor move can do.
    """

    def draw(width: int, height: int) -> list[Line]:
        kept = (*_ALWAYS, *["export"] * (width - line_width(offered) >= _ROOM_FOR_EXPORT))
        labelled = [(each.label in kept, _key(each)) for each in commands if each.label]
        last = [span for always, spans in labelled if always for span in spans]
        line = list(offered)
        for always, spans in labelled:
            if not always and line_width([*line, *spans, *last]) <= width + 2:
                line += spans
        return [[*line, *last][:-1]]

    return Content(draw)


def _key(command: Command) -> Line:
    return [(command.sign, "key"), (f" {command.label}", "muted"), ("  ", "")]
