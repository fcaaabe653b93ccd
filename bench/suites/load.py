"""Loading SSB into empty, durable tables, from CSV and from Parquet."""

import argparse
import importlib
import shutil
import statistics
import tempfile
import time
from collections.abc import Callable, Sequence
from contextlib import closing
from pathlib import Path
from typing import Any, NamedTuple

from bench import datasets
from bench.datasets import Dataset
from bench.engines import THREADS, connect_duckdb, size_on_disk
from bench.headlines import Target
from bench.measure import WrongResult, repeat_briefly
from bench.report import Table
from tests.support.odbc import sql_text
from tests.support.server import Server

FROM_CSV = Target("Loading SSB from CSV", 3)
FROM_PARQUET = Target("Loading SSB from Parquet", 1)
TARGETS = {"csv": FROM_CSV, "parquet": FROM_PARQUET}
CHECK = (
    "SELECT lo_shipmode, COUNT(*), SUM(lo_revenue), SUM(lo_orderkey), MAX(c_address) "
    "FROM lineorder JOIN customer ON lo_custkey = c_custkey GROUP BY lo_shipmode ORDER BY lo_shipmode"
)


class Load(NamedTuple):
    seconds: float
    bytes: int
    totals: list[tuple[Any, ...]]


Loader = Callable[[Dataset, Sequence[Path], Path], Load]


def add_arguments(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("--only", choices=list(TARGETS), help="load only this format")


def parquet_files(dataset: Dataset) -> list[Path]:
    """As DuckDB writes them by default."""
    folder, unfinished = dataset.folder / "parquet", dataset.folder / "parquet.unfinished"
    if not folder.exists():
        shutil.rmtree(unfinished, ignore_errors=True)
        unfinished.mkdir()
        with (
            tempfile.TemporaryDirectory(dir=dataset.folder) as scratch,
            connect_duckdb(Path(scratch, "db")) as connection,
        ):
            for statement in dataset.load_statements():
                connection.execute(statement)
            for file in dataset.files():
                connection.execute(f"COPY {file.stem} TO {sql_text(unfinished / f'{file.stem}.parquet')}")
        unfinished.rename(folder)
    return sorted(folder.iterdir())


def copy_all(connection: Any, dataset: Dataset, files: Sequence[Path], folder: Path) -> Load:
    for definition in dataset.definitions():
        connection.execute(definition)
    start = time.perf_counter()
    for file in files:
        options = "FORMAT parquet" if file.suffix == ".parquet" else "FORMAT csv, HEADER false, DELIMITER ','"
        connection.execute(f"COPY {file.stem} FROM {sql_text(file)} ({options})")
    seconds = time.perf_counter() - start
    connection.execute("CHECKPOINT")
    return Load(seconds, size_on_disk(folder), [tuple(row) for row in connection.execute(CHECK).fetchall()])


def load_ashlar(dataset: Dataset, files: Sequence[Path], folder: Path) -> Load:
    server = Server(folder, import_dirs=[files[0].parent])
    try:
        server.start()
        return copy_all(server.connect(), dataset, files, server.data_dir)
    finally:
        server.stop()


def load_duckdb(dataset: Dataset, files: Sequence[Path], folder: Path) -> Load:
    with connect_duckdb(folder / "tables.duckdb") as connection:
        return copy_all(connection, dataset, files, folder)


def load_clickhouse(dataset: Dataset, files: Sequence[Path], folder: Path) -> Load:
    """It syncs its files, as the others do. Its merges are not waited for."""
    with closing(importlib.import_module("chdb.session").Session(str(folder))) as session:
        session.query(f"SET max_threads = {THREADS}, max_insert_threads = {THREADS}")
        session.query("CREATE DATABASE bench")
        session.query("USE bench")
        for definition in dataset.definitions():
            session.query(f"{definition} ENGINE = MergeTree ORDER BY tuple() SETTINGS fsync_after_insert = 1")
        start = time.perf_counter()
        for file in files:
            form = "Parquet" if file.suffix == ".parquet" else "CSV"
            session.query(f"INSERT INTO {file.stem} FROM INFILE {sql_text(file)} FORMAT {form}")
        return Load(time.perf_counter() - start, size_on_disk(folder), [])


def read_into_cache(files: Sequence[Path]) -> None:
    """Otherwise the engine that goes first would pay for the disk, and the others not."""
    for path in files:
        with path.open("rb") as file:
            while file.read(1 << 20):
                pass


def median_load(load: Loader, dataset: Dataset, files: Sequence[Path], options: argparse.Namespace) -> Load:
    def load_afresh() -> Load:
        read_into_cache(files)
        with tempfile.TemporaryDirectory(dir=options.server_dir or dataset.folder) as folder:
            return load(dataset, files, Path(folder))

    loads = repeat_briefly(load_afresh, options.runs)
    return loads[0]._replace(seconds=statistics.median(load.seconds for load in loads))


def compare(form: str, dataset: Dataset, options: argparse.Namespace) -> None:
    files = dataset.files() if form == "csv" else parquet_files(dataset)
    ours = median_load(load_ashlar, dataset, files, options) if options.engine != "duckdb" else None
    theirs = median_load(load_duckdb, dataset, files, options) if options.engine != "ashlar" else None
    if ours and theirs and ours.totals != theirs.totals:
        raise WrongResult(f"Ashlar and DuckDB loaded different rows: {ours.totals} against {theirs.totals}")
    seconds, best, note = ours.seconds if ours else None, theirs.seconds if theirs else None, ""
    if best and options.clickhouse:
        other = median_load(load_clickhouse, dataset, files, options).seconds
        best, note = min(best, other), f"(DuckDB {best:.3f}, ClickHouse {other:.3f})"
    table = Table(f"From {form}", "best peer" if note else "DuckDB")
    table.add("seconds", seconds, best, note)
    table.add("MB on disk, against DuckDB", ours.bytes / 1e6 if ours else None, theirs.bytes / 1e6 if theirs else None)
    TARGETS[form].compare(seconds, best)


def run(options: argparse.Namespace) -> None:
    dataset = datasets.ssb(options)
    if options.server_dir:
        options.server_dir.mkdir(parents=True, exist_ok=True)
    for form in [options.only] if options.only else TARGETS:
        compare(form, dataset, options)
