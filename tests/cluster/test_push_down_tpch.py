"""The 22 TPC-H queries, pushed down, give the answers of local tables. The scale is that of Trino's `tiny`."""

import subprocess
import tempfile
from pathlib import Path

import pytest

from tests.support.odbc import read_statements
from tests.support.paths import ROOT
from tests.support.queries import rows
from tests.support.twins import Twins, external_project, is_pushed_whole, remote_sql

SCALE = 0.01
TABLES = read_statements(ROOT / "bench" / "data" / "tpch.sql")
QUERIES = [sql.format(fraction=0.0001 / SCALE) for sql in read_statements(ROOT / "bench" / "suites" / "tpch.sql")]


@pytest.fixture(scope="module")
def files():
    with tempfile.TemporaryDirectory(prefix="ashlar-tpch-") as name:
        Path(name).chmod(0o755)  # PostgreSQL runs as another user
        subprocess.run(
            ["tpchgen-cli", "csv", "--quiet", "--scale-factor", str(SCALE), "--output-dir", name], check=True
        )
        yield Path(name)


def load(connection, files):
    for definition in TABLES:
        table = definition.split()[2]
        connection.execute(definition)
        connection.execute(f"COPY {table} FROM '{files / table}.csv' (FORMAT csv, HEADER true)")
    return connection


def check(server, files, source, schema):
    twins = Twins(load(server.connect(), files), external_project(server, "there", source, schema))
    assert len(QUERIES) == 22 and all(rows(twins.local, sql) for sql in QUERIES)
    twins.check(QUERIES, is_ordered=True)
    assert [len(remote_sql(twins.external, sql)) for sql in QUERIES] == [1] * len(QUERIES)
    return [number for number, sql in enumerate(QUERIES, 1) if not is_pushed_whole(twins.external, sql)]


def test_on_postgresql(postgres, files, start_server):
    connection = postgres.connect()
    connection.execute("CREATE SCHEMA tpch; SET search_path = tpch")
    load(connection, files).execute("ANALYZE")
    server = start_server(config={"odbc_dsn": postgres.dsn}, import_dirs=[files])
    assert check(server, files, postgres.source, "tpch") == []


def test_on_trino(trino, files, start_server):
    server = start_server(config={"trino_url": trino.url}, import_dirs=[files])
    finished_here = check(server, files, trino.source("tpch"), "tiny")
    assert finished_here == [8, 14, 17]  # they end with a quotient of two sums
