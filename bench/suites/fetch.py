"""Fetching SSB fact rows through Ashlar's driver, beside psqlODBC, MariaDB's and SQLite's."""

import argparse
import itertools
import shutil
import statistics
import subprocess
import tempfile
from collections.abc import Sequence
from functools import partial
from pathlib import Path
from typing import NamedTuple

from bench import datasets
from bench.fetch import peers
from bench.headlines import Target
from bench.measure import WrongResult, repeat_briefly
from bench.report import Table
from tests.support.odbc import read_statements, sql_text
from tests.support.paths import BUILD, ROOT
from tests.support.server import Server

GET_DATA = Target("ODBC fetch, SQLGetData", 4)
BOUND_ROW = Target("ODBC fetch, one bound row", 6)
ARRAYS = Target("ODBC fetch, arrays", 10)
MODE_TARGETS = {"narrow": GET_DATA, "row": BOUND_ROW, "array": ARRAYS}
MODES = {"narrow": "SQLGetData, narrow", "wide": "SQLGetData, wide", "row": "one bound row", "array": "arrays of 1,000"}
QUERY = "SELECT * FROM lineorder"
TRIAL = f"{QUERY} LIMIT 100000"


class Fetch(NamedTuple):
    rows: int
    checksum: int
    seconds: float
    first_row_seconds: float
    kilobytes: int


def add_arguments(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("--rows", type=int, default=2_000_000, help="fact rows to fetch (default: 2000000)")


def client(*arguments: str) -> list[str]:
    return subprocess.run(
        [BUILD / "bench" / "fetch" / "fetch", *arguments], stdout=subprocess.PIPE, text=True, check=True
    ).stdout.split()


def fetch(mode: str, connection_string: str, sql: str = QUERY) -> Fetch:
    rows, checksum, seconds, first, kilobytes = client(mode, connection_string, sql)
    return Fetch(int(rows), int(checksum), float(seconds), float(first), int(kilobytes))


def measure(settings: Sequence[str], runs: int) -> dict[str, Fetch]:
    """For each mode, the median run of the setting that was quickest in a short trial."""
    results = {}
    for mode in MODES:
        _, best = min((fetch(mode, setting, TRIAL).seconds, setting) for setting in settings)
        timed = sorted(repeat_briefly(partial(fetch, mode, best), runs), key=lambda result: result.seconds)
        results[mode] = timed[len(timed) // 2]
    return results


def measure_peers(folder: Path, create_table: str, rows: Path, runs: int) -> dict[str, dict[str, Fetch]]:
    subprocess.run(
        ["bash", "-c", 'source scripts/common.sh; need_debian_packages "$@"', "-", *peers.PACKAGES],
        cwd=ROOT,
        check=True,
    )
    folder.chmod(0o755)
    if peers.SERVER_USER:
        shutil.chown(folder, peers.SERVER_USER)
    results = {}
    for name, peer in peers.PEERS.items():
        with peer(folder, create_table, rows) as settings:
            results[name] = measure(settings, runs)
    return results


def report(ours: dict[str, Fetch], others: dict[str, dict[str, Fetch]]) -> None:
    table = Table("Seconds to fetch", "best peer")
    for mode, label in MODES.items():
        results = {"Ashlar": ours[mode], **{name: result[mode] for name, result in others.items()}}
        if len({result[:2] for result in results.values()}) > 1:
            raise WrongResult(f"the drivers returned different rows: {results}")
        rates = ", ".join(f"{name} {result.rows / result.seconds / 1e6:.2f}" for name, result in results.items())
        best = min((result[mode].seconds for result in others.values()), default=None)
        table.add(label, ours[mode].seconds, best, f"million rows/s: {rates}")
        if mode in MODE_TARGETS:
            MODE_TARGETS[mode].compare(ours[mode].seconds, best)
    print(
        f"First row after {1000 * statistics.median(result.first_row_seconds for result in ours.values()):.1f} ms",
        end="; ",
    )
    print(f"client's peak memory {max(result.kilobytes for result in ours.values()) / 1024:.0f} MB")


def run(options: argparse.Namespace) -> None:
    [create_table] = [sql for sql in read_statements(ROOT / "bench" / "data" / "ssb.sql") if "lineorder" in sql]
    with tempfile.TemporaryDirectory(prefix="ashlar-fetch-") as name:
        folder = Path(name)
        server = Server(folder / "ashlar")
        rows = server.import_dir / "lineorder.csv"
        with (datasets.ssb(options).csv_folder / "lineorder.csv").open() as source, rows.open("w") as target:
            target.writelines(itertools.islice(source, options.rows))
        server.start()
        try:
            server.execute(create_table, f"COPY lineorder FROM {sql_text(rows)} (FORMAT csv, HEADER false)")
            connection_string = server.connection_string(Cache="off")
            ours = measure([connection_string], options.runs)
            [trip], [bare] = client("trip", connection_string, "SELECT 1"), client("curl", f"{server.url}/healthz", "-")
            [default_trip] = client("trip", server.connection_string(), "SELECT 1")
        finally:
            server.stop()
        report(ours, measure_peers(folder, create_table, rows, options.runs) if options.engine != "ashlar" else {})
    table = Table("Microseconds, beside GET /healthz", "libcurl")
    table.add("SELECT 1, Cache=off", 1e6 * float(trip), 1e6 * float(bare))
    table.add("SELECT 1, default settings", 1e6 * float(default_trip), 1e6 * float(bare))
