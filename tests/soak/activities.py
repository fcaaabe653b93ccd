"""What the soak's clients do. Each is a generator that yields after one round, so that the test sets the pace.

Every commit keeps these true, so any answer can be checked at any moment:
- the accounts' balances add up to the same total;
- a batch of entries is whole, and its amounts add up to zero;
- the ids of the stream's rows have no gap and no repeat.
"""

import http.client
import itertools
import json
from concurrent.futures import ThreadPoolExecutor
from contextlib import closing, contextmanager
from random import Random

import pyodbc

from tests.support import avatica, rest
from tests.support.queries import fails, rows, scalar
from tests.support.server import HOST
from tests.support.workloads import ENDLESS, create_numbers

ACCOUNTS, OPENING_BALANCE, BRANCHES = 2000, 100, 20
BATCH_ROWS, KEPT_BATCHES = 4000, 25
KEPT_EVENTS = 20_000

SCHEMA = f"""
CREATE TABLE branch (id INTEGER PRIMARY KEY, region VARCHAR(20));
CREATE TABLE account (id INTEGER PRIMARY KEY, branch_id INTEGER, balance BIGINT);
CREATE TABLE entry (batch INTEGER, branch_id INTEGER, amount BIGINT, note VARCHAR);
CREATE TABLE event (id BIGINT, kind INTEGER);
INSERT INTO branch SELECT n, 'r' || MOD(n, 3) FROM numbers WHERE n < {BRANCHES};
INSERT INTO account SELECT n, MOD(n, {BRANCHES}), {OPENING_BALANCE} FROM numbers WHERE n < {ACCOUNTS};
CREATE MODEL balances FROM account a JOIN branch b ON a.branch_id = b.id
    DIMENSIONS (b.region) MEASURES (SUM(a.balance), COUNT(*));
CREATE MODEL entries FROM entry e JOIN branch b ON e.branch_id = b.id
    DIMENSIONS (e.batch, b.region) MEASURES (SUM(e.amount), COUNT(*), COUNT(DISTINCT e.amount)) PARTITION BY e.batch;
CREATE MODEL events FROM event DIMENSIONS (kind) MEASURES (COUNT(*), SUM(id), MIN(id), MAX(id));
BUILD MODEL balances; BUILD MODEL entries; BUILD MODEL events
"""


def set_up(server, producer):
    with closing(server.connect()) as db:
        create_numbers(db)
        db.execute(SCHEMA)
        db.execute(f"CREATE STREAM s INTO event FROM KAFKA ({producer.options()})")


def check_balances(ask):
    regions = ask("SELECT SUM(balance), COUNT(*) FROM account a JOIN branch b ON branch_id = b.id GROUP BY region")
    assert [sum(column) for column in zip(*regions, strict=True)] == [ACCOUNTS * OPENING_BALANCE, ACCOUNTS], regions


def check_batches(ask):
    measures = "SUM(amount), COUNT(*), COUNT(DISTINCT amount)"
    for batch in ask(f"SELECT {measures} FROM entry e JOIN branch b ON branch_id = b.id GROUP BY batch"):
        assert batch == [0, BATCH_ROWS, BATCH_ROWS], batch


def check_events(ask):
    for count, total, first, last in ask("SELECT COUNT(*), SUM(id), MIN(id), MAX(id) FROM event HAVING COUNT(*) > 0"):
        assert (count, 2 * total) == (last - first + 1, (first + last) * count), (count, total, first, last)


def read(query):
    """`query` gives the rows of some SQL through one protocol."""
    for check in itertools.cycle([check_balances, check_batches, check_events]):
        check(lambda sql: [[int(cell) for cell in row] for row in query(sql)])
        yield


def read_odbc(server):
    db = server.connect()
    return read(lambda sql: rows(db, sql))


def read_tables_on_new_connections(server):
    def query(sql):
        with closing(server.connect(Indexes="off")) as db:
            return rows(db, sql)

    return read(query)


def read_rest(server):
    return read(lambda sql: rest.query(server, sql).json["results"])


def read_avatica(server):
    def query(sql):
        client = avatica.Client(server).open()
        with closing(client.link):
            frame = client.run(sql)["firstFrame"]
            client.call("closeConnection")
        return frame["rows"]

    return read(query)


def sort_through_disk(server):
    db = server.create_project("small").connect(Cache="off")
    create_numbers(db)
    ranked = "SELECT n, ROW_NUMBER() OVER (ORDER BY LPAD(CAST(n AS VARCHAR), 200, '0')) AS place FROM numbers"
    while True:
        assert scalar(db, f"SELECT COUNT(*) FROM ({ranked}) WHERE place = n + 1") == 100_000
        yield


@contextmanager
def may_conflict():
    try:
        yield
    except pyodbc.Error as error:
        if error.args[0] != "40001":
            raise


def transfer(server, seed):
    db, random = server.connect(autocommit=False), Random(seed)
    while True:
        with may_conflict():
            for change in (7, -7):
                db.execute("UPDATE account SET balance = balance + ? WHERE id = ?", change, random.randrange(50))
            if random.random() < 0.9:
                db.commit()
        db.rollback()
        yield


def load_batches(server):
    db, half = server.connect(), BATCH_ROWS // 2
    amounts = [*range(-half, 0), *range(1, half + 1)]
    file = server.import_dir / "batch.csv"
    for batch in itertools.count():
        file.write_text("".join(f"{batch},{n % BRANCHES},{n},note {n * batch} {'x' * (n % 70)}\n" for n in amounts))
        if batch % 2:
            db.execute(f"COPY entry FROM '{file}' (HEADER false)")
        else:
            done = server.ashlar("load", "entry", file, "--no-header")
            assert done.returncode == 0, done.stderr
        db.execute("DELETE FROM entry WHERE batch <= ?", batch - KEPT_BATCHES)
        assert scalar(db, "SELECT COUNT(*) FROM entry") == min(batch + 1, KEPT_BATCHES) * BATCH_ROWS
        yield


def produce(server, producer):
    db = server.connect()
    for first in itertools.count(0, 500):
        producer.send((json.dumps({"id": n, "kind": n % 5}) for n in range(first, first + 500)), partition=0)
        rest.wait_until(lambda first=first: scalar(db, "SELECT MAX(id) FROM event") == first + 499, 120)
        db.execute("DELETE FROM event WHERE id < ?", first - KEPT_EVENTS)
        yield


def maintain(server):
    db, random = server.connect(), Random(0)
    statements = [
        "BUILD MODEL entries",
        "BUILD MODEL balances",
        "REFRESH MODEL events",
        "MERGE SEGMENTS ON entries",
        "COMPACT TABLE entry",
        "COMPACT TABLE account",
        "CHECKPOINT",
        "UPDATE branch SET region = 'r' || MOD(LENGTH(region) + id + SECOND(LOCALTIME), 3) WHERE id = 3",
        "CREATE AGGREGATE INDEX spare ON entries (batch); BUILD MODEL entries; DROP INDEX spare ON entries",
        "CREATE TABLE spare AS SELECT * FROM account; ALTER TABLE spare ADD extra INTEGER; DROP TABLE spare",
    ]
    while True:
        db.execute(random.choice(statements))
        yield


def cancel(server):
    db, timed, watcher = server.connect(), server.connect(), server.connect()
    timed.execute("SET query_timeout = '20ms'")
    is_running = "SELECT COUNT(*) FROM system.queries WHERE sql_text = ?"
    for number in itertools.count():
        with fails("HYT00"):
            rows(timed, ENDLESS)
        cursor, sql = db.cursor(), f"{ENDLESS} + {number}"
        with ThreadPoolExecutor() as pool, fails("HY008"):
            query = pool.submit(lambda cursor=cursor, sql=sql: cursor.execute(sql).fetchall())
            rest.wait_until(lambda sql=sql: scalar(watcher, is_running, sql))
            cursor.cancel()  # only once: another call would clear the query's error
            query.result()
        yield


def walk_away(server):
    """Leaves in the middle of a request, of a result, and of a transaction that would spoil the total."""
    login = rest.basic("ADMIN", server.password)
    large = json.dumps({"sql": "SELECT * FROM numbers a, numbers b", "project": server.name}).encode()
    for number in itertools.count():
        with closing(http.client.HTTPConnection(HOST, server.port)) as link:
            link.request("POST", rest.QUERY_PATH, large[:20], login | {"Content-Length": str(len(large))})
        with closing(http.client.HTTPConnection(HOST, server.port)) as link:
            link.request("POST", rest.QUERY_PATH, large, login)
            with link.getresponse() as response:
                assert len(response.read(100_000)) == 100_000
        unfinished = f"BEGIN; INSERT INTO account VALUES ({ACCOUNTS + number}, 0, 1)"
        assert rest.query(server, unfinished, session=f"left {number}").status == 200
        yield
