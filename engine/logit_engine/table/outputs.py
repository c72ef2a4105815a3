"""Settles what a command writes against what it reads: which files, and who may open them.

An input is a file, a folder or a glob of parts, or `-`. A DataFrame or a URL has no file.
"""

import os
import stat
import sys
from collections.abc import Iterable, Sequence
from contextlib import suppress
from fnmatch import fnmatch
from pathlib import Path

from logit_engine.support.notices import Refusal
from logit_engine.support.urls import is_url
from logit_engine.support.writing import ANYONE, OWNER, expanded, is_stream, refusing_to_write
from logit_engine.table import endings
from logit_engine.table.parts.files import files_of, is_parts

_STANDARD_INPUT, _STANDARD_OUTPUT = 0, 1


def check_outputs(
    outputs: Sequence[Path],
    inputs: Iterable[object],
    unnamed: Iterable[Path] = (),
    prints: bool = False,
) -> None:
    """Refuses, before any work, outputs that cannot be written or by which a file would be lost.

    `unnamed` are those among them that would replace a file whose name the user never gave.
    If the command `prints`, the file behind standard output is an output too.
    """
    sources = input_paths(inputs)
    read = {_identity(file) for source in sources for file in _files_in(source)} - {None}
    printed = _identity(_STANDARD_OUTPUT) if prints else None
    if printed in read:
        raise Refusal("Standard output goes to an input, which is never written to. Redirect it.")
    written: set[object] = {printed}
    for path in outputs:
        with refusing_to_write(path):
            if is_stream(path):
                continue
            if path.is_dir():
                raise Refusal(f"{path} is a folder. Give a file's name.")
            if (identity := _identity(path) or os.path.realpath(path)) in read:
                raise Refusal(f"{path} is an input, and is never written to. Choose another name.")
            if identity in written:
                raise Refusal(f"{path} is named for two outputs. Give each a name of its own.")
            written.add(identity)
            _check_place(path, path, sources)
    for path in unnamed:
        raise Refusal(
            f"{path} would be replaced too, and is not as an earlier export left it. "
            "Move it away, or choose another name."
        )


def check_output_folder(folder: Path, inputs: Iterable[object]) -> None:
    """The same for a folder that is to hold CSV parts."""
    with refusing_to_write(folder):
        if folder.exists() and (not folder.is_dir() or any(folder.iterdir())):
            raise Refusal(f"{folder} exists. With --cluster, -o names a new or empty folder.")
        _check_place(folder, folder / "part-00000.csv", input_paths(inputs))


def most_open(output: Path, inputs: Iterable[object]) -> int:
    """The permissions that `output` may have at most, if it holds rows of these inputs.

    Rows that come from no file, as from a pipe or a server, are the owner's alone.
    """
    inputs = list(inputs)
    files = [file for source in input_paths(inputs) for file in _files_in(source)]
    if not hasattr(os, "getegid"):  # Windows, where a file takes the rights of its folder
        return ANYONE
    above = Path(os.path.realpath(output)).parents
    allowed = ANYONE if files and not any(map(is_url, inputs)) else OWNER
    try:
        place = above[0].stat()
        inherits = place.st_mode & stat.S_ISGID or sys.platform == "darwin"
        group = place.st_gid if inherits else os.getegid()
        # A closed folder guards its files, but not a copy that is put outside it.
        homes = {file.resolve().parent for file in files if isinstance(file, Path)}
        folders = {each for folder in homes for each in (folder, *folder.parents)}
        for guard in (*files, *folders.difference(above)):
            allowed &= _admitted(os.stat(guard), group)  # noqa: PTH116
    except OSError:
        return OWNER
    return allowed


def input_paths(inputs: Iterable[object]) -> tuple[str, ...]:
    """Those that are paths, written so that they hold in any working folder."""
    typed = (os.fsdecode(each) for each in inputs if isinstance(each, str | os.PathLike))
    paths = (each for each in typed if not is_url(each))
    return tuple(each if each == "-" else str(expanded(each).absolute()) for each in paths)


def _check_place(path: Path, file: Path, sources: Sequence[str]) -> None:
    """`file` is `path` itself, or one that will be in it."""
    folder = Path(os.path.realpath(path)).parent
    if not folder.is_dir():
        raise Refusal(f"There is no folder {folder}. Create it, or write elsewhere.")
    # The mode counts too, since root may write to anything.
    if path.exists() and not (path.stat().st_mode & stat.S_IWUSR and os.access(path, os.W_OK)):
        raise Refusal(f"{path} is read-only. Choose another name, or make it writable.")
    if not os.access(folder, os.W_OK | os.X_OK):
        raise Refusal(f"{path} could not be written: its folder is read-only. Write elsewhere.")
    for source in filter(is_parts, sources):
        if _is_among(Path(os.path.realpath(file)), Path(source)):
            raise Refusal(f"{path} would be among the parts of {source}. Choose another folder.")


def _is_among(file: Path, parts: Path) -> bool:
    """Whether the folder or glob would take in a file that is not there yet."""

    def matches(names: tuple[str, ...], pattern: tuple[str, ...]) -> bool:
        if not pattern:  # A folder stands for the tables in it.
            return not names or file.suffix.lower() in endings.SUFFIXES
        if pattern[0] == "**":
            return any(matches(names[depth:], pattern[1:]) for depth in range(len(names) + 1))
        return bool(names) and fnmatch(names[0], pattern[0]) and matches(names[1:], pattern[1:])

    root = next(each for each in (parts, *parts.parents) if each.is_dir())
    if not file.is_relative_to(root.resolve()):
        return False
    names = file.relative_to(root.resolve()).parts
    is_passed_over = any(name.startswith((".", "_")) for name in names)
    return not is_passed_over and matches(names, parts.relative_to(root).parts)


def _files_in(source: str) -> Sequence[Path | int]:
    if source == "-":
        return [_STANDARD_INPUT]
    if is_parts(source):
        with suppress(Refusal):  # for the reader to explain
            return [file.path for file in files_of(source)]
    return [Path(source)]


def _identity(file: Path | int) -> tuple[int, int] | None:
    """Of a regular file: the same by whichever link or spelling it is reached."""
    try:
        found = os.stat(file)  # noqa: PTH116
    except OSError:
        return None
    return (found.st_dev, found.st_ino) if stat.S_ISREG(found.st_mode) else None


def _admitted(guard: os.stat_result, group: int) -> int:
    """All rights for each class of user whom a file lets read, or a folder lets pass."""
    if not (stat.S_ISREG(guard.st_mode) or stat.S_ISDIR(guard.st_mode)):
        return OWNER
    right = stat.S_IXOTH if stat.S_ISDIR(guard.st_mode) else stat.S_IROTH
    members, others = bool(guard.st_mode & right << 3), bool(guard.st_mode & right)
    if guard.st_gid != group:
        members = others = members and others
    return OWNER | members * stat.S_IRWXG | others * stat.S_IRWXO
