"""Tables and queries for tests that need size or time."""

import pyodbc

# Over a `numbers` table of 100,000 rows, this runs for minutes in little memory.
ENDLESS = "SELECT COUNT(*) FROM numbers a, numbers b, numbers c WHERE a.n * b.n + c.n < 0"


def numbers(count: int) -> str:
    """A derived table whose BIGINT column `n` has each number from 0 to count - 1, in no order."""
    places = range(len(str(count - 1)))
    total = " + ".join(f"CAST(d{place}.d AS BIGINT) * {10**place}" for place in places)
    sources = []
    for place in places:
        digits = [digit for digit in range(10) if digit * 10**place < count]
        sources.append(f"(VALUES {', '.join(map(str, digits))}) AS d{place} (d)")
    is_round = count % 10 ** places[-1] == 0
    return f"(SELECT {total} AS n FROM {', '.join(sources)}{'' if is_round else f' WHERE {total} < {count}'})"


def create_numbers(connection: pyodbc.Connection, count: int = 100_000) -> None:
    """Stores numbers(count) as table `numbers`."""
    connection.execute(f"CREATE TABLE numbers AS SELECT n FROM {numbers(count)}")


def create_sales_model(connection: pyodbc.Connection) -> None:
    """Makes tables `sales` and `shop`, and over them model `totals`, partitioned by day and not yet built."""
    connection.execute(
        """
        CREATE TABLE shop (id INTEGER PRIMARY KEY, city VARCHAR(20));
        CREATE TABLE sales (sold_on DATE, shop_id INTEGER, price DECIMAL(9, 2));
        INSERT INTO shop VALUES (1, 'Oslo'), (2, '上海');
        INSERT INTO sales VALUES ('2020-01-01', 1, 1.25), ('2020-01-31', 2, 2.50), ('2020-02-01', 2, 4);
        CREATE MODEL totals FROM sales s LEFT JOIN shop p ON s.shop_id = p.id
            DIMENSIONS (s.sold_on, p.city, YEAR(s.sold_on) AS sale_year) MEASURES (SUM(s.price), COUNT(*))
            PARTITION BY s.sold_on WITH (AUTO_REFRESH FALSE)
        """
    )
