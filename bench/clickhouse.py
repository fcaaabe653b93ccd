"""ClickHouse, in this process through chdb, as a second peer: a query's figure is that of the faster peer."""

import importlib
import shutil
import statistics
import time
from collections.abc import Sequence

from bench.datasets import Dataset
from tests.support.odbc import sql_text

# A peer that is this many times slower than the other cannot be the one to beat, so its run is cut short.
PATIENCE_FACTOR = 3


class ClickHouse:
    """Tables are MergeTree with no sort key, as the other engines' are; rollups are sorted by their keys."""

    def __init__(self, dataset: Dataset, threads: int, reload: bool) -> None:
        folder = dataset.folder / "clickhouse"
        loaded = folder / "loaded"
        if reload or not loaded.exists():
            shutil.rmtree(folder, ignore_errors=True)
        self.version = importlib.import_module("chdb").engine_version
        self.session = importlib.import_module("chdb.session").Session(str(folder))
        self.session.query(f"SET max_threads = {threads}, join_use_nulls = 1")
        self.session.query("CREATE DATABASE IF NOT EXISTS bench")
        self.session.query("USE bench")
        if not loaded.exists():
            self._load(dataset)
            loaded.touch()

    def _load(self, dataset: Dataset) -> None:
        for definition in dataset.definitions():
            self.session.query(f"{definition} ENGINE = MergeTree ORDER BY tuple()")
        form = "CSVWithNames" if dataset.has_header else "CSV"
        for file in dataset.files():
            self.session.query(f"INSERT INTO {file.stem} FROM INFILE {sql_text(file)} FORMAT {form}")
            self.session.query(f"OPTIMIZE TABLE {file.stem} FINAL")

    def build_rollup(self, name: str, definition: str) -> None:
        """As table `summary` of a database of its own."""
        keys = definition.rpartition("ORDER BY")[2]
        self.session.query(f"CREATE DATABASE IF NOT EXISTS {name}")
        self.session.query("USE bench")
        self.session.query("SET max_execution_time = 0")
        self.session.query(
            f"CREATE TABLE IF NOT EXISTS {name}.summary ENGINE = MergeTree ORDER BY ({keys}) "
            f"SETTINGS allow_nullable_key = 1 AS {definition}"
        )

    def time(
        self, database: str, statements: Sequence[str], row_counts: Sequence[int], rival_ms: float
    ) -> float | None:
        """The median milliseconds, leaving out the first run. None if it fails, is far slower, or has other rows."""
        self.session.query(f"USE {database}")
        self.session.query(f"SET max_execution_time = {1 + PATIENCE_FACTOR * rival_ms / 1000}")
        seconds = []
        for sql, row_count in zip(statements, row_counts, strict=True):
            start = time.perf_counter()
            try:
                result = self.session.query(sql, "TSV").bytes()
            except RuntimeError:
                return None
            seconds.append(time.perf_counter() - start)
            if result.count(b"\n") != row_count:
                return None
        return 1000 * statistics.median(seconds[1:])

    def rows(self, sql: str, rival_ms: float) -> list[list[str | None]]:
        """As text. Raises RuntimeError if it fails or is far slower than its rival."""
        limit = f"SETTINGS max_execution_time = {1 + PATIENCE_FACTOR * rival_ms / 1000}"
        lines = self.session.query(f"{sql} {limit}", "TSVRaw").data().splitlines()
        return [[None if cell == "\\N" else cell for cell in line.split("\t")] for line in lines]

    def close(self) -> None:
        self.session.close()
