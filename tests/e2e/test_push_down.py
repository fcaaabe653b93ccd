"""Push-down with no outside service: another Ashlar is the source, through ODBC, and a stand-in plays Trino."""

import re
from concurrent.futures import ThreadPoolExecutor
from datetime import date
from decimal import Decimal

import pytest

from tests.conftest import new_server, retire
from tests.support import odbc, rest
from tests.support.mock_trino import STALL, page, start_mock_trino
from tests.support.queries import fails, plan, rows, scalar
from tests.support.random_tables import setup_statements
from tests.support.server import Project
from tests.support.twins import Twins, external_project, is_pushed_whole, remote_sql

SALES = """
    CREATE TABLE sales (id INTEGER, shop INTEGER, note VARCHAR(20), price DECIMAL(9, 2), sold_on DATE);
    INSERT INTO sales VALUES (1, 1, 'it''s', 1.50, '2020-01-01'), (2, 1, 'a\\b', 2.25, '2020-01-02'),
        (3, 2, 'secret', 0, NULL), (4, NULL, NULL, NULL, '2021-05-05');
    CREATE TABLE shops (id INTEGER, city VARCHAR(20));
    INSERT INTO shops VALUES (1, 'Oslo'), (2, '上海')
"""


@pytest.fixture(scope="module")
def mock():
    with start_mock_trino() as started:
        yield started


@pytest.fixture(scope="module")
def reader(shared_server, mock, tmp_path_factory):
    """A second server, whose DSN is project `origin` of the shared one."""
    origin = shared_server.create_project("origin")
    odbc.add_dsn("push_down_origin", origin.keys(UID=None, PWD=None))
    limits = {"project.capped.max_scanned_rows": 3}
    server = new_server(tmp_path_factory, config={"odbc_dsn": "push_down_origin", "trino_url": mock.url, **limits})
    server.start()
    server.origin = origin.connect()
    server.source = f"ODBC (DSN 'push_down_origin', USER 'ADMIN', PASSWORD '{origin.password}'"
    yield server
    retire(server)


def twins_of(reader, name, script):
    reader.origin.execute("DROP SCHEMA IF EXISTS twin CASCADE; CREATE SCHEMA twin")
    for sql in script:
        reader.origin.execute(re.sub("(TABLE|INTO) ", r"\1 twin.", sql))
    local = reader.create_project(f"{name}_local").connect()
    for sql in script:
        local.execute(sql)
    return Twins(local, external_project(reader, name, reader.source, "twin"))


@pytest.fixture
def name(request):
    return request.node.name[5:50]


@pytest.fixture
def twins(reader, name):
    return twins_of(reader, name, [SALES])


@pytest.fixture
def db(twins):
    return twins.external


@pytest.fixture
def trino(reader, mock, name):
    mock.columns = {"n": "bigint", 'o"dd': "varchar", "x": "double", "at": "timestamp(3) with time zone"}
    return external_project(reader, name, f"TRINO (URL '{mock.url}', CATALOG 'c', USER 'u'", "s")


def test_random_queries(reader, name):
    twins_of(reader, name, setup_statements(0)).check_random(range(150))


def test_random_queries_with_local_tables(reader, name):
    script = setup_statements(1)
    twins = twins_of(reader, name, script)
    twins.external.execute("DROP TABLE t2; DROP TABLE t3; DROP TABLE t5")
    for sql in script:
        if re.match("[A-Z ]+ (t2|t3|t5) ", sql):
            twins.external.execute(sql)
    twins.check_random(range(150, 300))


def test_a_join_and_its_aggregate_are_one_statement(twins):
    sql = """SELECT city, COUNT(*), SUM(price) FROM sales JOIN shops ON shop = shops.id
             WHERE sold_on < DATE '2021-01-01' AND note <> 'x''y' GROUP BY city"""
    assert is_pushed_whole(twins.external, sql)
    [sent] = remote_sql(twins.external, sql)
    assert "{d '2021-01-01'}" in sent and "'x''y'" in sent and '"TWIN"."SALES"' in sent
    twins.check([sql, "SELECT COUNT(*) FROM sales", "SELECT 1 FROM sales", "SELECT AVG(price), AVG(id) FROM sales"])


def test_what_may_differ_there_stays_here(twins):
    sql = "SELECT id FROM sales WHERE shop = 1 AND note > 'a' AND note <> 'a\\b' AND id * 2 < 9"
    [sent] = remote_sql(twins.external, sql)
    assert re.fullmatch(r'SELECT T1."ID" AS C\d+, T1."NOTE" AS C\d+ FROM \S+ T1 WHERE \(T1."SHOP" = 1\)', sent)
    twins.check([sql])


def test_tables_of_a_source_meet_there_but_never_as_a_product(twins):
    twins.execute("CREATE TABLE near (sale INTEGER, shop INTEGER); INSERT INTO near VALUES (1, 2), (3, 2)")
    regrouped = "SELECT city, note FROM sales s, near n, shops p WHERE s.id = n.sale AND s.shop = p.id"
    apart = "SELECT city, note FROM sales s, shops p, near n WHERE s.id = n.sale AND n.shop = p.id"
    assert [len(remote_sql(twins.external, sql)) for sql in (regrouped, apart)] == [1, 2]
    twins.check([regrouped, apart])


def last_sent(reader):
    return scalar(reader.origin, "SELECT sql_text FROM system.history ORDER BY query_id DESC LIMIT 1")


def test_a_join_with_a_local_table_takes_groups_and_sends_its_keys(reader, twins):
    twins.execute("CREATE TABLE near (shop INTEGER, w INTEGER); INSERT INTO near VALUES (1, 5), (1, 6), (7, 5)")
    reader.origin.execute("INSERT INTO twin.sales SELECT a.id, 3, '', 1, NULL FROM twin.sales a, twin.sales b")
    twins.external.execute("SYNC SOURCE s")
    join = "FROM sales s JOIN near n ON s.shop = n.shop"
    twins.check([f"SELECT w, COUNT(*), SUM(price), AVG(id), SUM(w) {join} GROUP BY w"])
    assert re.search(r'GROUP BY T1."SHOP" HAVING \(T1."SHOP" IN \(1, 7\)\)', last_sent(reader))
    twins.check([f"SELECT SUM(1 / price) {join}", f"SELECT COUNT(*) {join} WHERE w > 9"])


def test_writes_read_external_tables(twins):
    twins.local.execute("CREATE TABLE kept AS SELECT id, price FROM sales WHERE id < 3")
    twins.external.execute("CREATE TABLE kept AS SELECT id, price FROM sales WHERE id < 3")
    twins.execute("INSERT INTO kept SELECT id + 10, NULL FROM shops")
    twins.execute(
        """MERGE INTO kept USING sales s ON kept.id = s.id WHEN MATCHED THEN UPDATE SET price = s.price * 2
           WHEN NOT MATCHED THEN INSERT VALUES (s.id, s.price)"""
    )
    twins.execute("DELETE FROM kept WHERE id IN (SELECT id FROM shops WHERE city = 'Oslo')")
    twins.check(["SELECT * FROM kept"])
    assert scalar(twins.external, "SELECT COUNT(*) FROM kept") == 5


def test_replies_say_so_and_are_never_cached(reader, db, name):
    project = Project(reader.port, reader.password, name)
    for count in (2, 3):
        reply = rest.query(project, "SELECT COUNT(*) FROM shops").json
        assert (reply["results"], reply["pushDown"], reply["storageCacheUsed"]) == ([[str(count)]], True, False)
        reader.origin.execute("INSERT INTO twin.shops VALUES (9, 'Lima')")
    assert not rest.query(project, "EXPLAIN SELECT * FROM shops").json["pushDown"]
    assert rows(db, "SELECT rows_scanned FROM system.history WHERE pushed_down") == [(1,), (1,)]


def test_the_scan_cap_counts_the_rows_that_arrive(reader):
    db = twins_of(reader, "capped", [SALES]).external
    assert scalar(db, "SELECT COUNT(*) FROM sales") == 4
    with fails("54001", "limit of 3 rows"):
        rows(db, "SELECT * FROM sales")


def test_a_row_policy_goes_along_and_does_not_show(reader, db, name):
    db.execute(f"CREATE USER clerk PASSWORD 'long enough 1'; GRANT READ ON PROJECT {name} TO clerk")
    db.execute("CREATE ROW POLICY r ON sales TO clerk USING (shop = 1)")
    clerk = reader.connect(Project=name, UID="clerk", PWD="long enough 1")
    assert rows(clerk, "SELECT COUNT(*), MAX(note) FROM sales WHERE 1 / price > 0") == [(2, "it's")]
    assert "RemoteScan" in plan(clerk, "SELECT id FROM sales") and "SELECT" not in plan(clerk, "SELECT id FROM sales")
    assert 'WHERE (T1."SHOP" = 1) GROUP BY' in last_sent(reader)


def test_writes_go_to_a_writable_source(twins):
    twins.execute(
        "INSERT INTO sales (id, note, price, sold_on) VALUES (5, ?, ?, ?)", "'); --", Decimal("-1.5"), date.max
    )
    twins.execute("INSERT INTO sales (id, shop) SELECT id, id FROM shops")
    twins.execute("INSERT INTO shops SELECT id + 5, UPPER(city) FROM shops")
    twins.execute("UPDATE sales SET note = 'x', shop = id WHERE price > 2")
    twins.execute("DELETE FROM sales WHERE shop IN (SELECT id FROM shops WHERE city = 'Oslo')")
    for connection in (twins.local, twins.external):
        cursor = connection.cursor()
        cursor.fast_executemany = True
        cursor.executemany("INSERT INTO shops VALUES (?, ?)", [(20, "a"), (21, None)])
    twins.check(["SELECT * FROM sales", "SELECT * FROM shops"])


def test_other_writes_are_refused(reader, twins, db, name):
    db.execute(f"CREATE SOURCE shut FROM {reader.source}); SYNC SOURCE shut SCHEMA twin INTO shut")
    for sql in ["INSERT INTO shut.shops VALUES (1, 'a')", "UPDATE shut.shops SET id = 1", "DELETE FROM shut.shops"]:
        with fails("25006", 'source "SHUT", which is not WRITABLE'):
            db.execute(sql)
    (reader.import_dir / "shops.csv").write_text("7,Rome\n")
    for sql in [
        "UPDATE shops SET city = UPPER(city)",
        "DELETE FROM shops WHERE id = 1 AND city ILIKE 'x'",
        "DELETE FROM shops LIMIT 1",
        "UPSERT INTO shops VALUES (1, 'a')",
        "MERGE INTO shops USING sales ON shop = shops.id WHEN MATCHED THEN DELETE",
        "TRUNCATE TABLE shops",
        f"COPY shops FROM '{reader.import_dir}/shops.csv'",
    ]:
        with fails("0A000"):
            db.execute(sql)
    with fails("25000", "autocommit"):
        reader.connect(autocommit=False, Project=name).execute("DELETE FROM shops")
    with fails("54001", "at most 1000000 bytes"):
        db.execute(
            "INSERT INTO shops WITH RECURSIVE n (i) AS (VALUES 1 UNION ALL SELECT i + 1 FROM n WHERE i < 400) "
            "SELECT a.i, 'some twenty letters' FROM n a, n b"
        )
    twins.check(["SELECT * FROM shops"])


def test_trino_s_spelling(trino):
    [sent] = remote_sql(trino, """SELECT n FROM t WHERE x > 1 AND "o""dd" = 'a''\\' ORDER BY n LIMIT 5 OFFSET 2""")
    assert 'FROM "c"."s"."t" T1' in sent and """T1."o""dd" = 'a''\\'""" in sent and "IS_NAN" in sent
    assert sent.endswith('ORDER BY T1."n" NULLS LAST OFFSET 2 LIMIT 5')
    [sent] = remote_sql(trino, """SELECT n FROM t WHERE "at" IS NOT NULL AND "at" > TIMESTAMP '2020-01-01 00:00:00'""")
    assert "2020" not in sent
    [sent] = remote_sql(trino, "SELECT COUNT(*) FROM t WHERE x <> 0 AND 10 / n > 1")
    assert re.search(r'CASE WHEN T1."x" <> .* THEN .* / T1."n"\) > 1 ELSE FALSE END', sent)


def test_large_statements_are_planned(trino):
    joins = " ".join(f"JOIN t t{number} ON t{number}.n = t{number - 1}.n" for number in range(1, 60))
    assert is_pushed_whole(trino, f"SELECT COUNT(*) FROM t t0 {joins}")
    nested = "n > 0"
    for number in range(40):
        nested = f"(({nested}) {'OR' if number % 2 else 'AND'} {number + 1} / n > 1)"
    for condition in (nested, f"n IN ({', '.join(map(str, range(0, 100_000, 2)))})"):
        [sent] = remote_sql(trino, f"SELECT n FROM t WHERE {condition} AND x < 1")
        assert len(sent) < 200 and "WHERE" in sent


def test_a_statement_is_cancelled_at_the_source(reader, trino, mock, name):
    mock.replies = [page(["bigint"], [[1]]), STALL]
    cancelled = mock.count("DELETE")
    with fails("HYT00"):
        rows(reader.connect(Project=name, QueryTimeout=1), "SELECT n FROM t")
    cursor, sent = trino.cursor(), mock.count("POST")
    with ThreadPoolExecutor() as pool, fails("HY008"):
        running = pool.submit(lambda: cursor.execute("SELECT n FROM t").fetchall())
        rest.wait_until(lambda: mock.count("POST") > sent and mock.pending == [STALL])
        cursor.cancel()
        running.result()
    rest.wait_until(lambda: mock.count("DELETE") == cancelled + 2)
