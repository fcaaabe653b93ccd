"""Kylin's REST calls, with each reply checked against docs/openapi.yaml."""

import gzip
import json
from concurrent.futures import ThreadPoolExecutor

import jsonschema
import pytest
import yaml

from tests.support import rest
from tests.support.paths import ROOT
from tests.support.queries import plan, rows, scalar
from tests.support.workloads import ENDLESS, create_numbers, create_sales_model

API = yaml.safe_load((ROOT / "docs/openapi.yaml").read_text())
V2, V4 = (f"application/vnd.apache.kylin-{version}+json" for version in ("v2", "v4-public"))
JANUARY, FEBRUARY, MARCH = 1577836800000, 1580515200000, 1583020800000


@pytest.fixture
def call(project, db):
    """Makes a call in the test's project, and returns its JSON."""
    create_sales_model(db)

    def make(endpoint, body=None, arguments="", accept="application/json", status=200, **steps):
        method, pattern = endpoint.replace(" ", " /kylin/api").split()
        path = pattern.format(**{"model": "totals", "cube": "totals", "project": project.name, **steps})
        headers = rest.basic("ADMIN", project.password) | {"Accept": accept}
        content = None if body is None else json.dumps(body).encode()
        response = rest.request(project, method, f"{path}?project={project.name}&{arguments}", content, headers)
        assert response.status == status, response.body
        if accept != "application/json":
            return response.json["data"]
        declared = API["paths"][pattern][method.lower()]["responses"]["200"]
        declared = declared if status == 200 else API["components"]["responses"]["Failure"]
        jsonschema.validate(response.json, declared["content"][accept]["schema"] | {"components": API["components"]})
        return response.json

    return make


def finish(call, job):
    rest.wait_until(lambda: call("GET /jobs/{id}", id=job)["job_status"] not in ("PENDING", "RUNNING"))
    assert call("GET /jobs/{id}", id=job)["job_status"] == "FINISHED"


def test_the_file_lists_every_endpoint():
    listed = {f"{method.upper()} {path}" for path, methods in API["paths"].items() for method in methods}
    assert listed == rest.declared_endpoints()


def test_logins_and_projects(call, project):
    for method in ("GET", "POST"):
        assert call(f"{method} /user/authentication")["userDetails"]["authorities"][0] == {"authority": "ROLE_ADMIN"}
    assert call("GET /user/authentication", accept=V4)["username"] == "ADMIN"
    [listed] = call("GET /projects")
    assert (listed["tables"], listed["models"]) == (["DEFAULT.SALES", "DEFAULT.SHOP"], ["TOTALS"])
    assert call("GET /projects/readable", accept=V2)["projects"] == [listed]
    name = 'odd"; DROP PROJECT default --'
    assert call("POST /projects", {"projectDescData": json.dumps({"name": name})})["name"] == name
    call("POST /projects", {"name": name}, status=400)
    assert name in [each["name"] for each in rest.request(project, "GET", "/kylin/api/projects").json]
    call("DELETE /projects/{name}", name=name.replace(" ", "%20"))


def test_tables_and_their_pages(call):
    sales, _ = call("GET /tables_and_columns")
    assert [column["type_NAME"] for column in sales["columns"]] == ["DATE", "INTEGER", "DECIMAL(9,2)"]
    assert call("GET /query/tables_and_columns", accept=V4) == call("GET /query/tables_and_columns")
    assert [table["name"] for table in call("GET /tables", arguments="offset=1&limit=5")] == ["SHOP"]
    page = call("GET /tables", arguments="page_offset=1&page_size=1", accept=V4)
    assert ([table["name"] for table in page["value"]], page["total_size"]) == (["SHOP"], 2)
    call("GET /tables", arguments="limit=many", status=400)


def test_a_model_is_described_as_a_model_and_as_a_cube(call):
    model = call("GET /models/{project}/{model}/model_desc")
    assert call("GET /models") == call("GET /models", arguments="model_name=OTA&exact=false", accept=V4)["value"]
    assert model["lookups"][0]["join"] == {"type": "LEFT", "primary_key": ["P.ID"], "foreign_key": ["SALES.SHOP_ID"]}
    assert [dimension["column"] for dimension in model["simplified_dimensions"]] == ["SALES.SOLD_ON", "P.CITY"]
    cube = call("GET /cube_desc/{cube}/desc")
    assert cube == call("GET /cube_desc/{project}/{cube}") == call("GET /cube_desc/{project}/{cube}", accept=V2)["cube"]
    assert {"expression": "SUM", "parameter": {"type": "column", "value": "SALES.PRICE"}} in [
        measure["function"] for measure in cube["measures"]
    ]
    assert call("GET /cubes", arguments="cubeName=other") == []
    call("DELETE /cubes/{cube}")
    call("GET /cubes/{cube}", status=404)


def test_building_a_cube(call, db):
    for start, end in [(JANUARY, FEBRUARY), (FEBRUARY, MARCH)]:
        job = call("PUT /cubes/{cube}/build", {"buildType": "BUILD", "startTime": start, "endTime": end})
        finish(call, job["uuid"])
    first, second = sorted(call("GET /cubes/{cube}")["segments"], key=lambda segment: segment["name"])
    assert (first["name"], first["date_range_end"]) == ("20200101000000_20200201000000", FEBRUARY)
    assert "IndexScan" in plan(db, "SELECT sold_on, SUM(price) FROM sales GROUP BY sold_on")
    finish(call, call("PUT /cubes/{cube}/rebuild", {"buildType": "REFRESH", "startTime": 0, "endTime": 0})["uuid"])
    assert len(call("GET /jobs", arguments="cubeName=totals&status=4")) >= 3
    assert call("GET /jobs", arguments="status=8") == []
    call("PUT /jobs/{id}/cancel", id=job["uuid"], status=404)
    call("PUT /cubes/{cube}/build", {"buildType": "SOMETHING"}, status=400)
    call("DELETE /cubes/{cube}/segs/{segment}", segment=first["name"])
    assert [segment["name"] for segment in call("GET /cubes")[0]["segments"]] == [second["name"]]
    assert call("PUT /cubes/{cube}/purge")["status"] == "DISABLED"


def test_building_a_models_segments(call, db):
    def change(endpoint, **body):
        finish(call, call(endpoint, body)["jobs"][0]["job_id"])
        return call("GET /models/{model}/segments")

    change("POST /models/{model}/segments", start=str(JANUARY), end=str(FEBRUARY))
    both = change("POST /models/{model}/segments", start=str(FEBRUARY), end=str(MARCH))
    [merged] = change("PUT /models/{model}/segments", type="MERGE", ids=[segment["id"] for segment in both])
    assert (merged["date_range_start"], merged["date_range_end"], merged["source_count"]) == (JANUARY, MARCH, 3)
    call("DELETE /models/{model}/segments", arguments=f"ids={merged['id']},1", status=404)
    call("DELETE /models/{model}/segments", arguments=f"ids={merged['id']}")
    assert call("GET /models/{model}/indexes")[0]["status"] == "NO_BUILD"
    change("POST /models/{model}/indexes")
    assert scalar(db, "SELECT uncovered_rows FROM system.models") == 0


def test_cancelling_jobs(call, db):
    create_numbers(db)
    db.execute(
        "CREATE MODEL endless FROM numbers a JOIN numbers b ON MOD(a.n, 2) = MOD(b.n, 2) DIMENSIONS (a.n * b.n AS p)"
    )
    running, waiting = (
        call("PUT /cubes/{cube}/build", {"buildType": "BUILD"}, cube=cube) for cube in ("endless", "totals")
    )
    call("PUT /jobs/status", {"action": "DISCARD", "job_ids": [waiting["uuid"]]})
    rest.wait_until(lambda: call("GET /jobs/{id}", id=running["uuid"])["job_status"] == "RUNNING")
    call("PUT /jobs/{id}/cancel", id=running["uuid"])
    rest.wait_until(lambda: call("GET /jobs/{id}", id=running["uuid"])["job_status"] == "DISCARDED")
    assert rows(db, "SELECT * FROM system.segments") == []


def test_stopping_queries(call, project, db):
    create_numbers(db)
    with ThreadPoolExecutor() as pool:
        for endpoint in ("PUT /query/{id}/stop", "DELETE /query/{id}"):
            reply = pool.submit(rest.query, project, ENDLESS, stopId="it's-mine")
            [listed] = rest.wait_until(lambda: call("GET /query/runningQueries"))
            call(endpoint, id=listed["queryId"] if "PUT" in endpoint else "it's-mine")
            assert (listed["sql"], reply.result().sqlstate) == (ENDLESS, "HY008")
    call("DELETE /query/{id}", id="it's-mine", status=404)


def test_emptying_the_cache(call, project):
    body = {"sql": "SELECT * FROM sales", "project": project.name}
    assert [call("POST /query", body)["storageCacheUsed"] for _ in range(2)] == [False, True]
    call("DELETE /query/cache")
    assert not call("POST /query", body)["storageCacheUsed"]


def test_gzip_is_used_only_when_asked_for_and_worth_it(project, db):
    create_numbers(db)
    login = rest.basic("ADMIN", project.password)
    for count in (500, 100000):
        sql = f"SELECT n FROM numbers ORDER BY n LIMIT {count}"
        response = rest.query(project, sql, login | {"Accept-Encoding": "gzip,deflate"})
        assert json.loads(gzip.decompress(response.body))["results"] == [[str(n)] for n in range(count)]
    for coding, sql in [("gzip", "SELECT 1"), ("deflate, gzip;q=0", "SELECT n FROM numbers")]:
        assert "Content-Encoding" not in rest.query(project, sql, login | {"Accept-Encoding": coding}).headers


def test_short_and_long_values_mix_in_any_order(call, project, db):
    texts = ["a", "", None, 'q"\\', "line\n", "é" * 15, "x" * 31, "x" * 32, "y" * 300]
    numbers = [0, 7, None, -1, 99_999_999, 100_000_000, -(2**63), 2**63 - 1]
    expected = [(n, texts[n % len(texts)], numbers[n % len(numbers)], f"{n}" * (n % 12)) for n in range(5000)]
    db.execute("CREATE TABLE mixed (n INTEGER, repeated VARCHAR, number BIGINT, varied VARCHAR)")
    db.cursor().executemany("INSERT INTO mixed VALUES (?, ?, ?, ?)", expected[:72])
    db.execute("""INSERT INTO mixed SELECT a.n + 72 * b.n, a.repeated, a.number, NULL FROM mixed a, mixed b
        WHERE b.n > 0 AND a.n + 72 * b.n < 5000""")
    db.execute("UPDATE mixed SET varied = REPEAT(CAST(n AS VARCHAR), MOD(n, 12))")
    reply = call("POST /query", {"sql": "SELECT * FROM mixed", "project": project.name})
    found = sorted(reply["results"], key=lambda row: int(row[0]))
    assert found == [[None if value is None else str(value) for value in row] for row in expected]
