"""The shell command that repeats an analysis. Imports nothing heavy."""

import os
import shlex
from pathlib import Path

from logit_engine.spec.options import Spec, arguments
from logit_tui.samples import SAMPLES, sample_path


def command_for(spec: Spec, source: str, has_changed: bool = False) -> str:
    words = ["logit-tui", "fit", *_source_words(source), *arguments(spec.changes())]
    caveat = "  # the data has changed since these numbers were made" if has_changed else ""
    return " ".join(map(_quoted, words)) + caveat


def predict_command_for(model: str, source: str, spec: Spec, with_threshold: bool) -> str:
    """It prints the evaluation. A threshold that was typed is kept, even if it is the usual one."""
    choices = spec.changes() | ({"threshold": spec.threshold} if with_threshold else {})
    files = [f"./{model}" if model.startswith("-") else model, *_source_words(source)]
    return " ".join(
        map(_quoted, ["logit-tui", "predict", *files, *arguments(choices), "--evaluate"])
    )


def _source_words(source: str) -> list[str]:
    name = Path(source).stem
    if name in SAMPLES and Path(source).resolve() == sample_path(name).resolve():
        return ["--sample", name]
    looks_like_option = source.startswith("-") and source != "-"
    return [f"./{source}" if looks_like_option else source]


def _quoted(word: str) -> str:
    if word.isprintable():
        # zsh reads a bare =name as the path of a program.
        return "''" + shlex.quote(word) if word.startswith("=") else shlex.quote(word)
    # Pasted control characters would act on the terminal, and not every sh knows $'…'.
    body = word.rstrip("\n")
    breaks = word[len(body) :]  # which $(…) would drop
    spelled = "".join(map(_for_printf, body))
    return f"\"$(printf '{spelled}')\"" + (f"'{breaks}'" if breaks else "")


def _for_printf(character: str) -> str:
    if character.isalnum() or character in " _.,:=/":
        return character
    return "".join(f"\\{byte:03o}" for byte in os.fsencode(character))
