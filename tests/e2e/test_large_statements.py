"""Statements that are large in one way each are planned without blowing up."""

import time

import pytest

from tests.support.queries import fails, plan, scalar

SECONDS_ALLOWED = 10  # a quadratic or exponential rule takes minutes


def nested_projections(depth):
    query = "SELECT a FROM t"
    for _ in range(depth):
        query = f"SELECT a + a - a AS a FROM ({query}) WHERE a > 0"
    return f"SELECT SUM(a) FROM ({query})"


def nested_correlations(depth):
    query = "SELECT MAX(a) FROM t"
    for level in reversed(range(depth)):
        query = f"SELECT MAX(a) FROM t r{level + 1} WHERE a <= r{level}.a AND a <= ({query})"
    return f"SELECT SUM(({query})) FROM t r0"


def join_of(count, condition, stride=37):
    tables = ", ".join(f"t r{i * stride % count}" for i in range(count))
    return f"SELECT COUNT(*) FROM {tables} WHERE {' AND '.join(condition(i) for i in range(1, count))}"


STATEMENTS = {
    "in_list": (f"SELECT COUNT(*) FROM t WHERE a IN ({', '.join(map(str, range(2, 100_002)))})", 2),
    "or_chain": (f"SELECT COUNT(*) FROM t WHERE {' OR '.join(f'a = {i}' for i in range(2, 5002))}", 2),
    "or_of_pairs": (
        "SELECT COUNT(*) FROM t x, t y WHERE " + " OR ".join(f"(x.a = {i} AND y.b = {i})" for i in range(5000)),
        3,
    ),
    "and_chain": (f"SELECT COUNT(*) FROM t WHERE {' AND '.join(f'a <> {i}' for i in range(2, 5002))}", 1),
    "unions": (f"SELECT COUNT(*) FROM ({' UNION '.join(f'SELECT a + {i} FROM t' for i in range(500))})", 502),
    "chain_join": (join_of(64, lambda i: f"r{i}.a = r{i - 1}.b"), 3),
    "clique_join": (join_of(64, lambda i: f"r{i}.a = r0.a"), 3),
    "longer_than_a_graph": (join_of(200, lambda i: f"r{i}.a = r{i - 1}.b", stride=1), 3),
    "full_joins_with_subqueries": (
        "SELECT COUNT(*) FROM t r0 "
        + " ".join(
            f"FULL JOIN t r{i} ON EXISTS (SELECT * FROM t WHERE a = r{i}.a AND b = r{i - 1}.b)" for i in range(1, 30)
        ),
        3,
    ),
    "nested_projections": (nested_projections(60), 6),
    "nested_correlations": (nested_correlations(20), 6),
    "guarded_subqueries": (
        "SELECT COUNT(*) FROM t x WHERE "
        + " OR ".join(f"EXISTS (SELECT * FROM t y WHERE y.a = x.a + {i})" for i in range(1, 301)),
        2,
    ),
    "many_subqueries": (
        "SELECT SUM("
        + " + ".join(f"(SELECT COUNT(*) FROM t y WHERE y.a < x.a + {i})" for i in range(300))
        + ") FROM t x",
        3 + 6 + 8 + 297 * 9,
    ),
}


@pytest.fixture
def table(db):
    db.execute("CREATE TABLE t (a INTEGER, b INTEGER)")
    db.execute("INSERT INTO t VALUES (1, 1), (2, 2), (3, 3)")
    return db


@pytest.mark.parametrize("name", STATEMENTS)
def test_answers_promptly(table, name):
    sql, expected = STATEMENTS[name]
    started = time.monotonic()
    assert scalar(table, sql) == expected
    assert time.monotonic() - started < SECONDS_ALLOWED


def test_long_chain_needs_no_cross_product(table):
    assert "cross" not in plan(table, STATEMENTS["chain_join"][0])


def test_a_long_list_implies_a_model_s_filter(table):
    def listed(first):
        return f"a IN ({', '.join(map(str, range(first, 100_000)))})"

    table.execute(f"CREATE MODEL m FROM t WHERE {listed(2)} DIMENSIONS (a)")
    table.execute("BUILD MODEL m")
    started = time.monotonic()
    assert "IndexScan" in plan(table, f"SELECT COUNT(*) FROM t WHERE {listed(3)}")
    assert "IndexScan" not in plan(table, f"SELECT COUNT(*) FROM t WHERE {listed(1)}")
    assert time.monotonic() - started < SECONDS_ALLOWED


def test_too_many_subqueries(table):
    with fails("54001", "1000 sub-queries"):
        table.execute(f"SELECT {', '.join(['(SELECT MAX(a) FROM t)'] * 1001)} FROM t")
