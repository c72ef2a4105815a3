"""Writing files so that nothing is lost. `table/outputs.py` settles what may be written."""

import os
import stat
from collections.abc import Collection, Iterator
from contextlib import contextmanager
from functools import partial
from pathlib import Path
from typing import BinaryIO

from logit_engine.support.leftovers import temporary
from logit_engine.support.notices import Refusal
from logit_engine.support.wording import listed

ANYONE, OWNER = 0o777, 0o700  # the most that a file's permissions may allow


@contextmanager
def replacing(path: Path, most_open: int = ANYONE) -> Iterator[BinaryIO]:
    """A file that takes the place of `path` once it is whole. Until then the old one stays."""
    with refusing_to_write(path):
        if is_stream(path):
            with path.open("wb") as stream:
                yield stream
            return
        final = Path(os.path.realpath(path))
        draft, opener = _draft_of(final), partial(os.open, mode=_mode_of(final, 0o666) & most_open)
        with temporary(draft, lambda new: open(new, "xb", opener=opener)) as file:
            with file:
                _keep_mode(final, draft, most_open)
                yield file
                file.flush()
                os.fsync(file.fileno())
            draft.replace(final)


@contextmanager
def new_folder(path: Path, most_open: int = ANYONE) -> Iterator[Path]:
    """A folder that appears at `path` once it is whole."""
    final = Path(os.path.realpath(path))
    draft = _draft_of(final)

    def create(folder: Path) -> None:
        with refusing_to_write(path):
            folder.mkdir(_mode_of(final, 0o777) & most_open)
            _keep_mode(final, folder, most_open)

    with temporary(draft, create):
        yield draft
        with refusing_to_write(path):
            # A process that was killed may have left a draft of its own.
            for unfinished in draft.glob(".*"):
                unfinished.unlink()
            draft.replace(final)


def write_text(path: Path, text: str, private: bool = False) -> None:
    with replacing(path, OWNER if private else ANYONE) as file:
        file.write(text.encode(errors="replace"))


def expanded(path: "str | os.PathLike[str]") -> Path:
    """With `~` spelled out. Unlike `Path.expanduser`, it leaves a name such as `~$a.csv` alone."""
    return Path(os.path.expanduser(path))  # noqa: PTH111


def is_stream(path: Path) -> bool:
    """A pipe or a device, which is written to and not replaced."""
    return path.exists() and not path.is_file() and not path.is_dir()


@contextmanager
def refusing_to_write(path: Path) -> Iterator[None]:
    try:
        yield
    except OSError as error:
        raise Refusal(f"{path} could not be written: {error.strerror or error}.") from None


def _draft_of(path: Path) -> Path:
    return path.with_name(f".{path.name[:40]}.{os.urandom(4).hex()}.part")


def _mode_of(path: Path, if_new: int) -> int:
    return stat.S_IMODE(path.stat().st_mode) if path.exists() else if_new


def _keep_mode(old: Path, draft: Path, most_open: int) -> None:
    """The umask is for new files only."""
    if old.exists():
        draft.chmod(_mode_of(old, 0) & (most_open | stat.S_ISGID))


def ending_of(path: Path, known: Collection[str], purpose: str = "what to write") -> str:
    """In lower case. One that is not `known` is refused."""
    if (ending := path.suffix.lower()) not in map(str.lower, known):
        raise Refusal(
            f"{path.name} must end in {listed(known, len(known), 'or')}, to tell {purpose}."
        )
    return ending
