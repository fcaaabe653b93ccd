"""Ingest from a real Kafka broker beside kcat, and the delay until an event can be queried. Scale 1 is 5M events."""

import argparse
import statistics
import subprocess
import tempfile
import time
from concurrent.futures import ThreadPoolExecutor
from contextlib import ExitStack, closing
from pathlib import Path
from typing import Any

from bench.headlines import Target
from bench.measure import WrongResult
from bench.report import Table
from tests.support import events
from tests.support.kafka import Broker, Producer
from tests.support.queries import rows, scalar
from tests.support.server import Project, Server

INGEST = Target("Kafka ingest, indexed, against kcat", 0.5)
DELAY = Target("Produce to queryable, p99", 250, unit="ms")

EVENTS_PER_SCALE, CHUNK = 5_000_000, 100_000
EVENTS_PER_SECOND, BURST, STEADY_SECONDS = 50_000, 250, 20
POLL_SECONDS, PATIENCE_SECONDS = 0.005, 600


def start_stream(project: Project, topic: Producer) -> Any:
    create = f"CREATE STREAM s INTO orders FROM KAFKA ({topic.options()}, TIME_COLUMN order_time)"
    project.execute(events.TABLE, events.MODEL, "BUILD MODEL by_minute", create)
    return project.connect(Cache="off")


def watch_count(connection: Any, total: int) -> list[tuple[float, int]]:
    """When each query ended and how many rows it counted, until one has counted them all."""
    seen, deadline = [(0.0, 0)], time.perf_counter() + PATIENCE_SECONDS
    while seen[-1][1] < total:
        time.sleep(POLL_SECONDS)
        count = scalar(connection, "SELECT COUNT(*) FROM orders")
        seen.append((time.perf_counter(), count))
        if seen[-1][0] > deadline:
            raise WrongResult(f"only {count} of {total} events arrived: {events.stream_status(connection)}")
    return seen


def check_and_stop(connection: Any, orders: events.Orders) -> None:
    if rows(connection, events.PER_MINUTE) != orders.per_minute():
        raise WrongResult("the totals per minute differ from the producer's")
    connection.execute("DROP STREAM s")


def kcat_seconds(topic: Producer) -> float:
    """With the queue that a stream has, since kcat's own makes it wait."""
    command = ["kcat", "-C", "-e", "-q", "-b", topic.brokers, "-t", topic.topic]
    command += ["-X", "queued.min.messages=500000", "-X", "fetch.wait.max.ms=50"]
    start = time.perf_counter()
    subprocess.run(command, stdout=subprocess.DEVNULL, check=True)
    return time.perf_counter() - start


def measure_backlog(project: Project, topic: Producer, count: int) -> None:
    orders = events.Orders()
    while orders.count < count:
        topic.send(orders.take(min(CHUNK, count - orders.count)))
    theirs = min(kcat_seconds(topic) for _ in range(2))
    start = time.perf_counter()
    connection = start_stream(project, topic)
    watch_count(connection, count)
    loaded = time.perf_counter() - start
    connection.execute("BUILD MODEL by_minute")
    indexed = time.perf_counter() - start
    check_and_stop(connection, orders)
    table = Table(f"Seconds for {count} events", peer="kcat")
    for label, seconds in (("until queryable", loaded), ("until all are indexed", indexed)):
        table.add(label, seconds, theirs, f"{count / seconds:,.0f} events/s")
    INGEST.compare(indexed, theirs)


def produce_steadily(topic: Producer, bursts: list[list[str]]) -> list[float]:
    """When each burst was due, so that a producer that falls behind counts against the result."""
    start = time.perf_counter()
    due = [start + number * BURST / EVENTS_PER_SECOND for number in range(len(bursts))]
    for moment, burst in zip(due, bursts, strict=True):
        time.sleep(max(moment - time.perf_counter(), 0))
        topic.enqueue(burst)
    return due


def measure_delay(project: Project, topic: Producer, seconds: float) -> None:
    orders = events.Orders()
    topic.send(orders.take(1))
    connection = start_stream(project, topic)
    watch_count(connection, 1)
    bursts = [orders.take(BURST) for _ in range(round(seconds * EVENTS_PER_SECOND / BURST))]
    with ThreadPoolExecutor(1) as pool:
        producing = pool.submit(produce_steadily, topic, bursts)
        seen = iter(watch_count(connection, orders.count))
    delays, (moment, count) = [], next(seen)
    for number, sent in enumerate(producing.result(), start=1):
        while count < 1 + number * BURST:
            moment, count = next(seen)
        delays.append(1000 * (moment - sent))
    check_and_stop(connection, orders)
    p99 = statistics.quantiles(delays, n=100)[-1]
    DELAY.report(p99)
    print(
        f"\nFrom produce to queryable at {EVENTS_PER_SECOND:,} events/s: median {statistics.median(delays):.0f} ms, "
        f"p99 {p99:.0f} ms, most {max(delays):.0f} ms"
    )


def run(options: argparse.Namespace) -> None:
    (options.server_dir or options.work).mkdir(parents=True, exist_ok=True)
    with ExitStack() as cleanup:
        folder = Path(cleanup.enter_context(tempfile.TemporaryDirectory(dir=options.server_dir or options.work)))
        broker, server = Broker(folder), Server(folder / "ashlar")
        for program in (broker, server):
            cleanup.callback(program.stop)
            program.start()
        backlog, steady = (cleanup.enter_context(closing(Producer(broker.brokers, name))) for name in ("old", "new"))
        measure_backlog(server.create_project("backlog"), backlog, round(min(options.scale, 1) * EVENTS_PER_SCALE))
        measure_delay(server.create_project("steady"), steady, max(STEADY_SECONDS * min(options.scale, 1), 2))
