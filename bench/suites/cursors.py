"""Streams the whole SSB fact table to one client, and times queries while ten such cursors are left paused."""

import argparse
import statistics
from contextlib import ExitStack, closing
from random import Random

from bench import datasets, measure
from bench.engines import Ashlar, open_ashlar
from bench.suites import fetch, ssb

PAUSED_CURSORS = 10


def mean_query_ms(ashlar: Ashlar, runs: int) -> float:
    """The geometric mean over the SSB queries, on the tables."""
    with closing(ashlar.connect()) as connection:
        statements = [query.sql.format_map(query.constants(Random(0))) for query in ssb.QUERIES]
        return statistics.geometric_mean(
            measure.time_statements(connection, [sql] * (runs + 1))[0] for sql in statements
        )


def run(options: argparse.Namespace) -> None:
    with open_ashlar(datasets.ssb(options), options) as ashlar, ExitStack() as cleanup:
        alone = mean_query_ms(ashlar, options.runs)
        whole = fetch.fetch("array", ashlar.project.connection_string())
        print(f"{whole.rows:,} rows in {whole.seconds:.1f} s; the first after {1000 * whole.first_row_seconds:.1f} ms")
        print(f"The client's peak memory: {whole.kilobytes / 1024:.1f} MB")
        for _ in range(PAUSED_CURSORS):
            cursor = cleanup.enter_context(closing(ashlar.connect())).execute(fetch.QUERY)
            cursor.fetchone()
            cleanup.callback(cursor.close)
        beside = mean_query_ms(ashlar, options.runs)
        print(f"SSB queries: {alone:.2f} ms alone, {beside:.2f} ms beside {PAUSED_CURSORS} paused cursors")
