"""The Trino connector, against a mock that can be slow, wrong or gone."""

import datetime
import ssl
import time
from decimal import Decimal

import pytest

from tests.driver.tls import make_authority
from tests.support.mock_trino import HANG_UP, STALL, page, start_mock_trino
from tests.support.odbc import sql_text
from tests.support.queries import fails, rows, scalar
from tests.support.rest import wait_until
from tests.support.server import HOST

ONE_ROW = page(["bigint"], [[1]])


@pytest.fixture
def mock():
    with start_mock_trino() as started:
        yield started


@pytest.fixture
def db(mock, start_server):
    connection = start_server(config={"trino_url": mock.url}).connect()
    connection.execute(f"CREATE SOURCE lake FROM TRINO (URL '{mock.url}', CATALOG 'hive', USER 'ann')")
    connection.execute("SYNC SOURCE lake SCHEMA s")
    return connection


def test_values_arrive_exactly(mock, db):
    cases = [
        ("bigint", 9007199254740993, 9007199254740993),
        ("decimal(38,2)", "1" * 36 + ".25", Decimal("1" * 36 + ".25")),
        ("double", 0.30000000000000004, 0.30000000000000004),
        ("double", "-Infinity", float("-inf")),
        ("varchar", 'a"\\\n\0é😀', 'a"\\\n\0é😀'),
        ("varchar(4)", "null", "null"),
        ("varchar", "", ""),
        ("char(4)", "ab  ", "ab"),
        ("varbinary", "AP8=", b"\0\xff"),
        ("boolean", True, True),
        ("date", "2024-02-29", datetime.date(2024, 2, 29)),
        ("timestamp(9)", "2024-02-29 13:05:00.123456789", datetime.datetime(2024, 2, 29, 13, 5, 0, 123456)),
        ("timestamp(3) with time zone", "2024-07-01 08:00:00.000 America/New_York", datetime.datetime(2024, 7, 1, 12)),
        ("timestamp(3) with time zone", "2024-07-01 08:00:00.000 +08:00", datetime.datetime(2024, 7, 1)),
    ]
    types, given, expected = map(list, zip(*cases, strict=True))
    mock.columns = {f"c{place}": kind for place, kind in enumerate(types)} | {"tags": "array(varchar)"}
    assert rows(db, "SYNC SOURCE lake") == [("S", "T", "CHANGED", "tags")]
    mock.replies = [{}, page(types, [given]), page(types, [[None] * len(types)])]
    assert rows(db, "SELECT * FROM s.t") == [tuple(expected), (None,) * len(types)]


def test_pages_are_asked_for_again_and_only_at_the_allowed_address(mock, db):
    with start_mock_trino() as elsewhere:
        mock.next_origin = elsewhere.url
        mock.replies = [503, page(["bigint"], [[n] for n in range(5000)]), HANG_UP, 502, ONE_ROW]
        assert rows(db, "SELECT n FROM s.t") == [(n,) for n in [*range(5000), 1]]
        assert elsewhere.requests == []


@pytest.mark.parametrize(
    ("reply", "sqlstate", "message"),
    [
        (500, "08S01", "HTTP status 500"),
        (401, "28000", "refused the login"),
        (b'{"id": "1", "data": [[2', "08S01", "protocol"),
        (b"<html>", "08S01", "protocol"),
        (b"{}", "08S01", "protocol"),
        ({"data": [[1, 2]]}, "08S01", "2 columns"),
        ({"data": [7]}, "08S01", "0 columns"),
        ({"data": [["x"]]}, "22018", "'x' does not fit BIGINT"),
        ({"data": [[2**63]]}, "22003", "does not fit BIGINT"),
        ({"error": {"errorName": "REMOTE_HOST_GONE", "message": "a worker left"}}, "HY000", "a worker left"),
        ({"error": {"errorName": "COLUMN_NOT_FOUND", "message": "no n"}}, "42S22", "SYNC SOURCE"),
    ],
)
def test_a_failure_part_way_names_the_source_and_stores_nothing(mock, db, reply, sqlstate, message):
    mock.replies = [ONE_ROW, reply]
    for expected in (message, 'source "LAKE"'):
        with fails(sqlstate, expected):
            db.execute("CREATE TABLE copied AS SELECT n FROM s.t")
    with fails("42S02"):
        db.execute("SELECT * FROM copied")


def test_a_column_of_another_type_is_refused(mock, db):
    mock.replies = [page(["varchar"], [["1"]])]
    with fails("42S22", 'source "LAKE" has changed its schema'):
        rows(db, "SELECT n FROM s.t")
    mock.columns = {"n": "decimal(5,1)"}
    db.execute("SYNC SOURCE lake")
    mock.replies = [page(["decimal(6,2)"], [["1.25"]])]
    with fails("42S22", "more decimals"):
        rows(db, "SELECT n FROM s.t")


@pytest.mark.parametrize(("before", "after"), [("decimal(20,1)", "decimal(21,2)"), ("bigint", "double")])
def test_a_changed_number_is_noticed_before_a_cast_rounds_it(mock, db, before, after):
    mock.columns = {"n": before}
    db.execute("SYNC SOURCE lake")
    mock.columns = {"n": after}
    with fails("42S22", "has another type"):
        rows(db, "SELECT SUM(n) FROM s.t")
    assert not any("SUM" in sql for _, _, sql in mock.requests)


def test_a_request_to_wait_is_heeded(mock, db):
    mock.replies = [429, ONE_ROW]
    started = time.monotonic()
    assert rows(db, "SELECT n FROM s.t") == [(1,)]
    assert time.monotonic() - started >= 1


def test_a_write_that_is_cut_off_is_in_doubt(mock, db):
    db.execute("ALTER SOURCE lake SET WRITABLE = TRUE")
    mock.replies = [{}, 500]
    with fails("08007", "may have taken effect"):
        db.execute("INSERT INTO s.t VALUES (1)")
    mock.replies = [{"error": {"errorName": "CONSTRAINT_VIOLATION", "message": "no"}}]
    with fails("23000"):
        db.execute("INSERT INTO s.t VALUES (1)")


def test_a_slow_source_times_out_and_is_cancelled(mock, db):
    db.execute("ALTER SOURCE lake SET TIMEOUT = '1s'")
    mock.replies = [ONE_ROW, STALL]
    with fails("HYT00", 'source "LAKE": no answer within its TIMEOUT of 1 s'):
        rows(db, "SELECT n FROM s.t")
    wait_until(lambda: mock.count("DELETE") == 1)


def test_a_source_that_is_down(start_server):
    with start_mock_trino() as gone:
        db = start_server(config={"trino_url": gone.url}).connect()
        create = f"CREATE SOURCE {{}} FROM TRINO (URL '{gone.url}', CATALOG 'hive', USER 'ann')"
        db.execute(create.format("lake"))
        db.execute("SYNC SOURCE lake SCHEMA s")
    for sql in ("SELECT n FROM s.t", "SYNC SOURCE lake", create.format("lake2")):
        with fails("08001", 'source "LAKE'):
            rows(db, sql)
    db.execute("DROP SOURCE lake CASCADE")


@pytest.mark.parametrize(
    ("options", "message"),
    [
        ("CATALOG 'c', USER 'u'", "needs the option URL"),
        ("URL '{url}', USER 'u'", "needs the option CATALOG"),
        ("URL '{url}/', CATALOG 'c', USER 'u'", "takes an address"),
        ("URL '{url}', CATALOG 'c', USER 'u', PASSWORD 'p'", "https"),
        ("URL '{url}', CATALOG 'c', USER 'u\nX-Other: 1'", "one line"),
        ("URL '{url}', CATALOG 'c', USER 'u', USER 'v'", "twice"),
        ("URL '{url}', CATALOG 'c', USER 'u', TIMEOUT 'soon'", "a time"),
        ("URL '{url}', DSN 'd'", "no option DSN"),
    ],
)
def test_bad_options(mock, project, options, message):
    with fails("22023", message):
        project.execute(f"CREATE SOURCE s FROM TRINO ({options.format(url=mock.url)})")
    assert mock.requests == []


def test_only_what_the_configuration_lists_is_reached(mock, project):
    for source in (f"TRINO (URL '{mock.url}', CATALOG 'c', USER 'u')", "ODBC (DSN 'd')", "SPARK (LAUNCHER 'l')"):
        with fails("42501", "configuration"):
            project.execute(f"CREATE SOURCE s FROM {source}")
    assert mock.requests == []


def test_logins_go_over_verified_tls_and_never_show(tmp_path, start_server):
    (_, certificate, _, key), authority = make_authority(tmp_path, HOST)
    tls = ssl.SSLContext(ssl.PROTOCOL_TLS_SERVER)
    tls.load_cert_chain(certificate, key)
    with start_mock_trino(tls) as mock:
        server = start_server(config={"trino_url": mock.url, "log_level": "debug", "slow_query_time": "1ms"})
        db = server.connect()
        create = f"CREATE SOURCE lake FROM TRINO (URL '{mock.url}', CATALOG 'hive', USER 'ann', PASSWORD 'hush-1'"
        with fails("08001", "certificate"):
            db.execute(f"{create})")
        db.execute(f"{create}, TLS_AUTHORITY {sql_text(authority.read_text())})")
        assert mock.requests[-1][1]["Authorization"] == "Basic YW5uOmh1c2gtMQ=="
        db.execute("ALTER SOURCE lake SET (PASSWORD '', TOKEN 'hush-2')")
        assert mock.requests[-1][1]["Authorization"] == "Bearer hush-2"
        db.execute("SYNC SOURCE lake SCHEMA s")
        mock.replies = [{"error": {"errorName": "PERMISSION_DENIED", "message": "token hush-2 has expired"}}]
        with fails("42501", "token * has expired"):
            rows(db, "SELECT n FROM s.t")
        with fails("42000"):
            db.execute("ALTER SOURCE lake TOKEN 'hush-3'")
    shown = [rows(db, f"SELECT * FROM system.{view}") for view in ("sources", "external_tables", "history")]
    assert scalar(db, "SELECT address FROM system.sources") == mock.url
    assert "hush" not in f"{shown}{server.log()}{(server.data_dir / 'audit.log').read_text()}"
