"""Checks that each given file includes only from its own floor and the floors below it."""

import re
import sys
from collections.abc import Iterator
from pathlib import Path

# From the top.
SERVER_FLOORS = [
    "cli",
    "http",
    "service",
    "exec",
    "cube",
    "optimizer",
    "plan",
    "sql",
    "source",
    "catalog",
    "storage",
    "io",
    "expr",
    "function",
    "vector",
    "base",
]
ALL_FLOORS = {*SERVER_FLOORS, "server", "driver", "shared", "tests", "bench", "sample", ".."}
INCLUDE = re.compile(r'\s*#\s*include\s*["<]([^/">]+)/')


def visible_floors(path: Path) -> set[str]:
    if path.parts[0] == "server":
        return {*SERVER_FLOORS[SERVER_FLOORS.index(path.parts[1]) :], "shared"}
    return {path.parts[0], "shared"}


def violations(path: Path) -> Iterator[str]:
    forbidden = ALL_FLOORS - visible_floors(path)
    for number, line in enumerate(path.read_text(encoding="utf-8").splitlines(), 1):
        if (include := INCLUDE.match(line)) and include[1] in forbidden:
            yield f"{path}:{number}: {path.parent} may not include from {include[1]}/"


if __name__ == "__main__":
    sys.exit("\n".join(problem for name in sys.argv[1:] for problem in violations(Path(name))) or 0)
