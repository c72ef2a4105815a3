"""Text in any encoding, in whole files, in parts and in the files of statistics programs."""

import pandas as pd
import pyreadstat
import pytest

from logit_engine.spec.options import Spec
from logit_engine.support.notices import Refusal
from logit_engine.table.parts.sampling import read_sample
from logit_engine.table.read import read_table
from logit_engine.table.text.decoding import find_encoding
from tests.table.seen import contents, said

# A header, and three towns.
WORDS = {
    "cp949": "도시,나이,서울,부산,인천",
    "cp932": "都市,年齢,東京,大阪,さいたま",
    "gb18030": "城市,年龄,北京,上海,广州",
    "big5": "城市,年齡,臺北,高雄,臺中",
    "cp1250": "miasto,wiek,Łódź,Kraków,Gdańsk",
    "cp1251": "город,возраст,Москва,Казань,Пермь",
    "cp1252": "ville,âge,Genève,Orléans,Nîmes",
    "cp1253": "πόλη,ηλικία,Αθήνα,Πάτρα,Λάρισα",
    "cp1254": "şehir,yaş,İstanbul,Muğla,Eskişehir",
    **dict.fromkeys(["utf-8", "utf-8-sig", "utf-16", "utf-16-le"], "town,age,서울,Zürich,York"),
}


def towns(encoding, rows=90):
    town, age, *names = WORDS[encoding].split(",")
    return {town: [names[k % 3] for k in range(rows)], age: [20 + k * 7 % 50 for k in range(rows)]}


@pytest.mark.parametrize("encoding", WORDS)
def test_a_file_and_its_parts_are_decoded_alike(tmp_path, encoding):
    pd.DataFrame(towns(encoding)).to_csv(path := tmp_path / "a.csv", index=False, encoding=encoding)
    for table in (read_table(path, Spec()), read_sample(str(path), Spec())[0]):
        assert contents(table) == towns(encoding)
        assert ("is read as" in said(table)) != encoding.startswith("utf-8")


def test_parts_share_one_code_page(tmp_path):
    pd.DataFrame(towns("cp949")).to_csv(tmp_path / "a.csv", index=False, encoding="cp949")
    (tmp_path / "b.csv").write_text("도시,나이\n" + "York,20\n" * 50, "cp949")
    (tmp_path / "c.csv").write_text("도시,나이\n" + "서울,20\n" * 50, "utf-8")
    levels = read_sample(str(tmp_path), Spec())[0].columns["도시"].levels.names
    assert levels == ("York", "부산", "서울", "인천")


def test_control_characters_in_cells_make_no_binary_file(read):
    assert read("x,line,y\n" + "1,\x1b[31ma,0\n2,\x1b[0mb,1\n" * 30).row_count == 60


def test_a_late_accent_is_seen(read):
    table = read(("town,y\n" + "York,1\nBath,0\n" * 30_000 + "Zürich,1\n").encode("cp1252"))
    assert "Zürich" in table.columns["town"].levels.names


def test_a_wrong_guess_has_a_fix(read):
    data = ("도시,x,y\n" + "".join(f"York,{k / 7:.3f},{k % 2}\n" for k in range(50))).encode(
        "cp949"
    )
    table = read(data)
    *runners_up, any_other = table.notices[0].fixes
    tables = [table, *(read(data, **fix.edit) for fix in runners_up)]
    assert any("도시" in each.columns for each in tables)
    assert any_other.asks == "encoding"


@pytest.mark.parametrize(
    "write", [pyreadstat.write_sav, pyreadstat.write_dta, pyreadstat.write_xport]
)
@pytest.mark.parametrize(("encoding", "typed"), [("cp1252", "latin-1"), ("cp949", "EUC_KR")])
def test_statistical_files_in_another_character_set(tmp_path, read, write, encoding, typed):
    names = WORDS[encoding].split(",")[2:]
    stand_ins = {str(k) * len(name.encode(encoding)): name for k, name in enumerate(names, 7)}
    write(pd.DataFrame({"town": [*stand_ins] * 5}), path := tmp_path / "towns")
    data = path.read_bytes()
    for stand_in, name in stand_ins.items():
        data = data.replace(stand_in.encode(), name.encode(encoding))
    assert contents(read(data)) == contents(read(data, encoding=typed)) == {"town": names * 5}
    assert "is read as" in said(read(data))
    with pytest.raises(Refusal, match="cannot be read as utf-8") as refused:
        read(data, encoding="utf-8")
    assert refused.value.fixes[0].asks == "encoding"


def test_ascii_with_a_terminals_colours_needs_no_code_page():
    rows = b"a,b\n1,\x1b[32mdebts\x1b[0m\n" + b"2,rent\n" * 3000
    assert find_encoding("t.csv", rows) == ("utf-8", ())
