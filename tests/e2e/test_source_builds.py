"""External tables and the models over them, with another Ashlar as the source, through ODBC."""

import datetime
from contextlib import closing

import pytest

from tests.driver import api
from tests.support import odbc, rest, shop
from tests.support.queries import fails, plan, rows, scalar
from tests.support.rest import wait_until

COUNT = "SELECT COUNT(*) FROM shop.sales"


@pytest.fixture
def origin(start_server):
    server = start_server()
    server.execute(*shop.statements())
    return server


@pytest.fixture
def reader(origin, start_server):
    dsn = f"origin_{origin.port}"
    odbc.add_dsn(dsn, origin.keys(UID=None, PWD=None))
    server = start_server(config={"odbc_dsn": dsn})
    server.execute(
        f"CREATE SOURCE other FROM ODBC (DSN '{dsn}', USER 'ADMIN', PASSWORD '{origin.password}')",
        "SYNC SOURCE other SCHEMA shop",
    )
    return server


@pytest.fixture
def db(reader):
    return reader.connect()


def add_sale(origin, day):
    origin.execute(f"INSERT INTO shop.sales VALUES (1, 'new', 1, 1, DATE '{day}')")


def ranges(db):
    return rows(db, "SELECT range_from, range_to FROM system.segments")


def test_a_model_answers_as_the_source_does_even_when_that_is_down(origin, reader, db):
    expected = shop.answers(origin.connect())
    assert shop.answers(db) == expected
    before = datetime.datetime.now(datetime.UTC).replace(microsecond=0)
    reader.execute(shop.MODEL, "BUILD MODEL shop")
    segments = rows(db, "SELECT * FROM system.segments")
    origin.stop()
    for sql in ("REFRESH MODEL shop", "SELECT units FROM shop.sales"):
        with fails("08001", 'source "OTHER"'):
            rows(db, sql)
    reader.restart(kill=True)
    db = reader.connect()
    assert rows(db, "SELECT * FROM system.segments") == segments
    assert shop.answers(db) == expected
    shop.assert_answered_as_of_build(db)
    reply = rest.query(reader, COUNT).json
    assert datetime.datetime.fromisoformat(reply["asOf"]) >= before and not reply["pushDown"]
    assert scalar(db, "SELECT MIN(as_of) FROM system.history") == scalar(
        db, "SELECT MIN(built_at) FROM system.segments"
    )


def test_only_groups_come_back(origin, reader):
    reader.execute(
        "CREATE MODEL m FROM shop.sales s JOIN shop.stores t ON s.store_id = t.id DIMENSIONS (region) "
        "MEASURES (SUM(units), MEDIAN(units))",
        "BUILD MODEL m",
    )
    sent = "SELECT MAX(rows_returned) FROM system.history WHERE sql_text LIKE '%SALES%'"
    assert 0 < scalar(origin.connect(), sent) <= 4 * 5


def test_a_range_that_is_not_built_is_pushed_down(origin, reader, db):
    reader.execute(shop.MODEL, "BUILD MODEL shop FROM DATE '2023-12-31' TO DATE '2024-01-02'")
    add_sale(origin, "2025-05-05")
    assert shop.answers(db) == shop.answers(origin.connect())
    assert "IndexScan" in plan(db, COUNT)
    reply = rest.query(reader, COUNT).json
    assert reply["pushDown"] and reply["asOf"]
    assert not rest.query(reader, f"{COUNT} WHERE sold_on = DATE '2024-01-01'").json["pushDown"]


def test_odbc_applications_can_ask_where_an_answer_came_from(reader, db):
    reader.execute(shop.MODEL, "BUILD MODEL shop FROM DATE '2024-01-01' TO DATE '2024-01-02'")
    built_at = int(scalar(db, "SELECT built_at FROM system.segments").replace(tzinfo=datetime.UTC).timestamp())
    expected = {
        f"{COUNT} WHERE sold_on = DATE '2024-01-01'": (0, built_at),
        COUNT: (1, built_at),
        "SELECT * FROM shop.sales": (1, 0),
        "SELECT 1": (0, 0),
    }
    with closing(api.Connection()) as connection:
        connection.open(reader.connection_string())
        statement = connection.statement()
        for sql, provenance in expected.items():
            assert statement.run(sql).states == []
            with api.fails("HY010"):
                statement.provenance()
            statement.rows()
            statement.CloseCursor()
            assert statement.provenance() == provenance
        statement.set(CURSOR_TYPE=api.SQL.CURSOR_STATIC)
        for sql in (COUNT, f"CREATE TABLE kept AS {COUNT}", f"INSERT INTO kept {COUNT}", f"COPY ({COUNT}) TO 'n.csv'"):
            assert statement.run(sql).provenance() == (1, built_at)
        with api.fails("22012"):
            statement.run("SELECT 1 / 0")
        with api.fails("HY010"):
            statement.provenance()


def test_a_build_adds_the_latest_days_and_a_refresh_reads_all(origin, reader, db):
    reader.execute(shop.MODEL, "BUILD MODEL shop")
    assert ranges(db) == [(None, "2024-01-02"), ("2024-01-02", None)]
    for day in ("2023-12-30", "2024-01-02", "2024-01-05"):
        add_sale(origin, day)
    assert scalar(db, COUNT) == 600
    assert {row[1] for row in rows(db, "VERIFY MODEL shop")} == {"DIFFERENT", "OUTDATED"}
    db.execute("BUILD MODEL shop")
    assert ranges(db) == [(None, "2024-01-02"), ("2024-01-02", "2024-01-05"), ("2024-01-05", None)]
    assert scalar(db, COUNT) == 602
    db.execute("MERGE SEGMENTS ON shop")
    assert ranges(db) == [(None, "2024-01-05"), ("2024-01-05", None)]
    db.execute("REFRESH MODEL shop")
    assert shop.answers(db) == shop.answers(origin.connect())


def test_a_build_that_fails_in_its_last_segment_publishes_nothing(origin, reader, db):
    origin.execute("CREATE VIEW shop.shares AS SELECT sold_on, price / units AS share FROM shop.sales")
    reader.execute(
        "SYNC SOURCE other SCHEMA shop",
        "CREATE MODEL m FROM shop.shares MEASURES (SUM(share)) PARTITION BY sold_on",
        "BUILD MODEL m",
    )
    sql = "SELECT SUM(share) FROM shop.shares"
    segments, total = rows(db, "SELECT * FROM system.segments"), scalar(db, sql)
    add_sale(origin, "2023-12-30")
    origin.execute("INSERT INTO shop.sales VALUES (1, 'new', 0, 1, DATE '2024-01-02')")
    with fails("22012", 'source "OTHER"'):
        db.execute("REFRESH MODEL m")
    assert (rows(db, "SELECT * FROM system.segments"), scalar(db, sql)) == (segments, total)


def test_scheduled_builds(origin, reader, db):
    add_sale(origin, "9999-12-31")
    reader.execute(f"{shop.MODEL} WITH (BUILD_EVERY '1s')", "BUILD MODEL shop")
    add_sale(origin, "2023-12-30")
    add_sale(origin, "2024-03-01")
    wait_until(lambda: scalar(db, COUNT) == 602)
    db.execute("ALTER MODEL shop SET (BUILD_EVERY 0, REFRESH_EVERY '1s')")
    wait_until(lambda: scalar(db, COUNT) == 603)
    assert rows(db, "SHOW CREATE MODEL shop")[0][0].endswith("WITH (REFRESH_EVERY '1s')")
    with fails("22023", "external"):
        origin.execute(f"{shop.MODEL} WITH (BUILD_EVERY '1h')")


def test_an_integer_partition_column_and_a_measure_that_can_fail(origin, reader, db):
    origin.execute("INSERT INTO shop.sales VALUES (9, 'none', 0, 1, NULL)")
    reader.execute(
        "CREATE MODEL m FROM shop.sales DIMENSIONS (store_id) MEASURES (SUM(price / units)) PARTITION BY store_id",
        "BUILD MODEL m",
    )
    assert ranges(db) == [(None, "9"), ("9", None)]
    sql = "SELECT SUM(price / units) FROM shop.sales WHERE store_id < 9"
    assert "IndexScan" in plan(db, sql) and rows(db, sql) == rows(origin.connect(), sql)
    with fails("22012"):
        rows(db, "SELECT SUM(price / units) FROM shop.sales")


def test_accelerate_and_models_that_mix_local_and_external_tables(origin, reader, db):
    reader.execute("CREATE TABLE sales AS SELECT * FROM shop.sales", "CREATE TABLE stores AS SELECT * FROM shop.stores")
    template = "SELECT region, SUM(units) FROM {} s JOIN {} t ON s.store_id = t.id GROUP BY region ORDER BY region"
    expected = rows(origin.connect(), template.format("shop.sales", "shop.stores"))
    for tables in (("shop.sales", "shop.stores"), ("sales", "shop.stores"), ("shop.sales", "stores")):
        sql = template.format(*tables)
        db.execute(f"ACCELERATE {sql}")
        assert "IndexScan" in plan(db, sql) and rows(db, sql) == expected
    db.execute("DELETE FROM stores WHERE id = 3")
    assert rows(db, sql) == [row for row in expected if row[0] != "west"]


def test_a_changed_schema_fails_the_build_until_it_is_synced(origin, reader, db):
    reader.execute(shop.MODEL, "BUILD MODEL shop")
    expected = shop.answers(db)
    origin.execute("ALTER TABLE shop.sales DROP COLUMN price", "ALTER TABLE shop.sales ADD COLUMN price DECIMAL(12,4)")
    with fails("42S22", 'source "OTHER" has changed its schema'):
        db.execute("REFRESH MODEL shop")
    assert shop.answers(db) == expected
    with fails("2BP01", 'model "SHOP"'):
        db.execute("SYNC SOURCE other")
    origin.execute("DROP TABLE shop.stores", "CREATE TABLE shop.later (a INTEGER)")
    with fails("42S02", 'source "OTHER" has changed its schema'):
        rows(db, "SELECT * FROM shop.stores")
    changes = [row[1:3] for row in rows(db, "SYNC SOURCE other SCHEMA shop CASCADE")]
    assert changes == [("SALES", "CHANGED"), ("STORES", "DROPPED"), ("LATER", "ADDED")]
    assert rows(db, "SELECT * FROM system.models") == []


@pytest.mark.parametrize(
    ("kind", "sqlstate"), [("DECIMAL(20,1)", "42S22"), ("DECIMAL(38,10)", "22003"), ("BIGINT", "22018")]
)
def test_a_number_that_has_gained_digits_is_not_rounded(origin, db, kind, sqlstate):
    origin.execute(f"CREATE TABLE rates (rate {kind})")
    db.execute('SYNC SOURCE other SCHEMA "DEFAULT"')
    origin.execute("DROP TABLE rates", "CREATE TABLE rates AS SELECT 123456789012.250000000001 AS rate")
    with fails(sqlstate):
        rows(db, "SELECT rate FROM rates")
    with fails("42S22" if kind == "BIGINT" else sqlstate):
        rows(db, "SELECT SUM(rate) FROM rates")


def test_long_values_come_whole(origin, db):
    texts = ["", "é" * 255, "😀" * 40_000, None]
    source = origin.connect()
    source.execute("CREATE TABLE notes (id INTEGER, body VARCHAR, raw VARBINARY)")
    expected = [(place, text, None if text is None else text.encode()) for place, text in enumerate(texts)]
    for row in expected:
        source.execute("INSERT INTO notes VALUES (?, ?, CAST(? AS VARBINARY))", row)
    db.execute('SYNC SOURCE other SCHEMA "DEFAULT" TABLES (notes) INTO docs')
    assert rows(db, "SELECT * FROM docs.notes ORDER BY id") == expected


def test_statements_about_sources(reader, db):
    assert rows(db, "SELECT source_name, kind, dialect, table_count FROM system.sources") == [
        ("OTHER", "ODBC", "generic", 2)
    ]
    db.execute("ALTER TABLE shop.stores RENAME TO shops")
    assert rows(db, "SYNC SOURCE other SCHEMA shop TABLES (stores)") == [("SHOP", "SHOPS", "UNCHANGED", None)]
    assert scalar(db, "SELECT COUNT(*) FROM shop.shops") == 4
    for sqlstate, sql in [
        ("28000", "ALTER SOURCE other SET PASSWORD = 'wrong;Project=x}'"),
        ("42710", "CREATE SOURCE other FROM ODBC (DSN 'd')"),
        ("42000", "CREATE SOURCE hive FROM HIVE (DSN 'd')"),
        ("3F000", "SYNC SOURCE other SCHEMA missing"),
        ("42S02", "SYNC SOURCE other SCHEMA shop TABLES (missing)"),
        ("0A000", "ALTER TABLE shop.sales ADD COLUMN more INTEGER"),
        ("0A000", "CREATE VIEW more (extra INTEGER) AS SELECT * FROM shop.sales"),
        ("2BP01", "DROP SOURCE other"),
    ]:
        with fails(sqlstate):
            db.execute(sql)
    reader.config = {}
    reader.restart()
    with fails("42501", "odbc_dsn"):
        reader.execute(COUNT)
    reader.execute("DROP SOURCE other CASCADE", "DROP SOURCE IF EXISTS other")
    assert rows(reader.connect(), "SELECT * FROM system.external_tables") == []
