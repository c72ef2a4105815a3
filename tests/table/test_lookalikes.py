"""Cells and rows that resemble something that they are not."""

import pytest

from logit_engine.table.columns import Kind


@pytest.mark.parametrize(
    ("cells", "levels"),
    [
        ("Y N Y N Yes no", ("N", "Y")),
        ("yes no yes no Y 0 unknown", ("no", "unknown", "yes")),
        ("True False True False 1 0", ("False", "True")),
        ("no no no N Y Y", ("N", "Y")),
        ("N S E W No Yes", ("E", "N", "No", "S", "W", "Yes")),
        ("N Y T", ("N", "T", "Y")),
    ],
)
def test_ways_to_say_yes_and_no_are_two_levels(column, cells, levels):
    assert column(cells.split() * 5).levels.names == levels


@pytest.mark.parametrize(
    ("name", "start", "kind"),
    [
        ("postcode", 10_000, Kind.IDENTIFIER),
        ("home_zip", 10_000, Kind.IDENTIFIER),
        ("Phone number", 4_155_550_000, Kind.IDENTIFIER),
        ("account", 10_000, Kind.IDENTIFIER),
        ("zip_income", 10_000, Kind.NUMBER),
        ("hours_on_phone", 0, Kind.NUMBER),
    ],
)
def test_addresses_with_gaps_are_no_measurements(column, name, start, kind):
    assert column([start + k * k if k % 4 else "" for k in range(60)], name).kind is kind


def test_full_width_digits_are_digits(column):
    assert list(column(["1.5", "２.５", "30"]).numbers) == [1.5, 2.5, 30]


@pytest.mark.parametrize(
    ("last", "rows"),
    [("Total,31,1", 13), ("Total,306,6", 12), ("Total,306,1", 12), ("Mean,25.5,0.5", 12)],
)
def test_a_firm_called_total_is_a_row(read, last, rows):
    lines = [f"Firm {k},{20 + k},{k % 2}" for k in range(12)]
    assert read("\n".join(["firm,sales,failed", *lines, last])).row_count == rows


def test_row_names_that_could_be_a_decimal_comma_are_told(read):
    table = read("dose,y\n" + "".join(f"{k * 7},5,{k % 2}\n" for k in range(9)))
    assert table.notices[0].text.startswith("Each row has a field more than the header")
