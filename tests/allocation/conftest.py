import pytest

from tests.allocation.subject import Subject
from tests.support import rest


@pytest.fixture
def subject(tmp_path):
    subject = Subject(tmp_path)
    try:
        subject.fill()
        memory = rest.metric(subject.server, "memory_bytes")
        yield subject
        print(f" {subject.allocations.failed} allocations failed")
        subject.link.close()
        subject.db.close()
        rest.wait_until(lambda: rest.metric(subject.server, "memory_bytes") <= memory)
    finally:
        subject.server.stop()
