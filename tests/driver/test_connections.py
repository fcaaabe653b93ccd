"""Connection strings, data sources, transactions, sessions, limits and TLS."""

import ctypes as c
import os
import subprocess
import threading

import pytest

from tests.driver.api import SQL, buffer, fails
from tests.driver.queries import ENDLESS, SLOW, counting
from tests.driver.tls import make_authority
from tests.support import odbc
from tests.support.paths import BUILD
from tests.support.server import program_environment

AWKWARD_PASSWORD = " {p;a}}ss=中 "


def is_dead(connection):
    return connection.read("GetConnectAttr", SQL.ATTR_CONNECTION_DEAD, ctype=c.c_uint32)


def test_connection_strings(project, connect):
    project.execute(
        f"CREATE USER awkward PASSWORD '{AWKWARD_PASSWORD}'", f"GRANT READ ON PROJECT {project.name} TO awkward"
    )
    password = AWKWARD_PASSWORD.replace("}", "}}")
    text = (
        f"driver=Ashlar; PORT = {project.port};database={project.name};Project=ignored;"
        f"Trusted_Connection=No;uid=AWKWARD;pwd={{{password}}}"
    )
    again = connect(connect().open(text))
    assert again.info(SQL.DATABASE_NAME).lower() == project.name
    odbc.add_dsn("awkward", project.keys(UID=None, PWD=None))
    assert connect().Connect("awkward", SQL.NTS, "awkward", SQL.NTS, AWKWARD_PASSWORD, SQL.NTS) == SQL.SUCCESS


def test_the_string_overrides_the_data_source(project, connect):
    odbc.add_dsn("limited", project.keys(MaxRows=2, TextSize=50))
    assert len(connect("DSN=limited").rows(counting(9))) == 2
    connection = connect("DSN=limited;MaxRows=4")
    assert len(connection.rows(counting(9))) == 4 and connection.info(SQL.DATA_SOURCE_NAME) == "limited"
    assert connection.statement().run("SELECT CAST('x' AS VARCHAR)").describe(1)[2] == 50


@pytest.mark.parametrize(
    ("keys", "sqlstate"),
    [
        ({"PWD": "wrong"}, "28000"),
        ({"Project": "missing"}, "3D000"),
        ({"Port": "x"}, "08001"),
        ({"Cache": "maybe"}, "08001"),
        ({"Server": "127.0.0.1/path"}, "08001"),
        ({"Server": "127.0.0.1:1"}, "08001"),
        ({"TimeZone": "Nowhere"}, "22009"),
        ({"SSL": "on"}, "08001"),
    ],
)
def test_a_failed_connect_leaves_the_handle_usable(server, connect, keys, sqlstate):
    connection = connect()
    with fails(sqlstate):
        connection.open(server.connection_string(**keys))
    connection.open(server.connection_string())


def test_a_short_buffer_for_the_completed_string(server, connect):
    connection, out, length = connect(), buffer(8), c.c_short()
    connection.DriverConnect(None, server.connection_string(), SQL.NTS, out, 8, length, SQL.DRIVER_COMPLETE)
    assert "01004" in connection.states and out.value == b"Driver=" and length.value > 8


@pytest.mark.parametrize(
    ("sql", "sqlstate"),
    [
        ("SELEC 1", "42000"),
        ("SELECT * FROM nowhere", "42S02"),
        ("SELECT nothing FROM (VALUES (1)) AS t (a)", "42S22"),
        ("SELECT 1 / 0", "22012"),
    ],
)
def test_errors_leave_the_statement_usable(query, sql, sqlstate):
    with fails(sqlstate):
        query.run(sql)
    assert query.run("SELECT 1").rows() == [("1",)]


def test_transactions(project, connection, connect):
    other = connect(project.connection_string())
    connection.rows("CREATE TABLE t (a INTEGER)")
    connection.SetConnectAttr(SQL.ATTR_AUTOCOMMIT, SQL.AUTOCOMMIT_OFF, 0)
    preserved = connection.statement().run(counting(2))
    connection.rows("INSERT INTO t VALUES (1)")
    assert connection.rows("SELECT a FROM t") == [("1",)] and other.rows("SELECT a FROM t") == []
    with fails("25000"):
        connection.Disconnect()
    connection.end(SQL.ROLLBACK)
    connection.rows("INSERT INTO t VALUES (2)")
    connection.end(SQL.COMMIT)
    assert len(preserved.rows()) == 2
    connection.rows("INSERT INTO t VALUES (3)")
    connection.SetConnectAttr(SQL.ATTR_AUTOCOMMIT, SQL.AUTOCOMMIT_ON, 0)
    assert other.rows("SELECT a FROM t ORDER BY a") == [("2",), ("3",)]


def test_changing_the_catalog(server, project, connect):
    project.execute("CREATE TABLE here (a INTEGER)")
    connection = connect(server.connection_string())
    with fails("3D000"):
        connection.SetConnectAttr(SQL.ATTR_CURRENT_CATALOG, "missing", SQL.NTS)
    connection.SetConnectAttr(SQL.ATTR_CURRENT_CATALOG, project.name, SQL.NTS)
    assert connection.rows("SELECT * FROM here") == []


def test_a_restart_loses_only_sessions_with_state(start_server, connect):
    server = start_server()
    plain, stateful = connect(server.connection_string()), connect(server.connection_string())
    stateful.rows("CREATE LOCAL TEMPORARY TABLE scratch (a INTEGER) ON COMMIT PRESERVE ROWS")
    assert not is_dead(plain)
    server.kill()
    assert is_dead(plain)
    with fails("08S01"):
        plain.rows("SELECT 1")
    server.start()
    assert plain.rows("SELECT 1") == [("1",)] and is_dead(stateful)
    for _ in range(2):
        with fails("08003"):
            stateful.rows("SELECT 1")


def test_timeout_and_cancel(query):
    query.set(QUERY_TIMEOUT=1)
    with fails("HYT00"):
        query.run(SLOW)
    query.set(QUERY_TIMEOUT=60)
    canceller = threading.Timer(0.2, query.library.SQLCancel, [query.pointer])
    canceller.start()
    with fails("HY008"):
        query.run(SLOW)
    canceller.join()
    query.set(MAX_ROWS=5)
    assert len(query.run(ENDLESS).rows()) == 5


def test_compressed_frames_give_the_same_rows(reader, server, connect):
    assert connect(server.connection_string(Compression="on")).rows(counting(3000)) == reader.rows(counting(3000))


def test_a_forked_child_leaves_its_parent_alone(connection):
    connection.rows("CREATE LOCAL TEMPORARY TABLE scratch (a INTEGER) ON COMMIT PRESERVE ROWS")
    cursor = connection.statement().first_row(counting(99999))
    if (child := os.fork()) == 0:
        try:
            with fails("08S01"):
                cursor.rows()
            connection.close()
            os._exit(0)
        finally:
            os._exit(1)
    assert os.waitpid(child, 0)[1] == 0
    assert all(cursor.Fetch() == SQL.SUCCESS for _ in range(99998)) and connection.rows("SELECT * FROM scratch") == []


def test_threads_share_a_connection(server):
    program = os.environ.get("ASHLAR_THREADS_PROGRAM", BUILD / "tests" / "driver" / "threads")
    subprocess.run([program, server.connection_string()], env=program_environment({}), check=True)


def test_the_log_holds_no_password(server, connect, tmp_path):
    connection = connect(server.connection_string(LogFile=tmp_path / "log"))
    connection.rows("CREATE USER logged PASSWORD 'sesame-1234'")
    with fails("42000"):
        connection.rows("SELECT 'sesame' /* sesame */ 'sesame' FROM")
    with fails("42000"):
        connection.rows('CREATE SOURCE logged FROM TRINO (TOKEN "sesame") oops')
    log = (tmp_path / "log").read_text()
    assert "CREATE USER logged" in log and "42000" in log
    assert "sesame" not in log and server.password not in log


def test_tls_verifies_the_certificate_and_the_host(start_server, connect, tmp_path):
    arguments, authority = make_authority(tmp_path / "ours", "localhost")
    _, stranger = make_authority(tmp_path / "theirs", "localhost")
    server = start_server(args=arguments)
    assert len(connect(server.connection_string(Server="localhost", CAFile=authority)).rows(counting(3000))) == 3000
    for keys in (
        {"Server": "localhost"},
        {"Server": "localhost", "CAFile": stranger},
        {"Server": "127.0.0.1", "CAFile": authority},
    ):
        with fails("08001"):
            connect(server.connection_string(SSL="on", **keys))
