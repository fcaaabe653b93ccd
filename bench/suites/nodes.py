"""SSB on a query node whose data is in S3 (SeaweedFS on loopback), against the same data on a local disk."""

import argparse
import statistics
import sys
import tempfile
import time
from collections.abc import Sequence
from contextlib import ExitStack, closing
from pathlib import Path
from random import Random
from typing import Any

from bench import datasets, measure
from bench.engines import Engines, open_ashlar
from bench.headlines import Target
from bench.measure import Query, WrongResult
from bench.report import Table
from bench.suites import ssb
from tests.support.nodes import node_figure
from tests.support.seaweed import start_seaweed
from tests.support.server import Project, Server

TABLES = Target("Warm query node against local, tables", 0.9)
INDEXES = Target("Warm query node against local, indexes", 0.9)
RUNS_FACTOR = 4  # a difference of a few percent needs a steady median
COMMITS = 30


def timed(cursor: Any, sql: str) -> tuple[float, measure.Rows]:
    start = time.perf_counter()
    result = cursor.execute(sql).fetchall()
    return 1000 * (time.perf_counter() - start), result


def compare_query(table: Table, query: Query, cursors: Sequence[Any], statements: Sequence[str]) -> None:
    """The two take turns, and turns at going first, so that a busy machine slows both alike."""
    times: tuple[list[float], list[float]] = ([], [])
    for number, sql in enumerate(statements):
        results = []
        for side in (number % 2, 1 - number % 2):
            milliseconds, result = timed(cursors[side], sql)
            times[side].append(milliseconds)
            results.append(result)
        if problem := measure.difference(results[0], results[1], query.sorted_on):
            raise WrongResult(f"Query {query.name}: the query node and the local server differ: {problem}\n{sql}")
    node, local = (statistics.median(side[1:]) for side in times)
    table.add(query.name, node, local, f"first run {times[0][0]:.1f}")


def compare(queries: Sequence[Query], sides: Sequence[Project], options: argparse.Namespace, indexed: bool) -> None:
    table = Table(f"Query node, {'indexes' if indexed else 'tables'}, ms", "local")
    runs = 1 + max(options.runs, 1) * RUNS_FACTOR * (measure.INDEXED_RUNS_FACTOR if indexed else 1)
    random = Random(options.seed)
    cursors = [side.connect(Cache="off", Indexes="on" if indexed else "off").cursor() for side in sides]
    for query in queries:
        compare_query(table, query, cursors, [query.sql.format_map(query.constants(random)) for _ in range(runs)])
    table.add_geometric_mean(INDEXES if indexed else TABLES)


def time_commits(writer: Server, node: Server) -> None:
    """Each commit waits for the last to arrive, and then for a random share of the node's pause between polls."""
    commit_times, lags, random = [], [], Random(0)
    with closing(writer.connect()) as writing, closing(node.connect()) as reading:
        writing.execute("CREATE TABLE beats (n INTEGER)")
        for _ in range(COMMITS):
            time.sleep(random.uniform(0, 0.25))
            start = time.perf_counter()
            writing.execute("INSERT INTO beats VALUES (1)")
            committed = time.perf_counter()
            commit = writing.execute("SELECT commit_number FROM system.node").fetchval()
            while reading.execute("SELECT commit_number FROM system.node").fetchval() < commit:
                time.sleep(0.002)
            commit_times.append(1000 * (committed - start))
            lags.append(1000 * (time.perf_counter() - committed))
    print(f"\nA commit of one row takes {statistics.median(commit_times):.1f} ms", end=", and reaches the query node ")
    print(f"{statistics.median(lags):.0f} ms later; at worst {max(lags):.0f} ms")


def start(cleanup: ExitStack, server: Server, what: str) -> None:
    cleanup.callback(server.stop)
    began = time.perf_counter()
    server.start()
    print(f"{what} in {time.perf_counter() - began:.2f} s")


def run(options: argparse.Namespace) -> None:
    queries = measure.chosen(ssb.QUERIES, options)
    with ExitStack() as cleanup:
        local = cleanup.enter_context(open_ashlar(datasets.ssb(options), options))
        measure.build_indexes(queries, Engines(local, None))
        folder = Path(cleanup.enter_context(tempfile.TemporaryDirectory(prefix="nodes-", dir=options.work)))
        config = {**cleanup.enter_context(start_seaweed(folder)).config, "storage_url": "s3://lake/bench"}
        writer = Server(folder / "writer", config=config, password=local.server.password)
        node = Server(folder / "node", config={**config, "mode": "query"}, password=writer.password)
        if (backup := local.server.ashlar("backup", writer.data_dir)).returncode:
            sys.exit(backup.stderr)
        start(cleanup, writer, "\nThe writer moved the data to S3")
        start(cleanup, node, "The query node started on an empty disk")
        sides = [Project(node.port, node.password, local.project.name), local.project]
        for indexed in (True, False):
            compare(queries, sides, options, indexed)
            print(f"The node has fetched {node_figure(node, 'fetched_bytes') / 1e6:.1f} MB")
        if options.runs > 1:
            time_commits(writer, node)
