"""Ten dashboard queries and SSB's thirteen, on the indexes that RECOMMEND picks from their history alone."""

import argparse
import statistics
from contextlib import closing
from random import Random
from typing import Any

from bench import datasets, measure
from bench.engines import open_ashlar
from bench.measure import Query, WrongResult
from bench.suites import ssb
from tests.support.queries import plan, rows, scalar

BUDGET_SHARE = 0.2
APPENDED_ROWS = 100_000
QUERIES = ssb.DASHBOARD + ssb.QUERIES


def draw(query: Query, random: Random, count: int) -> list[str]:
    return [query.sql.format_map(query.constants(random)) for _ in range(count)]


def for_each_model(connection: Any, statement: str) -> None:
    for (model,) in rows(connection, "SELECT model_name FROM system.models"):
        connection.execute(statement.format(model))


def append_rows(connection: Any) -> None:
    """Copies of the first rows, told from them by a negative order key."""
    names = [column[0] for column in connection.execute("SELECT * FROM lineorder LIMIT 0").description]
    items = ", ".join("-1 - lo_orderkey" if name.lower() == "lo_orderkey" else name for name in names)
    connection.execute(f"INSERT INTO lineorder SELECT {items} FROM lineorder LIMIT {APPENDED_ROWS}")


def build_recommended(connection: Any, budget: int) -> None:
    for advice in connection.execute(f"RECOMMEND INDEXES WITHIN '{budget}'").fetchall():
        if advice.ACTION == "BUILD":
            connection.execute(advice.STATEMENT)


def time_indexed(indexed: Any, query: Query, statements: list[str]) -> float | None:
    """The median milliseconds, if an index answers. The last result is compared with the tables'."""
    if "IndexScan" not in plan(indexed, statements[-1]):
        return None
    milliseconds, results = measure.time_statements(indexed.cursor(), statements)
    indexed.execute("SET INDEXES = OFF")
    from_tables = rows(indexed, statements[-1])
    indexed.execute("SET INDEXES = ON")
    if problem := measure.difference(results[-1], from_tables, query.sorted_on):
        raise WrongResult(f"Query {query.name}: the index and the tables differ: {problem}\n{statements[-1]}")
    return milliseconds


def print_times(before: dict[str, float | None], after: dict[str, float | None]) -> None:
    print(f"\n{'ms':<12}{'indexed':>10}{f'+{APPENDED_ROWS:,} rows':>16}{'ratio':>9}")
    pairs = {name: (old, new) for name, old in before.items() if old and (new := after[name])}
    if pairs:
        old_times, new_times = zip(*pairs.values(), strict=True)
        pairs["geom. mean"] = (statistics.geometric_mean(old_times), statistics.geometric_mean(new_times))
    for name, (old, new) in pairs.items():
        print(f"{name:<12}{old:>10.3f}{new:>16.3f}{new / old:>8.1f}x")
    missed = [name for name, time in before.items() if time is None]
    print(f"{len(before) - len(missed)} of {len(before)} queries use an index; not: {', '.join(missed) or 'none'}")


def run(options: argparse.Namespace) -> None:
    """The models that the project had are dropped. Rows are appended with refresh paused, and deleted at the end."""
    queries, random = measure.chosen(QUERIES, options), Random(options.seed)
    statements = {query.name: draw(query, random, 1 + max(1, options.runs) * 10) for query in queries}
    with (
        open_ashlar(datasets.ssb(options), options) as ashlar,
        closing(ashlar.connect(indexes=True)) as indexed,
    ):
        for_each_model(indexed, "DROP MODEL {}")
        ashlar.ledger.keep_only("load")
        for query in queries:
            for sql in draw(query, random, 2):
                rows(indexed, sql)
        build_recommended(indexed, int(BUDGET_SHARE * ashlar.load_cost.bytes))
        size = scalar(indexed, "SELECT COALESCE(SUM(bytes), 0) FROM system.models")
        print(f"The recommended indexes take {size / 1e6:.1f} MB, {size / ashlar.load_cost.bytes:.1%} of the tables")
        before = {query.name: time_indexed(indexed, query, statements[query.name]) for query in queries}
        for_each_model(indexed, "ALTER MODEL {} SET AUTO_REFRESH = FALSE")
        with ashlar.ledger.set_aside():
            append_rows(indexed)
            after = {query.name: time_indexed(indexed, query, statements[query.name]) for query in queries}
            for_each_model(indexed, "DROP MODEL {}")
            indexed.execute("DELETE FROM lineorder WHERE lo_orderkey < 0")
        print_times(before, after)
