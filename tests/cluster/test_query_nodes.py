"""One writer and two query nodes on SeaweedFS, any of which may be killed."""

import functools
import itertools
import threading
from concurrent.futures import ThreadPoolExecutor
from contextlib import closing, suppress

import pyodbc
import pytest

from tests.support import rest
from tests.support.nodes import Nodes, ask, catch_up, is_healthy, node_figure, paused
from tests.support.queries import fails, plan, rows, scalar
from tests.support.seaweed import start_seaweed
from tests.support.server import ServerError
from tests.support.workloads import numbers

BATCH_ROWS = 50_000
LIVE_BATCHES = 3
SHOPS = 5
# The round comes from the same snapshot as the totals, so each answer says what it should be.
TOTALS = """SELECT (SELECT done FROM progress), shop, COUNT(*), SUM(price) FROM sales GROUP BY shop ORDER BY shop"""
ENDLESS = "SELECT COUNT(*) FROM sales a, sales b, sales c WHERE a.price * b.price + c.price < 0"

folder_numbers = itertools.count()


@pytest.fixture(scope="module")
def seaweed(tmp_path_factory):
    with start_seaweed(tmp_path_factory.mktemp("seaweed")) as started:
        yield started


@pytest.fixture
def folder():
    return f"database {next(folder_numbers)}"


@pytest.fixture
def nodes(seaweed, folder, start_server):
    settings = {"storage_url": f"s3://lake/{folder}", "storage_lease": "4s", "storage_poll": "50ms"}
    return Nodes(start_server, {**seaweed.config, **settings, "storage_cache_size": "1MB"})


@functools.cache
def batch_total(batch, shop):
    return sum((n * 7919 + batch) % 1_000_003 for n in range(shop, BATCH_ROWS, SHOPS))


def expected_totals(done):
    batches = range(max(done - LIVE_BATCHES, 0) + 1, done + 1)
    count = len(batches) * BATCH_ROWS // SHOPS
    return [(done, shop, count, sum(batch_total(batch, shop) for batch in batches)) for shop in range(SHOPS)]


def write_round(writer):
    """One transaction adds a batch and deletes an old one. Returns the round's number."""
    with closing(writer.connect(autocommit=False)) as connection:
        batch = scalar(connection, "SELECT done FROM progress") + 1
        columns = f"{batch}, n, MOD(n, {SHOPS}), MOD(CAST(n AS BIGINT) * 7919 + {batch}, 1000003)"
        connection.execute(f"INSERT INTO sales SELECT {columns} FROM {numbers(BATCH_ROWS)}")
        connection.execute("DELETE FROM sales WHERE batch <= ?", batch - LIVE_BATCHES)
        connection.execute("UPDATE progress SET done = ?", batch)
        connection.commit()
    return batch


def create_sales(writer):
    writer.execute(
        "CREATE TABLE progress AS SELECT 0 AS done",
        "CREATE TABLE sales (batch INTEGER, id INTEGER, shop INTEGER, price BIGINT)",
        "CREATE MODEL m FROM sales DIMENSIONS (batch, id, shop) MEASURES (SUM(price), COUNT(*)) WITH (AUTO_REFRESH FALSE)",
        "CREATE AGGREGATE INDEX by_shop ON m (shop)",
        "CREATE AGGREGATE INDEX by_row ON m (batch, id, shop)",
    )
    write_round(writer)
    writer.execute("BUILD MODEL m")


class Traffic:
    """Rounds of writes, builds and compactions on the writer, and checked queries on the others.

    Only a server that the test has killed, or whose lease has lapsed, may fail to answer."""

    def __init__(self, writer, readers):
        self.writer, self.readers = writer, readers
        self.killed = []
        self.acknowledged = 1
        self.answered = [0] * len(readers)
        self._stops = threading.Event()
        self._pool = ThreadPoolExecutor(1 + len(readers))
        self._tasks = [self._pool.submit(self._repeat, self._write)]
        self._tasks += [self._pool.submit(self._repeat, self._read, place) for place in range(len(readers))]

    def kill(self, server):
        self.killed.append(id(server))
        server.kill()

    def wait_for_progress(self):
        goal = self.acknowledged + 2
        rest.wait_until(lambda: min(self.answered) >= goal or any(task.done() for task in self._tasks), 120)

    def close(self):
        self._stops.set()
        self._pool.shutdown()
        for task in self._tasks:
            task.result()

    def _repeat(self, step, *place):
        while not self._stops.wait(0.01):
            server = self.readers[place[0]] if place else self.writer
            try:
                step(server, *place)
            except pyodbc.Error as error:
                assert id(server) in self.killed or "57P03" in str(error), error

    def _write(self, writer):
        self.acknowledged = write_round(writer)
        writer.execute("REFRESH MODEL m", "COMPACT TABLE sales" if self.acknowledged % 2 else "CHECKPOINT")

    def _read(self, reader, place):
        for indexes in ("on", "off"):
            answer = ask(reader, TOTALS, Indexes=indexes)
            assert answer == expected_totals(answer[0][0])
            self.answered[place] = answer[0][0]


def wait_until_running(server, sql):
    with closing(server.connect()) as watcher:
        rest.wait_until(lambda: rows(watcher, sql), 120)


def run_until_killed(server):
    with suppress(pyodbc.Error):
        ask(server, ENDLESS)


@pytest.mark.parametrize("moment", ["build", "query"])
@pytest.mark.parametrize("victim", ["writer", 0, 1])
def test_killing_any_node_gives_no_wrong_answer(nodes, victim, moment):
    writer = nodes.writer()
    create_sales(writer)
    readers = [nodes.query_node(), nodes.query_node()]
    doomed = writer if victim == "writer" else readers[victim]
    with closing(Traffic(writer, readers)) as traffic:
        traffic.wait_for_progress()
        if moment == "build":
            wait_until_running(writer, "SELECT * FROM system.jobs WHERE state = 'RUNNING'")
        else:
            threading.Thread(target=run_until_killed, args=[doomed], daemon=True).start()
            wait_until_running(
                doomed, "SELECT * FROM system.queries WHERE sql_text LIKE 'SELECT COUNT(*) FROM sales a%'"
            )
        traffic.kill(doomed)
        if victim == "writer":
            acknowledged = traffic.acknowledged
            writer = nodes.writer()
            assert ask(writer, "SELECT done FROM progress")[0][0] >= acknowledged
            traffic.writer = writer
        else:
            readers[victim] = nodes.query_node()
        traffic.wait_for_progress()
    writer.execute("REFRESH MODEL m")
    for reader in readers:
        catch_up(reader, writer)
        assert ask(reader, TOTALS) == expected_totals(traffic.acknowledged)
        assert "IndexScan" in plan(reader.connect(), TOTALS)


def test_a_new_node_on_an_empty_disk_serves_with_no_writer(nodes):
    writer = nodes.writer()
    create_sales(writer)
    writer.kill()
    reader = nodes.query_node()
    assert ask(reader, TOTALS) == ask(reader, TOTALS, Indexes="off") == expected_totals(1)
    assert node_figure(reader, "fetched_bytes") > 0


def test_a_second_writer_is_refused(nodes):
    writer = nodes.writer()
    create_sales(writer)
    with pytest.raises(ServerError, match="has a live writer"):
        nodes.writer()
    assert write_round(writer) == 2


@pytest.mark.parametrize("had_writer", [False, True])
def test_of_writers_that_start_together_one_wins(nodes, had_writer):
    if had_writer:
        nodes.writer().kill()

    def try_to_start(_):
        try:
            return nodes.writer()
        except ServerError as error:
            assert "has a live writer" in str(error)
            return None

    with ThreadPoolExecutor(4) as pool:
        [winner] = filter(None, pool.map(try_to_start, range(4)))
    create_sales(winner)


def test_a_paused_writer_can_never_publish(nodes):
    old = nodes.writer()
    create_sales(old)
    open_transaction = old.connect(autocommit=False)
    open_transaction.execute("DELETE FROM sales")
    with paused(old):
        new = nodes.writer()
        write_round(new)
        new.execute("CHECKPOINT")
    with fails("57P03"):
        open_transaction.execute("COMMIT")
    rest.wait_until(lambda: "taken over" in old.log())
    assert not is_healthy(old)
    old.stop()
    assert ask(nodes.query_node(), TOTALS) == expected_totals(2)


def test_what_nothing_refers_to_is_collected(nodes, seaweed, folder):
    writer = nodes.writer()
    create_sales(writer)
    reader = nodes.query_node()
    for _ in range(4):
        write_round(writer)
        writer.execute("REFRESH MODEL m", "COMPACT TABLE sales", "CHECKPOINT")
    nodes.query_node().kill()
    writer.execute("DROP MODEL m")
    kinds = ("parts", "catalog", "leases")
    rest.wait_until(lambda: [len(seaweed.keys(f"{folder}/{kind}/")) for kind in kinds] == [1, 1, 1], 120)
    assert ask(reader, TOTALS) == expected_totals(5)


def test_a_damaged_part_is_refused(nodes, seaweed, folder):
    writer = nodes.writer()
    writer.execute(f"CREATE TABLE t AS SELECT MD5('' || n) AS a FROM {numbers(BATCH_ROWS)}")
    [key] = seaweed.keys(f"{folder}/parts/")
    stored = bytearray(seaweed.request("GET", key))
    stored[len(stored) // 2] ^= 1
    seaweed.request("PUT", key, bytes(stored))
    with fails("XX001", key):
        ask(nodes.query_node(), "SELECT MAX(a) FROM t")


def test_copy_reads_partition_folders_past_one_page(seaweed, start_server):
    def put(number):
        seaweed.request("PUT", f"in/city=São Paulo/day={number % 7}/{number}.csv", b"price\n%d\n" % number)

    with ThreadPoolExecutor(4) as pool:
        list(pool.map(put, range(1010)))
    server = start_server(config={**seaweed.config, "import_url": "s3://lake/in"})
    server.execute("COPY t FROM 's3://lake/in' (CREATE true)")
    totals = "SELECT city, COUNT(DISTINCT day), COUNT(*), SUM(price) FROM t GROUP BY city"
    assert ask(server, totals) == [("São Paulo", 7, 1010, sum(range(1010)))]
