"""Typing narrows a list as it would if each entry were looked at by itself."""

from hypothesis import given, settings
from hypothesis import strategies as st

from logit_tui.explorer.prompts.narrowing import Narrower

TEXTS = st.lists(st.sampled_from(["a", "B", "ß", "ss", " ", "set ", "값"]), max_size=3).map("".join)


@settings(max_examples=300, deadline=None, derandomize=True)
@given(st.lists(st.tuples(TEXTS, TEXTS, TEXTS, st.booleans()), max_size=12), TEXTS.filter(bool))
def test_the_order(entries, typed):
    query = typed.casefold()

    def distance(at):
        label, _, aliases, is_aside = entries[at]
        label = label.casefold()
        is_own, is_alias = (f" {query}" in f" {text}" for text in (label, aliases.casefold()))
        is_later = not label.removeprefix("set ").startswith(query)
        return query != label, not (is_own or is_alias), is_later, is_aside, not is_own

    texts = [" ".join(entry[:3]).casefold() for entry in entries]
    found = [at for at, text in enumerate(texts) if all(word in text for word in query.split())]
    narrower = Narrower(*([entry[k] for entry in entries] for k in range(4)))
    assert narrower.found(typed).tolist() == sorted(found, key=distance)


def test_a_null_character_does_not_shift_the_others():
    assert Narrower(["a\0b", "c"], ["", ""], ["", ""], [False] * 2).found("c").tolist() == [1]
