"""Seeded random queries over random_tables, in the SQL that Ashlar and DuckDB share.

Every query has one right answer and cannot fail: limits follow a total order, scalar sub-queries have at most one
row, and divisors are tested for zero.
"""

import itertools
import random
from collections.abc import Callable, Sequence
from dataclasses import dataclass, replace
from typing import TypeVar

from tests.support.random_tables import (
    BOOLEAN,
    DATE,
    DECIMAL,
    EMPTY_TABLE,
    INTEGER,
    LARGE_TABLE,
    SMALL_TABLES,
    TEXT,
    Table,
    literal,
)

T = TypeVar("T")
COMPARISONS = ["=", "<>", "<>", "<", "<=", ">", ">="]
SET_OPERATORS = ["UNION", "UNION ALL", "UNION ALL", "INTERSECT", "INTERSECT ALL", "EXCEPT", "EXCEPT ALL"]


@dataclass(frozen=True)
class Column:
    text: str
    kind: str


@dataclass(frozen=True)
class Scope:
    """What an expression may read, and how many more levels of query it may open."""

    own: tuple[Column, ...] = ()
    outer: tuple[Column, ...] = ()
    named: tuple[Table, ...] = ()
    depth: int = 0

    def inner(self) -> "Scope":
        return Scope((), self.own + self.outer, self.named, self.depth - 1)

    def over(self, columns: Sequence[Column]) -> "Scope":
        return replace(self, own=tuple(columns))

    def plain(self) -> "Scope":
        return Scope(self.own)


@dataclass(frozen=True)
class Query:
    text: str
    is_ordered: bool


class Generator:
    def __init__(self, seed: int) -> None:
        self.chance = random.Random(seed)
        self.numbers = itertools.count(1)

    def sometimes(self, share: float) -> bool:
        return self.chance.random() < share

    def pick(self, options: Sequence[T]) -> T:
        return self.chance.choice(options)

    def one_of(self, *makers: Callable[[], str]) -> str:
        return self.pick(makers)()

    def kind(self) -> str:
        return self.pick([INTEGER] * 6 + [TEXT, TEXT, DECIMAL, DATE])

    def kind_in(self, scope: Scope) -> str:
        kinds = [column.kind for column in scope.own if column.kind != BOOLEAN]
        return self.pick(kinds) if kinds and self.sometimes(0.95) else self.kind()

    def kinds(self) -> list[str]:
        return [self.kind() for _ in range(self.chance.randint(1, 3))]

    def constant(self, kind: str) -> str:
        return f"CAST(NULL AS {kind})" if self.sometimes(0.07) else literal(self.chance, kind)

    def column(self, columns: Sequence[Column], kind: str) -> str:
        fitting = [column.text for column in columns if column.kind == kind]
        return self.pick(fitting) if fitting else self.constant(kind)

    def atom(self, scope: Scope, kind: str) -> str:
        if self.sometimes(0.12):
            return self.constant(kind)
        return self.column(scope.outer if scope.outer and self.sometimes(0.15) else scope.own, kind)

    def value(self, scope: Scope, kind: str, size: int = 2) -> str:
        if size <= 0 or self.sometimes(0.6):
            return self.atom(scope, kind)
        if scope.depth > 0 and self.sometimes(0.3):
            return f"({self.scalar_query(scope.inner(), kind)})"

        def operand(of: str = kind) -> str:
            return self.value(scope, of, size - 1)

        makers: list[Callable[[], str]] = [
            lambda: f"COALESCE({operand()}, {operand()})",
            lambda: f"NULLIF({operand()}, {self.atom(scope, kind)})",
            lambda: f"CASE WHEN {self.condition(scope, size - 1)} THEN {operand()} ELSE {operand()} END",
            lambda: f"CASE WHEN {self.condition(scope, size - 1)} THEN {operand()} END",
        ]
        if kind in (INTEGER, DECIMAL):
            makers += [lambda: f"({operand()} {self.pick('+-')} {operand(INTEGER)})"] * 3
        if kind == INTEGER:
            divisor = self.atom(scope, INTEGER)
            makers += [
                lambda: f"({operand()} % 3)",
                lambda: f"EXTRACT(MONTH FROM {operand(DATE)})",
                lambda: f"CASE WHEN {divisor} <> 0 THEN {operand()} % {divisor} END",
            ]
        if kind == TEXT:
            makers.append(lambda: f"({operand()} || {operand()})")
        return self.one_of(*makers)

    def simple_condition(self, scope: Scope, size: int) -> str:
        kind = self.kind_in(scope)
        left = self.value(scope, kind, size)
        negation = self.pick(["", "", "NOT "])
        comparison = self.pick(COMPARISONS)
        date, divisor = self.atom(scope, DATE), self.atom(scope, INTEGER)
        return self.one_of(
            lambda: f"{left} {comparison} {self.constant(kind)}",
            lambda: f"{left} {comparison} {self.constant(kind)}",
            lambda: f"{left} {comparison} {self.value(scope, kind, size)}",
            lambda: f"{left} {comparison} {self.value(scope, kind, size)}",
            lambda: f"{left} IS {negation}NULL",
            lambda: f"{left} IS {negation}DISTINCT FROM {self.atom(scope, kind)}",
            lambda: f"{left} {negation}IN ({', '.join(self.constant(kind) for _ in range(3))})",
            lambda: f"{left} {negation}BETWEEN {self.constant(kind)} AND {self.atom(scope, kind)}",
            lambda: self.one_of(
                lambda: f"{self.atom(scope, TEXT)} {negation}LIKE '{self.pick(['a%', '%b', '_', '%a%'])}'",
                lambda: f"EXTRACT(YEAR FROM {date}) {comparison} {self.chance.randint(2019, 2021)}",
                lambda: f"CAST({date} AS TIMESTAMP) {comparison} TIMESTAMP '2020-01-01 {self.pick('01')}0:00:00'",
                lambda: f"{self.atom(scope, INTEGER)} {comparison} {self.atom(scope, DECIMAL)}",
                lambda: f"({divisor} <> 0 AND {self.atom(scope, INTEGER)} % {divisor} {comparison} 1)",
                lambda: self.atom(scope, BOOLEAN),
            ),
        )

    def subquery_condition(self, scope: Scope) -> str:
        kind, negation = self.kind_in(scope), self.pick(["", "NOT "])
        left, query = self.value(scope, kind, 1), self.query(scope.inner(), [kind])
        alone = Scope(depth=scope.depth - 1)  # DuckDB takes no correlated IN of several columns
        return self.one_of(
            lambda: f"{negation}EXISTS ({query})",
            lambda: f"{left} {negation}IN ({query})",
            lambda: f"({left}, {self.atom(scope, INTEGER)}) {negation}IN ({self.query(alone, [kind, INTEGER])})",
            lambda: f"{left} {self.pick(COMPARISONS)} {self.pick(['SOME', 'ALL'])} ({query})",
            lambda: f"{left} {self.pick(COMPARISONS)} ({self.scalar_query(scope.inner(), kind)})",
        )

    def condition(self, scope: Scope, size: int = 2) -> str:
        if scope.depth > 0 and self.sometimes(0.25):
            return self.subquery_condition(scope)
        if size <= 0 or self.sometimes(0.55):
            return self.simple_condition(scope, size - 1)
        first, second = self.condition(scope, size - 1), self.condition(scope, size - 1)
        return self.one_of(
            lambda: f"({first} AND {second})",
            lambda: f"({first} OR {second})",
            lambda: f"({first} OR {second})",
            lambda: f"({first} OR {second})",
            lambda: f"NOT ({first})",
            lambda: f"({first}) IS {self.pick(['TRUE', 'NOT TRUE', 'FALSE', 'NOT FALSE', 'NULL'])}",
            lambda: f"(({first} AND {second}) OR ({self.condition(scope, 0)} AND {first}))",
            lambda: f"CASE WHEN {first} THEN 1 WHEN {second} THEN 0 END {self.pick(COMPARISONS)} {self.pick('01')}",
        )

    def link(self, left: Sequence[Column], right: Sequence[Column]) -> str:
        kind = self.pick([INTEGER] * 5 + [TEXT])
        first, second = self.column(left, kind), self.column(right, kind)
        if self.sometimes(0.05):
            return f"({first} = {second} OR ({first} IS NULL AND {second} IS NULL))"
        return f"{first} {self.pick(['='] * 8 + ['<', '<>', 'IS NOT DISTINCT FROM'])} {second}"

    def table(self, table: Table) -> tuple[str, list[Column]]:
        alias = f"r{next(self.numbers)}"
        return f"{table.name} {alias}", [Column(f"{alias}.{name}", kind) for name, kind in table.columns.items()]

    def derived_table(self, text: str, kinds: Sequence[str]) -> tuple[str, list[Column]]:
        names = {f"c{i}": kind for i, kind in enumerate(kinds)}
        source, columns = self.table(Table(f"({text})", names, 0))
        return f"{source} ({', '.join(names)})", columns

    def source(self, scope: Scope) -> tuple[str, list[Column]]:
        kinds = [INTEGER, *self.kinds()]
        if scope.named and self.sometimes(0.5):
            return self.table(self.pick(scope.named))
        if scope.depth > 0 and self.sometimes(0.3):
            return self.derived_table(self.query(scope.over(()).inner(), kinds), kinds)
        if self.sometimes(0.05):
            rows = [", ".join(self.constant(kind) for kind in kinds) for _ in range(self.chance.randint(1, 3))]
            return self.derived_table(f"VALUES ({'), ('.join(rows)})", kinds)
        return self.table(EMPTY_TABLE if self.sometimes(0.03) else self.pick(SMALL_TABLES))

    def join(self, scope: Scope) -> tuple[str, list[Column]]:
        """One more item of a FROM clause whose columns so far are the scope's own."""
        if scope.depth > 0 and self.sometimes(0.1):
            kinds = self.kinds()
            text, columns = self.derived_table(self.query(scope.inner(), kinds), kinds)
            return self.pick([f"CROSS JOIN LATERAL {text}", f"LEFT JOIN LATERAL {text} ON TRUE"]), columns
        text, columns = self.source(scope)
        kind = self.pick(["INNER"] * 4 + ["LEFT"] * 3 + ["RIGHT", "FULL", "CROSS"])
        if kind == "CROSS":
            return f"CROSS JOIN {text}", columns
        terms = [self.link(scope.own, columns) for _ in range(self.pick([1] * 6 + [2]))]
        if self.sometimes(0.3):
            both = scope.over([*scope.own, *columns])
            terms.append(self.condition(both if kind == "INNER" or self.sometimes(0.3) else both.plain(), 1))
        return f"{kind} JOIN {text} ON {' AND '.join(terms)}", columns

    def rows(self, scope: Scope, first: Table | None) -> tuple[str, Scope]:
        """FROM and WHERE."""
        text, columns = self.table(first) if first else self.source(scope)
        for _ in range(self.pick([0, 0, 0, 1, 1] if scope.outer else [0, 0, 1, 1, 2, 2 if first else 3])):
            joined, more = self.join(scope.over(columns))
            text, columns = f"{text} {joined}", columns + more
        scope = scope.over(columns)
        terms = [self.condition(scope) for _ in range(self.pick([0, 0, 0, 0, 1, 1, 1, 1, 2]))]
        if scope.outer and self.sometimes(0.6):
            terms.append(self.link(scope.own, scope.outer))
        return f"FROM {text}" + (f" WHERE {' AND '.join(terms)}" if terms else ""), scope

    def aggregate(self, scope: Scope, kind: str) -> str:
        """Its argument reads no outer column, which could make it an aggregate of the outer query."""
        argument = self.value(scope.plain(), kind, 1)
        calls = [f"MIN({argument})", f"MAX({argument})"]
        if kind in (INTEGER, DECIMAL):
            calls += [f"SUM({argument})", f"SUM({argument})", f"SUM(DISTINCT {argument})"]
        if kind == INTEGER:
            other = self.atom(scope.plain(), self.kind())
            calls += ["COUNT(*)", "COUNT(*)", f"COUNT({other})", f"COUNT(DISTINCT {other})"]
        call = self.pick(calls)
        return f"{call} FILTER (WHERE {self.condition(scope.plain(), 0)})" if self.sometimes(0.15) else call

    def direction(self) -> str:
        return f"{self.pick(['ASC', 'DESC'])} NULLS {self.pick(['FIRST', 'LAST'])}"

    def window(self, scope: Scope, kind: str) -> str:
        """Where ties would matter, only rows that are alike in every column tie."""
        partition = f"PARTITION BY {self.pick(scope.own).text} " if self.sometimes(0.6) else ""
        order = f"ORDER BY {self.pick(scope.own).text} {self.direction()}"
        total_order = order + "".join(f", {column.text} {self.direction()}" for column in scope.own)
        start = self.pick(["UNBOUNDED PRECEDING", "2 PRECEDING", "CURRENT ROW"])
        frame = f"BETWEEN {start} AND {self.pick(['CURRENT ROW', '1 FOLLOWING', 'UNBOUNDED FOLLOWING'])}"
        call, argument = self.aggregate(scope, kind), self.column(scope.own, kind)
        options = [
            f"{call} OVER ({partition})",
            f"{call} OVER ({partition}{order})",
            f"{call} OVER ({partition}{total_order} ROWS {frame})",
            f"{call} OVER ({partition}ORDER BY {self.column(scope.own, INTEGER)} {self.direction()} RANGE {frame})",
            f"{self.pick(['LAG', 'LEAD'])}({argument}) OVER ({partition}{total_order})",
            f"{self.pick(['FIRST', 'LAST'])}_VALUE({argument}) OVER ({partition}{total_order} ROWS {frame})",
        ]
        if kind == INTEGER:
            options.append(f"{self.pick(['RANK', 'DENSE_RANK'])}() OVER ({partition}{order})")
            options.append(f"{self.pick(['ROW_NUMBER()', 'NTILE(3)'])} OVER ({partition}{total_order})")
        return self.pick(options)

    def grouping(self, keys: Sequence[Column]) -> str:
        names = [key.text for key in keys]
        listed = ", ".join(names)
        if self.sometimes(0.75):
            return listed
        return self.pick([f"ROLLUP ({listed})", f"CUBE ({listed})", f"GROUPING SETS (({listed}), ({names[0]}))"])

    def grouped_select(self, rows: str, scope: Scope, kinds: Sequence[str]) -> str:
        keys = self.chance.sample(scope.own, min(len(scope.own), self.pick([0, 1, 1, 2, 3])))
        if keys and keys[0].kind == INTEGER and self.sometimes(0.15):
            keys.append(Column(f"({self.column(scope.own, INTEGER)} % 2)", INTEGER))
            scope = replace(scope, depth=0)
        grouped = scope.over(keys)

        def item(kind: str) -> str:
            if keys and kind == INTEGER and self.sometimes(0.05):
                return f"GROUPING({self.pick(keys).text})"
            is_key = any(key.kind == kind for key in keys) and self.sometimes(0.5)
            return self.value(grouped, kind, 1) if is_key else self.aggregate(scope, kind)

        text = f"SELECT {self.named([item(kind) for kind in kinds])} {rows}"
        if keys:
            text += f" GROUP BY {self.grouping(keys)}"
        if self.sometimes(0.2):
            test = f"{self.aggregate(scope, INTEGER)} {self.pick(COMPARISONS)} {self.atom(grouped, INTEGER)}"
            text += f" HAVING {self.condition(grouped, 1) if keys and self.sometimes(0.5) else test}"
        return text

    def named(self, items: Sequence[str]) -> str:
        return ", ".join(f"{item} AS c{i}" for i, item in enumerate(items))

    def select(self, scope: Scope, kinds: Sequence[str], first: Table | None = None) -> str:
        rows, scope = self.rows(scope, first)
        if self.sometimes(0.8 if first else 0.3):
            return self.grouped_select(rows, scope, kinds)
        items = [self.value(scope, kind) for kind in kinds]
        if scope.outer and self.sometimes(0.1):
            items[0] = self.column(scope.outer, kinds[0])
        if not first and self.sometimes(0.15):
            items[-1] = self.window(scope, kinds[-1])
        return f"SELECT {'DISTINCT ' if self.sometimes(0.15) else ''}{self.named(items)} {rows}"

    def ordered(self, text: str, width: int) -> str:
        positions = self.chance.sample(range(1, width + 1), width)
        return f"{text} ORDER BY {', '.join(f'{position} {self.direction()}' for position in positions)}"

    def limit(self, count: int) -> str:
        return f"LIMIT {count}{self.pick(['', '', ' OFFSET 1'])}"

    def with_query(self, scope: Scope, kinds: Sequence[str]) -> str:
        own = [INTEGER, *self.kinds()]
        table = Table(f"w{next(self.numbers)}", {f"c{i}": kind for i, kind in enumerate(own)}, 0)
        lower = replace(scope, depth=scope.depth - 1)
        definition, keyword = self.query(lower, own), "WITH"
        if self.sometimes(0.2):
            seed = ", ".join(["CAST(c0 % 4 AS INTEGER)", *list(table.columns)[1:]])
            step = ", ".join(["c0 + 1", *list(table.columns)[1:]])
            first = f"SELECT {seed} FROM ({definition}) seed"
            definition = f"{first} {self.pick(['UNION', 'UNION ALL'])} SELECT {step} FROM {table.name} WHERE c0 < 3"
            keyword = "WITH RECURSIVE"
        body = self.select(replace(scope, named=(*scope.named, table)), kinds)
        return f"{keyword} {table.name} ({', '.join(table.columns)}) AS ({definition}) {body}"

    def unlimited_query(self, scope: Scope, kinds: Sequence[str]) -> str:
        if scope.depth > 0 and self.sometimes(0.1):
            return self.with_query(scope, kinds)
        if self.sometimes(0.12):
            lower = replace(scope, depth=scope.depth - 1)
            return f"({self.query(lower, kinds)}) {self.pick(SET_OPERATORS)} ({self.query(lower, kinds)})"
        return self.select(scope, kinds)

    def query(self, scope: Scope, kinds: Sequence[str]) -> str:
        text = self.unlimited_query(scope, kinds)
        if self.sometimes(0.1):
            return f"{self.ordered(text, len(kinds))} {self.limit(self.chance.randint(1, 4))}"
        return text

    def scalar_query(self, scope: Scope, kind: str) -> str:
        if self.sometimes(0.3):
            return f"{self.ordered(self.unlimited_query(scope, [kind]), 1)} {self.limit(1)}"
        if self.sometimes(0.15):
            table = self.pick([table for table in SMALL_TABLES if table.key])
            source, columns = self.table(table)
            lookup = f"{columns[0].text} = {self.column(scope.outer, INTEGER)}"
            return f"SELECT {self.value(scope.over(columns), kind)} FROM {source} WHERE {lookup}"
        rows, inner = self.rows(scope, None)
        total = self.aggregate(inner, kind)
        return f"SELECT {f'COALESCE({total}, {self.atom(scope, kind)})' if self.sometimes(0.15) else total} {rows}"

    def statement(self) -> Query:
        kinds = self.kinds()
        if self.sometimes(0.08):
            text = self.select(Scope(depth=self.pick([0, 0, 1])), kinds, LARGE_TABLE)
        else:
            text = self.unlimited_query(Scope(depth=self.pick([0, 1, 1, 1, 2, 2, 3])), kinds)
        if self.sometimes(0.75):
            return Query(text, is_ordered=False)
        limit = f" {self.limit(self.chance.randint(1, 8))}" if self.sometimes(0.6) else ""
        return Query(self.ordered(text, len(kinds)) + limit, is_ordered=True)


def random_query(seed: int) -> Query:
    return Generator(seed).statement()
