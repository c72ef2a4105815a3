"""Turns bytes into UTF-8 text, for whole files and parts alike."""

import codecs
from collections.abc import Sequence
from typing import NamedTuple

from logit_engine.support.notices import Fix, Notice, Refusal
from logit_engine.table.endings import READABLE

# Unrestricted, the detector takes many short tables for something exotic.
_UNICODE = ("ascii", "utf-8", "utf-8-sig", "utf-16", "utf-16-le", "utf-16-be")
CODE_PAGES = (
    *("cp949", "cp932", "gb18030", "big5"),
    *("cp1250", "cp1251", "cp1252", "cp1253", "cp1254"),
)
CHOOSE_ENCODING = Fix.choose("encoding")


class Encoding(NamedTuple):
    name: str
    notices: tuple[Notice, ...] = ()


def find_encoding(
    name: str, data: bytes, asked: str | None = None, code_pages: Sequence[str] = CODE_PAGES
) -> Encoding:
    if asked:
        return Encoding(codec_name(asked))
    import chardet

    ranked = chardet.detect_all(
        data, ignore_threshold=True, include_encodings=(*_UNICODE, *code_pages), max_bytes=len(data)
    )
    names = [codec_name(each["encoding"]) for each in ranked if each["encoding"]]
    # To chardet, ASCII with a few control characters, such as a log's colours, is binary.
    if not names and not data.isascii():
        raise binary_file(name)
    found, *runners_up = dict.fromkeys(names or ["utf-8"])
    if found == "utf-8" or (found in code_pages and data.isascii()):
        return Encoding("utf-8")
    fixes = [Fix(f"read it as {other}", {"encoding": other}) for other in runners_up[:3]]
    text = f"The text is read as {found}. If it looks garbled, name another encoding."
    return Encoding(found, (Notice(text, fixes=(*fixes, CHOOSE_ENCODING)),))


def binary_file(name: str) -> Refusal:
    return Refusal(f"{name} is a binary file of an unknown kind. Save it as {READABLE}.")


def codec_name(encoding: str) -> str:
    """One name for each encoding, however it was spelled."""
    try:
        "".encode(encoding)  # base64 and the like are codecs, but not of text
    except (LookupError, ValueError):
        text = f"There is no encoding {encoding}. Try utf-8, utf-16, cp949 or cp1252."
        raise Refusal(text, CHOOSE_ENCODING) from None
    name = codecs.lookup(encoding).name
    return "utf-8" if name in ("ascii", "utf-8-sig") else name


def as_utf8(name: str, data: bytes, encoding: str) -> bytes:
    try:
        if encoding != "utf-8":
            data = data.decode(encoding).encode()
        elif not data.isascii():
            data.decode()
    except UnicodeError as why:
        line = data.count(b"\n", 0, getattr(why, "start", 0)) + 1
        text = f"Line {line} of {name} is not {encoding} text. Name its encoding with --encoding."
        raise Refusal(text, CHOOSE_ENCODING) from None
    # Old DOS programs end a file with ctrl+z.
    return data.removeprefix(codecs.BOM_UTF8).rstrip(b"\x1a\0")
