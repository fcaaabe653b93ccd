"""The driver against Kylin's JSON: Ashlar's own rendering of it, and a mock of Kylin 3."""

import json
import time
from contextlib import closing
from datetime import date, datetime
from decimal import Decimal

import pyodbc
import pytest

from tests.driver import mock as m
from tests.support.queries import fails, rows


class KylinHandler(m.Handler):
    def do_POST(self):
        request = json.loads(self.rfile.read(int(self.headers["Content-Length"])))
        if self.path == "/kylin/api/user/authentication":
            self.reply(b'{"userDetails": {"username": "ADMIN"}}', media_type="application/json")
        elif "sql" not in request:
            self.reply(b"<html>Not Acceptable</html>", 406, "text/html")
        else:
            self.answer(request)

    def do_GET(self):
        self.answer(self.path)

    def answer(self, request):
        self.server.requests.append(request)
        status, *pieces = self.server.replies.pop(0)
        self.reply(b"", status, "application/json", sum(map(len, pieces)))
        for piece in pieces:
            self.wfile.write(piece)
            time.sleep(0.001)


@pytest.fixture
def kylin3(mock):
    mock.RequestHandlerClass = KylinHandler
    with closing(pyodbc.connect(mock.connection_string("Project=a b"), autocommit=True)) as connection:
        yield connection


def result(code, *cells, scale=0):
    column = {"label": "A", "columnType": code, "precision": 19, "scale": scale}
    return json.dumps({"columnMetas": [column], "results": [[cell] for cell in cells], "isException": False}).encode()


def test_kylin_says_what_it_pushed_down(mock, connect):
    mock.RequestHandlerClass = KylinHandler
    statement = connect(mock.connection_string()).statement()
    for flag, expected in ((b"true", 1), (b"false", 0)):
        mock.replies.append((200, result(4, "7")[:-1] + b', "pushDown": ' + flag + b"}"))
        assert statement.run("SELECT 7").rows() == [("7",)]
        assert statement.provenance() == (expected, 0)


def test_our_own_json(project, db):
    db.execute("CREATE TABLE t (l BIGINT, n DECIMAL(30, 10), f DOUBLE, v VARCHAR(9), d DATE, ts TIMESTAMP, b BOOLEAN)")
    values = (2**63 - 1, Decimal("12345678901234567890.0123456789"), 1e300, '中😀"\n', date(2020, 1, 2))
    values += (datetime(2020, 1, 2, 3, 4, 5, 120000), True)
    with closing(project.connect(Kylin="on")) as kylin:
        for row in (values, (None,) * 7):
            kylin.execute("INSERT /* ? */ INTO t VALUES (?, ?, ?, ?, ?, ?, ?)", row)
        assert rows(kylin, "SELECT * FROM t ORDER BY l") == [values, (None,) * 7]
        assert [table.table_name for table in kylin.cursor().tables(schema="DEF%")] == ["T"]
        assert [tuple(column)[3:7] for column in kylin.cursor().columns("T", column="N")] == [
            ("N", pyodbc.SQL_NUMERIC, "DECIMAL", 30)
        ]
        assert list(kylin.cursor().primaryKeys("T")) == []
        db.execute("CREATE TABLE n (a INTEGER); INSERT INTO n VALUES " + ", ".join(f"({a})" for a in range(400)))
        many = rows(kylin, "SELECT x.a * 400 + y.a, 'a\"b' FROM n x, n y ORDER BY 1")
        assert many == [(a, 'a"b') for a in range(160000)]
        with fails("42S02"):
            rows(kylin, "SELECT * FROM nowhere")
    with fails("28000"):
        project.connect(Kylin="on", PWD="wrong")


def test_a_reply_that_comes_byte_by_byte(mock, kylin3):
    body = result(12, "中😀\\]", None, "")
    mock.replies.append([200, *(body[i : i + 1] for i in range(len(body)))])
    assert rows(kylin3, "SELECT a FROM t") == [("中😀\\]",), (None,), ("",)]


def test_a_reply_cut_anywhere_is_an_error(mock, kylin3):
    body = result(4, "1", "2")
    for length in range(len(body)):
        mock.replies.append([200, body[:length]])
        with fails("08S01"):
            rows(kylin3, "SELECT a FROM t")


def test_decimals_in_javas_spelling(mock, kylin3):
    mock.replies.append([200, result(3, "0E-8", "1E+3", "0.33336", scale=4)])
    assert rows(kylin3, "SELECT a FROM t") == [(0,), (1000,), (Decimal("0.3334"),)]


@pytest.mark.parametrize(
    ("reply", "sqlstate"),
    [
        ([500, b'{"code": "999", "data": null, "exception": "Object \'T\' not found"}'], "42S02"),
        ([200, b'{"code": "000", "data": {"results": null, "isException": true, "exceptionMessage": "no"}}'], "HY000"),
        ([401, b"<html>"], "28000"),
        ([502, b"<html>"], "08S01"),
        ([200, result(4, "x")], "22018"),
        ([200, result(3, "1.5")], "22003"),
        ([200, result(12, "\ud800")], "08S01"),
        ([200, result(4, "1").replace(b'["1"]', b'["1", "2"]')], "08S01"),
    ],
)
def test_errors(mock, kylin3, reply, sqlstate):
    mock.replies += [reply, [200, result(4, "7")]]
    with fails(sqlstate):
        rows(kylin3, "SELECT a FROM t")
    assert rows(kylin3, "SELECT a FROM t") == [(7,)]


def test_recorded_replies(corpora, mock, kylin3):
    folder = corpora / "kylin-sample" / "recorded"
    catalog = (folder / "tables_and_columns.json").read_bytes()
    mock.replies += [[200, (folder / "query.json").read_bytes()], [200, catalog], [200, catalog]]
    assert rows(kylin3, "SELECT 1 AS val") == [(1,)]
    tables = {table["table_NAME"]: table["columns"] for table in json.loads(catalog)}
    assert [table.table_name for table in kylin3.cursor().tables()] == sorted(tables)
    columns = [column.column_name for column in kylin3.cursor().columns("KYLIN_SALES")]
    assert columns == [column["column_NAME"] for column in tables["KYLIN_SALES"]]
    assert mock.requests[-1] == "/kylin/api/tables_and_columns?project=a%20b"
