"""Fixtures that give ODBC handles. They go through unixODBC unless a test asks for `direct=True`."""

from contextlib import ExitStack, closing

import pytest

from tests.driver.api import Connection
from tests.driver.mock import Mock


@pytest.fixture
def connect():
    """connect(text, ...) with Connection's keyword arguments. Without text, the handle is left unconnected."""
    with ExitStack() as cleanup:

        def open_connection(text=None, **options):
            connection = cleanup.enter_context(closing(Connection(**options)))
            if text:
                connection.open(text)
            return connection

        yield open_connection


@pytest.fixture
def connection(project, connect):
    return connect(project.connection_string())


@pytest.fixture
def statement(connection):
    return connection.statement()


@pytest.fixture(scope="session")
def reader(shared_server):
    """A connection for the many small tests that create nothing."""
    with closing(Connection()) as connection:
        connection.open(shared_server.connection_string())
        yield connection


@pytest.fixture
def query(reader):
    statement = reader.statement()
    yield statement
    statement.free()


@pytest.fixture
def mock():
    with closing(Mock()) as server:
        yield server
