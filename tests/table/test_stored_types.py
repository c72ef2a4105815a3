"""What a format has typed keeps its type and its value."""

from datetime import datetime, timedelta

import numpy as np
import pandas as pd
import pyarrow as pa
import pyarrow.parquet as pq
import pyreadstat
import pytest

from logit_engine.spec.options import Spec
from logit_engine.support.notices import Refusal
from logit_engine.table.columns import Kind
from logit_engine.table.parts.sampling import read_sample
from logit_engine.table.read import read_table, read_verbatim
from tests.table.seen import cells, contents, numbers, said

SAV, DTA, XPT = pyreadstat.write_sav, pyreadstat.write_dta, pyreadstat.write_xport


@pytest.mark.parametrize("levels", [["1", "2", "10"], [1, 2, 10], [1.125, 2.5, 10]])
def test_a_declared_category_of_digits_is_one(tmp_path, levels):
    frame = pd.DataFrame({"arm": pd.Categorical(levels[::-1] * 4, levels)})
    frame.to_feather(tmp_path / "a.feather")
    frame.to_parquet(parquet := tmp_path / "a.parquet")
    spec = Spec(decimal=None if isinstance(levels[0], str) else "comma")
    tables = [read_table(each, spec) for each in (frame, tmp_path / "a.feather", parquet)]
    for table in (*tables, read_sample(str(parquet), spec)[0]):
        arm = table.columns["arm"]
        assert (arm.kind, said(arm)) == (Kind.CATEGORY, "")
        assert arm.levels.names == arm.order == tuple(map(str, levels))
        assert numbers(arm)[:3] == list(map(float, levels[::-1]))


def test_levels_without_ranks_keep_the_files_order(tmp_path):
    frame = pd.DataFrame({"smoker": pd.Categorical(["Now", "Never"] * 3, ["Now", "Once", "Never"])})
    frame.to_parquet(path := tmp_path / "a.parquet")
    for table in (
        read_table(frame, Spec()),
        read_table(path, Spec()),
        read_sample(str(path), Spec())[0],
    ):
        smoker = table.columns["smoker"]
        assert (smoker.declared, smoker.order) == (("Now", "Never"), ())


def test_floats_among_typed_commas_in_a_frame_and_in_parts(tmp_path):
    frame = pd.DataFrame({"x": [1.125, 3.851, "2,5", "1,25"]})
    frame[:2].astype(float).to_parquet(tmp_path / "a.parquet")
    frame[2:].astype(str).to_parquet(tmp_path / "b.parquet", index=False)
    for table in (read_table(frame, Spec()), read_sample(str(tmp_path), Spec())[0]):
        assert contents(table) == {"x": [1.125, 3.851, 2.5, 1.25]}


@pytest.mark.parametrize(
    ("write", "display", "day"),
    [
        (SAV, "TIME8", 86400),
        (SAV, "DTIME11", 86400),
        (XPT, "TIME8.", 86400),
        (DTA, "%tcHH:MM", 864e5),
    ],
)
def test_durations_of_statistics_programs(tmp_path, write, display, day):
    frame = pd.DataFrame({"stay": np.array([0.25, 1.5, np.nan, 4.125]) * day})
    write(frame, path := tmp_path / "stays", variable_format={"stay": display})
    table, written = read_verbatim(path, Spec())
    assert contents(table) == {"stay": [0.25, 1.5, None, 4.125]}
    assert written["stay"].to_pylist() == ["6:00:00", "36:00:00", "", "99:00:00"]


def test_times_of_day_are_no_durations(tmp_path):
    SAV(
        pd.DataFrame({"at": [3600, 45000]}), path := tmp_path / "a", variable_format={"at": "TIME8"}
    )
    assert contents(read_table(path, Spec())) == {"at": ["01:00:00", "12:30:00"]}


@pytest.mark.parametrize(
    "written",
    [
        ["6:00:00", "36:00:00", "-12:00:00", "120:00:00"],
        [str(timedelta(days)) for days in (0.25, 1.5, -0.5, 5)],
        [str(pd.Timedelta(days=days)) for days in (0.25, 1.5, -0.5, 5)],
    ],
)
def test_durations_as_text(column, written, repeats):
    stay = column(written * 2 * repeats)
    assert cells(stay)[:4] == [0.25, 1.5, -0.5, 5]
    assert "counted in days" in said(stay)


def test_one_long_duration_among_many_short_ones(column):
    short = [f"{k % 24}:{k % 59:02}:{k % 53:02}" for k in range(9000)]
    assert column(short).kind is Kind.DATE
    assert cells(column([*short, "36:00:00"]))[-1] == 1.5


def test_a_few_ratios_are_groups(column):
    assert column(["50:50", "60:40", "70:30"] * 5).kind is Kind.CATEGORY


@pytest.mark.parametrize(
    ("write", "display", "day", "origin"),
    [
        (DTA, "%td", 1, 3653),
        (DTA, "%tc", 864e5, 3653),
        (SAV, "ADATE10", 86400, 141_428),
        (SAV, "DATETIME20", 86400, 141_428),
        (XPT, "YYMMDD10.", 1, 3653),
        (XPT, "DATETIME20.", 86400, 3653),
    ],
)
def test_an_impossible_date_is_missing(tmp_path, write, display, day, origin):
    frame = pd.DataFrame({"seen": (np.array([1, 1e8, np.nan, -1e20, 31]) + origin) * day})
    write(frame, path := tmp_path / "visits", variable_format={"seen": display})
    table, written = read_verbatim(path, Spec())
    assert contents(table) == {"seen": ["1970-01-02", None, None, None, "1970-02-01"]}
    assert "rows 2 and 4" in said(table.columns["seen"])
    assert str(written["seen"][0]).startswith("1970-01-02")


@pytest.mark.parametrize(
    "seen", [pa.array([0, 2**31 - 1], pa.date32()), pa.array([0, 2**63 - 1], pa.timestamp("ms"))]
)
def test_an_impossible_date_in_parquet(tmp_path, seen):
    pq.write_table(pa.table({"seen": seen}), path := tmp_path / "a.parquet")
    column = read_table(path, Spec()).columns["seen"]
    assert (numbers(column), column.text(np.arange(2))) == ([0, None], ["1970-01-01", ""])
    assert "row 2" in said(column)


def test_far_dates_of_spark_do_not_wrap_around(tmp_path):
    table, path = pa.table({"until": [datetime(9999, 12, 31)]}), tmp_path / "a.parquet"
    pq.write_table(table, path, use_deprecated_int96_timestamps=True)
    assert contents(read_table(path, Spec())) == {"until": ["9999-12-31"]}


@pytest.mark.parametrize(
    ("written", "days"),
    [
        (["Jan-15", "Dec-09", "Mar-98"], ["2015-01-01", "2009-12-01", "1998-03-01"]),
        (["JAN15", "dec09"], ["2015-01-01", "2009-12-01"]),
        (["Jan '15", "Sept. '09"], ["2015-01-01", "2009-09-01"]),
        (["Mär-15", "Okt-16", "Dez-17"], ["2015-03-01", "2016-10-01", "2017-12-01"]),
        (["15-Jan", "98-Dec", "5-Feb"], ["2015-01-01", "1998-12-01", "2005-02-01"]),
        (["Jan-2015", "2016 Feb", "03/2017"], ["2015-01-01", "2016-02-01", "2017-03-01"]),
        (["2015년 1월", "2016년 12월"], ["2015-01-01", "2016-12-01"]),
        (["15-Jan", "29-Feb"], ["2000-01-15", "2000-02-29"]),
        (["Jan 15", "March 3rd"], ["2000-01-15", "2000-03-03"]),
        (["3 de marzo de 2015", "15-Jan-16"], ["2015-03-03", "2016-01-15"]),
        (["2015-02-30", "2015-02-28"], ["NaT", "2015-02-28"]),
    ],
)
def test_months_with_a_year_or_a_day(column, written, days):
    issued = column(written * 3)
    assert list(map(str, issued.numbers[: len(days)].astype("datetime64[D]"))) == days
    assert ("no year" in said(issued)) == days[0].startswith("2000")
    assert ("no possible date" in said(issued)) == ("NaT" in days)


@pytest.mark.parametrize("codes", [[1, 7, 8], ["1", "7", "8"]])
def test_codes_that_share_a_label_stay_apart(tmp_path, codes):
    def column(rows):
        labels = {"job": dict(zip(codes, ["Nurse", "Other", "Other "], strict=True))}
        SAV(pd.DataFrame({"job": rows}), path := tmp_path / "a.sav", variable_value_labels=labels)
        return read_table(path, Spec()).columns["job"]

    job, apart = column(codes * 2), ("Nurse", "Other (7)", "Other (8)")
    assert job.levels.names == apart
    assert job.notices[0].fixes[0].edit == {"merge": (("job", apart[1:]),)}
    assert column(codes[:2]).levels.names == ("Nurse", "Other")
    # Levels that were learned where other codes occurred.
    assert column(codes[::2]).codes_for(apart).tolist() == [0, 2]
    assert job.codes_for(["Nurse", "Other"]).tolist() == [0, 1, 1] * 2


@pytest.mark.parametrize("version", [5, 8])
def test_data_sets_of_one_transport_file_are_like_sheets(tmp_path, read, version):
    def member(name, columns):
        XPT(pd.DataFrame(columns), tmp_path / name, table_name=name, file_format_version=version)
        return (tmp_path / name).read_bytes()

    visits, labs = {"x": [1.5, 2, 3], "arm": [*"aba"]}, {"z": [4.5, 7]}
    both = member("VISITS", visits) + member("LABS", labs)[240:]
    assert contents(read(both)) == visits
    assert "the data set VISITS. --sheet opens LABS" in said(read(both))
    assert contents(read(both, sheet="labs")) == contents(read(both, sheet="2")) == labs
    with pytest.raises(Refusal, match="no data set DOSES"):
        read(both, sheet="DOSES")
