"""What only the last part holds decides for all parts."""

import pandas as pd
import pytest

from logit_engine.analysis import analyze_on_cluster
from logit_engine.spec.options import Spec
from logit_engine.support.notices import Refusal
from tests.cluster.tables import assert_same, both_ways, people, write_parts


def terms(summary):
    return [row["term"] for row in summary["coefficients"]]


@pytest.mark.parametrize("rows", [600, 24_000], ids=["all rows typed", "stand-ins typed"])
def test_surprises_in_the_last_part(address, tmp_path, rows):
    frame = people(rows).drop(columns="grade").astype({"age": str, "count": str, "noise": str})
    frame.insert(0, "n", range(rows))
    last = frame.index[-40:]
    frame.loc[last[0], "age"] = "40.5"
    frame.loc[last[1], "age"] = "forty"
    frame.loc[last[2], "noise"] = "broken"
    frame.loc[last[:20], "city"] = "Jeju"
    frame.loc[last[20:], "count"] = "007"
    frame.loc[last[::2], "bought"] = "YES"
    frame.loc[last[1::2], "bought"] = "no"
    frame.to_csv(tmp_path / "whole.csv", index=False)
    parts = write_parts(frame, tmp_path / "parts", 3, "csv")
    found, expected = both_ways(parts, tmp_path / "whole.csv", address, test_size=0)
    assert {"age", "city[Jeju]", "count[007]"} <= set(terms(found))
    assert found["classes"] == ["No", "Yes"]
    assert_same(found, expected)
    for word in ('"forty"', '"broken"'):
        assert any(word in notice and "part-10.csv" in notice for notice in found["notices"])


def test_parts_may_store_and_order_their_columns_differently(address, tmp_path):
    frame = people(900).drop(columns="grade").astype({"age": float})
    frame.loc[899, "age"] = 40.5
    frame[:300].astype({"age": "int16", "city": "category"}).to_parquet(tmp_path / "a.parquet")
    frame[300:600].iloc[:, ::-1].to_parquet(tmp_path / "b.parquet", index=False)
    frame[:0].to_parquet(tmp_path / "c.parquet")
    frame[600:].to_csv(tmp_path / "d.csv.gz", index=False)
    assert_same(*both_ways(tmp_path, frame, address))


def test_a_decimal_comma_that_only_the_last_part_proves(address, tmp_path):
    frame = people(600)[["age", "bought"]]
    cells = [f"{age // 10},{age:03}" for age in frame.age[:-1]] + ["2,5"]
    for name, rows in (("a", slice(300)), ("b", slice(300, None))):
        frame.assign(age=cells)[rows].to_csv(tmp_path / f"{name}.csv", sep=";", index=False)
    numbers = frame.assign(age=[float(cell.replace(",", ".")) for cell in cells])
    assert_same(*both_ways(tmp_path, numbers, address))


def test_folder_names_are_columns_and_a_declared_order_is_kept(address, tmp_path):
    frame = people(900).dropna().sort_values("city", ignore_index=True)[["age", "grade", "city"]]
    names = {"low": "z", "medium": "a", "high": "m"}
    frame["grade"] = pd.Categorical(frame.grade.map(names), list(names.values()), ordered=True)
    frame.to_parquet(tmp_path / "parts", partition_cols=["city"])
    found, expected = both_ways(
        tmp_path / "parts", frame, address, target="grade", family="ordinal"
    )
    assert terms(found) == ["z|a", "a|m", "age", "city[Daegu]", "city[Seoul]"]
    assert_same(found, expected)


@pytest.mark.parametrize("suffix", ["csv", "parquet"])
def test_one_file_is_shared_out(address, tmp_path, small_parts, suffix):
    frame, path = people(3000)[["age", "noise", "city", "bought"]], tmp_path / f"one.{suffix}"
    frame["city"] = frame.city.replace("Daegu", 'Dae\n"gu",\n')
    getattr(frame, f"to_{suffix}")(path, index=False)
    with analyze_on_cluster(str(path), Spec(), address) as analysis:
        assert len(analysis.schema.parts) >= 3
    assert_same(*both_ways(path, path, address))


def test_a_part_without_usable_rows_is_passed_over(address, tmp_path):
    frame = people(900).drop(columns="grade")
    frame.loc[:299, "count"] = 0
    frame.loc[600:, "income"] = None
    parts = write_parts(frame, tmp_path / "parts", 3)
    assert_same(*both_ways(parts, frame, address, weights="count"))
    divided, _ = both_ways(parts, frame, address, weights="count", test_size=0.3)
    assert any("not those of a fit in memory" in notice for notice in divided["notices"])


@pytest.mark.parametrize(
    ("options", "words"),
    [
        ({"categorical": "noise"}, "noise has over 5,000 different values"),
        ({"target": "noise"}, "noise is continuous"),
        ({"use": "agee"}, "age"),
    ],
)
def test_choices_that_do_not_suit_the_table(address, survey_files, options, words):
    with (
        analyze_on_cluster(survey_files[0], Spec().but(**options), address) as analysis,
        pytest.raises(Refusal, match=words),
    ):
        analysis.check()


def test_durations_in_parts_that_hold_only_short_ones(address, tmp_path):
    frame = people(12_000)[["age", "bought"]]
    frame["stay"] = [f"{k // 400}:{k % 59:02}:{k % 53:02}" for k in range(12_000)]
    frame.to_csv(tmp_path / "whole.csv", index=False)
    parts = write_parts(frame, tmp_path / "parts", 3, "csv")
    found, expected = both_ways(parts, tmp_path / "whole.csv", address, target="bought")
    assert "stay" in terms(found)
    assert_same(found, expected)


@pytest.mark.parametrize(
    ("rows", "told"), [(600, "NA in region (200 rows) is"), (24_000, "NA in region is")]
)
def test_a_count_of_rows_is_told_only_where_it_is_known(address, tmp_path, rows, told):
    frame = people(rows)[["age", "bought"]].assign(region=["EU", "NA", "APAC"] * (rows // 3))
    with analyze_on_cluster(
        write_parts(frame, tmp_path / "parts", 2, "csv"), Spec(target="bought"), address
    ) as found:
        assert any(notice.text.startswith(told) for notice in found.notices)


@pytest.mark.parametrize("digits", [0, 4], ids=["counted", "too varied to count"])
def test_limits_of_detection(address, tmp_path, digits):
    frame = people(18_000)[["noise", "bought"]]
    measured = (50 + 10 * frame.pop("noise")).round(digits)
    frame["egfr"] = measured.astype(str).where(measured <= 60, ">60")
    frame.to_csv(tmp_path / "whole.csv", index=False)
    parts = write_parts(frame, tmp_path / "parts", 3, "csv")
    found, expected = both_ways(parts, tmp_path / "whole.csv", address, target="bought")
    assert "egfr" in terms(found)
    assert_same(found, expected)
    assert sum("read as the limit" in notice for notice in found["notices"]) == 1
