"""Seeded random models, dirty data, writes and queries over one snowflake, for comparing indexes with tables."""

from dataclasses import dataclass, field
from random import Random

TABLES = {
    "f": "id INTEGER NOT NULL, day DATE, a INTEGER, b BIGINT, b2 BIGINT, tag VARCHAR(4), n INTEGER, "
    "price DECIMAL(9, 2), big BIGINT",
    "ta": "k INTEGER, c VARCHAR(4), grade SMALLINT, weight DECIMAL(5, 1)",
    "tb": "k BIGINT, name VARCHAR(4), size INTEGER",
    "tc": "k VARCHAR(4) NOT NULL PRIMARY KEY, zone VARCHAR(4)",
}
DAYS = [f"DATE '{year}-{month:02}-15'" for year in (2020, 2021, 2022) for month in (1, 6, 12)]
BOUNDS = [f"DATE '{year}-01-01'" for year in range(2019, 2024)]
WORDS = ["'p'", "'q'", "'r'", "''"]
SMALL = ["0", "1", "2", "3", "-1"]
KEYS = [str(key) for key in range(6)]


@dataclass(frozen=True)
class Role:
    alias: str
    table: str
    parent: str
    on: str


ROLES = [
    Role("a", "ta", "f", "f.a = a.k"),
    Role("b", "tb", "f", "b.k = f.b"),
    Role("b2", "tb", "f", "f.b2 = b2.k"),
    Role("c", "tc", "a", "a.c = c.k"),
]
# Each dimension, with the constants that it is compared with.
DIMENSIONS = {
    "f.day": DAYS + BOUNDS,
    "YEAR(f.day)": ["2020", "2021", "2022"],
    "f.a": KEYS,
    "f.b": KEYS,
    "f.tag": WORDS,
    "f.n": SMALL,
    "6 / f.n": SMALL,
    "a.k": KEYS,
    "a.c": WORDS,
    "a.grade": SMALL,
    "b.name": WORDS,
    "b.size": SMALL,
    "b2.name": WORDS,
    "c.zone": WORDS,
}
MEASURES = [
    "COUNT(*)",
    "SUM(f.price)",
    "SUM(f.n)",
    "SUM(f.big)",
    "COUNT(f.tag)",
    "MIN(f.price)",
    "MAX(f.tag)",
    "AVG(f.n)",
    "VAR_POP(f.price)",
    "COUNT(DISTINCT f.big)",
    "COUNT(DISTINCT f.tag)",
    "APPROX_COUNT_DISTINCT(f.id)",
    "PERCENTILE(f.price, 0.5)",
    "SUM(f.price * f.n)",
    "SUM(f.id / f.n)",
    "SUM(f.price * a.weight)",
    "MAX(b.size)",
]
FILTERS = ["f.n > 0", "f.tag IN ('p', 'q')", "f.day >= DATE '2021-01-01'"]


def aliases_of(text: str) -> set[str]:
    return {role.alias for role in ROLES if any(f"{mark}{role.alias}." in f" {text}" for mark in " (")}


def from_clause(joins: dict[str, str]) -> str:
    return "f" + "".join(
        f" {joins[role.alias]} {role.table} {role.alias} ON {role.on}" for role in ROLES if role.alias in joins
    )


@dataclass
class Model:
    name: str
    joins: dict[str, str]
    where: str
    is_partitioned: bool
    measures: list[str]
    indexes: list[list[str]] = field(default_factory=list)


class World:
    """Makes the statements of one trial. In a clean world every key is unique and every row has its match."""

    def __init__(self, seed: int) -> None:
        self.random = Random(seed)
        self.dirt = self.random.choice([0, 0, 0.15])
        self.models: list[Model] = []
        self.last_id = 0

    def chance(self, share: float) -> bool:
        return self.random.random() < share

    def some(self, items: list[str], least: int, most: int) -> list[str]:
        return self.random.sample(items, min(len(items), self.random.randint(least, most)))

    def value(self, values: list[str], nulls: float = 0.15) -> str:
        return "NULL" if self.chance(nulls) else self.random.choice(values)

    def key(self, keys: list[str], stray: str) -> str:
        return self.random.choice([stray, "NULL"]) if self.chance(self.dirt) else self.random.choice(keys)

    def fact_rows(self, count: int) -> str:
        rows = []
        for _ in range(count):
            self.last_id += 1
            keys = [self.key(KEYS, "7") for _ in range(3)]
            price = self.value([f"{self.random.randint(-500, 5000) / 100:.2f}"])
            big = self.value(["1", "-1", "4294967297", "90000000000000", str(self.last_id)])
            cells = [str(self.last_id), self.value(DAYS), *keys, self.value(WORDS), self.value(SMALL), price, big]
            rows.append(f"({', '.join(cells)})")
        return f"INSERT INTO f VALUES {', '.join(rows)}"

    def lookup_row(self, table: str, key: str) -> str:
        if table == "ta":
            return f"({key}, {self.key(WORDS, chr(39) + 'z' + chr(39))}, {self.value(SMALL)}, {self.value(['0.5', '2.0'])})"
        return f"({key}, {self.value(WORDS)}, {self.value(SMALL)})"

    def setup(self) -> list[str]:
        statements = [f"CREATE TABLE {name} ({columns})" for name, columns in TABLES.items()]
        for table in ("ta", "tb"):
            keys = KEYS + (["1", "NULL"] if self.chance(self.dirt * 3) else [])
            statements.append(f"INSERT INTO {table} VALUES {', '.join(self.lookup_row(table, key) for key in keys)}")
        statements.append(f"INSERT INTO tc VALUES {', '.join(f'({word}, {self.value(WORDS)})' for word in WORDS)}")
        statements.append(self.fact_rows(self.random.choice([0, 5, 80, 200]) + 1))
        for number in range(self.random.randint(1, 2)):
            statements += self.new_model(f"m{number}")
        return statements

    def random_joins(self) -> dict[str, str]:
        joins: dict[str, str] = {}
        for role in ROLES:
            if (role.parent == "f" or role.parent in joins) and self.chance(0.7):
                joins[role.alias] = self.random.choice(["JOIN", "LEFT JOIN"])
        return joins

    def new_model(self, name: str) -> list[str]:
        joins = self.random_joins()
        measures = self.some([text for text in MEASURES if aliases_of(text) <= joins.keys()], 4, 12)
        where = self.random.choice(FILTERS) if self.chance(0.2) else ""
        model = Model(name, joins, where, self.chance(0.6), measures)
        self.models.append(model)
        create = (
            f"CREATE MODEL {name} FROM {from_clause(joins)} {'WHERE ' + where if where else ''}"
            f" MEASURES ({', '.join(measures)}) {'PARTITION BY f.day' if model.is_partitioned else ''}"
            f" WITH (AUTO_REFRESH {self.chance(0.3)})"
        )
        return [create, *(self.new_index(model) for _ in range(3)), self.build(model, "BUILD MODEL")]

    def new_index(self, model: Model) -> str:
        columns = self.some([text for text in DIMENSIONS if aliases_of(text) <= model.joins.keys()], 1, 6)
        model.indexes.append(columns)
        name = f"i{len(model.indexes)} ON {model.name}"
        if self.chance(0.1):
            return f"CREATE TABLE INDEX {name} ({', '.join(columns)}, f.price, f.n, f.big)"
        return f"CREATE AGGREGATE INDEX {name} ({', '.join(columns)})"

    def build(self, model: Model, verb: str) -> str:
        low, high = sorted(self.some(BOUNDS, 2, 2))
        return f"{verb} {model.name}" + (f" FROM {low} TO {high}" if model.is_partitioned and self.chance(0.5) else "")

    def write(self) -> str:
        pick, table = self.random.choice, self.random.choice(["ta", "tb"])
        row = self.random.randint(1, self.last_id)
        return pick(
            [
                self.fact_rows(self.random.randint(1, 20)),
                self.fact_rows(1),
                self.fact_rows(3),
                f"DELETE FROM f WHERE id = {row}",
                f"DELETE FROM f WHERE day = {pick(DAYS)} AND n = {pick(SMALL)}",
                f"UPDATE f SET price = price + 1, day = {self.value(DAYS)} WHERE id = {row}",
                f"INSERT INTO {table} VALUES {self.lookup_row(table, pick(['7', '8', '9', pick(KEYS)]))}",
                pick(
                    [
                        f"DELETE FROM {table} WHERE k = {pick(KEYS)}",
                        f"UPDATE tb SET name = {self.value(WORDS)} WHERE k = {pick(KEYS)}",
                        f"UPSERT INTO tc VALUES ({pick([*WORDS, chr(39) + 'z' + chr(39)])}, {self.value(WORDS)})",
                    ]
                ),
            ]
        )

    def upkeep(self) -> str:
        model = self.random.choice(self.models)
        if self.chance(0.1):
            return self.new_index(model)
        if self.chance(0.1):
            return f"COMPACT TABLE {self.random.choice(list(TABLES))}"
        verbs = ["BUILD MODEL"] * 8 + ["REFRESH MODEL", "MERGE SEGMENTS ON", "MERGE SEGMENTS ON", "DROP SEGMENTS ON"]
        return self.build(model, self.random.choice(verbs))

    def condition(self, dimensions: list[str], depth: int = 0) -> str:
        column = self.random.choice(dimensions)
        first, second = (self.random.choice(DIMENSIONS[column]) for _ in range(2))
        if depth < 1 and self.chance(0.2):
            return f"{self.random.choice(['', 'NOT '])}({self.condition(dimensions, 1)} OR {self.condition(dimensions, 1)})"
        return self.random.choice(
            [
                f"{column} {self.random.choice(['=', '<>', '<', '<=', '>', '>='])} {first}",
                f"{column} {self.random.choice(['=', '<', '>=', 'IS DISTINCT FROM'])} {first}",
                f"{column} {self.random.choice(['IN', 'NOT IN'])} ({first}, {self.value([second])})",
                f"{column} IS {self.random.choice(['', 'NOT '])}NULL",
                f"COALESCE({column}, {first}) = {second}",
            ]
        )

    def aggregate(self, model: Model, dimensions: list[str]) -> str:
        if self.chance(0.6):
            measure = self.random.choice(model.measures if self.chance(0.97) else MEASURES)
            return f"{measure} FILTER (WHERE {self.condition(dimensions)})" if self.chance(0.15) else measure
        column = self.random.choice(dimensions)
        number = column if DIMENSIONS[column] in (SMALL, KEYS) else "2"
        condition = self.condition(dimensions)
        choices = [
            f"COUNT({column})",
            f"MIN({column})",
            f"COUNT(DISTINCT {column})",
            f"SUM({number})",
            f"AVG({number})",
        ]
        choices += [f"SUM(CASE WHEN {condition} THEN 1 ELSE 0 END)", f"SUM(DISTINCT {number})", "MAX(1)"]
        if "SUM(f.price)" in model.measures:
            choices += [f"SUM(CASE WHEN {condition} THEN f.price ELSE {self.value(SMALL)} END)", "AVG(f.price)"]
            choices += [f"SUM(f.price * {number})", "SUM(CAST(f.price AS DOUBLE))"]
        if "SUM(f.n)" in model.measures:
            choices += ["SUM(CAST(f.n AS BIGINT))", "COUNT(f.n)"]
        if "COUNT(DISTINCT f.big)" in model.measures:
            choices += [f"INTERSECT_COUNT(f.big, {condition}, {self.condition(dimensions)})"]
        return self.random.choice(choices)

    def query_joins(self, model: Model, needed: set[str]) -> dict[str, str]:
        if "c" in needed:
            needed = needed | {"a"}
        joins: dict[str, str] = {}
        for role in ROLES:
            is_possible = role.parent == "f" or role.parent in joins
            if role.alias in needed or (is_possible and self.chance(0.85 if role.alias in model.joins else 0.03)):
                same = model.joins.get(role.alias)
                joins[role.alias] = same if same and self.chance(0.85) else self.random.choice(["JOIN", "LEFT JOIN"])
        return joins

    def grouping(self, keys: list[str]) -> str:
        if not keys:
            return ""
        return f"GROUP BY {self.random.choice([''] * 8 + ['ROLLUP', 'CUBE'])}({', '.join(keys)})"

    def query(self) -> str:
        """One that is likely to fit an index, and cannot fail."""
        model = self.random.choice(self.models)
        dimensions = list(self.random.choice(model.indexes))
        if self.chance(0.12):
            dimensions.append(self.random.choice(list(DIMENSIONS)))
        keys = list(dict.fromkeys(self.some(dimensions, 0, 3)))
        items = keys + [self.aggregate(model, dimensions) for _ in range(self.random.randint(not keys, 3))]
        conditions = [self.condition(dimensions) for _ in range(self.random.choice([0, 0, 1, 1, 2]))]
        if model.where and self.chance(0.9):
            conditions.append(model.where if self.chance(0.7) else self.condition([model.where.split()[0]]))
        if "f.a" in dimensions and self.chance(0.2):
            negation = self.random.choice(["", "NOT "])
            conditions.append(f"f.a {negation}IN (SELECT a FROM f GROUP BY a ORDER BY COUNT(*), a LIMIT 3)")
        if "f.b" in dimensions and self.chance(0.2):
            conditions.append(f"EXISTS (SELECT 1 FROM tb x WHERE x.k = f.b AND x.size < {self.random.choice(SMALL)})")
        if "/ f.n" in " ".join(items + conditions):
            conditions.insert(0, "f.n <> 0")
        where = f"WHERE {' AND '.join(conditions)}" if conditions else ""
        joins = from_clause(self.query_joins(model, aliases_of(" ".join(items + conditions))))
        if "f.tag" in dimensions and self.chance(0.15):
            joins += f" {self.random.choice(['JOIN', 'LEFT JOIN'])} tb more ON more.name = f.tag"
            items.append(self.random.choice(["SUM(more.size)", "COUNT(more.k)", "MAX(more.size + 1)"]))
        elif keys and self.chance(0.03):
            return f"SELECT {', '.join(keys)} FROM {joins} {where}"
        return f"SELECT {', '.join(items)} FROM {joins} {where} {self.grouping(keys)}"
