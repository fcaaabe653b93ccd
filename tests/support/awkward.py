"""Values on which databases disagree, and expressions over them."""

import random
from datetime import date, datetime
from decimal import Decimal
from typing import Any

import pyodbc

from tests.support.odbc import sql_text
from tests.support.twins import Twins, comparable, is_pushed_whole

TEXTS = [
    *[
        "",
        " ",
        "a",
        "A",
        "a ",
        " a\t",
        "b",
        "B",
        "ab",
        "Zebra",
        "é",
        "É",
        "ß",
        "ǆ",
        "İ",
        "上海",
        "\U0001f600x",
        "\uff5e",
    ],
    *[
        "it's",
        "''",
        'say "x"',
        "\\",
        "a\\b",
        "\\'; DROP TABLE v; --",
        "100%",
        "a_b",
        "a!b",
        "${x}",
        "{d '1'}",
        "?",
        "a\nb",
    ],
]
COLUMNS: dict[str, list[Any]] = {
    "i INTEGER": [0, 1, -1, 2, -2, 7, -7, 100, 40000],
    "n SMALLINT": [0, 3, -3, 32767, -32768],
    "g BIGINT": [0, 5, -5, 2**53 + 1, -(2**53) - 1],
    "m DECIMAL(12, 2)": [
        Decimal(text) for text in ["0", "0.05", "-0.05", "2.50", "-2.50", "3.00", "1234567.89", "7.00"]
    ],
    "w DECIMAL(30, 10)": [Decimal(text) for text in ["0", "0.0000000005", "-1.5", "12345678901234567.0123456789"]],
    "x DOUBLE": [0.0, -0.0, 0.1, 0.1 + 0.2, -2.5, 2.5, 1e30, float("nan"), float("inf"), float("-inf")],
    "y DOUBLE": [0.0, -0.0, 0.5, -2.5, 3.25, 1e-7],
    "r REAL": [0.0, 0.1, -2.5, 16777216.0],
    "s VARCHAR(40)": TEXTS,
    "t VARCHAR(40)": TEXTS,
    "c CHAR(4)": ["", "a", "A", "ab", "é", "a\t"],
    "f BOOLEAN": [True, False],
    "d DATE": [date(1500, 3, 1), date(1969, 12, 31), date(2020, 1, 31), date(2020, 2, 29), date(2021, 1, 3)],
    "e TIMESTAMP": [
        datetime(1969, 12, 31, 23, 59, 59, 999999),
        datetime(2020, 3, 8, 2, 30),
        datetime(2021, 1, 3, 0, 0, 1, 1),
    ],
}
ROWS = 48  # Trino is slow to plan a long VALUES
DEFINITION = ", ".join(["id INTEGER", *COLUMNS])
UNITS = ["YEAR", "QUARTER", "MONTH", "WEEK", "DAY"]
COMPARISONS = ["=", "<>", "<", "<=", ">", ">=", "IS DISTINCT FROM"]


VALUES = [
    *[
        "i + n",
        "n + n",
        "n * n",
        "-i",
        "i / 2",
        "i / NULLIF(n, 0)",
        "MOD(i, 3)",
        "MOD(g, -3)",
        "g / 2",
        "g + i",
        "ABS(i)",
        "SIGN(m)",
    ],
    *[
        "m + i",
        "m - w",
        "m * m",
        "m * i",
        "w * m",
        "w * MOD(w, 10)",
        "m / 3",
        "m / NULLIF(m - 3, 0)",
        "w / 7",
        "i / 3.0",
        "MOD(m, 0.3)",
        "-m",
        "ABS(w)",
    ],
    *[
        "ROUND(m)",
        "ROUND(m, 1)",
        "ROUND(w, 9)",
        "ROUND(m, 5)",
        "ROUND(m, -2)",
        "FLOOR(m)",
        "CEIL(m)",
        "FLOOR(w)",
        "ROUND(y)",
        "FLOOR(x)",
    ],
    *[
        "y + r",
        "r + r",
        "r * r",
        "y * m",
        "y / 3",
        "x / 2",
        "x + 1",
        "-x",
        "ABS(x)",
        "CEIL(y)",
        "r = 0.1",
        "r > y",
        "x IN (0, 2.5)",
        "NULLIF(x, 0)",
    ],
    *[
        f"CAST({column} AS {target})"
        for column in "imy"
        for target in ["INTEGER", "DECIMAL(12, 1)", "DOUBLE", "VARCHAR"]
    ],
    *["CAST(w AS BIGINT)", "CAST(g AS DOUBLE)", "CAST(w AS DOUBLE)", "CAST(r AS DOUBLE)", "CAST(f AS INTEGER)"],
    *[
        "CAST(s AS VARCHAR(1))",
        "CAST(d AS TIMESTAMP)",
        "CAST(e AS DATE)",
        "CAST(d AS VARCHAR)",
        "TRY_CAST(s AS INTEGER)",
    ],
    *[
        f"{a} {op} {b}"
        for a, b in map(tuple, ["st", "cs", "xy", "yx", "xx", "mw", "gm", "de", "ff"])
        for op in COMPARISONS
    ],
    *[f"{a} {op} {b}" for a, b in [("x", "0"), ("s", "'a'"), ("c", "'a '"), ("m", "0.051")] for op in COMPARISONS],
    *[f"s = {sql_text(text)}" for text in TEXTS],
    *[
        f"s LIKE {sql_text(pattern)}"
        for pattern in ["a%", "_", "__", "_x", "%\\", "a\\b", "a\\_", "a_b", "100\\%", "%'%"]
    ],
    *["s LIKE t", "s LIKE '%!%' ESCAPE '!'", "s LIKE 'a\\_b' ESCAPE '\\'", "s LIKE 'a!!b' ESCAPE '!'", "c LIKE '_'"],
    *[
        "s ILIKE 'a%'",
        "UPPER(s)",
        "LOWER(s)",
        "s || t",
        "c || '.'",
        "CONCAT(s, c, t)",
        "CHAR_LENGTH(s)",
        "CHAR_LENGTH(c)",
    ],
    *[
        "SUBSTRING(s, 2)",
        "SUBSTRING(s, 1, 1)",
        "SUBSTRING(s, 0, 2)",
        "SUBSTR(s, -1)",
        "SUBSTRING(s, 2, 0)",
        "LEFT(s, 1)",
    ],
    *[
        "TRIM(s)",
        "LTRIM(s)",
        "RTRIM(s)",
        "REPLACE(s, 'a', t)",
        "REPLACE(s, '', 'x')",
        "POSITION(t IN s)",
        "POSITION('x' IN s)",
    ],
    *["STARTS_WITH(s, t)", "s IN ('a', '\\', NULL)", "NULLIF(s, t)", "COALESCE(c, s)", "GREATEST(i, n)", "LEAST(m, w)"],
    *[
        f"EXTRACT({unit} FROM {column})"
        for unit in [*UNITS, "DOY", "DOW", "ISODOW", "HOUR", "SECOND"]
        for column in "de"
    ],
    *[f"FLOOR({column} TO {unit})" for unit in UNITS for column in "de"],
    *[
        "FLOOR(e TO HOUR)",
        "FLOOR(e TO SECOND)",
        "d + i",
        "d - 1",
        "d - DATE '2000-01-01'",
        "e > TIMESTAMP '2021-01-03 00:00:01'",
    ],
    *[
        f"{column} {op} INTERVAL '1' {unit}"
        for column in "de"
        for op in "+-"
        for unit in ["MONTH", "YEAR", "DAY", "HOUR"]
    ],
    *["f AND i > 0", "NOT f OR i IS NULL", "CASE WHEN f THEN i ELSE m END", "COALESCE(r, y)", "f IS NOT TRUE"],
    *["i = 0 OR n / i > 1", "i <> 0 AND m / i > 1", "CASE WHEN y <> 0 THEN 1 / y END"],
]
AGGREGATES = [
    *[f"{name}({column})" for name in ["SUM", "AVG"] for column in "ingmwyr"],
    *[f"{name}({column})" for name in ["MIN", "MAX", "COUNT"] for column in "imxscfde"],
    *[f"COUNT(DISTINCT {column})" for column in "ixsc"],
    *[
        "SUM(DISTINCT i)",
        "AVG(DISTINCT m)",
        "SUM(x)",
        "STDDEV_SAMP(y)",
        "VAR_POP(i)",
        "EVERY(f)",
        "SOME(f)",
        "COUNTIF(f)",
    ],
    *[
        "COUNT(*) FILTER (WHERE f)",
        "SUM(n / i) FILTER (WHERE i <> 0)",
        "SUM(m * (1 - m))",
        "MIN(s) < MAX(t)",
        "COUNT(DISTINCT 'a')",
        "MAX('a')",
    ],
]
WINDOWS = [
    *[
        f"{name}() OVER (PARTITION BY f ORDER BY s DESC)"
        for name in ["RANK", "DENSE_RANK", "PERCENT_RANK", "CUME_DIST"]
    ],
    *[f"{call} OVER (ORDER BY s, id)" for call in ["ROW_NUMBER()", "NTILE(3)", "LAG(t)", "LEAD(n, 2, 100000)"]],
    *[f"{call} OVER (PARTITION BY c)" for call in ["SUM(g)", "AVG(m)", "AVG(i)", "MAX(x)", "MIN(s)", "COUNT(*)"]],
    *[
        f"{call} OVER (ORDER BY id ROWS BETWEEN 2 PRECEDING AND 1 FOLLOWING)"
        for call in ["SUM(m)", "FIRST_VALUE(s)", "LAST_VALUE(d)", "NTH_VALUE(i, 2)", "FIRST_VALUE('a')"]
    ],
    "RANK() OVER (ORDER BY x NULLS FIRST)",
    "SUM(i) OVER (ORDER BY n RANGE 3 PRECEDING)",
]


def fill(twins: Twins) -> None:
    """Puts the same rows into both tables `v`, which have the columns of DEFINITION."""
    chance = random.Random(1)
    cells = [[None if chance.random() < 0.1 else chance.choice(pool) for pool in COLUMNS.values()] for _ in range(ROWS)]
    for row, text in zip(cells, TEXTS, strict=False):
        row[list(COLUMNS).index("s VARCHAR(40)")] = text
    markers = "(" + ", ".join("?" * (len(COLUMNS) + 1)) + ")"
    parameters = [cell for number, row in enumerate(cells) for cell in (number, *row)]
    twins.execute(f"INSERT INTO v VALUES {', '.join([markers] * len(cells))}", *parameters)


def check_expressions(twins: Twins, expressions: list[str], template: str) -> list[str]:
    """Compares, in one query of the template's form, those that the source is sent. Returns the others."""
    sent = [each for each in expressions if is_pushed_whole(twins.external, template.format(each))]
    sql = template.format(", ".join(sent))
    assert is_pushed_whole(twins.external, sql)

    def columns(connection: pyodbc.Connection) -> list[list[object]]:
        found = sorted(connection.execute(sql).fetchall(), key=lambda row: repr(row[0]))
        return [[comparable(row[place + 1]) for row in found] for place in range(len(sent))]

    faults = [
        f"{each}: {[pair for pair in zip(expected, actual, strict=True) if pair[0] != pair[1]][:3]}"
        for each, expected, actual in zip(sent, columns(twins.local), columns(twins.external), strict=True)
        if expected != actual
    ]
    assert not faults, "\n".join(faults)
    return [each for each in expressions if each not in sent]
