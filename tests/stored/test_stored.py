"""Opens the data directory of each release, and checks that the newest has every structure of docs/formats.md."""

import re
import shutil
import sqlite3
import struct
from contextlib import closing
from pathlib import Path

import pytest

from tests.stored.make import FOLDER, PREFIX, wait_for_jobs
from tests.support.paths import ROOT
from tests.support.s3_mock import BUCKET, MockS3
from tests.support.server import run_ashlar
from tests.support.sql_script import Runner, parse

RELEASES = sorted(FOLDER.glob("[0-9]*"), key=lambda folder: [int(number) for number in folder.name.split(".")])
REMEDY = "store one in tests/stored, and run its make.py"
PART_MAGIC = b"ASHLPART"
PART_HEADER = struct.Struct("<8sQIIII")
COLUMN_HEADER = struct.Struct("<IBBBBIIqqQQQQ")
BLOCK_HEADER = struct.Struct("<qqQIHH")
BLOCK_ROWS = 2048


def check_answers(server, script):
    failures = Runner(server).run(parse(script.read_text(encoding="utf-8")))
    assert [f"{script.name}:{record.line}: {problem}" for record, problem in failures] == []


@pytest.mark.parametrize("release", RELEASES, ids=lambda release: release.name)
def test_a_directory_answers_as_it_did(start_server, release):
    server = start_server()
    server.stop()
    shutil.rmtree(server.data_dir)
    shutil.copytree(release / "data", server.data_dir)
    assert run_ashlar("check", server.data_dir).returncode == 0
    for _ in ("as it was stored", "after this version's checkpoint"):
        server.start()
        wait_for_jobs(server)
        check_answers(server, release / "data.test")
        server.stop()


@pytest.mark.parametrize("release", RELEASES, ids=lambda release: release.name)
def test_a_bucket_answers_as_it_did(start_server, release):
    with closing(MockS3()) as s3:
        stored = filter(Path.is_file, (release / PREFIX).rglob("*"))
        s3.objects.update({str(path.relative_to(release)): path.read_bytes() for path in stored})
        server = start_server(config={**s3.config, "storage_url": f"s3://{BUCKET}/{PREFIX}"})
        check_answers(server, release / "bucket.test")
        server.stop()


def test_every_kind_of_file_is_in_the_bucket():
    assert {path.name for path in (RELEASES[-1] / PREFIX).iterdir()} >= {"head", "catalog", "log", "parts", "leases"}


def checkpoint_records():
    with closing(sqlite3.connect(f"{(RELEASES[-1] / 'data/catalog.db').as_uri()}?immutable=1", uri=True)) as catalog:
        return [record for (record,) in catalog.execute("SELECT record FROM objects WHERE id > 0")]


def files(folder):
    return [path.read_bytes() for path in (RELEASES[-1] / "data" / folder).iterdir()]


def parts_within(contents):
    return [content[found.start() :] for content in contents for found in re.finditer(PART_MAGIC, content)]


def encodings(part):
    """The forms of the part's columns, as numbers, and the names of what their blocks use."""
    *_, row_count, column_count, _ = PART_HEADER.unpack_from(part)
    for column in range(column_count):
        header = COLUMN_HEADER.unpack_from(part, PART_HEADER.size + column * COLUMN_HEADER.size)
        form, has_symbols, chunk = header[2], header[4], header[9]
        yield form
        for block in range(-(-row_count // BLOCK_ROWS)):
            least, greatest, factor, _, nulls, runs = BLOCK_HEADER.unpack_from(part, chunk + block * BLOCK_HEADER.size)
            uses = {"symbols": has_symbols, "constant": least == greatest, "factor": factor > 1}
            uses |= {"nulls": nulls, "runs": runs, "packed": least < greatest and not runs}
            yield from (name for name, is_used in uses.items() if is_used)


def test_every_kind_of_object_is_stored():
    kinds = re.findall(r'^ +X\((\w+), "', (ROOT / "server/catalog/object.h").read_text(), re.MULTILINE)
    stored = {kinds[record[1]] for record in checkpoint_records()}
    assert stored == set(kinds), REMEDY


def test_every_form_and_block_encoding_is_stored():
    forms = re.findall(
        r"^ +FORM_\w+,? +/\* (?!never)", (ROOT / "server/storage/part_format.h").read_text(), re.MULTILINE
    )
    stored = {encoding for part in files("parts") for encoding in encodings(part)}
    assert stored == {*range(len(forms)), "symbols", "constant", "factor", "nulls", "runs", "packed"}, REMEDY


def test_small_parts_lie_in_the_checkpoint_and_in_the_log():
    assert parts_within(checkpoint_records())
    assert parts_within(files("log"))


def test_every_state_of_an_aggregate_is_stored():
    """A model names the partial aggregates that it keeps. Those of the server's own start with a dollar sign."""
    source = "".join(path.read_text() for path in (ROOT / "server/function").rglob("*.c"))
    states = set(re.findall(r'\{\{"(\$\w+)"\}', source) + re.findall(r'"(\$(?:SUM_\w+|\w*MOMENTS))"', source))
    stored = b"".join(checkpoint_records())
    assert {"$SET", "$SKETCH", "$SUM_WIDE"} < states
    assert {state for state in states if f"{state}\0".encode() not in stored} == set(), REMEDY
