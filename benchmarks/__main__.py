"""Runs the races, and prints their table."""

import argparse
import gzip
import os
import tempfile
from functools import cache
from pathlib import Path

from benchmarks import bins, commands, explorer, fits, groups, imputation, levels, validation, wide
from benchmarks.tables import like_australia
from logit_tui.samples import sample_path


def main() -> None:
    parser = argparse.ArgumentParser("python -m benchmarks", description=__doc__)
    parser.add_argument(
        "names", nargs="*", help="only these races, or keys for the explorer's answers"
    )
    parser.add_argument(
        "--australia", type=Path, help="rattle's weatherAUS; else an invented table"
    )
    parser.add_argument("--canberra", type=Path, help="rattle's weather; else the weather sample")
    options = parser.parse_args()
    with tempfile.TemporaryDirectory() as name:
        folder = Path(name)
        os.environ["XDG_STATE_HOME"] = name
        australia, canberra = folder / "australia.csv", options.canberra or sample_path("weather")
        if options.australia:
            content = options.australia.read_bytes()
            australia.write_bytes(
                gzip.decompress(content) if options.australia.suffix == ".gz" else content
            )
        else:
            print("The Australian table is not given, so an invented one stands in for it.")
            like_australia().to_csv(australia, index=False)

        @cache
        def tenfold() -> Path:
            header, _, rows = australia.read_bytes().partition(b"\n")
            (folder / "tenfold.csv").write_bytes(header + b"\n" + rows * 10)
            return folder / "tenfold.csv"

        races = (
            fits.races(australia, canberra, folder)
            | groups.races(folder)
            | levels.races()
            | imputation.races(folder)
            | validation.races(folder)
            | bins.races(australia, folder)
            | wide.races(folder)
            | commands.races(australia, canberra, tenfold, folder)
            | explorer.races(australia)
        )
        lines = [race().run() for key, race in races.items() if key in (options.names or races)]
        print(
            "\n| Work | logit-tui | Fastest peer | Its time | Ratio | Goal |\n" + "|---" * 6 + "|",
            *lines,
            sep="\n",
        )
        if "keys" in options.names or not options.names:
            files = {
                "weather sample": ["--sample", "weather"],
                "Australian rows × 10": [str(tenfold()), "--drop", "RISK_MM"],
            }
            print("", *explorer.answers(files), "", explorer.first_run(), sep="\n")


if __name__ == "__main__":
    main()
