"""The command line's options, derived from the Spec."""

import argparse
import re
from collections.abc import Callable
from functools import partial
from typing import Any, NamedTuple, NoReturn

from logit_engine.spec import syntax
from logit_engine.spec.declared import Topic
from logit_engine.spec.options import DEFAULTS, OPTIONS, Spec, flag
from logit_engine.support.notices import Refusal
from logit_engine.support.wording import listed
from logit_engine.support.writing import expanded
from logit_tui.samples import SAMPLES

_FOR_SCORING = ("threshold", "points")
_THEMES = ("dark", "light", "terminal", "mono")
_OTHER_COMMANDS = """
       logit-tui fit FILE [options]         print a fitted model
       logit-tui predict MODEL.json FILE    score new rows
       logit-tui export MODEL.json OUT.sql  write it as SQL, or as OUT.py"""


class _Help(NamedTuple):
    usage: str
    about: str
    first: str  # the options that a first job needs. The others wait for --help-all
    examples: tuple[str, ...]


_HELP = {
    "": _Help(
        f"[FILE] [options]           explore; with no file, pick one{_OTHER_COMMANDS}",
        "Logistic regression in the terminal, with R's numbers.\n"
        "Every choice can also be made in the explorer, where ? explains the screen.",
        "sample target ascii theme",
        ("--sample weather", "fit --sample clinic --target low --drop weight_g"),
    ),
    "fit": _Help(
        "fit FILE [options]",
        "Fit a model and print it.",
        "sample target event use drop categorical missing where formula report save json",
        (
            "fit --sample clinic --target low --drop weight_g --report low.docx",
            "fit --sample weather --save rain.json",
        ),
    ),
    "predict": _Help(
        "predict MODEL.json FILE [options]",
        "Score each row of a file with a model that fit --save wrote.",
        "output sample threshold evaluate drift report",
        ("predict rain.json --sample weather -o scored.csv",),
    ),
}


class Parser(argparse.ArgumentParser):
    def __init__(self, *arguments: Any, **settings: Any) -> None:
        super().__init__(*arguments, **settings)
        # Otherwise the value in `--na -999,-99` would be taken for an option.
        self._negative_number_matcher = re.compile(r"-[\d.]")

    def error(self, message: str) -> NoReturn:
        from difflib import get_close_matches

        unknown = message.removeprefix("unrecognized arguments: ").split()[0].split("=")[0]
        near = get_close_matches(unknown, self._option_string_actions, 1, 0.75)
        raise Refusal(f"{message}. " + (f"Did you mean {near[0]}?" if near else "See --help-all."))


def parser_for(command: str, everything: bool = False) -> Parser:
    """`command` is fit, predict, or empty for the explorer. `everything` shows all in the help."""
    told = _HELP[command]
    parser = Parser(
        "logit-tui",
        f"logit-tui {told.usage}",
        told.about,
        "examples:" + "".join(f"\n  logit-tui {example}" for example in told.examples),
        formatter_class=lambda prog: argparse.RawDescriptionHelpFormatter(prog, 2, 24),
        allow_abbrev=False,
        add_help=False,
    )
    if command == "predict":
        parser.add_argument("model", nargs="?", type=expanded, help=argparse.SUPPRESS)
    parser.add_argument("file", nargs="?", help=argparse.SUPPRESS)
    declared = _options_of(command)
    if everything:
        groups = {
            topic: parser.add_argument_group(topic) for topic in ("general", *Topic, "output")
        }
        for topic, flags, settings in declared.values():
            groups[topic].add_argument(*flags, **settings)
        return parser
    for name in (*told.first.split(), "help-all"):
        _, flags, settings = declared.pop(f"--{name}")
        parser.add_argument(*flags, **settings)
    for _, flags, settings in declared.values():
        parser.add_argument(*flags, **settings).help = argparse.SUPPRESS
    return parser


def _options_of(command: str) -> dict[str, tuple[str, tuple[str, ...], dict[str, Any]]]:
    """By its long flag, each one's topic, flags and settings."""
    declared = {}

    def add(topic: str, *flags: str, **settings: Any) -> None:
        declared[flags[-1]] = topic, flags, settings

    general = partial(add, "general")
    general("--sample", metavar="NAME", help=", ".join(SAMPLES))
    for name, option in OPTIONS.items():
        if command == "predict" and option.topic is not Topic.READING and name not in _FOR_SCORING:
            continue
        default = DEFAULTS[name]
        text = (option.help + (f" ({default})" if default else "")).replace("%", "%%")
        if option.syntax is syntax.FLAG:
            add(option.topic, flag(name), action="append_const", const=True, help=text)
        else:
            add(option.topic, flag(name), action="append", metavar=option.syntax.metavar, help=text)
    if command:
        general("--cluster", metavar="local|ADDRESS", help="work on Dask, beyond memory")
        _add_outputs(partial(add, "output"), command)
    else:
        general("--theme", choices=_THEMES, metavar="NAME", help=listed(_THEMES, last="or"))
    general("--ascii", action="store_true", help="draw with plain ASCII")
    general("--version", action="store_true", help="show the version")
    general("-h", "--help", action="help", help="show the options that a first job needs")
    general("--help-all", action="store_true", help="show every option")
    return declared


def _add_outputs(add: Callable[..., None], command: str) -> None:
    if command == "predict":
        add("-o", "--output", type=expanded, metavar="OUT.csv", help="in place of standard output")
        add("--drift", action="store_true", help="each variable's PSI, with no need of an outcome")
        add("--evaluate", action="store_true", help="judge the model by the file's outcome")
        add("--json", action="store_true", help="the same, or the drift, as JSON")
        report = "judge the model, and write that as .html, .docx, .md or .json"
        add("--report", type=expanded, action="append", default=[], metavar="OUT", help=report)
        return
    add("--json", action="store_true", help="print JSON in place of the summary")
    add("--save", type=expanded, metavar="MODEL.json", help="save the model, for predict")
    add(
        "--report",
        type=expanded,
        action="append",
        default=[],
        metavar="OUT",
        help="write .html, .docx or .md (report), .csv (coefficients), .R (script and rows), "
        ".sql or .py (the model, for scoring)",
    )


def spec_from(arguments: argparse.Namespace) -> Spec:
    spec = Spec()
    for name in OPTIONS:
        for value in getattr(arguments, name, None) or ():
            spec = spec.mended({name: getattr(Spec().but(**{name: value}), name)})
    return spec
