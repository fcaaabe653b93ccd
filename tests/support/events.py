"""A seeded run of orders as Kafka messages, with the totals that a stream of them must give."""

from collections import defaultdict
from datetime import datetime, timedelta
from random import Random
from typing import Any

from tests.support.queries import rows
from tests.support.rest import wait_until

TABLE = """CREATE TABLE orders (id BIGINT, order_time TIMESTAMP, minute_start TIMESTAMP, day_start DATE,
    country VARCHAR(20), qty INTEGER, amount DECIMAL(12, 2), user_age INTEGER)"""
MODEL = "CREATE MODEL by_minute FROM orders DIMENSIONS (minute_start, country) MEASURES (COUNT(*), SUM(qty))"
PER_MINUTE = "SELECT minute_start, COUNT(*), SUM(qty) FROM orders GROUP BY minute_start ORDER BY 1"
COUNTRIES = ("CHINA", "JAPAN", "KOREA", "AUSTRALIA", "CANADA", "INDIA", "Other")
FIRST_MILLISECOND = 1_700_000_000_000


class Orders:
    """One comes every 10 ms, and one in fifty is up to two days late."""

    def __init__(self, seed: int = 1) -> None:
        self.random, self.count = Random(seed), 0
        self.totals: dict[int, list[int]] = defaultdict(lambda: [0, 0])

    def take(self, count: int) -> list[str]:
        return [self._next() for _ in range(count)]

    def per_minute(self) -> list[tuple[datetime, int, int]]:
        totals = sorted(self.totals.items())
        return [(datetime(1970, 1, 1) + timedelta(minutes=minute), count, qty) for minute, (count, qty) in totals]

    def _next(self) -> str:
        self.count += 1
        draw = self.random.getrandbits(40)
        time = FIRST_MILLISECOND + 10 * self.count - (draw % 172_800_001 if draw % 50 == 0 else 0)
        total, qty = self.totals[time // 60_000], draw % 11
        total[0] += 1
        total[1] += qty
        return (
            f'{{"id":{self.count},"order_time":{time},"country":"{COUNTRIES[draw % 7]}","qty":{qty},'
            f'"amount":{draw % 997}.{draw % 89 + 10},"user":{{"gender":"F","age":{draw % 61 + 18}}}}}'
        )


def stream_status(connection: Any) -> Any:
    """The row of SYSTEM.STREAMS for the project's only stream."""
    [status] = connection.execute("SELECT * FROM SYSTEM.STREAMS").fetchall()
    return status


def wait_for_state(connection: Any, state: str) -> Any:
    return wait_until(lambda: (status := stream_status(connection)).STATE == state and status)


def wait_for_messages(connection: Any, count: int, seconds: float = 20) -> None:
    """Until the project's streams have taken at least so many, good or bad."""
    taken = "SELECT SUM(messages_loaded + messages_rejected) FROM SYSTEM.STREAMS"
    wait_until(lambda: rows(connection, taken)[0][0] >= count, seconds)
