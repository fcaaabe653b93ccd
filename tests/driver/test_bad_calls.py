"""Null pointers, wrong lengths and calls out of order, made straight to the driver."""

import ctypes as c
import re
import subprocess

import pytest

from tests.driver import mock as m
from tests.driver.api import LEN, SQL, U16, Handle, buffer, call, fails, wide
from tests.support.paths import DRIVER

NTS = SQL.NTS
ROOM = buffer(64)
UNUSED, PREPARED, OPEN, ON_ROW, NO_ROWS, WAITING = range(6)

STATEMENT_CALLS = [
    (UNUSED, "HY009", "ExecDirect", None, NTS),
    (UNUSED, "HY090", "ExecDirect", "x", -7),
    (UNUSED, "HY009", "PrepareW", None, 1),
    (UNUSED, "22021", "ExecDirect", b"\xff", 1),
    (UNUSED, "22021", "ExecDirectW", wide("\ud800"), NTS),
    (UNUSED, "22021", "ExecDirect", b"DELETE FROM t\0 WHERE a", 22),
    (UNUSED, "07002", "ExecDirect", "SELECT ?", NTS),
    (UNUSED, "HY010", "Execute"),
    (UNUSED, "HY010", "Fetch"),
    (UNUSED, "HY010", "NumResultCols", ROOM),
    (UNUSED, "HY010", "NumParams", ROOM),
    (UNUSED, "HY010", "RowCount", ROOM),
    (UNUSED, "HY010", "ParamData", ROOM),
    (UNUSED, "HY010", "PutData", ROOM, 1),
    (UNUSED, "24000", "CloseCursor"),
    (UNUSED, "HY092", "FreeStmt", 99),
    (UNUSED, "HY092", "SetStmtAttr", 1227, 1, 0),
    (UNUSED, "HY092", "GetStmtAttr", 1228, ROOM, 8, None),
    (UNUSED, "HY024", "SetStmtAttr", SQL.ATTR_ROW_ARRAY_SIZE, 0, 0),
    (UNUSED, "HY024", "SetStmtAttr", SQL.ATTR_CURSOR_TYPE, 9, 0),
    (UNUSED, "HY024", "SetStmtAttr", SQL.ATTR_APP_ROW_DESC, ROOM, 0),
    (UNUSED, "HY017", "SetStmtAttr", SQL.ATTR_IMP_ROW_DESC, None, 0),
    (UNUSED, "HYC00", "SetStmtAttr", SQL.ATTR_ASYNC_ENABLE, 1, 0),
    (UNUSED, "07009", "BindCol", 0, SQL.C_CHAR, ROOM, 8, None),
    (UNUSED, "HY003", "BindCol", 1, 999, ROOM, 8, None),
    (UNUSED, "HY090", "BindCol", 1, SQL.C_CHAR, ROOM, -1, None),
    (UNUSED, "07009", "BindParameter", 0, 1, SQL.C_CHAR, SQL.CHAR, 0, 0, ROOM, 0, None),
    (UNUSED, "HY105", "BindParameter", 1, 77, SQL.C_CHAR, SQL.CHAR, 0, 0, ROOM, 0, None),
    (UNUSED, "HY003", "BindParameter", 1, 1, 999, SQL.CHAR, 0, 0, ROOM, 0, None),
    (UNUSED, "HY004", "BindParameter", 1, 1, SQL.C_CHAR, 999, 0, 0, ROOM, 0, None),
    (UNUSED, "HY009", "BindParameter", 1, 1, SQL.C_CHAR, SQL.CHAR, 0, 0, None, 0, None),
    (UNUSED, "HY104", "BindParameter", 1, 1, SQL.C_CHAR, SQL.DECIMAL, 5, -1, ROOM, 0, None),
    (UNUSED, "HY004", "GetTypeInfo", 999),
    (UNUSED, "HY090", "Tables", None, 0, "x", -9, None, 0, None, 0),
    (UNUSED, "HY009", "PrimaryKeys", None, 0, None, 0, None, 0),
    (UNUSED, "HY100", "Statistics", None, 0, None, 0, "t", NTS, 9, 0),
    (UNUSED, "HY097", "SpecialColumns", 9, None, 0, None, 0, "t", NTS, 0, 0),
    (UNUSED, "34000", "SetCursorName", "SQL_CUR1", NTS),
    (PREPARED, "HY010", "Fetch"),
    (PREPARED, "07009", "DescribeParam", 1, None, None, None, None),
    (OPEN, "24000", "ExecDirect", "SELECT 1", NTS),
    (OPEN, "24000", "Tables", None, 0, None, 0, None, 0, None, 0),
    (OPEN, "24000", "GetData", 1, SQL.C_CHAR, ROOM, 8, None),
    (OPEN, "24000", "SetStmtAttr", SQL.ATTR_CURSOR_TYPE, SQL.CURSOR_STATIC, 0),
    (OPEN, "HY106", "FetchScroll", SQL.FETCH_PRIOR, 0),
    (OPEN, "07009", "DescribeCol", 2, None, 0, None, None, None, None, None),
    (OPEN, "HY090", "DescribeCol", 1, ROOM, -1, None, None, None, None, None),
    (OPEN, "HY091", "ColAttribute", 1, 9999, None, 0, None, None),
    (ON_ROW, "07009", "GetData", 0, SQL.C_CHAR, ROOM, 8, None),
    (ON_ROW, "07009", "GetData", 2, SQL.C_CHAR, ROOM, 8, None),
    (ON_ROW, "07009", "GetData", 1, SQL.ARD_TYPE, ROOM, 8, None),
    (ON_ROW, "HY003", "GetData", 1, 0, ROOM, 8, None),
    (ON_ROW, "HY009", "GetData", 1, SQL.C_SLONG, None, 8, None),
    (ON_ROW, "HY090", "GetData", 1, SQL.C_CHAR, ROOM, -1, None),
    (NO_ROWS, "24000", "Fetch"),
    (NO_ROWS, "07005", "DescribeCol", 1, None, 0, None, None, None, None, None),
    (WAITING, "HY010", "Execute"),
    (WAITING, "HY010", "FreeStmt", SQL.RESET_PARAMS),
    (WAITING, "HY010", "PutData", ROOM, 1),
]

CONNECTION_CALLS = [
    ("08002", "Connect", "x", NTS, None, 0, None, 0),
    ("HY092", "SetConnectAttr", 30002, 1, 0),
    ("HY092", "GetConnectAttr", 30002, ROOM, 4, None),
    ("HY024", "SetConnectAttr", SQL.ATTR_AUTOCOMMIT, 2, 0),
    ("HY011", "SetConnectAttr", SQL.ATTR_LOGIN_TIMEOUT, 2, 0),
    ("HYC00", "SetConnectAttr", SQL.ATTR_TXN_ISOLATION, SQL.TXN_SERIALIZABLE, 0),
    ("HY009", "SetConnectAttr", SQL.ATTR_CURRENT_CATALOG, None, 0),
    ("HY096", "GetInfo", 9999, ROOM, 8, None),
    ("HY090", "GetInfo", SQL.DBMS_NAME, ROOM, -1, None),
    ("HY009", "GetFunctions", SQL.API_SQLFETCH, None),
    ("HY009", "NativeSql", None, 0, ROOM, 8, None),
]

RESULT = m.schema(m.INTEGER) + m.batch(7) + m.done() + m.end()


@pytest.fixture
def direct(mock, connect):
    return connect(mock.connection_string(), direct=True)


def statement_in(state, connection, mock):
    statement = connection.statement()
    if state == PREPARED:
        statement.Prepare("SELECT 1", NTS)
    elif state == WAITING:
        statement.bind(1, SQL.C_CHAR, SQL.CHAR, None, LEN(SQL.DATA_AT_EXEC))
        assert statement.ExecDirect("SELECT ?", NTS) == SQL.NEED_DATA
    elif state != UNUSED:
        mock.replies.append(m.done(1) + m.end() if state == NO_ROWS else RESULT)
        (statement.first_row if state == ON_ROW else statement.run)("SELECT 1")
    return statement


def test_bad_statement_calls_leave_the_handle_usable(direct, mock):
    for state, sqlstate, function, *arguments in STATEMENT_CALLS:
        statement = statement_in(state, direct, mock)
        assert call(statement.library, function, statement, *arguments) == SQL.ERROR, (function, arguments)
        assert statement.diagnostics()[0][0] == sqlstate, (function, arguments)
        statement.Cancel()
        mock.replies.append(RESULT)
        assert statement.run("SELECT 7").rows() == [("7",)]
        statement.free()


def test_bad_connection_calls(direct, connect):
    for sqlstate, function, *arguments in CONNECTION_CALLS:
        with fails(sqlstate):
            getattr(direct, function)(*arguments)
    with fails("HY012"):
        direct.end(9)
    with fails("HY010"):
        direct.free()
    with fails("HY010"):
        direct.environment.free()
    closed = connect(direct=True)
    with fails("08003"):
        closed.statement()
    with fails("08003"):
        closed.Disconnect()


def exported_names():
    listing = subprocess.run(["nm", "-D", "--defined-only", DRIVER], capture_output=True, text=True, check=True).stdout
    return set(re.findall(r" T (\w+)", listing))


def test_every_function_refuses_null_and_mistaken_handles(direct):
    takes_type = ("SQLAllocHandle", "SQLFreeHandle", "SQLEndTran", "SQLCancelHandle", "SQLGetDiag")
    for name in exported_names():
        for handle in (None, direct if name.endswith("EnvAttr") or "Error" in name else direct.environment):
            arguments = [SQL.HANDLE_STMT, handle] if name.startswith(takes_type) else [handle]
            assert call(direct.library, name[3:], *arguments, *[None] * 13) == SQL.INVALID_HANDLE, name


def test_the_exports_are_what_get_functions_says(direct):
    bitmap = (U16 * SQL.API_ODBC3_ALL_FUNCTIONS_SIZE)()
    direct.GetFunctions(SQL.API_ODBC3_ALL_FUNCTIONS, bitmap)
    claimed = {number for number in range(16 * len(bitmap)) if bitmap[number // 16] >> number % 16 & 1}
    names = exported_names()
    assert claimed == {getattr(SQL, f"API_{name.removesuffix('W').upper()}") for name in names}
    assert (len(claimed), sum(name.endswith("W") for name in names)) == (58, 31)


def test_results_may_be_left_out(direct, mock):
    statement = statement_in(ON_ROW, direct, mock)
    assert statement.DescribeCol(1, None, 0, None, None, None, None, None) == SQL.SUCCESS
    assert statement.ColAttribute(1, SQL.DESC_NAME, None, 0, None, None) == SQL.SUCCESS
    assert statement.NumResultCols(None) == statement.RowCount(None) == SQL.SUCCESS
    assert direct.GetInfo(SQL.DBMS_NAME, None, 0, None) == direct.GetInfo(SQL.GROUP_BY, None, 0, None) == SQL.SUCCESS


def test_bad_descriptor_calls(direct):
    statement = direct.statement()
    ard, ird = statement.descriptor(SQL.ATTR_APP_ROW_DESC), statement.descriptor(SQL.ATTR_IMP_ROW_DESC)
    for sqlstate, descriptor, function, *arguments in [
        ("HY016", ird, "SetDescField", 1, SQL.DESC_TYPE, SQL.C_CHAR, 0),
        ("HY007", ird, "GetDescField", 1, SQL.DESC_TYPE, ROOM, 2, None),
        ("HY091", ard, "GetDescField", 1, SQL.DESC_LABEL, ROOM, 8, None),
        ("HY091", ard, "SetDescField", 0, SQL.DESC_ALLOC_TYPE, 1, 0),
        ("07009", ard, "SetDescField", -1, SQL.DESC_TYPE, SQL.C_CHAR, 0),
        ("07009", ard, "SetDescField", 0, SQL.DESC_COUNT, -1, 0),
        ("HY021", ard, "SetDescRec", 1, SQL.C_NUMERIC, 0, 19, 99, 0, ROOM, None, None),
        ("HY021", ard, "SetDescRec", 1, SQL.DATETIME, 9, 16, 0, 0, ROOM, None, None),
    ]:
        with fails(sqlstate):
            getattr(descriptor, function)(*arguments)
    with fails("HY017"):
        ard.free()
    with fails("HY017"):
        direct.statement().set(APP_ROW_DESC=ard)
    assert Handle(direct.library, SQL.HANDLE_DESC, direct).GetDescField(1, SQL.DESC_TYPE, ROOM, 2, None) == SQL.NO_DATA


def test_diagnostics_are_read_without_being_lost(direct, mock):
    statement = direct.statement()
    mock.replies.append(m.end("42S02", "no table 表"))
    with fails("42S02"):
        statement.run("SELECT 1")
    state, text, length = buffer(6), buffer(9), c.c_short()
    assert (
        call(direct.library, "GetDiagRec", SQL.HANDLE_STMT, statement, 1, state, None, text, 9, length)
        == SQL.SUCCESS_WITH_INFO
    )
    assert (text.value, length.value) == (b"[Ashlar]", len("[Ashlar][ODBC] no table 表".encode()))
    assert statement.diagnostic_field(0, SQL.DIAG_NUMBER, c.c_int32) == 1
    assert statement.diagnostic_field(0, SQL.DIAG_RETURNCODE, c.c_short) == SQL.ERROR
    assert statement.diagnostic_field(1, SQL.DIAG_SUBCLASS_ORIGIN, c.c_char * 16) == b"ODBC 3.0"
    for expected in (SQL.SUCCESS, SQL.NO_DATA):
        assert call(direct.library, "Error", None, None, statement, state, None, ROOM, 64, None) == expected
    assert state.value == b"42S02"
