"""Writing files so that nothing is lost."""

import os
import stat
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from pathlib import Path
from typing import BinaryIO

from logit_engine.support.notices import Refusal


def check_output(path: Path, *inputs: object) -> None:
    """Refuses, before any work, an output that cannot be written or that is one of the inputs."""
    if path.is_dir():
        raise Refusal(f"{path} is a folder. Give a file's name.")
    if not path.parent.is_dir():
        raise Refusal(f"There is no folder {path.parent}. Create it, or write elsewhere.")
    for source in inputs:
        if isinstance(source, str | os.PathLike) and _same_file(path, source):
            raise Refusal(f"{path} is an input, and is never written to. Choose another name.")


def _same_file(path: Path, source: "str | os.PathLike[str]") -> bool:
    try:
        return os.path.samestat(path.stat(), os.fstat(0) if source == "-" else Path(source).stat())
    except OSError:
        return False


@contextmanager
def replacing(path: Path, private: bool = False) -> Iterator[BinaryIO]:
    """A file that takes the place of `path` once it is whole. Until then the old one stays."""
    try:
        if path.exists() and not path.is_file():  # a pipe or a device cannot be replaced
            with path.open("wb") as stream:
                yield stream
        else:
            with _draft_of(path.resolve(), private) as draft:
                yield draft
    except OSError as error:
        raise Refusal(f"{path} could not be written: {error.strerror or error}.") from None


@contextmanager
def _draft_of(path: Path, private: bool) -> Iterator[BinaryIO]:
    draft = path.with_name(f".{path.name[:40]}.{os.urandom(4).hex()}.part")
    mode = 0o600 if private else 0o666
    try:
        with open(draft, "xb", opener=lambda name, flags: os.open(name, flags, mode)) as file:
            if path.exists() and not private:
                draft.chmod(stat.S_IMODE(path.stat().st_mode))
            yield file
            file.flush()
            os.fsync(file.fileno())
        draft.replace(path)
    finally:
        with suppress(OSError):
            draft.unlink()


def write_text(path: Path, text: str, private: bool = False) -> None:
    with replacing(path, private) as file:
        file.write(text.encode(errors="replace"))
