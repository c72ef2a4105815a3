"""A script names the checksum of its rows, by which a later export knows them for its own."""

import hashlib
from pathlib import Path

_LONGEST_SCRIPT = 2**22


def checksum_remark(rows: bytes) -> str:
    return f"SHA-256 of the rows: {hashlib.sha256(rows).hexdigest()}"


def belong_together(script: Path, rows: Path) -> bool:
    """Whether `rows` is, byte for byte, what was exported with `script`."""
    if not (script.is_file() and rows.is_file()):
        return False
    try:
        with script.open("rb") as text, rows.open("rb") as cells:
            checksum = hashlib.file_digest(cells, "sha256").hexdigest()
            return checksum.encode() in text.read(_LONGEST_SCRIPT)
    except OSError:
        return False
