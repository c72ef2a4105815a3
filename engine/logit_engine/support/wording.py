"""Small pieces of English for notices and refusals."""

from collections.abc import Iterable


def listed(items: Iterable[object], most: int = 6, last: str = "and") -> str:
    """'a, b and c', cut short with a count after `most` items."""
    words = [str(item) for item in items]
    if len(words) > most + 1:
        words = [*words[:most], f"{len(words) - most:,} more"]
    return f"{', '.join(words[:-1])} {last} {words[-1]}" if len(words) > 1 else "".join(words)


def counted(count: float, noun: str, plural: str = "") -> str:
    """'1 row', '1,200 rows'."""
    return f"{count:,.0f} {noun if count == 1 else plural or noun + 's'}"


def upper_first(text: str) -> str:
    """With a capital first letter. Unlike `str.capitalize`, it leaves the others as they are."""
    return text[:1].upper() + text[1:]
