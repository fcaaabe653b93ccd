"""Random queries give DuckDB's answers. ASHLAR_RANDOM_QUERIES=FIRST:COUNT chooses the seeds."""

import os
from collections import Counter

import pyodbc
import pytest

from tests.support.queries import rows
from tests.support.random_queries import random_query
from tests.support.random_tables import setup_statements

QUERIES_PER_DATA_SET = 250
FIRST, COUNT = map(int, os.environ.get("ASHLAR_RANDOM_QUERIES", "0:500").split(":"))
SEEDS = range(FIRST, FIRST + COUNT)


def load(connection, data_set):
    for statement in setup_statements(data_set):
        connection.execute(statement)
    return connection


def comparable(query, result):
    return result if query.is_ordered else Counter(result)


def disagreement(db, query, expected):
    try:
        actual = rows(db, query.text)
    except pyodbc.Error as error:
        return str(error)
    if comparable(query, actual) == comparable(query, expected):
        return None
    return f"expected {len(expected)} rows {expected[:10]}\ngot {len(actual)} rows {actual[:10]}"


def unoptimized(peer, query):
    """A second opinion: DuckDB's optimizer is wrong now and then, as for seed 140948."""
    peer.execute("PRAGMA disable_optimizer")
    result = peer.execute(query.text).fetchall()
    peer.execute("PRAGMA enable_optimizer")
    return result


@pytest.mark.parametrize("data_set", sorted({seed // QUERIES_PER_DATA_SET for seed in SEEDS}))
def test_answers_equal_duckdb(db, data_set):
    duckdb = pytest.importorskip("duckdb")
    peer = load(duckdb.connect(config={"threads": 1}), data_set)
    load(db, data_set)
    seeds = [seed for seed in SEEDS if seed // QUERIES_PER_DATA_SET == data_set]
    faults, refused = [], 0
    for seed in seeds:
        query = random_query(seed)
        try:
            expected = peer.execute(query.text).fetchall()
        except duckdb.Error as error:
            refused += 1
            if isinstance(error, duckdb.InternalException | duckdb.FatalException):  # these leave it unusable
                peer = load(duckdb.connect(config={"threads": 1}), data_set)
            continue
        if disagreement(db, query, expected) and (fault := disagreement(db, query, unoptimized(peer, query))):
            faults.append(f"seed {seed}: {query.text}\n{fault}")
    print(f"{len(seeds) - refused} compared, {refused} refused by DuckDB")
    assert not faults, "\n\n".join(faults)
    assert refused <= len(seeds) // 10 + 1
