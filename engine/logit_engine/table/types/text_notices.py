"""Which notices a column of text calls for. `unread` marks the texts that gave no value."""

import re

from logit_engine.support.arrays import Mask
from logit_engine.table.buffers import matching
from logit_engine.table.types import column_notices, dates, spellings
from logit_engine.table.types.column_notices import Notices
from logit_engine.table.types.vocabulary import Vocabulary

_UNIT = "[%$€£¥₩₹₽₺]"


def about_numbers(name: str, words: Vocabulary, unread: Mask) -> Notices:
    found: Notices = ()
    if (strays := words.no_numbers & unread).any():
        rows = words.positions_of(strays)
        found += column_notices.strays(name, words.listing(strays), rows, words.reading)
    if words.limits.any():
        found += column_notices.limits(name, words.listing(words.limits))
    if words.holds_durations:
        return found + column_notices.durations(name)
    if words.is_bare:
        return found
    if words.unit:
        found += column_notices.unit_dropped(name, words.unit)
    return found + _about_the_decimal_mark(name, words) + _about_mixed_units(name, words)


def _about_the_decimal_mark(name: str, words: Vocabulary) -> Notices:
    if words.doubtful.any():
        cell, value = words.listing(words.doubtful)[0], words.values[words.doubtful][0]
        return column_notices.doubtful_decimal(name, cell, value, words.mark)
    commas = matching(words.present, ",") & ~words.no_numbers
    if words.mark == "comma" and words.reading.usual_decimal == "point" and commas.any():
        cell, value = words.listing(commas)[0], words.values[commas][0]
        return column_notices.lone_decimal_comma(name, cell, value)
    return ()


def _about_mixed_units(name: str, words: Vocabulary) -> Notices:
    signed = matching(words.present, _UNIT) & ~words.no_numbers
    units = {"".join(re.findall(_UNIT, cell)): cell for cell in words.listing(signed)}
    if "%" in units:
        fractions = words.listing(~signed & (words.values > 0) & (words.values < 1))
        units |= {"": fractions[0]} if fractions else {}
    return column_notices.mixed_units(name, list(units.values())) if len(units) > 1 else ()


def about_dates(name: str, words: Vocabulary, unread: Mask) -> Notices:
    found: Notices = ()
    if dates.day_comes_first(words.present) is None:
        found += column_notices.doubtful_dates(name)
    if dates.lack_a_year(words.present):
        found += column_notices.no_year(name, dates.SOME_LEAP_YEAR)
    if (impossible := words.filled & ~words.placeholders & unread).any():
        rows = words.positions_of(impossible)
        found += column_notices.impossible_dates(name, rows, words.reading)
    return found


def about_levels(name: str, words: Vocabulary) -> Notices:
    found: Notices = ()
    reading, groups = words.reading, spellings.case_groups(words.spelling_counts)
    na_means_missing = reading.na_among_numbers and not reading.quotes_na
    could_be_level = not (
        na_means_missing or words.has_codes or groups.keys() <= {*spellings.TRUTH}
    )
    if reading.na is None and words.na_rows and could_be_level:
        found += column_notices.na_as_level(name, words.na_rows, reading)
    if reading.na is None and words.placeholders.any() and "+" not in groups:
        found += column_notices.placeholders(name, words.listing(words.placeholders))
    if words.merges:
        found += column_notices.merged(name, words.merges)
    apart = (g for g in groups.values() if len(g) > 1 and not words.merges.keys() & g)
    if alike := next(apart, None):
        found += column_notices.kept_apart(name, sorted(alike))
    return found


def about_numbers_among_words(name: str, words: Vocabulary) -> Notices:
    others = words.no_numbers | words.limits
    if words.rows_of(words.filled & ~others) > words.rows_of(others) > 0 and not words.has_codes:
        return column_notices.mixed(name, words.listing(others))
    return ()
