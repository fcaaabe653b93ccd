"""Allocations fail while the server talks to mocks of Trino, Kafka and S3."""

import itertools
import time
from contextlib import closing

import pytest

from tests.support.events import wait_for_messages
from tests.support.kafka import MockCluster, Producer
from tests.support.mock_trino import page, start_mock_trino
from tests.support.queries import rows

BY_SITE = (1,)


@pytest.fixture
def topic():
    with closing(MockCluster()) as cluster:
        cluster.create_topic("events", 1)
        with closing(Producer(cluster.brokers, "events")) as producer:
            yield producer


def test_source(subject):
    with start_mock_trino() as trino:
        subject.configure(trino_url=trino.url)
        trino.replies = [page(["bigint"], [[1]]), page(["bigint"], [[2], [None]])]
        subject.sweep(
            lambda: subject.run(f"CREATE SOURCE lake FROM TRINO (URL '{trino.url}', CATALOG 'hive', USER 'ann')"),
            lambda: rows(subject.db, "SELECT address FROM system.sources"),
            lambda: subject.run("DROP SOURCE IF EXISTS lake"),
            BY_SITE,
        )
        subject.run(f"CREATE SOURCE lake FROM TRINO (URL '{trino.url}', CATALOG 'hive', USER 'ann')")
        subject.sweep(
            lambda: rows(subject.db, "SYNC SOURCE lake SCHEMA s"),
            lambda: rows(subject.db, "SELECT COUNT(*) FROM system.external_tables"),
            lambda: subject.run("DROP SCHEMA IF EXISTS s CASCADE"),
            BY_SITE,
        )
        subject.run("SYNC SOURCE lake SCHEMA s")
        query = "SELECT n, town FROM s.t JOIN shops ON n = id WHERE n > 0 ORDER BY n"
        subject.sweep(lambda: rows(subject.db, query), visits=BY_SITE)


def test_copy_from_s3(subject, s3):
    s3.objects |= {"in/b=x/1.csv": b"a\n1\n", "in/b=y/2.csv": b"a\n2\n"}
    subject.configure(**s3.config, import_url="s3://lake/in/")
    subject.sweep(
        lambda: subject.db.execute("COPY t FROM 's3://lake/in/'").rowcount,
        lambda: rows(subject.db, "SELECT * FROM t ORDER BY a"),
        lambda: subject.run("CREATE OR REPLACE TABLE t (a INTEGER, b VARCHAR)"),
        BY_SITE,
    )


def test_commit_to_s3(s3, subject):
    """The row is large enough for its part to be an object."""
    subject.configure(**s3.config, storage_url="s3://lake/db", storage_lease="10m")
    text = "".join(f"{n * 7919 % 100_003:x}" for n in range(60_000))
    subject.sweep(
        lambda: subject.db.execute("INSERT INTO t VALUES (?)", text).rowcount,
        lambda: rows(subject.db, "SELECT MD5(a) FROM t"),
        lambda: subject.run("CREATE OR REPLACE TABLE t (a VARCHAR)"),
        BY_SITE,
    )
    assert s3.keys("db/parts/")


def test_stream_with_a_secret(subject, topic):
    subject.run(f"CREATE TABLE t (a INTEGER); CREATE STREAM s INTO t FROM KAFKA ({topic.options()}); PAUSE STREAM s")
    login = "SECURITY_PROTOCOL sasl_plaintext, SASL_USER 'u', SASL_PASSWORD 'p'"
    subject.run(f"ALTER STREAM s SET ({login})")
    subject.sweep(lambda: subject.run("ALTER STREAM s SET (SASL_USER 'v')"), visits=BY_SITE)
    subject.run("DROP STREAM s")


def test_each_message_counts_once(subject, topic):
    """A stream that runs out of memory starts again from its offsets. RESUME spares the wait before it does."""
    subject.run(f"CREATE TABLE t (a INTEGER); CREATE STREAM s INTO t FROM KAFKA ({topic.options()})")
    switch, numbers = subject.allocations.switch, itertools.count(1)

    def attempt():
        number = next(numbers)
        topic.send([f'{{"a": {number}}}', "not JSON"])
        deadline = time.monotonic() + 1
        while switch.countdown > 0 and time.monotonic() < deadline:
            time.sleep(0.005)
        return number

    def judge(number, _):
        subject.run("RESUME STREAM s")
        wait_for_messages(subject.db, 2 * number)
        counts = rows(subject.db, "SELECT COUNT(*), SUM(a), (SELECT COUNT(*) FROM s_dead_letters) FROM t")
        return None if counts == [(number, sum(range(number + 1)), number)] else f"{counts} after {number} messages"

    subject.allocations.sweep(attempt, judge, visit=1)
    subject.run("DROP STREAM s")
