"""Timeouts, caps, queues and cancellation."""

import time
from concurrent.futures import ThreadPoolExecutor

import pytest

from tests.support import rest
from tests.support.queries import fails, rows, scalar
from tests.support.server import Server
from tests.support.workloads import ENDLESS, create_numbers

CONFIG = {
    "project.late.query_timeout": "100ms",
    "project.scanned_rows.max_scanned_rows": 50000,
    "project.scanned_bytes.max_scanned_bytes": "10KB",
    "project.returned.max_returned_rows": 5000,
    "project.memory.query_memory": "16MB",
    "project.busy.max_running_queries": 1,
    "project.busy.max_queued_queries": 1,
    "project.slow.slow_query_time": "50ms",
}

PAIRS = "(SELECT a.n * 100003 + b.n AS n FROM numbers a, numbers b)"
# Each keeps one operator busy for far longer than the test waits.
BUSY_OPERATORS = {
    "loop join": ENDLESS,
    "hash join": "SELECT COUNT(*) FROM numbers a JOIN numbers b ON MOD(a.n, 2) = MOD(b.n, 2) WHERE a.n * b.n < 0",
    "aggregate": f"SELECT MOD(n, 5000011), COUNT(*) FROM {PAIRS} GROUP BY 1",
    "distinct": f"SELECT COUNT(DISTINCT n) FROM {PAIRS}",
    "sort": f"SELECT n FROM {PAIRS} ORDER BY -n",
    "top n": f"SELECT n FROM {PAIRS} ORDER BY -n LIMIT 5",
    "window": f"SELECT SUM(n) OVER (ORDER BY n) FROM {PAIRS}",
    "recursion": "WITH RECURSIVE r (n) AS (SELECT 1 UNION ALL SELECT 1 - n FROM r) SELECT COUNT(*) FROM r",
}


@pytest.fixture(scope="module")
def limited(tmp_path_factory):
    server = Server(tmp_path_factory.mktemp("limits"), config=CONFIG)
    server.start()
    create_numbers(server.connect())
    yield server
    server.stop()


def project_with_numbers(server, name):
    project = server.create_project(name)
    create_numbers(project.connect())
    return project


def running(db, state="RUNNING"):
    sql = "SELECT query_id FROM system.queries WHERE state = ? AND sql_text NOT LIKE '%system.queries%'"
    return [query_id for (query_id,) in rows(db, sql, state)]


def test_the_clients_timeout(limited):
    db = limited.connect(QueryTimeout=1)
    with fails("HYT00"):
        db.execute(ENDLESS).fetchall()
    assert scalar(db, "SELECT 1") == 1


def test_the_servers_timeout_cannot_be_raised(limited):
    with fails("HYT00"):
        project_with_numbers(limited, "late").connect(QueryTimeout=1000).execute(ENDLESS).fetchall()


@pytest.mark.parametrize("name", ["scanned_rows", "scanned_bytes"])
def test_scan_caps(limited, name):
    db = project_with_numbers(limited, name).connect()
    with fails("54001"):
        db.execute("SELECT SUM(n * n) FROM numbers").fetchall()
    assert rows(db, "SELECT n FROM numbers WHERE n < 0") == []


def test_too_many_rows_are_an_error_and_max_rows_is_not(limited):
    project = project_with_numbers(limited, "returned")
    assert len(rows(project.connect(), "SELECT n FROM numbers WHERE n < 5000")) == 5000
    for _ in range(2):
        with fails("54001", "max_returned_rows"):
            rows(project.connect(), "SELECT n FROM numbers WHERE n <= 5000")
    assert rows(project.connect(MaxRows=2), "SELECT n FROM numbers ORDER BY n DESC") == [(99999,), (99998,)]


def test_a_query_past_its_memory_fails_alone(limited):
    db = project_with_numbers(limited, "memory").connect()
    with fails("HY001"):
        db.execute("SELECT MAX(REPEAT(CAST(n AS VARCHAR), 10000000)) FROM numbers WHERE n = 12345").fetchall()
    assert scalar(db, "SELECT COUNT(*) FROM numbers") == 100000


def test_the_servers_memory_bounds_every_query(start_server):
    server = start_server(config={"server_memory": "16MB"})
    db = server.connect()
    create_numbers(db, 10)
    with fails("HY001"):
        db.execute("SELECT MAX(REPEAT(CAST(n AS VARCHAR), 50000000)) FROM numbers").fetchall()
    rest.wait_until(lambda: rest.metric(server, "memory_bytes") < 2**20)


def test_a_merge_need_not_fit_in_memory(start_server):
    server = start_server(config={"server_memory": "32MB"})
    db = server.connect()
    create_numbers(db, 20_000)
    db.execute("CREATE TABLE t (k BIGINT PRIMARY KEY, note VARCHAR)")
    for i in range(12):
        db.execute(f"INSERT INTO t SELECT n * 12 + {i}, 'a note on ' || MD5(n || ' {i}') || ' of no use' FROM numbers")
    totals = "SELECT COUNT(DISTINCT k), MIN(note), MAX(note) FROM t"
    before = rows(db, totals)
    rest.wait_until(lambda: len(list((server.data_dir / "parts").iterdir())) < 6)
    db.execute("COMPACT TABLE t")
    assert rows(server.connect(Cache="off"), totals) == before
    assert "upkeep failed" not in server.log()


def test_the_queue_is_bounded_and_kill_makes_room(limited):
    project = project_with_numbers(limited, "busy")
    db = project.connect()
    with ThreadPoolExecutor() as pool:
        first = pool.submit(rows, project.connect(), ENDLESS)
        [query_id] = rest.wait_until(lambda: running(db))
        second = pool.submit(scalar, project.connect(), "SELECT COUNT(*) FROM numbers")
        rest.wait_until(lambda: running(db, "QUEUED"))
        with fails("53000"):
            db.execute("SELECT 1")
        for heavy in ("(SELECT COUNT(*) FROM numbers) > 0", "1 IN (SELECT n FROM numbers)"):
            with fails("53000"):
                db.execute(f"SELECT * FROM system.schemas WHERE {heavy}")
        assert scalar(limited.connect(), "SELECT COUNT(*) FROM numbers") == 100000
        db.execute(f"KILL QUERY {query_id}")
        with fails("HY008"):
            first.result()
        assert second.result() == 100000
    with fails("42704"):
        db.execute(f"KILL QUERY {query_id}")


@pytest.mark.parametrize("operator", BUSY_OPERATORS)
def test_a_timeout_stops_every_operator_promptly(limited, operator):
    db = limited.connect()
    db.execute("SET query_timeout = '150ms'")
    # The best of a few, since other work on the machine can only make it later.
    for _ in range(5):
        start = time.monotonic()
        with fails("HYT00"):
            db.execute(BUSY_OPERATORS[operator]).fetchall()
        if time.monotonic() - start < 0.25:
            return
    pytest.fail("it ran on for more than 100 ms")


def seconds_to_stop_after_cancelling(server, sql):
    """The driver cancels by closing its socket."""
    db, cursor = server.connect(), server.connect().cursor()
    with ThreadPoolExecutor() as pool:
        query = pool.submit(lambda: cursor.execute(sql).fetchall())
        rest.wait_until(lambda: running(db))
        time.sleep(0.1)
        start = time.monotonic()
        cursor.cancel()
        rest.wait_until(lambda: not running(db))
        stopped = time.monotonic()
        with fails("HY008"):
            query.result()
    return stopped - start


@pytest.mark.parametrize("operator", BUSY_OPERATORS)
def test_cancelling_stops_every_operator_promptly(limited, operator):
    assert any(seconds_to_stop_after_cancelling(limited, BUSY_OPERATORS[operator]) < 0.1 for _ in range(10))


def test_a_slow_query_is_logged_while_it_runs_and_recorded(limited):
    project = project_with_numbers(limited, "slow")
    db = project.connect()
    with ThreadPoolExecutor() as pool:
        pool.submit(rest.query, project, ENDLESS)
        [query_id] = rest.wait_until(lambda: running(db))
        rest.wait_until(lambda: f'query={query_id} user="ADMIN" project="SLOW" message="slow' in limited.log())
        db.execute(f"KILL QUERY {query_id}")
    sql = "SELECT is_slow, cpu_load >= 0, free_memory_bytes > 0, server_version <> '' FROM system.history"
    assert rows(db, f"{sql} WHERE query_id = {query_id}") == [(True, True, True, True)]


def test_modes(start_server):
    server = start_server(args=["--mode", "query"])
    server.execute("CREATE TABLE t (a INTEGER)", "SELECT * FROM t")
    with fails("25006", "query mode"):
        server.execute("ACCELERATE SELECT a, COUNT(*) FROM t GROUP BY a")
    server.args = ["--mode", "job"]
    server.restart()
    server.execute("ACCELERATE SELECT a, COUNT(*) FROM t GROUP BY a", "SELECT * FROM system.tables")
    with fails("0A000", "job mode"):
        server.execute("SELECT * FROM t")
