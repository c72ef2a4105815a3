"""The notices about a single column. Those of one kind have the same fixes, in the same order."""

from collections.abc import Mapping, Sequence

from logit_engine.support.arrays import Ints
from logit_engine.support.notices import Fix, Notice, Severity
from logit_engine.support.wording import listed
from logit_engine.table.reading import Reading
from logit_engine.table.types.numerals import OTHER_MARK, name_of

Notices = tuple[Notice, ...]


def quoted(texts: Sequence[str], most: int = 4) -> str:
    return listed((f'"{text[:40]}{"…" * (len(text) > 40)}"' for text in texts), most)


def _missing_in(name: str, markers: Sequence[str]) -> Fix:
    return Fix(f"read {listed(markers)} in {name} as missing", {"na_in": ((name, tuple(markers)),)})


def _note(kind: str, text: str, brief: str, *fixes: Fix) -> Notices:
    return (Notice(text, Severity.NOTE, fixes, kind, brief),)


def _caution(kind: str, text: str, brief: str, *fixes: Fix) -> Notices:
    return (Notice(text, Severity.CAUTION, fixes, kind, brief),)


def strays(name: str, words: Sequence[str], rows: Ints, reading: Reading) -> Notices:
    if not len(rows):
        return ()
    where, verb = reading.places.told(rows), "is" if len(words) == 1 else "are"
    text = f"{name} holds numbers, so {quoted(words)} ({where}) {verb} read as missing."
    return _caution("strays", text, f"{name} ({quoted(words, 2)}, {where})")


def limits(name: str, cells: Sequence[str]) -> Notices:
    text = f"In {name}, a value beyond a limit, such as {quoted(cells[:1])}, is read as the limit."
    return _caution("limits", text, f"{name} ({quoted(cells[:1])})")


def mixed(name: str, words: Sequence[str]) -> Notices:
    text = f"{name} mixes numbers with {quoted(words)}, so it is read as a category."
    fix = Fix("read it as numbers", {"numeric": (name,)})
    return _caution("mixed", text, f"{name} ({quoted(words, 2)})", fix)


def na_as_level(name: str, rows: int, reading: Reading) -> Notices:
    others = tuple(marker for marker in reading.markers if marker != "NA")
    where = f"{name}{reading.places.counted(rows)}"
    text = f"NA in {where} is read as missing, but may be a real level."
    return _caution("NA as a level", text, where, Fix("keep NA as a level", {"na": others}))


def placeholders(name: str, signs: Sequence[str]) -> Notices:
    text = f"The levels of {name} include {quoted(signs)}, which may stand for a missing value."
    return _caution("placeholders", text, f"{name} ({quoted(signs, 2)})", _missing_in(name, signs))


def merged(name: str, levels: Mapping[str, str]) -> Notices:
    pairs = [f"{spelling} as {level}" for spelling, level in sorted(levels.items())]
    text = f"{name} spells levels in several ways. It is read with {listed(pairs, 4)}."
    return _note("spellings", text, f"{name} ({listed(pairs, 1)})")


def kept_apart(name: str, group: Sequence[str]) -> Notices:
    together = Fix("merge them", {"merge": ((name, tuple(group)),)})
    text = f"In {name}, {listed(group)} differ only in case. They look like codes, and stay apart."
    return _note("kept apart", text, f"{name} ({listed(group, 2)})", together)


def doubtful_decimal(name: str, cell: str, value: float, mark: str) -> Notices:
    other = OTHER_MARK[mark]
    text = f"In {name}, {cell} is read as {name_of(value)}, but the file does not prove it."
    fix = Fix(f"take the {other} as the decimal mark", {"decimal": other})
    # One --decimal cannot mend doubts that lean in both directions.
    return _caution(f"doubtful {mark}", text, f"{name} ({cell} as {name_of(value)})", fix)


def lone_decimal_comma(name: str, cell: str, value: float) -> Notices:
    text = f"In {name}, the comma is read as a decimal mark, so {cell} is {name_of(value)}."
    return _note("decimal comma", text, name)


def unit_dropped(name: str, unit: str) -> Notices:
    text = f"{name} is read as numbers, without its unit {quoted([unit])}."
    return _note("unit", text, f"{name} ({quoted([unit])})")


def mixed_units(name: str, examples: Sequence[str]) -> Notices:
    text = f"{name} mixes units, as in {quoted(examples)}. The signs are dropped, not converted."
    return _caution("mixed units", text, f"{name} ({quoted(examples, 2)})")


def doubtful_dates(name: str) -> Notices:
    text = f"The dates in {name} are read month first. Write them as 2024-01-31 to be sure."
    return _caution("doubtful dates", text, name)


def impossible_dates(name: str, rows: Ints, reading: Reading) -> Notices:
    if not len(rows):
        return ()
    where = f"{name} ({reading.places.told(rows)})"
    return _caution(
        "impossible dates", f"What is no possible date in {where} is read as missing.", where
    )


def no_year(name: str, year: int) -> Notices:
    text = f"The dates in {name} seem to have no year, and are read as days of {year}."
    return _caution("no year", text, name)


def durations(name: str) -> Notices:
    text = f"{name} holds lengths of time. They are counted in days: 36:00 is 1.5."
    return _note("durations", text, name)


def shared_labels(name: str, groups: Sequence[Sequence[str]]) -> Notices:
    if not groups:
        return ()
    together = Fix("merge them", {"merge": tuple((name, tuple(group)) for group in groups)})
    levels = listed(level for group in groups for level in group)
    text = f"In {name}, different codes share a label. They stay apart, as {levels}."
    return _caution("shared labels", text, name, together)


def labelled_numbers(name: str, labels: Mapping[float, str]) -> Notices:
    told = listed(f"{name_of(value)} ({label})" for value, label in labels.items())
    text = f"{name} is read as numbers, and that includes the labelled {told}."
    codes = [name_of(value) for value in labels]
    return _caution("labelled numbers", text, f"{name} ({listed(codes)})", _missing_in(name, codes))
