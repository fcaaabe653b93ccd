"""Times a set of queries on both engines, on the tables and on indexes, and compares every result."""

import argparse
import math
import statistics
import sys
import time
from collections.abc import Callable, Mapping, Sequence
from contextlib import closing
from dataclasses import dataclass
from decimal import Decimal
from random import Random
from typing import Any, TypeVar

from bench.engines import Cost, Engines
from bench.headlines import Target
from bench.report import Table
from tests.support.queries import plan

Rows = Sequence[Sequence[Any]]
Constants = Mapping[str, object]
Result = TypeVar("Result")

INDEXED_RUNS_FACTOR = 10  # indexed queries are so short that a steady median needs more runs
REPEATING_SECONDS = 3


class WrongResult(Exception):
    """Two ways of answering a query disagree."""


@dataclass(frozen=True)
class Rollup:
    """The peer's stand-in for an index: a sorted table named `summary`, and the query rewritten to read it."""

    definition: str
    sql: str


@dataclass(frozen=True)
class Query:
    """`sql` and the rollup's `sql` are str.format templates, filled from `constants`."""

    name: str
    sql: str
    constants: Callable[[Random], Constants] = lambda random: {}
    rollup: Rollup | None = None
    # The ORDER BY columns, from 0, if rows can tie on them. None if the order is total.
    sorted_on: Sequence[int] | None = None

    @property
    def index_name(self) -> str:
        return "rollup_" + self.name.replace(".", "_")


def same_value(ours: Any, theirs: Any) -> bool:
    """Exact, except where an engine gives a float, as DuckDB does for AVG and division of decimals."""
    if ours is None or theirs is None or not (isinstance(ours, float) or isinstance(theirs, float)):
        return bool(ours == theirs)
    last_digit = 10.0 ** int(ours.as_tuple().exponent) if isinstance(ours, Decimal) else 0.0
    return math.isclose(ours, theirs, rel_tol=1e-9, abs_tol=last_digit)


def first_difference(ours: Rows, theirs: Rows) -> str | None:
    if len(ours) != len(theirs):
        return f"{len(ours)} rows against {len(theirs)}"
    for own, peer in zip(ours, theirs, strict=True):
        if len(own) != len(peer) or not all(map(same_value, own, peer)):
            return f"{tuple(own)} against {tuple(peer)}"
    return None


def difference(ours: Rows, theirs: Rows, sorted_on: Sequence[int] | None) -> str | None:
    if sorted_on is None:
        return first_difference(ours, theirs)
    keys = [[[row[at] for at in sorted_on] for row in rows] for rows in (ours, theirs)]
    bags = [sorted(rows, key=lambda row: [(value is None, value) for value in row]) for rows in (ours, theirs)]
    return first_difference(*keys) or first_difference(*bags)


def seconds_of(work: Callable[[], object]) -> float:
    start = time.perf_counter()
    work()
    return time.perf_counter() - start


def time_statements(connection: Any, statements: Sequence[str]) -> tuple[float, list[Rows]]:
    """The median milliseconds to run a statement and fetch its rows, leaving out the first; and all the results."""
    seconds, results = [], []
    for sql in statements:
        start = time.perf_counter()
        results.append(connection.execute(sql).fetchall())
        seconds.append(time.perf_counter() - start)
    return 1000 * statistics.median(seconds[1:]), results


def compare_query(table: Table, query: Query, engines: Engines, options: argparse.Namespace, indexed: bool) -> None:
    rollup = query.rollup if indexed else None
    random = Random(f"{options.seed} {query.name}")
    draws = [query.constants(random) for _ in range(1 + options.runs * (INDEXED_RUNS_FACTOR if rollup else 1))]
    statements = [query.sql.format_map(draw) for draw in draws]
    ours, theirs, note = None, None, ""
    if engines.ashlar:
        with closing(engines.ashlar.connect(indexes=indexed)) as connection:
            ours, our_results = time_statements(connection.cursor(), statements)
            if indexed and "IndexScan" not in plan(connection, statements[-1]):
                note = "no index was used"
            if options.explain:
                print(statements[-1], plan(connection, f"ANALYZE {statements[-1]}"), sep="\n")
    if engines.duckdb:
        with closing(engines.duckdb.connect(query.index_name if rollup else "tables")) as connection:
            rewritten = [rollup.sql.format_map(draw) for draw in draws] if rollup else statements
            theirs, their_results = time_statements(connection, rewritten)
        if engines.clickhouse:
            database, row_counts = query.index_name if rollup else "bench", [len(rows) for rows in their_results]
            other = engines.clickhouse.time(database, rewritten, row_counts, theirs)
            note = f"{note} (DuckDB {theirs:.3f}, ClickHouse {f'{other:.3f}' if other else '-'})".lstrip()
            theirs = min(theirs, other or theirs)
    if engines.ashlar and engines.duckdb:
        for sql, own, peer in zip(statements, our_results, their_results, strict=True):
            if problem := difference(own, peer, query.sorted_on):
                raise WrongResult(f"Query {query.name}: Ashlar and DuckDB differ: {problem}\n{sql}")
    table.add(query.name, ours, theirs, note)


def compare_queries(
    queries: Sequence[Query], engines: Engines, options: argparse.Namespace, indexed: bool, target: Target | None = None
) -> None:
    if options.runs:
        table = Table(
            "Indexes against rollups, ms" if indexed else "Tables, ms", "best peer" if engines.clickhouse else "DuckDB"
        )
        for query in queries:
            compare_query(table, query, engines, options, indexed)
        table.add_geometric_mean(target)


def report_costs(title: str, ours: Sequence[Cost], theirs: Sequence[Cost]) -> None:
    table = Table(title)
    table.add("seconds", sum(cost.seconds for cost in ours), sum(cost.seconds for cost in theirs))
    table.add("MB on disk", sum(cost.bytes for cost in ours) / 1e6, sum(cost.bytes for cost in theirs) / 1e6)


def chosen(queries: Sequence[Query], options: argparse.Namespace) -> list[Query]:
    names = [query.name for query in queries]
    if unknown := set(options.queries or ()) - set(names):
        sys.exit(f"no query named {', '.join(sorted(unknown))}; there are {', '.join(names)}")
    return [query for query in queries if query.name in (options.queries or names)]


def run_on_tables(
    queries: Sequence[Query], engines: Engines, options: argparse.Namespace, target: Target | None = None
) -> None:
    ashlar, duckdb = engines.ashlar, engines.duckdb
    report_costs("Load, when it was done", [ashlar.load_cost] if ashlar else [], [duckdb.load_cost] if duckdb else [])
    compare_queries(queries, engines, options, indexed=False, target=target)


def build_indexes(queries: Sequence[Query], engines: Engines) -> None:
    """One ACCELERATE, and one rollup table, a query."""
    ours, theirs = [], []
    for query in queries:
        if engines.ashlar:
            ours.append(engines.ashlar.accelerate(query.index_name, query.sql.format_map(query.constants(Random(0)))))
        if engines.duckdb and query.rollup:
            theirs.append(engines.duckdb.build_rollup(query.index_name, query.rollup.definition))
        if engines.clickhouse and query.rollup:
            engines.clickhouse.build_rollup(query.index_name, query.rollup.definition)
    report_costs("Index builds, when they were done", ours, theirs)


def run_on_indexes(
    queries: Sequence[Query], engines: Engines, options: argparse.Namespace, target: Target | None = None
) -> None:
    build_indexes(queries, engines)
    compare_queries(queries, engines, options, indexed=True, target=target)


def repeat_briefly(work: Callable[[], Result], runs: int) -> list[Result]:
    """Once, and again up to `runs` times for as long as that is quick: noise matters little to a long run."""
    deadline, results = time.monotonic() + REPEATING_SECONDS, [work()]
    while len(results) < runs and time.monotonic() < deadline:
        results.append(work())
    return results
