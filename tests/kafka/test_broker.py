"""Streams from a real broker. ASHLAR_KAFKA_EVENTS makes the long test shorter."""

import os
from contextlib import closing

import pytest

from tests.support import events
from tests.support.events import stream_status, wait_for_messages, wait_for_state
from tests.support.kafka import SASL_PASSWORD, SASL_USER, Broker, Producer
from tests.support.queries import plan, rows, scalar
from tests.support.rest import wait_until

EVENTS = int(os.environ.get("ASHLAR_KAFKA_EVENTS", "5000000"))
ROUNDS = 10


@pytest.fixture(scope="module")
def broker(tmp_path_factory):
    kafka = Broker(tmp_path_factory.mktemp("kafka"))
    try:
        kafka.start()
        yield kafka
    finally:
        kafka.stop()


@pytest.fixture
def topic(broker, request):
    with closing(Producer(broker.brokers, request.node.name, {"enable.idempotence": "true"})) as producer:
        yield producer


def test_totals_survive_kills_and_a_restart_of_the_broker(start_server, broker, topic):
    server, orders = start_server(), events.Orders()
    create = f"CREATE STREAM s INTO orders FROM KAFKA ({topic.options()}, TIME_COLUMN order_time)"
    server.execute(events.TABLE, events.MODEL, "BUILD MODEL by_minute", create)
    for number in range(ROUNDS):
        topic.send(orders.take(EVENTS // ROUNDS))
        if number == ROUNDS // 2:
            broker.stop()
            broker.start()
        elif number != ROUNDS // 2 + 1:  # the server itself must find the broker again
            server.restart(kill=True)
        else:
            wait_for_messages(server.connect(), orders.count, seconds=120)
    db = server.connect()
    wait_for_messages(db, orders.count, seconds=120)
    assert "IndexScan" in plan(db, events.PER_MINUTE)
    assert rows(db, events.PER_MINUTE) == orders.per_minute()
    assert rows(server.connect(Indexes="off"), events.PER_MINUTE) == orders.per_minute()
    assert scalar(db, "SELECT COUNT(DISTINCT id) FROM orders") == orders.count


def test_new_partitions_are_read_from_their_start(start_server, broker, topic):
    db = start_server().connect()
    db.execute("CREATE TABLE t (a INT)")
    topic.send(['{"a": 1}'])
    db.execute(f"CREATE STREAM s INTO t FROM KAFKA ({topic.options()}, START latest)")
    wait_for_state(db, "RUNNING")
    db.execute("PAUSE STREAM s")
    topic.grow_topic(5)
    db.execute("RESUME STREAM s")
    wait_until(lambda: stream_status(db).PARTITION_COUNT == 5)
    topic.grow_topic(6)
    wait_until(lambda: stream_status(db).PARTITION_COUNT == 6)
    with closing(Producer(broker.brokers, topic.topic)) as informed:
        informed.send(['{"a": 2}'], 4)
        informed.send(['{"a": 3}'], 5)
    wait_for_messages(db, 2)
    assert rows(db, "SELECT a FROM t ORDER BY a") == [(2,), (3,)]


def test_a_topic_that_was_made_again_is_noticed(start_server, broker, topic):
    db = start_server().connect()
    db.execute("CREATE TABLE t (a INT)")
    topic.send(['{"a": 1}'] * 3, 0)
    db.execute(f"CREATE STREAM s INTO t FROM KAFKA ({topic.options()})")
    wait_for_messages(db, 3)
    db.execute("PAUSE STREAM s")
    topic.delete_topic()
    with closing(Producer(broker.brokers, topic.topic)) as remade:
        remade.send(['{"a": 1}'] * 9, 0)
    db.execute("RESUME STREAM s")
    assert "the topic was made again" in wait_for_state(db, "FAILED").ERROR
    assert scalar(db, "SELECT COUNT(*) FROM t") == 3


def test_only_committed_transactions_are_loaded(start_server, broker):
    db = start_server().connect()
    db.execute("CREATE TABLE t (a INT)")
    with closing(Producer(broker.brokers, "transactions", {"transactional.id": "test"})) as topic:
        db.execute(f"CREATE STREAM s INTO t FROM KAFKA ({topic.options()})")
        topic.transact("init_transactions")
        for number, ending in enumerate(["commit", "abort", "commit", "abort"]):
            topic.transact("begin_transaction")
            topic.send([f'{{"a": {number}}}'], 0)
            topic.transact(f"{ending}_transaction")
    wait_for_messages(db, 2)
    wait_until(lambda: stream_status(db).MESSAGES_BEHIND == 0)
    assert rows(db, "SELECT a FROM t ORDER BY a") == [(0,), (2,)]
    assert rows(db, "SELECT * FROM s_dead_letters") == []


def test_sasl_over_tls(start_server, broker, topic):
    db = start_server().connect()
    db.execute("CREATE TABLE t (a INT)")
    topic.send(['{"a": 1}'])
    create = f"CREATE STREAM s INTO t FROM KAFKA (BROKERS '{broker.secure_brokers}', TOPIC '{topic.topic}'"
    create += f", SASL_USER '{SASL_USER}', SASL_PASSWORD "
    trusting = f", TLS_AUTHORITY '{broker.certificate}')"
    for rest, error in ((f"'{SASL_PASSWORD}')", "certificate verify failed"), (f"'wrong'{trusting}", "Authentication")):
        db.execute(create + rest)
        # A slow handshake shows as a timeout first.
        wait_until(lambda cause=error: cause in wait_for_state(db, "RETRYING").ERROR)
        db.execute("DROP STREAM s")
    db.execute(f"{create}'{SASL_PASSWORD}'{trusting}")
    wait_for_messages(db, 1)
    assert rows(db, "SELECT a FROM t") == [(1,)]
