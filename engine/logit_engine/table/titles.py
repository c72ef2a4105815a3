"""What people call the columns, levels and terms. Machine names stay in JSON, formulas and code."""

from collections import Counter
from collections.abc import Callable, Collection, Iterable, Mapping
from dataclasses import field

from logit_engine.support.records import record
from logit_engine.table.names import find, match, tidy

Pairs = Iterable[tuple[str, str]]


@record
class Titles:
    """Whatever has no title is called by its own name."""

    variables: Mapping[str, str] = field(default_factory=dict)  # interactions too
    levels: Mapping[str, Mapping[str, str]] = field(default_factory=dict)
    terms: Mapping[str, str] = field(default_factory=dict)

    def variable(self, name: str) -> str:
        """`smoke` is Smoking, and `race:smoke` is Race × Smoking."""
        return self.variables.get(name, name)

    def level(self, name: str, level: str) -> str:
        """Level 2 of `race` is Black. The target's classes are its levels."""
        return self.levels[name].get(level, level) if name in self.levels else level

    def each(self, name: str, levels: Iterable[str]) -> tuple[str, ...]:
        return tuple(self.level(name, level) for level in levels)

    def setting(self, name: str, level: str) -> str:
        """Race: Black."""
        return f"{self.variable(name)}: {self.level(name, level)}"

    def term(self, term: str) -> str:
        """`race[2]` is Race: Black, and `race[2]:age` is Race: Black × Age."""
        return self.terms.get(term) or self.variable(term)

    def as_option(self, names: Collection[str]) -> dict[str, str]:
        """The value of --title that gives these columns and their levels the same titles."""
        own = {name: title for name, title in self.variables.items() if name in names}
        return own | {
            level_key(name, level): words
            for name, levels in self.levels.items()
            if name in names
            for level, words in levels.items()
        }


UNTITLED = Titles()


def level_key(name: str, level: str) -> str:
    return f"{name}[{level}]"


def titles_of(
    given: Pairs,
    names: Collection[str],
    labels: Mapping[str, str] | None = None,
    exact_level: Callable[[str, str], str] = lambda _, level: level,
) -> Titles:
    """Those `given` by --title go over the file's `labels`. An empty one takes a title away."""
    variables, levels = dict(labels or {}), dict[str, dict[str, str]]()
    for key, text in given:
        name, level = subject_of(key, names)
        if level is None:
            variables[name] = tidy(text)
        else:
            levels.setdefault(name, {})[exact_level(name, level)] = tidy(text)
    own = {name: _told_apart(words, ()) for name, words in levels.items()}
    return Titles(_told_apart(variables, names), {n: words for n, words in own.items() if words})


def subject_of(key: str, names: Collection[str]) -> tuple[str, str | None]:
    """The column that `race` or `race[2]` names, and the level. A column's name may hold a [."""
    if key in names:
        return key, None
    starts = [at for at, sign in enumerate(key) if sign == "[" and at and key.endswith("]")]
    for at in starts:
        if key[:at] in names:
            return key[:at], key[at + 1 : -1]
    if not starts or match(key, names):
        return find(key, names), None
    at = next((at for at in starts if match(key[:at], names)), starts[0])
    return find(key[:at], names), key[at + 1 : -1]


def _told_apart(titles: Mapping[str, str], names: Collection[str]) -> dict[str, str]:
    """Two rows of a table must not read the same, so a shared title is followed by the name."""
    own = {name: title for name, title in titles.items() if title and title != name}
    uses = Counter(own.values())
    return {
        name: f"{title} ({name})"
        if uses[title] > 1 or (title in names and title not in own)
        else title
        for name, title in own.items()
    }
