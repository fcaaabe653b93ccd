"""Ashlar and DuckDB with a dataset loaded, and what loading and indexing cost in each."""

import argparse
import json
import os
import shutil
import time
from collections.abc import Callable, Iterator, Sequence
from contextlib import ExitStack, contextmanager, suppress
from dataclasses import dataclass
from pathlib import Path
from typing import Any, NamedTuple

import duckdb
import pyodbc

from bench.clickhouse import ClickHouse
from bench.datasets import Dataset
from tests.support.odbc import sql_text
from tests.support.server import Project, Server

THREADS = len(os.sched_getaffinity(0))


class Cost(NamedTuple):
    seconds: float
    bytes: int


def size_on_disk(folder: Path) -> int:
    total = 0
    for path in folder.rglob("*"):
        with suppress(FileNotFoundError):  # a live server removes files
            total += path.stat().st_size if path.is_file() else 0
    return total


class Ledger:
    """The slow steps already done in one database, so that each is done once and its cost is remembered."""

    def __init__(self, path: Path, data_folder: Path | None) -> None:
        self.path, self.data_folder = path, data_folder
        saved = json.loads(path.read_text()) if path.exists() else {}
        self.costs = {step: Cost(*cost) for step, cost in saved.items()}

    def once(self, step: str, work: Callable[[], None]) -> Cost:
        if step not in self.costs:
            size, start = self._size(), time.perf_counter()
            work()
            self.costs[step] = Cost(time.perf_counter() - start, self._size() - size)
            self.path.write_text(json.dumps(self.costs))
        return self.costs[step]

    def keep_only(self, step: str) -> None:
        self.costs = {step: self.costs[step]}
        self.path.write_text(json.dumps(self.costs))

    @contextmanager
    def set_aside(self) -> Iterator[None]:
        """Around a change to the data that the block undoes. If it is cut short, the next run loads again."""
        self.path.unlink()
        yield
        self.path.write_text(json.dumps(self.costs))

    def clear(self) -> None:
        self.costs.clear()
        self.path.unlink(missing_ok=True)

    def _size(self) -> int:
        return size_on_disk(self.data_folder) if self.data_folder else 0


def connect_duckdb(path: Path, read_only: bool = False) -> Any:
    connection = duckdb.connect(path, read_only=read_only, config={"threads": THREADS})
    connection.execute("SET enable_progress_bar = false")
    return connection


class DuckDB:
    """In this process. Readers open the files read-only, so several runs can share them."""

    def __init__(self, dataset: Dataset, reload: bool) -> None:
        self.folder = dataset.folder / "duckdb"
        self.ledger = Ledger(self.folder / "ledger.json", self.folder)
        if reload or "load" not in self.ledger.costs:
            self.ledger.clear()
            shutil.rmtree(self.folder, ignore_errors=True)
            self.folder.mkdir()
        self.load_cost = self.ledger.once("load", lambda: self._write("tables", dataset.load_statements()))

    def connect(self, database: str = "tables") -> Any:
        """`tables`, or the name of a rollup."""
        return connect_duckdb(self.folder / f"{database}.duckdb", read_only=True)

    def build_rollup(self, name: str, definition: str) -> Cost:
        """Stores the query's result as table `summary` of a database of its own."""
        statements = [
            f"ATTACH {sql_text(self.folder / 'tables.duckdb')} AS source (READ_ONLY)",
            "USE source",
            f'CREATE OR REPLACE TABLE "{name}".summary AS {definition}',
        ]
        return self.ledger.once(name, lambda: self._write(name, statements))

    def _write(self, database: str, statements: Sequence[str]) -> None:
        with connect_duckdb(self.folder / f"{database}.duckdb") as connection:
            for statement in statements:
                connection.execute(statement)


class Ashlar:
    """A project that holds the dataset, through ODBC with the result cache off."""

    def __init__(self, server: Project, dataset: Dataset, ledger: Ledger, reload: bool) -> None:
        self.server, self.ledger = server, ledger  # a Server, unless --port was given
        self.project = Project(server.port, server.password, f"bench_{dataset.label}")
        if reload or "load" not in ledger.costs or not self._exists():
            ledger.clear()
            if self._exists():
                server.execute(f"DROP PROJECT {self.project.name}")
            server.create_project(self.project.name)
        self.load_cost = ledger.once("load", lambda: self.project.execute(*dataset.load_statements()))

    def connect(self, indexes: bool = False) -> Any:
        return self.project.connect(Cache="off", Indexes="on" if indexes else "off")

    def accelerate(self, name: str, sql: str) -> Cost:
        return self.ledger.once(name, lambda: self.project.execute(f"ACCELERATE {sql}"))

    def _exists(self) -> bool:
        try:
            self.project.execute("SELECT 1")
        except pyodbc.Error:
            return False
        return True


@contextmanager
def open_ashlar(dataset: Dataset, options: argparse.Namespace) -> Iterator[Ashlar]:
    if options.port:
        ledger = Ledger(dataset.folder / f"ledger-{options.port}.json", None)
        yield Ashlar(Project(options.port, os.environ["ASHLAR_PASSWORD"]), dataset, ledger, options.reload)
        return
    folder = options.server_dir / dataset.label if options.server_dir else dataset.folder / "ashlar"
    config = {"query_memory": options.query_memory} if options.query_memory else {}
    server = Server(folder, import_dirs=[dataset.csv_folder], config=config)
    if options.reload:
        shutil.rmtree(server.data_dir, ignore_errors=True)
    try:
        server.start()
        yield Ashlar(server, dataset, Ledger(folder / "ledger.json", server.data_dir), options.reload)
    finally:
        server.stop()


@dataclass
class Engines:
    """An engine that --engine leaves out is None."""

    ashlar: Ashlar | None
    duckdb: DuckDB | None
    clickhouse: ClickHouse | None = None


@contextmanager
def open_engines(dataset: Dataset, options: argparse.Namespace) -> Iterator[Engines]:
    print(f"{dataset.name} at scale {dataset.scale:g}", end="; ")
    print(f"DuckDB {duckdb.__version__}; {THREADS} threads; seed {options.seed}")
    with ExitStack() as cleanup:
        clickhouse = ClickHouse(dataset, THREADS, options.reload) if options.clickhouse else None
        if clickhouse:
            cleanup.callback(clickhouse.close)
            print(f"ClickHouse {clickhouse.version}")
        yield Engines(
            cleanup.enter_context(open_ashlar(dataset, options)) if options.engine != "duckdb" else None,
            DuckDB(dataset, options.reload) if options.engine != "ashlar" else None,
            clickhouse,
        )
