"""PostgreSQL, MariaDB and SQLite with one table loaded, in a folder of their own and on loopback."""

import csv
import os
import sqlite3
import subprocess
import time
from collections.abc import Iterator, Sequence
from contextlib import closing, contextmanager
from pathlib import Path

import pyodbc

from tests.support.odbc import sql_text
from tests.support.server import HOST, PATIENCE_SECONDS, free_port

PACKAGES = ["libsqliteodbc", "mariadb-server-core", "odbc-mariadb", "odbc-postgresql", "postgresql"]
SERVER_USER = "nobody" if os.geteuid() == 0 else None  # neither server runs as root


def driver(file: str) -> str:
    return f"Driver={next(Path('/usr/lib').glob(f'*/odbc/{file}'))}"


def connect_when_ready(connection_string: str) -> pyodbc.Connection:
    deadline = time.monotonic() + PATIENCE_SECONDS
    while True:
        try:
            return pyodbc.connect(connection_string, autocommit=True)
        except pyodbc.Error:
            if time.monotonic() > deadline:
                raise
            time.sleep(0.2)


@contextmanager
def serve(
    folder: Path, create: Sequence[str], run: Sequence[str], connection_string: str, statements: Sequence[str]
) -> Iterator[None]:
    subprocess.run(create, user=SERVER_USER, cwd=folder, capture_output=True, check=True)
    with subprocess.Popen(
        run, user=SERVER_USER, cwd=folder, stdout=subprocess.DEVNULL, stderr=subprocess.DEVNULL
    ) as process:
        try:
            with closing(connect_when_ready(connection_string)) as connection:
                for statement in statements:
                    connection.execute(statement)
            yield
        finally:
            process.terminate()


# Each peer gives connection strings with the settings that are worth trying.


@contextmanager
def psqlodbc(folder: Path, create_table: str, rows: Path) -> Iterator[list[str]]:
    programs, data, port = max(Path("/usr/lib/postgresql").glob("*/bin")), f"{folder}/postgres", free_port()
    base = f"{driver('psqlodbcw.so')};Server={HOST};Port={port};Database=postgres;UID=bench;UpdatableCursors=0;LFConversion=0"
    create = [f"{programs}/initdb", "--no-sync", "--auth=trust", "--username=bench", "--encoding=UTF8", data]
    run = [
        f"{programs}/postgres",
        "-D",
        data,
        "-h",
        HOST,
        "-p",
        str(port),
        "-k",
        data,
        "-F",
        "-c",
        "shared_buffers=1GB",
    ]
    with serve(
        folder, create, run, base, [create_table, f"COPY lineorder FROM {sql_text(rows)} (FORMAT csv)", "VACUUM FREEZE"]
    ):
        yield [base, f"{base};UseDeclareFetch=1;Fetch=10000"]


@contextmanager
def mariadb(folder: Path, create_table: str, rows: Path) -> Iterator[list[str]]:
    common, port = ["--no-defaults", f"--datadir={folder}/mariadb"], free_port()
    base = f"{driver('libmaodbc.so')};Server={HOST};Port={port};UID=bench"
    run = [
        "/usr/sbin/mariadbd",
        *common,
        f"--bind-address={HOST}",
        f"--port={port}",
        f"--socket={folder}/socket",
        "--skip-grant-tables",
    ]
    load = f"LOAD DATA INFILE {sql_text(rows)} INTO TABLE lineorder FIELDS TERMINATED BY ','"
    with serve(
        folder,
        ["mkdir", f"{folder}/mariadb"],
        run,
        base,
        ["CREATE DATABASE bench", "USE bench", f"{create_table} ENGINE = MyISAM", load],
    ):
        yield [f"{base};Database=bench", f"{base};Database=bench;FORWARDONLY=1;STREAMRS=1"]


@contextmanager
def sqlite(folder: Path, create_table: str, rows: Path) -> Iterator[list[str]]:
    with closing(sqlite3.connect(folder / "sqlite")) as database, rows.open() as file:
        database.execute(create_table)
        database.executemany(
            f"INSERT INTO lineorder VALUES ({', '.join('?' * len(create_table.split(',')))})", csv.reader(file)
        )
        database.commit()
    yield [f"{driver('libsqlite3odbc.so')};Database={folder}/sqlite;StepAPI={step}" for step in (0, 1)]


PEERS = {"psqlODBC": psqlodbc, "MariaDB": mariadb, "SQLite": sqlite}
