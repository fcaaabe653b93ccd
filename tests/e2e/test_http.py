"""Kylin's JSON, its toggles, sessions on the wire, and requests that are malformed, large or stalled."""

import json
import socket
from contextlib import ExitStack

import pytest

from tests.support import rest
from tests.support.queries import fails, plan, rows, scalar
from tests.support.server import HOST
from tests.support.workloads import create_numbers

ENVELOPE = {"Accept": "application/vnd.apache.kylin-v4-public+json"}


def toggled(project, sql, **toggles):
    return rest.query(project, sql, backdoorToggles=toggles)


def test_values_are_spelt_as_kylins_clients_read_them(project):
    cells = {
        "TRUE": "true",
        "9223372036854775807": "9223372036854775807",
        "1.50": "1.50",
        "CAST(0.5 AS REAL)": "0.5",
        "'a\"\\中😀' || CHR(1)": 'a"\\中😀\x01',
        "DATE '2020-01-02'": "2020-01-02",
        "TIME '03:04:05.5'": "03:04:05",
        "TIMESTAMP '2020-01-02 03:04:05'": "2020-01-02 03:04:05",
        "TIMESTAMP '2020-01-02 03:04:05.5'": "2020-01-02 03:04:05.500",
        "X'00FF'": "00FF",
        "NULL": None,
    }
    response = rest.query(project, "SELECT " + ", ".join(cells))
    reply = response.json
    assert reply["results"] == [list(cells.values())]
    assert [column["columnType"] for column in reply["columnMetas"]][:4] == [16, -5, 3, 8]
    assert len(reply["columnMetas"][0]) == 19
    assert (reply["isException"], reply["queryId"]) == (False, response.headers["Query-Id"])
    assert response.headers["Content-Length"]


def test_java_parameters_limit_and_offset(project, db):
    create_numbers(db, 100)
    given = [("java.math.BigDecimal", "1E+1"), ("java.sql.Date", "2020-01-02")]
    parameters = [*({"className": name, "value": value} for name, value in given), {"className": "java.lang.Object"}]
    sql = "SELECT n FROM numbers WHERE n >= ? AND YEAR(?) = 2020 AND ? IS NULL ORDER BY n"
    assert rest.query(project, sql, params=parameters, limit=2, offset=1).json["results"] == [["11"], ["12"]]
    assert len(rest.query(project, sql + " LIMIT 3", params=parameters, limit=2).json["results"]) == 3
    assert rest.query(project, sql, params=parameters[:1]).sqlstate == "07002"
    assert rest.query(project, sql, params=[{"className": "byte[]", "value": "[B@1"}]).status == 400


def test_errors_in_both_dialects(project):
    bare = rest.query(project, "SELECT nothing")
    assert (bare.status, bare.sqlstate) == (500, "42S22")
    assert "line 1, column 8" in bare.json["exception"]
    wrapped = rest.query(project, "SELECT nothing", rest.basic("ADMIN", project.password) | ENVELOPE)
    assert (wrapped.status, wrapped.json["code"]) == (200, "000")
    assert (wrapped.json["data"]["isException"], wrapped.json["data"]["results"]) == (True, [])


def test_a_large_result_is_streamed_and_a_late_error_ends_it(project, db):
    create_numbers(db)
    response = rest.query(project, "SELECT n FROM numbers ORDER BY n")
    assert response.headers["Transfer-Encoding"] == "chunked"
    assert response.json["results"] == [[str(n)] for n in range(100000)]
    sql = "SELECT 1 / (n - 99999) FROM (SELECT n FROM numbers ORDER BY n LIMIT 100000)"
    assert rest.query(project, sql).sqlstate == "22012"


def test_prestate_describes_and_runs_nothing(project, db):
    db.execute("CREATE TABLE t (a INTEGER)")
    for sql, labels in [("SELECT a, 1 / 0 AS b FROM t WHERE a = ?", ["A", "B"]), ("INSERT INTO t VALUES (1)", [])]:
        body = json.dumps({"sql": sql, "project": project.name}).encode()
        reply = rest.request(project, "POST", rest.QUERY_PATH + "/prestate", body).json
        assert ([column["label"] for column in reply["columnMetas"]], reply["results"]) == (labels, [])
    assert scalar(db, "SELECT COUNT(*) FROM t") == 0


def test_calcite_properties_last_for_one_request(project, db):
    db.execute("CREATE TABLE t (a INTEGER)")
    properties = "#comment\nquoting=BRACKET\nunquotedCasing=UNCHANGED\n"
    reply = toggled(project, "SELECT [a] AS Mixed FROM t", JDBC_CLIENT_CALCITE_PROPS=properties).json
    assert reply["columnMetas"][0]["label"] == "Mixed"
    assert toggled(project, 'SELECT "a" FROM t', JDBC_CLIENT_CALCITE_PROPS="caseSensitive=true").sqlstate == "42S22"
    assert rest.query(project, 'SELECT "a" AS Mixed FROM t').json["columnMetas"][0]["label"] == "MIXED"


@pytest.mark.parametrize(
    ("properties", "name"),
    [("quoting=BRACKET", "[ab]"), ("unquotedCasing=TO_LOWER", "AB"), ("quotedCasing=TO_LOWER", '"AB"')],
)
def test_definitions_outlast_the_calcite_properties(project, db, properties, name):
    db.execute('CREATE TABLE t ("AB" INTEGER, "ab" INTEGER)')
    db.execute("INSERT INTO t VALUES (1, 2)")
    for sql in (
        f"CREATE VIEW v AS SELECT sum(cast({name} AS bigint)) x FROM t WHERE current_date > date '2000-01-01'",
        f"CREATE FUNCTION f({name} INTEGER) RETURNS INTEGER RETURN {name} + 1",
    ):
        assert not toggled(project, sql, JDBC_CLIENT_CALCITE_PROPS=properties).json["isException"]
    assert scalar(db, "SELECT f(x) FROM v") == 3


def test_a_view_reads_the_same_to_a_case_sensitive_request(project, db):
    db.execute('CREATE TABLE t ("a" INTEGER)')
    db.execute("CREATE VIEW v AS SELECT COUNT(a) AS n FROM t")
    reply = toggled(project, "SELECT n FROM v", JDBC_CLIENT_CALCITE_PROPS="caseSensitive=true")
    assert reply.json["results"] == [["0"]]


def test_show_lists_tables_schemas_and_models(project, db):
    db.execute("CREATE SCHEMA s")
    db.execute("CREATE TABLE s.t (a INTEGER)")
    db.execute("CREATE MODEL m FROM s.t DIMENSIONS (a)")
    for word, name in {"TABLES": "T", "schemas": "S", "MODELS": "M"}.items():
        assert any(name in row for row in rest.query(project, f"SHOW {word}").json["results"])
    assert [row[2] for row in db.execute("SHOW TABLES").fetchall()] == ["T"]


def test_scan_toggles(project, db):
    create_numbers(db)
    db.execute("CREATE TABLE keyed (j BIGINT, k BIGINT, PRIMARY KEY (j, k))")
    db.execute("INSERT INTO keyed SELECT MOD(n, 3), n FROM numbers")
    sql = "SELECT COUNT(*) FROM keyed WHERE j IN (0, 1, 2) AND k IN (5, 50000, 99990)"
    skipping, reading = (toggled(project, sql, DEBUG_TOGGLE_DISABLE_FUZZY_KEY=off).json for off in ("false", "true"))
    assert skipping["results"] == reading["results"] == [["3"]]
    assert skipping["totalScanCount"] < reading["totalScanCount"]
    figures = "SELECT rows_filtered > 0, rows_aggregated > 0 FROM system.history WHERE query_id = ?"
    for stage, expected in [("SCAN", (0, 0)), ("SCAN_FILTER", (1, 0)), ("SCAN_FILTER_AGGR", (1, 1))]:
        sql = "SELECT SUM(n) FROM numbers WHERE MOD(n, 2) = 0"
        reply = toggled(project, sql, DEBUG_TOGGLE_COPROCESSOR_BEHAVIOR=stage).json
        assert (reply["results"], reply["totalScanCount"]) == ([], 100000)
        assert rows(db, figures, int(reply["queryId"])) == [expected]


def test_a_forced_model_must_answer(project, db):
    create_numbers(db, 100)
    sql = "SELECT n, COUNT(*) FROM numbers GROUP BY n"
    for model in ("ONE", "TWO"):
        db.execute(f"CREATE MODEL {model} FROM numbers DIMENSIONS (n) MEASURES (COUNT(*))")
        db.execute(f"CREATE AGGREGATE INDEX by_{model} ON {model} (n); BUILD MODEL {model}")
    for model in ("ONE", "TWO"):
        assert toggled(project, sql, DEBUG_TOGGLE_HIT_CUBE=model).json["cube"] == f"CUBE[name={model}.BY_{model}]"
    assert toggled(project, sql, DEBUG_TOGGLE_HIT_CUBE="THREE").sqlstate == "42704"
    assert "IndexScan" not in plan(project.connect(Indexes="off"), sql)


def test_temporary_tables_without_a_session_belong_to_their_user(project, db):
    db.execute(f"CREATE USER visitor PASSWORD 'visitor'; GRANT READ ON PROJECT {project.name} TO visitor")
    visitor = rest.basic("visitor", "visitor")
    rest.query(project, "CREATE TEMPORARY TABLE mine AS SELECT 7 AS a", visitor)
    assert rest.query(project, "SELECT a FROM mine", visitor).json["results"] == [["7"]]
    assert rest.query(project, "SELECT a FROM mine").sqlstate == "42S02"
    assert rest.query(project, "DROP TABLE mine", visitor).status == 200


def test_a_transaction_needs_a_session_and_a_session_is_its_users(project, db):
    db.execute("CREATE TABLE t (a INTEGER); CREATE USER stranger PASSWORD 'stranger'")
    assert rest.query(project, "BEGIN; INSERT INTO t VALUES (1)").sqlstate == "25000"
    rest.query(project, "BEGIN; INSERT INTO t VALUES (2)", session="s")
    stranger = rest.basic("stranger", "stranger")
    assert rest.query(project, "COMMIT", stranger, session="s", sessionRequired=True).sqlstate == "08003"
    assert rows(db, "SELECT a FROM t") == []
    rest.query(project, "COMMIT", session="s", sessionRequired=True)
    assert rows(db, "SELECT a FROM t") == [(2,)]


def test_an_idle_session_expires_and_says_so(start_server):
    server = start_server(config={"session_timeout": "50ms"})
    db = server.connect()
    db.execute("SET TIME ZONE 'Asia/Shanghai'")
    rest.wait_until(lambda: rest.metric(server, "sessions") == 0)
    with fails("08003"):
        db.execute("SELECT 1")


@pytest.mark.parametrize(
    "body",
    [
        b"",
        b"{",
        b"[]",
        b"{}",
        b'{"sql": " "}',
        b'{"sql": 1}',
        b'{"sql": "SELECT 1"} more',
        b'{"sql": "SELECT 1\\u0000 + 1"}',
        b'{"sql": "SELECT \'\xff\'"}',
        b'{"sql": "SELECT 1", "project": "missing"}',
        b'{"sql": "SELECT 1", "limit": -1}',
        b'{"sql": "SELECT 1", "backdoorToggles": {"ATTR_STATEMENT_MAX_ROWS": "many"}}',
        b'{"sql": "SELECT ?", "parameterTypes": ["INTEGER"], "parameterRows": [["1", "2"]]}',
        b'{"sql": "SELECT ?", "parameterTypes": ["DATE"], "parameterRows": [["2021-02-29"]]}',
        pytest.param(b"[" * 100000, id="deep"),
    ],
)
def test_a_bad_request_is_400_with_a_reason(server, body):
    response = rest.request(server, "POST", rest.QUERY_PATH, body)
    assert (response.status, bool(response.json["exception"])) == (400, True)


def test_other_refusals(server):
    admin = rest.basic("ADMIN", server.password)
    assert rest.request(server, "GET", "/nothing").status == 404
    assert rest.query(server, "SELECT 1", admin | {"Origin": "http://elsewhere.test"}).status == 403
    assert rest.query(server, "SELECT 1", admin | {"Origin": server.url}).status == 200
    for credentials in ["Basic", "Basic ====", "Basic !!!!", "Basic YQ==", "Digest a"]:
        assert rest.query(server, "SELECT 1", {"Authorization": credentials}).status == 401
    with socket.create_connection((HOST, server.port)) as link:
        link.sendall(b"GET /healthz HTTP/1.1\r\nPadding: " + b"x" * 40000)
        assert link.recv(12) == b"HTTP/1.1 431"


def is_closed(link, seconds=10):
    link.settimeout(seconds)
    try:
        while link.recv(1 << 20):
            pass
    except TimeoutError:
        return False
    except ConnectionResetError:
        pass
    return True


def test_oversized_and_stalled_clients(start_server):
    server = start_server(config={"max_request_size": "100KB", "request_timeout": "1s", "idle_timeout": "1s"})
    db = server.connect()
    create_numbers(db)
    with fails("54001", "max_request_size"):
        db.execute("SELECT ?", "x" * 3000000)
    login = rest.basic("ADMIN", server.password)["Authorization"]
    body = json.dumps({"sql": "SELECT * FROM numbers a, numbers b"})
    whole = rest.raw_query(login, body)
    with ExitStack() as cleanup:
        links = [cleanup.enter_context(socket.create_connection((HOST, server.port))) for _ in range(4)]
        for link, sent in zip(links, ["", whole[:40], whole[:-5], whole], strict=True):
            link.sendall(sent.encode())
        assert links[-1].recv(1)
        rest.wait_until(lambda: rest.metric(server, "running_statements") == 0)
        assert all(map(is_closed, links))
    assert scalar(db, "SELECT 1") == 1


def test_connections_that_never_log_in_make_way_for_users(start_server):
    server = start_server(config={"max_connections": 4})
    first = server.connect()
    with ExitStack() as cleanup:
        idle = [cleanup.enter_context(socket.create_connection((HOST, server.port))) for _ in range(20)]
        assert is_closed(idle[0])
        users = [first, *(server.connect() for _ in range(3))]
        assert rest.request(server, "GET", "/healthz").status == 503
        assert [scalar(user, "SELECT 1") for user in users] == [1] * 4


def test_an_upload_is_the_file_itself(project, db):
    path = f"/ashlar/api/upload?project={project.name}&sql=COPY+t+FROM+'t.csv'+(CREATE)"
    form = rest.basic("ADMIN", project.password) | {"Content-Type": "multipart/form-data; boundary=b"}
    refused = rest.request(project, "POST", path, b"--b\r\n\r\nn\n1\n\r\n--b--\r\n", form)
    assert refused.status == 400 and "--data-binary" in refused.json["msg"]
    assert "takes POST" in rest.request(project, "PUT", path, b"n\n1\n").json["msg"]
    assert rest.request(project, "POST", path, b"n\n1\n").json["affectedRowCount"] == 1
    assert rows(db, "SELECT n FROM t") == [(1,)]
