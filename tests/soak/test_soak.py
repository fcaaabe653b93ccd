"""Everything at once, for ASHLAR_SOAK_SECONDS: no wrong answer, and nothing that grows."""

import os
import statistics
import threading
import time
from collections import Counter
from concurrent.futures import ThreadPoolExecutor
from contextlib import closing, suppress

from tests.soak import activities
from tests.support.kafka import MockCluster, Producer
from tests.support.rest import metric

SECONDS = float(os.environ.get("ASHLAR_SOAK_SECONDS", "1800"))
SAMPLES = 30  # in each quarter
SETTLING_SECONDS = 15  # by when an idle server has given back the memory that it kept
SHORTEST_FLAT_RUN = 300  # before this, caches and the history are still filling
CONFIG = {
    "cache_size": "8MB",
    "history_size": "1MB",
    "audit_log_size": "256KB",
    "session_timeout": "20s",
    "project.small.query_memory": "24MB",
}
# How much the last quarter of the run may exceed the second, beyond a tenth. A busy server keeps freed memory for a
# while, so a leak shows best at rest.
LEEWAY = {"memory": 64 << 20, "memory at rest": 8 << 20, "descriptors": 5, "threads": 5, "disk": 1 << 20}


def disk_bytes(folder):
    total = 0
    for parent, _, names in os.walk(folder):
        for name in names:
            with suppress(FileNotFoundError):
                total += os.path.getsize(os.path.join(parent, name))
    return total


def sample(server):
    return {
        "memory": server.memory("RssAnon"),
        "descriptors": len(os.listdir(server.process_file("fd"))),
        "threads": len(os.listdir(server.process_file("task"))),
        "disk": disk_bytes(server.data_dir),
    }


def clients(server, producer):
    """Each with the seconds that it rests between rounds."""
    return {
        "ODBC": (activities.read_odbc(server), 0.03),
        "ODBC, no indexes": (activities.read_tables_on_new_connections(server), 0.2),
        "REST": (activities.read_rest(server), 0.1),
        "Avatica": (activities.read_avatica(server), 0.1),
        "spilling sorts": (activities.sort_through_disk(server), 2),
        "transfers": (activities.transfer(server, 1), 0.1),
        "rival transfers": (activities.transfer(server, 2), 0.1),
        "loads": (activities.load_batches(server), 1),
        "stream": (activities.produce(server, producer), 0.5),
        "upkeep": (activities.maintain(server), 0.5),
        "cancels": (activities.cancel(server), 2),
        "dropped connections": (activities.walk_away(server), 2),
    }


def repeat(rounds, rest, stop):
    try:
        for count, _ in enumerate(rounds, 1):
            if stop.wait(rest):
                return count
    finally:
        stop.set()


def run_quarter(server, work, rounds):
    """The median of each measure. Adds to the rounds that each client has done."""
    stop, samples = threading.Event(), []
    with ThreadPoolExecutor(len(work)) as pool:
        running = {name: pool.submit(repeat, *client, stop) for name, client in work.items()}
        try:
            while len(samples) < SAMPLES and not stop.wait(SECONDS / 4 / SAMPLES):
                samples.append(sample(server))
        finally:
            stop.set()
    rounds.update({name: future.result() for name, future in running.items()})
    medians = {name: statistics.median(taken[name] for taken in samples) for name in samples[0]}
    time.sleep(SETTLING_SECONDS if SECONDS >= SHORTEST_FLAT_RUN else 0)
    return medians | {"memory at rest": server.memory("RssAnon")}


def test_soak(start_server):
    rounds = Counter()
    with closing(MockCluster()) as cluster:
        cluster.create_topic("events", 1)
        server = start_server(config=CONFIG)
        with closing(Producer(cluster.brokers, "events")) as producer:
            activities.set_up(server, producer)
            work = clients(server, producer)
            quarters = [run_quarter(server, work, rounds) for _ in range(4)]
        print(dict(rounds))
        print({name: metric(server, f"{name}_total") for name in ("statements", "index_hits", "spilled_bytes")})
        assert metric(server, "index_hits_total") > 0
        server.stop()
    assert "level=error" not in server.log()
    for name in LEEWAY:
        print(f"{name}, by quarter: {[quarter[name] for quarter in quarters]}")
    for name, leeway in LEEWAY.items():
        assert SECONDS < SHORTEST_FLAT_RUN or quarters[3][name] <= 1.1 * quarters[1][name] + leeway, name
