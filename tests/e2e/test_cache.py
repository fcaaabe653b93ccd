"""The result cache changes only the time that a query takes."""

from concurrent.futures import ThreadPoolExecutor

import pytest

from tests.support import rest
from tests.support.queries import rows, scalar
from tests.support.workloads import create_numbers

TOTAL = "SELECT SUM(a) FROM t WHERE a NOT IN (SELECT b FROM u)"


@pytest.fixture(autouse=True)
def tables(db):
    db.execute("CREATE TABLE t (a INTEGER); CREATE TABLE u (b INTEGER); INSERT INTO t VALUES (1), (2), (4)")


def is_hit(project, sql, **fields):
    return rest.query(project, sql, **fields).json["storageCacheUsed"]


def test_a_repeated_query_is_a_hit_until_a_table_that_it_reads_changes(project, db):
    assert [is_hit(project, TOTAL) for _ in range(2)] == [False, True]
    for change, total in [
        ("INSERT INTO u VALUES (1)", 6),
        ("UPDATE t SET a = 8 WHERE a = 4", 10),
        ("TRUNCATE TABLE u", 11),
        ("DROP TABLE t; CREATE TABLE t (a INTEGER)", None),
    ]:
        db.execute(change)
        assert [scalar(db, TOTAL) for _ in range(2)] == [total, total]


def test_a_write_to_another_table_keeps_the_entry(project, db):
    is_hit(project, "SELECT * FROM t")
    db.execute("INSERT INTO u VALUES (1)")
    assert is_hit(project, "SELECT * FROM t")


def test_views_and_functions_are_followed(db):
    for factor in (2, 3):
        db.execute(f"CREATE OR REPLACE FUNCTION f(x INTEGER) AS x * {factor}")
        db.execute(f"CREATE OR REPLACE VIEW v AS SELECT a + {factor} AS a FROM t")
        assert scalar(db, "SELECT MIN(f(a)) FROM v") == (1 + factor) * factor


def test_parameters_and_toggles_are_part_of_the_key(project, db):
    assert [scalar(db, "SELECT MIN(a) / ? FROM t", value) for value in (2, 2.0, 1)] == [0, 0.5, 1]
    assert rows(db, "SELECT ?, ? FROM t LIMIT 1", "ab", "c") != rows(db, "SELECT ?, ? FROM t LIMIT 1", "a", "bc")
    assert [len(rows(project.connect(MaxRows=most), "SELECT a FROM t")) for most in (1, 0, 2)] == [1, 3, 2]
    assert not is_hit(project, "SELECT a FROM t", backdoorToggles={"DISABLE_INDEXES": "true"})


def test_uncommitted_writes_and_temporary_tables_bypass_it(project, db):
    writer, shadowed = project.connect(autocommit=False), project.connect()
    assert scalar(db, TOTAL) == 7
    writer.execute("INSERT INTO t VALUES (8)")
    shadowed.execute("CREATE LOCAL TEMPORARY TABLE t (a INTEGER)")
    assert [scalar(link, TOTAL) for link in (writer, shadowed, db)] == [15, None, 7]


@pytest.mark.parametrize(
    "sql", ["SELECT RAND() FROM t", "SELECT CURRENT_TIMESTAMP FROM t", "SELECT * FROM system.tables, t"]
)
def test_what_can_change_by_itself_is_not_kept(project, sql):
    assert [is_hit(project, sql) for _ in range(2)] == [False, False]


def test_it_can_be_turned_off(project, db):
    scalar(db, TOTAL)
    scalar(project.connect(Cache="off"), TOTAL)
    db.execute("SET cache = off")
    scalar(db, TOTAL)
    db.execute("RESET cache")
    scalar(db, TOTAL)
    hits = rows(db, "SELECT from_cache FROM system.history WHERE sql_text = ? ORDER BY query_id", TOTAL)
    assert hits == [(False,), (False,), (False,), (True,)]


def test_a_result_of_many_batches_comes_back_the_same(project, db):
    create_numbers(db, 10_000)
    sql = "SELECT n, NULLIF(CAST(MOD(n, 7) AS VARCHAR), '3'), 'same', n * 1.5e0 FROM numbers ORDER BY n"
    assert rows(db, sql) == rows(db, sql)
    assert is_hit(project, sql)


def test_identical_queries_that_arrive_together_run_once(project, db):
    create_numbers(db, 10_000)
    sql = "SELECT COUNT(*) FROM numbers a, numbers b WHERE a.n < 2000 AND a.n * b.n = 12"
    with ThreadPoolExecutor(6) as pool:
        replies = [reply.json for reply in pool.map(lambda _: rest.query(project, sql), range(6))]
    assert [reply["results"] for reply in replies] == [[["6"]]] * 6
    assert sum(not reply["storageCacheUsed"] for reply in replies) == 1


def test_it_stays_within_its_size(start_server):
    server = start_server(config={"cache_size": "1MB"})
    db = server.connect()
    create_numbers(db, 10_000)
    for number in range(300):
        assert scalar(db, "SELECT n FROM numbers WHERE n = ?", number) == number
    assert 2**19 < rest.metric(server, "cache_bytes") <= 2**20
    assert [is_hit(server, "SELECT n FROM numbers") for _ in range(2)] == [False, False]
