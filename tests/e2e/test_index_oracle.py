"""An index never changes an answer: random models, data, writes, builds and queries, against Indexes=off.

ASHLAR_ORACLE_QUERIES sets how many queries are compared, and ASHLAR_ORACLE_SEED the first trial's seed.
Every fourth trial races with background refresh. The others pause it, so their plans do not depend on the machine's
speed, and only they count towards the shares of queries that must reach an index.
"""

import math
import os
from collections import Counter

import pytest

from tests.support.queries import plan, rows
from tests.support.random_models import World

QUERIES = int(os.environ.get("ASHLAR_ORACLE_QUERIES", "2400"))
FIRST_SEED = int(os.environ.get("ASHLAR_ORACLE_SEED", "0"))
ROUNDS, QUERIES_PER_ROUND = 12, 10
MOST_REPEATS = 6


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
        self.is_paused, self.paused_models = seed % 4 != 3, set()
        self.counts = Counter()

    def run(self, statement):
        self.log.append(statement)
        self.db.execute(statement)

    def pause_new_models(self):
        for (name,) in rows(self.db, "SELECT model_name FROM system.models"):
            if self.is_paused and name not in self.paused_models:
                self.paused_models.add(name)
                self.run(f"ALTER MODEL {name} SET AUTO_REFRESH = FALSE")

    def answers(self, query):
        """A query that leaves rows to the table is repeated, so that they come to be indexed in memory."""
        results, text = [rows(self.db, query)], plan(self.db, query)
        while "other rows from the table" in text and len(results) <= MOST_REPEATS:
            results.append(rows(self.db, query))
            text = plan(self.db, query)
        self.counts.update(compared=1, indexed="IndexScan" in text, in_memory="indexed in memory" in text)
        return results

    def compare(self, count):
        queries = [self.world.query() for _ in range(count)]
        if self.db.autocommit and self.world.chance(0.4):
            for query in queries[:3]:
                self.run(f"ACCELERATE {query}")
            self.pause_new_models()
        answers = [self.answers(query) for query in queries]
        self.db.execute("SET INDEXES = OFF")
        for query, results in zip(queries, answers, strict=True):
            wanted = rows(self.db, query)
            for got in results:
                if not same_rows(got, wanted):
                    script = ";\n".join([*self.log, query])
                    difference = f"got    {in_order(got)}\nwanted {in_order(wanted)}"
                    pytest.fail(f"seed {self.seed}:\n{script}\n{difference}", False)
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
    total, steady = Counter(), Counter()
    for seed in range(FIRST_SEED, FIRST_SEED + trials):
        trial = Trial(project, seed)
        for statement in trial.world.setup():
            trial.run(statement)
        trial.pause_new_models()
        for _ in range(ROUNDS):
            trial.play_round()
        for table in ("f", "ta", "tb", "tc"):
            trial.run(f"DROP TABLE {table} CASCADE")
        trial.db.close()
        total += trial.counts
        if trial.is_paused:
            steady += trial.counts
    print(f"{total['compared']} queries, {total['indexed']} from an index, {total['in_memory']} with pieces in memory")
    assert steady["indexed"] >= steady["compared"] / 2
    assert steady["in_memory"] >= steady["compared"] / 50
