"""No acknowledged write is lost, and no unfinished one shows in part, whatever happens to the process or the disk."""

import itertools
import os
import sqlite3
import time
from concurrent.futures import ThreadPoolExecutor
from contextlib import suppress
from random import Random
from threading import Barrier

import pyodbc
import pytest

from tests.faults.disk import FaultyServer
from tests.support.queries import rows
from tests.support.server import ServerError

KILL_ROUNDS = int(os.environ.get("ASHLAR_KILL_ROUNDS", "520"))
NUMBERS = "INSERT INTO n VALUES " + ", ".join(f"({n})" for n in range(160))
# 25,600 of these are too many, and too random, for a part on the heap.
NOISE = "(x.n * 160 + y.n) * (x.n * 77 + y.n) * 2654435761 % 35184372088777"

WORKLOAD = [
    ["CREATE TABLE n (n BIGINT)"],
    [NUMBERS],
    ["CREATE TABLE t (k BIGINT PRIMARY KEY, v BIGINT)"],
    [f"INSERT INTO t (k, v) SELECT x.n * 160 + y.n, {NOISE} FROM n x, n y"],
    ["BEGIN", "UPDATE t SET v = 1 WHERE k < 10", "DELETE FROM n WHERE n = 7", "COMMIT"],
    ["CHECKPOINT"],
    ["ALTER TABLE t ADD COLUMN w BIGINT DEFAULT 3"],
    *([f"INSERT INTO t (k, v) VALUES ({-key}, {key})"] for key in range(1, 12)),
    ["DELETE FROM t WHERE k % 10 = 3"],
    ["COMPACT TABLE t"],
    [f"CREATE TABLE u AS SELECT {NOISE} AS v FROM n x, n y"],
    ["CHECKPOINT"],
    ["DROP TABLE u"],
    ["UPDATE t SET v = v + 1 WHERE k = 5"],
]


@pytest.fixture
def faulty(tmp_path):
    server = FaultyServer(tmp_path)
    yield server
    server.kill()


def contents(connection):
    found = {}
    for table in "ntu":
        try:
            columns = [column[0] for column in connection.execute(f"SELECT * FROM {table} LIMIT 0").description]
        except (pyodbc.ProgrammingError, sqlite3.OperationalError):
            continue
        found[table] = rows(connection, f"SELECT COUNT(*), SUM({'), SUM('.join(columns)}) FROM {table}")
    return found


def after(reference, statements):
    """A copy of the reference that has run the statements, as far as it can."""
    copy = sqlite3.connect(":memory:", isolation_level=None)
    reference.backup(copy)
    with suppress(sqlite3.OperationalError):
        for statement in statements:
            copy.execute(statement)
    copy.rollback()
    return copy


def attempt(db, statements):
    try:
        for statement in statements:
            db.execute(statement)
    except pyodbc.Error:
        with suppress(pyodbc.Error):
            db.execute("ROLLBACK")
        return False
    return True


def run_workload(server, kind):
    """Returns the states that the data may be found in. A failed commit may be there whole, unless one came after."""
    reference = sqlite3.connect(":memory:", isolation_level=None)
    try:
        server.start()
        db = server.connect()
    except (ServerError, pyodbc.Error):
        assert server.fault_fired
        return [{}]
    doubtful = []
    for statements in WORKLOAD:
        if attempt(db, statements):
            reference, doubtful = after(reference, statements), []
            continue
        assert server.fault_fired, statements
        doubtful.append(contents(after(reference, statements)))
        if kind == "cut":
            break
        assert contents(db) == contents(reference), statements
        if kind == "full":
            break
    return [contents(reference), *doubtful]


@pytest.mark.parametrize("kind", ["error", "full", "cut"])
def test_each_call_fails_in_turn(faulty, kind):
    for call in itertools.count(1):
        faulty.erase()
        faulty.set_fault(kind, call)
        allowed = run_workload(faulty, kind)
        faulty.kill()
        fired = faulty.fault_fired
        faulty.set_fault()
        if kind == "cut":
            faulty.cut_power()
        faulty.start()
        found = contents(faulty.connect())
        assert found in allowed, f"call {call}"
        faulty.execute("CREATE TABLE still_writable (a INTEGER)")
        faulty.cut_power()
        faulty.start()
        assert contents(faulty.connect()) == found, f"call {call}"
        faulty.kill()
        if not fired:
            break
    print(f"\n{kind}: {call - 1} calls")
    assert call > 2 * len(WORKLOAD)


@pytest.mark.parametrize("call", range(60, 300, 21))
def test_a_failed_group_takes_all_its_commits_and_no_others(faulty, call):
    def count(writer):
        db, increment = faulty.connect(), f"UPDATE counters SET n = n + 1 WHERE writer = {writer}"
        db.execute(f"INSERT INTO counters VALUES ({writer}, 0)")
        ready.wait()
        return sum(attempt(db, [increment]) for _ in range(200))

    faulty.set_fault("error", call)
    faulty.start()
    faulty.execute("CREATE TABLE counters (writer INTEGER PRIMARY KEY, n BIGINT)")
    ready = Barrier(4)
    with ThreadPoolExecutor(4) as pool:
        acknowledged = list(enumerate(pool.map(count, range(4))))
    assert faulty.fault_fired
    assert rows(faulty.connect(), "SELECT * FROM counters ORDER BY writer") == acknowledged
    faulty.set_fault()
    faulty.cut_power()
    faulty.start()
    assert rows(faulty.connect(), "SELECT * FROM counters ORDER BY writer") == acknowledged


class Writer:
    """Commits numbered batches, each of which replaces the one before it and adds a line to a journal."""

    def __init__(self, number):
        self.number, self.acknowledged = number, 0

    @staticmethod
    def batch_rows(batch):
        return 160 * 160 if batch % 8 == 0 else 160

    def write(self, server):
        db = server.connect(autocommit=False)
        for batch in itertools.count(self.acknowledged + 1):
            db.execute("DELETE FROM batches WHERE writer = ?", self.number)
            db.execute(
                f"INSERT INTO batches SELECT {self.number}, x.n * 160 + y.n, {batch}, {NOISE} "
                f"FROM n x, n y WHERE x.n < {self.batch_rows(batch) // 160}"
            )
            db.execute("INSERT INTO journal VALUES (?, ?)", self.number, batch)
            db.commit()
            self.acknowledged = batch

    def check(self, db):
        [(count, last)] = rows(
            db, "SELECT COUNT(*), COALESCE(MAX(batch), 0) FROM journal WHERE writer = ?", self.number
        )
        assert count == last
        assert last in (self.acknowledged, self.acknowledged + 1)
        stored = rows(db, "SELECT batch, COUNT(noise) FROM batches WHERE writer = ? GROUP BY batch", self.number)
        assert stored == [(last, self.batch_rows(last))][:last]
        self.acknowledged = last


def tidy(server, random):
    db = server.connect()
    while True:
        time.sleep(random.uniform(0, 0.1))
        db.execute(random.choice(["CHECKPOINT", "COMPACT TABLE batches", "COMPACT TABLE journal"]))


def test_kills_at_random_moments(faulty):
    random, writers = Random(1), [Writer(0), Writer(1)]
    faulty.start()
    faulty.execute(
        "CREATE TABLE n (n BIGINT)",
        NUMBERS,
        "CREATE TABLE batches (writer INTEGER, k BIGINT, batch BIGINT, noise BIGINT, PRIMARY KEY (writer, k))",
        "CREATE TABLE journal (writer INTEGER, batch BIGINT)",
    )
    for _ in range(KILL_ROUNDS):
        with ThreadPoolExecutor(3) as pool:
            tasks = [pool.submit(writer.write, faulty) for writer in writers]
            tasks.append(pool.submit(tidy, faulty, Random(random.random())))
            time.sleep(random.uniform(0, 0.15))
            faulty.kill()
        assert all(task.exception().args[0].startswith("08") for task in tasks), [task.exception() for task in tasks]
        if random.random() < 0.5:
            faulty.cut_power()
        faulty.start()
        for writer in writers:
            writer.check(faulty.connect())
    print(f"\n{KILL_ROUNDS} kills, {sum(writer.acknowledged for writer in writers)} commits")
    assert all(writer.acknowledged > KILL_ROUNDS / 10 for writer in writers)
