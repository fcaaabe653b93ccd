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
