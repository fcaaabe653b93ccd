"""Each of the server's allocations fails in turn. The statement fails with HY001 and changes nothing, or it succeeds.

The server goes on, with its budget and descriptors as they were, and AddressSanitizer finds no leak when it stops.
"""

import itertools
import json
import urllib.parse
from contextlib import closing

import pytest

from tests.support import rest
from tests.support.queries import rows

JOINED = "sales s JOIN shops h ON s.shop = h.id"

QUERIES = {
    "join": f"SELECT town, note, COUNT(*), AVG(price) FROM {JOINED} WHERE price > 1 GROUP BY town, note ORDER BY 3, 1",
    "outer joins": "SELECT id, note, t FROM shops FULL JOIN sales ON town > note LEFT JOIN kinds ON t = id ORDER BY 1, 2",
    "sub-queries": "SELECT id, (SELECT MAX(price) FROM sales WHERE shop = id) FROM shops "
    "WHERE id NOT IN (SELECT t FROM kinds WHERE b) AND EXISTS (SELECT 1 FROM dear WHERE shop >= id) ORDER BY 1",
    "grouping sets": "SELECT shop, COUNT(DISTINCT note), LISTAGG(note) WITHIN GROUP (ORDER BY sold), MEDIAN(price) "
    "FROM sales GROUP BY ROLLUP (shop) HAVING COUNT(*) > 0 ORDER BY 1",
    "windows": "SELECT RANK() OVER (PARTITION BY shop ORDER BY price), LAG(note) OVER (ORDER BY sold), "
    "SUM(price) OVER (ORDER BY sold ROWS 1 PRECEDING) FROM sales ORDER BY sold LIMIT 2",
    "sets": "WITH RECURSIVE r (n) AS (VALUES 1 UNION ALL SELECT n + 1 FROM r WHERE n < 3) "
    "SELECT n FROM r EXCEPT SELECT shop FROM sales UNION SELECT twice(id) FROM shops ORDER BY 1",
    "functions": "SELECT UPPER(note) || CAST(price AS VARCHAR), REGEXP_REPLACE(note, 'n+', 'x'), YEAR(sold), CASE WHEN "
    "note LIKE '%e_' THEN price * 2 END FROM sales WHERE shop IN (1, 2) AND sold BETWEEN '2024-01-01' AND '2025-01-01'",
    "index": f"SELECT town, SUM(price), COUNT(DISTINCT note), APPROX_COUNT_DISTINCT(shop) FROM {JOINED} "
    "WHERE YEAR(sold) = 2024 GROUP BY town ORDER BY town",
    "explain": f"EXPLAIN SELECT note, SUM(price) FROM {JOINED} GROUP BY note",
    "system view": "SELECT column_name FROM information_schema.columns WHERE table_name = 'SHOPS' ORDER BY 1",
}

TABLE = "CREATE TABLE t (a INTEGER PRIMARY KEY, b VARCHAR DEFAULT 'x'); INSERT INTO t VALUES (1, 'one'), (2, 'two')"
MODEL = "CREATE MODEL m FROM t DIMENSIONS (b) MEASURES (SUM(a), COUNT(DISTINCT a))"
INDEX = "CREATE AGGREGATE INDEX i ON m (b)"
ROWS = "SELECT * FROM t ORDER BY a"
TABLES = "SELECT table_name FROM information_schema.tables WHERE table_name = 'U'"
MODELS = "SELECT (SELECT COUNT(*) FROM system.indexes), (SELECT COUNT(*) FROM system.segments)"

# What comes after TABLE, the change, and a query that shows it.
CHANGES = {
    "insert": ("", "INSERT INTO t SELECT shop + 10, MAX(note) FROM sales GROUP BY shop", ROWS),
    "upsert": ("", "UPSERT INTO t (a) VALUES (2), (3)", ROWS),
    "update": ("", "UPDATE t SET b = b || '!' WHERE a > 1", ROWS),
    "delete": ("", "DELETE FROM t WHERE b = 'one'", ROWS),
    "copy csv": ("", "COPY t FROM '{files}/t.csv'", ROWS),
    "copy json": ("", "COPY t FROM '{files}/t.jsonl'", ROWS),
    "copy parquet": ("", "COPY t FROM '{files}/t.parquet'", ROWS),
    "copy and create": ("", "COPY u FROM '{files}/t.csv' (CREATE true)", TABLES),
    "create table": ("", "CREATE TABLE u AS SELECT * FROM t", TABLES),
    "create view": ("", "CREATE VIEW u AS SELECT a + 1 AS c FROM t", TABLES),
    "alter table": ("", "ALTER TABLE t ADD COLUMN c INTEGER DEFAULT 4", ROWS),
    "drop table": ("CREATE TABLE u (a INTEGER)", "DROP TABLE u", TABLES),
    "create model": ("", MODEL, "SELECT COUNT(*) FROM system.models"),
    "build": (f"{MODEL}; {INDEX}", "BUILD MODEL m", "SELECT COUNT(*) FROM system.segments"),
    "first build": (MODEL, "BUILD MODEL m", MODELS),
    "accelerate": ("", "ACCELERATE SELECT b, MAX(a) FROM t GROUP BY b", MODELS),
    "copy and reject": ("", "COPY t FROM '{files}/bad.csv' (REJECTS u)", ROWS),
    "policy": ("", "CREATE ROW POLICY p ON t TO clerk USING (a = 1)", "SELECT COUNT(*) FROM system.row_policies"),
}


@pytest.mark.parametrize("name", QUERIES)
def test_query(subject, name):
    assert ("IndexScan" in str(rows(subject.db, f"EXPLAIN {QUERIES[name].removeprefix('EXPLAIN')}"))) == (
        name == "index"
    )
    subject.sweep(lambda: rows(subject.db, QUERIES[name]))


def test_index_with_rows_that_it_lacks(subject):
    subject.run("INSERT INTO sales VALUES (1, DATE '2024-01-06', 4, 'ink')")
    subject.sweep(lambda: rows(subject.db, QUERIES["index"]))


def test_cached_query_with_parameters(subject):
    db, numbers = subject.server.connect(), itertools.count()
    subject.sweep(lambda: rows(db, f"SELECT id FROM shops WHERE town = ? AND id > -{next(numbers)}", "Ely"))


@pytest.mark.parametrize("name", CHANGES)
def test_change(subject, name):
    setup, change, query = CHANGES[name]
    drop = "DROP VIEW IF EXISTS u" if "VIEW" in change else "DROP TABLE IF EXISTS u"
    subject.sweep(
        lambda: subject.db.execute(change.format(files=subject.server.import_dir)).rowcount,
        lambda: rows(subject.db, query),
        lambda: subject.run(f"{drop}; DROP MODEL IF EXISTS m; DROP TABLE IF EXISTS t CASCADE; {TABLE}; {setup}"),
    )


@pytest.mark.parametrize("name", ["t.csv", "t.xlsx"])
def test_export(subject, name):
    folder = subject.server.export_dir
    subject.sweep(
        lambda: subject.db.execute(f"COPY kinds TO '{name}'").rowcount,
        lambda: [*folder.iterdir(), *(subject.server.data_dir / "spill").iterdir()],
        lambda: (folder / name).unlink(missing_ok=True),
    )


def test_commit(subject):
    def attempt():
        with closing(subject.server.connect(autocommit=False)) as db:
            db.execute("INSERT INTO t VALUES (3, 'three')")
            db.execute("DELETE FROM t WHERE a = 1")
            db.commit()

    subject.sweep(attempt, lambda: rows(subject.db, ROWS), lambda: subject.run(f"DROP TABLE IF EXISTS t; {TABLE}"))


def test_login_with_a_row_policy(subject):
    def attempt():
        with closing(subject.server.connect(UID="clerk", PWD="clerk", Cache="off")) as db:
            return rows(db, "SELECT note FROM sales")

    subject.sweep(attempt)


def test_kylin_query(subject):
    body = json.dumps({"sql": "TABLE kinds", "project": "default", "backdoorToggles": {"ATTR_STATEMENT_MAX_ROWS": "5"}})
    subject.sweep(lambda: json.loads(subject.request("POST", rest.QUERY_PATH, body))["results"])


@pytest.mark.parametrize("path", ["tables_and_columns", "models", "cubes"])
def test_kylin_catalog(subject, path):
    subject.sweep(lambda: subject.request("GET", f"/kylin/api/{path}?project=default"))


@pytest.mark.parametrize("protocol", ["kylin", "upload", "avatica"])
def test_write_by_protocol(subject, protocol):
    insert, numbers = "INSERT INTO t VALUES (3, 'three')", itertools.count()
    subject.avatica("openConnection", info={"project": "default"})
    subject.avatica("createStatement")

    def attempt():
        if protocol == "kylin":
            subject.request("POST", rest.QUERY_PATH, json.dumps({"sql": insert, "project": "default"}))
        elif protocol == "upload":
            arguments = urllib.parse.urlencode({"project": "default", "sql": "COPY t FROM 't.csv'"})
            subject.request("POST", f"/ashlar/api/upload?{arguments}", "3,three\n")
        else:
            subject.avatica("prepareAndExecute", statementId=1, sql=f"{insert} -- {next(numbers)}")

    subject.sweep(attempt, lambda: rows(subject.db, ROWS), lambda: subject.run(f"DROP TABLE IF EXISTS t; {TABLE}"))


def test_avatica_in_json(subject):
    def attempt():
        subject.avatica("openConnection", info={"project": "default"})
        subject.avatica("prepare", sql="SELECT * FROM sales WHERE shop >= ?")
        handle, values = {"connectionId": "c", "id": 1}, [{"type": "INTEGER", "value": 1}]
        return [
            subject.avatica("execute", statementHandle=handle, parameterValues=values, maxRowCount=1),
            subject.avatica("fetch", statementId=1, offset=1, fetchMaxRowCount=9),
            subject.avatica("getTables", tableNamePattern="SH%"),
        ]

    subject.sweep(attempt, observe=lambda: subject.avatica("closeConnection"))


def test_avatica_in_protobuf(subject):
    def field(number, data):
        return bytes([number << 3 | 2, len(data)]) + data

    name = b"org.apache.calcite.avatica.proto.Requests$PrepareAndExecuteRequest"
    body = field(1, name) + field(2, field(1, b"c") + field(2, b"TABLE kinds") + b"\x20\x01")
    subject.avatica("openConnection", info={"project": "default"})
    subject.avatica("createStatement")
    subject.sweep(lambda: subject.request("POST", "/avatica", body))
