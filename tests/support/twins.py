"""The same tables twice, as local tables and in a source, and queries that must not tell them apart."""

import math
import re
from collections import Counter
from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from typing import Any

import pyodbc

from tests.support.queries import plan, rows
from tests.support.random_queries import random_query
from tests.support.server import Server


def comparable(value: Any) -> Any:
    """Floating-point sums may differ in their last bits. A decimal's scale counts."""
    if isinstance(value, float):
        return "nan" if math.isnan(value) else float(f"{value:.11e}")
    return repr(value)


def outcome(connection: pyodbc.Connection, sql: str) -> list[tuple[Any, ...]] | pyodbc.Error:
    try:
        return [tuple(map(comparable, row)) for row in rows(connection, sql)]
    except pyodbc.Error as error:
        return error


def is_pushed_whole(connection: pyodbc.Connection, sql: str) -> bool:
    return plan(connection, sql).startswith("RemoteScan")


def remote_sql(connection: pyodbc.Connection, sql: str) -> list[str]:
    """The statements that the query sends."""
    return re.findall(r"RemoteScan .*?: (.*) \(about", plan(connection, sql))


@dataclass
class Twins:
    local: pyodbc.Connection
    external: pyodbc.Connection

    def execute(self, sql: str, *parameters: Any) -> None:
        counts = [connection.execute(sql, *parameters).rowcount for connection in (self.local, self.external)]
        assert counts[0] == counts[1] or counts[1] == 0, (sql, counts)

    def disagreement(self, sql: str, is_ordered: bool = False) -> str | None:
        expected, actual = outcome(self.local, sql), outcome(self.external, sql)
        if isinstance(expected, pyodbc.Error) or isinstance(actual, pyodbc.Error):
            return f"{sql}\nlocal: {str(expected)[:600]}\nexternal: {str(actual)[:600]}"
        missing, extra = Counter(expected) - Counter(actual), Counter(actual) - Counter(expected)
        if not missing and not extra and (expected == actual or not is_ordered):
            return None
        return f"{sql}\n{plan(self.external, sql)}\nmissing {list(missing)[:5]}\nextra {list(extra)[:5]}"

    def check(self, queries: Iterable[str], is_ordered: bool = False) -> None:
        faults = [fault for sql in queries if (fault := self.disagreement(sql, is_ordered))]
        assert not faults, "\n\n".join(faults)

    def check_random(self, seeds: Sequence[int]) -> None:
        faults = []
        for seed in seeds:
            query = random_query(seed)
            if fault := self.disagreement(query.text, query.is_ordered):
                faults.append(f"seed {seed}: {fault}")
        assert not faults, "\n\n".join(faults)


def external_project(server: Server, name: str, source: str, schema: str, tables: str = "") -> pyodbc.Connection:
    """A new project whose default schema holds the schema's tables, from the writable source `s`."""
    connection = server.create_project(name).connect()
    connection.execute(f"CREATE SOURCE s FROM {source}, WRITABLE)")
    connection.execute(f'SYNC SOURCE s SCHEMA {schema} {tables and f"TABLES ({tables})"} INTO "DEFAULT"')
    return connection
