"""Short forms for what tests ask of a connection."""

from collections.abc import Iterator
from contextlib import contextmanager
from typing import Any

import pyodbc


def rows(connection: pyodbc.Connection, sql: str, *parameters: Any) -> list[tuple[Any, ...]]:
    return [tuple(row) for row in connection.execute(sql, *parameters).fetchall()]


def scalar(connection: pyodbc.Connection, sql: str, *parameters: Any) -> Any:
    [(value,)] = rows(connection, sql, *parameters)
    return value


def plan(connection: pyodbc.Connection, sql: str) -> str:
    """What EXPLAIN prints."""
    return "\n".join(row[0] for row in rows(connection, f"EXPLAIN {sql}"))


@contextmanager
def fails(sqlstate: str, message: str = "") -> Iterator[None]:
    """The block must raise an ODBC error with this SQLSTATE, whose text holds `message`."""
    try:
        yield
    except pyodbc.Error as error:
        if error.args[0] != sqlstate or message not in error.args[-1]:
            raise AssertionError(f"expected {sqlstate} {message}\ngot {error.args[0]} {error.args[-1]}") from None
    else:
        raise AssertionError(f"expected {sqlstate} {message}\ngot no error")
