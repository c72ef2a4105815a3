"""Turns the bytes of a text file into UTF-8."""

import codecs

from logit_engine.notices import Notice, Refusal
from logit_engine.table.formats import READABLE

# Unrestricted, the detector takes many short tables for something exotic.
_LIKELY = (
    *("ascii", "utf-8", "utf-8-sig", "utf-16", "utf-16-le", "utf-16-be"),
    *("cp949", "cp1252", "cp932", "cp1251", "cp1250"),
)


def find_encoding(name: str, data: bytes) -> str:
    # ASCII leaves nothing to guess, and loading the detector takes longer than most fits.
    if data.isascii() and b"\0" not in data[:4096]:
        return "utf-8"
    import chardet

    found = chardet.detect(data, include_encodings=_LIKELY, max_bytes=len(data))["encoding"]
    if found is None:
        raise Refusal(f"{name} is a binary file of an unknown kind. Save it as {READABLE}.")
    encoding = codecs.lookup(found).name
    return "utf-8" if encoding in ("ascii", "utf-8-sig") else encoding


def as_utf8(name: str, data: bytes, encoding: str) -> bytes:
    try:
        if codecs.lookup(encoding).name != "utf-8":
            data = data.decode(encoding).encode()
        elif not data.isascii():
            data.decode()
    except LookupError:
        raise Refusal(
            f"There is no encoding {encoding}. Try utf-8, utf-16, cp949 or cp1252."
        ) from None
    except UnicodeError as why:
        line = data.count(b"\n", 0, getattr(why, "start", 0)) + 1
        raise Refusal(
            f"Line {line} of {name} is not {encoding} text. Name its encoding with --encoding."
        ) from None
    # Old DOS programs end a file with ctrl+z.
    return data.removeprefix(codecs.BOM_UTF8).rstrip(b"\x1a\0")


def guess_notices(encoding: str) -> tuple[Notice, ...]:
    if encoding == "utf-8":
        return ()
    return (Notice(f"The text is read as {encoding}. If it looks garbled, set --encoding."),)
