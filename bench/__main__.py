"""Runs one benchmark suite. Generated data and loaded databases are kept in the work directory and used again."""

import argparse
import secrets
import signal
import sys
import tempfile
from pathlib import Path

from bench import headlines, suites
from bench.measure import WrongResult
from tests.support import odbc
from tests.support.paths import ROOT


def absolute_path(text: str) -> Path:
    return Path(text).resolve()


def add_common_arguments(parser: argparse.ArgumentParser) -> None:
    add = parser.add_argument
    add("--scale", type=float, default=1.0, help="scale factor (default: 1)")
    add("--work", type=absolute_path, default=ROOT / "build" / "bench-data", help="default: build/bench-data")
    add("--engine", choices=["ashlar", "duckdb"], help="run only this engine")
    add("--clickhouse", action="store_true", help="time ClickHouse too, and compare with the faster peer")
    add("--queries", type=lambda text: text.split(","), metavar="NAME,...", help="run only these, such as 1.1,3.2")
    add("--runs", type=int, default=5, help="timed runs of each query, after one to warm up; 0 only loads")
    add("--seed", type=int, default=secrets.randbelow(10**6), help="for the queries' constants (default: random)")
    add("--reload", action="store_true", help="load the tables and build the indexes again, and time that anew")
    add("--server-dir", type=absolute_path, help="where Ashlar keeps its data (default: in the work directory)")
    add("--query-memory", metavar="SIZE", help="Ashlar's memory budget for a query, such as 500MB")
    add("--port", type=int, help="use the server on this loopback port, as ADMIN with ASHLAR_PASSWORD")
    add("--explain", action="store_true", help="print Ashlar's EXPLAIN ANALYZE of each query")


def parse_arguments() -> argparse.Namespace:
    parser = argparse.ArgumentParser(prog="bench/run", description=__doc__)
    commands = parser.add_subparsers(required=True, metavar="SUITE")
    for name, suite in suites.by_name().items():
        command = commands.add_parser(name, help=suite.__doc__, description=suite.__doc__)
        command.set_defaults(run=suite.run)
        add_common_arguments(command)
        suites.add_own_arguments(suite, command)
    options = parser.parse_args()
    if options.port and (options.query_memory or options.server_dir):
        parser.error("--query-memory and --server-dir do not apply to a running server")
    return options


def main() -> None:
    options = parse_arguments()
    signal.signal(signal.SIGTERM, signal.default_int_handler)
    with tempfile.TemporaryDirectory(prefix="ashlar-odbc-") as folder:
        odbc.use_private_configuration(Path(folder))
        try:
            options.run(options)
        except WrongResult as error:
            sys.exit(str(error))
        finally:
            if headlines.reported:
                headlines.print_headlines(headlines.reported)


if __name__ == "__main__":
    main()
