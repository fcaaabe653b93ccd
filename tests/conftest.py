"""Fixtures for tests against a real server through the built driver. docs/testing.md lists them."""

import itertools
import shutil
import tempfile
import threading
from contextlib import ExitStack, closing
from pathlib import Path

import pytest

from tests.support import odbc
from tests.support.paths import CORPORA
from tests.support.s3_mock import MockS3
from tests.support.server import Server

# A test stuck inside the driver cannot be interrupted, but killing its server frees it.
WATCHDOG_SECONDS = 300

project_numbers = itertools.count(1)


def pytest_configure(config):
    directory = Path(tempfile.mkdtemp(prefix="ashlar-odbc-"))
    config.add_cleanup(lambda: shutil.rmtree(directory))
    odbc.use_private_configuration(directory)


def new_server(tmp_path_factory, import_dirs=(), **options):
    corpora = [CORPORA] if CORPORA else []
    return Server(tmp_path_factory.mktemp("server"), import_dirs=[*corpora, *import_dirs], **options)


def retire(server):
    server.stop()
    shutil.rmtree(server.data_dir, ignore_errors=True)


@pytest.fixture(scope="session")
def shared_server(tmp_path_factory):
    """For fixtures that outlive one test."""
    server = new_server(tmp_path_factory)
    server.start()
    yield server
    retire(server)


@pytest.fixture
def server(shared_server):
    """The server that tests share. A crash fails the test that caused it, and the next one gets a restart."""
    if not shared_server.running:
        shared_server.start()
    watchdog = threading.Timer(WATCHDOG_SECONDS, shared_server.kill)
    watchdog.daemon = True
    watchdog.start()
    yield shared_server
    watchdog.cancel()
    if not shared_server.running:
        shared_server.stop()


@pytest.fixture
def start_server(tmp_path_factory):
    """Starts servers of the test's own, with Server's keyword arguments."""
    with ExitStack() as cleanup:

        def start(**options):
            server = new_server(tmp_path_factory, **options)
            cleanup.callback(retire, server)
            server.start()
            return server

        yield start


@pytest.fixture
def project(server):
    return server.create_project(f"test_{next(project_numbers)}")


@pytest.fixture
def db(project):
    """A pyodbc connection to a fresh project, in autocommit."""
    return project.connect()


@pytest.fixture
def import_dir(server):
    """An empty folder that the shared server may read."""
    return Path(tempfile.mkdtemp(dir=server.import_dir))


@pytest.fixture
def s3():
    """A mock of S3."""
    with closing(MockS3()) as mock:
        yield mock


@pytest.fixture(scope="session")
def corpora():
    if CORPORA is None:
        pytest.skip("ASHLAR_CORPORA is not set")
    return CORPORA
