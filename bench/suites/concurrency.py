"""Indexed SSB queries from many connections at once, and from one while an index is being built."""

import argparse
import itertools
import multiprocessing
import statistics
import time
from collections.abc import Callable, Iterator
from concurrent.futures import ThreadPoolExecutor
from contextlib import closing
from functools import partial
from pathlib import Path
from random import Random
from typing import Any

import duckdb

from bench import datasets, measure
from bench.engines import THREADS, Ashlar, open_engines
from bench.suites.ssb import QUERIES
from tests.support.server import Project

PEER_CONNECTIONS = (1, 2, 4, 8, 16)
DRAWS = 20

Work = list[tuple[Any, str]]  # cursors, each with a statement to run on it
Opener = Callable[[Random], Work]


def add_arguments(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("--connections", type=int, default=64, help="Ashlar's connections (default: 64)")
    parser.add_argument("--seconds", type=float, default=3.0, help="of each measurement (default: 3)")


def open_ashlar(project: Project, random: Random) -> Work:
    cursor = project.connect(Cache="off").cursor()
    return [(cursor, query.sql.format_map(query.constants(random))) for _ in range(DRAWS) for query in QUERIES]


def open_duckdb(folder: Path, threads: int, random: Random) -> Work:
    summaries = [
        (duckdb.connect(folder / f"{query.index_name}.duckdb", True, {"threads": threads}), query.rollup.sql, query)
        for query in QUERIES
        if query.rollup
    ]
    return [(link, sql.format_map(query.constants(random))) for _ in range(DRAWS) for link, sql, query in summaries]


def latencies(work: Work, goes_on: Callable[[], bool]) -> Iterator[float]:
    for cursor, sql in itertools.takewhile(lambda _: goes_on(), itertools.cycle(work)):
        start = time.perf_counter()
        cursor.execute(sql).fetchall()
        yield time.perf_counter() - start


def for_seconds(seconds: float) -> Callable[[], bool]:
    end = time.monotonic() + seconds
    return lambda: time.monotonic() < end


def run_clients(opener: Opener, seeds: range, seconds: float, barrier: Any) -> int:
    """Runs in a process of its own, with a thread for each seed, and counts the queries that they finish."""
    works = [opener(Random(seed)) for seed in seeds]
    for cursor, sql in works[0][: len(QUERIES)]:
        cursor.execute(sql).fetchall()
    barrier.wait()
    goes_on = for_seconds(seconds)
    with ThreadPoolExecutor(len(works)) as pool:
        return sum(pool.map(lambda work: sum(1 for _ in latencies(work, goes_on)), works))


def throughput(opener: Opener, connections: int, options: argparse.Namespace) -> float:
    """A process for each core, so that Python's lock holds neither engine back."""
    processes = min(connections, THREADS)
    context = multiprocessing.get_context("spawn")
    with context.Manager() as manager, context.Pool(processes) as pool:
        barrier = manager.Barrier(processes)
        seeds = [range(options.seed + first, options.seed + connections, processes) for first in range(processes)]
        counts = pool.starmap(run_clients, [(opener, share, options.seconds, barrier) for share in seeds], chunksize=1)
    return float(sum(counts) / options.seconds)


def best_of_duckdb(folder: Path, options: argparse.Namespace) -> float:
    rates = []
    for connections, threads in itertools.product(PEER_CONNECTIONS, sorted({1, THREADS})):
        rates.append(throughput(partial(open_duckdb, folder, threads), connections, options))
        print(f"DuckDB, {connections} connections, threads={threads}: {rates[-1]:,.0f} queries/s")
    return max(rates)


def build_for(project: Project, seconds: float) -> None:
    goes_on = for_seconds(seconds)
    with closing(project.connect()) as connection:
        while goes_on():
            connection.execute("DROP MODEL IF EXISTS disturbance")
            connection.execute(
                "CREATE MODEL disturbance FROM lineorder DIMENSIONS (lo_suppkey, lo_orderdate) MEASURES (SUM(lo_tax))"
            )
            connection.execute("CREATE AGGREGATE INDEX by_supplier ON disturbance (lo_suppkey, lo_orderdate)")
            connection.execute("BUILD MODEL disturbance")
        connection.execute("DROP MODEL disturbance")


def report_latency_under_build(ashlar: Ashlar, options: argparse.Namespace) -> None:
    work = open_ashlar(ashlar.project, Random(options.seed))
    idle = statistics.median(latencies(work, for_seconds(options.seconds)))
    with ThreadPoolExecutor() as pool:
        building = pool.submit(build_for, ashlar.project, options.seconds)
        worst = statistics.quantiles(latencies(work, lambda: not building.done()), n=100)[-1]
        building.result()
    print(f"One connection: idle median {1000 * idle:.3f} ms; p99 during a build {1000 * worst:.3f} ms", end="; ")
    print(f"{worst / idle:.1f} times")


def run(options: argparse.Namespace) -> None:
    with open_engines(datasets.ssb(options), options) as engines:
        measure.run_on_indexes(QUERIES, engines, options)  # which also compares the results
        ours, theirs = 0.0, 0.0
        if engines.ashlar:
            ours = throughput(partial(open_ashlar, engines.ashlar.project), options.connections, options)
            print(f"\nAshlar, {options.connections} connections: {ours:,.0f} queries/s")
            report_latency_under_build(engines.ashlar, options)
        if engines.duckdb:
            theirs = best_of_duckdb(engines.duckdb.folder, options)
        if ours and theirs:
            print(f"Ashlar against DuckDB at its best: {ours / theirs:.2f} times")
