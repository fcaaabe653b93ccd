"""Each of the driver's allocations fails in turn. The call returns HY001 or the right answer, and nothing leaks."""

import ctypes as c
import itertools

import pytest

from tests.allocation.sweep import Allocations
from tests.driver import api
from tests.driver.api import LEN, SQL, Connection, Handle, OdbcError, buffer
from tests.driver.queries import counting
from tests.support.odbc import add_dsn
from tests.support.paths import BUILD

DRIVER = BUILD / "tests/allocation/.libs/driver.so"
numbers = itertools.count()


@pytest.fixture(scope="module")
def allocations(tmp_path_factory):
    allocations = Allocations(DRIVER, tmp_path_factory.mktemp("driver"))
    with pytest.MonkeyPatch.context() as patch:
        patch.setattr(api, "DRIVER", DRIVER)
        patch.setenv("ASHLAR_ALLOCATIONS", allocations.environment["ASHLAR_ALLOCATIONS"])
        yield allocations
    print(f" {allocations.failed} allocations failed")


@pytest.fixture
def project(project):
    project.execute(
        "CREATE TABLE t (a INTEGER PRIMARY KEY, b VARCHAR(9))",
        "CREATE TABLE u (a INTEGER, FOREIGN KEY (a) REFERENCES t (a))",
        "INSERT INTO t VALUES (1, 'é'), (2, NULL)",
    )
    return project


def execute(_, statement):
    statement.run("SELECT a, b, CAST(a AS DECIMAL(30, 2)), {d '2024-02-29'} FROM t ORDER BY a; VALUES 5")
    found = [statement.describe(2), statement.attribute(2, SQL.DESC_TYPE_NAME, text=True), statement.rows()]
    statement.MoreResults()
    return found, statement.rows()


def refusal(_, statement):
    with pytest.raises(OdbcError) as caught:
        statement.run("SELECT nothing")
    if caught.value.args[0] != "42S22":
        raise caught.value


def bound_columns(_, statement):
    statement.set(ROW_ARRAY_SIZE=3000)
    texts = statement.bind_column(2, SQL.C_WCHAR, buffer(3000 * 20), 20, (LEN * 3000)())
    statement.first_row(counting(3000))
    return texts.raw


def static_cursor(_, statement):
    statement.set(CURSOR_TYPE=SQL.CURSOR_STATIC)
    statement.SetCursorName("mine", SQL.NTS)
    statement.run(counting(3000))
    statement.FetchScroll(SQL.FETCH_LAST, 0)
    last = statement.get(1)
    statement.FetchScroll(SQL.FETCH_ABSOLUTE, 2)
    return last, statement.get(2)


def parameters(_, statement):
    statement.Prepare("SELECT b || ? FROM t WHERE a = ?", SQL.NTS)
    statement.DescribeParam(2, c.c_short(), LEN(), None, None)
    statement.bind(1, SQL.C_WCHAR, SQL.WVARCHAR, 1, LEN(SQL.DATA_AT_EXEC))
    statement.bind(2, SQL.C_SLONG, SQL.INTEGER, c.c_int32(1))
    statement.Execute()
    statement.ParamData(c.c_void_p())
    statement.PutData(api.wide("x" * 900), SQL.NTS)
    statement.ParamData(c.c_void_p())
    return statement.rows()


def parameter_array(connection, statement):
    connection.SetConnectAttr(SQL.ATTR_AUTOCOMMIT, SQL.AUTOCOMMIT_OFF, 0)
    statement.set(PARAMSET_SIZE=3)
    statement.bind(1, SQL.C_SLONG, SQL.INTEGER, (c.c_int32 * 3)(7, 8, 9))
    count = statement.run("UPSERT INTO t (a) VALUES (?)").result("RowCount", LEN)
    connection.end(SQL.ROLLBACK)
    return count


def descriptors(connection, statement):
    statement.run("TABLE t")
    copy = Handle(connection.library, SQL.HANDLE_DESC, connection)
    copy.check(api.call(connection.library, "CopyDesc", statement.descriptor(SQL.ATTR_IMP_ROW_DESC), copy))
    return copy.read("GetDescField", 0, SQL.DESC_COUNT, ctype=c.c_short)


def catalog(connection, statement):
    return [
        statement.catalog("Tables", None, None, "%", "TABLE,VIEW"),
        statement.catalog("Columns", None, None, "T", "%"),
        statement.catalog("PrimaryKeys", None, None, "T"),
        statement.catalog("ForeignKeys", None, None, "T", None, None, None),
        statement.catalog("Statistics", None, None, "T", 1, 0),
        statement.catalog("SpecialColumns", 1, None, None, "T", 0, 1),
        statement.catalog("Procedures", None, None, None),
        statement.catalog("GetTypeInfo", 0),
        connection.info(SQL.DBMS_VER),
    ]


def kylin(_, statement):
    return statement.run("TABLE t").rows(), statement.catalog("Columns", None, None, "T", "%")


WORK = [execute, refusal, bound_columns, static_cursor, parameters, parameter_array, descriptors, catalog, kylin]


def sweep(allocations, attempt, recover):
    def judge(outcome, has_failed):
        fault = recover()
        if not isinstance(outcome, Exception):
            return fault or (None if outcome == answer else f"wrong answer {str(outcome)[:300]}")
        return fault or (None if has_failed and outcome.args[0] == "HY001" else repr(outcome))

    answer = attempt()
    assert not recover()
    allocations.sweep(attempt, judge)


def test_environment(allocations):
    library, handle = c.CDLL(str(DRIVER)), c.c_void_p(1)
    allocations.switch.countdown = 1
    assert api.call(library, "AllocHandle", SQL.HANDLE_ENV, None, handle) == SQL.ERROR and not handle


@pytest.mark.parametrize("by_dsn", [False, True])
def test_connect(allocations, project, by_dsn):
    name, opened = f"failing_{next(numbers)}", []
    add_dsn(name, project.keys())
    environment = Handle(c.CDLL(str(DRIVER)), SQL.HANDLE_ENV)
    environment.SetEnvAttr(SQL.ATTR_ODBC_VERSION, SQL.OV_ODBC3, 0)
    live = allocations.switch.live

    def attempt():
        opened.append(Handle(environment.library, SQL.HANDLE_DBC, environment))
        if by_dsn:
            return opened[0].Connect(name, SQL.NTS, None, 0, None, 0)
        return Connection.open(opened[0], project.connection_string(TimeZone="UTC"))

    def recover():
        if opened:
            api.call(environment.library, "Disconnect", opened[0])
            opened.pop().free()
        environment.SetEnvAttr(SQL.ATTR_ODBC_VERSION, SQL.OV_ODBC3, 0)

    sweep(allocations, attempt, recover)
    environment.free()
    assert allocations.switch.live == live - 1


@pytest.mark.parametrize("work", WORK)
def test_work(allocations, project, work):
    """Each attempt has a new connection, whose buffers have yet to grow. It must still work afterwards."""
    text, live = project.connection_string(Kylin=int(work is kylin), Compression="on"), allocations.switch.live
    opened = []

    def recover():
        found = [("1",)]
        for connection in opened:
            connection.end(SQL.ROLLBACK)
            found = connection.rows("VALUES 1")
            connection.close()
        leaked = allocations.switch.live - live
        allocations.switch.live = live
        opened[:] = [Connection(direct=True)]
        opened[0].open(text)
        return f"{leaked} leaked" if leaked else None if found == [("1",)] else f"the next query gave {found}"

    recover()
    sweep(allocations, lambda: work(opened[0], opened[0].statement()), recover)
    opened[0].close()
