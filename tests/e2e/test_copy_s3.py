"""COPY from a mock of S3."""

import gzip

import pytest

from tests.support.queries import fails, rows, scalar
from tests.support.s3_mock import Response, error


@pytest.fixture
def importer(s3, start_server):
    connection = start_server(config={**s3.config, "import_url": "s3://lake/in/"}).connect()
    connection.execute("CREATE TABLE t (a INTEGER)")
    return connection


def loaded(connection, paths):
    connection.execute("TRUNCATE TABLE t")
    connection.execute(f"COPY t FROM {paths} (HEADER false)")
    return [a for (a,) in rows(connection, "SELECT a FROM t ORDER BY a")]


def test_objects_lists_patterns_and_folders(s3, importer):
    s3.objects |= {f"in/day/{number}.csv": b"%d\n" % number for number in range(10)}
    s3.objects |= {"in/day/deep/er.csv.gz": gzip.compress(b"10\n"), "in/days.csv": b"11\n", "in/é +&%?.csv": b"12\n"}
    s3.objects |= {"in/day/": b"", "in/day/_SUCCESS": b"x", "in/day/.0.crc": b"x", "in/day/_temporary/1.csv": b"x"}
    assert loaded(importer, "'s3://lake/in/day/3.csv'") == [3]
    assert loaded(importer, "'s3://lake/in/day/3.csv', 's3://lake/in/days.csv'") == [3, 11]
    assert loaded(importer, "'s3://lake/in/day/?.csv'") == list(range(10))
    assert loaded(importer, "'s3://lake/in/day'") == loaded(importer, "'s3://lake/in/day/'") == list(range(11))
    assert loaded(importer, "'s3://lake/in/d*'") == list(range(12))
    assert loaded(importer, "'s3://lake/in/é +&%?.csv'") == [12]
    with fails("58030", "there are no objects at s3://lake/in/da"):
        loaded(importer, "'s3://lake/in/da'")


@pytest.mark.parametrize("encodes_keys", [True, False])
def test_keys_are_listed_as_they_are(s3, importer, encodes_keys):
    names = ["a b", "a+b", "a%20b", "100%", "<&>", "é~*'()=", *(["a\rb", "a\x01b"] if encodes_keys else [])]
    s3.encodes_keys = encodes_keys
    s3.objects |= {f"in/x +%/{name}.csv": b"%d\n" % number for number, name in enumerate(names)}
    assert loaded(importer, "'s3://lake/in/x +%'") == list(range(len(names)))


def test_a_listed_key_cannot_lead_out_of_its_folder(s3, importer):
    s3.objects |= {"in/../out.csv": b"1\n", "out.csv": b"2\n"}
    with fails("22023", "has . or .."):
        loaded(importer, "'s3://lake/in/.*'")


def test_a_bucket_in_another_region_is_named_and_not_followed(s3, importer):
    redirect = error(301, "PermanentRedirect")
    redirect.headers = {"x-amz-bucket-region": "eu-north-1", "Location": f"{s3.endpoint}/elsewhere"}
    s3.fault = lambda request: redirect
    with fails("58030", "the bucket is in eu-north-1, and s3_region is us-east-1"):
        loaded(importer, "'s3://lake/in'")
    assert len(s3.requests) == 1


def test_partition_folders_give_columns(s3, importer):
    s3.objects["in/sales/year=2024/city=Oslo/0.csv"] = b"price\n1\n2\n"
    s3.objects["in/sales/year=2025/city=San%20Jose/0.csv"] = b"price\n4\n"
    importer.execute("COPY sales FROM 's3://lake/in/sales' (CREATE true)")
    by_folder = "SELECT year, city, SUM(price) FROM sales GROUP BY year, city ORDER BY year"
    assert rows(importer, by_folder) == [(2024, "Oslo", 3), (2025, "San Jose", 4)]


def test_a_bad_object_is_named_and_nothing_is_loaded(s3, importer):
    s3.objects |= {"in/1.csv": b"1\n", "in/2.csv": b"2\nthree\n"}
    with fails("22018", "s3://lake/in/2.csv"):
        loaded(importer, "'s3://lake/in'")
    assert scalar(importer, "SELECT COUNT(*) FROM t") == 0


def test_a_download_that_breaks_off_starts_again(s3, importer):
    s3.objects["in/1.csv"] = b"1\n2\n3\n"

    def break_off(request):
        if request.key != "in/1.csv":
            return s3.serve(request)
        s3.fault = None
        return Response(200, b"1\n2", {"Content-Length": "6"})

    s3.fault = break_off
    assert loaded(importer, "'s3://lake/in/1.csv'") == [1, 2, 3]
    assert s3.fault is None


def test_only_allowed_urls_are_asked_for(s3, importer, db):
    for path in ["s3://lake/input.csv", "s3://lake/in*", "s3://lake", "s3://other/in/1.csv"]:
        with fails("42501", "import_url"):
            loaded(importer, f"'{path}'")
    for path in ["s3://lake/in/../out.csv", "s3://lake/in//1.csv", "s3://lake:1/in/1.csv", "s3://"]:
        with fails("22023"):
            loaded(importer, f"'{path}'")
    assert s3.requests == []
    db.execute("CREATE TABLE t (a INTEGER)")
    with fails("42501", "import_url"):
        loaded(db, "'s3://lake/in/1.csv'")


def test_the_servers_own_storage_is_out_of_reach(s3, start_server):
    connection = start_server(config={**s3.config, "import_url": "s3://lake", "storage_url": "s3://lake/db"}).connect()
    connection.execute("CREATE TABLE t (a INTEGER)")
    s3.objects["1.csv"] = b"1\n"
    with fails("42501", "own storage"):
        loaded(connection, "'s3://lake/db/head'")
    assert loaded(connection, "'s3://lake'") == loaded(connection, "'s3://lake/*'") == [1]
