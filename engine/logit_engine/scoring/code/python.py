"""The steps as a Python module that needs only the standard library."""

import ast
import inspect
import json
import re
from collections.abc import Sequence
from typing import ClassVar

from logit_engine.scoring.code import runtime
from logit_engine.scoring.code.nodes import (
    NO_NUMBER,
    NO_TEXT,
    Apply,
    Case,
    Cell,
    Literal,
    Lookup,
    Node,
    Value,
    is_text,
)
from logit_engine.scoring.code.outputs import Script, script_of
from logit_engine.scoring.code.program import Output, Step
from logit_engine.scoring.code.writer import (
    AND,
    CHOICE,
    OR,
    SUM,
    TEST,
    WHOLE,
    WIDTH,
    Text,
    Writer,
    indented,
    remark_lines,
)
from logit_engine.scoring.predictor import Predictor
from logit_engine.table.types.numerals import name_of

_OF_MATH = {name: name for name in ("exp", "sqrt", "log", "log10", "log2", "log1p", "floor")}
_OF_MATH |= {"power": "pow", "ceiling": "ceil"}
_HEAD = '''"""A model from logit-tui. It needs only the standard library of Python 3.11 or later.

A row is a dict of Python values, or of strings as csv.DictReader gives them. The result is None
where the row cannot be scored.
"""'''


def python_of(predictor: Predictor) -> str:
    script = script_of(predictor)
    writer, named = _Python(), dict[str, list[Output]]()
    for output in script.outputs:
        named.setdefault(output.name if output.level is None else "probability", []).append(output)
    functions = [writer.function(script, name, outputs) for name, outputs in named.items()]
    constants = {"BLANKS": script.blanks, "MARKERS": script.markers}
    own = {name: f"{name} = {writer.members(values)}" for name, values in constants.items()}
    imports, helpers = _helpers("\n\n".join(functions), own)
    about = "\n".join(remark_lines(" ".join(script.about), "#"))
    head = "\n\n".join([_HEAD, "\n".join(imports), about])
    tail = "# How cells are read, and arithmetic in which NA is a missing number.\n\n"
    parts = [*functions, *writer.tables.values(), tail + helpers[0], *helpers[1:]]
    return "\n\n\n".join([head, *parts]) + "\n"


class _Python(Writer):
    WORDS: ClassVar[dict[str, str]] = {"plain_exp": "math.exp", "tanh": "math.tanh"}

    def __init__(self) -> None:
        self.tables: dict[str, str] = {}
        self._step = ""

    def function(self, script: Script, name: str, outputs: list[Output]) -> str:
        steps = script.program.leading_to([output.value for output in outputs])
        cells = [self._statement(step) for step in steps if isinstance(step.value, Cell)]
        lines = [self._statement(step) for step in steps if not isinstance(step.value, Cell)]
        if cells:
            guard = ["try:", indented("\n".join(cells), 4), "except Unreadable:", "    return None"]
            lines = [*guard, "", *lines]
        if (only := outputs[0]).level is None:
            lines.append(self._statement(Step("value", only.value)))
            whole = "None if missing(value) else int(value)"
            lines.append(f"return {whole if only.is_whole else 'result(value)'}")
        else:
            values = ((self.literal(own.level), self.text(own.value)) for own in outputs)
            lines += ["shares = {", *(indented(f"{a}: {b},", 4) for a, b in values), "}"]
            lines.append("return None if missing(sum(shares.values())) else shares")
        return f"def {name}(row):\n" + indented("\n".join(lines), 4)

    def _statement(self, step: Step) -> str:
        self._step = step.name
        text = self.text(step.value)
        if "\n" in text:
            text = f"(\n{indented(text, 4)}\n)"
        return "\n".join([*remark_lines(step.remark, "#", WIDTH - 4), f"{step.name} = {text}"])

    def literal(self, value: Value) -> str:
        if isinstance(value, str):
            return json.dumps(value, ensure_ascii=False) if value.isprintable() else repr(value)
        return "None" if value is None else name_of(value) or "NA"

    def members(self, values: Sequence[Value]) -> str:
        texts = list(map(self.literal, values))
        if len(line := ", ".join(texts)) < WIDTH - 20:
            return f"({line}{',' * (len(texts) == 1)})"
        rows = (", ".join(texts[at : at + 9]) for at in range(0, len(texts), 9))
        return "(\n" + "".join(f"    {row},\n" for row in rows) + ")"

    def special(self, node: Node) -> Text | None:
        match node:
            case Cell(column, kind):
                return f"{kind}(row, {self.literal(column)})", WHOLE
            case Case(branches, otherwise):
                parts = [f"{self.text(own, OR)} if {self.text(test, OR)}" for test, own in branches]
                parts.append(self.text(otherwise))
                is_short = len(" else ".join(parts)) + len(self._step) < WIDTH - 8
                return (" else " if is_short else "\nelse ").join(parts), CHOICE
            case Lookup(keys, _, otherwise):
                name = self._step.upper()
                self.tables[name] = "\n".join([f"{name} = {{", *self._entries(node), "}"])
                key = self.text(keys[0]) if len(keys) == 1 else f"({self.listed(keys)})"
                return f"{name}.get({key}, {self.text(otherwise)})", WHOLE
            case Apply("present", (value,)):
                return f"not missing({self.text(value)})", AND
            case Apply("in" | "not in" as word, (value, *others)):
                test = f"{self.text(value, SUM)} {word} ({self.listed(others)}"
                test += ",)" if len(others) == 1 else ")"
                return (test, TEST) if word == "in" else self._if_present(test, value)
            case Apply("!=" | "==" as sign, (left, right)) if sign == "!=" or is_text(left):
                test = f"{self.text(left, SUM)} {sign} {self.text(right, SUM)}"
                return self._if_present(test, left, right)
            case Apply(function, arguments) if function in _OF_MATH:
                return f"finite(math.{_OF_MATH[function]}, {self.listed(arguments)})", WHOLE
        return None

    def _if_present(self, test: str, *values: Node) -> Text:
        unknown = (
            own for own in values if own in (NO_NUMBER, NO_TEXT) or not isinstance(own, Literal)
        )
        return " and ".join([test, *(f"not missing({self.text(own)})" for own in unknown)]), AND

    def _entries(self, node: Lookup) -> list[str]:
        return [
            f"    {self.members(keys) if len(keys) > 1 else self.literal(keys[0])}: "
            f"{self.literal(value)},"
            for keys, value in node.table.items()
        ]


def _helpers(code: str, replaced: dict[str, str]) -> tuple[list[str], list[str]]:
    """The imports and the definitions of `runtime` that the code leads to."""
    source, imports, definitions = inspect.getsource(runtime), {}, {}
    for node in ast.parse(source).body[1:]:
        text = ast.get_source_segment(source, node) or ""
        if isinstance(node, ast.Import | ast.ImportFrom):
            imports[text] = {alias.name for alias in node.names}
        else:
            name = re.sub("^(def|class) ", "", text).replace(":", " ").replace("(", " ").split()[0]
            definitions[name] = replaced.get(name, text)
    needed = _names_in(code)
    for name, text in reversed(definitions.items()):  # each uses only those above it
        needed |= _names_in(text) if name in needed else set()
    used = [text for name, text in definitions.items() if name in needed]
    blocks = [text for text in used if text.startswith(("def ", "class "))]
    constants = "\n".join(text for text in used if text not in blocks)
    return [text for text, names in imports.items() if names & needed], [constants, *blocks]


def _names_in(code: str) -> set[str]:
    return {node.id for node in ast.walk(ast.parse(code)) if isinstance(node, ast.Name)}
