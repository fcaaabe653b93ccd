"""Files written by pyarrow, DuckDB and openpyxl read back equal, and those programs read ours."""

import contextlib
import random
import uuid
from datetime import UTC, date, datetime, time, timedelta
from decimal import Decimal

import duckdb
import openpyxl
import pyarrow as pa
import pyarrow.parquet as pq
import pyodbc
import pytest

from tests.support.queries import fails, rows

COUNT = 5000


def make_table():
    draw = random.Random(7)
    makers = {
        "flag": (pa.bool_(), lambda: draw.random() < 0.5),
        "tiny": (pa.int8(), lambda: draw.randrange(-128, 128)),
        "small": (pa.int32(), lambda: draw.randrange(-(2**31), 2**31)),
        "big": (pa.int64(), lambda: draw.randrange(-(2**63), 2**63)),
        "positive": (pa.uint32(), lambda: draw.randrange(2**32)),
        "huge": (pa.uint64(), lambda: draw.randrange(2**64)),
        "single": (pa.float32(), lambda: draw.randrange(1000) / 8),
        "ratio": (pa.float64(), draw.random),
        "price": (pa.decimal128(9, 2), lambda: Decimal(draw.randrange(-(10**8), 10**8)).scaleb(-2)),
        "wide": (pa.decimal128(28, 4), lambda: Decimal(draw.randrange(-(10**27), 10**27)).scaleb(-4)),
        "word": (pa.string(), lambda: draw.choice(["", "é", "apple", "applesauce"])),
        "line": (pa.string(), lambda: f"line {draw.random()}"),
        "bytes": (pa.binary(), lambda: draw.randbytes(draw.randrange(5))),
        "born": (pa.date32(), lambda: date(1900, 1, 1) + timedelta(draw.randrange(60000))),
        "clock": (pa.time32("ms"), lambda: time(draw.randrange(24), 30)),
        "seen": (pa.timestamp("ns"), lambda: datetime(1960, 1, 1) + timedelta(microseconds=draw.randrange(10**15))),
    }
    columns = {"id": pa.array(range(COUNT))}
    for name, (kind, make) in makers.items():
        columns[name] = pa.array([None if draw.random() < 0.1 else make() for _ in range(COUNT)], kind)
    return pa.table(columns)


TABLE = make_table()
ROWS = [tuple(row.values()) for row in TABLE.to_pylist()]
ENCODINGS = {
    "small": "DELTA_BINARY_PACKED",
    "big": "DELTA_BINARY_PACKED",
    "ratio": "BYTE_STREAM_SPLIT",
    "single": "BYTE_STREAM_SPLIT",
    "word": "DELTA_LENGTH_BYTE_ARRAY",
    "line": "DELTA_BYTE_ARRAY",
    "wide": "DELTA_BYTE_ARRAY",
    "flag": "RLE",
}


def load(db, path):
    db.execute(f"COPY t FROM '{path}' (CREATE)")
    return rows(db, "SELECT * FROM t ORDER BY 1")


@pytest.mark.parametrize(
    "options",
    [
        {},
        {"compression": "none", "use_dictionary": False, "write_page_checksum": True},
        {"compression": "gzip", "data_page_version": "2.0", "row_group_size": 700},
        {"compression": "zstd", "data_page_size": 300, "write_batch_size": 100, "dictionary_pagesize_limit": 2000},
        {"compression": "lz4", "use_dictionary": False, "column_encoding": ENCODINGS, "data_page_version": "2.0"},
        {"flavor": "spark", "use_deprecated_int96_timestamps": True, "store_decimal_as_integer": True},
    ],
)
def test_parquet_from_pyarrow(db, import_dir, options):
    pq.write_table(TABLE, import_dir / "t.parquet", **options)
    assert load(db, import_dir / "t.parquet") == ROWS


@pytest.mark.parametrize("version", ["v1", "v2"])
def test_parquet_from_duckdb(db, import_dir, version):
    peer = duckdb.connect()
    peer.register("source", TABLE)
    peer.execute(f"COPY source TO '{import_dir}/t.parquet' (PARQUET_VERSION {version})")
    assert load(db, import_dir / "t.parquet") == ROWS


def test_others_read_our_parquet(db, server, import_dir):
    pq.write_table(TABLE, import_dir / "t.parquet")
    load(db, import_dir / "t.parquet")
    path = server.export_dir / f"{import_dir.name}.parquet"
    db.execute(f"COPY (SELECT * FROM t ORDER BY 1) TO '{path}'")
    assert [tuple(row.values()) for row in pq.read_table(path).to_pylist()] == ROWS
    assert duckdb.execute(f"FROM '{path}'").fetchall() == ROWS


def test_instants_uuids_and_nested_columns(project, import_dir):
    key = uuid.UUID(int=12345)
    columns = {"list": [[1]], "at": [datetime(2024, 1, 1, tzinfo=UTC)], "key": pa.array([key.bytes], pa.uuid())}
    pq.write_table(pa.table(columns), import_dir / "t.parquet")
    db = project.connect(TimeZone="Asia/Shanghai")
    with fails("0A000", "column list is nested"):
        load(db, import_dir / "t.parquet")
    db.execute(f"COPY t FROM '{import_dir}/t.parquet' (CREATE, IGNORE_EXTRA)")
    assert rows(db, "SELECT * FROM t") == [(datetime(2024, 1, 1, 8), str(key))]


def test_a_value_that_does_not_fit_is_named(db, import_dir):
    pq.write_table(pa.table({"n": range(40000)}), import_dir / "t.parquet")
    db.execute("CREATE TABLE t (n SMALLINT)")
    with fails("22003", "row 32769, column N: '32768'"):
        db.execute(f"COPY t FROM '{import_dir}/t.parquet'")
    assert rows(db, f"COPY t FROM '{import_dir}/t.parquet' (REJECTS bad)") == [(32768, 7232, None)]


def test_damaged_parquet_never_stops_the_server(db, import_dir):
    path = import_dir / "t.parquet"
    pq.write_table(
        TABLE.slice(0, 40),
        path,
        compression="none",
        use_dictionary=["id", "price"],
        column_encoding=ENCODINGS,
        store_schema=False,
    )
    expected, whole, draw = load(db, path), path.read_bytes(), random.Random(1)
    db.execute("CREATE TABLE scratch AS SELECT * FROM t")
    for _ in range(1500):
        damaged = bytearray(whole)
        damaged[draw.randrange(len(whole))] = draw.choice([0, 127, 255, draw.randrange(256)])
        path.write_bytes(damaged)
        with contextlib.suppress(pyodbc.Error):
            db.execute(f"COPY scratch FROM '{path}'")
    assert rows(db, "SELECT * FROM t ORDER BY 1") == expected


def test_numbers_typed_as_text_beside_real_ones(db, import_dir):
    book = openpyxl.Workbook()
    for row in [["a", "b"], ["1,5", "1.200"], [2.125, 3]]:
        book.active.append(row)
    book.save(import_dir / "t.xlsx")
    assert load(db, import_dir / "t.xlsx") == [(1.5, 1200), (2.125, 3)]


def test_workbook_from_openpyxl(db, import_dir):
    data = [
        (1, "a\nb", Decimal("4.35"), date(2024, 2, 29), datetime(1999, 12, 31, 23, 59, 59), time(6, 30), True, "00123"),
        (2, None, Decimal(-1), date(1900, 3, 1), datetime(2024, 1, 1), None, False, "00007"),
    ]
    book = openpyxl.Workbook()
    for row in [["Report"], [], ["id", "note", "price", "born", "seen", "clock", "flag", "zip"], *data]:
        book.active.append(row)
    book.active["H5"] = 7
    book.active["H5"].number_format = "00000"
    book.save(import_dir / "t.xlsx")
    assert load(db, import_dir / "t.xlsx") == data


def test_a_formula_with_no_saved_value_is_not_null(db, import_dir):
    book, path = openpyxl.Workbook(), import_dir / "t.xlsx"
    for row in [["item", "n", "twice"], ["a", 2, "=B2*2"], ["Total", "=SUM(B2:B2)"]]:
        book.active.append(row)
    book.save(path)
    db.execute("CREATE TABLE t (item VARCHAR, n INTEGER, twice INTEGER)")
    with fails("22018", "row 2, column TWICE: '=B2*2'"):
        db.execute(f"COPY t FROM '{path}'")
    db.execute(f"COPY c FROM '{path}' (CREATE, TOTALS skip)")
    assert rows(db, "SELECT * FROM c") == [("a", 2, "=B2*2")]


def test_times_past_a_day(db, import_dir):
    book = openpyxl.Workbook()
    for row in [["id", "worked", "seen"], [1, 1.5 + 1 / 1440, 45376.5], [2, 0.25, 45377]]:
        book.active.append(row)
    for row in (2, 3):
        book.active.cell(row, 2).number_format = "[h]:mm"
        book.active.cell(row, 3).number_format = "h:mm"
    book.save(import_dir / "t.xlsx")
    expected = [(1, "36:01:00", datetime(2024, 3, 25, 12)), (2, "06:00:00", datetime(2024, 3, 26))]
    assert load(db, import_dir / "t.xlsx") == expected


def test_openpyxl_reads_typed_cells(db, server, import_dir):
    cells = {
        "'=1+1'": "=1+1",
        "'007'": "007",
        "TRUE": True,
        "-12.50": -12.5,
        "1e-7": 1e-7,
        "999999999999999": 999999999999999,
        "9007199254740993": "9007199254740993",
        "CAST(NULL AS DATE)": None,
        "DATE '1900-03-01'": datetime(1900, 3, 1),
        "DATE '1900-02-28'": "1900-02-28",
        "TIME '13:05:07'": time(13, 5, 7),
        "TIMESTAMP '2024-02-29 13:05:00.25'": datetime(2024, 2, 29, 13, 5, 0, 250000),
        "TIMESTAMP '2024-02-29 13:05:00.000001'": "2024-02-29 13:05:00.000001",
    }
    db.execute(f"COPY (SELECT {', '.join(list(cells) * 3)}) TO '{import_dir.name}.xlsx' (HEADER false)")
    (row,) = openpyxl.load_workbook(server.export_dir / f"{import_dir.name}.xlsx").active.rows
    assert [cell.value for cell in row] == list(cells.values()) * 3
    assert row[0].data_type == "s"
