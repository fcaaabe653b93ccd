"""Bound columns, arrays, scrolling, descriptors and several results."""

import ctypes as c

import pytest

from tests.driver.api import LEN, SQL, U16, Handle, buffer, call, fails, structure
from tests.driver.queries import ENDLESS, counting

Text = c.c_char * 12
Row = structure(number=c.c_int32, text=Text, text_length=LEN)


def expected_text(number):
    return f"row {number}".encode() if number % 5 else None


def test_column_wise_arrays_cross_batches(query):
    size, total = 700, 9000
    fetched, statuses, lengths = LEN(), (U16 * size)(), (LEN * size)()
    query.set(ROW_ARRAY_SIZE=size, ROWS_FETCHED_PTR=fetched, ROW_STATUS_PTR=statuses)
    numbers = query.bind_column(1, SQL.C_SLONG, (c.c_int32 * size)())
    texts = query.bind_column(2, SQL.C_CHAR, (Text * size)(), 12, lengths)
    query.run(counting(total))
    seen = []
    while query.Fetch() == SQL.SUCCESS:
        assert list(statuses) == [SQL.ROW_SUCCESS] * fetched.value + [SQL.ROW_NOROW] * (size - fetched.value)
        seen += [(numbers[i], texts[i].value if lengths[i] >= 0 else None) for i in range(fetched.value)]
    assert fetched.value == 0 and seen == [(number, expected_text(number)) for number in range(1, total + 1)]


def test_row_wise_arrays_with_an_offset(query):
    rows, offset = (Row * 6)(), LEN()
    query.set(ROW_ARRAY_SIZE=3, ROW_BIND_TYPE=c.sizeof(Row), ROW_BIND_OFFSET_PTR=offset)
    start = c.addressof(rows)
    query.BindCol(1, SQL.C_SLONG, start, 0, None)
    query.BindCol(2, SQL.C_CHAR, start + Row.text.offset, 12, start + Row.text_length.offset)
    query.first_row(counting(6))
    offset.value = 3 * c.sizeof(Row)
    query.Fetch()
    assert [row.value for row in rows[3:]] == [(4, b"row 4", 5), (5, b"", SQL.NULL_DATA), (6, b"row 6", 5)]
    assert rows[0].value == (1, b"row 1", 5)


def test_each_row_has_its_own_status(query):
    statuses = (U16 * 4)()
    query.set(ROW_ARRAY_SIZE=4, ROW_STATUS_PTR=statuses)
    values = query.bind_column(1, SQL.C_STINYINT, (c.c_int8 * 4)())
    assert query.run("VALUES (1.0), (2.5), (300.0), (4.0)").Fetch() == SQL.SUCCESS_WITH_INFO
    assert query.states == ["01S07", "22003"]
    assert query.diagnostic_field(2, SQL.DIAG_ROW_NUMBER) == 3
    assert list(statuses) == [SQL.ROW_SUCCESS, SQL.ROW_SUCCESS_WITH_INFO, SQL.ROW_ERROR, SQL.ROW_SUCCESS]
    assert (values[1], values[3]) == (2, 4)


def test_bindings_can_change_between_rows(query):
    length = LEN()
    text = query.bind_column(2, SQL.C_CHAR, buffer(4), 4, length)
    assert query.run(counting(9)).Fetch() == SQL.SUCCESS_WITH_INFO
    assert (query.states, text.value, length.value, query.get(2)) == (["01004"], b"row", 5, "row 1")
    query.FreeStmt(SQL.UNBIND)
    text = query.bind_column(2, SQL.C_CHAR, buffer(9), 9)
    assert [query.Fetch(), query.Fetch(), query.Fetch(), text.value] == [0, 0, 0, b"row 4"]
    with fails("22002"):
        query.Fetch()
    assert (query.Fetch(), text.value) == (SQL.SUCCESS, b"row 6")


def test_a_static_cursor_follows_the_positioning_rules(query):
    query.set(CURSOR_TYPE=SQL.CURSOR_KEYSET_DRIVEN)
    assert query.states == ["01S02"] and query.read("GetStmtAttr", SQL.ATTR_CURSOR_TYPE) == SQL.CURSOR_STATIC
    query.set(ROW_ARRAY_SIZE=3)
    numbers = query.bind_column(1, SQL.C_SLONG, (c.c_int32 * 3)())
    query.run(counting(10))
    for orientation, offset, start, *states in [
        ("PRIOR", 0, None),
        ("NEXT", 0, 1),
        ("NEXT", 0, 4),
        ("RELATIVE", -2, 2),
        ("PRIOR", 0, 1, "01S06"),
        ("PRIOR", 0, None),
        ("RELATIVE", 5, 5),
        ("RELATIVE", 0, 5),
        ("LAST", 0, 8),
        ("NEXT", 0, None),
        ("NEXT", 0, None),
        ("PRIOR", 0, 8),
        ("ABSOLUTE", -1, 10),
        ("ABSOLUTE", 11, None),
        ("RELATIVE", -4, 7),
        ("ABSOLUTE", 0, None),
        ("ABSOLUTE", -11, None),
        ("FIRST", 0, 1),
        ("RELATIVE", 2**63 - 1, None),
        ("RELATIVE", -(2**63), None),
        ("NEXT", 0, 1),
    ]:
        code = query.FetchScroll(getattr(SQL, f"FETCH_{orientation}"), offset)
        assert (None if code == SQL.NO_DATA else numbers[0], query.states) == (start, states), (orientation, offset)
        assert not start or query.read("GetStmtAttr", SQL.ATTR_ROW_NUMBER) == start


def test_a_large_static_cursor_spools_to_a_file(query, tmp_path, monkeypatch):
    query.set(CURSOR_SCROLLABLE=SQL.SCROLLABLE)
    sql = f"SELECT n, REPEAT(CAST(n AS VARCHAR), 400) FROM ({counting(5000)}) AS t (n, text) ORDER BY n"
    monkeypatch.setenv("TMPDIR", str(tmp_path / "missing"))
    with fails("HY000"):
        query.run(sql)
    monkeypatch.setenv("TMPDIR", str(tmp_path))
    query.run(sql)
    for number in (5000, 1, 2500, 4999):
        query.FetchScroll(SQL.FETCH_ABSOLUTE, number)
        assert query.get(2) == str(number) * 400
    assert not list(tmp_path.iterdir())


def test_an_odbc_2_application(shared_server, connect):
    statement = connect(shared_server.connection_string(), version=SQL.OV_ODBC2).statement()
    fetched, statuses = LEN(), (U16 * 4)()
    statement.SetStmtOption(SQL.ROWSET_SIZE, 4)
    numbers = statement.bind_column(1, SQL.C_LONG, (c.c_int32 * 4)())
    statement.run(counting(3)).ExtendedFetch(SQL.FETCH_NEXT, 0, fetched, statuses)
    assert (fetched.value, list(numbers), statuses[3]) == (3, [1, 2, 3, 0], SQL.ROW_NOROW)
    statement.FreeStmt(SQL.UNBIND)
    assert statement.run("SELECT CURRENT_DATE").describe(1)[1] == SQL.DATE
    assert [row["DATA_TYPE"] for row in statement.catalog("GetTypeInfo", SQL.TIMESTAMP)] == [str(SQL.TIMESTAMP)]


def test_several_cursors_are_open_at_once(reader, query):
    query.first_row(ENDLESS)
    others = [reader.statement().run(counting(3000)) for _ in range(6)]
    assert all(other.Fetch() == SQL.SUCCESS for _ in range(3000) for other in others)
    assert [other.get(1) for other in others] == ["3000"] * 6 and query.Fetch() == SQL.SUCCESS
    for other in others:
        other.free()


def test_several_results(statement):
    statement.run("CREATE TABLE t (a INTEGER)")
    statement.run(
        "INSERT INTO t VALUES (1), (2); SELECT a FROM t; DELETE FROM t WHERE a = 1; SELECT a FROM t; SELECT 1 / (a - 2) FROM t"
    )
    assert statement.result("RowCount", LEN) == 2
    assert (statement.MoreResults(), statement.result("RowCount", LEN)) == (SQL.SUCCESS, -1)
    assert (statement.MoreResults(), statement.result("RowCount", LEN)) == (SQL.SUCCESS, 1)
    assert (statement.MoreResults(), statement.rows()) == (SQL.SUCCESS, [("2",)])
    with fails("22012"):
        statement.MoreResults()
    assert statement.run("SELECT 1").MoreResults() == SQL.NO_DATA


def test_statements_after_an_unread_result_still_run(connection, statement):
    statement.run("CREATE TABLE t (a INTEGER)").run(f"{counting(99999)}; INSERT INTO t VALUES (1)").CloseCursor()
    assert connection.rows("SELECT a FROM t") == [("1",)]
    assert statement.ExecDirect("DELETE FROM t WHERE a = 2", SQL.NTS) == SQL.NO_DATA


def test_a_descriptor_can_be_shared_copied_and_freed(reader, query):
    shared, value = Handle(reader.library, SQL.HANDLE_DESC, reader), c.c_int32()
    shared.SetDescRec(1, SQL.C_SLONG, 0, 4, 0, 0, value, None, None)
    own = query.descriptor(SQL.ATTR_APP_ROW_DESC)
    query.set(APP_ROW_DESC=shared)
    query.first_row(counting(4))
    assert value.value == 1
    own.check(call(reader.library, "CopyDesc", shared, own))
    shared.free()
    assert (query.Fetch(), value.value) == (SQL.SUCCESS, 2)
    own.SetDescField(1, SQL.DESC_CONCISE_TYPE, SQL.C_TYPE_DATE, 0)  # which unbinds the column
    assert (query.Fetch(), value.value) == (SQL.SUCCESS, 2)
    fields = (SQL.DESC_TYPE, SQL.DESC_DATETIME_INTERVAL_CODE)
    assert [own.read("GetDescField", 1, field, ctype=c.c_short) for field in fields] == [SQL.DATETIME, SQL.CODE_DATE]


def test_the_row_descriptor_describes_a_prepared_statement(query):
    query.Prepare("SELECT CAST(1 AS DECIMAL(9, 2)) AS price", SQL.NTS)
    ird = query.descriptor(SQL.ATTR_IMP_ROW_DESC)
    name, kind, precision, scale = buffer(9), c.c_short(), c.c_short(), c.c_short()
    assert ird.read("GetDescField", 0, SQL.DESC_COUNT, ctype=c.c_short) == 1
    ird.GetDescRec(1, name, 9, None, kind, None, None, precision, scale, None)
    assert (name.value, kind.value, precision.value, scale.value) == (b"PRICE", SQL.NUMERIC, 9, 2)


def test_cursor_names(connection, statement):
    name = buffer(32)
    statement.GetCursorName(name, 32, None)
    assert name.value.startswith(b"SQL_CUR")
    statement.SetCursorName("mine", SQL.NTS)
    with fails("3C000"):
        connection.statement().SetCursorName("MINE", SQL.NTS)


@pytest.mark.parametrize(
    ("attribute", "value"), [("CONCURRENCY", SQL.CONCUR_LOCK), ("CURSOR_SENSITIVITY", SQL.SENSITIVE), ("MAX_LENGTH", 9)]
)
def test_what_cannot_be_had_is_downgraded(query, attribute, value):
    query.set(**{attribute: value})
    assert query.states == ["01S02"] and query.read("GetStmtAttr", getattr(SQL, f"ATTR_{attribute}")) != value
