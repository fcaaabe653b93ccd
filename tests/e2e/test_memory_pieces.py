"""Rows that no segment covers are indexed in memory once queries keep meeting them, and the answers stay exact."""

from concurrent.futures import ThreadPoolExecutor

import pytest

from tests.support.queries import fails, plan, rows, scalar

JOINED = "FROM f JOIN d ON f.k = d.k"
BY_NAME = f"SELECT name, SUM(x), COUNT(*) {JOINED} GROUP BY name ORDER BY name"
IN_MEMORY, FROM_TABLE = "other rows indexed in memory", "other rows from the table"


class Sales:
    """A paused model, and two appended rows."""

    def __init__(self, project):
        project.execute(
            "CREATE TABLE f (k INTEGER, x INTEGER, n INTEGER)",
            "CREATE TABLE d (k INTEGER, name VARCHAR(9))",
            "INSERT INTO d VALUES (1, 'a'), (2, 'b'), (3, 'c')",
            "INSERT INTO f VALUES (1, 10, 1), (2, 20, 2)",
            f"CREATE MODEL m {JOINED} DIMENSIONS (name) MEASURES (SUM(x), SUM(x / n)) WITH (AUTO_REFRESH FALSE)",
            "BUILD MODEL m",
            "INSERT INTO f VALUES (1, 100, 1), (3, 300, 3)",
        )
        self.db, self.plain = project.connect(Cache="off"), project.connect(Cache="off", Indexes="off")

    def ask(self, query=BY_NAME, times=1):
        """The plan, after that many exact answers."""
        wanted = rows(self.plain, query)
        for _ in range(times):
            assert rows(self.db, query) == wanted
        return plan(self.db, query)


@pytest.fixture
def sales(project):
    return Sales(project)


def test_the_third_query_indexes_the_rows_for_all_that_follow(sales):
    assert FROM_TABLE in sales.ask(times=2)
    text = sales.ask()
    assert IN_MEMORY in text
    assert "TableScan" not in text
    assert rows(sales.db, BY_NAME) == [("a", 110, 2), ("b", 20, 1), ("c", 300, 1)]
    assert IN_MEMORY in sales.ask("SELECT SUM(x) FROM f")


@pytest.mark.parametrize(
    "change",
    [
        "INSERT INTO f VALUES (2, 7, 1)",
        "DELETE FROM f WHERE x = 300",
        "UPDATE f SET x = 5 WHERE x = 100",
        "UPDATE d SET name = 'z' WHERE k = 3",
        "INSERT INTO d VALUES (3, 'again')",
        "TRUNCATE TABLE f",
        "BUILD MODEL m",
        "DROP SEGMENTS ON m",
    ],
)
def test_a_change_ends_the_piece(sales, change):
    assert IN_MEMORY in sales.ask(times=3)
    sales.db.execute(change)
    assert IN_MEMORY not in sales.ask()
    sales.ask(times=8)


def test_a_new_lookup_row_reaches_an_appended_orphan(db, project):
    project.execute(
        "CREATE TABLE f (k INTEGER, x INTEGER)",
        "CREATE TABLE d (k INTEGER NOT NULL PRIMARY KEY, name VARCHAR(9))",
        "INSERT INTO d VALUES (1, 'a')",
        "INSERT INTO f VALUES (1, 10)",
        f"CREATE MODEL m {JOINED} DIMENSIONS (name) MEASURES (SUM(x)) WITH (AUTO_REFRESH FALSE)",
        "BUILD MODEL m",
        "INSERT INTO f VALUES (2, 20)",
    )
    reader = project.connect(Cache="off")
    for expected in ([("a", 10, 1)], [("a", 10, 1), ("b", 20, 1)]):
        assert [rows(reader, BY_NAME) for _ in range(12)] == [expected] * 12
        assert IN_MEMORY in plan(reader, BY_NAME)
        db.execute("INSERT INTO d SELECT 2, 'b' WHERE NOT EXISTS (SELECT 1 FROM d WHERE k = 2)")


def test_a_query_that_needs_a_broken_proof_reads_the_table(sales):
    sales.db.execute("INSERT INTO f VALUES (9, 1000, 1)")
    assert IN_MEMORY in sales.ask(times=3)
    assert FROM_TABLE in sales.ask("SELECT SUM(x) FROM f", times=3)
    assert FROM_TABLE in sales.ask(BY_NAME.replace("JOIN", "LEFT JOIN"), times=3)


def test_uncommitted_rows_stay_with_their_transaction(sales, project):
    assert IN_MEMORY in sales.ask(times=3)
    writer = project.connect(Cache="off")
    writer.execute("BEGIN")
    for total in (431, 432):
        writer.execute("INSERT INTO f VALUES (1, 1, 1)")
        assert [scalar(writer, f"SELECT SUM(x) {JOINED}") for _ in range(8)] == [total] * 8
        assert FROM_TABLE in plan(writer, BY_NAME)
        assert IN_MEMORY in sales.ask()
    writer.execute("ROLLBACK")
    assert scalar(writer, f"SELECT SUM(x) {JOINED}") == 430


def test_an_error_belongs_to_the_queries_that_select_its_cell(sales):
    sales.db.execute("INSERT INTO f VALUES (3, 1, 0)")
    assert IN_MEMORY in sales.ask(f"SELECT SUM(x / n) {JOINED} WHERE name <> 'c'", times=4)
    with fails("22012"):
        rows(sales.db, f"SELECT SUM(x / n) {JOINED}")


def test_row_policies_hold(sales, project):
    user = f"{project.name}_reader"
    project.execute(
        f"CREATE USER {user} PASSWORD 'a long password'",
        f"GRANT READ ON PROJECT {project.name} TO {user}",
        f"CREATE ROW POLICY p ON d TO {user} USING (name = 'a')",
    )
    reader = project.connect(UID=user, PWD="a long password", Cache="off")
    assert [rows(reader, BY_NAME) for _ in range(4)] == [[("a", 110, 2)]] * 4
    assert "TableScan" not in plan(reader, BY_NAME)
    assert IN_MEMORY in sales.ask()


def test_a_commit_between_all_queries_causes_no_build(sales):
    thrice = " UNION ALL ".join(f"SELECT SUM(x) {JOINED} WHERE name = '{name}'" for name in "abc") + " ORDER BY 1"
    for _ in range(6):
        sales.db.execute("INSERT INTO f VALUES (2, 1, 1)")
        assert IN_MEMORY not in sales.ask(thrice)


def test_builds_that_serve_few_queries_become_rare(sales):
    assert IN_MEMORY in sales.ask(times=3)
    sales.db.execute("INSERT INTO f VALUES (2, 1, 1)")
    assert FROM_TABLE in sales.ask(times=4)
    assert IN_MEMORY in sales.ask(times=9)
    sales.db.execute("INSERT INTO f VALUES (2, 1, 1)")
    assert IN_MEMORY in sales.ask(times=3)


def test_readers_that_race_with_commits_each_see_one_state(sales, project):
    def read(reader):
        totals = [rows(reader, f"SELECT SUM(x) - 430, COUNT(*) - 4 {JOINED}")[0] for _ in range(300)]
        assert all(added == count for added, count in totals)
        assert totals == sorted(totals)

    with ThreadPoolExecutor() as pool:
        readers = [pool.submit(read, project.connect(Cache="off")) for _ in range(3)]
        while not all(reader.done() for reader in readers):
            sales.db.execute("INSERT INTO f VALUES (2, 1, 1)")
            sales.ask(times=10)
    for reader in readers:
        reader.result()
