"""The editor of expressions: it completes, underlines a mistake, and shows what would come of it.

A key only changes the text. All that reads the table is asked of the workbench, and what is shown
stays until its successor is there.
"""

import time
from collections.abc import Callable, Hashable, Sequence
from contextlib import suppress
from functools import partial
from typing import Any, TypeVar, cast

from logit_engine.analysis import Analysis
from logit_engine.expressions.completion import Completion
from logit_engine.results.parts import Listing
from logit_engine.support.notices import Refusal
from logit_engine.support.progress import report
from logit_engine.support.records import record
from logit_tui.drawing.tables import table_lines
from logit_tui.drawing.text import Line, beside, clipped, fitted, shortened, width_of, wrapped
from logit_tui.explorer.prompts.base import Dialog
from logit_tui.explorer.prompts.entry import Entry
from logit_tui.explorer.state.drafts import Draft
from logit_tui.explorer.state.offers import Offers, offers_at
from logit_tui.explorer.state.results import Insisting, Waiting
from logit_tui.explorer.state.verdicts import Verdict, tried, verdict_on
from logit_tui.explorer.state.workbench import Workbench
from logit_tui.explorer.widgets.keys import bindings, key, pair
from logit_tui.explorer.widgets.listview import pointed_at
from logit_tui.explorer.widgets.panel import Content
from logit_tui.views.shaping import picture_of

Result = TypeVar("Result")
_TOLD_LINES = 2
_MANY_ROWS = 100_000
_ECHO_SECONDS, _VERDICT_SECONDS, _PICTURE_SECONDS = 0.008, 0.05, 0.25
_KIND_TONES = {"level": "second", "function": "third", "word": "muted", "suggestion": "accent"}


def _after(analysis: Analysis, seconds: float, work: Callable[..., Any], *details: object) -> Any:
    """The key is echoed first. On many rows, the next one has time to make the work needless."""
    time.sleep(seconds if analysis.file.row_count > _MANY_ROWS else _ECHO_SECONDS)
    report("Previewing")
    return work(analysis, *details)


def _ask(
    bench: Workbench, seconds: float, work: Callable[..., Result], *details: Hashable
) -> Result:
    """A picture is worked out behind the fit, so that it never holds up a completion."""
    browsing = seconds < _PICTURE_SECONDS
    return cast(Result, bench.need(_after, seconds, work, *details, browsing=browsing))


def _verdict(bench: Workbench, draft: Draft, text: str) -> Verdict:
    try:
        return _ask(bench, _VERDICT_SECONDS, verdict_on, draft, text)
    except Waiting:
        raise Insisting from None


def apply_draft(bench: Workbench, draft: Draft, text: str) -> None:
    """As if the line had been typed and accepted."""
    verdict = _verdict(bench, draft, text)
    if verdict.changes is None:
        raise Refusal(verdict.text)
    bench.edit(bench.spec.but(**verdict.changes))
    bench.say(f"{verdict.text} u undoes it.")


def _result_picture(analysis: Analysis, draft: Draft, text: str, most: int) -> Listing | None:
    return draft.picture(tried(analysis, draft, text), most)


@record
class Earlier:
    """A line of the same kind that is in force."""

    text: str
    change: Callable[[], object]
    remove: Callable[[], object]


class _Line(Entry):
    def check_action(self, action: str, parameters: tuple[object, ...]) -> bool:
        is_for_list = action == "delete_right" and not self.value
        return not is_for_list and super().check_action(action, parameters)


class Editor(Dialog):
    BINDINGS = bindings(
        key("enter", "accept", label="accept"),
        key("enter", "change", label="change it"),
        key("delete", "remove", label="remove it"),
        key("tab", "complete", label="complete"),
        pair("up shift+tab", "down", "move", label="choose", sign="↑↓"),
    )

    def __init__(
        self,
        bench: Workbench,
        draft: Draft,
        title: str,
        prompt: str,
        text: str | Callable[[], str] = "",
        offered: slice | None = None,
        earlier: Sequence[Earlier] = (),
    ) -> None:
        """A `text` that is a function may wait. Typing replaces its `offered` part, or else all."""
        self._awaited = text if callable(text) else None
        self._shown: str | None = None  # the text that was awaited
        self._removes = draft.is_in_force(bench.spec)
        self.entry = _Line(text if isinstance(text, str) else "", offered=offered)
        super().__init__(self.entry)
        self._bench, self._draft, self._earlier = bench, draft, earlier
        self._title, self._prompt = title, prompt
        self._offers, self._verdict = Offers(), Verdict("")
        self._picture: Listing | None = None
        self._judged = ""  # the text that the verdict is on
        self._insisted: str | None = None  # the text on which enter was pressed in vain
        self._choice: tuple[tuple[str, int], int] | None = None  # made with the arrows, and where

    @property
    def _place(self) -> tuple[str, int]:
        return self.entry.value, self.entry.cursor_position

    @property
    def _chosen(self) -> int | None:
        return self._choice[1] if self._choice and self._choice[0] == self._place else None

    @property
    def _listed_earlier(self) -> Sequence[Earlier]:
        return () if self.entry.value else self._earlier

    @property
    def _focused_earlier(self) -> Earlier | None:
        at = self._chosen or 0
        return self._listed_earlier[at] if at < len(self._listed_earlier) else None

    def _catch_up(self) -> None:
        """Raises Waiting until the offers and the verdict are those of the text as it stands."""
        text, cursor = self._place
        waits = False
        try:
            self._offers = _ask(self._bench, _ECHO_SECONDS, offers_at, self._draft, text, cursor)
        except Waiting:
            waits = True
        except Refusal:  # the file cannot be read, as the verdict will say
            self._offers = Offers()
        is_blank = not text.strip()
        self._verdict = (
            Verdict("") if is_blank else _verdict(self._bench, self._draft, text.strip())
        )
        self._judged = text
        if waits:
            raise Insisting

    @property
    def _mistake(self) -> range | None:
        """Its place in the line. What is merely unfinished is none, until enter is pressed."""
        text, place = self._judged, self._verdict.place
        if place is None:
            return None
        indent = len(text) - len(text.lstrip())
        start, stop = place.start + indent, place.stop + indent
        is_at_end = start >= len(text.rstrip())
        is_begun = any(o.start <= start < max(o.end, o.start + 1) for o in self._offers.completions)
        is_open = is_at_end or (is_begun and self._offers.is_in_word)
        if is_open and self._insisted != text:
            return None
        start = min(start, len(text))
        return range(start, max(min(stop, len(text)), start + 1))

    @property
    def _completions(self) -> list[Completion]:
        place, word = self._mistake, self._verdict.suggestion
        if place is None or word is None:
            return self._offers.completions
        mend = Completion(word, word, place.start, place.stop, "suggestion")
        return [mend, *(each for each in self._offers.completions if each.insert != word)]

    def _fetch_picture(self, most: int) -> Listing | None:
        """Of the result. While there is none, of the column that is being typed or was last."""
        chosen = self._focused_completion
        name = chosen.label if chosen and chosen.kind == "column" else self._offers.last_column
        if self._verdict.changes is not None and self._chosen is None:
            return _ask(
                self._bench,
                _PICTURE_SECONDS,
                _result_picture,
                self._draft,
                self._judged.strip(),
                most,
            )
        return _ask(self._bench, _PICTURE_SECONDS, picture_of, name, most) if name else None

    @property
    def _focused_completion(self) -> Completion | None:
        """None where nothing points to one."""
        if self._chosen is None and not self._offers.is_in_word:
            return None
        at, found = (self._chosen or 0) - len(self._listed_earlier), self._completions
        return found[at] if 0 <= at < len(found) else None

    def draw(self, width: int, height: int) -> tuple[int, int]:
        width, rows = min(width, 100), min(height - _TOLD_LINES - 3, 11 if height > 30 else 8)
        if self._awaited:
            with suppress(Waiting):
                self._shown, self._awaited = self._awaited(), None
                if not self.entry.value:
                    self.entry.offer(self._shown)
        try:
            self._catch_up()
            self._picture = self._fetch_picture(rows - 1)
        except Waiting:
            pass
        except Refusal:
            self._picture = None
        left = width * 2 // 5
        picture = table_lines(self._picture, width - left - 3)[:rows] if self._picture else []
        told = (self._told(width) + [[]] * _TOLD_LINES)[: _TOLD_LINES + 1]
        lines: list[Line] = [[("▸", "key")], self._underline(), *told]
        lines += beside(self._list(left, rows), left + 3, picture)
        self.panel.show(Content(lambda *_: lines, self._title, self._help(), active=True))
        self.place(self.entry, 0, width, indent=2)
        return width, _TOLD_LINES + 3 + rows

    def _underline(self) -> Line:
        if not (place := self._mistake):
            return []
        start, stop = (width_of((self._judged + " ")[:end]) for end in (place.start, place.stop))
        start, stop = (max(end - self.entry.scroll_offset.x, 0) for end in (start, stop))
        return [(" " * (2 + start), ""), ("▔" * (stop - start), "bad")]

    def _told(self, width: int) -> list[Line]:
        verdict = self._verdict
        if not self._judged.strip():
            return wrapped(
                [("Enter removes it. " * self._removes, ""), (self._prompt, "muted")], width
            )
        if verdict.changes is not None:
            return wrapped([(verdict.text + " ", "accent"), (verdict.warning, "warn")], width)
        if self._mistake or self._insisted == self._judged:
            return wrapped([(verdict.text, "bad")], width)
        is_unfinished = verdict.place is not None
        return wrapped(
            [(self._prompt, "muted") if is_unfinished else (verdict.text, "warn")], width
        )

    def _help(self) -> str:
        chosen = self._focused_completion
        return f"{chosen.label}: {chosen.help}" if chosen and chosen.help else self._offers.help

    def _list(self, width: int, height: int) -> list[Line]:
        items = [(each.text, "in force", "accent") for each in self._listed_earlier]
        items += [(c.label, c.kind, _KIND_TONES.get(c.kind, "")) for c in self._completions]
        at, drawn = self._chosen or 0, list[Line]()
        top = max(0, at - height + 1)
        for position, (label, kind, tone) in enumerate(items[top : top + height], top):
            room = width - 3 - len(kind) if width_of(label) < width - 3 - len(kind) else width - 2
            line: Line = [(fitted(shortened(label, room), room), tone)]
            line += [(f" {kind}", "faint")] * (room < width - 2)
            drawn.append(pointed_at(line, width) if position == at else [("  ", ""), *line])
        return [clipped(line, width) for line in drawn]

    def check_action(self, action: str, parameters: tuple[object, ...]) -> bool:
        on_earlier = self._focused_earlier is not None
        hidden = ("accept", "complete") if on_earlier else ("change", "remove")
        return action not in hidden

    def action_move(self, step: int) -> None:
        self._catch_up()
        if count := len(self._listed_earlier) + len(self._completions):
            self._choice = self._place, max(0, min((self._chosen or 0) + step, count - 1))

    def action_complete(self) -> None:
        self._catch_up()
        at = (self._chosen or 0) - len(self._listed_earlier)
        for chosen in self._completions[at : at + 1]:
            self.entry.replace(chosen.insert, chosen.start, chosen.end)

    def action_change(self) -> None:
        if earlier := self._focused_earlier:
            self.action_close(earlier.change)

    def action_remove(self) -> None:
        if earlier := self._focused_earlier:
            self.action_close(earlier.remove)

    def action_accept(self) -> None:
        if self._chosen is not None:
            return self.action_complete()
        text = self.entry.value.strip()
        # The formula that was shown may leave out what a search has, and is no new choice.
        if text == self._shown or not (text or self._removes):
            return self.action_close()
        self._catch_up()
        if text and self._verdict.changes is None:
            self._insisted = self.entry.value
        else:
            self.action_close(partial(apply_draft, self._bench, self._draft, text))
