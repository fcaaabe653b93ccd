"""Reads and runs the `.test` scripts that docs/testing.md describes."""

import itertools
import math
import re
from collections.abc import Sequence
from dataclasses import dataclass
from decimal import Decimal
from typing import Any

import pyodbc

from tests.support.queries import fails, plan, rows
from tests.support.server import Project

Row = Sequence[Any]
QUERY_OPTIONS = {"unordered", "names", "indexed", "unindexed"}


@dataclass
class Record:
    line: int
    kind: str
    argument: str
    sql: str
    expected: list[str]


def parse(text: str) -> list[Record]:
    records = []
    numbered = [(number, line) for number, line in enumerate(text.split("\n"), 1) if not line.startswith("#")]
    for is_record, group in itertools.groupby(numbered, key=lambda pair: bool(pair[1].strip())):
        if is_record:
            (number, head), *rest = group
            body = [line for _, line in rest]
            cut = body.index("----") if "----" in body else len(body)
            kind, _, argument = head.partition(" ")
            records.append(Record(number, kind, argument.strip(), "\n".join(body[:cut]), body[cut + 1 :]))
    return records


def show_value(value: Any) -> str:
    match value:
        case None:
            return "NULL"
        case bool():
            return str(value).upper()
        case Decimal():
            return f"{value:f}"
        case bytes():
            return f"x'{value.hex()}'"
        case str() if value in ("", "NULL") or value != value.strip(" "):
            return "'" + value.replace("\n", "\\n") + "'"
    return str(value).replace("\n", "\\n")


def show_row(row: Row) -> str:
    return " | ".join(map(show_value, row))


def cell_matches(value: Any, text: str) -> bool:
    if isinstance(value, float) and re.fullmatch(r"-?[\d.]+([eE][-+]?\d+)?", text):
        return math.isclose(value, float(text), rel_tol=1e-9)
    return show_value(value) == text


def row_matches(row: Row, line: str) -> bool:
    cells = [cell.strip(" ") for cell in line.split(" | ")]
    return show_row(row) == line or (len(cells) == len(row) and all(map(cell_matches, row, cells)))


def rows_match(actual: Sequence[Row], expected: Sequence[str], ordered: bool) -> bool:
    if len(actual) != len(expected):
        return False
    if ordered:
        return all(map(row_matches, actual, expected))
    unmatched = list(actual)
    for line in expected:
        at = next((at for at, row in enumerate(unmatched) if row_matches(row, line)), None)
        if at is None:
            return False
        del unmatched[at]
    return True


def check_rows(actual: Sequence[Row], expected: Sequence[str], ordered: bool, label: str = "got") -> None:
    assert rows_match(actual, expected, ordered), "\n".join(
        ["expected:", *expected, f"{label}:", *map(show_row, actual[:100])]
    )


def check_plan(text: str, conditions: Sequence[str]) -> None:
    assert conditions, "a plan record needs a condition"
    for condition in conditions:
        verb, _, wanted = condition.partition(" ")
        holds = {
            "contains": wanted in text,
            "lacks": wanted not in text,
            "matches": verb == "matches" and re.search(wanted, text, re.DOTALL),
        }
        assert holds.get(verb), f"expected a plan that {condition}\ngot:\n{text}"


class Runner:
    """Runs records on one connection, with the result cache off."""

    def __init__(self, project: Project) -> None:
        self.project = project
        self.keys = {"Cache": "off"}
        self.connection = project.connect(True, **self.keys)

    def run(self, records: Sequence[Record]) -> list[tuple[Record, str]]:
        """The failures. A failed statement ends the run, since what follows depends on it."""
        handlers = {
            "statement": self.statement,
            "query": self.query,
            "error": self.error,
            "plan": self.plan,
            "connect": self.connect,
        }
        failures = []
        for record in records:
            try:
                assert record.kind in handlers, f'unknown kind of record "{record.kind}"'
                handlers[record.kind](record)
            except (AssertionError, pyodbc.Error) as error:
                failures.append((record, str(error)))
                if record.kind in ("statement", "connect"):
                    break
        self.connection.close()
        return failures

    def statement(self, record: Record) -> None:
        assert record.sql and not record.expected, "a statement record holds SQL and no rows"
        for sql in filter(str.strip, re.split(r";[ \t]*$", record.sql, flags=re.MULTILINE)):
            count = self.connection.execute(sql.strip()).rowcount
        assert not record.argument or count == int(record.argument), f"expected {record.argument} rows, got {count}"

    def query(self, record: Record) -> None:
        options, expected = set(record.argument.split()), record.expected
        assert options <= QUERY_OPTIONS, f"unknown options {options - QUERY_OPTIONS}"
        ordered = "unordered" not in options
        cursor = self.connection.execute(record.sql)
        if "names" in options:
            check_rows([[column[0] for column in cursor.description]], expected[:1], ordered)
            expected = expected[1:]
        check_rows([tuple(row) for row in cursor.fetchall()], expected, ordered)
        if "unindexed" in options:
            check_plan(plan(self.connection, record.sql), ["lacks IndexScan"])
        if "indexed" in options:
            check_plan(plan(self.connection, record.sql), ["contains IndexScan"])
            oracle = self.project.connect(True, **self.keys | {"Indexes": "off"})
            check_rows(rows(oracle, record.sql), expected, ordered, "got with Indexes=off")
            oracle.close()

    def error(self, record: Record) -> None:
        sqlstate, _, message = record.argument.partition(" ")
        with fails(sqlstate, message):
            cursor = self.connection.execute(record.sql)
            if cursor.description:
                cursor.fetchall()

    def plan(self, record: Record) -> None:
        check_plan(plan(self.connection, f"{record.argument} {record.sql}"), record.expected)

    def connect(self, record: Record) -> None:
        self.connection.close()
        self.keys = {"Cache": "off"} | dict(pair.split("=", 1) for pair in record.argument.split(";") if pair)
        self.connection = self.project.connect(True, **self.keys)
