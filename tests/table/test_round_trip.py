"""A table written in any of the forms that people use reads back the same."""

import csv
import gzip
import io
import random

from hypothesis import HealthCheck, given, settings
from hypothesis import strategies as st

from tests.table.seen import contents

TOWNS = {
    "utf-8": ["서울", "Zürich", 'The "Docks"', "Bath; Wells, UK"],
    "utf-8-sig": ["東京", "Kraków", "a|b"],
    "utf-16": ["서울", "Zürich", "Upper Town"],
    "cp949": ["서울", "부산", "인천"],
    "cp1252": ["Zürich", "Besançon", "Málaga"],
}
forms = st.fixed_dictionaries(
    {
        "encoding": st.sampled_from(list(TOWNS)),
        "delimiter": st.sampled_from(",;\t|"),
        "line_end": st.sampled_from(["\n", "\r\n", "\r"]),
        "quoting": st.sampled_from([csv.QUOTE_MINIMAL, csv.QUOTE_ALL]),
        "marks": st.sampled_from([(".", ""), (".", ","), (",", ""), (",", "."), (",", " ")]),
        "dress": st.sampled_from(["{}", "${}", "{}%", " {} "]),
        "gap": st.sampled_from(["", "NA", "#N/A", " "]),
        "above": st.sampled_from([[], [["Export"]], [["By:", "Kim"], ["Rows:", "30"], []]]),
        "habits": st.sets(st.sampled_from(["sep", "trailing", "empty", "case", "break", "gzip"])),
    }
)


def invented(chance, rows, encoding):
    def some(values):
        return [values[k] if k < 2 else chance.choice([*values, None]) for k in range(rows)]

    return {
        "amount": some([chance.randrange(-(10**7), 10**8) / 100 for _ in range(9)]),
        "town": some(TOWNS[encoding]),
        "zip": some(["00420", "17300", "04200"]),
        "day": some(["2024-01-31", "2023-12-01"]),
        "cured": [("Yes", "No")[k % 2] for k in range(rows)],
    }


def written(table, form):
    habits, (mark, separator) = form["habits"], form["marks"]

    def cell(value, row):
        if value is None:
            return form["gap"]
        if isinstance(value, float):
            marked = f"{value:,.2f}".translate({ord(","): separator, ord("."): mark})
            return form["dress"].format(marked)
        if value in ("Yes", "No") and "case" in habits and row % 5 == 4:
            return f" {value.upper()} "
        return value.replace(" ", form["line_end"]) if "break" in habits else value

    rows = [[cell(v, k) for v in row] for k, row in enumerate(zip(*table.values(), strict=True))]
    if "empty" in habits:
        rows[3:3] = [[], [""] * len(table)]
    rows = [[*row, ""] if "trailing" in habits else row for row in [list(table), *rows]]
    text = io.StringIO()
    if "sep" in habits:
        text.write(f"sep={form['delimiter']}{form['line_end']}")
    style = {"delimiter": form["delimiter"], "quoting": form["quoting"]}
    csv.writer(text, lineterminator=form["line_end"], **style).writerows(form["above"] + rows)
    data = text.getvalue().encode(form["encoding"])
    return gzip.compress(data) if "gzip" in habits else data


@settings(
    max_examples=150,
    derandomize=True,
    deadline=None,
    database=None,
    suppress_health_check=[HealthCheck.function_scoped_fixture],
)
@given(form=forms, seed=st.integers(0, 10**6), rows=st.integers(12, 260))
def test_reads_back_the_same(read, form, seed, rows):
    table = invented(random.Random(seed), rows, form["encoding"])
    # Three words in a dozen rows do not always tell a code page. test_decoding.py tests that.
    told = {"encoding": form["encoding"]} if form["encoding"].startswith("cp") else {}
    assert contents(read(written(table, form), **told)) == table
