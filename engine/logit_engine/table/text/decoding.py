"""Turns the bytes of a text file into UTF-8."""

import codecs
import io
from itertools import islice

from logit_engine.support.notices import Fix, Notice, Refusal
from logit_engine.table.endings import READABLE

# Unrestricted, the detector takes many short tables for something exotic.
_LIKELY = (
    *("ascii", "utf-8", "utf-8-sig", "utf-16", "utf-16-le", "utf-16-be"),
    *("cp949", "cp1252", "cp932", "cp1251", "cp1250"),
)
_NOT_WORDS = bytes.maketrans(b',;"0123456789', b" " * 13)
_BLOCK, _MOST_BYTES = 2**16, 2**19


def find_encoding(name: str, data: bytes) -> str:
    # ASCII leaves nothing to guess, and loading the detector takes longer than most fits.
    if data.isascii() and b"\0" not in data[:4096]:
        return "utf-8"
    import chardet

    words = _distinct_words(data)
    found = chardet.detect(words, include_encodings=_LIKELY, max_bytes=len(words))["encoding"]
    if found is None:
        raise Refusal(f"{name} is a binary file of an unknown kind. Save it as {READABLE}.")
    encoding = codecs.lookup(found).name
    return "utf-8" if encoding in ("ascii", "utf-8-sig") else encoding


def _distinct_words(data: bytes) -> bytes:
    """The detector expects prose. One word repeated in a thousand rows misleads it."""
    if b"\0" in data[:4096]:
        return data[:_MOST_BYTES]  # UTF-16 cannot be cut at single bytes
    stream = io.BytesIO(data)
    blocks = iter(lambda: stream.read(_BLOCK) + stream.readline(), b"")
    telling = islice((block for block in blocks if not block.isascii()), _MOST_BYTES // _BLOCK)
    return b" ".join(dict.fromkeys(b"".join(telling).translate(_NOT_WORDS).split()))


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
    others = [] if encoding.startswith("utf") else [o for o in ("cp949", "cp1252") if o != encoding]
    fixes = tuple(Fix(f"read it as {other}", {"encoding": other}) for other in others)
    text = f"The text is read as {encoding}. If it looks garbled, name another encoding."
    return (Notice(text, fixes=fixes),)
