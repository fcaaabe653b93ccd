"""Queries that need no table."""

DIGITS = "(VALUES (0), (1), (2), (3), (4), (5), (6), (7), (8), (9))"


def numbers(digits):
    """A derived table whose column N has every number of up to that many digits."""
    total = " + ".join(f"CAST(d{place}.d AS BIGINT) * {10**place}" for place in range(digits))
    return f"(SELECT {total} AS n FROM {', '.join(f'{DIGITS} AS d{place} (d)' for place in range(digits))}) AS numbers"


def counting(count):
    """The rows 1 to `count`, with a text for each that is NULL for every fifth."""
    text = "CASE WHEN MOD(n + 1, 5) <> 0 THEN 'row ' || CAST(n + 1 AS VARCHAR) END"
    return f"SELECT CAST(n + 1 AS INTEGER), {text} FROM {numbers(len(str(count)))} WHERE n < {count} ORDER BY 1"


ENDLESS = f"SELECT n FROM {numbers(12)}"
SLOW = f"SELECT MAX(MOD(n * 7, 1000003)) FROM {numbers(12)}"
