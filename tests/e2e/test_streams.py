"""Streams from librdkafka's mock cluster. tests/kafka has those that need a real broker."""

import json
import threading
import time
from contextlib import closing
from datetime import UTC, date, datetime, timedelta
from decimal import Decimal
from random import Random
from zoneinfo import ZoneInfo

import pytest

from tests.support import events
from tests.support.events import stream_status, wait_for_messages, wait_for_state
from tests.support.kafka import MockCluster, Producer
from tests.support.queries import fails, plan, rows, scalar
from tests.support.rest import request, wait_until

PARTITIONS = 3


@pytest.fixture
def cluster():
    with closing(MockCluster()) as mock:
        mock.create_topic("events", PARTITIONS)
        yield mock


@pytest.fixture
def topic(cluster):
    with closing(Producer(cluster.brokers, "events")) as producer:
        yield producer


@pytest.fixture
def db(project, topic):
    """No stream outlives its cluster."""
    connection = project.connect()
    yield connection
    for (name,) in rows(connection, "SELECT stream_name FROM SYSTEM.STREAMS"):
        connection.execute(f'DROP STREAM "{name}"')


def create_stream(db, topic, options="", table="t"):
    db.execute(f"CREATE STREAM s INTO {table} FROM KAFKA ({topic.options()}{', ' if options else ''}{options})")


def load(db, topic, columns, messages, options=""):
    db.execute(f"CREATE TABLE t ({columns})")
    topic.send(messages, 0)
    create_stream(db, topic, options)
    wait_for_messages(db, len(messages))


def test_fields_are_found_by_name_in_any_case_and_at_any_depth(db, topic):
    columns = "id INT, user_first_name VARCHAR, town VARCHAR, tags VARCHAR, price DECIMAL(30, 2), home VARCHAR"
    messages = [
        r'{"ID": 1, "user": {"first_name": "Zo\u00eb"}, "tags": [1, {"a": 2}], "extra": {"id": 9}}',
        '{\n "id": "2",\n "User": {"First": {"Name": ""}},\n "price": 1234567890123456789012.34\n}\n',
        r'{"id": 3, "user": {"first_name": "deep"}, "user_first_name": "flat", "home": {"town": "a\"b"}}',
        '{"id": 4, "user": "{}", "tags": null, "home": 7}',
    ]
    load(db, topic, columns, messages, "FIELD.town 'home.town'")
    assert rows(db, "SELECT * FROM t ORDER BY id") == [
        (1, "Zoë", None, '[1, {"a": 2}]', None, None),
        (2, "", None, None, Decimal("1234567890123456789012.34"), None),
        (3, "flat", 'a"b', None, None, r'{"town": "a\"b"}'),
        (4, None, None, None, None, "7"),
    ]


def test_bad_messages_become_dead_letters_and_the_stream_goes_on(db, topic):
    bad = {
        b'{"id": 1, "at": 0': "not one JSON object",
        b"[1]": "not one JSON object",
        b'{"id": 1, "at": 0}\n{"id": 2, "at": 0}': "not one JSON object",
        b'{"id": 1, "at": 0, "deep": ' + b"[" * 5000 + b"]" * 5000 + b"}": "not one JSON object",
        b"": "empty",
        b'{"id": 1, "at": 0, "id": 2}': "twice",
        b'{"id": "x", "at": 0}': 'column "ID": "x" is not a valid INTEGER',
        b'{"id": 99999999999, "at": 0}': "out of range",
        b'{"at": 0}': 'column "ID" needs a value',
        b'{"id": 1}': 'column "AT" needs a value',
        b'{"id": 1, "at": "soon"}': "not a valid TIMESTAMP",
        b'{"id": 1, "at": 1700000000000000}': 'column "AT"',
        b'{"id": 1, "at": 0, "code": "long"}': "too long",
        b'{"id": 1, "at": 0, "code": "\xff': "not UTF-8",
    }
    messages = [*bad, b'{"id": 7, "at": 0}']
    load(db, topic, 'id INT NOT NULL, "AT" TIMESTAMP, code VARCHAR(3)', messages, "TIME_COLUMN 'at'")
    assert rows(db, "SELECT id FROM t") == [(7,)]
    letters = rows(
        db, "SELECT stream_name, partition_id, message_offset, message, reason FROM s_dead_letters ORDER BY 3"
    )
    for offset, (letter, (message, reason)) in enumerate(zip(letters, bad.items(), strict=True)):
        assert letter[:4] == ("S", 0, offset, message.decode(errors="ignore"))
        assert reason in letter[4]


def test_a_keyed_table_keeps_the_last_message_of_each_key(db, topic):
    load(db, topic, "k INT PRIMARY KEY, v INT", [json.dumps({"k": n % 3, "v": n}) for n in range(3000)])
    topic.send(['{"k": 1, "v": -1}', '{"v": 5}'])
    wait_for_messages(db, 3002)
    assert rows(db, "SELECT * FROM t ORDER BY k") == [(0, 2997), (1, -1), (2, 2999)]


def test_event_time_follows_the_zone_across_daylight_saving(db, topic):
    dates = ", ".join(f"{unit}_start DATE" for unit in ("day", "week", "month", "quarter", "year"))
    instants = ["2024-03-10T06:59:59Z", "2024-03-10T07:00:00Z", "2024-11-03T05:30:00Z", "2024-11-03T06:30:00Z"]
    instants = [datetime.fromisoformat(text) for text in [*instants, "2025-01-01T04:59:30Z", "1969-07-20T20:17:40Z"]]
    messages = [{"id": n, "ts": at.timestamp()} for n, at in enumerate(instants)]
    messages += [{"id": n, "ts": at.isoformat()} for n, at in enumerate(instants)]
    columns = f"id INT, ts TIMESTAMP, minute_start TIMESTAMP, hour_start TIMESTAMP, {dates}"
    options = "TIME_COLUMN ts, TIME_UNIT seconds, TIME_ZONE 'America/New_York'"
    load(db, topic, columns, [json.dumps(message) for message in messages], options)
    expected = []
    for n, instant in enumerate(instants):
        at = instant.astimezone(ZoneInfo("America/New_York")).replace(tzinfo=None)
        day, quarter = at.date(), date(at.year, at.month - (at.month - 1) % 3, 1)
        starts = day, day - timedelta(day.isoweekday() % 7), day.replace(day=1), quarter, date(at.year, 1, 1)
        expected += 2 * [(n, at, at.replace(second=0), at.replace(minute=0, second=0), *starts)]
    assert rows(db, "SELECT * FROM t ORDER BY id") == expected


@pytest.mark.parametrize("zone", ["UTC", "Asia/Shanghai"])
def test_whole_rows_are_right_at_every_stage(start_server, topic, zone):
    server, random, expected = start_server(), Random(zone), []
    db = server.connect(Cache="off")
    db.execute("CREATE TABLE t (minute_start TIMESTAMP, code VARCHAR, raw_time BIGINT, id BIGINT)")
    create_stream(db, topic, f"TIME_COLUMN raw_time, TIME_ZONE '{zone}'")
    query = "SELECT minute_start, code, raw_time, id, COUNT(*) FROM t GROUP BY minute_start, code, raw_time, id"

    def send(count):
        messages = []
        for _ in range(count):
            number, code = len(expected), f"E{random.randrange(5)}"
            raw = 1_704_038_000_000 + 70 * number - random.choice([0, 0, 0, 86_400_000])
            minute = datetime.fromtimestamp(raw // 60_000 * 60, ZoneInfo(zone)).replace(tzinfo=None)
            expected.append((minute, code, raw, number, 1))
            messages.append(json.dumps({"code": code, "raw_time": raw, "id": number}))
        topic.send(messages)
        wait_for_messages(db, len(expected))

    def check(indexed=False):
        assert ("IndexScan" in plan(db, query)) == indexed
        assert rows(db, f"{query} ORDER BY id") == expected

    for count in (300, 1, 8000):
        send(count)
        check()
    db.execute("CHECKPOINT")
    send(300)
    check()
    db.execute("COMPACT TABLE t")
    check()
    db.execute("CREATE MODEL m FROM t DIMENSIONS (minute_start, code, raw_time, id) MEASURES (COUNT(*))")
    db.execute("BUILD MODEL m")
    check(indexed=True)
    send(300)
    check(indexed=True)
    db.execute("BUILD MODEL m")
    server.restart(kill=True)
    db = server.connect(Cache="off")
    send(300)
    check(indexed=True)


def test_each_message_counts_once_across_kills(start_server, topic):
    server, orders, random, done = start_server(), events.Orders(), Random(1), threading.Event()
    server.execute(events.TABLE, events.MODEL, "BUILD MODEL by_minute")
    create_stream(server.connect(), topic, "TIME_COLUMN order_time", "orders")

    def produce():
        while orders.count < 60_000 and not done.wait(0.01):
            topic.send([*orders.take(100), "bad"], random.randrange(PARTITIONS))

    producer = threading.Thread(target=produce)
    producer.start()
    try:
        for _ in range(8):
            time.sleep(random.uniform(0.05, 0.3))
            server.restart(kill=True)
    finally:
        done.set()
        producer.join()
    db, bad = server.connect(), orders.count // 100
    wait_for_messages(db, orders.count + bad, seconds=5)
    assert rows(db, events.PER_MINUTE) == orders.per_minute()
    assert rows(db, "SELECT COUNT(*), COUNT(DISTINCT id) FROM orders") == [(orders.count, orders.count)]
    assert scalar(db, "SELECT COUNT(*) FROM s_dead_letters") == bad


def test_a_model_indexes_the_stream_by_itself(db, topic):
    orders = events.Orders()
    for statement in (events.TABLE, events.MODEL, "BUILD MODEL by_minute"):
        db.execute(statement)
    create_stream(db, topic, "TIME_COLUMN order_time", "orders")
    topic.send(orders.take(5000))
    wait_until(lambda: scalar(db, "SELECT SUM(source_rows) FROM SYSTEM.SEGMENTS") == orders.count)
    assert "IndexScan" in plan(db, events.PER_MINUTE)
    assert rows(db, events.PER_MINUTE) == orders.per_minute()


def test_pause_resume_alter_and_drop(db, topic):
    load(db, topic, "a INT", ['{"a": 1, "b": 1}'])
    db.execute("PAUSE STREAM s")
    topic.send(['{"a": 2, "b": 2}'])
    time.sleep(0.3)
    assert (stream_status(db).STATE, scalar(db, "SELECT COUNT(*) FROM t")) == ("PAUSED", 1)
    db.execute("RESUME STREAM s")
    wait_for_messages(db, 2)
    db.execute("ALTER TABLE t ADD b INT")
    topic.send(['{"a": 3, "b": 3}'])
    wait_for_messages(db, 3)
    assert rows(db, "SELECT * FROM t ORDER BY a") == [(1, None), (2, None), (3, 3)]
    for table in ("t", "s_dead_letters"):
        with fails("2BP01", 'stream "S"'):
            db.execute(f"DROP TABLE {table}")
    db.execute("DROP STREAM s")
    db.execute("DROP STREAM IF EXISTS s")
    with fails("42704"):
        db.execute("PAUSE STREAM s")
    create_stream(db, topic, "START latest")
    wait_for_state(db, "RUNNING")
    topic.send(['{"a": 4}'])
    wait_for_messages(db, 1)
    assert rows(db, "SELECT a FROM t ORDER BY a") == [(1,), (2,), (3,), (4,)]
    db.execute("DROP TABLE t CASCADE")
    assert rows(db, "SELECT * FROM SYSTEM.STREAMS") == []


def test_an_outage_is_shown_and_retried(project, db, cluster, topic):
    load(db, topic, "a INT", ['{"a": 1}', "bad"])
    cluster.stop()
    assert wait_for_state(db, "RETRYING").SQLSTATE == "08S01"
    cluster.start()
    topic.send(['{"a": 2}'])
    wait_for_messages(db, 3)
    assert wait_for_state(db, "RUNNING").ERROR is None
    metrics = request(project, "GET", "/metrics").body.decode()
    for name, value in (("running", 1), ("lag_messages", 0), ("loaded_messages_total", 2), ("errors_total", 1)):
        assert f'ashlar_stream_{name}{{project="{project.name}",stream="S"}} {value}\n'.lower() in metrics.lower()


def test_lost_offsets_stop_the_stream_until_the_gap_is_accepted(db, topic):
    load(db, topic, "a INT", ['{"a": 0}'])
    db.execute("PAUSE STREAM s")
    topic.send((json.dumps({"a": n, "padding": "x" * 100_000}) for n in range(1, 101)), 0)
    db.execute("RESUME STREAM s")
    assert "no longer has offset 1 of partition 0" in wait_for_state(db, "FAILED").ERROR
    assert rows(db, "SELECT a FROM t") == [(0,)]
    db.execute("RESUME STREAM s (SKIP_LOST)")
    wait_until(lambda: scalar(db, "SELECT MAX(a) FROM t") == 100)
    [(offset, reason)] = rows(db, "SELECT message_offset, reason FROM s_dead_letters")
    assert offset == 1
    assert rows(db, "SELECT a FROM t WHERE a > 0 ORDER BY a") == [(n,) for n in range(int(reason.split()[-1]), 101)]


@pytest.mark.parametrize(
    ("start", "length", "pauses"),
    [("earliest", 9, True), ("earliest", 9, False), ("earliest", 3, True), ("earliest", 1, True), ("latest", 9, True)],
)
def test_a_topic_that_was_made_again_stops_the_stream(db, cluster, topic, start, length, pauses):
    """The mock deletes no topic, so a second cluster takes the place of the first."""
    with closing(MockCluster()) as successor:
        successor.create_topic("events", PARTITIONS)
        with closing(Producer(successor.brokers, "events")) as remade:
            remade.send(['{"a": 2}'] * length, 0)
        successor.stop()
        topic.send(['{"a": 1}'] * 3, 0)
        db.execute("CREATE TABLE t (a INT)")
        brokers = f"{cluster.brokers},{successor.brokers}"
        db.execute(f"CREATE STREAM s INTO t FROM KAFKA (BROKERS '{brokers}', TOPIC 'events', START {start})")
        wait_until(lambda: stream_status(db).PARTITION_COUNT == PARTITIONS)
        wait_for_messages(db, 0 if start == "latest" else 3)
        time.sleep(0.5 if start == "latest" else 0)  # nothing shows when it has fetched the message before its start
        if pauses:
            db.execute("PAUSE STREAM s")
        cluster.stop()
        successor.start()
        if pauses:
            db.execute("RESUME STREAM s")
        assert "the topic was made again" in wait_for_state(db, "FAILED").ERROR
        assert scalar(db, "SELECT COUNT(*) FROM t WHERE a = 2") == 0


def test_the_last_message_read_may_expire(db, topic):
    large = json.dumps({"a": 1, "padding": "x" * 900_000})
    load(db, topic, "a INT", [large])
    db.execute("PAUSE STREAM s")
    for _ in range(5):
        topic.send([large], 0)
    db.execute("RESUME STREAM s")
    wait_for_messages(db, 6)


def test_retention_deletes_only_old_rows(db, topic):
    now = datetime.now(UTC)
    messages = [json.dumps({"age": age, "ts": (now - timedelta(hours=age)).isoformat()}) for age in (0, 1, 3, 900)]
    load(db, topic, "age INT, ts TIMESTAMP", messages, "TIME_COLUMN ts, RETENTION '2 hours', TIME_ZONE 'Asia/Tokyo'")
    db.execute("RESUME STREAM s")  # each start looks for old rows at once
    wait_until(lambda: rows(db, "SELECT age FROM t ORDER BY age") == [(0,), (1,)])


def test_unfit_definitions_are_refused_and_leave_nothing(db, topic):
    db.execute("CREATE TABLE t (a INT, ts TIMESTAMP, hour_start DATE)")
    for options, sqlstate, message in (
        ("COLOUR 'red'", "22023", "no option COLOUR"),
        ("TOPIC 'again'", "22023", "twice"),
        ("\"topic\" 'again'", "22023", "twice"),
        ("TIME_COLUMN nothing", "42S22", "NOTHING"),
        ("FIELD.nothing 'a'", "42S22", "NOTHING"),
        ("TIME_COLUMN a", "22023", "TIMESTAMP"),
        ("TIME_COLUMN ts", "22023", "HOUR_START"),
        ("TIME_ZONE 'Mars/Olympus'", "22009", ""),
        ("TIME_UNIT days", "22023", "milliseconds"),
        ("RETENTION '1 day'", "22023", "TIME_COLUMN"),
        ("RETENTION '30d'", "22023", "TIME_COLUMN"),
        ("RETENTION '30'", "22023", "30 days"),
        ("RETENTION '6m'", "22023", "30 days"),
        ("RETENTION '99999999999999999999 days'", "22023", "30 days"),
        ("START", "22023", "a value"),
        ("SASL_MECHANISM 'GSSAPI'", "22023", "SCRAM"),
        ("SASL_USER 'u'", "22023", "SASL_PASSWORD"),
        ("SECURITY_PROTOCOL 'pigeon'", "22023", "pigeon"),
        ("TLS_AUTHORITY 'not PEM'", "22023", "Kafka"),
        ("DEAD_LETTERS t", "22023", "dead letters"),
    ):
        with fails(sqlstate, message):
            create_stream(db, topic, options)
    with fails("22023", "BROKERS"):
        db.execute("CREATE STREAM s INTO t FROM KAFKA (TOPIC 'events')")
    assert rows(db, "SELECT * FROM SYSTEM.STREAMS") == []
    with fails("42S02"):
        db.execute("SELECT * FROM s_dead_letters")


def test_secrets_are_never_shown(start_server, topic):
    server = start_server()
    db = server.connect()
    db.execute("CREATE TABLE t (a INT)")
    with fails("22023"):
        create_stream(db, topic, "SASL_PASWORD 'hunter2'")
    with fails("42000"):
        create_stream(db, topic, "TLS_KEY 'hunter2',,")
    create_stream(db, topic, "SECURITY_PROTOCOL sasl_plaintext, SASL_USER 'u', SASL_PASSWORD 'hunter2'")
    shown = str(wait_for_state(db, "RETRYING")) + str(rows(db, "SELECT * FROM SYSTEM.HISTORY"))
    shown += (
        request(server, "GET", "/metrics").body.decode() + server.log() + (server.data_dir / "audit.log").read_text()
    )
    assert "CREATE STREAM s INTO t" in shown
    assert "hunter2" not in shown


def test_a_broker_that_vanishes_as_a_stream_starts_does_not_hold_up_the_server(start_server):
    server, random = start_server(), Random(1)
    db = server.connect()
    db.execute("CREATE TABLE t (a INT)")
    for number in range(25):
        with closing(MockCluster()) as mock:
            db.execute(f"CREATE STREAM s{number} INTO t FROM KAFKA (BROKERS '{mock.brokers}', TOPIC 'events')")
            time.sleep(random.uniform(0, 0.02))
            db.execute(f"DROP STREAM s{number}")
    server.stop()
    assert "stopping" in server.log()
