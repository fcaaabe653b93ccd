"""ODBC's two conversion tables. An expectation is a value, a value with its warning, or an error."""

import ctypes as c
import datetime
from typing import NamedTuple

import pytest

from tests.driver.api import LEN, SQL, Date, Guid, Interval, Numeric, Time, Timestamp, buffer, fails, wide


class Warned(NamedTuple):
    value: object
    sqlstate: str = "01S07"


class Error(NamedTuple):
    sqlstate: str


OVERFLOW, BAD_TEXT, RESTRICTED = Error("22003"), Error("22018"), Error("07006")
MOMENT = "TIMESTAMP '2024-02-29 13:05:59.25'"
SPAN = "INTERVAL '-1 02:03:04.5' DAY TO SECOND"
NINES = "9" * 28 + "." + "9" * 10
GUID = "00000001-0002-0003-0400-000000000000"

FETCHES = [
    ("127", "STINYINT", 127),
    ("128", "STINYINT", OVERFLOW),
    ("255", "UTINYINT", 255),
    ("-1", "UTINYINT", OVERFLOW),
    ("-32768", "SSHORT", -32768),
    ("65536", "USHORT", OVERFLOW),
    ("2147483648", "SLONG", OVERFLOW),
    ("4294967295", "ULONG", 2**32 - 1),
    ("-9223372036854775807", "SBIGINT", 1 - 2**63),
    ("-1", "UBIGINT", OVERFLOW),
    ("18446744073709551615", "UBIGINT", 2**64 - 1),
    ("18446744073709551615", "SBIGINT", OVERFLOW),
    ("-12.75", "SLONG", Warned(-12)),
    ("12.00", "SLONG", 12),
    ("2.5E0", "SSHORT", Warned(2)),
    ("1E30", "SBIGINT", OVERFLOW),
    ("' 42 '", "SLONG", 42),
    ("'4.2e1'", "SLONG", 42),
    ("'4.5'", "SLONG", Warned(4)),
    ("'4x'", "SLONG", BAD_TEXT),
    ("''", "SLONG", BAD_TEXT),
    ("TRUE", "BIT", 1),
    ("TRUE", "SLONG", 1),
    ("FALSE", "CHAR", "0"),
    ("0.5", "BIT", Warned(0)),
    ("-0.5", "BIT", OVERFLOW),
    ("2", "BIT", OVERFLOW),
    ("0.1", "DOUBLE", 0.1),
    ("3", "FLOAT", 3.0),
    ("1E300", "FLOAT", OVERFLOW),
    ("'1e-3'", "DOUBLE", 0.001),
    ("'x'", "DOUBLE", BAD_TEXT),
    ("1.5E-7", "CHAR", "1.5E-7"),
    ("CAST(0.1 AS REAL)", "WCHAR", "0.1"),
    ("-0.05", "CHAR", "-0.05"),
    (NINES, "WCHAR", NINES),
    ("CAST(-12.5 AS DECIMAL(9, 2))", "NUMERIC", (9, 2, 0, 1250)),
    (NINES, "NUMERIC", (38, 10, 1, 10**38 - 1)),
    ("'1.50'", "NUMERIC", (3, 2, 1, 150)),
    ("2.5E0", "NUMERIC", (2, 1, 1, 25)),
    ("1E300", "NUMERIC", OVERFLOW),
    ("'中文😀'", "CHAR", "中文😀"),
    ("'中文😀'", "WCHAR", "中文😀"),
    ("''", "WCHAR", ""),
    ("'é'", "BINARY", "é".encode()),
    ("X'00FF'", "BINARY", b"\0\xff"),
    ("X'00FF'", "CHAR", "00FF"),
    ("X'00FF'", "WCHAR", "00FF"),
    ("X'00'", "SLONG", RESTRICTED),
    ("CAST(258 AS INTEGER)", "BINARY", b"\2\1\0\0"),
    (f"'{GUID}'", "GUID", (1, 2, 3, 4)),
    ("1", "GUID", RESTRICTED),
    ("DATE '0001-01-01'", "TYPE_DATE", (1, 1, 1)),
    ("DATE '1969-12-31'", "TYPE_TIMESTAMP", (1969, 12, 31, 0, 0, 0, 0)),
    ("DATE '2024-02-29'", "TYPE_TIME", RESTRICTED),
    ("DATE '2024-02-29'", "SLONG", RESTRICTED),
    ("1", "TYPE_DATE", RESTRICTED),
    (MOMENT, "TYPE_TIMESTAMP", (2024, 2, 29, 13, 5, 59, 250_000_000)),
    (MOMENT, "TYPE_DATE", Warned((2024, 2, 29))),
    (MOMENT, "TYPE_TIME", Warned((13, 5, 59))),
    (MOMENT, "CHAR", "2024-02-29 13:05:59.25"),
    ("TIME '13:05:59'", "TYPE_TIME", (13, 5, 59)),
    ("TIME '13:05:59'", "TYPE_DATE", RESTRICTED),
    ("'2024-02-29'", "TYPE_DATE", (2024, 2, 29)),
    ("'2023-02-29'", "TYPE_DATE", BAD_TEXT),
    ("'13:05:59'", "TYPE_TIME", (13, 5, 59)),
    (SPAN, "INTERVAL_DAY_TO_SECOND", (10, 1, 1, 2, 3, 4, 500_000)),
    (SPAN, "INTERVAL_HOUR", Warned((4, 1, 0, 26, 0, 0, 0))),
    (SPAN, "INTERVAL_YEAR", RESTRICTED),
    (SPAN, "CHAR", "-1 02:03:04.5"),
    ("INTERVAL '14' MONTH", "INTERVAL_YEAR_TO_MONTH", (7, 0, 1, 2, 0, 0, 0)),
    ("3", "INTERVAL_DAY", (3, 0, 3, 0, 0, 0, 0)),
    ("3", "INTERVAL_DAY_TO_HOUR", RESTRICTED),
    ("2000000000", "INTERVAL_MONTH", Error("22015")),
    ("'INTERVAL ''2'' YEAR'", "INTERVAL_MONTH", (2, 0, 0, 24, 0, 0, 0)),
    ("CAST(NULL AS INTEGER)", "SLONG", None),
    ("NULL", "CHAR", None),
]


def check(statement, expected, action):
    if isinstance(expected, Error):
        with fails(expected.sqlstate):
            action()
    else:
        value, states = (expected.value, [expected.sqlstate]) if isinstance(expected, Warned) else (expected, [])
        assert (action(), statement.states) == (value, states)


@pytest.mark.parametrize(("expression", "c_type", "expected"), FETCHES)
def test_sql_to_c(query, expression, c_type, expected):
    query.run(f"SELECT {expression} UNION ALL SELECT {expression}")
    for _ in range(2):  # the second row may take a shortcut
        query.Fetch()
        check(query, expected, lambda: query.get(1, getattr(SQL, f"C_{c_type}")))


@pytest.mark.parametrize(
    ("expression", "characters", "expected"),
    [
        ("123456", 7, "123456"),
        ("123456", 6, OVERFLOW),
        ("123.456", 6, Warned("123.4", "01004")),
        ("123.456", 3, OVERFLOW),
        ("1.5E-70", 5, OVERFLOW),
        ("DATE '2024-02-29'", 10, OVERFLOW),
        (MOMENT, 20, Warned("2024-02-29 13:05:59", "01004")),
        (MOMENT, 19, OVERFLOW),
        ("'abcdef'", 6, Warned("abcde", "01004")),
        ("X'010203'", 4, Warned("01", "01004")),
    ],
)
def test_short_buffers(query, expression, characters, expected):
    for c_type, unit in ((SQL.C_CHAR, 1), (SQL.C_WCHAR, 2)):
        query.first_row(f"SELECT {expression}")
        check(query, expected, lambda c_type=c_type, unit=unit: query.get(1, c_type, characters * unit))


def test_a_time_takes_todays_date(query):
    before = datetime.date.today()
    year, month, day, *time = query.first_row("SELECT TIME '01:02:03'").get(1, SQL.C_TYPE_TIMESTAMP)
    assert before <= datetime.date(year, month, day) <= datetime.date.today() and time == [1, 2, 3, 0]


def test_the_descriptor_sets_a_numerics_precision_and_scale(query):
    ard = query.descriptor(SQL.ATTR_APP_ROW_DESC)
    ard.SetDescField(1, SQL.DESC_TYPE, SQL.C_NUMERIC, 0)
    for precision, scale, expected in [(10, 4, (10, 4, 1, 1234500)), (5, 1, Warned((5, 1, 1, 1234))), (4, 2, OVERFLOW)]:
        ard.SetDescField(1, SQL.DESC_PRECISION, precision, 0)
        ard.SetDescField(1, SQL.DESC_SCALE, scale, 0)
        query.first_row("SELECT 123.45")
        check(query, expected, lambda: query.get(1, SQL.ARD_TYPE, shape=Numeric))


@pytest.mark.parametrize(
    ("c_type", "encoding", "end"), [(SQL.C_CHAR, "utf-8", 1), (SQL.C_WCHAR, "utf-16-le", 2), (SQL.C_BINARY, "utf-8", 0)]
)
def test_long_text_comes_in_pieces(query, c_type, encoding, end):
    text = "a中😀" * 40
    whole, got, piece, length = text.encode(encoding), b"", buffer(16), LEN()
    query.first_row(f"SELECT '{text}'")
    assert query.GetData(1, c_type, piece, 0, length) == SQL.SUCCESS_WITH_INFO and length.value == len(whole)
    while (code := query.GetData(1, c_type, piece, 16, length)) != SQL.NO_DATA:
        taken = min(length.value, 16 - end)
        assert length.value == len(whole) - len(got) and piece.raw[taken : taken + end] == bytes(end)
        got += piece.raw[:taken]
        assert (code, query.states) == ((SQL.SUCCESS, []) if got == whole else (SQL.SUCCESS_WITH_INFO, ["01004"]))
    assert got == whole


def test_columns_come_in_any_order_and_once(query):
    query.first_row("SELECT 1, CAST(NULL AS INTEGER), 3")
    assert [query.get(column) for column in (3, 1, 3)] == ["3", "1", "3"]
    assert query.GetData(3, SQL.C_WCHAR, buffer(9), 9, None) == SQL.NO_DATA
    with fails("22002"):
        query.GetData(2, SQL.C_SLONG, buffer(4), 4, None)


ARGUMENTS = [
    ("STINYINT", c.c_int8(-5), "INTEGER", "-5"),
    ("UTINYINT", c.c_uint8(200), "SMALLINT", "200"),
    ("SLONG", c.c_int32(200), "TINYINT", OVERFLOW),
    ("UBIGINT", c.c_uint64(2**64 - 1), "NUMERIC", str(2**64 - 1)),
    ("UBIGINT", c.c_uint64(2**63), "BIGINT", OVERFLOW),
    ("DEFAULT", c.c_int64(-(2**63)), "BIGINT", str(-(2**63))),
    ("SLONG", c.c_int32(7), "VARCHAR", "7"),
    ("BIT", c.c_uint8(1), "BIT", "1"),
    ("SLONG", c.c_int32(2), "BIT", OVERFLOW),
    ("SLONG", c.c_int32(2), "TYPE_DATE", RESTRICTED),
    ("SLONG", c.c_int32(2), "VARBINARY", RESTRICTED),
    ("DOUBLE", c.c_double(0.1 + 0.2), "DOUBLE", "0.30000000000000004"),
    ("DOUBLE", c.c_double(2.5), "DECIMAL", "2.5"),
    ("DOUBLE", c.c_double(2.5), "INTEGER", Warned("2")),
    ("DOUBLE", c.c_double(1e300), "REAL", OVERFLOW),
    ("FLOAT", c.c_float(0.1), "REAL", "0.1"),
    ("NUMERIC", Numeric(5, 2, 0, 12345), "NUMERIC", "-123.45"),
    ("CHAR", NINES.encode(), "DECIMAL", NINES),
    ("CHAR", b" 12 ", "INTEGER", "12"),
    ("CHAR", b"1.5", "INTEGER", Error("22001")),
    ("CHAR", b"x", "INTEGER", BAD_TEXT),
    ("CHAR", b"\xff", "VARCHAR", BAD_TEXT),
    ("WCHAR", wide("中'😀\"\\\n"), "WVARCHAR", "中'😀\"\\\n"),
    ("CHAR", b"", "VARCHAR", ""),
    ("CHAR", b"00ff", "VARBINARY", "00FF"),
    ("BINARY", b"\1\xff", "VARBINARY", "01FF"),
    ("GUID", Guid(1, 2, 3, 4), "GUID", GUID),
    ("TYPE_DATE", Date(2024, 2, 29), "TYPE_DATE", "2024-02-29"),
    ("TYPE_DATE", Date(2023, 2, 29), "TYPE_DATE", Error("22007")),
    ("TYPE_DATE", Date(2024, 2, 29), "TYPE_TIMESTAMP", "2024-02-29 00:00:00"),
    ("TYPE_DATE", Date(2024, 2, 29), "TYPE_TIME", RESTRICTED),
    ("TYPE_TIME", Time(1, 2, 3), "TYPE_TIME", "01:02:03"),
    ("TYPE_TIMESTAMP", Timestamp(1, 1, 1, 1, 2, 3, 4000), "TYPE_TIMESTAMP", "0001-01-01 01:02:03.000004"),
    ("TYPE_TIMESTAMP", Timestamp(2024, 1, 1, 0, 0, 0, 1), "TYPE_TIMESTAMP", Error("22008")),
    ("TYPE_TIMESTAMP", Timestamp(2024, 1, 1, 1), "TYPE_DATE", Error("22008")),
    ("TYPE_TIMESTAMP", Timestamp(2024, 1, 1), "TYPE_DATE", "2024-01-01"),
    ("CHAR", b"{ts '2024-02-29 01:02:03'}", "TYPE_TIMESTAMP", "2024-02-29 01:02:03"),
    ("CHAR", b"soon", "TYPE_DATE", BAD_TEXT),
    ("INTERVAL_DAY_TO_SECOND", Interval(10, 1, 1, 2, 3, 4, 500_000), "INTERVAL_DAY_TO_SECOND", "-1 02:03:04.5"),
    ("SLONG", c.c_int32(14), "INTERVAL_MONTH", "1-02"),
    ("INTERVAL_MONTH", Interval(2, 0, 0, 14), "INTERVAL_YEAR", Error("22015")),
    ("INTERVAL_DAY", Interval(3, 0, 9), "INTEGER", "9"),
]


@pytest.mark.parametrize(
    ("c_type", "data", "sql_type", "expected"), ARGUMENTS, ids=[f"{row[0]}-{row[2]}" for row in ARGUMENTS]
)
def test_c_to_sql(query, c_type, data, sql_type, expected):
    query.bind(
        1, getattr(SQL, f"C_{c_type}"), getattr(SQL, sql_type), data, LEN(len(data)) if c_type == "BINARY" else None
    )

    def echo():
        states = query.run("SELECT ?").states
        [(value,)] = query.rows()
        query.states = states
        return value

    check(query, expected, echo)


def test_declared_sizes_and_zero_characters(query):
    query.bind(1, SQL.C_CHAR, SQL.VARCHAR, b"a\0bc", LEN(4), size=4)
    assert query.first_row("SELECT ?").get(1, SQL.C_BINARY) == b"a\0bc"
    query.bind(1, SQL.C_CHAR, SQL.VARCHAR, b"abcde", size=4)
    with fails("22001"):
        query.run("SELECT ?")
