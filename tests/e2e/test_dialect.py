"""The validator's limits, and plans written back as SQL."""

import time

import pytest

from tests.support.queries import fails, rows, scalar

QUERIES = [
    "SELECT a, b + 1 FROM t WHERE b > 0 OR b IS NULL ORDER BY c DESC, a LIMIT 3 OFFSET 1",
    "SELECT 7, COUNT(*), AVG(b), COUNT(DISTINCT c) FILTER (WHERE a > 1) FROM t GROUP BY 1 HAVING SUM(a) > 0",
    "SELECT c, b, GROUPING(c, b), SUM(a) FROM t GROUP BY CUBE (c, b), ROLLUP (c) ORDER BY 1, 2, 3, 4",
    "SELECT x.a, y.a FROM t x FULL JOIN (SELECT * FROM t WHERE a > 2) y ON x.b = y.b AND x.a < y.a ORDER BY 1, 2",
    "SELECT a, b IN (SELECT b FROM t y WHERE y.a < x.a), (SELECT c FROM t y WHERE y.a = x.b) FROM t x ORDER BY a",
    "SELECT a FROM t x WHERE NOT EXISTS (SELECT 1 FROM t y WHERE y.b = x.a) AND a > ANY (SELECT b FROM t) ORDER BY a",
    "SELECT a, s FROM t x, LATERAL (SELECT SUM(a) AS s FROM t y WHERE y.c = x.c) ORDER BY a",
    "SELECT a, SUM(a) OVER (ORDER BY b RANGE 1 PRECEDING), LEAD(c) OVER (PARTITION BY b ORDER BY a) FROM t ORDER BY a",
    "SELECT b FROM t EXCEPT ALL SELECT a FROM t UNION ALL VALUES 9 ORDER BY 1",
    "WITH s AS (SELECT c, SUM(a) AS n FROM t GROUP BY c) SELECT c FROM s WHERE n = (SELECT MAX(n) FROM s) ORDER BY c",
    "WITH RECURSIVE r (n) AS (SELECT 1 UNION ALL SELECT n + 1 FROM r WHERE n < 4) SELECT n FROM r ORDER BY n DESC",
    "SELECT * FROM (SELECT a FROM t ORDER BY -a LIMIT 3) WHERE a <> 4 ORDER BY a",
    "SELECT DISTINCT c || '''' FROM t WHERE 1 = 0",
]


@pytest.fixture
def filled(db):
    db.execute("CREATE TABLE t (a INTEGER, b INTEGER, c VARCHAR(5))")
    db.execute("INSERT INTO t VALUES (1, 2, 'x'), (2, NULL, 'y'), (3, 2, 'x'), (4, 1, NULL), (5, 2, 'y')")
    return db


def test_a_plan_written_as_sql_gives_the_same_rows(filled):
    for query in QUERIES:
        written = " ".join(line for (line,) in rows(filled, f"EXPLAIN SQL {query}"))
        assert rows(filled, written) == rows(filled, query), written


def test_long_lists_are_within_the_limits(filled):
    values = ", ".join(str(n) for n in range(3, 100_003))
    assert scalar(filled, f"SELECT COUNT(*) FROM t WHERE a IN ({values})") == 3
    terms = " OR ".join(f"a + b = {n}" for n in range(4, 5004))
    assert scalar(filled, f"SELECT COUNT(*) FROM t WHERE {terms}") == 3


def test_the_deepest_statements_run(filled):
    assert scalar(filled, "SELECT MAX(a" + " + 1" * 950 + ") FROM t") == 955
    assert scalar(filled, "SELECT MAX(a) FROM " + "(SELECT a + 1 AS a FROM " * 180 + "t" + ")" * 180) == 185


def nested(template, depth):
    text = "a"
    for _ in range(depth):
        text = template.format(text)
    return text


TOO_LARGE = {
    "sum": "SELECT a" + " + 1" * 20_000 + " FROM t",
    "parentheses": "SELECT " + "(" * 200_000 + "1" + ")" * 200_000,
    "sub-queries": f"SELECT {nested('(SELECT {})', 2000)} FROM t",
    "repeated operand": f"SELECT {nested('CASE WHEN {} BETWEEN 1 AND 2 THEN 1 END', 60)} FROM t",
    "repeated sub-query": f"SELECT {nested('(SELECT CASE WHEN {} BETWEEN 1 AND 2 THEN 1 END)', 60)} FROM t",
    "windows": "SELECT " + " + ".join(f"RANK() OVER (ORDER BY a + {n})" for n in range(501)) + " FROM t",
    "many sub-queries": "SELECT COALESCE(" + ", ".join(["(SELECT 1)"] * 10_001) + ")",
    "doubling WITH": "WITH w0 AS (TABLE t), "
    + ", ".join(f"w{n + 1} AS (TABLE w{n} UNION ALL TABLE w{n})" for n in range(60))
    + " TABLE w60",
    "chain of WITH": "WITH w0 AS (TABLE t), "
    + ", ".join(f"w{n + 1} AS (TABLE w{n})" for n in range(900))
    + " TABLE w900",
}


@pytest.mark.parametrize("shape", TOO_LARGE)
def test_a_statement_past_the_limits_is_refused_at_once(filled, shape):
    start = time.monotonic()
    with fails("54001"):
        filled.execute(TOO_LARGE[shape])
    assert time.monotonic() - start < 10
    assert scalar(filled, "SELECT 1") == 1


def test_a_name_error_gives_its_position(filled):
    with fails("42S22", "line 2, column 7"):
        filled.execute("SELECT a FROM t\nWHERE nothing = 1")


def test_a_key_with_a_parameter_can_be_selected(filled):
    assert rows(filled, "SELECT b + ? FROM t WHERE b > ? GROUP BY b + ? ORDER BY 1 LIMIT ?", 1, 0, 1, 1) == [(2,)]
    with fails("42000", "must be in GROUP BY"):
        rows(filled, "SELECT b + ? FROM t GROUP BY b + ?", 1, 2)


def test_a_view_never_shifts_its_columns_past_one_that_is_hidden(project, filled):
    user = f"reader_{project.name}"
    project.execute(
        "CREATE VIEW by_name AS SELECT * FROM t",
        "CREATE VIEW by_position (x, y, z) AS SELECT * FROM t",
        f"CREATE USER {user} PASSWORD 'a-long-password'",
        f"GRANT SELECT (b, c) ON t TO {user}",
        f"GRANT SELECT ON by_name TO {user}",
        f"GRANT SELECT ON by_position TO {user}",
    )
    reader = project.connect(UID=user, PWD="a-long-password")
    assert rows(reader, "SELECT * FROM by_name WHERE b = 1") == [(1, None)]
    with fails("42S22"):
        rows(reader, "SELECT a FROM by_name")
    with fails("42S22", "does not give the columns"):
        rows(reader, "SELECT x FROM by_position")
