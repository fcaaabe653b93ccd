"""Runs each `.test` script under this folder in a project of its own."""

from pathlib import Path

import pytest

from tests.support.sql_script import Runner, parse

FOLDER = Path(__file__).parent


@pytest.mark.parametrize("name", sorted(str(path.relative_to(FOLDER)) for path in FOLDER.rglob("*.test")))
def test_script(project, name):
    records = parse((FOLDER / name).read_text(encoding="utf-8"))
    assert records
    if failures := Runner(project).run(records):
        reports = [f"tests/sql/{name}:{record.line}\n{record.sql}\n{problem}" for record, problem in failures]
        pytest.fail(f"{len(failures)} of {len(records)} records failed\n\n" + "\n\n".join(reports), pytrace=False)
