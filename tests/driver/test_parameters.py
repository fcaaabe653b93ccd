"""Preparing, describing, parameter arrays and data at execution."""

import ctypes as c

import pytest

from tests.driver.api import LEN, SQL, U16, buffer, fails, structure, wide
from tests.driver.queries import SLOW

Row = structure(number=c.c_int32, text=c.c_char * 8, text_length=LEN)
INSERT = "INSERT INTO t VALUES (?, ?)"


@pytest.fixture(autouse=True)
def table(statement):
    statement.run("CREATE TABLE t (a INTEGER NOT NULL, b VARCHAR(9))")


def describe_parameter(statement, number):
    kind, size = c.c_short(), LEN()
    statement.DescribeParam(number, kind, size, None, None)
    return kind.value, size.value


def test_describing_runs_nothing(connection, statement):
    statement.Prepare(SLOW, SQL.NTS)
    assert statement.result("NumResultCols") == 1
    statement.Prepare(INSERT, SQL.NTS)
    assert statement.result("NumResultCols") == 0
    assert [describe_parameter(statement, number) for number in (1, 2)] == [(SQL.INTEGER, 10), (SQL.WVARCHAR, 9)]
    assert connection.rows("SELECT * FROM t") == []


def test_markers_in_quotes_and_comments_do_not_count(statement):
    value = c.c_int32()
    statement.Prepare("SELECT 'it''s ?' AS \"?\", ? /* ? */ -- ?\n + 1", SQL.NTS)
    assert statement.result("NumParams") == 1
    statement.bind(1, SQL.C_SLONG, SQL.INTEGER, value)
    for value.value in (1, 2):
        statement.Execute()
        assert statement.rows() == [("it's ?", str(value.value + 1))]
        statement.CloseCursor()


def test_a_row_wise_array_with_an_offset_and_an_ignored_row(connection, statement):
    rows = (Row * 4)((0, b"skipped", 7), (1, b"one", SQL.NTS), (2, b"ignored", 7), (3, b"", SQL.NULL_DATA))
    statuses, processed = (U16 * 3)(), LEN()
    statement.set(PARAMSET_SIZE=3, PARAM_BIND_TYPE=c.sizeof(Row), PARAM_BIND_OFFSET_PTR=LEN(c.sizeof(Row)))
    statement.set(
        PARAM_OPERATION_PTR=(U16 * 3)(0, SQL.PARAM_IGNORE, 0), PARAM_STATUS_PTR=statuses, PARAMS_PROCESSED_PTR=processed
    )
    start = c.addressof(rows)
    statement.bind(1, SQL.C_SLONG, SQL.INTEGER, start)
    statement.bind(2, SQL.C_CHAR, SQL.VARCHAR, start + Row.text.offset, start + Row.text_length.offset)
    assert statement.run(INSERT).result("RowCount", LEN) == 2
    assert (list(statuses), processed.value) == ([SQL.PARAM_SUCCESS, SQL.PARAM_UNUSED, SQL.PARAM_SUCCESS], 3)
    assert connection.rows("SELECT * FROM t ORDER BY a") == [("1", "one"), ("3", None)]


def test_an_array_is_all_or_nothing(connection, statement):
    statuses, indicators = (U16 * 3)(), (LEN * 3)(SQL.NTS, SQL.NTS, SQL.NULL_DATA)
    numbers = c.create_string_buffer(b"1\0x\0" + b"3\0")
    statement.set(PARAMSET_SIZE=3, PARAM_STATUS_PTR=statuses)
    statement.bind(1, SQL.C_CHAR, SQL.INTEGER, numbers, indicators, capacity=2)
    with fails("22018"):
        statement.run("INSERT INTO t (a) VALUES (?)")
    assert list(statuses) == [SQL.PARAM_UNUSED, SQL.PARAM_ERROR, SQL.PARAM_UNUSED]
    numbers[2] = b"2"
    with fails("23000"):
        statement.run("INSERT INTO t (a) VALUES (?)")
    assert list(statuses) == [SQL.PARAM_ERROR] * 3 and connection.rows("SELECT * FROM t") == []


def test_a_query_has_a_result_for_each_row(statement):
    statement.set(PARAMSET_SIZE=2)
    statement.bind(1, SQL.C_SLONG, SQL.INTEGER, (c.c_int32 * 2)(4, 5))
    assert statement.run("SELECT ? * 2").rows() == [("8",)]
    assert (statement.MoreResults(), statement.rows(), statement.MoreResults()) == (SQL.SUCCESS, [("10",)], SQL.NO_DATA)


def test_data_at_execution(connection, statement):
    token = LEN()
    statement.bind(1, SQL.C_SLONG, SQL.INTEGER, 11, LEN(SQL.DATA_AT_EXEC))
    statement.bind(2, SQL.C_WCHAR, SQL.WLONGVARCHAR, 22, LEN(SQL.LEN_DATA_AT_EXEC_OFFSET))
    assert statement.ExecDirect(INSERT, SQL.NTS) == SQL.NEED_DATA
    statement.Cancel()
    assert statement.ExecDirect(INSERT, SQL.NTS) == SQL.NEED_DATA
    assert (statement.ParamData(token), token.value) == (SQL.NEED_DATA, 11)
    statement.PutData(c.c_int32(5), 0)
    assert (statement.ParamData(token), token.value) == (SQL.NEED_DATA, 22)
    statement.PutData(wide("中😀"), 4)  # half of the surrogate pair
    statement.PutData(wide("😀!")[2:], SQL.NTS)
    assert statement.ParamData(token) == SQL.SUCCESS
    assert connection.rows("SELECT * FROM t") == [("5", "中😀!")]


def test_a_value_of_many_megabytes_goes_and_returns(statement):
    data = bytes(range(256)) * 20000
    statement.bind(1, SQL.C_BINARY, SQL.LONGVARBINARY, data, LEN(len(data)))
    assert statement.first_row("SELECT ?").get(1, SQL.C_BINARY, len(data)) == data


def test_native_sql_is_the_text_itself(connection):
    out = buffer(64)
    connection.NativeSql("SELECT {fn NOW()}", SQL.NTS, out, 64, None)
    assert out.value == b"SELECT {fn NOW()}"
