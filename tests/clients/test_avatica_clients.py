"""Avatica's JDBC driver, sqlline and phoenixdb, unchanged."""

import base64
import http.client
import threading
from contextlib import closing
from datetime import date, datetime, time
from decimal import Decimal
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from pathlib import Path

import phoenixdb
import pytest

from tests.support.java import avatica_jars, maven_jar, run_java
from tests.support.queries import rows
from tests.support.server import HOST
from tests.support.workloads import numbers


@pytest.fixture(autouse=True)
def tables(db):
    db.execute(
        """
        CREATE TABLE every_type (b BOOLEAN, t TINYINT, s SMALLINT, i INTEGER, l BIGINT, n DECIMAL(30, 10), r REAL,
            f DOUBLE, c CHAR(2), v VARCHAR, x VARBINARY, d DATE, h TIME, ts TIMESTAMP);
        CREATE TABLE counter (id INTEGER PRIMARY KEY, n INTEGER)
        """
    )
    db.execute(f"CREATE TABLE numbers AS SELECT CAST(n AS INTEGER) AS n FROM {numbers(12_000)} ORDER BY 1")


@pytest.mark.parametrize("serialization", ["json", "protobuf"])
def test_jdbc(project, db, serialization):
    url = f"jdbc:avatica:remote:url={project.url}/avatica;serialization={serialization}"
    output = run_java(
        avatica_jars(), Path(__file__).with_name("AvaticaCheck.java"), url, project.password, project.name
    )
    assert output.splitlines() == [
        "batch|[1, 1]",
        (
            "value|true|-128|300|70000|9223372036854775807|12345678901234567890.0123456789|0.5|2.25|ab"
            '|中😀"|[0, -1]|1969-01-02|03:04:05|1969-01-02 03:04:05.12'
        ),
        "value" + "|null" * 14,
        "parameters|70000",
        "schema|DEFAULT",
        *(f"kind|{kind}" for kind in ["LOCAL TEMPORARY", "SYSTEM TABLE", "TABLE", "VIEW"]),
        *(f"table|DEFAULT|{name}|TABLE" for name in ["COUNTER", "EVERY_TYPE", "NUMBERS"]),
        "column|N|3|DECIMAL|30|10|1|6|YES",
        "type|TINYINT|true",
        f"frames|12000|{sum(range(12000)) + 200 * 12000}",
        "most|0",
        "error|42S22|true",
        "commands|[2, 1]",
        "repeat|1|1",
        "updates|[1, 0]",
    ]
    assert rows(db, "SELECT * FROM counter") == [(1, 3)]


class LossyProxy(BaseHTTPRequestHandler):
    """Loses the answer to the first INSERT."""

    protocol_version = "HTTP/1.1"

    def do_POST(self):
        body = self.rfile.read(int(self.headers["Content-Length"]))
        with closing(http.client.HTTPConnection(HOST, self.server.target_port)) as link:
            link.request("POST", self.path, body)
            response = link.getresponse()
            answer = response.read()
        if b"INSERT" in body:
            self.server.inserts += 1
            if self.server.inserts == 1:
                self.close_connection = True
                return
        self.send_response(response.status)
        self.send_header("Content-Length", str(len(answer)))
        self.end_headers()
        self.wfile.write(answer)


def test_the_drivers_resend_does_not_write_twice(project, db):
    with ThreadingHTTPServer((HOST, 0), LossyProxy) as proxy:
        proxy.target_port, proxy.inserts = project.port, 0
        threading.Thread(target=proxy.serve_forever, daemon=True).start()
        url = f"jdbc:avatica:remote:url=http://{HOST}:{proxy.server_port}/avatica?project={project.name}"
        program = Path(__file__).with_name("RunQueries.java")
        output = run_java(avatica_jars(), program, url, project.password, stdin="INSERT INTO numbers VALUES (-1)")
        proxy.shutdown()
    assert b"was not run again" in base64.b64decode(output.removeprefix("failure|"))
    assert (proxy.inserts, rows(db, "SELECT COUNT(*) FROM numbers WHERE n < 0")) == (2, [(1,)])


def test_sqlline(project):
    jars = [*avatica_jars(), maven_jar("sqlline", "sqlline", "1.12.0", "jar-with-dependencies")]
    login = ["-u", f"jdbc:avatica:remote:url={project.url}/avatica?project={project.name}", "-n", "ADMIN"]
    script = ["!tables", "!columns COUNTER", "INSERT INTO counter VALUES (7, NULL)", "SELECT id, n, '中' FROM counter"]
    commands = [word for command in script for word in ("-e", command)]
    output = run_java(jars, "sqlline.SqlLine", *login, "-p", project.password, "--outputformat=csv", *commands)
    for expected in ["'DEFAULT','NUMBERS','TABLE'", "'COUNTER','ID','4','INTEGER'", "'7','null','中'"]:
        assert expected in output


@pytest.fixture
def phoenix(project):
    login = {"authentication": "BASIC", "avatica_user": "ADMIN", "avatica_password": project.password}
    with phoenixdb.connect(project.url + "/avatica", project=project.name, **login) as connection:
        yield connection


def test_phoenixdb_values(phoenix):
    values = [True, -128, 300, 70000, 2**63 - 1, Decimal("12345678901234567890.0123456789"), 0.5, 1e300, "ab", "中😀"]
    values += [b"\0\xff", date(1969, 1, 2), time(3, 4, 5), datetime(2020, 1, 2, 3, 4, 5, 120000)]
    cursor = phoenix.cursor()
    cursor.executemany(f"INSERT INTO every_type VALUES (?{', ?' * 13})", [values, [None] * 14])
    cursor.execute("SELECT * FROM every_type ORDER BY i")
    assert cursor.fetchall() == [values, [None] * 14]
    cursor.execute("SELECT n FROM numbers WHERE n >= ? ORDER BY n", [2000])
    assert cursor.fetchall() == [[n] for n in range(2000, 12000)]
    with pytest.raises(phoenixdb.ProgrammingError, match="NOTHING"):
        cursor.execute("SELECT nothing FROM numbers")


def test_phoenixdb_transactions(phoenix, db):
    cursor = phoenix.cursor()
    cursor.execute("UPSERT INTO counter VALUES (?, ?)", [1, 1])
    phoenix.rollback()
    cursor.execute("UPSERT INTO counter VALUES (2, 2)")
    assert (cursor.rowcount, rows(db, "SELECT * FROM counter")) == (1, [])
    phoenix.commit()
    assert rows(db, "SELECT * FROM counter") == [(2, 2)]


def test_phoenixdb_metadata(phoenix):
    meta = phoenix.meta()
    assert [table["TABLE_NAME"] for table in meta.get_tables(typeList=["TABLE"])] == [
        "COUNTER",
        "EVERY_TYPE",
        "NUMBERS",
    ]
    assert [column["COLUMN_NAME"] for column in meta.get_columns(tableNamePattern="COUNTER")] == ["ID", "N"]
    assert [(key["COLUMN_NAME"], key["KEY_SEQ"]) for key in meta.get_primary_keys(table="COUNTER")] == [("ID", 1)]
    assert meta.get_index_info(table="COUNTER") == []
