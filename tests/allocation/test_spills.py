"""Allocations fail in operators that have passed the budget and gone to disk."""

import pytest

from tests.support.queries import rows
from tests.support.workloads import numbers

WIDE = f"SELECT n, REPEAT('x', 150) || MOD(n * 7919, 10007) AS name FROM {numbers(5000)}"
QUERIES = {
    "sort": "SELECT n FROM (SELECT * FROM wide ORDER BY name OFFSET 4998) ORDER BY n",
    "join": "SELECT COUNT(*), MAX(b.name) FROM wide a FULL JOIN wide b ON a.name = b.name",
    "grouping": "SELECT COUNT(*), MAX(name), SUM(m) FROM (SELECT name, MAX(n) AS m FROM wide GROUP BY name)",
    "window": "SELECT SUM(r) FROM (SELECT RANK() OVER (PARTITION BY MOD(n, 50) ORDER BY name) AS r FROM wide)",
}


@pytest.mark.parametrize("name", QUERIES)
def test_spill(subject, name):
    subject.run(f"CREATE TABLE wide AS {WIDE}")
    answer = rows(subject.db, QUERIES[name])
    subject.configure(query_memory="2MB")
    assert "spill" in str(rows(subject.db, f"EXPLAIN ANALYZE {QUERIES[name]}"))
    assert rows(subject.db, QUERIES[name]) == answer
    subject.sweep(lambda: rows(subject.db, QUERIES[name]), visits=(1, 3))
