"""What is too large is refused early, and a sound file is never blamed for it."""

import bz2
import gzip
import io
import json
import lzma
import random
import struct
import subprocess
import sys
import weakref
import zipfile

import numpy as np
import openpyxl
import pandas as pd
import pyarrow as pa
import pyarrow.parquet as pq
import pyreadstat
import pytest

from logit_engine import analyze
from logit_engine.spec.options import Spec
from logit_engine.support.notices import Refusal
from logit_engine.table import limits, unpacking
from logit_engine.table.file_bytes import FileBytes
from logit_engine.table.formats import columnar
from logit_engine.table.memory import rooms_in_groups
from logit_engine.table.parts import parquet_parts, sampling
from logit_engine.table.read import read_table
from logit_engine.table.text import delimited

GB, MB = 10**9, 2**20
PACKERS = {
    "gz": gzip.compress,
    "bz2": bz2.compress,
    "xz": lambda data: lzma.compress(data, preset=0),
    "zst": lambda data: pa.compress(data, "zstd", asbytes=True),
}


def packed(ending):
    """30 GB, as one member over and over."""
    return lambda path: path.write_bytes(PACKERS[ending](b"1" * 8 * MB) * 3750)


def behind_real_rows(path):
    rows = random.Random(0).randbytes(8 * MB)
    path.write_bytes(PACKERS["zst"](rows) + PACKERS["zst"](b"1" * 8 * MB) * 3750)


def sparse(path):
    with path.open("wb") as file:
        file.truncate(30 * GB)


def arrow_stream(path):
    batch = pa.record_batch({"note": ["x" * MB] * 16})
    sink, how = pa.BufferOutputStream(), pa.ipc.IpcWriteOptions(compression="zstd")
    pa.ipc.new_stream(sink, batch.schema, options=how).write_batch(batch)
    head = batch.schema.serialize().to_pybytes()
    path.write_bytes(head + sink.getvalue().to_pybytes()[len(head) :] * 2000)


def arrow_file(path):
    batch = pa.record_batch({"void": pa.nulls(10**8)})
    with pa.ipc.new_file(path, batch.schema) as file:
        for _ in range(40):
            file.write_batch(batch)


def repeated_text(rows=30_000, length=MB):
    return pa.DictionaryArray.from_arrays(np.zeros(rows, np.int32), ["x" * length])


def parquet_of_one_text(path):
    pq.write_table(pa.table({"note": repeated_text(length=MB - 99)}), path, store_schema=False)


def parquet_of_lists(path):
    notes = pa.ListArray.from_arrays(
        np.arange(0, 30_001, 2, np.int32), repeated_text(length=MB - 99)
    )
    pq.write_table(pa.table({"notes": notes}), path, store_schema=False)


def zipped(member):
    """The archive's own list says 4 GB, and nothing more is looked at."""

    def write(path):
        with zipfile.ZipFile(path, "w") as archive:
            archive.writestr(member, "1")
            archive.getinfo(member).file_size = 4 * GB

    return write


def stray_cell(row, column):
    def write(path):
        book = openpyxl.Workbook()
        book.active.cell(1, 1, "x"), book.active.cell(row, column, 1)
        book.save(path)

    return write


def workbook_of_one_text(path):
    openpyxl.Workbook().save(empty := io.BytesIO())
    cells = '<row><c t="s"><v>0</v></c></row>' * 10**6
    own = {
        "xl/sharedStrings.xml": f"<sst><si><t>{'x' * 32_000}</t></si></sst>",
        "xl/worksheets/sheet1.xml": f"<worksheet><sheetData>{cells}</sheetData></worksheet>",
    }
    with zipfile.ZipFile(empty) as old, zipfile.ZipFile(path, "w", zipfile.ZIP_DEFLATED) as new:
        for member, content in ({name: old.read(name) for name in old.namelist()} | own).items():
            new.writestr(member, content)


def zsav(rows):
    def write(path):
        pyreadstat.write_sav(pd.DataFrame({"x": [1.0] * 77}), path, compress=True)
        data = bytearray(path.read_bytes())
        data = data.replace(struct.pack("<qq", 1, 77), struct.pack("<qq", 1, rows))
        data[80:84], data[-24:-16] = struct.pack("<i", rows), struct.pack("<q", 30 * GB)
        path.write_bytes(data)

    return write


BOMBS = {
    **{f"a.csv.{ending}": packed(ending) for ending in PACKERS},
    "late.csv.zst": behind_real_rows,
    "a.csv": sparse,
    "a.arrows": arrow_stream,
    "a.arrow": arrow_file,
    "a.parquet": parquet_of_one_text,
    "lists.parquet": parquet_of_lists,
    "a.zip": zipped("a.csv"),
    "a.ods": zipped("content.xml"),
    "text.xlsx": workbook_of_one_text,
    "stray.xlsx": stray_cell(10**6, 99),
    "a.zsav": zsav(2 * 10**9),
    "uncounted.zsav": zsav(-1),
}
MEASURE = """
import sys
from logit_engine.spec.options import Spec
from logit_engine.table import limits
from logit_engine.table.read import read_table
limits.available_memory = lambda: 14 * 10**9
for path in sys.argv[1:]:
    try:
        read_table(path, Spec())
    except limits.TooLarge:
        with open("/proc/self/status") as status:
            print(next(line.split()[1] for line in status if line.startswith("VmHWM")))
"""


@pytest.mark.skipif(sys.platform != "linux", reason="reads the peak from /proc")
def test_bombs_are_refused_within_a_gigabyte(tmp_path):
    for name, write in BOMBS.items():
        write(tmp_path / name)
    command = [sys.executable, "-c", MEASURE, *BOMBS]
    run = subprocess.run(command, cwd=tmp_path, capture_output=True, text=True)
    peaks = dict(zip(BOMBS, map(int, run.stdout.split()), strict=False))
    assert (run.stderr, list(peaks)) == ("", list(BOMBS))
    assert max(peaks.values()) * 1024 < GB / 2, peaks


def test_compressed_arrow_files_and_parquet_pages_count_as_unpacked(tmp_path, monkeypatch):
    table = pa.table({"note": ["x" * MB] * 40})
    pq.write_table(table, parquet := tmp_path / "a.parquet", use_dictionary=False)
    table.to_pandas().to_feather(arrow := tmp_path / "a.arrow", compression="zstd")
    monkeypatch.setattr(limits, "available_memory", lambda: 70 * MB)
    for path in (parquet, arrow):
        with pytest.raises(limits.TooLarge, match="--cluster local"):
            read_table(path, Spec())


@pytest.mark.parametrize(
    ("missing", "work"), [("impute", "The model"), ("multiple", "Multiple imputation")]
)
def test_a_model_that_would_not_fit_is_refused_before_it_is_made(missing, work, monkeypatch):
    monkeypatch.setattr(limits, "_ALWAYS_FITS", 0)
    monkeypatch.setattr(limits, "available_memory", lambda: 100)
    frame = pd.DataFrame({"x": [1.5, None, 2.5, 4, 3] * 20, "y": [0, 1] * 50})
    with pytest.raises(Refusal, match=f"{work} needs .* GB is free. Leave out columns"):
        _ = analyze(frame, missing=missing).fit


def test_one_long_text_among_short_ones_fits(tmp_path, monkeypatch):
    pq.write_table(pa.table({"note": ["x" * 10**5, *"ab" * 10**5]}), path := tmp_path / "a.parquet")
    monkeypatch.setattr(limits, "available_memory", lambda: 70 * MB)
    assert read_table(path, Spec()).row_count == 200_001


def test_a_far_cell_with_only_a_format_costs_nothing(tmp_path):
    book = openpyxl.Workbook()
    book.active.append(["x", "y"]), book.active.append([1, 2])
    book.active.cell(10**6, 9999).number_format = "0.0"
    book.save(path := tmp_path / "a.xlsx")
    assert read_table(path, Spec()).row_count == 1


def test_a_file_that_only_begins_like_a_bomb_is_read(tmp_path, monkeypatch):
    data = b"1" * 20 * MB + random.Random(0).randbytes(MB)
    (path := tmp_path / "a.gz").write_bytes(gzip.compress(data))
    monkeypatch.setattr(limits, "available_memory", lambda: 100 * MB)
    with path.open("rb") as file:
        assert unpacking.unpacked("a.gz", file) == ("a", data)


def test_the_sample_of_a_large_table_is_bounded_in_bytes(tmp_path, monkeypatch):
    notes = pa.table({"note": repeated_text(20_000, 1000)})
    pq.write_table(notes, path := tmp_path / "a.parquet", store_schema=False)
    monkeypatch.setattr(sampling, "_MOST_BYTES", MB)
    monkeypatch.setattr(parquet_parts, "_MOST_BYTES", MB)
    table, total = sampling.read_sample(str(path), Spec())
    assert (total, 900 < table.row_count < 1100) == (20_000, True)


@pytest.mark.parametrize(("name", "told"), [("a.parquet", "long text"), ("a.arrow", "in parts")])
def test_where_no_sample_can_be_drawn_the_size_is_still_the_cause(tmp_path, name, told):
    BOMBS[name](path := tmp_path / name)
    with pytest.raises(Refusal, match=f"too large for memory.*{told}"):
        sampling.read_sample(str(path), Spec())


@pytest.mark.parametrize(
    "error",
    [
        MemoryError(),
        pa.ArrowMemoryError("malloc of size 64 failed"),
        OSError("ZSTD decompression failed: Allocation error : not enough memory"),
        pa.ArrowException("Unknown error: Failed to launch worker thread"),
    ],
)
def test_a_sound_file_is_not_called_damaged_when_memory_is_short(tmp_path, monkeypatch, error):
    def fail(*_):
        raise error

    pq.write_table(pa.table({"x": [1]}), path := tmp_path / "a.parquet")
    monkeypatch.setattr(columnar, "_parquet", fail)
    with pytest.raises(limits.TooLarge, match=r"Memory ran out while a\.parquet"):
        read_table(path, Spec())


def groups(tmp_path, membership, kind, root, files):
    (tmp_path / "cgroup").write_text(f"9:name=systemd:/\n{membership}\n")
    mount = f"40 36 0:36 {root} {tmp_path}/fs rw shared:9 - {kind} cgroup rw\n"
    (tmp_path / "mountinfo").write_text(f"1 0 8:1 / / rw - ext4 /dev/sda1 rw\n{mount}")
    names = ("memory.max", "memory.current", "memory.stat")
    if kind == "cgroup":
        names = ("memory.limit_in_bytes", "memory.usage_in_bytes", "memory.stat")
    for folder, texts in files.items():
        (tmp_path / "fs" / folder).mkdir(parents=True, exist_ok=True)
        for name, text in zip(names, texts, strict=True):
            (tmp_path / "fs" / folder / name).write_text(f"{text}\n")
    return min(rooms_in_groups(tmp_path), default=None)


@pytest.mark.parametrize(
    ("membership", "kind", "root", "files", "room"),
    [
        ("0::/", "cgroup2", "/", {"": (900, 300, "anon 200\ninactive_file 100")}, 700),
        ("0::/a/b", "cgroup2", "/", {"a": (500, 400, "anon 400"), "a/b": (900, 9, "anon 9")}, 100),
        ("0::/a/b", "cgroup2", "/", {"a": (500, 9, "anon 9"), "a/b": ("max", 9, "anon 9")}, 491),
        ("0::/a", "cgroup2", "/", {"a": ("max", 9, "anon 9"), "other": (1, 0, "anon 0")}, None),
        ("4:cpu,memory:/job", "cgroup", "/", {"job": (800, 300, "total_active_file 50")}, 550),
        ("4:memory:/box/in", "cgroup", "/box", {"": (900, 0, "rss 0"), "in": (70, 0, "rss 0")}, 70),
        ("4:memory:/box", "cgroup", "/box", {"": (2**63, 9, "hierarchical_memory_limit 60")}, 51),
    ],
)
def test_limits_of_control_groups(tmp_path, membership, kind, root, files, room):
    assert groups(tmp_path, membership, kind, root, files) == room


def test_a_system_without_control_groups(tmp_path):
    assert list(rooms_in_groups(tmp_path)) == []


@pytest.mark.parametrize("cell", ["x" * 5 * MB, "-" * 5 * MB], ids=["word", "sign"])
def test_a_huge_cell_makes_no_huge_notice(tmp_path, cell):
    rows = "".join(f"{'ab'[k % 2]},{k % 7},{int(k % 3 > 0)}\n" for k in range(60))
    (path := tmp_path / "a.csv").write_text(f"g,v,y\n{rows}{cell},1,1\n{cell}{cell[0]},2,0\n")
    analysis = analyze(path, test_size=0)
    assert len(analysis.table.columns["g"].levels.names) == 4
    assert len(json.dumps(analysis.to_dict())) < 20_000


def test_arrows_threads_are_given_none_of_pythons_memory(monkeypatch):
    """One that lets go of it while Python exits would abort the process."""
    data = np.frombuffer(b"x,y\n" + b"1,2\n" * 3 * MB, np.uint8).copy()
    held, original = [], delimited.arrow_csv.read_csv

    def keep_hold(buffer, *options):
        held.append(buffer)
        return original(buffer, *options)

    monkeypatch.setattr(delimited.arrow_csv, "read_csv", keep_hold)
    layout = delimited.find_layout("a", data[:400].tobytes(), Spec())
    delimited.parse_rows("a", memoryview(data)[4:], layout, Spec())
    alive = weakref.ref(data)
    del data
    assert held and alive() is None

    content = b"PAR1" + bytes(99)
    references = sys.getrefcount(content)
    with FileBytes("a", ".parquet", None, content).open():
        assert sys.getrefcount(content) == references
