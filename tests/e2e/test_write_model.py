"""Random writes, transactions, ALTERs, compactions and restarts, compared with SQLite after every step.

ASHLAR_MODEL_SEEDS sets the number of seeds.
"""

import os
import sqlite3
from collections import Counter
from random import Random

import pyodbc
import pytest

from tests.support.queries import rows

STEPS = 400
KEYS = 300
BULK_FIRST_KEY = 1000


class Model:
    def __init__(self, server, seed):
        self.server, self.random = server, Random(seed)
        self.db = server.connect()
        self.reference = sqlite3.connect(":memory:", isolation_level=None)
        self.columns = {"keyed": ["a", "b"], "heap": ["a", "b"]}
        self.last_column = 0
        self.both("CREATE TABLE keyed (k BIGINT NOT NULL PRIMARY KEY, s VARCHAR, a BIGINT, b BIGINT DEFAULT 5)")
        self.both("CREATE TABLE heap (k BIGINT NOT NULL, s VARCHAR, a BIGINT, b BIGINT DEFAULT 5)")
        self.both("CREATE TABLE numbers (n BIGINT)")
        self.both("INSERT INTO numbers VALUES " + ", ".join(f"({n})" for n in range(150)))

    def both(self, sql, reference_sql=None):
        try:
            expected = self.reference.execute(reference_sql or sql).rowcount
        except sqlite3.IntegrityError:
            expected = "23000"
        try:
            actual = self.db.execute(sql).rowcount
        except pyodbc.IntegrityError as error:
            actual = error.args[0]
        assert actual == expected or (expected == -1 and actual != "23000"), sql

    def define(self, sql):
        if self.reference.in_transaction:
            self.reference.execute("COMMIT")
        self.both(sql)
        self.db.execute("COMMIT")

    def value(self, column):
        if self.random.random() < (0.002 if column == "k" else 0.15):
            return "NULL"
        number = self.random.randrange(KEYS)
        return f"'text {number % 20}'" if column == "s" else str(number)

    def condition(self, table):
        column, number = self.random.choice(["k", "k", *self.columns[table]]), self.random.randrange(KEYS)
        return self.random.choice(
            [
                f"{column} = {number}",
                f"{column} BETWEEN {number} AND {number + 9}",
                f"{column} % 23 = {number % 23}",
                f"k IN ({number}, {number + 7}, {BULK_FIRST_KEY + number})",
                f"s = {self.value('s')}",
                f"{column} IS NULL AND k < {number}",
            ]
        )

    def values(self, table):
        others = [column for column in ["s", *self.columns[table]] if self.random.random() < 0.7] or ["s"]
        tuples = [", ".join(map(self.value, ["k", *others])) for _ in range(self.random.choice([1, 1, 1, 3, 30]))]
        return others, f"INTO {table} (k, {', '.join(others)}) VALUES ({'), ('.join(tuples)})"

    def upsert_rows(self, others, source):
        updates = ", ".join(f"{column} = excluded.{column}" for column in others)
        self.both(f"UPSERT {source}", f"INSERT {source} ON CONFLICT DO UPDATE SET {updates}")

    def insert(self, table):
        self.both("INSERT " + self.values(table)[1])

    def upsert(self, _):
        self.upsert_rows(*self.values("keyed"))

    def upsert_unless_present(self, _):
        source = self.values("keyed")[1]
        self.both(f"UPSERT {source} ON DUPLICATE KEY IGNORE", f"INSERT {source} ON CONFLICT DO NOTHING")

    def upsert_or_count(self, _):
        source, column = self.values("keyed")[1], self.random.choice(self.columns["keyed"])
        update = f"{column} = {column} + 1"
        self.both(
            f"UPSERT {source} ON DUPLICATE KEY UPDATE {update}", f"INSERT {source} ON CONFLICT DO UPDATE SET {update}"
        )

    def upsert_in_bulk(self, _):
        """Enough rows, and random enough, to make a part file."""
        column, key = self.columns["keyed"][0], f"x.n * 150 + y.n + {BULK_FIRST_KEY + self.random.randrange(9000)}"
        value = f"({key}) * ({key}) * 2654435761 % 35184372088777"
        self.upsert_rows(
            [column], f"INTO keyed (k, {column}) SELECT {key}, {value} FROM numbers x, numbers y WHERE 1 = 1"
        )

    def copy_rows(self, _):
        self.both(f"INSERT INTO heap (k, s) SELECT k, s FROM keyed WHERE {self.condition('keyed')}")

    def update(self, table):
        column = self.random.choice(self.columns[table])
        self.both(f"UPDATE {table} SET {column} = k + 1, s = {self.value('s')} WHERE {self.condition(table)}")

    def move_key(self, table):
        self.both(f"UPDATE {table} SET k = {self.value('k')} WHERE k = {self.value('k')}")

    def delete(self, table):
        self.both(f"DELETE FROM {table} WHERE {self.condition(table)}")

    def truncate(self, table):
        self.db.execute(f"TRUNCATE TABLE {table}")
        self.reference.execute(f"DELETE FROM {table}")

    def alter(self, table):
        columns, self.last_column = self.columns[table], self.last_column + 1
        old, new = self.random.choice(columns), f"c{self.last_column}"
        if len(columns) > 2 and self.random.random() < 0.6:
            self.define(f"ALTER TABLE {table} DROP COLUMN {old}")
            columns.remove(old)
        elif self.random.random() < 0.3:
            self.define(f"ALTER TABLE {table} RENAME COLUMN {old} TO {new}")
            columns[columns.index(old)] = new
        else:
            self.define(f"ALTER TABLE {table} ADD COLUMN {new} BIGINT DEFAULT {self.value(new)}")
            columns.append(new)

    def begin_or_end(self, _):
        self.both(self.random.choice(["COMMIT", "ROLLBACK"]) if self.reference.in_transaction else "BEGIN")

    def tidy(self, table):
        self.server.execute(self.random.choice([f"COMPACT TABLE {table}", "CHECKPOINT"]))

    def restart(self, _):
        self.server.restart(kill=self.random.random() < 0.7)
        self.db = self.server.connect()
        if self.reference.in_transaction:
            self.reference.execute("ROLLBACK")

    def step(self):
        weights = {
            self.insert: 20,
            self.upsert: 25,
            self.upsert_unless_present: 4,
            self.upsert_or_count: 4,
            self.upsert_in_bulk: 1,
            self.copy_rows: 2,
            self.update: 10,
            self.move_key: 4,
            self.delete: 10,
            self.truncate: 1,
            self.alter: 2,
            self.begin_or_end: 6,
            self.tidy: 4,
            self.restart: 1,
        }
        [action] = self.random.choices(list(weights), list(weights.values()))
        action(self.random.choice(["keyed", "heap"]))

    def compare(self):
        for table, columns in self.columns.items():
            sums = ", ".join(f"SUM({column}), COUNT({column})" for column in ["k", *columns])
            for sql in (f"SELECT * FROM {table} WHERE k < {BULK_FIRST_KEY}", f"SELECT {sums}, COUNT(s) FROM {table}"):
                assert Counter(rows(self.db, sql)) == Counter(self.reference.execute(sql)), sql


@pytest.mark.parametrize("seed", range(int(os.environ.get("ASHLAR_MODEL_SEEDS", "1"))))
def test_agrees_with_sqlite(start_server, seed):
    model = Model(start_server(), seed)
    for _ in range(STEPS):
        model.step()
        model.compare()
