"""Kylin's own JDBC driver and kylinpy, unchanged."""

from datetime import date, datetime
from pathlib import Path

import kylinpy
import pytest
import sqlalchemy

from tests.support import rest
from tests.support.java import kylin_jars, run_java
from tests.support.server import HOST
from tests.support.workloads import create_sales_model

DIALECTS = ["v1", "v2", "v4"]


@pytest.fixture
def project(start_server):
    """A server of its own, since kylinpy's v1 calls name a cube and no project."""
    return start_server().create_project("shops")


@pytest.fixture(autouse=True)
def tables(db):
    create_sales_model(db)
    db.execute(
        """
        CREATE TABLE every_type (b BOOLEAN, t TINYINT, s SMALLINT, i INTEGER, l BIGINT, n DECIMAL(30, 10), r REAL,
            f DOUBLE, c CHAR(2), v VARCHAR, d DATE, h TIME, ts TIMESTAMP);
        INSERT INTO every_type (i) VALUES (NULL);
        INSERT INTO every_type VALUES (TRUE, -128, 300, 70000, 9223372036854775807, 12345678901234567890.0123456789, 0.5,
            1e300, 'ab', '中😀"', '2020-01-02', '03:04:05', '2020-01-02 03:04:05.12')
        """
    )


@pytest.mark.parametrize("version", ["3.1.3", "4.0.3", "5.0.0-beta"])
def test_jdbc(project, version):
    url = f"jdbc:kylin://{HOST}:{project.port}/{project.name}"
    output = run_java(kylin_jars(version), Path(__file__).with_name("KylinCheck.java"), url, project.password)
    assert [line for line in output.splitlines() if "|" in line] == [
        "table|DEFAULT|EVERY_TYPE",
        "table|DEFAULT|SALES",
        "table|DEFAULT|SHOP",
        "column|SOLD_ON|91",
        "column|SHOP_ID|4",
        "column|PRICE|3",
        (
            "value|true|-128|300|70000|9223372036854775807|12345678901234567890.0123456789|0.5|1.0E300|ab"
            '|中😀"|2020-01-02|03:04:05|2020-01-02 03:04:05.12'
        ),
        "value" + "|null" * 13,
        "most|Lima",
        "parameters|2.50",
        "error|true",
    ]


def address(project, dialect):
    return f"kylin://ADMIN:{project.password}@{HOST}:{project.port}/{project.name}?version={dialect}"


@pytest.mark.parametrize("dialect", DIALECTS)
def test_sqlalchemy(project, dialect):
    engine = sqlalchemy.create_engine(address(project, dialect))
    inspector = sqlalchemy.inspect(engine)
    assert inspector.get_table_names("DEFAULT") == ["EVERY_TYPE", "SALES", "SHOP"]
    assert [str(column["type"]) for column in inspector.get_columns("SALES", "DEFAULT")] == [
        "DATE",
        "INTEGER",
        "DECIMAL(9, 2)",
    ]
    assert engine.execute("SELECT b, t, s, i, l, r, f, c, v, d, ts FROM every_type ORDER BY i").fetchall() == [
        (True, -128, 300, 70000, 2**63 - 1, 0.5, 1e300, "ab", '中😀"', date(2020, 1, 2), datetime(2020, 1, 2, 3, 4, 5)),
        (None,) * 11,
    ]
    assert len(kylinpy.create_kylin(address(project, dialect)).query("SELECT * FROM sales", limit=2)["results"]) == 2
    with pytest.raises(Exception, match='column "NOTHING" not found'):
        engine.execute("SELECT nothing FROM shop")


@pytest.mark.parametrize("dialect", DIALECTS)
def test_kylinpy_reads_a_model(project, dialect):
    kylin = kylinpy.create_kylin(address(project, dialect))
    assert project.name.upper() in [each["name"] for each in kylin.projects()]
    assert kylin.list_datasources() == ["TOTALS"]
    source = kylin.get_datasource("TOTALS")
    assert [dimension.name for dimension in source.dimensions] == ["SALES.SOLD_ON", "P.CITY"]
    assert [measure.expression for measure in source.measures] == ["SUM (SALES.PRICE)", "COUNT (1)"]
    sql = f"SELECT P.CITY, {source.measures[0].expression} FROM {source.from_clause} GROUP BY 1 ORDER BY 1"
    assert kylin.query(sql)["results"] == [["Oslo", "1.25"], ["上海", "6.50"]]


@pytest.mark.parametrize("dialect", ["v1", "v4"])
def test_kylinpy_builds_a_model(project, dialect):
    kylin = kylinpy.create_kylin(address(project, dialect))
    source = kylin.get_datasource("TOTALS")
    for started in (source.build(datetime(2020, 1, 1), datetime(2020, 2, 1)), source.fullbuild()):
        job = kylin.get_job(started["uuid"] if dialect == "v1" else started["jobs"][0]["job_id"])
        rest.wait_until(lambda job=job: job.status == "FINISHED")
    assert "20200101000000_20200201000000" in [segment["name"] for segment in source.list_segment()]
