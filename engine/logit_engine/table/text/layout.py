"""Finds how a text file is laid out, from its first lines. Any part can then be parsed."""

import csv
import io
import re
from collections import Counter
from collections.abc import Collection
from itertools import accumulate, islice

from logit_engine.spec.options import Spec
from logit_engine.support.notices import Fix, Notice, Refusal, Severity
from logit_engine.support.records import record
from logit_engine.table.endings import READABLE
from logit_engine.table.limits import check_width
from logit_engine.table.reading import Places, Reading
from logit_engine.table.text import header
from logit_engine.table.text.decoding import binary_file
from logit_engine.table.types import numerals

# On a tie the earlier wins: commas also occur inside numbers.
DELIMITERS = {"\t": "tab", ";": "semicolon", "|": "pipe", ",": "comma", " ": "space"}
CHOOSE_DELIMITER = Fix.choose("delimiter")
_SPELLED = {word: sign for sign, word in DELIMITERS.items()} | {"\\t": "\t"}
_HEAD_BYTES, _FEWEST_LINES = 2**17, 40
_LONG, _FEWEST_LONG = 2**13, 8  # of lines with this many bytes, fewer tell as much
_COMMENTS = re.compile(rb"(?:#.*\n){1,2000}(?=[^#])")
csv.field_size_limit(2**31 - 1)


@record
class Layout:
    delimiter: str
    headers: tuple[str, ...]  # one for each field of a data row
    start: int  # the byte of the UTF-8 text at which the data rows begin
    first_line: int
    decimal: str | None  # as far as the first rows prove it
    padded: bool  # spaces stand between a delimiter and a quote, or line the columns up
    varied: frozenset[int]  # the columns whose cells seldom repeat
    row_bytes: float
    multiline: bool  # some cell holds a line break
    quotes_na: bool
    notices: tuple[Notice, ...]

    @property
    def delimiter_name(self) -> str:
        return DELIMITERS.get(self.delimiter, self.delimiter)

    def reading(self, spec: Spec, places: Places) -> Reading:
        usual = self.decimal or ("point" if self.delimiter == "," else None)
        likely = "comma" if self.delimiter == ";" else "point"
        return Reading(spec.na, spec.decimal, usual, likely, places, self.quotes_na)


def find_layout(name: str, text: bytes, spec: Spec, known: Collection[str] = ()) -> Layout:
    """`text` is the file, or its beginning, in UTF-8. `known` are names that it should have."""
    # The last comment may be the header, as NumPy writes it.
    comments = _COMMENTS.match(text)
    above = max(spec.header or 0, comments[0].count(b"\n") if comments else 0)
    lines = _first_lines(text, above)
    _check_is_table(name, lines, spec)
    declared = re.fullmatch(r'"?sep=(.)"?[,;\s]*', lines[0], re.IGNORECASE)
    shown = ["\n", *lines[1:]] if declared else lines
    delimiter = _asked_delimiter(spec) or (
        declared[1] if declared else _likeliest_delimiter(shown[max(0, above - 1) :])
    )
    rows, ends = _records(shown, delimiter)
    if not any(cell.strip() for row in rows for cell in row):
        raise Refusal(f"{name} has no rows of data. Choose a file with a header and rows.")
    starts = [1, *(end + 1 for end in ends)]
    named_by, first, notices = header.locate(rows, starts[:-1], spec, "line", known)
    body = [row for row in rows[first:] if any(row)]
    sample = "".join(lines[starts[first] - 1 :])
    names = None if named_by is None else rows[named_by]
    headers = _headers(names, body)
    if names and headers == ["", *names] and not _are_surely_row_names(body, sample):
        # A decimal comma in each row gives a field too many as well, and shifts the rest.
        if known:
            headers = names
        else:
            doubt = "Each row has a field more than the header. The first is taken for its name."
            notices += (Notice(doubt, Severity.CAUTION),)
    check_width(name, len(headers))
    columns = [
        set(cells) for cells in zip(*(r for r in body if len(r) >= len(headers)), strict=False)
    ]
    some = (cell.strip() for cells in columns[:200] for cell in islice(sorted(cells), 40))
    return Layout(
        delimiter,
        tuple(headers),
        start=len("".join(lines[: starts[first] - 1]).encode()),
        first_line=starts[first],
        decimal=numerals.proven_mark(some),
        padded=_is_padded(sample, delimiter),
        varied=frozenset(k for k, cells in enumerate(columns) if len(cells) > 0.8 * len(body)),
        row_bytes=len(sample) / max(1, len(body)),
        multiline=len(rows) < len(lines),
        quotes_na='"NA"' in sample,
        notices=notices,
    )


def _first_lines(text: bytes, skipped: int) -> list[str]:
    size, wanted = _HEAD_BYTES, skipped + _FEWEST_LINES
    while len(lines := text[:size].splitlines(keepends=True)) <= wanted and size < len(text):
        if len(long := [k for k, line in enumerate(lines) if len(line) > _LONG]) > _FEWEST_LONG:
            wanted = max(long[_FEWEST_LONG], skipped + _FEWEST_LONG)
            if len(lines) > wanted:
                break
        size *= 2
    complete = lines if size >= len(text) else lines[:-1]
    within = sum(total <= _HEAD_BYTES for total in accumulate(map(len, complete)))
    count = max(wanted, min(within, header.HEAD_ROWS))
    return [line.decode() for line in complete[:count]] or ["\n"]


def _check_is_table(name: str, lines: list[str], spec: Spec) -> None:
    beginning = "".join(lines)[:4096].lstrip()
    controls = len(re.findall("[\0-\x08\x0e-\x1a]", beginning))
    if controls > 0.05 * len(beginning) or beginning.startswith("%PDF-"):
        raise binary_file(name)
    if re.match(r'(?i)<(\?xml|!doctype|html|table)|\[\s*[{\[]|\{\s*"', beginning):
        raise Refusal(f"{name} holds JSON, HTML or XML, not a table. Save it as {READABLE}.")
    if (spec.header or 0) > len(lines):
        raise Refusal(
            f"{name} ends before line {spec.header}. Give --header an earlier line.",
            header.CHOOSE_HEADER,
        )


def _asked_delimiter(spec: Spec) -> str | None:
    if not spec.delimiter:
        return None
    delimiter = _SPELLED.get(spec.delimiter.lower(), spec.delimiter)
    if len(delimiter.encode()) != 1 or delimiter in '"\r\n':
        raise Refusal(
            f"--delimiter cannot be {spec.delimiter!r}. Give one ASCII character, or the word tab.",
            CHOOSE_DELIMITER,
        )
    return delimiter


def _records(lines: list[str], delimiter: str) -> tuple[list[list[str]], list[int]]:
    """The rows, and the line on which each ends."""
    if delimiter == " ":
        lines = [line.strip() + "\n" for line in lines]
    reader = csv.reader(lines, delimiter=delimiter, skipinitialspace=True)
    numbered = [(row, reader.line_num) for row in reader]
    return [row for row, _ in numbered], [end for _, end in numbered]


def _likeliest_delimiter(lines: list[str]) -> str:
    def agreement(delimiter: str) -> float:
        """How many rows split into the same number of fields."""
        if not any(delimiter in line for line in lines):
            return 0
        rows = [row for row in _records(lines, delimiter)[0] if row]
        widths = Counter(len(row) for row in rows if len(row) > 1)
        agreeing = max(widths.values(), default=0)
        if delimiter == " ":
            return 0.5 * (agreeing >= len(rows) - 1 and len(rows[0]) > 1)
        # Cut at the wrong sign, quotes end up inside the cells.
        torn = sum('"' in "".join(row) for row in rows)
        return agreeing - torn / 2 if 3 * widths.total() > len(rows) else 0

    scores = {delimiter: agreement(delimiter) for delimiter in DELIMITERS}
    best = max(scores, key=scores.__getitem__)
    return best if scores[best] > 0 else ","


def _headers(names: list[str] | None, body: list[list[str]]) -> list[str]:
    usual = max(Counter(map(len, body)).most_common(1), default=(0, 0))[0]
    if names is None:
        return header.made_up_names(usual)
    surplus = [cell for row in body for cell in row[len(names) :] if cell.strip()]
    if usual > len(names) and not surplus:
        return names + [""] * (usual - len(names))
    # R's write.table gives the row names no header.
    one_more = all(len(row) == len(names) + 1 for row in body[:-1])
    if one_more and surplus and len({row[0] for row in body}) == len(body):
        return ["", *names]
    while len(names) > max(usual, 1) and not names[-1].strip():
        names = names[:-1]
    return names


def _are_surely_row_names(body: list[list[str]], sample: str) -> bool:
    """Words, numbers in quotes, or a count of the rows."""
    firsts = [row[0].strip() for row in body]
    counts = len(body) > 2 and firsts == [str(k + 1) for k in range(len(body))]
    return counts or sample.startswith('"') or not any(map(numerals.is_number, firsts))


def _is_padded(sample: str, delimiter: str) -> bool:
    if delimiter == " ":
        return bool(re.search(r"(?m)  |^ | \r?$", sample))
    readings = (
        list(csv.reader(io.StringIO(sample, ""), delimiter=delimiter, skipinitialspace=skip))
        for skip in (False, True)
    )
    if not re.search(f'{re.escape(delimiter)} +"', sample):
        return False
    strict, lenient = ([[cell.strip() for cell in row] for row in rows] for rows in readings)
    return strict != lenient
