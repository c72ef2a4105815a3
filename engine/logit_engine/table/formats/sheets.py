"""Choosing among the tables of one file: a workbook's sheets, or the like in SAS or SQL."""

from logit_engine.support.notices import Fix, Notice, Refusal
from logit_engine.support.wording import listed
from logit_engine.table import names

CHOOSE_SHEET = Fix.choose("sheet")


def named(
    asked: str | None, titles: tuple[str, ...], what: str, fix: Fix = CHOOSE_SHEET
) -> str | None:
    """`asked` is a name, or a position counted from 1."""
    if asked is None:
        return None
    if asked.isdecimal() and asked not in titles and 0 < int(asked) <= len(titles):
        return titles[int(asked) - 1]
    try:
        return names.find(asked, titles, what)
    except Refusal as refusal:
        raise Refusal(str(refusal), fix) from None


def others_told(chosen: str, titles: tuple[str, ...], what: str) -> tuple[Notice, ...]:
    if not (others := listed((title for title in titles if title != chosen), last="or")):
        return ()
    return (Notice(f"This is the {what} {chosen}. --sheet opens {others}.", fixes=(CHOOSE_SHEET,)),)
