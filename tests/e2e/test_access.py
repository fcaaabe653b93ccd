"""Users, groups, tokens, grants and row policies."""

import contextlib
import itertools
import re
import time

import pyodbc
import pytest

from tests.support import rest
from tests.support.kafka import MockCluster
from tests.support.queries import fails, plan, rows, scalar

PASSWORD = "a-secret-word"
TOTALS = "SELECT region, SUM(price) FROM sales GROUP BY region ORDER BY region"

user_numbers = itertools.count(1)


@pytest.fixture
def sales(db):
    db.execute("CREATE TABLE sales (region VARCHAR, price INTEGER, cost INTEGER)")
    db.execute("INSERT INTO sales VALUES ('east', 1, 1), ('east', 2, 2), ('west', 40, 0), ('north', 500, 5)")
    db.execute("CREATE TABLE other (a INTEGER)")


@pytest.fixture
def new_user(project, db, sales):
    """Makes a user with these grants, and returns their name and a connection."""

    def make(*grants):
        name = f"USER_{next(user_numbers)}"
        db.execute(f"CREATE USER {name} PASSWORD '{PASSWORD}'")
        for grant in grants:
            db.execute(f"GRANT {grant.format(project=project.name)} TO {name}")
        return name, project.connect(UID=name.lower(), PWD=PASSWORD)

    return make


def test_a_wrong_password_is_slowed_more_each_time(project):
    times = []
    for _ in range(4):
        start = time.monotonic()
        with fails("28000"):
            project.connect(UID="guesser", PWD="wrong")
        times.append(time.monotonic() - start)
    assert times[-1] >= 0.4


def test_revoking_reaches_an_open_connection_and_the_cache(project, db, new_user):
    name, link = new_user("READ ON PROJECT {project}")
    assert rows(link, TOTALS) == rows(link, TOTALS)
    db.execute(f"REVOKE READ ON PROJECT {project.name} FROM {name}")
    with fails("42501"):
        link.execute(TOTALS)
    db.execute(f"GRANT READ ON other TO {name}")
    with fails("42S02"):
        link.execute(TOTALS)
    db.execute(f"DROP USER {name}")
    with fails("28000"):
        link.execute("SELECT 1")


def test_a_group_lends_its_grants(db, new_user):
    name, link = new_user("READ ON other")
    db.execute(f"CREATE GROUP of_{name}; GRANT WRITE ON sales TO of_{name}; ALTER GROUP of_{name} ADD USER {name}")
    assert link.execute("DELETE FROM sales WHERE price = 1").rowcount == 1
    with fails("42501"):
        link.execute("INSERT INTO other VALUES (1)")
    assert rows(link, "SELECT * FROM system.groups") == [(f"OF_{name}", name)]
    db.execute(f"ALTER GROUP of_{name} DROP USER {name}")
    with fails("42S02"):
        link.execute("SELECT * FROM sales")


def test_a_grant_goes_with_its_table(db, new_user):
    _, link = new_user("READ ON sales", "READ ON other")
    db.execute("DROP TABLE other; CREATE TABLE other (b INTEGER)")
    with fails("42S02"):
        link.execute("SELECT * FROM other")


def test_revoking_what_is_not_held_says_so(project, db, new_user):
    name, link = new_user("MANAGEMENT ON PROJECT {project}")
    with fails("42704", "no such grant"):
        db.execute(f"REVOKE READ ON sales FROM {name}")
    db.execute(f"REVOKE OPERATION ON PROJECT {project.name} FROM {name}")
    assert rows(link, "SELECT privilege FROM system.grants") == [("READ",)]


def test_a_column_grant_hides_the_other_columns_everywhere(db, new_user):
    _, link = new_user("SELECT (region, price) ON sales")
    assert [column[0] for column in link.execute("SELECT * FROM sales").description] == ["REGION", "PRICE"]
    assert [row.table_name for row in link.cursor().tables(tableType="TABLE")] == ["SALES"]
    assert [row.column_name for row in link.cursor().columns(table="SALES")] == ["REGION", "PRICE"]
    assert "COST" not in plan(link, "SELECT * FROM sales")
    for sql, hidden in [("SELECT cos FROM sales", "COST"), ("SELECT * FROM othe", "OTHER")]:
        with pytest.raises(Exception, match="not found") as error:
            link.execute(sql)
        assert hidden not in str(error.value)
    with fails("42S22"):
        link.execute("SELECT 1 FROM sales WHERE cost = 0")
    with fails("42501"):
        link.execute("EXPLAIN LOGICAL SELECT price FROM sales")


def test_two_policies_never_show_each_others_rows(db, new_user):
    (east, east_link), (west, west_link) = (new_user("READ ON PROJECT {project}") for _ in range(2))
    db.execute(f"CREATE ROW POLICY e ON sales TO {east} USING (region = 'east')")
    db.execute(f"CREATE ROW POLICY w ON sales TO {west} USING (region = 'west')")
    db.execute("CREATE VIEW totals AS SELECT region, SUM(price) AS total FROM sales GROUP BY region")
    db.execute(f"ACCELERATE {TOTALS}")
    for _ in range(2):
        for sql in [TOTALS, "SELECT * FROM totals ORDER BY 1"]:
            assert rows(db, sql) == [("east", 3), ("north", 500), ("west", 40)]
            assert rows(east_link, sql) == [("east", 3)]
            assert rows(west_link, sql) == [("west", 40)]
        assert scalar(east_link, "SELECT SUM(price) FROM sales") == 3
        assert scalar(west_link, "SELECT (SELECT COUNT(*) FROM sales)") == 1
    assert "IndexScan" in plan(east_link, TOTALS)


def test_a_hidden_row_raises_no_error_and_is_not_counted(db, new_user):
    name, link = new_user("WRITE ON PROJECT {project}")
    db.execute(f"CREATE ROW POLICY e ON sales TO {name} USING (region = 'east')")
    assert scalar(link, "SELECT COUNT(*) FROM sales WHERE price / cost = 1") == 2
    assert scalar(link, "SELECT row_count FROM system.tables WHERE table_name = 'SALES'") is None
    assert scalar(link, "SELECT MAX(rows_scanned) FROM system.history WHERE sql_text LIKE '%/ cost%'") == 0
    assert "about" not in plan(link, "SELECT * FROM sales")
    for sql in ["EXPLAIN ANALYZE SELECT * FROM sales", "DELETE FROM sales", "INSERT INTO sales VALUES ('west', 1, 1)"]:
        with fails("42501"):
            link.execute(sql)


def test_policies_add_up_and_hold_their_columns(db, new_user):
    name, link = new_user("READ ON sales")
    db.execute(f"CREATE ROW POLICY e ON sales TO {name} USING (region = 'east')")
    db.execute(f"CREATE ROW POLICY free ON sales TO {name} USING (cost = 0)")
    assert scalar(link, "SELECT SUM(price) FROM sales") == 43
    for sql in ["ALTER TABLE sales RENAME COLUMN cost TO outlay", "ALTER TABLE sales DROP COLUMN region"]:
        with fails("2BP01"):
            db.execute(sql)
    with fails("0A000"):
        db.execute(f"CREATE ROW POLICY q ON sales TO {name} USING (price IN (SELECT a FROM other))")
    with fails("42S22"):
        db.execute(f"CREATE ROW POLICY q ON sales TO {name} USING (nothing = 1)")
    db.execute("DROP ROW POLICY free ON sales")
    assert scalar(link, "SELECT SUM(price) FROM sales") == 3


def test_whom_no_policy_names_sees_no_row(db, new_user):
    levels = ("READ", "WRITE", "MANAGEMENT", "ADMINISTRATION")
    (clerk, _), (loader, loading), (_, managing), (_, owning) = (
        new_user(f"{x} ON PROJECT {{project}}") for x in levels
    )
    db.execute(f"ACCELERATE {TOTALS}")
    everything = rows(loading, TOTALS)
    db.execute(f"CREATE ROW POLICY e ON sales TO {clerk} USING (region = 'east')")
    for _ in ("while its user exists", "and after"):
        assert [rows(link, TOTALS) for link in (loading, managing, owning, db)] == [[], [], everything, everything]
        db.execute(f"DROP USER IF EXISTS {clerk}")
    with fails("42501"):
        loading.execute("DELETE FROM sales")
    db.execute(f"CREATE ROW POLICY whole ON sales TO {loader} USING (true)")
    assert rows(loading, TOTALS) == everything
    assert loading.execute("DELETE FROM sales").rowcount == 4


def test_a_policy_goes_only_by_name_or_with_its_table(db, new_user):
    name, link = new_user("MANAGEMENT ON PROJECT {project}")
    db.execute("CREATE FUNCTION home() AS 'east'; CREATE FUNCTION is_home(r VARCHAR) AS r = home()")
    db.execute(f"CREATE ROW POLICY e ON sales TO {name} USING (is_home(region))")
    for sql in [
        "ALTER TABLE sales DROP COLUMN region CASCADE",
        "DROP FUNCTION home CASCADE",
        "CREATE OR REPLACE TABLE sales AS SELECT * FROM sales",
    ]:
        with fails("2BP01", 'row policy "E"'):
            db.execute(sql)
    with fails("42501"):
        link.execute("CREATE OR REPLACE FUNCTION home() AS 'west'")
    assert rows(link, TOTALS) == [("east", 3)]
    db.execute("CREATE OR REPLACE FUNCTION home() AS 'west'")
    assert rows(link, TOTALS) == [("west", 40)]
    db.execute("DROP TABLE sales; DROP FUNCTION home CASCADE")


def test_a_new_column_cannot_take_over_a_name_in_a_policy(db, new_user):
    name, link = new_user("MANAGEMENT ON PROJECT {project}")
    db.execute(f"""CREATE TABLE notes AS VALUES ('{name}', 1), ('boss', 2);
        ALTER TABLE notes RENAME COLUMN expr$0 TO "owner";
        CREATE ROW POLICY own ON notes TO {name} USING (owner = CURRENT_USER)""")
    link.execute("ALTER TABLE notes ADD COLUMN current_user VARCHAR DEFAULT 'boss'")
    assert rows(link, "SELECT expr$1 FROM notes") == [(1,)]
    link.execute("ALTER TABLE notes ADD COLUMN owner VARCHAR DEFAULT 'boss'")
    assert rows(link, "SELECT expr$1 FROM notes") == [(1,)]


def test_no_function_brings_a_sub_query_into_a_policy(db, new_user):
    name, _ = new_user("READ ON PROJECT {project}")
    unblocked = "CREATE OR REPLACE FUNCTION {}(p INTEGER) AS p NOT IN (SELECT a FROM other)"
    db.execute(unblocked.format("unblocked"))
    for condition in ["unblocked(price)", "NOT MASSIN(price, 'other')"]:
        with fails("0A000", "sub-query"):
            db.execute(f"CREATE ROW POLICY p ON sales TO {name} USING ({condition})")
    db.execute(
        f"CREATE FUNCTION cheap(p INTEGER) AS p < 9; CREATE ROW POLICY p ON sales TO {name} USING (cheap(price))"
    )
    with fails("0A000", "sub-query"):
        db.execute(unblocked.format("cheap"))


@pytest.mark.parametrize(
    "query",
    [
        "SELECT price AS cost FROM sales WHERE cost > 0",
        "SELECT cost FROM (SELECT 1 AS cost) WHERE EXISTS (SELECT 1 FROM sales WHERE cost < 0)",
        "SELECT price FROM sales NATURAL JOIN (SELECT 0 AS cost)",
        "SELECT price FROM (SELECT 0 AS cost) NATURAL JOIN sales",
    ],
)
def test_a_view_that_needs_a_hidden_column_fails_and_never_means_something_else(db, new_user, query):
    db.execute(f"CREATE VIEW needy AS {query}; CREATE VIEW starred AS SELECT * FROM sales")
    name, link = new_user("READ (price) ON sales")
    db.execute(f"GRANT READ ON needy TO {name}; GRANT READ ON starred TO {name}")
    with fails("42S22", "NEEDY"):
        link.execute("SELECT * FROM needy")
    assert rows(link, "SELECT * FROM starred ORDER BY 1") == rows(db, "SELECT price FROM sales ORDER BY 1")


def test_describe_lists_only_what_is_granted(new_user):
    _, link = new_user("READ (price) ON sales")
    assert [name for name, *_ in rows(link, "DESCRIBE sales")] == ["PRICE"]
    with fails("42S02"):
        link.execute("DESCRIBE other")


def test_a_foreign_key_tells_nothing_of_hidden_columns(new_user):
    _, link = new_user("READ (price) ON sales")
    for column in ["cost", "nothing"]:
        with fails("42501"):
            link.execute(f"CREATE TEMPORARY TABLE mine (a INTEGER, FOREIGN KEY (a) REFERENCES sales ({column}))")


def test_a_reader_has_temporary_tables(new_user):
    _, link = new_user("READ ON PROJECT {project}")
    link.execute("CREATE LOCAL TEMPORARY TABLE mine (a INTEGER); INSERT INTO mine SELECT price FROM sales")
    assert scalar(link, "SELECT SUM(a) FROM mine") == 543
    link.execute("DROP TABLE mine")
    with fails("42501"):
        link.execute("DROP TABLE sales")


def test_a_temporary_table_gives_no_hold_on_the_table_that_it_hides(db, new_user):
    _, link = new_user("READ ON PROJECT {project}")
    link.execute("CREATE OR REPLACE LOCAL TEMPORARY TABLE sales (a INTEGER); INSERT INTO sales VALUES (1)")
    link.execute("ALTER TABLE sales RENAME TO other; DROP TABLE other; CREATE TEMPORARY TABLE sales (a INTEGER)")
    for verb in ["DROP TABLE", "TRUNCATE TABLE", "DELETE FROM"]:
        with contextlib.suppress(pyodbc.Error):
            link.execute(f'{verb} "DEFAULT".sales')
    assert (scalar(db, "SELECT COUNT(*) FROM sales"), scalar(db, "SELECT COUNT(*) FROM other")) == (4, 0)


def test_history_is_ones_own(db, new_user):
    name, link = new_user("READ ON PROJECT {project}")
    link.execute("SELECT 42").fetchall()
    assert rows(link, "SELECT user_name, sql_text FROM system.history") == [(name, "SELECT 42")]
    assert scalar(db, "SELECT COUNT(DISTINCT user_name) FROM system.history") == 2


def test_users_change_their_own_password(project, new_user):
    name, link = new_user()
    with fails("28000"):
        link.execute(f"ALTER USER {name} PASSWORD 'another' REPLACE 'not it'")
    link.execute(f"ALTER USER {name} PASSWORD 'another'")
    with fails("28000"):
        project.connect(UID=name, PWD=PASSWORD)
    project.connect(UID=name, PWD="another").close()


def test_tokens(project, db, new_user):
    name, link = new_user("READ ON PROJECT {project}")
    token = scalar(link, "CREATE TOKEN reports")
    expired = scalar(db, f"CREATE TOKEN brief FOR {name} WITH (EXPIRES_IN '1ms')")
    bearer = {"Authorization": f"Bearer {token}"}
    assert rest.query(project, "SELECT CURRENT_USER", bearer).json["results"] == [[name]]
    assert scalar(project.connect(UID=name, PWD=token), "SELECT COUNT(*) FROM system.tokens") == 2
    assert rest.query(project, "CREATE TOKEN more", bearer).sqlstate == "42501"
    assert rest.query(project, f"ALTER USER {name} PASSWORD 'taken'", bearer).sqlstate == "42501"
    for user, secret in [("ADMIN", token), (name, token[:-1] + "x"), (name, expired)]:
        assert rest.query(project, "SELECT 1", rest.basic(user, secret)).status == 401
    link.execute("DROP TOKEN reports")
    assert rest.query(project, "SELECT 1", bearer).status == 401


def test_secrets_reach_no_file_and_no_view(start_server):
    server = start_server(config={"log_level": "debug"})
    db = server.connect()
    db.execute(f"CREATE USER ann PASSWORD '{PASSWORD}'; GRANT READ ON PROJECT default TO ann")
    for sql in [f"ALTER USER ann PASWORD '{PASSWORD}'", f"CREATE USER ann PASSWORD '{PASSWORD}' '{PASSWORD}'"]:
        with fails("42000"):
            db.execute(sql)
    token = scalar(db, "CREATE TOKEN t")
    server.connect(UID="ann", PWD=PASSWORD).close()
    with fails("28000"):
        server.connect(UID=PASSWORD, PWD="ann")
    assert PASSWORD not in str(rows(db, "SELECT * FROM system.history"))
    server.stop()
    for path in filter(lambda path: path.is_file(), server.directory.rglob("*")):
        assert not any(secret.encode() in path.read_bytes() for secret in (PASSWORD, token, server.password)), path
    audit = (server.data_dir / "audit.log").read_text()
    for event in ["login of ANN", "failed login of an unknown user", "CREATE USER", "GRANT READ ON PROJECT default"]:
        assert event in audit


@pytest.mark.parametrize("by_stream", [False, True])
def test_refused_input_is_hidden_from_whoever_sees_part_of_its_table(db, new_user, import_dir, by_stream):
    if by_stream:
        with contextlib.closing(MockCluster()) as cluster:
            db.execute(
                f"CREATE STREAM s INTO sales FROM KAFKA (BROKERS '{cluster.brokers}', TOPIC 't', DEAD_LETTERS 'bad')"
            )
            db.execute("DROP STREAM s")
    else:
        for table, text in (("other", "1\n"), ("sales", "west,secret,1\n")):
            (import_dir / "in.csv").write_text(text)
            db.execute(f"COPY {table} FROM '{import_dir}/in.csv' (REJECTS bad)")
    query, expected = "SELECT COUNT(*) FROM bad", [(0 if by_stream else 1,)]
    name, link = new_user("READ ON PROJECT {project}")
    other, bystander = new_user("READ ON PROJECT {project}")
    assert rows(link, query) == expected
    db.execute(f"CREATE ROW POLICY east ON sales TO {name} USING (region = 'east')")
    db.execute(f"CREATE ROW POLICY whole ON sales TO {other} USING (TRUE)")
    with fails("42S02"):
        link.execute(query)
    assert "BAD" not in [table.table_name for table in link.cursor().tables()]
    db.execute(f"GRANT READ ON bad TO {name}")
    assert rows(link, query) == rows(bystander, query) == expected
    db.execute("DROP TABLE sales CASCADE")
    with fails("42S02"):
        bystander.execute(query)
    assert rows(db, query) == expected


def test_the_audit_log_keeps_two_files(start_server):
    server = start_server(config={"audit_log_size": "1KB"})
    server.execute(*(f"CREATE TABLE t{number} (a INTEGER)" for number in range(40)))
    older, newer = ((server.data_dir / name).read_text() for name in ("audit.log.old", "audit.log"))
    kept = [int(number) for number in re.findall(r"CREATE TABLE t(\d+)", older + newer)]
    assert kept == list(range(kept[0], 40))
    assert 1024 <= len(older) < 1300 and len(newer) < 1300
