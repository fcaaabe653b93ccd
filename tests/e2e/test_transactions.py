"""Transactions, conflicts, temporary tables and parameter arrays, between real connections."""

from concurrent.futures import ThreadPoolExecutor
from threading import Event

import pytest

from tests.support.queries import fails, rows, scalar
from tests.support.workloads import numbers


@pytest.fixture
def accounts(db):
    db.execute("CREATE TABLE account (id INTEGER PRIMARY KEY, balance BIGINT)")
    db.execute("INSERT INTO account VALUES (1, 100), (2, 100)")
    return db


@pytest.fixture
def manual(project):
    return project.connect(autocommit=False)


def total(connection):
    return scalar(connection, "SELECT SUM(balance) FROM account")


def test_writes_are_private_until_the_commit(accounts, manual):
    manual.execute("UPDATE account SET balance = 0 WHERE id = 1")
    assert (total(manual), total(accounts)) == (100, 200)
    accounts.execute("INSERT INTO account VALUES (3, 1)")
    assert (total(manual), total(accounts)) == (101, 201)
    manual.commit()
    assert total(accounts) == 101


def test_rollback_and_disconnect_undo(accounts, manual):
    manual.execute("TRUNCATE TABLE account")
    manual.rollback()
    assert total(manual) == 200
    manual.execute("DELETE FROM account")
    manual.close()
    assert total(accounts) == 200


@pytest.mark.parametrize(("ending", "expected"), [("commit", 201), ("rollback", 200)])
def test_a_transaction_ends_while_later_results_are_unread(accounts, manual, ending, expected):
    unread = manual.execute("INSERT INTO account VALUES (3, 1); SELECT 1")
    getattr(manual, ending)()
    assert (total(manual), total(accounts)) == (expected, expected)
    unread.close()


def test_a_write_behind_unread_rows_is_committed_after_an_earlier_commit(accounts, manual):
    cursor = manual.execute(f"SELECT n, RAND(), RAND() FROM {numbers(1_000_000)} t; INSERT INTO account VALUES (3, 1)")
    manual.commit()
    cursor.fetchall()
    while cursor.nextset():
        pass
    manual.commit()
    assert total(accounts) == 201


def test_a_failed_statement_leaves_the_transaction_as_it_was(accounts, manual):
    manual.execute("INSERT INTO account VALUES (3, 1)")
    with fails("23000"):
        manual.execute("UPDATE account SET id = 1")
    manual.commit()
    assert rows(accounts, "SELECT id FROM account ORDER BY id") == [(1,), (2,), (3,)]


def test_a_definition_commits(accounts, manual):
    manual.execute("INSERT INTO account VALUES (3, 1)")
    manual.execute("CREATE TABLE other (a INTEGER)")
    manual.rollback()
    assert total(accounts) == 201


@pytest.mark.parametrize(
    ("ours", "theirs"),
    [
        ("UPDATE account SET balance = 1 WHERE id = 1", "DELETE FROM account WHERE id = 1"),
        ("INSERT INTO account VALUES (3, 1)", "INSERT INTO account VALUES (3, 2)"),
        ("DELETE FROM account WHERE id = 2", "TRUNCATE TABLE account"),
        ("INSERT INTO account VALUES (3, 1)", "ALTER TABLE account ADD note VARCHAR"),
        ("INSERT INTO account VALUES (3, 1)", "DROP TABLE account"),
    ],
)
def test_the_second_to_commit_loses_everything(accounts, manual, ours, theirs):
    accounts.execute("CREATE TABLE journal (a INTEGER)")
    manual.execute("INSERT INTO journal VALUES (1)")
    manual.execute(ours)
    accounts.execute(theirs)
    with fails("40001"):
        manual.commit()
    assert scalar(manual, "SELECT COUNT(*) FROM journal") == 0


def test_a_rollback_succeeds_whatever_others_have_committed(accounts, manual):
    manual.execute("UPDATE account SET balance = 1 WHERE id = 1")
    accounts.execute("UPDATE account SET balance = 2 WHERE id = 1")
    manual.rollback()
    assert scalar(manual, "SELECT balance FROM account WHERE id = 1") == 2


def test_a_commit_that_conflicts_still_returns_to_autocommit(project, accounts):
    loser = project.connect()
    loser.execute("BEGIN")
    loser.execute("UPDATE account SET balance = 1 WHERE id = 1")
    accounts.execute("UPDATE account SET balance = 2 WHERE id = 1")
    with fails("40001"):
        loser.execute("COMMIT")
    loser.execute("UPDATE account SET balance = 3 WHERE id = 1")
    assert scalar(accounts, "SELECT balance FROM account WHERE id = 1") == 3


def test_autocommit_increments_never_conflict(project, accounts):
    def add(statement):
        connection = project.connect()
        for _ in range(100):
            connection.execute(statement)

    statements = [
        "UPDATE account SET balance = balance + 1 WHERE id = 1",
        "UPSERT INTO account VALUES (1, 0) ON DUPLICATE KEY UPDATE balance = balance + 1",
    ]
    with ThreadPoolExecutor(4) as pool:
        list(pool.map(add, statements * 2))
    assert total(accounts) == 600


def test_readers_never_see_part_of_a_commit(project, db):
    db.execute("CREATE TABLE a (id INTEGER PRIMARY KEY, n BIGINT)")
    db.execute("CREATE TABLE b (n BIGINT)")
    db.execute("INSERT INTO a VALUES (0, 0), (1, 0), (2, 0)")
    finished = Event()

    def transfer(account):
        connection = project.connect(autocommit=False)
        for amount in range(150):
            connection.execute("UPDATE a SET n = n - ? WHERE id = ?", amount, account)
            connection.execute("INSERT INTO b VALUES (?)", amount)
            connection.commit()

    def compact():
        while not finished.wait(0.01):
            project.execute("COMPACT TABLE a", "COMPACT TABLE b")

    with ThreadPoolExecutor(4) as pool:
        compactor, writers = pool.submit(compact), [pool.submit(transfer, account) for account in range(3)]
        try:
            while not all(writer.done() for writer in writers):
                assert rows(db, "SELECT SUM(n) + (SELECT COALESCE(SUM(n), 0) FROM b), COUNT(*) FROM a") == [(0, 3)]
        finally:
            finished.set()
        for task in (compactor, *writers):
            task.result()
    assert scalar(db, "SELECT COUNT(*) FROM b") == 450


def test_temporary_tables_are_private(project, accounts):
    own = project.connect(autocommit=False)
    own.execute("CREATE LOCAL TEMPORARY TABLE account (balance BIGINT)")
    own.execute("CREATE TEMPORARY TABLE scratch (a INTEGER) ON COMMIT DELETE ROWS")
    own.execute("INSERT INTO account VALUES (1)")
    own.execute("INSERT INTO scratch VALUES (1)")
    own.commit()
    own.execute("INSERT INTO account VALUES (2)")
    assert (total(own), total(accounts)) == (3, 200)
    own.rollback()
    assert (total(own), scalar(own, "SELECT COUNT(*) FROM scratch")) == (1, 0)
    with fails("42S02"):
        rows(accounts, "SELECT * FROM scratch")
    with fails("0A000", "temporary"):
        own.execute("CREATE VIEW v AS SELECT * FROM scratch")
    own.execute("DROP TABLE account")
    assert total(own) == 200


def test_parameter_arrays_are_one_statement(accounts):
    cursor = accounts.cursor()
    cursor.fast_executemany = True
    cursor.executemany("UPSERT INTO account VALUES (?, ?)", [(key % 3000, key) for key in range(5000)])
    assert rows(accounts, "SELECT COUNT(*), SUM(balance) FROM account") == [(3000, sum(range(2000, 5000)))]
    cursor.executemany("DELETE FROM account WHERE id = ?", [(key,) for key in range(2, 3000)])
    cursor.executemany("UPDATE account SET balance = balance * ? WHERE id = ?", [(0, 0), (2, 1), (3, 1)])
    with fails("23000", "row 3"):
        cursor.executemany("INSERT INTO account VALUES (?, ? + 1)", [(7, 0), (8, 0), (1, 0)])
    assert rows(accounts, "SELECT * FROM account ORDER BY id") == [(0, 0), (1, 3001 * 6)]
