"""Every family of functions, operators and statements, on a thousand rows and on a million a unit of scale."""

import argparse
import statistics
import tempfile
import time
from collections.abc import Callable, Iterator, Sequence
from contextlib import ExitStack, closing, contextmanager
from functools import partial
from itertools import groupby
from pathlib import Path
from typing import Any

import duckdb

from bench import datasets
from bench.clickhouse import ClickHouse
from bench.engines import THREADS, DuckDB, Engines, open_engines
from bench.headlines import Target
from bench.json_clients import Avatica, Rest, typed_like
from bench.measure import Rows, WrongResult, difference
from bench.report import Table
from bench.width_cases import ROWS_PER_SCALE, Case, read_cases, read_writes, time_briefly
from tests.support.odbc import sql_text

FEW_ROWS = Target("Width, 1,000 rows", 1, worst=0.5)
MANY_ROWS = Target("Width, a million rows a unit of scale", 1, worst=0.5)

FEW_ROWS_SCALE = 0.001
PROTOCOLS: dict[str, type[Avatica | Rest]] = {"Avatica": Avatica, "REST": Rest}

Runner = Callable[[str], Rows]


def runner_of(connection: Any) -> Runner:
    def run_statement(sql: str) -> Rows:
        cursor = connection.execute(sql)
        return list(cursor.fetchall()) if cursor.description else []

    return run_statement


@contextmanager
def writable(peer: DuckDB) -> Iterator[Any]:
    """A new database on disk that also sees the loaded tables."""
    with (
        tempfile.TemporaryDirectory(dir=peer.folder.parent) as folder,
        duckdb.connect(Path(folder) / "scratch.duckdb", config={"threads": THREADS}) as connection,
    ):
        connection.execute(f"ATTACH {sql_text(peer.folder / 'tables.duckdb')} AS source (READ_ONLY)")
        connection.execute("SET search_path = 'scratch,source'; SET enable_progress_bar = false")
        yield connection


def check(case: Case, ours: Rows, theirs: Rows, other: str) -> None:
    if problem := difference(ours, theirs, None):
        raise WrongResult(f"{case.name}: ODBC and {other} differ: {problem}\n{case.ours}")


def time_clickhouse(clickhouse: ClickHouse, case: Case, expected: Rows, rival_ms: float, runs: int) -> float | None:
    """None unless it takes the SQL and gives DuckDB's answer."""
    try:
        milliseconds, rows = time_briefly(partial(clickhouse.rows, case.theirs, rival_ms), runs)
        return None if difference(typed_like(rows, expected), expected, None) else milliseconds
    except (RuntimeError, ValueError):
        return None


class Comparison:
    """Times cases through each protocol and on the peers, and keeps each family's ratios."""

    def __init__(self, engines: Engines, runs: int, cleanup: ExitStack) -> None:
        self.runs, self.clickhouse = runs, engines.clickhouse
        self.table = Table("ms", "best peer" if engines.clickhouse else "DuckDB")
        self.ratios: dict[str, float] = {}
        self.odbc: Runner | None = None
        self.protocols: dict[str, Runner] = {}
        self.duckdb = runner_of(cleanup.enter_context(writable(engines.duckdb))) if engines.duckdb else None
        if engines.ashlar:
            self.odbc = runner_of(cleanup.enter_context(closing(engines.ashlar.connect())).cursor())
            for name, client in PROTOCOLS.items():
                self.protocols[name] = cleanup.enter_context(closing(client(engines.ashlar.project))).rows
        self.overheads: dict[str, list[float]] = {name: [] for name in self.protocols}

    def add_query(self, case: Case) -> None:
        ours, theirs, notes = None, None, []
        if self.odbc:
            ours, our_rows = time_briefly(partial(self.odbc, case.ours), self.runs)
            for name, protocol in self.protocols.items():
                milliseconds, rows = time_briefly(partial(protocol, case.ours), self.runs)
                check(case, our_rows, typed_like(rows, our_rows), name)
                self.overheads[name].append(milliseconds / ours)
                notes.append(f"{name} {milliseconds:.3f}")
        if self.duckdb:
            theirs, their_rows = time_briefly(partial(self.duckdb, case.theirs), self.runs)
            if self.odbc:
                check(case, our_rows, their_rows, "DuckDB")
            if self.clickhouse and (other := time_clickhouse(self.clickhouse, case, their_rows, theirs, self.runs)):
                notes.append(f"DuckDB {theirs:.3f}, ClickHouse {other:.3f}")
                theirs = min(theirs, other)
        self._add(case, ours, theirs, ", ".join(notes))

    def add_write(self, case: Case, summary: str) -> None:
        """Runs it once, since it changes the table, and compares the summary afterwards."""
        times, results = [], []
        for runner, sql in ((self.odbc, case.ours), (self.duckdb, case.theirs)):
            start = time.perf_counter()
            if runner:
                runner(sql)
            times.append(1000 * (time.perf_counter() - start) if runner else None)
            results += [runner(summary)] if runner else []
        check(case, results[0], results[-1], "DuckDB")
        self._add(case, times[0], times[1])

    def summarise(self, target: Target) -> None:
        self.table.add_geometric_mean(target)
        for name, overheads in self.overheads.items():
            if overheads:
                print(f"{name} takes {statistics.geometric_mean(overheads):.2f} times as long as ODBC")
        for family, members in groupby(self.ratios.items(), key=lambda item: item[0].partition(".")[0]):
            ratios = dict(members)
            worst = min(ratios, key=ratios.__getitem__)
            print(f"{family:<16}{statistics.geometric_mean(ratios.values()):6.2f}x; worst {ratios[worst]:.2f}x {worst}")

    def _add(self, case: Case, ours: float | None, theirs: float | None, note: str = "") -> None:
        self.table.add(case.name, ours, theirs, note)
        if ours and theirs:
            self.ratios[case.name] = theirs / ours


def compare_at(scale: float, target: Target, options: argparse.Namespace) -> None:
    prefixes: Sequence[str] = options.queries or [""]
    with open_engines(datasets.width(options.work, scale), options) as engines, ExitStack() as cleanup:
        if not options.runs:
            return
        comparison = Comparison(engines, options.runs, cleanup)
        for case in read_cases(round(scale * ROWS_PER_SCALE), prefixes):
            comparison.add_query(case)
        for case, summary in read_writes(prefixes):
            comparison.add_write(case, summary)
        comparison.summarise(target)


def run(options: argparse.Namespace) -> None:
    compare_at(FEW_ROWS_SCALE, FEW_ROWS, options)
    compare_at(options.scale, MANY_ROWS, options)
