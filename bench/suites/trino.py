"""Dashboard queries on indexes built from a Trino source, against the same SQL on that Trino."""

import argparse
import statistics
import tempfile
import time
from contextlib import ExitStack
from decimal import Decimal
from pathlib import Path
from random import Random
from typing import Any

from bench import measure
from bench.headlines import Target
from bench.measure import Query, WrongResult
from bench.report import Table
from tests.support.queries import plan
from tests.support.server import Server
from tests.support.services import Trino, start_trino

INDEXED = Target("Index over Trino, against Trino", 100, worst=100)
ORDERS_PER_SCALE = 1_500_000
JOINED = "FROM bench.orders JOIN bench.customer ON o_custkey = c_custkey"
MODEL = f"""CREATE MODEL orders {JOINED}
    DIMENSIONS (o_orderdate, YEAR(o_orderdate) AS order_year, o_orderpriority, c_mktsegment, c_nationkey)
    MEASURES (SUM(o_totalprice), MAX(o_totalprice)) PARTITION BY o_orderdate"""
INDEXES = ["order_year, c_mktsegment, c_nationkey, o_orderpriority", "o_orderdate"]


def constants(random: Random) -> measure.Constants:
    return {"year": random.randint(1992, 1997), "nation": random.randrange(25)}


QUERIES = [
    Query(name, f"SELECT {key}, {measures} {JOINED} WHERE {condition} GROUP BY {key} ORDER BY {key}", constants)
    for name, key, measures, condition in [
        ("segments", "c_mktsegment", "SUM(o_totalprice), COUNT(*)", "YEAR(o_orderdate) = {year}"),
        ("years", "YEAR(o_orderdate)", "SUM(o_totalprice)", "c_nationkey = {nation}"),
        ("priorities", "o_orderpriority", "MAX(o_totalprice)", "YEAR(o_orderdate) = {year} AND c_nationkey = {nation}"),
        (
            "months",
            "MONTH(o_orderdate)",
            "SUM(o_totalprice)",
            "o_orderdate BETWEEN DATE '{year}-01-01' AND DATE '{year}-12-31'",
        ),
    ]
]


def load(trino: Trino, scale: float) -> None:
    """Into Trino's memory, where it reads fastest: its tpch tables are generated anew for each query."""
    tpch = f'tpch."sf{scale:g}"'
    trino.execute("DROP SCHEMA IF EXISTS memory.bench CASCADE")
    trino.execute("CREATE SCHEMA memory.bench")
    trino.execute(
        f"CREATE TABLE memory.bench.orders AS SELECT o_custkey, o_orderdate, o_orderpriority, o_totalprice FROM {tpch}.orders"
    )
    trino.execute(
        f"CREATE TABLE memory.bench.customer AS SELECT c_custkey, c_mktsegment, c_nationkey FROM {tpch}.customer"
    )


def time_on_trino(trino: Trino, statements: list[str]) -> tuple[float, list[measure.Rows]]:
    seconds, results = [], []
    for sql in statements:
        start = time.perf_counter()
        results.append(trino.execute(sql.replace(" bench.", " memory.bench.")))
        seconds.append(time.perf_counter() - start)
    return 1000 * statistics.median(seconds[1:]), [
        [[row[0], *map(Decimal, row[1:])] for row in rows] for rows in results
    ]


def compare(table: Table, query: Query, connection: Any, trino: Trino, options: argparse.Namespace) -> None:
    random, runs = Random(f"{options.seed} {query.name}"), max(1, options.runs)
    statements = [query.sql.format_map(query.constants(random)) for _ in range(1 + runs * measure.INDEXED_RUNS_FACTOR)]
    if "IndexScan" not in plan(connection, statements[0]):
        raise WrongResult(f"Query {query.name} uses no index")
    ours, our_results = measure.time_statements(connection.cursor(), statements)
    theirs, their_results = time_on_trino(trino, statements[: 1 + runs])
    for sql, own, peer in zip(statements, our_results, their_results, strict=False):
        if problem := measure.difference(own, peer, None):
            raise WrongResult(f"Query {query.name}: Ashlar and Trino differ: {problem}\n{sql}")
    table.add(query.name, ours, theirs)


def run(options: argparse.Namespace) -> None:
    with ExitStack() as cleanup:
        folder = Path(cleanup.enter_context(tempfile.TemporaryDirectory(prefix="ashlar-trino-")))
        trino = cleanup.enter_context(start_trino(folder, java_options=[]))
        scale = min(options.scale, 1)  # more would not fit its memory
        load(trino, scale)
        server = Server(folder / "ashlar", config={"trino_url": trino.url})
        cleanup.callback(server.stop)
        server.start()
        server.execute(f"CREATE SOURCE lake FROM {trino.source('memory')})", "SYNC SOURCE lake SCHEMA bench", MODEL)
        server.execute(*(f"CREATE AGGREGATE INDEX i{place} ON orders ({each})" for place, each in enumerate(INDEXES)))
        start = time.perf_counter()
        server.execute("BUILD MODEL orders")
        print(f"{scale * ORDERS_PER_SCALE:,.0f} orders; built on Trino in {time.perf_counter() - start:.1f} s")
        table, connection = Table("Indexes against their source, ms", "Trino"), server.connect(Cache="off")
        for query in measure.chosen(QUERIES, options):
            compare(table, query, connection, trino, options)
        table.add_geometric_mean(INDEXED)
