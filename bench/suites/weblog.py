"""30 queries on one wide web log: grouping by many values, text, LIKE, DISTINCT, top N, sorts and windows."""

import argparse
from pathlib import Path

from bench import datasets, measure
from bench.engines import open_engines
from bench.headlines import Target
from bench.measure import Query
from tests.support.odbc import read_statements

TABLES = Target("Web log, no index", 1.5, worst=0.5)


def run(options: argparse.Namespace) -> None:
    statements = read_statements(Path(__file__).with_suffix(".sql"))
    queries = measure.chosen([Query(str(number), sql) for number, sql in enumerate(statements, 1)], options)
    with open_engines(datasets.weblog(options), options) as engines:
        measure.run_on_tables(queries, engines, options, TABLES)
