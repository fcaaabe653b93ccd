"""An index never changes an answer: random models, data, writes, builds and queries, against Indexes=off.

ASHLAR_ORACLE_QUERIES sets how many queries are compared, and ASHLAR_ORACLE_SEED the first trial's seed.
"""

import math
import os

import pytest

from tests.support.queries import plan, rows
from tests.support.random_models import World

QUERIES = int(os.environ.get("ASHLAR_ORACLE_QUERIES", "2400"))
FIRST_SEED = int(os.environ.get("ASHLAR_ORACLE_SEED", "0"))
ROUNDS, QUERIES_PER_ROUND = 12, 10


def in_order(result):
    return sorted(
        result, key=lambda row: [repr(round(cell, 4) + 0.0 if isinstance(cell, float) else cell) for cell in row]
    )


def same_cell(got, wanted):
    if isinstance(got, float) and isinstance(wanted, float):
        return math.isclose(got, wanted, rel_tol=1e-9, abs_tol=1e-7)
    return repr(got) == repr(wanted)


def same_rows(got, wanted):
    pairs = zip(in_order(got), in_order(wanted), strict=False)
    return len(got) == len(wanted) and all(all(map(same_cell, *pair)) for pair in pairs)


class Trial:
    def __init__(self, project, seed):
        self.seed, self.world, self.log = seed, World(seed), []
        self.db = project.connect(Cache="off")
        self.indexed = 0

    def run(self, statement):
        self.log.append(statement)
        self.db.execute(statement)

    def compare(self, count):
        queries = [self.world.query() for _ in range(count)]
        if self.db.autocommit and self.world.chance(0.4):
            for query in queries[:3]:
                self.run(f"ACCELERATE {query}")
        answers = [(rows(self.db, query), "IndexScan" in str(plan(self.db, query))) for query in queries]
        self.db.execute("SET INDEXES = OFF")
        for query, (got, is_indexed) in zip(queries, answers, strict=True):
            wanted = rows(self.db, query)
            if not same_rows(got, wanted):
                script = ";\n".join([*self.log, query])
                pytest.fail(f"seed {self.seed}:\n{script}\ngot    {in_order(got)}\nwanted {in_order(wanted)}", False)
            self.indexed += is_indexed
        self.db.execute("SET INDEXES = ON")

    def play_round(self):
        world = self.world
        self.db.autocommit = not world.chance(0.15)
        for _ in range(world.random.choice([0, 1, 1, 2])):
            self.run(world.write())
        if self.db.autocommit and world.chance(0.5):
            self.run(world.upkeep())
        self.compare(QUERIES_PER_ROUND)
        if not self.db.autocommit:
            self.run(world.random.choice(["COMMIT", "ROLLBACK"]))
            self.db.autocommit = True
        for model in world.models:
            if world.chance(0.7):
                self.run(f"BUILD MODEL {model.name}")


def test_indexes_agree_with_tables(start_server):
    project = start_server()
    trials = math.ceil(QUERIES / (ROUNDS * QUERIES_PER_ROUND))
    indexed = 0
    for seed in range(FIRST_SEED, FIRST_SEED + trials):
        trial = Trial(project, seed)
        for statement in trial.world.setup():
            trial.run(statement)
        for _ in range(ROUNDS):
            trial.play_round()
        for table in ("f", "ta", "tb", "tc"):
            trial.run(f"DROP TABLE {table} CASCADE")
        trial.db.close()
        indexed += trial.indexed
    compared = trials * ROUNDS * QUERIES_PER_ROUND
    print(f"{compared} queries, {indexed} from an index")
    assert indexed >= compared / 2
