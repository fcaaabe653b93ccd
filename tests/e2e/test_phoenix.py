"""Projects in the phoenix dialect, and Phoenix's own example."""

import csv
import sqlite3
from datetime import datetime

import pytest

from tests.support.queries import fails, rows
from tests.support.server import Project


@pytest.fixture
def phoenix(project):
    name = f"{project.name}_phoenix"
    project.execute(f"CREATE PROJECT {name} WITH (DIALECT 'phoenix')")
    return Project(project.port, project.password, name)


def test_projects_are_listed_with_the_dialect_that_makes_them(project, phoenix):
    dialects = dict(rows(phoenix.connect(), "SELECT UPPER(PROJECT_NAME), DIALECT FROM SYSTEM.PROJECTS"))
    assert (dialects[project.name.upper()], dialects[phoenix.name.upper()]) == ("calcite", "phoenix")


@pytest.mark.parametrize(("order", "first"), [("x", 2), ("x DESC", 3), ("x DESC NULLS FIRST", 2), ("x NULLS LAST", 1)])
def test_delete_sorts_nulls_as_a_query_does(phoenix, order, first):
    db = phoenix.connect()
    db.execute("CREATE TABLE t (k INTEGER PRIMARY KEY, x INTEGER)")
    db.execute("UPSERT INTO t VALUES (1, 10), (2, NULL), (3, 30)")
    assert rows(db, f"SELECT k FROM t ORDER BY {order} LIMIT 1") == [(first,)]
    db.execute(f"DELETE FROM t ORDER BY {order} LIMIT 1")
    assert rows(db, "SELECT k FROM t ORDER BY k") == [(k,) for k in (1, 2, 3) if k != first]


def test_date_keeps_the_time_and_nulls_come_first(phoenix):
    db = phoenix.connect()
    db.execute("CREATE TABLE s.t (k INTEGER PRIMARY KEY, d DATE, x INTEGER) SALT_BUCKETS = 4 SPLIT ON (10, 20)")
    db.execute("UPSERT INTO s.t VALUES (1, '2024-01-02 03:04:05')")
    db.execute("UPSERT INTO s.t VALUES (2)")
    assert rows(db, "SELECT d FROM s.t ORDER BY d") == [(None,), (datetime(2024, 1, 2, 3, 4, 5),)]


def test_families(phoenix):
    db = phoenix.connect()
    db.execute("CREATE TABLE t (k INTEGER NOT NULL, a.v INTEGER, b.v INTEGER CONSTRAINT pk PRIMARY KEY (k))")
    db.execute("UPSERT INTO t (k, b.v) VALUES (1, 2)")
    with fails("42000", "ambiguous"):
        db.execute("UPSERT INTO t (k, v) VALUES (1, 2)")
    assert rows(db, "SELECT a.v, b.v FROM t") == [(None, 2)]
    listed = "SELECT column_family, column_name, key_seq FROM system.catalog WHERE table_name = 'T' ORDER BY 1, 2"
    assert rows(db, listed) == [(None, None, None), (None, "K", 1), ("A", "V", None), ("B", "V", None)]
    assert rows(db, "SELECT table_type, pk_name, column_count FROM system.table WHERE column_name IS NULL") == [
        ("u", "PK", 3)
    ]


def test_an_added_column_extends_the_key(phoenix):
    db = phoenix.connect()
    db.execute("CREATE TABLE t (k INTEGER PRIMARY KEY, v INTEGER)")
    db.execute("UPSERT INTO t VALUES (1, 1), (2, 2)")
    db.execute("ALTER TABLE t ADD part INTEGER PRIMARY KEY")
    db.execute("UPSERT INTO t VALUES (1, 3, 7), (2, 4, NULL)")
    for _ in range(2):
        assert rows(db, "SELECT * FROM t ORDER BY v") == [(1, 1, None), (1, 3, 7), (2, 4, None)]
        db.execute("COMPACT TABLE t")


def test_views_add_columns(phoenix):
    db = phoenix.connect()
    db.execute("CREATE TABLE t (kind CHAR(1) NOT NULL, id INTEGER NOT NULL CONSTRAINT pk PRIMARY KEY (kind, id))")
    db.execute("CREATE VIEW m (extra VARCHAR) AS SELECT * FROM t WHERE kind = 'm'")
    db.execute("CREATE VIEW n (extra INTEGER) AS SELECT * FROM t WHERE kind = 'n'")
    db.execute("UPSERT INTO m (id, extra) VALUES (1, 'x')")
    db.execute("UPSERT INTO n VALUES ('n', 1, 5)")
    with fails("44000"):
        db.execute("UPSERT INTO m (kind, id) VALUES ('n', 2)")
    db.execute("ALTER TABLE t ADD shared INTEGER")
    db.execute("ALTER VIEW m ADD more INTEGER")
    db.execute("UPSERT INTO m (id, shared, more) VALUES (1, 2, 3)")
    assert rows(db, "SELECT * FROM m") == [("m", 1, "x", 2, 3)]
    db.execute("ALTER VIEW m DROP COLUMN extra")
    assert rows(db, "SELECT * FROM m") == [("m", 1, 2, 3)]
    assert rows(db, "SELECT * FROM n") == [("n", 1, 5, None)]
    db.execute("DROP VIEW n")
    assert rows(db, "SELECT * FROM t ORDER BY kind") == [("m", 1, 2), ("n", 1, None)]


def test_immutable_tables_refuse_updates(phoenix):
    db = phoenix.connect()
    db.execute("CREATE IMMUTABLE TABLE t (k INTEGER PRIMARY KEY, v INTEGER NOT NULL)")
    with fails("0A000", "immutable"):
        db.execute("UPSERT INTO t VALUES (1, 1) ON DUPLICATE KEY UPDATE v = 2")


def web_stat_reference(path):
    reference = sqlite3.connect(":memory:")
    reference.create_function("trunc", 2, lambda time, unit: time[:10] + " 00:00:00")
    reference.execute("CREATE TABLE web_stat (host, domain, feature, date, core INT, db INT, active_visitor INT)")
    with path.open() as file:
        reference.executemany("INSERT INTO web_stat VALUES (?, ?, ?, ?, ?, ?, ?)", csv.reader(file))
    return reference


def comparable(result):
    return sorted(tuple(str(cell) if isinstance(cell, datetime) else cell for cell in row) for row in result)


def test_web_stat(phoenix, corpora):
    folder = corpora / "phoenix-web-stat"
    for command in (
        ("sql", folder / "WEB_STAT.sql"),
        ("load", "WEB_STAT", folder / "WEB_STAT.csv"),
        ("sql", folder / "WEB_STAT_QUERIES.sql"),
    ):
        done = phoenix.ashlar(*command)
        assert done.returncode == 0, done.stderr
    db, reference = phoenix.connect(), web_stat_reference(folder / "WEB_STAT.csv")
    for query in (folder / "WEB_STAT_QUERIES.sql").read_text().split(";")[:3]:
        expected = comparable(reference.execute(query))
        assert expected
        assert comparable(rows(db, query)) == [pytest.approx(row) for row in expected]
