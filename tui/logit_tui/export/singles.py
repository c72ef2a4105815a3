"""One table or one chart as a file. Heavy libraries are imported late."""

from collections.abc import Sequence
from pathlib import Path

from logit_engine.results.parts import Chart, Forest, Listing
from logit_engine.support.notices import Refusal
from logit_engine.support.progress import report
from logit_engine.support.writing import ending_of, replacing
from logit_engine.table.outputs import most_open

_MOST_CELLS_IN_WORD = 30_000


def check_table_file(listing: Listing, path: Path) -> None:
    if ending_of(path, (".docx", ".csv")) == ".docx" and not fits_word(listing):
        raise Refusal(f"Over {_MOST_CELLS_IN_WORD:,} cells are too many for Word. Use .csv.")


def fits_word(listing: Listing) -> bool:
    return len(listing.rows) * len(listing.columns) <= _MOST_CELLS_IN_WORD


def write_table(listing: Listing, path: Path, inputs: Sequence[str]) -> None:
    """It may list rows of the `inputs`, so it is no more open than they are."""
    with replacing(path, most_open(path, inputs)) as file:
        if path.suffix.lower() == ".docx":
            from logit_tui.export.word.manuscript import single_table

            file.write(single_table(listing))
            return
        from logit_engine.scoring.csv_text import for_spreadsheets, row_lines
        from logit_engine.table.buffers import strings
        from logit_tui.export.cells import plain_rows

        chunks, done = list[bytes](), 0
        for batch in plain_rows(listing):
            report("Writing rows", done := done + len(batch), len(listing.rows) + 1)
            chunks += row_lines([strings(cells) for cells in zip(*batch, strict=True)])
        file.writelines(for_spreadsheets(chunks))


def check_picture_file(path: Path) -> None:
    ending_of(path, (".png", ".svg"))


def write_picture(chart: Chart | Forest, path: Path) -> str:
    """Returns what the user should know of it, if anything."""
    from logit_tui.export.pictures.drawn import picture_of

    picture = picture_of(chart, "png" if path.suffix.lower() == ".png" else "svg")
    with replacing(path) as file:
        file.write(picture.data)
    return picture.caveat
