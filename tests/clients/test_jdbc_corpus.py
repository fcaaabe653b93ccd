"""Each query of the kylin5 corpus that is right over ODBC is right over both JDBC drivers."""

import base64
import json
import runpy
from datetime import date, datetime, time
from decimal import Decimal
from pathlib import Path

import pyodbc
import pytest

from tests.support.java import avatica_jars, kylin_jars, run_java
from tests.support.server import HOST

# By the codes of java.sql.Types; the rest are text.
READERS = {
    **dict.fromkeys([-6, -5, 4, 5], int),
    **dict.fromkeys([7, 8], float),
    3: Decimal,
    16: lambda text: text == "true",
    91: date.fromisoformat,
    92: time.fromisoformat,
    93: datetime.fromisoformat,
}


def read_results(output):
    results, readers = [], []
    for line in output.splitlines():
        tag, *fields = line.split("|")
        if tag == "result":
            readers = [READERS.get(int(code), str) for code in fields]
            results.append((len(readers), []))
        elif tag == "row":
            cells = zip(readers, fields, strict=True)
            results[-1][1].append(
                [None if text == "-" else read(base64.b64decode(text).decode()) for read, text in cells]
            )
        elif tag == "failure":
            results.append(base64.b64decode(fields[0]).decode())
    return results


def is_right_over_odbc(db, case, mismatch):
    try:
        cursor = db.execute(case["sql"])
        return not mismatch(case, (len(cursor.description), cursor.fetchall()))
    except pyodbc.Error:
        return False


@pytest.mark.parametrize("client", ["json", "protobuf", "kylin"])
def test_kylin5(corpora, project, db, client):
    runner, suite = runpy.run_path(str(corpora / "sql" / "run.py")), corpora / "sql" / "kylin5"
    mismatch = runner["mismatch"]
    project.execute(*runner["setup_statements"](suite))
    every_case = [json.loads(line) for line in (suite / "cases.jsonl").read_bytes().splitlines()]
    cases = [case for case in every_case if is_right_over_odbc(db, case, mismatch)]
    assert len(cases) > 0.95 * len(every_case)
    if client == "kylin":
        jars, url = kylin_jars("5.0.0-beta"), f"jdbc:kylin://{HOST}:{project.port}/{project.name}"
    else:
        jars = avatica_jars()
        url = f"jdbc:avatica:remote:url={project.url}/avatica?project={project.name};serialization={client}"
    queries = "\0".join(case["sql"] for case in cases)
    output = run_java(jars, Path(__file__).with_name("RunQueries.java"), url, project.password, stdin=queries)
    problems = {
        case["id"]: result if isinstance(result, str) else mismatch(case, result)
        for case, result in zip(cases, read_results(output), strict=True)
    }
    assert {name: problem for name, problem in problems.items() if problem} == {}
