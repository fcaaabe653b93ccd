"""Tables and queries for tests that need size or time."""

import pyodbc

# Over a `numbers` table of 100,000 rows, this runs for minutes in little memory.
ENDLESS = "SELECT COUNT(*) FROM numbers a, numbers b, numbers c WHERE a.n * b.n + c.n < 0"


def create_numbers(connection: pyodbc.Connection, digits: int = 5) -> None:
    """Makes table `numbers`, whose BIGINT column `n` counts from 0 to 10 ** digits - 1."""
    digit = "(VALUES " + ", ".join(f"({value})" for value in range(10)) + ")"
    sources = ", ".join(f"{digit} AS d{place} (v)" for place in range(digits))
    total = " + ".join(f"d{place}.v * {10**place}" for place in range(digits))
    connection.execute(f"CREATE TABLE numbers AS SELECT CAST({total} AS BIGINT) AS n FROM {sources}")
