"""The command line's options, derived from the Spec."""

import argparse
import re
from typing import Any, NoReturn

from logit_engine.spec import syntax
from logit_engine.spec.declared import Topic
from logit_engine.spec.options import DEFAULTS, OPTIONS, Spec, flag
from logit_engine.support.notices import Refusal
from logit_engine.support.writing import expanded
from logit_tui.samples import SAMPLES

_COMMON = (
    "where",
    "derive",
    "formula",
    "target",
    "event",
    "use",
    "drop",
    "categorical",
    "missing",
    "test_size",
    "threshold",
)
_FOR_SCORING = ("threshold", "points")
_USAGE = """logit-tui [FILE] [options]             explore; with no file, pick one
       logit-tui fit FILE [options]           print a fitted model
       logit-tui predict MODEL.json FILE      score new rows
       logit-tui export MODEL.json OUT.sql    write it as SQL, or as OUT.py"""
_EXAMPLES = """examples:
  logit-tui --sample weather
  logit-tui fit --sample clinic --target low --drop weight_g --show odds
  logit-tui fit --sample weather --threshold youden --save rain.json
  logit-tui predict rain.json --sample weather -o scored.csv"""


class Parser(argparse.ArgumentParser):
    def __init__(self, *arguments: Any, **settings: Any) -> None:
        super().__init__(*arguments, **settings)
        # Otherwise the value in `--na -999,-99` would be taken for an option.
        self._negative_number_matcher = re.compile(r"-[\d.]")

    def error(self, message: str) -> NoReturn:
        from difflib import get_close_matches

        unknown = message.removeprefix("unrecognized arguments: ").split()[0].split("=")[0]
        near = get_close_matches(unknown, self._option_string_actions, 1, 0.75)
        raise Refusal(f"{message}. " + (f"Did you mean {near[0]}?" if near else "See --help."))


def parser_for(command: str, everything: bool = False) -> Parser:
    """`command` is fit, predict, or empty for the explorer. `everything` shows all in the help."""
    parser = Parser(
        "logit-tui",
        _USAGE,
        "Logistic regression in the terminal, with R's numbers.",
        _EXAMPLES,
        formatter_class=lambda prog: argparse.RawDescriptionHelpFormatter(prog, 2, 28),
        allow_abbrev=False,
    )
    parser.add_argument("--help-all", action="store_true", help="show every option")
    parser.add_argument("--version", action="store_true", help="show the version")
    if command == "predict":
        parser.add_argument("model", nargs="?", type=expanded, help=argparse.SUPPRESS)
    parser.add_argument("file", nargs="?", help=argparse.SUPPRESS)
    parser.add_argument("--sample", metavar="NAME", help=", ".join(SAMPLES))
    parser.add_argument("--ascii", action="store_true", help="draw with plain ASCII")
    if command:
        _add_outputs(parser, command)
    else:
        parser.add_argument(
            "--theme",
            choices=("dark", "light", "terminal", "mono"),
            metavar="NAME",
            help="dark, light, terminal or mono",
        )
    groups = {topic: parser.add_argument_group(topic) for topic in Topic}
    for name, option in OPTIONS.items():
        if command == "predict" and option.topic is not Topic.READING and name not in _FOR_SCORING:
            continue
        default = DEFAULTS[name]
        text = option.help + (f" ({default})" if default else "")
        shown = everything or name in _COMMON or command == "predict"
        text = text.replace("%", "%%") if shown else argparse.SUPPRESS
        add = groups[option.topic].add_argument
        if option.syntax is syntax.FLAG:
            add(flag(name), action="append_const", const=True, help=text)
        else:
            add(flag(name), action="append", metavar=option.syntax.metavar, help=text)
    return parser


def _add_outputs(parser: Parser, command: str) -> None:
    parser.add_argument("--cluster", metavar="local|ADDRESS", help="work on Dask, beyond memory")
    add = parser.add_argument_group("output").add_argument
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
