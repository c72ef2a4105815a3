"""The tables that come with the program, and finding the one that a command names."""

from pathlib import Path

from logit_engine.support.notices import Refusal
from logit_engine.support.urls import is_url
from logit_engine.support.wording import listed

SAMPLES = {
    "weather": "a year at JFK airport: will it rain tomorrow?",
    "clinic": "invented births, with a leak and a coded group",
    "hypertension": "invented Korean check-ups, saved as cp949",
    "penguins": "three species, from their measurements",
    "survey": "an outcome with ordered classes",
    "credit": "invented loans, for a scorecard",
}


def sample_path(name: str) -> Path:
    stem = name.lower().removesuffix(".csv")
    if stem not in SAMPLES:
        raise Refusal(f"There is no sample {name}. Choose {listed(SAMPLES, last='or')}.")
    # A wheel holds the samples in the package; a checkout has them at its top.
    package = Path(__file__).resolve().parent
    folder = package / "data" if (package / "data").is_dir() else package.parents[1] / "data"
    return folder / f"{stem}.csv"


def source_from(file: str | None, sample: str | None) -> str | None:
    if file and sample:
        raise Refusal("Give either a file or --sample, not both.")
    if sample:
        return str(sample_path(sample))
    if (
        file
        and not is_url(file)
        and (stem := Path(file).stem.lower()) in SAMPLES
        and not Path(file).exists()
    ):
        raise Refusal(f"There is no file {file}. For the sample of that name, use --sample {stem}.")
    return file
