"""Queries that need no table."""

from tests.support.workloads import numbers


def counting(count):
    """The rows 1 to `count`, with a text for each that is NULL for every fifth."""
    text = "CASE WHEN MOD(n + 1, 5) <> 0 THEN 'row ' || CAST(n + 1 AS VARCHAR) END"
    return f"SELECT CAST(n + 1 AS INTEGER), {text} FROM {numbers(count)} ORDER BY 1"


ENDLESS = f"SELECT n FROM {numbers(10**12)}"
SLOW = f"SELECT MAX(MOD(n * 7, 1000003)) FROM {numbers(10**12)}"
