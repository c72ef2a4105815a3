"""The entry point. It imports little until it knows which command to run."""

import os
import sys

from logit_engine.support.notices import Refusal
from logit_tui.cli.options import parser_for, spec_from
from logit_tui.samples import source_from


def main(words: list[str] | None = None) -> int:
    try:
        _run(sys.argv[1:] if words is None else words)
        sys.stdout.flush()
    except (Refusal, MemoryError) as refusal:
        from logit_tui.drawing.text import printable

        reason = str(refusal) if isinstance(refusal, Refusal) else "Memory ran out. Try --cluster."
        print(f"logit-tui: {printable(reason)}", file=sys.stderr)
        return 2
    except KeyboardInterrupt:
        return 130
    except OSError as error:
        # Python would complain at exit if it flushed to the broken output again.
        os.dup2(os.open(os.devnull, os.O_WRONLY), sys.stdout.fileno())
        if isinstance(error, BrokenPipeError):
            return 141
        print(f"logit-tui: {error}", file=sys.stderr)
        return 2
    return 0


def _run(words: list[str]) -> None:
    command = words[0] if words and words[0] in ("fit", "predict") else ""
    arguments = parser_for(command).parse_intermixed_args(words[bool(command) :])
    if arguments.help_all:
        return parser_for(command or "fit", everything=True).print_help()
    if arguments.version:
        from importlib.metadata import version

        return print(f"logit-tui {version('logit-tui')}")
    # The engine runs its own threads, and idle BLAS threads would spin beside them.
    os.environ.setdefault("OPENBLAS_NUM_THREADS", "1")
    spec, source = spec_from(arguments), source_from(arguments.file, arguments.sample)
    if not command:
        from logit_tui.cli.launch import explore

        explore(source, spec, arguments.ascii, arguments.theme)
    if source is None:
        raise Refusal(f"{command} needs a file, or --sample NAME. See logit-tui {command} --help.")
    if command == "fit":
        from logit_tui.cli.fit import fit

        return fit(source, spec, arguments)
    from logit_tui.cli.predict import predict

    return predict(source, spec, arguments)
