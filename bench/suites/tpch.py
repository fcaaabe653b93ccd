"""The 22 TPC-H queries on the tables, with the specification's validation constants."""

import argparse
from pathlib import Path

from bench import datasets, measure
from bench.engines import open_engines
from bench.headlines import Target
from bench.measure import Query
from tests.support.odbc import read_statements

TABLES = Target("TPC-H, no index", 2, worst=0.7)
ORDER_WITH_TIES = {3: (1, 2), 10: (2,), 11: (1,), 18: (4, 3)}


def run(options: argparse.Namespace) -> None:
    constants = {"fraction": f"{0.0001 / options.scale:.10f}"}
    queries = [
        Query(str(number), sql, lambda random: constants, sorted_on=ORDER_WITH_TIES.get(number))
        for number, sql in enumerate(read_statements(Path(__file__).with_suffix(".sql")), 1)
    ]
    queries = measure.chosen(queries, options)
    with open_engines(datasets.tpch(options), options) as engines:
        measure.run_on_tables(queries, engines, options, TABLES)
