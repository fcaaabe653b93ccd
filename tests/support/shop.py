"""A small star with every kind of measure, in SQL that Ashlar and each of its sources understand."""

import datetime
import math
import re
from random import Random
from typing import Any

from tests.support.queries import plan, rows

COLUMNS = {
    "sales": "store_id INTEGER, buyer VARCHAR(20), units INTEGER, price DECIMAL(10,2), sold_on DATE",
    "stores": "id INTEGER, region VARCHAR(20)",
}
MODEL = """CREATE MODEL shop FROM shop.sales s LEFT JOIN shop.stores t ON s.store_id = t.id
    DIMENSIONS (s.sold_on, t.region, YEAR(s.sold_on) AS sold_in)
    MEASURES (SUM(price), SUM(price * units), AVG(units), MIN(buyer), MAX(price), COUNT(DISTINCT buyer),
        APPROX_COUNT_DISTINCT(store_id), MEDIAN(units), PERCENTILE_APPROX(price, 0.5), VAR_POP(units), CORR(units, price))
    PARTITION BY s.sold_on"""
JOINED = "FROM shop.sales s LEFT JOIN shop.stores t ON s.store_id = t.id"
QUERIES = [
    f"SELECT region, COUNT(*), SUM(price), SUM(price * units), AVG(units), MIN(buyer) {JOINED} GROUP BY 1 ORDER BY 1",
    f"SELECT YEAR(sold_on), COUNT(DISTINCT buyer), APPROX_COUNT_DISTINCT(store_id) {JOINED} GROUP BY 1 ORDER BY 1",
    f"SELECT region, MEDIAN(units), PERCENTILE_APPROX(price, 0.5), MAX(price) {JOINED} GROUP BY 1 ORDER BY 1",
    f"SELECT VAR_POP(units), CORR(units, price), PERCENTILE(units, 0.9) {JOINED} WHERE sold_on >= DATE '2024-01-01'",
    "SELECT sold_on, SUM(price) FROM shop.sales GROUP BY sold_on ORDER BY 2 DESC, 1 LIMIT 3",
]
DAYS = [datetime.date(2023, 12, 30) + datetime.timedelta(days) for days in range(4)]


def inserts() -> list[str]:
    """With NULLs, a store that is not listed, and text whose order depends on the collation."""
    random = Random(7)
    days = [f"DATE '{day}'" for day in DAYS] + ["NULL"]
    buyers = ["'ann'", "'Ann'", "'Bob'", "'Émile'", "'张三'", "''", "NULL"]
    sales = [
        f"({random.randint(1, 5)}, {random.choice(buyers)}, {random.choice([1, 1, 2, 3, 9, 'NULL'])}, "
        f"{random.randint(1, 6) * 1.25:.2f}, {random.choice(days)})"
        for _ in range(600)
    ]
    stores = "(1, 'east'), (2, 'East'), (3, 'west'), (4, NULL)"
    return [f"INSERT INTO shop.sales VALUES {', '.join(sales)}", f"INSERT INTO shop.stores VALUES {stores}"]


def statements() -> list[str]:
    return ["CREATE SCHEMA shop", *(f"CREATE TABLE shop.{name} ({each})" for name, each in COLUMNS.items()), *inserts()]


def answers(connection: Any) -> list[Any]:
    """Floating-point values are rounded, since their last bits depend on the order of the rows."""

    def settled(value: Any) -> Any:
        return round(value, 9) if isinstance(value, float) and math.isfinite(value) else value

    return [[tuple(map(settled, row)) for row in rows(connection, sql)] for sql in QUERIES]


def assert_answered_as_of_build(connection: Any) -> None:
    for sql in QUERIES:
        text = plan(connection, sql)
        assert re.search(r"IndexScan.*as of \d{4}-\d\d-\d\d \d\d:\d\d:\d\d UTC", text), text
        assert "Remote" not in text
