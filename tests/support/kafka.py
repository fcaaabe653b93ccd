"""Kafka on loopback: librdkafka's mock cluster, a real broker, and a producer for either."""

import ctypes
import os
import socket
import subprocess
from collections.abc import Iterable
from ctypes import c_char_p, c_int, c_size_t, c_void_p
from pathlib import Path
from typing import Any

from tests.support.paths import ROOT
from tests.support.rest import wait_until
from tests.support.server import HOST, PATIENCE_SECONDS, free_port

JARS = ROOT / "build" / "kafka"
SASL_USER, SASL_PASSWORD = "reader", "open-sesame"
COPY_AND_BLOCK = 0x2 | 0x4  # flags of rd_kafka_produce

library = ctypes.CDLL("librdkafka.so.1")


def call(name: str, *arguments: object, returns: Any = c_int) -> Any:
    function = getattr(library, f"rd_kafka_{name}")
    function.restype = returns
    return function(*(value.encode() if isinstance(value, str) else value for value in arguments))


def create(name: str, *arguments: object) -> c_void_p:
    handle = call(name, *arguments, returns=c_void_p)
    if not handle:
        raise RuntimeError(f"rd_kafka_{name} failed")
    return c_void_p(handle)


def succeed(name: str, *arguments: object) -> None:
    if code := call(name, *arguments):
        raise RuntimeError(f"rd_kafka_{name} gave {code}")


def reason_buffer() -> tuple[Any, c_size_t]:
    return ctypes.create_string_buffer(512), c_size_t(512)


def new_client(settings: dict[str, str]) -> c_void_p:
    configuration = create("conf_new")
    for name, value in {"log_level": "0", **settings}.items():
        succeed("conf_set", configuration, name, value, *reason_buffer())
    return create("new", 0, configuration, *reason_buffer())


class Producer:
    def __init__(self, brokers: str, topic: str, settings: dict[str, str] | None = None) -> None:
        self.brokers, self.topic = brokers, topic
        settings = {"reconnect.backoff.max.ms": "200", "linger.ms": "2", **(settings or {})}
        self.client = new_client({"bootstrap.servers": brokers, **settings})
        self.handle = create("topic_new", self.client, topic, None)

    def options(self) -> str:
        """What CREATE STREAM needs to read this topic."""
        return f"BROKERS '{self.brokers}', TOPIC '{self.topic}'"

    def enqueue(self, messages: Iterable[str | bytes], partition: int = -1) -> None:
        produce = library.rd_kafka_produce
        produce.argtypes = [c_void_p, c_int, c_int, c_char_p, c_size_t, c_void_p, c_size_t, c_void_p]
        for message in messages:
            payload = message.encode() if isinstance(message, str) else message
            if produce(self.handle, partition, COPY_AND_BLOCK, payload, len(payload), None, 0, None):
                raise RuntimeError(f"cannot produce: error {call('last_error')}")

    def send(self, messages: Iterable[str | bytes], partition: int = -1) -> None:
        """Returns once the broker has them."""
        self.enqueue(messages, partition)
        succeed("flush", self.client, 1000 * PATIENCE_SECONDS)

    def transact(self, step: str) -> None:
        """`step` is init_transactions, begin_transaction, commit_transaction or abort_transaction."""
        if error := call(step, self.client, 1000 * PATIENCE_SECONDS, returns=c_void_p):
            raise RuntimeError(call("error_string", c_void_p(error), returns=c_char_p))

    def grow_topic(self, partitions: int) -> None:
        """Needs a real broker, as does delete_topic."""
        request = create("NewPartitions_new", self.topic, c_size_t(partitions), *reason_buffer())
        self._administer("CreatePartitions", request)
        call("NewPartitions_destroy", request)

    def delete_topic(self) -> None:
        request = create("DeleteTopic_new", self.topic)
        self._administer("DeleteTopics", request)
        call("DeleteTopic_destroy", request)

    def _administer(self, operation: str, request: c_void_p) -> None:
        queue = create("queue_new", self.client)
        call(operation, self.client, ctypes.byref(request), c_size_t(1), None, queue)
        event = create("queue_poll", queue, 1000 * PATIENCE_SECONDS)
        succeed("event_error", event)
        call("event_destroy", event)
        call("queue_destroy", queue)

    def close(self) -> None:
        call("topic_destroy", self.handle)
        call("destroy", self.client)


class MockCluster:
    """One broker inside this process. It keeps about 5 MB of each partition."""

    def __init__(self) -> None:
        self.client = new_client({})
        self.cluster = create("mock_cluster_new", self.client, 1)
        self.brokers: str = call("mock_cluster_bootstraps", self.cluster, returns=c_char_p).decode()

    def create_topic(self, topic: str, partitions: int) -> None:
        succeed("mock_topic_create", self.cluster, topic, partitions, 1)

    def stop(self) -> None:
        succeed("mock_broker_set_down", self.cluster, 1)

    def start(self) -> None:
        succeed("mock_broker_set_up", self.cluster, 1)

    def close(self) -> None:
        call("mock_cluster_destroy", self.cluster)
        call("destroy", self.client)


class Broker:
    """Apache Kafka, from the jars that need_kafka fetches. A topic is made, with four partitions, when first written.

    `secure_brokers` asks for SASL over TLS, and shows `certificate`.
    """

    def __init__(self, folder: Path) -> None:
        self.folder, self.port = folder, free_port()
        self.brokers, self.secure_brokers = f"{HOST}:{self.port}", f"{HOST}:{free_port()}"
        self.process: subprocess.Popen[bytes] | None = None
        self.settings = folder / "server.properties"
        self.certificate = self._make_certificate()
        self.settings.write_text("".join(f"{name}={value}\n" for name, value in self._settings().items()))
        formatting = ("format", "--standalone", "-t", "AAAAAAAAQACAAAAAAAAAAg", "-c", self.settings)
        subprocess.run(self._java("kafka.tools.StorageTool", *formatting), check=True, capture_output=True)

    def start(self) -> None:
        with (self.folder / "broker.log").open("ab") as log:
            self.process = subprocess.Popen(self._java("kafka.Kafka", self.settings), stdout=log, stderr=log)
        wait_until(self._listens, PATIENCE_SECONDS)

    def stop(self) -> None:
        if self.process:
            self.process.terminate()
            self.process.wait()

    def _listens(self) -> bool:
        if not self.process or self.process.poll() is not None:
            raise RuntimeError(f"the broker ended:\n{(self.folder / 'broker.log').read_text()[-4000:]}")
        with socket.socket() as probe:
            return probe.connect_ex((HOST, self.port)) == 0

    def _java(self, *arguments: object) -> list[str]:
        return ["java", "-Xmx1g", "-XX:TieredStopAtLevel=1", "-cp", f"{JARS}{os.sep}*", *map(str, arguments)]

    def _make_certificate(self) -> str:
        key, certificate = self.folder / "key.pem", self.folder / "certificate.pem"
        request = f"req -x509 -newkey rsa:2048 -nodes -days 2 -subj /CN={HOST} -addext subjectAltName=IP:{HOST}"
        subprocess.run(
            ["openssl", *request.split(), "-keyout", key, "-out", certificate], check=True, capture_output=True
        )
        (self.folder / "store.pem").write_text(key.read_text() + certificate.read_text())
        return certificate.read_text()

    def _settings(self) -> dict[str, object]:
        controller = f"{HOST}:{free_port()}"
        listeners = f"PLAINTEXT://{self.brokers},SASL_SSL://{self.secure_brokers},CONTROLLER://{controller}"
        login = f'org.apache.kafka.common.security.plain.PlainLoginModule required user_{SASL_USER}="{SASL_PASSWORD}";'
        return {
            "process.roles": "broker,controller",
            "node.id": 1,
            "controller.quorum.bootstrap.servers": controller,
            "controller.listener.names": "CONTROLLER",
            "listeners": listeners,
            "advertised.listeners": listeners,
            "listener.security.protocol.map": "PLAINTEXT:PLAINTEXT,SASL_SSL:SASL_SSL,CONTROLLER:PLAINTEXT",
            "log.dirs": self.folder / "log",
            "num.partitions": 4,
            "offsets.topic.replication.factor": 1,
            "transaction.state.log.replication.factor": 1,
            "transaction.state.log.min.isr": 1,
            "transaction.state.log.num.partitions": 1,
            "sasl.enabled.mechanisms": "PLAIN",
            "listener.name.sasl_ssl.plain.sasl.jaas.config": login,
            "ssl.keystore.type": "PEM",
            "ssl.keystore.location": self.folder / "store.pem",
        }
