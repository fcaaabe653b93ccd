"""Real services, each started when a test first asks for it."""

import pytest

from tests.support import services


@pytest.fixture(scope="session")
def postgres():
    with services.start_postgres() as started:
        yield started


@pytest.fixture(scope="session")
def trino(tmp_path_factory):
    with services.start_trino(tmp_path_factory.mktemp("trino")) as started:
        yield started


@pytest.fixture(scope="session")
def spark(tmp_path_factory):
    with services.start_spark(tmp_path_factory.mktemp("spark")) as started:
        yield started
