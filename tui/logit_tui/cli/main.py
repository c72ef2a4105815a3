"""The entry point. It imports little until it knows which command to run."""

import os
import sys
from importlib import import_module

from logit_engine.spec.options import with_test_database
from logit_engine.support.notices import Refusal
from logit_engine.support.urls import without_password, word_without_password
from logit_tui.cli.hurry import making_lasting_objects, quick_ending
from logit_tui.cli.options import parser_for, spec_from
from logit_tui.samples import source_from


def main(words: list[str] | None = None) -> int:
    """Without `words` it is the process's own command, and its result is the exit status."""
    if words is not None:
        return _status_of(words)
    end_with = quick_ending()
    return end_with(_status_of(sys.argv[1:]))


def _status_of(words: list[str]) -> int:
    can_print = sys.stdout is not None
    _open_closed_streams()
    try:
        _run(words, can_print)
        sys.stdout.flush()
    except KeyboardInterrupt:
        return 130
    except (Refusal, MemoryError, OSError) as error:
        from logit_tui.cli.streams import silence, tell

        if isinstance(error, OSError):
            silence(sys.stdout)
        if isinstance(error, BrokenPipeError):
            return 141
        reason = "Memory ran out. Try --cluster." if isinstance(error, MemoryError) else error
        tell(f"logit-tui: {reason}")
        return 2
    return 0


def _open_closed_streams() -> None:
    """Otherwise the next file to be opened would take a stream's number, and its text."""
    for name, mode in (("stdin", "r"), ("stdout", "w"), ("stderr", "w")):
        if getattr(sys, name) is None:
            null = os.open(os.devnull, os.O_RDWR)
            os.set_inheritable(null, True)
            setattr(sys, name, os.fdopen(null, mode, errors="replace"))


def _run(words: list[str], can_print: bool) -> None:
    command = words[0] if words and words[0] in ("fit", "predict") else ""
    words = [own for word in words for own in word_without_password(word)]
    if words[:1] == ["export"]:
        from logit_tui.cli.export import export

        return export(words[1:])
    arguments = parser_for(command).parse_intermixed_args(words[bool(command) :])
    if arguments.help_all:
        return parser_for(command, everything=True).print_help()
    if arguments.version:
        from importlib.metadata import version

        return print(f"logit-tui {version('logit-tui')}")
    # The engine runs its own threads, and idle BLAS threads would spin beside them.
    os.environ.setdefault("OPENBLAS_NUM_THREADS", "1")
    file = without_password(arguments.file)
    spec, source = spec_from(arguments), source_from(file, arguments.sample)
    if command != "predict":
        spec = with_test_database(spec, source)
    if not command:
        from logit_tui.cli.launch import explore

        explore(source, spec, arguments.ascii, arguments.theme)
    if source is None:
        raise Refusal(f"{command} needs a file, or --sample NAME. See logit-tui {command} --help.")
    if not (can_print or any(vars(arguments).get(name) for name in ("save", "report", "output"))):
        raise Refusal("Standard output is closed, and no file is named. Redirect it to one.")
    with making_lasting_objects():
        # These do the most work, which is slower at the foot of a long chain of imports: there
        # Python maps and unmaps a block of its stack for call after call.
        import_module("numpy")
        import_module("logit_engine.table.read")
        run = getattr(import_module(f"logit_tui.cli.{command}"), command)
    run(source, spec, arguments)
