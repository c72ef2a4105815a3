"""The help and the command palette, both made from the bindings that are in force."""

from collections.abc import Sequence
from functools import cache, partial

from logit_engine.spec.options import OPTIONS, flag
from logit_tui.drawing.text import Line, fitted, wrapped
from logit_tui.explorer.prompts.options import SHAPERS, Field, ask_by_syntax, choose_option
from logit_tui.explorer.prompts.pick import Choice, pick_command
from logit_tui.explorer.prompts.read import Read, paragraphs
from logit_tui.explorer.state.workbench import Workbench
from logit_tui.explorer.widgets.keys import Command
from logit_tui.views.glossary import Term, glossary

Keys = Sequence[tuple[str, str]]  # each with what it does
_KEYS_WIDTH = 11


def _explained(terms: Sequence[Term], width: int) -> list[Line]:
    spans = ([(f"{term.title}: ", "key"), (term.text, "")] for term in terms)
    return [line for each in spans for line in [[], *wrapped(each, width)]][1:]


def _keys(title: str, keys: Keys, width: int) -> list[Line]:
    drawn: list[Line] = [[], [(title, "title")]]
    for sign, text in keys:
        for at, line in enumerate(wrapped([(text, "")], width - _KEYS_WIDTH) if text else []):
            drawn.append([(fitted("" if at else sign, _KEYS_WIDTH), "key"), *line])
    return drawn


def show_help(
    title: str,
    about: str,
    own: Keys,
    everywhere: Keys,
    focused: Sequence[Term],
    others: Sequence[Term],
) -> None:
    """What has the focus is explained first, and the rest that is in sight after the keys."""

    @cache
    def lines(width: int) -> list[Line]:
        return [
            *_explained(focused, width),
            *_keys(f"In {title}", own, width),
            [],
            *wrapped([(about, "muted")], width),
            *_keys("Everywhere", everywhere, width),
            *_keys("Also on this screen", [], width),
            *_explained(others, width),
        ]

    Read("Help", lines, 80).open()


def _show_term(key: str) -> None:
    term = glossary()[key]
    Read(term.title, paragraphs(term.text), 64).open()


def _words_for(option: str) -> str:
    """Its own, and those of its values."""
    keys = [option, *(f"{option}={value}" for value in OPTIONS[option].syntax.choices)]
    return " ".join(f"{t.title} {t.words}" for t in map(glossary().get, keys) if t)


def _by_syntax(bench: Workbench, option: str) -> None:
    ask_by_syntax(bench, Field(option, flag(option)))


def show_palette(bench: Workbench, commands: Sequence[Command], keyless: Sequence[Choice]) -> None:
    """Textual's own palette takes 20 ms and 6.3 KB for each letter, over 75 commands at 80×24.

    It also searches in the background, so an enter that is typed ahead takes a stale hit.
    """
    options = [
        Choice(
            f"Set {name.replace('_', ' ')}: {option.help}",
            partial(choose_option if name in SHAPERS else _by_syntax, bench, name),
            words=_words_for(name),
        )
        for name, option in OPTIONS.items()
    ]
    terms = [
        Choice(f"Explain: {term.title}", partial(_show_term, key), words=term.words, is_aside=True)
        for key, term in glossary().items()
    ]
    pick_command("Commands", commands, [*keyless, *options], terms)
