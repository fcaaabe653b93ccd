"""Time and memory at a usual size and at ten times it: in rows, segments, indexes, tables and connections."""

import argparse
import re
import statistics
import tempfile
import time
from collections.abc import Callable, Iterator, Sequence
from contextlib import ExitStack, closing, contextmanager
from functools import partial
from pathlib import Path
from random import Random
from typing import Any, NamedTuple

from bench import datasets
from bench.engines import open_ashlar
from bench.headlines import Target
from bench.measure import WrongResult, seconds_of, time_statements
from bench.width_cases import ROWS_PER_SCALE, read_cases, time_briefly
from tests.support.queries import plan, rows, scalar
from tests.support.server import Server
from tests.support.workloads import numbers

# Twice the proportion leaves room for a logarithm, and for data that no longer fits the processor's caches.
STEEPEST = Target("Cost at ten times the size, at worst", 20, unit="times")
PLANNING = Target("Planning with 4,000 indexes", 1, unit="ms")
START = Target("Start on 10,000 parts", 1, unit="s")
IDLE = Target("Idle memory on 10,000 parts", 50, unit="MB")

FACTOR = 10
QUERY_RUNS = 200
LAST_STATEMENTS = "SELECT {} FROM system.history WHERE sql_text LIKE '{}%' ORDER BY started_at DESC LIMIT {}"
PLANNING_MS = "parse_ms + validate_ms + match_ms + optimize_ms"

Figures = dict[str, float]


def mean_milliseconds(connection: Any, statements: Sequence[str]) -> float:
    cursor = connection.cursor()
    return 1000 * statistics.fmean(seconds_of(partial(cursor.execute, sql)) for sql in statements)


def resident_megabytes(server: Server) -> float:
    """Leaves out mapped files, which the kernel takes back at will."""
    status = Path(f"/proc/{server.process and server.process.pid}/status").read_text()
    [kilobytes] = re.findall(r"RssAnon:\s*(\d+)", status)
    return int(kilobytes) / 1024


@contextmanager
def new_server(options: argparse.Namespace) -> Iterator[Server]:
    options.work.mkdir(parents=True, exist_ok=True)
    with tempfile.TemporaryDirectory(dir=options.work, prefix="growth-") as folder:
        server = Server(Path(folder))
        try:
            server.start()
            yield server
        finally:
            server.stop()


def restart(server: Server) -> Figures:
    server.stop()
    return {"start, s": seconds_of(server.start), "idle, MB": resident_megabytes(server)}


def time_queries(connection: Any, statements: Sequence[str]) -> Figures:
    milliseconds, _ = time_statements(connection.cursor(), statements)
    planning = rows(connection, LAST_STATEMENTS.format(PLANNING_MS, "SELECT", len(statements) - 1))
    return {"query, ms": milliseconds, "planning, ms": statistics.median(figure for (figure,) in planning)}


def time_on_indexes(connection: Any, statements: Sequence[str]) -> Figures:
    if (
        "IndexScan" not in plan(connection, statements[0])
        or rows(connection, f"VERIFY {statements[0]}")[0][1] != "SAME"
    ):
        raise WrongResult(f"no index gives the tables' answer to {statements[0]}")
    return time_queries(connection, statements)


def with_rows(count: int, options: argparse.Namespace) -> Figures:
    """Each query of the width suite."""
    figures = {}
    dataset = datasets.width(options.work, count / ROWS_PER_SCALE)
    with open_ashlar(dataset, options) as ashlar, closing(ashlar.connect()) as connection:
        for case in read_cases(count, options.queries or [""]):
            figures[f"{case.name}, ms"], _ = time_briefly(partial(rows, connection, case.ours), options.runs)
            figures[f"{case.name}, MB"] = scalar(connection, LAST_STATEMENTS.format("peak_memory_bytes", "", 1)) / 2**20
    return figures


def with_segments(count: int, options: argparse.Namespace) -> Figures:
    """A segment a day, each built on its own."""
    random = Random(options.seed)
    with new_server(options) as server:
        with closing(server.connect(Cache="off")) as connection:
            connection.execute(
                f"CREATE TABLE t AS SELECT n / 100 AS period, n % 7 AS kind, n FROM {numbers(100 * count)}"
            )
            connection.execute(
                "CREATE MODEL m FROM t DIMENSIONS (period, kind) MEASURES (SUM(n)) PARTITION BY period"
                " WITH (AUTO_REFRESH FALSE)"
            )
            builds = [f"BUILD MODEL m FROM {period} TO {period + 1}" for period in range(count)]
            figures = {"build one, ms": mean_milliseconds(connection, builds)}
            one = [f"SELECT SUM(n) FROM t WHERE period = {random.randrange(count)}" for _ in range(QUERY_RUNS)]
            figures |= time_on_indexes(connection, one)
            figures["query of all, ms"] = time_queries(connection, ["SELECT SUM(n) FROM t"] * QUERY_RUNS)["query, ms"]
        return figures | restart(server)


def with_indexes(count: int, options: argparse.Namespace) -> Figures:
    """A random choice among the cuboids of twelve dimensions."""
    random, names = Random(options.seed), [f"d{place}" for place in range(12)]
    columns = ", ".join(f"n * {2 * place + 1} / {place + 1} % 3 AS {name}" for place, name in enumerate(names))
    cuboids = [[name for place, name in enumerate(names) if bits >> place & 1] for bits in range(1, 1 << len(names))]
    chosen = random.sample(cuboids, count)
    with new_server(options) as server:
        with closing(server.connect(Cache="off")) as connection:
            connection.execute(f"CREATE TABLE t AS SELECT {columns}, n FROM {numbers(1000)}")
            connection.execute(f"CREATE MODEL m FROM t DIMENSIONS ({', '.join(names)}) MEASURES (SUM(n))")
            creations = [f"CREATE AGGREGATE INDEX i{at} ON m ({', '.join(keys)})" for at, keys in enumerate(chosen)]
            figures = {"define one, ms": mean_milliseconds(connection, creations)}
            figures["build, s"] = seconds_of(lambda: connection.execute("BUILD MODEL m"))
            query = "SELECT {0}, SUM(n) FROM t WHERE {1} = 1 GROUP BY {0}"
            figures |= time_on_indexes(connection, [query.format(*random.sample(names, 2)) for _ in range(QUERY_RUNS)])
        return figures | restart(server)


def with_tables(count: int, options: argparse.Namespace) -> Figures:
    """Each is one part, of a size that gets a file."""
    random = Random(options.seed)
    with new_server(options) as server:
        with closing(server.connect(Cache="off")) as connection:
            connection.execute(f"CREATE TABLE seed AS SELECT n, RAND() AS r FROM {numbers(20_000)}")
            creations = [f"CREATE TABLE t{number} AS SELECT * FROM seed" for number in range(count - 1)]
            figures = {"create one, ms": mean_milliseconds(connection, creations)}
            reads = [f"SELECT MAX(r) FROM t{random.randrange(count - 1)} WHERE n < 9" for _ in range(QUERY_RUNS)]
            figures |= time_queries(connection, reads)
            figures["list all, ms"] = 1000 * seconds_of(lambda: connection.cursor().tables().fetchall())
            figures["checkpoint, ms"] = 1000 * seconds_of(lambda: connection.execute("CHECKPOINT"))
        if (parts := len(list(server.data_dir.rglob("*.part")))) != count:
            raise WrongResult(f"{count} tables have {parts} files")
        return figures | restart(server)


def with_connections(count: int, options: argparse.Namespace) -> Figures:
    """Each has run a query, and stays open."""
    with new_server(options) as server, ExitStack() as cleanup:
        server.execute(f"CREATE TABLE t AS SELECT * FROM {numbers(10_000)}")
        query, start = "SELECT n % 7, COUNT(*) FROM t GROUP BY 1", time.perf_counter()
        for _ in range(count):
            connection = cleanup.enter_context(closing(server.connect(Cache="off")))
            rows(connection, query)
        figures = {"connect one, ms": 1000 * (time.perf_counter() - start) / count}
        return figures | time_queries(connection, [query] * QUERY_RUNS) | {"memory, MB": resident_megabytes(server)}


class Dimension(NamedTuple):
    measure: Callable[[int, argparse.Namespace], Figures]
    larger: int
    targets: dict[str, Target]


def dimensions(scale: float) -> dict[str, Dimension]:
    return {
        "rows": Dimension(with_rows, round(scale * ROWS_PER_SCALE), {}),
        "segments": Dimension(with_segments, 1000, {}),
        "indexes": Dimension(with_indexes, 4000, {"planning, ms": PLANNING}),
        "tables": Dimension(with_tables, 10_000, {"start, s": START, "idle, MB": IDLE}),
        "connections": Dimension(with_connections, 900, {}),
    }


def add_arguments(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("--only", choices=list(dimensions(1)), help="grow only this")


def run(options: argparse.Namespace) -> None:
    growths = {}
    for name, (measure, larger, targets) in dimensions(options.scale).items():
        if options.only not in (None, name):
            continue
        usual, grown = measure(larger // FACTOR, options), measure(larger, options)
        print(f"\n{name:<40}{larger // FACTOR:>12,}{larger:>12,}{'growth':>10}")
        for label, figure in grown.items():
            growths[f"{name}: {label}"] = growth = figure / usual[label]
            print(f"{label:<40}{usual[label]:>12.3f}{figure:>12.3f}{growth:>9.1f}x")
        for label, target in targets.items():
            target.report(grown[label])
    steepest = max(growths, key=growths.__getitem__)
    print(f"\nThe steepest is {steepest}")
    STEEPEST.report(growths[steepest])
