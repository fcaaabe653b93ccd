"""Spark gives the answers of local tables. Each statement starts an application, so there are few, and they are wide."""

from tests.support import awkward
from tests.support.queries import fails, rows
from tests.support.twins import Twins, external_project, is_pushed_whole

NESTED = """
    WITH w AS (SELECT id, s, c, x, m FROM v WHERE i <> 0 AND 100 / i <> 1)
    SELECT a.s, b.x, COUNT(*), SUM(b.m) FROM w a LEFT JOIN w b ON a.x = b.x
    WHERE NOT EXISTS (SELECT 1 FROM v WHERE v.c = a.s) AND a.id IN (SELECT id FROM v UNION ALL SELECT i FROM v)
    GROUP BY a.s, b.x HAVING COUNT(*) < 9 ORDER BY 2 DESC NULLS LAST, MAX(a.id), 1 LIMIT 30 OFFSET 1
"""
ROLLED_UP = "SELECT f, UPPER(c), AVG(m), COUNT(*) FROM v GROUP BY ROLLUP (f, UPPER(c))"


def test_answers_equal_local_ones(spark, start_server):
    spark.execute(f"CREATE SCHEMA twins; CREATE TABLE twins.v ({awkward.DEFINITION}) USING parquet")
    server = start_server(config={"spark_launcher": " ".join(["two", *spark.launcher])})
    twins = Twins(server.connect(), external_project(server, "there", "SPARK (LAUNCHER 'two'", "twins"))
    twins.local.execute(f"CREATE TABLE v ({awkward.DEFINITION})")
    awkward.fill(twins)
    by_row = [*awkward.VALUES, *awkward.WINDOWS]
    assert len(awkward.check_expressions(twins, by_row, "SELECT id, {} FROM v")) < len(by_row) / 5
    kept = awkward.check_expressions(twins, awkward.AGGREGATES, "SELECT c, {} FROM v GROUP BY c")
    assert all(call.startswith(("AVG", "COUNT(DISTINCT 'a')")) for call in kept)
    assert is_pushed_whole(twins.external, NESTED)
    twins.check([NESTED], is_ordered=True)
    twins.check([ROLLED_UP])


def test_overflow_and_a_changed_decimal_are_errors(spark, start_server):
    spark.execute("CREATE SCHEMA drift; CREATE TABLE drift.t USING parquet AS SELECT 1e308 AS x, 1.5 AS m, 1 AS i")
    server = start_server(config={"spark_launcher": " ".join(["two", *spark.launcher])})
    db = external_project(server, "there", "SPARK (LAUNCHER 'two'", "drift")
    with fails("22003", 'source "S"'):
        rows(db, "SELECT SUM(x * 10 + 1), SUM(m), SUM(i) FROM t")
    spark.execute("DROP TABLE drift.t; CREATE TABLE drift.t USING parquet AS SELECT 1.25 AS m")
    with fails("42S22", "has another type"):
        rows(db, "SELECT SUM(m) FROM t")
