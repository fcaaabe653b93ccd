"""One model built on each real source, and each source's types and failures."""

import datetime
from decimal import Decimal

import pytest

from tests.support import shop
from tests.support.queries import fails, rows, scalar
from tests.support.rest import wait_until

MOMENT = datetime.datetime(2024, 2, 29, 13, 5, 0, 123456)
# What every source spells alike, and the values that must arrive.
VALUES = {
    "CAST(9007199254740993 AS BIGINT)": 9007199254740993,
    "CAST('12345678901234567890.125' AS DECIMAL(30,3))": Decimal("12345678901234567890.125"),
    "CAST(0.5 AS REAL)": 0.5,
    "CAST('é😀' AS VARCHAR(2))": "é😀",
    "CAST('ab' AS CHAR(4))": "ab",
    "FALSE": False,
    "DATE '1500-01-02'": datetime.date(1500, 1, 2),
    f"TIMESTAMP '{MOMENT}'": MOMENT,
}


def select_of(values):
    return "SELECT " + ", ".join(f"{text} AS c{place}" for place, text in enumerate(values))


@pytest.fixture(scope="module")
def local_answers(shared_server):
    project = shared_server.create_project("local_shop")
    project.execute(*shop.statements(), shop.MODEL, "BUILD MODEL shop")
    answers = shop.answers(project.connect())
    assert answers == shop.answers(project.connect(Indexes="off"))
    return answers


def build_shop(server, source):
    server.execute(f"CREATE SOURCE far FROM {source})", "SYNC SOURCE far SCHEMA shop", shop.MODEL, "BUILD MODEL shop")
    db = server.connect()
    shop.assert_answered_as_of_build(db)
    return db


def test_a_model_built_on_postgresql(postgres, start_server, local_answers):
    for sql in shop.statements():
        postgres.connect().execute(sql)
    db = build_shop(start_server(config={"odbc_dsn": postgres.dsn}), postgres.source)
    assert shop.answers(db) == local_answers


def test_a_model_built_on_trino(trino, start_server, local_answers):
    trino.execute("DROP SCHEMA IF EXISTS memory.shop CASCADE")
    for sql in shop.statements():
        trino.execute(sql.replace(" shop", " memory.shop", 1))
    db = build_shop(start_server(config={"trino_url": trino.url}), trino.source("memory"))
    sent = trino.execute(
        "SELECT query FROM system.runtime.queries WHERE source = 'ashlar' AND query LIKE '%shop%sales%'"
    )
    assert all("GROUP BY" in sql for (sql,) in sent if sql.startswith("SELECT") and not sql.endswith("1 = 0"))
    assert any("LEFT JOIN" in sql and "GROUPING SETS" in sql for (sql,) in sent)
    assert shop.answers(db) == local_answers


def test_a_model_built_on_spark_from_a_partitioned_hive_table(spark, start_server, local_answers):
    columns, partition = shop.COLUMNS["sales"].rsplit(", ", 1)
    script = [
        "SET hive.exec.dynamic.partition.mode = nonstrict",
        "CREATE SCHEMA shop",
        f"CREATE TABLE shop.sales ({columns}) PARTITIONED BY ({partition}) STORED AS PARQUET",
        f"CREATE TABLE shop.stores ({shop.COLUMNS['stores']}) STORED AS ORC",
        *shop.inserts(),
        "SHOW PARTITIONS shop.sales",
    ]
    assert sum(line.startswith("sold_on=") for line in spark.execute(";".join(script))) == len(shop.DAYS) + 1
    applications = len(spark.status()["completedapps"])
    db = build_shop(
        start_server(config={"spark_launcher": " ".join(["two", *spark.launcher])}), "SPARK (LAUNCHER 'two'"
    )
    assert shop.answers(db) == local_answers
    assert spark.status()["aliveworkers"] == 2 and len(spark.status()["completedapps"]) > applications


def test_postgresql_s_types(postgres, start_server):
    values = VALUES | {
        "0.1::float8 + 0.2": 0.30000000000000004,
        "repeat('é😀', 50000)": "é😀" * 50000,
        "decode(repeat('00ff', 1000), 'hex')": b"\0\xff" * 1000,
        "TIMESTAMPTZ '2024-07-01 08:00+08'": datetime.datetime(2024, 7, 1),
        "1.5::numeric": Decimal("1.5"),
        "'{\"a\": 1}'::jsonb": '{"a": 1}',
    }
    source = postgres.connect()
    source.execute(
        f"CREATE SCHEMA kinds; CREATE TABLE kinds.t AS {select_of(values)}, TIME '13:05:00.25' AS clock, ARRAY[1] AS list"
    )
    db = start_server(config={"odbc_dsn": postgres.dsn}).connect()
    db.execute(f"CREATE SOURCE far FROM {postgres.source})")
    assert rows(db, "SYNC SOURCE far SCHEMA kinds") == [("KINDS", "T", "ADDED", "list")]
    db.execute("CREATE TABLE copied AS SELECT * FROM kinds.t")
    assert rows(db, "SELECT * EXCEPT (clock), CAST(clock AS VARCHAR) FROM copied") == [
        (*values.values(), "13:05:00.25")
    ]
    source.execute("ALTER TABLE kinds.t ALTER COLUMN c0 TYPE text")
    with fails("42S22", 'source "FAR" has changed its schema'):
        rows(db, "SELECT c0 FROM kinds.t")


def test_postgresql_s_values_never_arrive_as_others(postgres, start_server):
    source = postgres.connect()
    unfit = ["DATE '0044-03-15 BC'", "TIMESTAMP 'infinity'", "TIMESTAMPTZ '-infinity'"]
    source.execute(f"CREATE SCHEMA unfit; CREATE TABLE unfit.t AS {select_of(unfit)}, 1.5::numeric(9,1) AS n")
    db = start_server(config={"odbc_dsn": postgres.dsn}).connect()
    db.execute(f"CREATE SOURCE far FROM {postgres.source}, WRITABLE)")
    db.execute("SYNC SOURCE far SCHEMA unfit")
    for place in range(len(unfit)):
        with fails("22018", "does not fit"):
            rows(db, f"SELECT c{place} FROM unfit.t")
    db.execute("UPDATE unfit.t SET n = n + 1")
    assert scalar(source, "SELECT n FROM unfit.t") == Decimal("2.5")
    source.execute("ALTER TABLE unfit.t ALTER COLUMN n TYPE numeric")
    for sql in ("SELECT SUM(n) FROM unfit.t", "UPDATE unfit.t SET n = ROUND(n)"):
        with fails("42S22", "has another type"):
            db.execute(sql)
    db.execute("SYNC SOURCE far")
    source.execute("UPDATE unfit.t SET n = 1e-11")
    with fails("22003", "more decimals"):
        rows(db, "SELECT SUM(n) FROM unfit.t")


def test_postgresql_streams_fails_part_way_and_is_cancelled(postgres, start_server):
    source = postgres.connect()
    source.execute("CREATE SCHEMA hard")
    source.execute("CREATE VIEW hard.many AS SELECT n, repeat('x', n % 700) AS t FROM generate_series(1, 20000) n")
    source.execute("CREATE VIEW hard.failing AS SELECT 1 / (15000 - n) AS n FROM generate_series(1, 20000) n")
    source.execute("CREATE VIEW hard.slow AS SELECT 1 AS n FROM pg_sleep(600)")
    db = start_server(config={"odbc_dsn": postgres.dsn}).connect()
    db.execute(f"CREATE SOURCE far FROM {postgres.source})")
    db.execute("SYNC SOURCE far SCHEMA hard")
    assert rows(db, "SELECT * FROM hard.many ORDER BY n") == [(n, "x" * (n % 700)) for n in range(1, 20001)]
    with fails("22012", 'source "FAR"'):
        db.execute("CREATE TABLE copied AS SELECT * FROM hard.failing")
    with fails("08001", "password authentication failed"):
        db.execute("ALTER SOURCE far SET PASSWORD = 'wrong'")
    db.execute("ALTER SOURCE far SET TIMEOUT = '2s'")
    with fails("HYT00", 'source "FAR"'):
        rows(db, "SELECT * FROM hard.slow")
    wait_until(lambda: scalar(source, "SELECT COUNT(*) FROM pg_stat_activity WHERE wait_event = 'PgSleep'") == 0)


def test_trino_s_types_and_cancelling(trino, start_server):
    values = VALUES | {
        "X'00ff'": b"\0\xff",
        "TIMESTAMP '2024-07-01 08:00 Asia/Shanghai'": datetime.datetime(2024, 7, 1),
        "AT_TIMEZONE(TIMESTAMP '2024-11-03 05:30 UTC', 'America/New_York')": datetime.datetime(2024, 11, 3, 5, 30),
        "AT_TIMEZONE(TIMESTAMP '2024-11-03 06:30 UTC', 'America/New_York')": datetime.datetime(2024, 11, 3, 6, 30),
    }
    trino.execute("DROP TABLE IF EXISTS memory.default.kinds")
    trino.execute(f"CREATE TABLE memory.default.kinds AS {select_of(values)}, ARRAY[1] AS list")
    db = start_server(config={"trino_url": trino.url}).connect()
    db.execute(f"CREATE SOURCE far FROM {trino.source('memory')})")
    assert rows(db, "SYNC SOURCE far SCHEMA default TABLES (kinds)") == [("DEFAULT", "KINDS", "ADDED", "list")]
    assert rows(db, "SELECT * FROM kinds") == [tuple(values.values())]
    db.execute(f"CREATE SOURCE tpch FROM {trino.source('tpch')})")
    db.execute("SYNC SOURCE tpch SCHEMA sf100 TABLES (orders)")
    db.execute("ALTER SOURCE tpch SET TIMEOUT = '2s'")
    with fails("HYT00", 'source "TPCH"'):
        rows(db, "SELECT SUM(o_totalprice) FROM sf100.orders")
    running = (
        "SELECT 1 FROM system.runtime.queries WHERE state = 'RUNNING' AND source = 'ashlar' AND query LIKE '%sf100%'"
    )
    wait_until(lambda: not trino.execute(running), 60)


def test_spark_s_types_and_parquet_in_both_directions(spark, start_server):
    values = VALUES | {"X'00ff'": b"\0\xff", "CAST(7 AS TINYINT)": 7, "CAST(NULL AS DOUBLE)": None, "'a;b'": "a;b"}
    expected = [tuple(values.values())]
    server = start_server(config={"spark_launcher": " ".join(["two", *spark.launcher])})
    db = server.connect()
    db.execute(f"COPY ({select_of(values)}) TO '{server.export_dir}/ours.parquet' (FORMAT parquet)")
    script = [
        "SET TIME ZONE 'UTC'",
        "SET spark.sql.parquet.datetimeRebaseModeInWrite = CORRECTED",
        "CREATE SCHEMA kinds",
        f"CREATE TABLE kinds.theirs USING parquet LOCATION '{server.import_dir}/theirs' AS {select_of(values)}",
        f"CREATE TABLE kinds.ours USING parquet LOCATION '{server.export_dir}'",
    ]
    spark.execute(";".join(script))
    db.execute(f"CREATE TABLE copied AS {select_of(values)} WITH NO DATA")
    db.execute(f"COPY copied FROM '{server.import_dir}/theirs/*.parquet' (FORMAT parquet)")
    assert rows(db, "SELECT * FROM copied") == expected
    server.execute("CREATE SOURCE far FROM SPARK (LAUNCHER 'two')", "SYNC SOURCE far SCHEMA kinds")
    shanghai = server.connect(TimeZone="Asia/Shanghai")
    assert rows(shanghai, "SELECT * FROM kinds.theirs WHERE c11 IN (?, ?)", "a;b", "';\n-- ${x}\\") == expected
    assert rows(shanghai, "SELECT * FROM kinds.ours") == expected
    assert rows(db, "SELECT c0 FROM kinds.ours WHERE c0 < 0") == []
    with fails("22012", 'source "FAR"'):
        rows(db, "SELECT SUM(c0 / (c9 - 7)) FROM kinds.ours")
