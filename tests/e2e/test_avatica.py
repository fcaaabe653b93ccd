"""Avatica's JSON by hand, for what its stock clients cannot be made to do. tests/clients runs those."""

import json
import time
from decimal import Decimal

import pytest

from tests.support import rest
from tests.support.avatica import Client
from tests.support.queries import rows

NUMBERS = "SELECT n FROM (VALUES 1, 2, 3, 4, 5) AS v (n) ORDER BY n"


@pytest.fixture
def client(project):
    opened = Client(project).open()
    yield opened
    opened.call("closeConnection")
    opened.link.close()


def test_numbers_stay_exact(client):
    handle = client.call("prepare", sql="SELECT CAST(? AS BIGINT), CAST(? AS DECIMAL(38, 20)), '-1\"2'")["statement"]
    wide = "-123456789012345678.12345678901234567891"
    values = [{"type": "LONG", "value": 2**63 - 1}, {"type": "NUMBER", "value": "WIDE"}]
    body = json.dumps({"request": "execute", "statementHandle": handle, "parameterValues": values})
    _, answer = client.post(body.replace('"WIDE"', wide))
    assert answer["results"][0]["firstFrame"]["rows"] == [[2**63 - 1, Decimal(wide), '-1"2']]


def test_base64_may_be_broken_into_lines(client):
    handle = client.call("prepare", sql="SELECT CAST(? AS VARBINARY)")["statement"]
    values = [{"type": "BYTE_STRING", "value": "QUJD\nQQ==\n"}]
    answer = client.call("execute", statementHandle=handle, parameterValues=values)
    assert answer["results"][0]["firstFrame"]["rows"] == [["QUJDQQ=="]]


def test_a_frame_can_be_fetched_again(client):
    result = client.run(NUMBERS, maxRowsInFirstFrame=2)
    assert result["firstFrame"] == {"rows": [[1], [2]], "offset": 0, "done": False}
    cursor = {"statementId": result["statementId"], "fetchMaxRowCount": 3}
    assert client.call("syncResults", offset=2, state={"type": "SQL"}, **cursor)["moreResults"]
    for _ in range(2):
        assert client.call("fetch", offset=2, **cursor)["frame"] == {"rows": [[3], [4], [5]], "offset": 2, "done": True}
    assert client.refusal("fetch", offset=1, **cursor) == "24000"


def test_a_resent_write_is_not_applied_twice(client, db):
    db.execute("CREATE TABLE t (a INTEGER)")
    insert = client.statement("INSERT INTO t VALUES (1)")
    client.call("prepareAndExecute", **insert)
    client.call("prepareAndExecute", **insert)
    for _ in range(2):
        client.link.close()
        assert client.refusal("prepareAndExecute", **insert) == "08007"
    assert rows(db, "SELECT COUNT(*) FROM t") == [(2,)]
    client.link.close()
    assert client.run(insert["sql"])["updateCount"] == 1


def test_a_resent_commit_does_not_hide_a_conflict(client, db):
    db.execute("CREATE TABLE t (id INTEGER PRIMARY KEY, a INTEGER); INSERT INTO t VALUES (1, 0)")
    client.begin()
    client.run("UPDATE t SET a = 1")
    db.execute("UPDATE t SET a = 2")
    assert client.refusal("commit") == "40001"
    client.link.close()
    assert client.refusal("commit") == "08007"


def test_logins(project, db):
    assert Client(project).refusal("openConnection", info={"user": "ADMIN", "password": "wrong"}) == "28000"
    client = Client(project, project="nowhere")
    assert client.refusal("openConnection", info=client.info) == "3D000"
    assert client.refusal("openConnection", info=client.info, connectionId="short") == "08004"
    assert client.refusal("createStatement") == "08003"

    assert client.send("openConnection")[0] == 401
    client.headers = rest.basic("ADMIN", project.password)
    client.call("openConnection")
    client.headers = {}
    assert client.send("createStatement")[0] == 401
    user = f"{project.name}_other".upper()
    db.execute(f"CREATE USER {user} PASSWORD 'a long password'")
    client.headers = rest.basic(user, "a long password")
    assert client.refusal("createStatement") == "42501"

    other = Client(project, user=user, password="a long password").open()
    db.execute(f"ALTER USER {user} PASSWORD 'another long password'")
    assert other.refusal("createStatement") == "28000"


def test_bad_input(client):
    for body in ["", "{", "{}", '{"request": "fetch", "offset": 1.5}', '{"request": "prepare", "sql": []}']:
        status, answer = client.post(body)
        assert (status, answer["sqlState"]) == (500, "22023")
    assert client.refusal("dance") == "0A000"
    assert client.refusal("execute") == "08003"
    assert client.refusal("prepareAndExecute", **client.statement(" ")) == "42000"
    assert client.refusal("prepareAndExecute", **client.statement("SELECT CAST('NaN' AS DOUBLE)")) == "22003"
    assert client.refusal("prepareAndExecute", statementId=999, sql="SELECT 1") == "26000"
    handle = client.call("prepare", sql="SELECT CAST(? AS VARCHAR)")["statement"]
    for values, sqlstate in [
        ([], "07002"),
        ([None], "07002"),
        ([{"type": "INTEGER", "value": 2**31}], "22003"),
        ([{"type": "JAVA_SQL_TIMESTAMP", "value": 2**62}], "22008"),
        *(([{"type": "BYTE_STRING", "value": text}], "22018") for text in ["*", "QQ=A", "Q===", "QQ==QQ==", "QUJD-"]),
        ([{"type": "ARRAY", "value": [1]}], "22023"),
    ]:
        assert client.refusal("execute", statementHandle=handle, parameterValues=values) == sqlstate


def test_bad_protobuf(project):
    response = rest.request(project, "POST", "/avatica", b"\n\x7fshort")
    assert response.status == 500
    assert b"ErrorResponse" in response.body


def test_abandoned_cursors_and_connections_expire(start_server):
    server = start_server(config={"idle_timeout": "300ms", "session_timeout": "2s"})
    server.execute("CREATE TABLE t (a INTEGER)")
    client = Client(server).open()
    client.begin()
    client.run("INSERT INTO t VALUES (1)")
    cursor = client.run(NUMBERS, maxRowsInFirstFrame=1)["statementId"]
    time.sleep(1)
    client.link.close()
    assert client.refusal("fetch", statementId=cursor, offset=1) == "24000"
    time.sleep(2.8)
    client.link.close()
    assert client.refusal("commit") == "08003"
    assert rest.query(server, "SELECT COUNT(*) FROM t").json["results"] == [["0"]]


def test_the_server_stops_with_a_cursor_open(start_server):
    server = start_server()
    assert not Client(server).open().run(NUMBERS, maxRowsInFirstFrame=1)["firstFrame"]["done"]
    server.stop()
