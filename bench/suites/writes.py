"""Durable writes and key look-ups beside PostgreSQL, both through ODBC. Scale 10 is ten million keys."""

import argparse
import os
import shutil
import statistics
import subprocess
import sys
import tempfile
from collections.abc import Callable, Iterator, Sequence
from contextlib import ExitStack, contextmanager
from dataclasses import dataclass
from pathlib import Path
from random import Random
from typing import Any

import pyodbc

from bench.measure import WrongResult, seconds_of
from bench.report import Table
from tests.support.odbc import connection_string
from tests.support.server import HOST, Server, free_port
from tests.support.workloads import numbers

CREATE = "CREATE TABLE item (id BIGINT PRIMARY KEY, shop INTEGER, amount BIGINT, label VARCHAR(20))"
LOAD = "INSERT INTO item SELECT n, n % 1000, n * 7919 % 100000, 'label ' || CAST(n % 5000 AS VARCHAR) FROM {numbers}"
ON_CONFLICT = " ON CONFLICT (id) DO UPDATE SET shop = excluded.shop, amount = excluded.amount, label = excluded.label"
SCAN = "SELECT shop % 10, COUNT(*), SUM(amount) FROM item GROUP BY shop % 10 ORDER BY 1"
BATCH_ROWS, SINGLE_OPERATIONS = 1000, 3000

Row = tuple[int, int, int, str]


@dataclass
class Engine:
    cursor: Any
    upsert: str  # a template, with {values}


@contextmanager
def ashlar(folder: Path, keys: int) -> Iterator[Engine]:
    server = Server(folder / "ashlar")
    server.start()
    try:
        cursor = server.connect(Cache="off").cursor()
        cursor.execute(CREATE)
        cursor.execute(LOAD.format(numbers=f"(SELECT n FROM {numbers(keys)} ORDER BY 1)"))
        yield Engine(cursor, "UPSERT INTO item VALUES {values}")
    finally:
        server.stop()


@contextmanager
def postgresql(folder: Path, keys: int) -> Iterator[Engine]:
    """A private cluster whose buffers hold the table, and whose log is large enough to need no checkpoint."""
    programs = max(Path("/usr/lib/postgresql").glob("*/bin"), key=lambda path: float(path.parent.name), default=None)
    driver = next(Path("/usr/lib").glob("*/odbc/psqlodbcw.so"), None)
    if not programs or not driver:
        sys.exit("install Debian's postgresql and odbc-postgresql, or pass --engine ashlar")
    data, port, user = folder / "postgresql", free_port(), "postgres" if os.geteuid() == 0 else None
    data.mkdir()
    if user:
        folder.chmod(0o711)
        shutil.chown(data, user)

    def run(program: str, *arguments: object) -> None:
        command = [str(word) for word in (programs / program, "-D", data, *arguments)]
        subprocess.run(command, user=user, cwd=data, check=True, stdout=subprocess.DEVNULL)

    run("initdb", "--auth=trust", "--username=bench", "--encoding=UTF8", "--locale=C")
    settings = f"-h {HOST} -p {port} -k '' -c shared_buffers=2GB -c max_wal_size=8GB"
    run("pg_ctl", "start", "--wait", "--log", data / "server.log", "-o", settings)
    try:
        login = {"Driver": driver, "Server": HOST, "Port": port, "Database": "postgres", "UID": "bench"}
        cursor = pyodbc.connect(connection_string(login), autocommit=True).cursor()
        cursor.execute(CREATE)
        cursor.execute(LOAD.format(numbers=f"generate_series(0::BIGINT, {keys - 1}) AS n"))
        cursor.execute("VACUUM ANALYZE item")
        cursor.execute("CHECKPOINT")
        yield Engine(cursor, "INSERT INTO item VALUES {values}" + ON_CONFLICT)
    finally:
        run("pg_ctl", "stop", "--mode=immediate")


def random_rows(random: Random, keys: int, count: int) -> list[Row]:
    """With distinct keys, since PostgreSQL refuses a statement that repeats one."""
    return [
        (key, random.randrange(1000), random.randrange(100000), f"label {random.randrange(5000)}")
        for key in random.sample(range(keys), count)
    ]


def upsert_as_text(engine: Engine, batches: Sequence[Sequence[Row]]) -> float:
    statements = [engine.upsert.format(values=", ".join(map(repr, batch))) for batch in batches]
    return seconds_of(lambda: [engine.cursor.execute(statement) for statement in statements])


def upsert_as_arrays(engine: Engine, batches: Sequence[Sequence[Row]]) -> float:
    connection, sql = engine.cursor.connection, engine.upsert.format(values="(?, ?, ?, ?)")
    cursor = connection.cursor()
    cursor.fast_executemany, connection.autocommit = True, False
    elapsed = seconds_of(lambda: [(cursor.executemany(sql, batch), connection.commit()) for batch in batches])
    connection.autocommit = True
    return elapsed


def upsert_singly(engine: Engine, rows: Sequence[Row]) -> float:
    sql = engine.upsert.format(values="(?, ?, ?, ?)")
    return seconds_of(lambda: [engine.cursor.execute(sql, row) for row in rows])


def look_up(engine: Engine, rows: Sequence[Row]) -> float:
    sql = "SELECT shop, amount, label FROM item WHERE id = ?"
    return seconds_of(lambda: [engine.cursor.execute(sql, row[0]).fetchall() for row in rows])


def scan_milliseconds(engine: Engine, runs: int) -> float:
    times = [seconds_of(lambda: engine.cursor.execute(SCAN).fetchall()) for _ in range(runs + 1)]
    return 1000 * statistics.median(times[1:])


def compare(engines: Sequence[Engine], keys: int, random: Random) -> None:
    """Changes about a tenth of the rows in all."""
    table = Table("Microseconds a row", peer="PostgreSQL")

    def add(label: str, measure: Callable[[Engine, Any], float], work: Sequence[Any], rows: int) -> None:
        ours, *theirs = (1e6 * measure(engine, work) / rows for engine in engines)
        table.add(label, ours, theirs[0] if theirs else None)

    batch_count = max(keys // 20 // BATCH_ROWS, 1)
    for label, measure in (("UPSERT, 1000 rows of text", upsert_as_text), ("UPSERT, arrays of 1000", upsert_as_arrays)):
        batches = [random_rows(random, keys, BATCH_ROWS) for _ in range(batch_count)]
        add(label, measure, batches, batch_count * BATCH_ROWS)
    add("UPSERT, one row a commit", upsert_singly, random_rows(random, keys, SINGLE_OPERATIONS), SINGLE_OPERATIONS)
    add("look-up by key", look_up, random_rows(random, keys, SINGLE_OPERATIONS), SINGLE_OPERATIONS)


def run(options: argparse.Namespace) -> None:
    keys = 1000 * max(round(options.scale * 1000), 3)
    options.work.mkdir(parents=True, exist_ok=True)
    print(f"{keys} keys; seed {options.seed}")
    with ExitStack() as cleanup:
        folder = Path(cleanup.enter_context(tempfile.TemporaryDirectory(dir=options.server_dir or options.work)))
        openers = [ashlar] if options.engine == "ashlar" else [ashlar, postgresql]
        engines = [cleanup.enter_context(opener(folder, keys)) for opener in openers]
        fresh = scan_milliseconds(engines[0], options.runs)
        compare(engines, keys, Random(options.seed))
        changed = scan_milliseconds(engines[0], options.runs)
        print(
            f"\nAshlar's scan: {fresh:.1f} ms when fresh, {changed:.1f} ms after the changes ({changed / fresh:.2f}x)"
        )
        results = [[tuple(row) for row in engine.cursor.execute(SCAN)] for engine in engines]
        if results[0] != results[-1]:
            raise WrongResult(f"Ashlar and PostgreSQL differ: {results[0]} against {results[-1]}")
