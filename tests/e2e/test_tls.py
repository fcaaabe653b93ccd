"""The server's end of TLS, with the files that `ashlar tls-init` writes."""

import socket
import ssl

import pytest

from tests.support import rest
from tests.support.queries import fails, rows, scalar
from tests.support.server import HOST, Server, run_ashlar
from tests.support.workloads import ENDLESS, create_numbers


@pytest.fixture(scope="module")
def files(tmp_path_factory):
    folder = tmp_path_factory.mktemp("tls")
    assert run_ashlar("tls-init", HOST, "olap.example", "--dir", folder).returncode == 0
    return {name: folder / f"ashlar-{name}.pem" for name in ("cert", "key", "ca")}


@pytest.fixture(scope="module")
def secure(tmp_path_factory, files):
    arguments = ["--tls-cert", files["cert"], "--tls-key", files["key"]]
    server = Server(tmp_path_factory.mktemp("secure"), args=arguments, config={"request_timeout": "1s"})
    server.start()
    create_numbers(server.connect(SSL="on", CAFile=files["ca"]))
    yield server
    server.stop()


def test_large_requests_and_replies(secure, files):
    db = secure.connect(SSL="on", CAFile=files["ca"])
    assert scalar(db, "SELECT CHAR_LENGTH(?)", "x" * 3000000) == 3000000
    assert len(rows(db, "SELECT n, REPEAT(CAST(n AS VARCHAR), 20) FROM numbers")) == 100000


def test_a_client_that_leaves_cancels_its_query(secure, files):
    db = secure.connect(SSL="on", CAFile=files["ca"])
    body = f'{{"sql": "{ENDLESS}"}}'
    login = rest.basic("ADMIN", secure.password)["Authorization"]
    context = ssl.create_default_context(cafile=files["ca"])
    context.verify_flags |= ssl.VERIFY_X509_STRICT
    with context.wrap_socket(socket.create_connection((HOST, secure.port)), server_hostname="olap.example") as link:
        link.sendall(rest.raw_query(login, body).encode())
        rest.wait_until(lambda: scalar(db, "SELECT COUNT(*) FROM system.queries") == 2)
    rest.wait_until(lambda: scalar(db, "SELECT COUNT(*) FROM system.queries") == 1, seconds=2)


def test_plain_and_silent_clients_are_dropped(secure):
    with fails("08S01"):
        secure.connect(SSL="off")
    with socket.create_connection((HOST, secure.port), timeout=10) as link:
        assert link.recv(1) == b""


def test_the_command_line_verifies_the_certificate(secure, files):
    command = ["sql", "--url", f"https://{HOST}:{secure.port}", "-c", "SELECT 1"]
    login = {"ASHLAR_PASSWORD": secure.password}
    assert run_ashlar(*command, "--ca-file", files["ca"], env=login).returncode == 0
    refusal = run_ashlar(*command, env=login).stderr
    assert "08001" in refusal and "--ca-file" in refusal


def test_asking_a_plain_server_for_tls_names_the_cure(server):
    with fails("08001", "SSL=off"):
        server.connect(SSL="on")


def test_the_key_is_private_and_is_not_overwritten(files):
    assert files["key"].stat().st_mode & 0o777 == 0o600
    assert "exists" in run_ashlar("tls-init", HOST, "--dir", files["key"].parent).stderr
    assert "not a host name" in run_ashlar("tls-init", "a,email:b", "--dir", files["key"].parent / "new").stderr


def test_what_the_server_refuses_to_start_with(tmp_path, files):
    for arguments, reason in [
        (["--listen", "0.0.0.0:0"], "without TLS"),
        (["--tls-cert", files["cert"]], "both"),
        (["--tls-cert", files["ca"], "--tls-key", files["key"]], "cannot use the key"),
        (["--tls-cert", tmp_path / "none", "--tls-key", files["key"]], "No such file"),
    ]:
        done = run_ashlar("serve", "--data", tmp_path / "data", *arguments)
        assert (done.returncode, reason in done.stderr) == (1, True), done.stderr
    assert not (tmp_path / "data").exists()
