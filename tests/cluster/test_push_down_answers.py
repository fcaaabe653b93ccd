"""Queries give the same answers on external tables as on local ones, whatever part of them a source runs.

ASHLAR_PUSHED_QUERIES=FIRST:COUNT chooses the seeds of the random queries.
"""

import os
import re
from collections.abc import Callable
from dataclasses import dataclass, replace

import pyodbc
import pytest

from tests.conftest import new_server, retire
from tests.support import awkward
from tests.support.queries import rows
from tests.support.random_tables import LARGE_TABLE, setup_statements
from tests.support.twins import Twins, external_project, is_pushed_whole, remote_sql

FIRST, COUNT = map(int, os.environ.get("ASHLAR_PUSHED_QUERIES", "0:150").split(":"))
SCHEMA = f"twins_{os.getpid()}"
ODD_TABLE, ODD_COLUMNS = 'odd "t"; --', ["select", 'a "b" `c`', "x'y\\", "${z} ?", "名"]


@dataclass
class Remote:
    """A source, and how to run a script of DDL on it."""

    source: str
    config: dict[str, str]
    run: Callable[[list[str]], object]
    spellings: dict[str, str]


def postgres_remote(request):
    postgres = request.getfixturevalue("postgres")
    return Remote(
        postgres.source,
        {"odbc_dsn": postgres.dsn},
        lambda script: [postgres.connect().execute(sql) for sql in script],
        {"DOUBLE": "DOUBLE PRECISION"},
    )


def trino_remote(request):
    trino = request.getfixturevalue("trino")
    return Remote(
        trino.source("memory"),
        {"trino_url": trino.url},
        lambda script: [trino.execute(sql.replace(SCHEMA, f"memory.{SCHEMA}")) for sql in script],
        {" NOT NULL( PRIMARY KEY)?": "", "TIMESTAMP": "TIMESTAMP(6)"},
    )


def quoted_name(name):
    return '"' + name.replace('"', '""') + '"'


@pytest.fixture(scope="module", params=[postgres_remote, trino_remote], ids=["postgres", "trino"])
def projects(request, tmp_path_factory):
    """The server, and a connection each to the local tables, the external ones, and some of either."""
    remote = request.param(request)
    odd = f"CREATE TABLE {quoted_name(ODD_TABLE)} ({', '.join(quoted_name(name) + ' INTEGER' for name in ODD_COLUMNS)})"
    others = [odd, f"CREATE TABLE v ({awkward.DEFINITION})", "CREATE TABLE copied (a INTEGER, s VARCHAR(5))"]
    script = [*setup_statements(FIRST, replace(LARGE_TABLE, rows=awkward.ROWS)), *others]
    remote_script = [f"CREATE SCHEMA {SCHEMA}"]
    for sql in script:
        for ours, theirs in {"(TABLE|INTO) ": rf"\1 {SCHEMA}.", **remote.spellings}.items():
            sql = re.sub(ours, theirs, sql)
        remote_script.append(sql)
    remote.run(remote_script)
    server = new_server(tmp_path_factory, config=remote.config)
    server.start()
    local = server.create_project("here").connect()
    mixed = external_project(server, "mixed", remote.source, SCHEMA, "t1, t3, big")
    mixed.execute(f"CREATE SOURCE other FROM {remote.source})")
    mixed.execute(f'SYNC SOURCE other SCHEMA {SCHEMA} TABLES (t0, t4) INTO "DEFAULT"')
    for sql in script:
        local.execute(sql)
        if re.match("[A-Z ]+ (t2|t5) ", sql):
            mixed.execute(sql)
    external = external_project(server, "there", remote.source, SCHEMA)
    awkward.fill(Twins(local, external))
    yield local, external, mixed
    retire(server)
    remote.run([f"DROP SCHEMA {SCHEMA} CASCADE"])


@pytest.fixture
def twins(projects):
    return Twins(projects[0], projects[1])


def test_values_arrive_as_they_were_written(twins):
    twins.check(["SELECT * FROM v"])


def test_expressions(twins):
    kept = awkward.check_expressions(twins, awkward.VALUES, "SELECT id, {} FROM v")
    assert {"UPPER(s)", "s ILIKE 'a%'", "CAST(y AS INTEGER)", "SUBSTR(s, -1)"} <= set(kept)
    assert len(kept) < len(awkward.VALUES) / 6


def test_aggregates(twins):
    kept = awkward.check_expressions(twins, awkward.AGGREGATES, "SELECT c, {} FROM v GROUP BY c")
    awkward.check_expressions(twins, awkward.AGGREGATES, "SELECT COUNT(*), {} FROM v WHERE id < 0")
    assert set(kept) <= {"AVG(w)", "COUNT(DISTINCT 'a')"}
    twins.check(f"SELECT c, {call} FROM v GROUP BY c" for call in kept)


def test_windows(twins):
    kept = awkward.check_expressions(twins, awkward.WINDOWS, "SELECT id, {} FROM v")
    assert set(kept) <= set(awkward.WINDOWS[-2:])


def test_keys(twins):
    twins.check(f"SELECT {key}, COUNT(*) FROM v GROUP BY {key}" for key in "xyscfe")
    twins.check(
        f"SELECT a.id, COUNT(*) FROM v a JOIN v b ON a.{x} = b.{y} GROUP BY a.id" for x, y in ["xx", "sc", "im"]
    )
    twins.check(["SELECT x FROM v INTERSECT SELECT y FROM v", "SELECT c FROM v UNION SELECT s FROM v"])


def test_order(twins):
    orders = [f"{key} {way} {nulls}" for key in "xsc" for way in ["ASC", "DESC"] for nulls in ["", "NULLS FIRST"]]
    twins.check((f"SELECT id FROM v ORDER BY {order}, id LIMIT 40 OFFSET 3" for order in orders), is_ordered=True)
    twins.check(["SELECT s, id FROM v ORDER BY 1, 2", "SELECT UPPER(s) FROM v ORDER BY s, id"], is_ordered=True)


def test_filters_on_nan(twins):
    conditions = ["x > 1", "x >= 0", "NOT (x < 1)", "x <> 0", "x = 0", "x NOT IN (0, 2.5)", "x NOT BETWEEN 0 AND 1"]
    twins.check(f"SELECT id FROM v WHERE {condition}" for condition in conditions)


@pytest.mark.parametrize(
    "value",
    ["n / i", "m / i", "y / i", "MOD(n, i)", "i * 100000", "g * g", "CAST(m AS SMALLINT)", "CAST(m AS DECIMAL(3))"]
    + ["y * 1e308 + 1", "1 / (y * 1e308 + 1)", "SUM(ABS(y) * 5e307)", "SUM(ABS(y) * 5e307) OVER ()"],
)
def test_errors_stay_errors(twins, value):
    sql = f"SELECT {value} FROM v"
    assert is_pushed_whole(twins.external, sql)
    for connection in (twins.local, twins.external):
        with pytest.raises(pyodbc.Error, match="(?i)zero|range|overflow|cannot cast"):
            rows(connection, sql)


def test_errors_belong_to_surviving_rows(twins):
    shielded = [
        "SELECT id FROM v WHERE 10 / i > 1 AND (i > 0 OR (i < 0 AND s || t LIKE '%a%'))",
        "SELECT a.id FROM v a JOIN v b ON a.id = b.id WHERE b.i <> 0 AND 10 / a.i > 1",
        "SELECT i FROM v GROUP BY i HAVING MIN(i) <> 0 AND COUNT(*) / MIN(i) > 1",
    ]
    assert all(is_pushed_whole(twins.external, sql) for sql in shielded)
    twins.check([*shielded, "SELECT id FROM v WHERE id IN (SELECT id FROM v WHERE i <> 0) AND 10 / i > 1"])
    twins.check(["SELECT id FROM v WHERE UPPER(CAST(i AS VARCHAR)) <> '0' AND 10 / i > 1"])


def test_a_source_shrinks_what_it_cannot_finish(twins):
    sql = "SELECT UPPER(s), SUM(i), AVG(m), COUNT(DISTINCT LOWER(t)) FROM v WHERE i > 0 AND s ILIKE '%a%' GROUP BY 1"
    [sent] = remote_sql(twins.external, sql)
    assert '"i" > 0' in sent and '"g"' not in sent
    grouped = sql.replace(" AND s ILIKE '%a%'", "")
    assert "GROUP BY" in remote_sql(twins.external, grouped)[0]
    twins.check([sql, grouped])


def test_odd_names(twins):
    table, columns = quoted_name(ODD_TABLE), [quoted_name(name) for name in ODD_COLUMNS]
    twins.execute(f"INSERT INTO {table} VALUES (1, 2, 3, 4, 5), (1, 7, 8, 9, 10)")
    twins.check([f"SELECT {columns[0]}, SUM({' + '.join(columns)}) FROM {table} WHERE {columns[2]} > 0 GROUP BY 1"])


def test_insert_from_the_same_source(twins):
    twins.execute("INSERT INTO copied SELECT i, c FROM v WHERE i > 0")
    twins.execute("INSERT INTO copied (s) SELECT UPPER(c) FROM v WHERE i < 0")
    twins.check(["SELECT * FROM copied"])


def test_random_queries(twins):
    twins.check_random(range(FIRST, FIRST + COUNT))


def test_random_queries_across_two_sources_and_local_tables(projects):
    Twins(projects[0], projects[2]).check_random(range(FIRST + COUNT, FIRST + COUNT + COUNT // 3))
