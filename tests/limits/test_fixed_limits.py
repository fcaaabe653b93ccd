"""Each fixed limit of docs/limits.md, at the figure that the page gives: just under it works, just over is refused."""

import http.client
import json
import re
from contextlib import closing
from typing import NamedTuple

import pyodbc
import pytest

from tests.support import avatica, rest
from tests.support.paths import ROOT
from tests.support.queries import rows, scalar
from tests.support.server import HOST

MEMORY_ALLOWED = 2 << 30
SECONDS_ALLOWED = 60  # of the server's CPU, for both tries
UNITS = {"KB": 1 << 10, "MB": 1 << 20}


class Limit(NamedTuple):
    size: int
    refusal: str


def documented_limits():
    page = (ROOT / "docs/limits.md").read_text().partition("## Fixed limits")[2]
    found = re.findall(r"^\| ([^|]+) \| ([\d,]+) ?(\w*) \| (?:status )?(\w+) \|", page, re.MULTILINE)
    return {name: Limit(int(size.replace(",", "")) * UNITS.get(unit, 1), state) for name, size, unit, state in found}


LIMITS = documented_limits()
TRIALS = {}


class Refused(Exception):
    """With the SQLSTATE or the status first, as pyodbc's errors have it."""


def trial(name, slack=0):
    """The function does something of size n. `slack` allows for what surrounds that and counts too."""

    def register(function):
        TRIALS[name] = function, slack
        return function

    return register


def listed(pattern, count, separator=", "):
    return separator.join(pattern.format(i) for i in range(count))


def wide_table(db, name, count):
    db.execute(f"CREATE TABLE {name} ({listed('c{} INTEGER', count)})")


@trial("Statement")
def statement(_server, db, n):
    assert scalar(db, "SELECT LENGTH('" + "x" * (n - 17) + "')") == n - 17


@trial("Name")
def name(_server, db, n):
    assert scalar(db, f"SELECT 1 AS {'x' * n}") == 1


@trial("Value")
def value(_server, db, n):
    assert scalar(db, "SELECT LENGTH(?)", "x" * n) == n
    assert len(scalar(db, f"SELECT REPEAT('x', {n})")) == n


@trial("Parameters")
def parameters(_server, db, n):
    assert scalar(db, f"SELECT COUNT(*) FROM t WHERE a IN ({listed('?', n)})", *range(n)) == 3


@trial("Nesting", slack=10)
def nesting(_server, db, n):
    assert scalar(db, f"SELECT {'ABS(' * n}a{')' * n} FROM t WHERE a = 2") == 2


@trial("Growth by expansion", slack=25_000)
def expansion(_server, db, n):
    """Each mention of the view adds a thousand nodes."""
    db.execute(f"CREATE OR REPLACE VIEW v AS SELECT GREATEST({listed('a', 1000)}) AS a FROM t")
    mentions = n // 1000
    assert scalar(db, f"SELECT COUNT(*) FROM ({listed('SELECT a FROM v', mentions, ' UNION ALL ')})") == 3 * mentions


@trial("Columns of a table")
def table_columns(_server, db, n):
    wide_table(db, f"w{n}", n)
    db.execute(f"INSERT INTO w{n} VALUES ({listed('{}', n)})")
    assert rows(db, f"SELECT * FROM w{n}") == [tuple(range(n))]


@trial("Columns of a result")
def result_columns(_server, db, n):
    assert rows(db, f"SELECT {listed('a + {}', n)} FROM t WHERE a = 1") == [tuple(range(1, n + 1))]


@trial("Items in a clause")
def items(_server, db, n):
    assert rows(db, f"SELECT COUNT(*) FROM t GROUP BY {listed('a + {}', n)}") == [(1,)] * 3
    assert rows(db, f"SELECT a FROM t ORDER BY {listed('{} - a', n)}") == [(3,), (2,), (1,)]
    assert scalar(db, f"SELECT GREATEST({listed('MAX(a + {})', n)}) FROM t") == n + 2
    assert scalar(db, f"SELECT GREATEST({listed('MAX(a + {}) OVER ()', n)}) FROM t LIMIT 1") == n + 2


@trial("Named windows")
def named_windows(_server, db, n):
    assert scalar(db, f"SELECT COUNT(*) OVER w0 FROM t WINDOW {listed('w{} AS ()', n)} LIMIT 1") == 3


@trial("Parameters of a function")
def function_parameters(_server, db, n):
    db.execute(f"CREATE OR REPLACE FUNCTION widest({listed('p{} INTEGER', n)}) RETURN p1")
    assert scalar(db, f"SELECT widest({listed('{}', n)})") == 1


@trial("Sub-queries in a clause")
def subqueries(_server, db, n):
    assert rows(db, f"SELECT {listed('(SELECT MAX(a) + {} FROM t)', n)}") == [tuple(range(3, n + 3))]


@trial("Tables in a WITH")
def with_tables(_server, db, n):
    tables = listed("w{0} AS (SELECT a + {0} AS a FROM t)", n)
    assert scalar(db, f"WITH {tables} SELECT MAX(a) FROM ({listed('SELECT a FROM w{}', n, ' UNION ALL ')})") == n + 2


@trial("Different windows")
def windows(_server, db, n):
    assert rows(db, f"SELECT {listed('RANK() OVER (ORDER BY a + {})', n)} FROM t ORDER BY a")[2] == (3,) * n


@trial("Grouping sets")
def grouping_sets(_server, db, n):
    assert scalar(db, f"SELECT COUNT(*) FROM (SELECT 1 FROM t GROUP BY GROUPING SETS ({listed('(a)', n)}))") == 3 * n


@trial("Keys of grouping sets")
def grouping_keys(_server, db, n):
    assert scalar(db, f"SELECT COUNT(*) FROM (SELECT 1 FROM t GROUP BY ROLLUP ({listed('a + {}', n)}))") == 3 * n + 1


@trial("Values in an ordered row")
def ordered_row(_server, db, n):
    assert scalar(db, f"SELECT COUNT(*) FROM t WHERE ({listed('a', n)}) < ({listed('3', n)})") == 2


@trial("Rounds of a recursive query", slack=2)
def rounds(_server, db, n):
    counter = f"r (i) AS (SELECT 0 UNION ALL SELECT i + 1 FROM r WHERE i < {n})"
    assert scalar(db, f"WITH RECURSIVE {counter} SELECT MAX(i) FROM r") == n


@trial("Time pattern")
def time_pattern(_server, db, n):
    assert scalar(db, f"SELECT DATE_FORMAT(DATE '2020-01-01', '{'-' * n}')") == "-" * n


@trial("Tables of a model")
def model_tables(_server, db, n):
    joins = listed(" JOIN t d{0} ON f.a = d{0}.a", n - 1, "")
    db.execute(f"CREATE MODEL m{n} FROM t f{joins} DIMENSIONS (f.a) MEASURES (COUNT(*))")
    db.execute(f"BUILD MODEL m{n}")
    assert scalar(db, f"SELECT COUNT(*) FROM t f{joins}") == 3


@trial("Fields of a model", slack=1)
def model_fields(_server, db, n):
    db.execute(f"CREATE MODEL m{n} FROM t DIMENSIONS ({listed('a + {0} AS d{0}', n)}) MEASURES (COUNT(*))")
    db.execute(f"BUILD MODEL m{n}")
    assert rows(db, "SELECT a + 7, COUNT(*) FROM t GROUP BY a + 7 ORDER BY 1") == [(8, 1), (9, 1), (10, 1)]


def model_of_cuboids(db, name, counts):
    """A group of k free dimensions, beside a mandatory one of its own, has 2 ** k cuboids."""
    wide_table(db, name, 40)
    db.execute(f"CREATE MODEL {name} FROM {name} DIMENSIONS ({listed('c{}', 40)}) MEASURES (COUNT(*))")
    for own, count in enumerate(counts, 20):
        dimensions = ", ".join(f"c{i}" for i in [own, *range((count - 1).bit_length())])
        db.execute(f"CREATE AGGREGATE GROUP g{own} ON {name} ({dimensions}) MANDATORY (c{own})")
    return scalar(db, "SELECT COUNT(*) FROM system.indexes WHERE model_name = UPPER(?)", name)


@trial("Cuboids of an aggregate group")
def cuboids(_server, db, n):
    assert model_of_cuboids(db, f"m{n}", [n]) == n


@trial("Indexes of a model")
def indexes(_server, db, n):
    assert model_of_cuboids(db, f"m{n}", [1 << bit for bit in range(n.bit_length()) if n >> bit & 1]) == n


def copy(db, path, options):
    return db.execute(f"COPY t FROM '{path}' ({options})").rowcount


@trial("Record of a text file", slack=1 << 20)
def record(server, db, n):
    path, field = server.import_dir / "long.csv", "x" * (n // 5)
    path.write_text(f'"{field}",' * 5 + "1\n" + ",,,,,2\n" * 1_000_000)
    db.execute(f"CREATE TABLE r{n} ({listed('c{} VARCHAR', 5)}, id INTEGER)")
    db.execute(f"COPY r{n} FROM '{path}' (FORMAT csv, HEADER false, DELIMITER ',')")
    assert scalar(db, f"SELECT LENGTH(c4) FROM r{n} WHERE id = 1") == len(field)


@trial("Keys in a JSON Lines file")
def json_keys(server, db, n):
    path = server.import_dir / "keys.jsonl"
    path.write_text(json.dumps({"a": 1} | {f"k{i}": i for i in range(n - 1)}))
    assert copy(db, path, "FORMAT jsonl, IGNORE_EXTRA true") == 1


@trial("Nesting of a JSON value", slack=2)
def json_nesting(server, db, n):
    path = server.import_dir / "deep.jsonl"
    path.write_text('{"a": 1, "deep": ' + "[" * n + "0" + "]" * n + "}\n")
    db.execute(f"CREATE TABLE j{n} (a INTEGER, deep VARCHAR)")
    assert db.execute(f"COPY j{n} FROM '{path}' (FORMAT jsonl)").rowcount == 1


@trial("Depth of a loaded folder", slack=1)
def folder_depth(server, db, n):
    top = server.import_dir / f"top{n}"
    bottom = top.joinpath(*"d" * n)
    bottom.mkdir(parents=True)
    (bottom / "rows.csv").write_text("a\n4\n")
    assert copy(db, top, "FORMAT csv") == 1


@trial("Password")
def password(server, db, n):
    db.execute(f"CREATE USER u{n} PASSWORD '{'x' * n}'")
    assert rest.request(server, "GET", "/kylin/api/projects", None, rest.basic(f"u{n}", "x" * n)).status == 200


@trial("Headers of a request", slack=2048)
def headers(server, _db, n):
    if (status := rest.request(server, "GET", "/healthz", None, {"Padding": "x" * n}).status) != 200:
        raise Refused(str(status))


@trial("Sessions of a user")
def sessions(server, _db, n):
    with closing(http.client.HTTPConnection(HOST, server.port)) as link:
        for i in range(n):
            body = json.dumps({"sql": "SET INDEXES = OFF", "project": server.name, "session": f"s{i}"})
            link.request("POST", rest.QUERY_PATH, body.encode(), rest.basic("ADMIN", server.password))
            if sqlstate := json.load(link.getresponse()).get("sqlState"):
                raise Refused(sqlstate)


def send(client, request, **fields):
    status, answer = client.send(request, **fields)
    if status != 200:
        raise Refused(answer["sqlState"])


@trial("Avatica connections of a user")
def avatica_connections(server, _db, n):
    client = avatica.Client(server)
    for i in range(n):
        send(client, "openConnection", connectionId=f"{i:036}", info=client.info)
    for i in range(n):
        send(client, "closeConnection", connectionId=f"{i:036}")


@trial("Statements of an Avatica connection")
def avatica_statements(server, _db, n):
    client = avatica.Client(server).open()
    for _ in range(n):
        send(client, "createStatement")


def test_each_limit_has_a_trial():
    assert LIMITS.keys() == TRIALS.keys()


@pytest.mark.parametrize("what", TRIALS)
def test_just_under_and_just_over(start_server, what):
    (attempt, slack), limit = TRIALS[what], LIMITS[what]
    server = start_server(config={"server_memory": MEMORY_ALLOWED})
    db = server.connect(Cache="off")
    db.execute("CREATE TABLE t AS SELECT a FROM (VALUES 1, 2, 3) AS v (a)")
    attempt(server, db, limit.size - slack)
    with pytest.raises((pyodbc.Error, Refused)) as refusal:
        attempt(server, db, limit.size + max(1, slack))
    assert refusal.value.args[0] == limit.refusal, refusal.value
    assert server.cpu_seconds() < SECONDS_ALLOWED
    assert server.memory("VmHWM") < MEMORY_ALLOWED
    assert rest.query(server, "SELECT MIN(a) FROM t").json["results"] == [["1"]]


def test_the_size_of_a_request_and_of_an_upload(start_server, tmp_path):
    size = 100 << 10
    server = start_server(config={"max_request_size": size, "max_upload_size": size})
    server.execute("CREATE TABLE t (a INTEGER)")
    body = json.dumps({"sql": "SELECT 1", "project": server.name}).encode()
    assert rest.request(server, "POST", rest.QUERY_PATH, body.ljust(size)).json["results"] == [["1"]]
    assert rest.request(server, "POST", rest.QUERY_PATH, body.ljust(size + 1)).sqlstate == "54001"
    (tmp_path / "under.csv").write_text("1\n" * (size // 2 - 100))
    (tmp_path / "over.csv").write_text("2\n" * (size // 2 + 1))
    assert server.ashlar("load", "t", tmp_path / "under.csv").returncode == 0
    assert "max_upload_size" in server.ashlar("load", "t", tmp_path / "over.csv").stderr
    assert rows(server.connect(), "SELECT a, COUNT(*) FROM t GROUP BY a") == [(1, size // 2 - 100)]
