"""Runs the manual's SQL examples, and follows its links. docs/testing.md gives the conventions."""

import re
from contextlib import closing
from pathlib import Path

import pytest

from tests.support.kafka import MockCluster
from tests.support.paths import ROOT
from tests.support.rest import query

PAGES = [ROOT / "README.md", *sorted((ROOT / "docs").glob("*.md"))]
SETUP = Path(__file__).parent / "setup"
EXAMPLE = re.compile(r"^(<!-- parse only.*-->\n)?```sql\n((?s:.*?))^```$", re.MULTILINE)
OUTSIDE = re.compile(r"://|\bCREATE\s+SOURCE\b|\bBROKERS\s+'(?!localhost:9092')", re.IGNORECASE)
CODE = re.compile(r"^```.*?^```$", re.MULTILINE | re.DOTALL)


def text_of(page):
    return page.read_text(encoding="utf-8")


def check_syntax(server, sql):
    """The server parses the whole text, then refuses it for the missing parameter before it runs any of it."""
    reply = query(server, f"{sql};\nSELECT ?")
    assert reply.sqlstate == "07002", f"{sql}\n{reply.json['exception']}"


def run(server, sql, brokers):
    assert not OUTSIDE.search(sql), f"an example that names another server must be marked `parse only`:\n{sql}"
    local = re.sub(r"'/data/(in|out)/", f"'{server.export_dir}/", sql).replace("localhost:9092", brokers)
    done = server.ashlar("sql", stdin=local)
    assert done.returncode == 0, f"{sql}\n{done.stderr}"


@pytest.mark.parametrize("page", [page for page in PAGES if EXAMPLE.search(text_of(page))], ids=lambda page: page.name)
def test_examples(start_server, page):
    server = start_server()
    server.import_dirs.append(server.export_dir)
    server.restart()
    setup = SETUP / f"{page.stem}.sql"
    with closing(MockCluster()) as kafka:
        if setup.exists():
            (server.export_dir / "sales").mkdir()
            run(server, text_of(setup), kafka.brokers)
        for is_parse_only, sql in EXAMPLE.findall(text_of(page)):
            if is_parse_only:
                check_syntax(server, sql)
            else:
                run(server, sql, kafka.brokers)
        server.stop()


def test_a_syntax_error_is_noticed(server):
    with pytest.raises(AssertionError, match="TABEL"):
        check_syntax(server, "DROP TABEL t")


def anchors(page):
    headings = re.findall(r"^#+ (.*)", CODE.sub("", text_of(page)), re.MULTILINE)
    return {re.sub(r"[^\w -]", "", heading.lower()).replace(" ", "-") for heading in headings}


def links(page):
    """Pairs of a file and an anchor, which may be empty."""
    targets = re.findall(r"\]\((?!https?:)([^)#\s]*)#?([^)\s]*)\)", CODE.sub("", text_of(page)))
    return [((page.parent / name).resolve() if name else page, anchor) for name, anchor in targets]


@pytest.mark.parametrize("page", PAGES, ids=lambda page: page.name)
def test_links(page):
    for target, anchor in links(page):
        assert target.exists(), f"there is no {target.name}"
        assert not anchor or anchor in anchors(target), f"{target.name} has no heading for #{anchor}"


def test_the_readme_lists_every_page():
    readme, *pages = PAGES
    assert set(pages) <= {target for target, _ in links(readme)}


def test_every_suite_is_listed():
    suites = {path.stem for path in (ROOT / "scripts/suites").glob("*.sh")}
    assert suites <= set(re.findall(r"^\| `(\w+)` ", text_of(ROOT / "docs/testing.md"), re.MULTILINE))
