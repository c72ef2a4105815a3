"""Users' text and numbers, written so that R reads them as nothing else."""

from collections.abc import Container, Iterable

_RESERVED = {
    *("if", "else", "repeat", "while", "function", "for", "in", "next", "break"),
    *("TRUE", "FALSE", "NULL", "Inf", "NaN"),
    *("NA", "NA_integer_", "NA_real_", "NA_complex_", "NA_character_"),
}
_LONGEST_NAME = 60


def literal(value: str | float) -> str:
    if isinstance(value, str):
        return '"' + "".join(map(_in_string, value)) + '"'
    return repr(float(value)).removesuffix(".0")


def _in_string(character: str) -> str:
    if character.isprintable():
        return "\\" + character if character in '\\"' else character
    code = ord(character)
    is_unwritable = code == 0 or 0xD800 <= code <= 0xDFFF
    return f"\\U{{{0xFFFD if is_unwritable else code:x}}}"


def vector(values: Iterable[str | float]) -> str:
    return f"c({', '.join(map(literal, values))})"


def new_name(text: str, taken: Container[str]) -> str:
    """A name that needs no backticks, which some of R's model functions mishandle."""
    spaced = "".join(c if c.isalpha() or c in "0123456789._" else " " for c in text)
    stem = "_".join(spaced.split())[:_LONGEST_NAME]
    if not stem[:1].isalpha():
        stem = f"x{stem}"
    name, number = stem, 1
    while name in taken or name in _RESERVED:
        number += 1
        name = f"{stem}_{number}"
    return name
