"""Small tables of seeded data, with NULLs and repeats, for random queries."""

import random
from dataclasses import dataclass

INTEGER, TEXT, DECIMAL, DATE, BOOLEAN = "INTEGER", "VARCHAR(20)", "DECIMAL(12, 2)", "DATE", "BOOLEAN"

# A column of one of those kinds is declared as any of these, so that plans must keep track of widths and scales.
DECLARED = {
    INTEGER: [INTEGER, INTEGER, "SMALLINT", "BIGINT"],
    TEXT: [TEXT, "VARCHAR(3)", "VARCHAR"],
    DECIMAL: [DECIMAL, "DECIMAL(4, 1)", "DECIMAL(24, 3)"],
    DATE: [DATE],
    BOOLEAN: [BOOLEAN],
}

WORDS = ["", "a", "ab", "b", "ba", "cab"]
DATES = ["2019-12-31", "2020-01-01", "2020-02-29", "2020-12-31", "2021-01-01", "2021-07-15"]


@dataclass(frozen=True)
class Table:
    name: str
    columns: dict[str, str]
    rows: int
    key: str = ""
    not_null: str = ""


SMALL_TABLES = [
    Table("t1", {"a": INTEGER, "b": INTEGER, "s": TEXT, "d": DATE}, 9),
    Table("t2", {"a": INTEGER, "c": INTEGER, "s": TEXT, "m": DECIMAL}, 7, not_null="c"),
    Table("t3", {"k": INTEGER, "b": INTEGER, "s": TEXT, "f": BOOLEAN}, 5, key="k"),
    Table("t4", {"k": INTEGER, "a": INTEGER, "d": DATE}, 6, key="k"),
    Table("t5", {"a": INTEGER, "m": DECIMAL}, 2),
]
EMPTY_TABLE = Table("t0", {"a": INTEGER, "s": TEXT}, 0)
# More than one vector of rows, and enough for the cost planner to aggregate below joins.
LARGE_TABLE = Table("big", {"a": INTEGER, "b": INTEGER, "s": TEXT, "m": DECIMAL, "d": DATE}, 2500)


def literal(chance: random.Random, kind: str) -> str:
    if kind == INTEGER:
        return str(chance.randint(0, 5))
    if kind == TEXT:
        return f"'{chance.choice(WORDS)}'"
    if kind == DECIMAL:
        return f"{chance.randint(0, 8) / 2:.2f}"
    if kind == DATE:
        return f"DATE '{chance.choice(DATES)}'"
    return chance.choice(["TRUE", "FALSE"])


def cell(chance: random.Random, table: Table, column: str, row: int) -> str:
    if column == table.key:
        return str(row)
    if column != table.not_null and chance.random() < 0.2:
        return "NULL"
    return literal(chance, table.columns[column])


def setup_statements(seed: int, large: Table = LARGE_TABLE) -> list[str]:
    chance = random.Random(seed)
    statements = []
    for table in [*SMALL_TABLES, EMPTY_TABLE, large]:
        rules = {table.not_null: " NOT NULL", table.key: " NOT NULL PRIMARY KEY"}
        columns = ", ".join(
            f"{name} {chance.choice(DECLARED[kind])}{rules.get(name, '')}" for name, kind in table.columns.items()
        )
        statements.append(f"CREATE TABLE {table.name} ({columns})")
        rows = [", ".join(cell(chance, table, name, row) for name in table.columns) for row in range(table.rows)]
        if rows:
            statements.append(f"INSERT INTO {table.name} VALUES ({'), ('.join(rows)})")
    return statements
