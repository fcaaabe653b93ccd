"""The passwords of sources and streams are encrypted, under a key that stays out of backups and buckets."""

import ssl
from contextlib import closing

import pytest

from tests.driver.tls import make_authority
from tests.support.events import stream_status, wait_for_messages, wait_for_state
from tests.support.kafka import MockCluster, Producer
from tests.support.mock_trino import page, start_mock_trino
from tests.support.nodes import Nodes, ask
from tests.support.odbc import sql_text
from tests.support.queries import fails, rows
from tests.support.rest import wait_until
from tests.support.s3_mock import MockS3
from tests.support.server import HOST

LOGIN = "SECURITY_PROTOCOL sasl_plaintext, SASL_USER 'u', SASL_PASSWORD 'hush-1'"


@pytest.fixture
def certificates(tmp_path):
    (_, certificate, _, key), authority = make_authority(tmp_path, HOST)
    return certificate, key, authority


@pytest.fixture
def trino(certificates):
    tls = ssl.SSLContext(ssl.PROTOCOL_TLS_SERVER)
    tls.load_cert_chain(*certificates[:2])
    with start_mock_trino(tls) as mock:
        yield mock


@pytest.fixture
def add_source(trino, certificates):
    def add(server, name="lake", token="hush-1"):
        options = f"URL '{trino.url}', CATALOG 'hive', TLS_AUTHORITY {sql_text(certificates[2].read_text())}"
        server.execute(f"CREATE SOURCE {name} FROM TRINO ({options}, TOKEN '{token}')")
        server.execute(f"SYNC SOURCE {name} SCHEMA s INTO {name}")

    return add


def token_sent(trino, server, name="lake"):
    trino.replies = [page(["bigint"], [[1]])]
    assert ask(server, f"SELECT n FROM {name}.t") == [(1,)]
    return trino.requests[-1][1]["Authorization"].removeprefix("Bearer ")


def contents(folder):
    return b"".join(path.read_bytes() for path in folder.rglob("*") if path.is_file())


def test_a_backup_holds_no_secret_and_takes_its_key_back(start_server, trino, add_source, tmp_path):
    server = start_server(config={"trino_url": trino.url})
    add_source(server)
    key_file = server.data_dir / "secret.key"
    key = key_file.read_text()
    assert key_file.stat().st_mode & 0o777 == 0o600
    assert server.ashlar("backup", tmp_path / "backup").returncode == 0
    assert b"hush" not in contents(server.data_dir) + contents(tmp_path / "backup")
    assert key.strip().encode() not in contents(tmp_path / "backup")

    server.stop()
    server.data_dir.rename(tmp_path / "lost")
    (tmp_path / "backup").rename(server.data_dir)
    server.start()
    for _ in ("with no key", "with another"):
        with fails("28000", f"not in {key_file}"):
            token_sent(trino, server)
        if not key_file.exists():
            add_source(server, "pond", "hush-2")
    key_file.write_text(key_file.read_text() + key)
    assert [token_sent(trino, server, name) for name in ("lake", "pond")] == ["hush-1", "hush-2"]

    key_file.write_text("nonsense\n")
    with fails("XX001", "hexadecimal"):
        token_sent(trino, server)
    key_file.unlink()
    server.execute("ALTER SOURCE lake SET (TOKEN 'hush-3')")
    assert token_sent(trino, server) == "hush-3"


def test_a_bucket_holds_no_secret_and_a_query_node_needs_the_key(start_server, trino, add_source, tmp_path):
    with closing(MockS3()) as s3:
        nodes = Nodes(start_server, {**s3.config, "storage_url": "s3://lake/db", "trino_url": trino.url})
        writer = nodes.writer(secret_key_file=tmp_path / "shared.key")
        add_source(writer)
        writer.execute("CREATE TABLE t AS SELECT 7 AS a", "CHECKPOINT")
        stored = b"".join(s3.objects.values())
        assert trino.url.encode() in stored and b"hush" not in stored
        node = nodes.query_node()
        assert ask(node, "TABLE t") == [(7,)]
        with fails("28000", "secret.key"):
            token_sent(trino, node)
        (node.data_dir / "secret.key").write_text((tmp_path / "shared.key").read_text())
        assert token_sent(trino, node) == "hush-1"
        node.stop()
        writer.stop()


def test_a_stream_that_lacks_its_key_takes_a_new_login_and_keeps_its_offsets(start_server, certificates):
    server = start_server()
    db = server.connect()
    with closing(MockCluster()) as cluster:
        cluster.create_topic("events", 1)
        with closing(Producer(cluster.brokers, "events")) as topic:
            topic.send(['{"a": 1}'])
            db.execute(f"CREATE TABLE t (a INT); CREATE STREAM s INTO t FROM KAFKA ({topic.options()})")
            wait_for_messages(db, 1)
            certificate, key = (path.read_text() for path in certificates[:2])
            db.execute(f"ALTER STREAM s SET (SECURITY_PROTOCOL ssl, TLS_CERTIFICATE '{certificate}', TLS_KEY '{key}')")
            db.execute(f"ALTER STREAM s SET (TLS_CERTIFICATE '', TLS_KEY '', {LOGIN})")
            wait_for_state(db, "RETRYING")
            topic.send(['{"a": 2}'])
        server.stop()
        stored = contents(server.data_dir) + server.log().encode()
        assert b"hush" not in stored and key.splitlines()[1].encode() not in stored
        (server.data_dir / "secret.key").unlink()
        server.start()
        db = server.connect()
        wait_until(lambda: "ALTER STREAM" in (stream_status(db).ERROR or ""))
        with fails("28000"):
            db.execute("ALTER STREAM s SET (SASL_USER 'v')")
        for options in ("TOPIC 'other'", "RETENTION '1 day'", "SASL_PASSWORD ''"):
            with fails("22023"):
                db.execute(f"ALTER STREAM s SET ({options})")
        db.execute("ALTER STREAM s SET (SECURITY_PROTOCOL '', SASL_USER '', SASL_PASSWORD '')")
        wait_for_messages(db, 2)
        assert rows(db, "SELECT a FROM t ORDER BY a") == [(1,), (2,)]
        server.stop()
