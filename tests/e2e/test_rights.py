"""Every kind of statement and every endpoint, tried as nobody, with no grant, and at each level."""

import json
import re
from collections import defaultdict

import pytest

from tests.support import rest
from tests.support.paths import ROOT

PASSWORD = "rights-test"
LEVELS = ["LOGIN", "READ", "OPERATION", "MANAGEMENT", "ADMINISTRATION", "ADMIN"]

# The least right that each kind needs, and an example. Most name something missing, and so change nothing.
STATEMENTS = {
    "QUERY": ("READ", "SELECT a FROM t"),
    "EXPLAIN": ("READ", "EXPLAIN SELECT a FROM t"),
    "CREATE_PROJECT": ("ADMIN", "CREATE PROJECT rights"),
    "ALTER_PROJECT": ("ADMINISTRATION", "ALTER PROJECT rights SET TIME_ZONE = 'UTC'"),
    "DROP_PROJECT": ("ADMIN", "DROP PROJECT missing"),
    "CREATE_SCHEMA": ("MANAGEMENT", "CREATE SCHEMA IF NOT EXISTS s"),
    "DROP_SCHEMA": ("MANAGEMENT", "DROP SCHEMA missing"),
    "CREATE_TABLE": ("MANAGEMENT", "CREATE TABLE t (a INTEGER)"),
    "ALTER_TABLE": ("MANAGEMENT", "ALTER TABLE t DROP COLUMN missing"),
    "DROP_TABLE": ("MANAGEMENT", "DROP TABLE missing"),
    "TRUNCATE": ("WRITE", "TRUNCATE TABLE t"),
    "CREATE_VIEW": ("MANAGEMENT", "CREATE OR REPLACE VIEW v AS SELECT a FROM t"),
    "DROP_VIEW": ("MANAGEMENT", "DROP VIEW missing"),
    "CREATE_FUNCTION": ("MANAGEMENT", "CREATE OR REPLACE FUNCTION f(x INTEGER) AS x"),
    "DROP_FUNCTION": ("MANAGEMENT", "DROP FUNCTION missing"),
    "INSERT": ("WRITE", "INSERT INTO t VALUES (1)"),
    "UPSERT": ("WRITE", "UPSERT INTO t VALUES (1)"),
    "UPDATE": ("WRITE", "UPDATE t SET a = 2"),
    "DELETE": ("WRITE", "DELETE FROM t"),
    "MERGE": ("WRITE", "MERGE INTO t USING (VALUES (1)) AS s (b) ON a = b WHEN MATCHED THEN DELETE"),
    "COPY_FROM": ("WRITE", "COPY t FROM '{import_dir}/missing.csv'"),
    "COPY_TO": ("OPERATION", "COPY missing TO '{export_dir}/out.csv'"),
    "BEGIN": ("LOGIN", "BEGIN"),
    "COMMIT": ("LOGIN", "COMMIT"),
    "ROLLBACK": ("LOGIN", "ROLLBACK"),
    "CHECKPOINT": ("ADMIN", "CHECKPOINT"),
    "COMPACT": ("OPERATION", "COMPACT TABLE t"),
    "SET": ("READ", "SET cache = off"),
    "RESET": ("READ", "RESET cache"),
    "DESCRIBE": ("READ", "DESCRIBE t"),
    "SHOW": ("READ", "SHOW cache"),
    "CREATE_MODEL": ("MANAGEMENT", "CREATE MODEL m FROM missing DIMENSIONS (a)"),
    "ALTER_MODEL": ("MANAGEMENT", "ALTER MODEL missing RENAME TO other"),
    "DROP_MODEL": ("MANAGEMENT", "DROP MODEL missing"),
    "SHOW_CREATE_MODEL": ("READ", "SHOW CREATE MODEL missing"),
    "CREATE_AGGREGATE_INDEX": ("MANAGEMENT", "CREATE AGGREGATE INDEX i ON missing (a)"),
    "CREATE_AGGREGATE_GROUP": ("MANAGEMENT", "CREATE AGGREGATE GROUP g ON missing (a)"),
    "CREATE_TABLE_INDEX": ("MANAGEMENT", "CREATE TABLE INDEX i ON missing (a)"),
    "DROP_INDEX": ("MANAGEMENT", "DROP INDEX i ON missing"),
    "DROP_AGGREGATE_GROUP": ("MANAGEMENT", "DROP AGGREGATE GROUP g ON missing"),
    "BUILD_MODEL": ("OPERATION", "BUILD MODEL missing"),
    "REFRESH_MODEL": ("OPERATION", "REFRESH MODEL missing"),
    "MERGE_SEGMENTS": ("OPERATION", "MERGE SEGMENTS ON missing"),
    "DROP_SEGMENTS": ("OPERATION", "DROP SEGMENTS ON missing"),
    "CANCEL_JOB": ("OPERATION", "CANCEL JOB 999999"),
    "ACCELERATE": ("MANAGEMENT", "ACCELERATE SELECT COUNT(*) FROM missing"),
    "VERIFY_QUERY": ("OPERATION", "VERIFY SELECT COUNT(*) FROM t"),
    "VERIFY_MODEL": ("OPERATION", "VERIFY MODEL missing"),
    "VERIFY_HISTORY": ("OPERATION", "VERIFY HISTORY"),
    "RECOMMEND_INDEXES": ("MANAGEMENT", "RECOMMEND INDEXES"),
    "CREATE_SOURCE": ("ADMIN", "CREATE SOURCE s FROM ODBC (USER 'nobody')"),
    "ALTER_SOURCE": ("ADMIN", "ALTER SOURCE missing SET WRITABLE = TRUE"),
    "SYNC_SOURCE": ("ADMINISTRATION", "SYNC SOURCE missing"),
    "DROP_SOURCE": ("ADMINISTRATION", "DROP SOURCE missing"),
    "CREATE_STREAM": ("ADMIN", "CREATE STREAM s INTO missing FROM KAFKA (TOPIC 'events')"),
    "PAUSE_STREAM": ("OPERATION", "PAUSE STREAM missing"),
    "ALTER_STREAM": ("ADMIN", "ALTER STREAM missing SET SASL_USER = 'u'"),
    "RESUME_STREAM": ("OPERATION", "RESUME STREAM missing"),
    "DROP_STREAM": ("MANAGEMENT", "DROP STREAM missing"),
    "CREATE_USER": ("ADMIN", "CREATE USER admin PASSWORD 'x'"),
    "ALTER_USER": ("ADMIN", "ALTER USER missing PASSWORD 'x'"),
    "DROP_USER": ("ADMIN", "DROP USER missing"),
    "CREATE_GROUP": ("ADMIN", "CREATE GROUP admin"),
    "ADD_TO_GROUP": ("ADMIN", "ALTER GROUP missing ADD USER admin"),
    "REMOVE_FROM_GROUP": ("ADMIN", "ALTER GROUP missing DROP USER admin"),
    "DROP_GROUP": ("ADMIN", "DROP GROUP missing"),
    "CREATE_TOKEN": ("ADMIN", "CREATE TOKEN t FOR missing"),
    "DROP_TOKEN": ("LOGIN", "DROP TOKEN missing"),
    "GRANT": ("ADMINISTRATION", "GRANT READ ON PROJECT rights TO missing"),
    "REVOKE": ("ADMINISTRATION", "REVOKE READ ON t FROM missing"),
    "CREATE_ROW_POLICY": ("ADMINISTRATION", "CREATE ROW POLICY p ON t TO missing USING (a = 1)"),
    "DROP_ROW_POLICY": ("ADMINISTRATION", "DROP ROW POLICY missing ON t"),
    "KILL_QUERY": ("READ", "KILL QUERY 0"),
}

# Likewise, with the body to send. In a path, `id` is 0, `project` is the test's, and `segment` is FULL_BUILD.
ENDPOINTS = {
    "GET /healthz": (None, None),
    "POST /avatica": (None, {"request": "closeConnection"}),  # test_avatica.py checks its logins
    "GET /metrics": ("ADMIN", None),
    "POST /ashlar/api/upload": ("LOGIN", None),
    "POST /ashlar/api/backup": ("ADMIN", None),
    "GET /": (None, None),
    "GET /console/{file}": (None, None),
    "POST /ashlar/api/login": ("LOGIN", None),
    "POST /ashlar/api/logout": ("LOGIN", None),
    "POST /kylin/api/query": ("LOGIN", None),
    "POST /kylin/api/query/prestate": ("LOGIN", None),
    "GET /kylin/api/user/authentication": ("LOGIN", None),
    "POST /kylin/api/user/authentication": ("LOGIN", None),
    "GET /kylin/api/projects": ("READ", None),
    "GET /kylin/api/projects/readable": ("READ", None),
    "POST /kylin/api/projects": ("ADMIN", {"name": "rights"}),
    "DELETE /kylin/api/projects/{name}": ("ADMIN", None),
    "GET /kylin/api/tables_and_columns": ("READ", None),
    "GET /kylin/api/query/tables_and_columns": ("READ", None),
    "GET /kylin/api/tables": ("READ", None),
    "GET /kylin/api/models": ("READ", None),
    "GET /kylin/api/models/{project}/{model}/model_desc": ("READ", None),
    "GET /kylin/api/cubes": ("READ", None),
    "GET /kylin/api/cubes/{cube}": ("READ", None),
    "GET /kylin/api/cube_desc/{cube}/desc": ("READ", None),
    "GET /kylin/api/cube_desc/{project}/{cube}": ("READ", None),
    "DELETE /kylin/api/cubes/{cube}": ("MANAGEMENT", None),
    "GET /kylin/api/models/{model}/indexes": ("READ", None),
    "POST /kylin/api/models/{model}/indexes": ("OPERATION", {}),
    "GET /kylin/api/models/{model}/segments": ("READ", None),
    "POST /kylin/api/models/{model}/segments": ("OPERATION", {}),
    "PUT /kylin/api/models/{model}/segments": ("OPERATION", {"type": "REFRESH", "names": ["FULL_BUILD"]}),
    "DELETE /kylin/api/models/{model}/segments": ("OPERATION", None),
    "PUT /kylin/api/cubes/{cube}/build": ("OPERATION", {"buildType": "BUILD"}),
    "PUT /kylin/api/cubes/{cube}/rebuild": ("OPERATION", {"buildType": "REFRESH"}),
    "PUT /kylin/api/cubes/{cube}/purge": ("OPERATION", None),
    "DELETE /kylin/api/cubes/{cube}/segs/{segment}": ("OPERATION", None),
    "GET /kylin/api/jobs": ("OPERATION", None),
    "GET /kylin/api/jobs/{id}": ("OPERATION", None),
    "PUT /kylin/api/jobs/{id}/cancel": ("OPERATION", None),
    "PUT /kylin/api/jobs/status": ("OPERATION", {"action": "DISCARD", "job_ids": ["0"]}),
    "GET /kylin/api/query/runningQueries": ("READ", None),
    "PUT /kylin/api/query/{id}/stop": ("READ", None),
    "DELETE /kylin/api/query/{id}": ("READ", None),
    "DELETE /kylin/api/query/cache": ("ADMIN", None),
    "PUT /kylin/api/cache/{entity}/{key}/{event}": ("ADMIN", None),
}


def holds(held, needed):
    if needed == "WRITE":
        return held in ("WRITE", "ADMINISTRATION", "ADMIN")
    return LEVELS.index("READ" if held == "WRITE" else held) >= LEVELS.index(needed)


def login(held):
    return rest.basic(f"holds_{held}", PASSWORD)


@pytest.fixture(scope="module")
def rights(shared_server):
    project = shared_server.create_project("rights")
    project.execute("CREATE TABLE t (a INTEGER PRIMARY KEY)", "CREATE TABLE fact AS SELECT 1 AS a")
    for held in [*LEVELS, "WRITE"]:
        project.execute(f"CREATE USER holds_{held} PASSWORD '{PASSWORD}'")
        if held != "LOGIN":
            project.execute(f"GRANT {held} {'' if held == 'ADMIN' else 'ON PROJECT rights'} TO holds_{held}")
    return project


def test_every_kind_of_statement_is_listed_here():
    source = (ROOT / "server/sql/statement.h").read_text()
    assert set(re.findall(r"^    X\((\w+)\)", source, re.MULTILINE)) == set(STATEMENTS)


def test_every_endpoint_is_listed_here():
    assert rest.declared_endpoints() == set(ENDPOINTS)


@pytest.mark.parametrize("kind", STATEMENTS)
def test_statement(shared_server, rights, kind):
    needed, sql = STATEMENTS[kind]
    sql = sql.format(import_dir=shared_server.import_dir, export_dir=shared_server.export_dir)
    assert rest.query(rights, sql, headers={}).status == 401
    states = {held: rest.query(rights, sql, login(held)).sqlstate for held in [*LEVELS, "WRITE"]}
    assert "42000" not in states.values()
    if set(states.values()) != {"0A000"}:  # refused to everyone, as not supported
        assert {held for held, state in states.items() if state != "42501"} == {h for h in states if holds(h, needed)}


@pytest.mark.parametrize("endpoint", ENDPOINTS)
def test_endpoint(rights, endpoint):
    needed, fields = ENDPOINTS[endpoint]
    method, pattern = endpoint.split()
    steps = defaultdict(lambda: "guarded", id=0, file="app.js", project="rights", segment="FULL_BUILD")
    path = pattern.format_map(steps) + "?project=rights&ids=FULL_BUILD"
    body = None if fields is None else json.dumps(fields).encode()
    assert rest.request(rights, method, path, body, headers={}).status == (401 if needed else 200)
    for held in [*LEVELS, "WRITE"]:
        if "{cube}" in pattern or "{model}" in pattern:
            rights.execute("CREATE MODEL IF NOT EXISTS guarded FROM fact DIMENSIONS (a); BUILD MODEL guarded")
        status = rest.request(rights, method, path, body, login(held)).status
        assert status not in (401, 500)
        assert (status == 403) == bool(needed and not holds(held, needed)), held


def test_describing_and_uploading_need_the_statements_own_right(rights):
    toggles = {"DEBUG_TOGGLE_PREPARE_ONLY": "true"}
    assert rest.query(rights, "SELECT a FROM t", login("LOGIN"), backdoorToggles=toggles).sqlstate == "42501"
    assert rest.query(rights, "EXPLAIN DELETE FROM t", login("READ")).sqlstate == "42501"
    path = "/ashlar/api/upload?project=rights&sql=COPY+t+FROM+'t.csv'"
    assert rest.request(rights, "POST", path, b"7\n", login("READ")).sqlstate == "42501"
    assert rest.request(rights, "POST", path, b"7\n", login("WRITE")).json["affectedRowCount"] == 1


def test_a_right_holds_in_its_own_project_alone(rights):
    for sql in ["ALTER PROJECT default SET TIME_ZONE = 'UTC'", "GRANT READ ON PROJECT default TO holds_read"]:
        assert rest.query(rights, sql, login("ADMINISTRATION")).sqlstate == "42501"
    assert rest.query(rights, "GRANT ADMIN TO holds_read", login("ADMINISTRATION")).sqlstate == "42501"
    assert rest.query(rights, "SELECT project_name FROM system.projects", login("READ")).json["results"] == [["RIGHTS"]]
