"""The demo's sample loads whole, and its model answers the demo's query."""

from sample.demo import TOP_SITES, load_sample
from tests.support.queries import plan, rows, scalar


def test_sample_model_agrees_with_its_tables(start_server):
    server = start_server()
    load_sample(server)
    indexed, tables = server.connect(Cache="off"), server.connect(Cache="off", Indexes="off")
    assert scalar(tables, "SELECT COUNT(*) FROM sales") == 1_000_000
    assert "IndexScan" in plan(indexed, TOP_SITES)
    assert rows(indexed, TOP_SITES) == rows(tables, TOP_SITES)
    assert rows(indexed, TOP_SITES)[0][0] == "United States"
