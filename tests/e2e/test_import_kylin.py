"""`ashlar import-kylin`, on Kylin's own samples and on metadata that cannot all be carried over."""

import json

import pytest

from tests.support.odbc import sql_text
from tests.support.queries import plan, rows, scalar

SALES_JOINS = """kylin_sales s JOIN kylin_cal_dt d ON s.part_dt = d.cal_dt
    JOIN kylin_account b ON s.buyer_id = b.account_id"""


def import_folder(project, folder):
    done = project.ashlar("import-kylin", str(folder))
    assert done.returncode == 0, done.stderr
    return done.stdout


def import_and_build(project, db, folder):
    report = import_folder(project, folder)
    for file in (folder / "data").glob("*.csv"):
        schema, table = file.stem.split(".")
        encoding = "gb18030" if table.endswith("_COUNTRY") else "utf-8"
        db.execute(f"""COPY "{schema}".{table} FROM {sql_text(file)} (HEADER false, ENCODING '{encoding}')""")
    for (model,) in rows(db, "SELECT model_name FROM system.models"):
        db.execute(f"BUILD MODEL {model}")
    assert rows(db, "SELECT DISTINCT state FROM system.indexes") == [("BUILT",)]
    return report


def index_counts(db):
    return dict(rows(db, "SELECT model_name, index_count FROM system.models"))


def check_indexed(project, db, query):
    assert "aggregate index" in plan(db, query)
    assert rows(db, query) == rows(project.connect(Indexes="off"), query)


def test_kylin_3_sample(corpora, project, db):
    report = import_and_build(project, db, corpora / "kylin-sample" / "kylin3")
    assert "no stream is started" in report
    assert "measure" not in report
    assert index_counts(db) == {"KYLIN_SALES_MODEL": 161, "KYLIN_STREAMING_MODEL": 255}
    for query in (
        f"SELECT d.week_beg_dt, SUM(price), COUNT(DISTINCT seller_id) FROM {SALES_JOINS} GROUP BY 1 ORDER BY 1",
        f"SELECT seller_id, SUM(price) FROM {SALES_JOINS} GROUP BY 1 ORDER BY 2 DESC LIMIT 5",
        "SELECT lstg_format_name, AVG(price) FROM kylin_sales GROUP BY 1 ORDER BY 1",
    ):
        check_indexed(project, db, query)


def test_worked_example_reads_cuboid_457_by_skip_scan(corpora, project, db):
    import_folder(project, corpora / "kylin-sample" / "kylin3")
    query = """SELECT minute_start, SUM(amount) FROM kylin_streaming_table
        WHERE user_age IN (10, 11, 12, 13, 14, 15) AND country IN ('CHINA', 'CANADA', 'INDIA') GROUP BY minute_start"""
    db.execute("BUILD MODEL kylin_streaming_model")
    assert "18 KEYS" in plan(db, query)
    db.execute("""INSERT INTO kylin_streaming_table (minute_start, hour_start, day_start, user_age, country, amount)
        VALUES (TIMESTAMP '2020-01-01 10:05:00', TIMESTAMP '2020-01-01 10:00:00', DATE '2020-01-01', 12, 'INDIA', 7)""")
    db.execute("BUILD MODEL kylin_streaming_model")
    assert "cuboid 457" in plan(db, query)
    assert "18 KEYS" in plan(db, query)
    check_indexed(project, db, query)


def test_kylin_5_sample(corpora, project, db):
    report = import_and_build(project, db, corpora / "kylin-sample" / "kylin5")
    left_out = report.split("Not carried over:\n")[1].splitlines()
    assert all("computed column" in line or "partitions of model TEST_BANK" in line for line in left_out)
    assert index_counts(db)["TEST_BANK"] == 15
    assert {result for _, result, _ in rows(db, "VERIFY MODEL nmodel_basic_inner")} == {"SAME"}


@pytest.fixture
def metadata(tmp_path):
    def function(expression, *columns):
        chain = None
        for column in reversed(columns):
            chain = {"type": "column", "value": column, "next_parameter": chain}
        return {"name": expression, "function": {"expression": expression, "parameter": chain}}

    types = {"a": "int", "b": "string", "c": "string", "x": "decimal", "tags": "array<string>"}
    columns = [{"id": str(n), "name": name, "datatype": kind} for n, (name, kind) in enumerate(types.items(), 1)]
    files = {
        "table": {"database": "shop", "name": "f", "columns": columns[::-1]},
        "model": {"name": "m", "fact_table": "SHOP.F", "filter_condition": "x > 0 -- paid"},
        "broken": {"name": "broken", "fact_table": "SHOP.F", "filter_condition": "1 = 1; DROP TABLE shop.f"},
        "orphan": {"name": "orphan", "fact_table": "SHOP.GONE"},
        "cube": {
            "name": "c",
            "model_name": "m",
            "rowkey": {"rowkey_columns": [{"column": "A"}, {"column": "F.B"}]},
            "measures": [function("TOP_N", "X", "C"), function("RAW", "X")],
            "aggregation_groups": [{"includes": ["A", "B"], "select_rule": {"mandatory_dims": ["A"]}}],
        },
    }
    for name, content in files.items():
        (tmp_path / f"{name}.json").write_text(json.dumps(content))
    return tmp_path


def test_lists_what_it_leaves_out(project, db, metadata):
    report = import_folder(project, metadata)
    for left_out in ("array<string>", "model BROKEN", "SHOP.GONE", "RAW"):
        assert left_out in report.split("Not carried over:")[1]
    assert [column[0] for column in db.execute("SELECT * FROM shop.f").description] == ["A", "B", "C", "X", "TAGS"]
    assert rows(db, "SELECT dimensions FROM system.indexes ORDER BY 1") == [("A, B",), ("A, B, C",)]
    assert "already exists" in import_folder(project, metadata)


def test_bad_json_imports_nothing(project, db, metadata):
    (metadata / "zz.json").write_text("{")
    done = project.ashlar("import-kylin", str(metadata))
    assert done.returncode != 0
    assert "zz.json" in done.stderr
    assert scalar(db, "SELECT COUNT(*) FROM system.models") == 0
