"""The notices about a single column."""

from collections.abc import Mapping, Sequence

from logit_engine.support.arrays import Ints
from logit_engine.support.notices import Fix, Notice, Severity
from logit_engine.support.wording import listed
from logit_engine.table.reading import Reading
from logit_engine.table.types.numerals import OTHER_MARK, name_of

Notices = tuple[Notice, ...]


def quoted(texts: Sequence[str], most: int = 4) -> str:
    return listed((f'"{text[:40]}{"…" * (len(text) > 40)}"' for text in texts), most)


def as_missing(markers: Sequence[str], reading: Reading) -> Fix:
    return Fix(f"read {listed(markers)} as missing", {"na": (*reading.markers, *markers)})


def strays(name: str, words: Sequence[str], rows: Ints, reading: Reading) -> Notices:
    if not len(rows):
        return ()
    text = (
        f"{name} holds numbers, so {quoted(words)} ({reading.places.told(rows)}) "
        f"{'is' if len(words) == 1 else 'are'} read as missing."
    )
    return (Notice(text, Severity.CAUTION),)


def mixed(name: str, words: Sequence[str]) -> Notices:
    text = f"{name} mixes numbers with {quoted(words)}, so it is read as a category."
    return (Notice(text, Severity.CAUTION, (Fix("read it as numbers", {"numeric": (name,)}),)),)


def na_as_level(name: str, rows: int, reading: Reading) -> Notices:
    others = tuple(marker for marker in reading.markers if marker != "NA")
    text = (
        f"NA in {name}{reading.places.counted(rows)} is read as missing, but may be a real level."
    )
    return (Notice(text, Severity.CAUTION, (Fix("keep NA as a level", {"na": others}),)),)


def placeholders(name: str, signs: Sequence[str], reading: Reading) -> Notices:
    text = f"The levels of {name} include {quoted(signs)}, which may stand for a missing value."
    return (Notice(text, Severity.CAUTION, (as_missing(signs, reading),)),)


def merged(name: str, levels: Mapping[str, str]) -> Notices:
    pairs = listed((f"{spelling} as {level}" for spelling, level in sorted(levels.items())), 4)
    return (Notice(f"{name} spells levels in several ways. It is read with {pairs}."),)


def kept_apart(name: str, group: Sequence[str]) -> Notices:
    together = Fix("merge them", {"merge": ((name, tuple(group)),)})
    text = f"In {name}, {listed(group)} differ only in case. They look like codes, and stay apart."
    return (Notice(text, fixes=(together,)),)


def doubtful_decimal(name: str, cell: str, value: float, mark: str) -> Notices:
    other = OTHER_MARK[mark]
    text = f"In {name}, {cell} is read as {name_of(value)}, but the file does not prove it."
    fix = Fix(f"take the {other} as the decimal mark", {"decimal": other})
    return (Notice(text, Severity.CAUTION, (fix,)),)


def lone_decimal_comma(name: str, cell: str, value: float) -> Notices:
    text = f"In {name}, the comma is read as a decimal mark, so {cell} is {name_of(value)}."
    return (Notice(text),)


def unit_dropped(name: str, unit: str) -> Notices:
    return (Notice(f"{name} is read as numbers, without its unit {quoted([unit])}."),)


def mixed_units(name: str, examples: Sequence[str]) -> Notices:
    text = f"{name} mixes units, as in {quoted(examples)}. The signs are dropped, not converted."
    return (Notice(text, Severity.CAUTION),)


def doubtful_dates(name: str) -> Notices:
    text = f"The dates in {name} are read month first. Write them as 2024-01-31 to be sure."
    return (Notice(text, Severity.CAUTION),)


def impossible_dates(name: str, rows: Ints, reading: Reading) -> Notices:
    if not len(rows):
        return ()
    text = f"What is no possible date in {name} ({reading.places.told(rows)}) is read as missing."
    return (Notice(text, Severity.CAUTION),)


def no_year(name: str, year: int) -> Notices:
    text = f"The dates in {name} seem to have no year, and are read as days of {year}."
    return (Notice(text, Severity.CAUTION),)


def durations(name: str) -> Notices:
    return (Notice(f"{name} holds lengths of time. They are counted in days: 36:00 is 1.5."),)


def shared_labels(name: str, groups: Sequence[Sequence[str]]) -> Notices:
    if not groups:
        return ()
    together = Fix("merge them", {"merge": tuple((name, tuple(group)) for group in groups)})
    levels = listed(level for group in groups for level in group)
    text = f"In {name}, different codes share a label. They stay apart, as {levels}."
    return (Notice(text, Severity.CAUTION, (together,)),)


def labelled_numbers(name: str, labels: Mapping[float, str], reading: Reading) -> Notices:
    told = listed(f"{name_of(value)} ({label})" for value, label in labels.items())
    text = f"{name} is read as numbers, and that includes the labelled {told}."
    codes = [name_of(value) for value in labels]
    return (Notice(text, Severity.CAUTION, (as_missing(codes, reading),)),)
