"""The cases of the width suite, which the growth suite runs too."""

import statistics
import time
import tomllib
from collections.abc import Callable, Sequence
from pathlib import Path
from typing import NamedTuple

from bench.measure import Rows

CASES = Path(__file__).parent / "suites" / "width.toml"
WRITES = "statement"
ROWS_PER_SCALE = 1_000_000
ENOUGH_SECONDS = 0.1
LONGEST_WARM_UP_SECONDS = 0.5


class Case(NamedTuple):
    name: str  # family.case
    ours: str
    theirs: str


def read_family(family: str, entries: dict[str, str | list[str]], query: str) -> list[Case]:
    pairs = {name: [texts, texts] if isinstance(texts, str) else texts for name, texts in entries.items()}
    return [Case(f"{family}.{name}", *map(query.format, pair)) for name, pair in pairs.items()]


def read_cases(row_count: int, prefixes: Sequence[str]) -> list[Case]:
    """The queries whose name starts with one of the prefixes."""
    families = tomllib.loads(CASES.read_text().replace("$middle", str(row_count // 2)))
    del families[WRITES]
    cases = [case for name, entries in families.items() for case in read_family(name, entries, entries.pop("query"))]
    return [case for case in cases if case.name.startswith(tuple(prefixes))]


def read_writes(prefixes: Sequence[str]) -> list[tuple[Case, str]]:
    """All or none, since each builds on the last; each with a query that sums up what it leaves."""
    entries = tomllib.loads(CASES.read_text())[WRITES]
    summary = entries.pop("summary")
    *changes, last = read_family(WRITES, entries, "{}")
    writes = [*((case, summary) for case in changes), (last, "SELECT 1")]
    return writes if WRITES.startswith(tuple(prefixes)) else []


def time_briefly(query: Callable[[], Rows], runs: int) -> tuple[float, Rows]:
    """The median milliseconds, and the rows. A slow query gets fewer runs, and the slowest no run to warm up."""
    seconds: list[float] = []
    while len(seconds) <= runs and sum(seconds) < (ENOUGH_SECONDS if len(seconds) > 1 else LONGEST_WARM_UP_SECONDS):
        start = time.perf_counter()
        rows = query()
        seconds.append(time.perf_counter() - start)
    return 1000 * statistics.median(seconds[1:] or seconds), rows
