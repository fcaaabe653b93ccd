"""Joins, grouping, sorts and windows agree with SQLite on inputs large enough to run on several threads and to spill."""

import csv
import itertools
import re
import sqlite3
from collections import Counter
from random import Random

import pytest

from tests.conftest import new_server, retire
from tests.support.queries import fails, rows, scalar

COLUMNS = "id INTEGER, few INTEGER, dense INTEGER, gappy BIGINT, wild BIGINT, word VARCHAR(20), name VARCHAR(40)"
SIZES = {"big": 120_000, "mid": 40_000, "small": 300}
# The rare letters get no symbol of their own when the text is compressed.
ACCENT = "CASE WHEN id % 9001 = 0 THEN '€ü𝄞' WHEN id % 3 = 0 THEN 'é' ELSE '' END"
TEXTS = f"SELECT id, CASE WHEN few = 2 THEN '' ELSE name || {ACCENT} || CAST(id AS VARCHAR(9)) END AS t FROM big"


def random_rows(random, count):
    def maybe(value):
        return None if random.random() < 0.03 else value

    for number in range(count):
        yield (
            number,
            maybe(random.randrange(-3, 9)),
            maybe(random.randrange(50_000)),
            maybe(random.randrange(50_000) * 37 - 500_000),
            maybe(random.randrange(50_000) * 10**13),
            maybe(f"w{random.randrange(40)}"),
            maybe(f"a longer name, number {random.randrange(60_000)}"),
        )


@pytest.fixture(scope="module")
def tables():
    random = Random(7)
    return {name: list(random_rows(random, count)) for name, count in SIZES.items()}


@pytest.fixture(scope="module")
def expected(tables):
    oracle = sqlite3.connect(":memory:")
    for name, content in tables.items():
        oracle.execute(f"CREATE TABLE {name} ({COLUMNS})")
        oracle.executemany(f"INSERT INTO {name} VALUES (?, ?, ?, ?, ?, ?, ?)", content)
        for column in ("id", "dense", "gappy", "wild", "name"):
            oracle.execute(f"CREATE INDEX {name}_{column} ON {name} ({column})")
    answers = {}

    def answer(sql):
        if sql not in answers:
            answers[sql] = oracle.execute(sql).fetchall()
        return answers[sql]

    return answer


@pytest.fixture(scope="module", params=["roomy", "tight"])
def memory(request):
    return request.param


@pytest.fixture(scope="module")
def engine(memory, tables, tmp_path_factory):
    server = new_server(tmp_path_factory, config={"threads": 3})
    server.start()
    for name, content in tables.items():
        path = server.import_dir / f"{name}.csv"
        with path.open("w", newline="") as file:
            csv.writer(file).writerows(content)
        server.execute(f"CREATE TABLE {name} ({COLUMNS})", f"COPY {name} FROM '{path}' (FORMAT csv, HEADER false)")
    server.execute(f"CREATE TABLE texts AS {TEXTS}")
    if memory == "tight":
        server.config["query_memory"] = "12MB"
        server.restart()
    yield server.connect(Cache="off")
    retire(server)


def assert_same_rows(engine, expected, sql, oracle_sql=None):
    assert Counter(rows(engine, sql)) == Counter(expected(oracle_sql or sql))


KEYS = [
    "a.dense = b.id",
    "a.dense = b.dense",
    "a.gappy = b.gappy",
    "a.wild = b.wild",
    "a.name = b.name",
    "a.dense = b.dense AND a.few = b.few",
    "a.gappy = b.gappy AND a.few < b.few",
]
CHECKSUMS = (
    "COUNT(*), COUNT(a.id), COUNT(b.id), SUM(a.id % 101 * (b.id % 103)), SUM(a.id), SUM(b.id), MAX(a.name), MIN(b.name)"
)


@pytest.mark.parametrize(("kind", "keys"), list(itertools.product(["INNER", "LEFT", "RIGHT", "FULL"], KEYS)))
def test_joins(engine, expected, kind, keys):
    sql = f"SELECT b.word, {CHECKSUMS} FROM big a {kind} JOIN mid b ON {keys} GROUP BY b.word"
    assert_same_rows(engine, expected, sql)


@pytest.mark.parametrize(("test", "keys"), list(itertools.product(["EXISTS", "NOT EXISTS"], KEYS)))
@pytest.mark.parametrize(("outer", "inner"), [("big", "mid"), ("mid", "big")])
def test_semi_and_anti_joins(engine, expected, test, keys, outer, inner):
    sql = f"SELECT COUNT(*), SUM(id) FROM {outer} a WHERE {test} (SELECT 1 FROM {inner} b WHERE {keys})"
    assert_same_rows(engine, expected, sql)


@pytest.mark.parametrize("column", ["dense", "wild", "name"])
@pytest.mark.parametrize("where", ["id < 0", "id >= 0", "{column} IS NOT NULL"])
def test_in_is_three_valued(engine, expected, column, where):
    test = f"{column} IN (SELECT {column} FROM big WHERE {where.format(column=column)})"
    sql = f"SELECT m, COUNT(*), SUM(id) FROM (SELECT id, {test} AS m FROM mid) t GROUP BY m"
    assert_same_rows(engine, expected, sql)


def test_join_without_keys(engine, expected):
    sql = f"SELECT {CHECKSUMS} FROM (SELECT * FROM mid WHERE id < 5000) a FULL JOIN small b ON a.id > b.dense"
    assert_same_rows(engine, expected, sql)


BOUNDS = [
    "a.dense BETWEEN b.id * 20 AND b.id * 20 + 30",
    "b.dense BETWEEN a.dense - 9 AND a.dense + 9",
    "a.id < b.dense AND b.dense - b.few * 40 <= a.id + 5",
    "a.gappy > b.gappy + 1700000",
    "a.dense * 0.5e0 >= b.id * 9 AND a.dense * 0.5e0 < b.id * 9 + 4 AND a.few <> b.few",
    "a.word > b.word AND a.word <= b.word || '5' AND a.id % 50 = 1",
    "a.few = b.few AND a.dense > b.dense AND a.dense < b.dense + 200",
    "a.dense = b.dense OR a.name = b.name OR a.id = b.dense",
    "a.id = b.id OR (a.id >= b.id AND a.id < b.id + 3)",
    "a.few = b.few AND (a.gappy = b.gappy OR a.wild = b.wild)",
    "b.few <> 0 AND a.id >= b.dense / b.few AND a.id - 2 < b.dense / b.few",
]
# The limits keep SQLite from ranging over its indexes of the whole tables.
SEARCHED = "(SELECT * FROM big WHERE id < 2200 LIMIT 2200) a", "(SELECT * FROM mid WHERE id < 500 LIMIT 500) b"


@pytest.mark.parametrize("condition", BOUNDS)
def test_joins_by_ranges_and_alternatives(engine, expected, condition):
    left, right = SEARCHED
    sql = f"SELECT {CHECKSUMS} FROM {left} FULL JOIN {right} ON {condition}"
    assert_same_rows(engine, expected, sql)
    assert "search]" in "".join(line for (line,) in rows(engine, f"EXPLAIN ANALYZE {sql}"))
    for test in ("EXISTS", "NOT EXISTS"):
        sql = f"SELECT COUNT(*), SUM(id) FROM {left} WHERE {test} (SELECT 1 FROM {right} WHERE {condition})"
        assert_same_rows(engine, expected, sql)


def test_a_bound_that_fails_on_a_tested_pair_fails_the_join(engine):
    with fails("22012"):
        rows(engine, f"SELECT COUNT(*) FROM {' JOIN '.join(SEARCHED)} ON a.id > b.dense / b.few")


CLUSTERED = "NULLIF(id / 4 % 3, 0), id / 9 * 10000000007, CASE WHEN few = 1 THEN name END, id / 50 * 0.5e0"


@pytest.mark.parametrize(
    "keys", ["few", "word, few", "dense", "wild", "name", "id", "name, gappy, word", "id / 3", CLUSTERED]
)
def test_grouping(engine, expected, keys):
    calls = "COUNT(*) AS n, SUM(gappy) AS s, MAX(name) AS m, COUNT(DISTINCT dense) AS d, SUM(id) FILTER (WHERE few > 2) AS f"
    sql = f"SELECT n, d, COUNT(*), SUM(s), MIN(m), SUM(f % 1009) FROM (SELECT {calls} FROM big GROUP BY {keys}) t GROUP BY n, d"
    assert_same_rows(engine, expected, sql)


@pytest.mark.parametrize(
    "calls",
    [
        "COUNT(DISTINCT name), SUM(id) FROM big",
        "COUNT(*), SUM(gappy) FILTER (WHERE id % 2 = 0), MAX(name), AVG(dense) FROM big",
        "COUNT(*), COUNT(name), SUM(id) FROM big WHERE id % 2 = 2",
    ],
)
def test_grouping_sets(engine, expected, calls):
    assert_same_rows(
        engine,
        expected,
        f"SELECT word, few, {calls} GROUP BY ROLLUP (word, few)",
        f"SELECT word, few, {calls} GROUP BY 1, 2 UNION ALL SELECT word, NULL, {calls} GROUP BY 1 "
        f"UNION ALL SELECT NULL, NULL, {calls}",
    )


@pytest.mark.parametrize("order", ["name DESC NULLS FIRST, id", "few NULLS LAST, wild NULLS FIRST, id DESC", "id DESC"])
@pytest.mark.parametrize("limit", ["", "LIMIT 7", "LIMIT 3000 OFFSET 2500"])
def test_sorting(engine, expected, order, limit):
    sql = f"SELECT id, name FROM big ORDER BY {order} {limit}"
    assert rows(engine, sql) == expected(sql)


DIRECTIONS = ["NULLS FIRST", "NULLS LAST", "DESC NULLS FIRST", "DESC NULLS LAST"]


@pytest.mark.parametrize("key", ["id", "few", "wild", "word", "name"])
@pytest.mark.parametrize("direction", DIRECTIONS)
def test_top_rows_cut_the_scan_short(engine, expected, key, direction):
    for limit in ("LIMIT 1", "LIMIT 40 OFFSET 3590"):
        with_ties = f"SELECT {key}, id, name FROM big WHERE id % 7 > 0 ORDER BY {key} {direction}, id DESC {limit}"
        assert rows(engine, with_ties) == expected(with_ties)
        alone = f"SELECT {key}, gappy FROM big ORDER BY {key} {direction} {limit}"
        assert [row[0] for row in rows(engine, alone)] == [row[0] for row in expected(alone)]


@pytest.mark.parametrize(
    "source",
    [f"big a {kind} JOIN small b ON a.few = b.id AND a.id % 2 = 0" for kind in ("INNER", "LEFT", "RIGHT", "FULL")]
    + ["(SELECT dense, id FROM big UNION ALL SELECT dense + 1, -id FROM mid) a, (SELECT 0 AS id) b"],
)
@pytest.mark.parametrize("direction", DIRECTIONS)
def test_top_rows_of_joins_and_unions(engine, expected, source, direction):
    sql = f"SELECT a.dense, a.id, b.id FROM {source} ORDER BY 1 {direction}, 2 NULLS LAST, 3 NULLS LAST LIMIT 9"
    assert rows(engine, sql) == expected(sql)


def test_the_latest_rows_are_found_without_reading_the_rest(engine):
    analysis = "\n".join(line for (line,) in rows(engine, "EXPLAIN ANALYZE SELECT * FROM big ORDER BY id DESC LIMIT 5"))
    assert int(re.search(r"scanned (\d+) rows", analysis)[1]) < SIZES["big"] / 2, analysis


FRAMES = [
    "",
    "ROWS BETWEEN 3 PRECEDING AND 2 FOLLOWING",
    "ROWS BETWEEN 2 FOLLOWING AND UNBOUNDED FOLLOWING",
    "ROWS BETWEEN UNBOUNDED PRECEDING AND 1 PRECEDING",
    "ROWS BETWEEN 1 PRECEDING AND 1 FOLLOWING EXCLUDE CURRENT ROW",
]
PEER_FRAMES = [
    "RANGE BETWEEN 2 PRECEDING AND 1 FOLLOWING",
    "RANGE BETWEEN CURRENT ROW AND 3 FOLLOWING EXCLUDE TIES",
    "GROUPS BETWEEN 2 PRECEDING AND 1 PRECEDING",
    "GROUPS BETWEEN 1 PRECEDING AND 1 FOLLOWING EXCLUDE GROUP",
]


@pytest.mark.parametrize("frame", FRAMES)
def test_row_frames(engine, expected, frame):
    calls = ["SUM(gappy)", "COUNT(*) FILTER (WHERE few > 0)", "FIRST_VALUE(name)", "LAST_VALUE(id)", "NTH_VALUE(id, 2)"]
    select = ", ".join(f"{call} OVER (PARTITION BY word ORDER BY id {frame})" for call in calls)
    assert_same_rows(engine, expected, f"SELECT id, {select} FROM mid WHERE id < 20000")


@pytest.mark.parametrize(
    ("frame", "direction"), list(itertools.product(PEER_FRAMES, ["NULLS LAST", "DESC NULLS LAST"]))
)
def test_peer_frames(engine, expected, frame, direction):
    window = f"(PARTITION BY id / 100 ORDER BY few {direction} {frame})"
    assert_same_rows(
        engine, expected, f"SELECT id, SUM(id) OVER {window}, COUNT(name) OVER {window} FROM mid WHERE id < 5000"
    )


WIDE_FRAMES = [
    "ORDER BY id",
    "ORDER BY few NULLS LAST",
    "ORDER BY id ROWS BETWEEN 40 PRECEDING AND 3 PRECEDING",
    "ORDER BY id DESC ROWS BETWEEN 5000 PRECEDING AND 2500 FOLLOWING",
    "PARTITION BY word ORDER BY id ROWS BETWEEN CURRENT ROW AND UNBOUNDED FOLLOWING",
    "PARTITION BY id / 30 ORDER BY id ROWS BETWEEN UNBOUNDED PRECEDING AND 2 FOLLOWING",
    "ORDER BY id / 7 GROUPS BETWEEN 3 PRECEDING AND 1 FOLLOWING",
]


@pytest.mark.parametrize("frame", WIDE_FRAMES)
def test_wide_frames(engine, expected, frame):
    calls = "SUM(gappy) OVER w, COUNT(name) FILTER (WHERE few > 0) OVER w"
    assert_same_rows(engine, expected, f"SELECT id, {calls} FROM mid WHERE id < 12000 WINDOW w AS ({frame})")


@pytest.mark.parametrize("width", [20, 5000])
def test_extremes_of_wide_frames(engine, tables, width):
    """SQLite 3.40 gets some of these wrong."""
    window = f"(ORDER BY id ROWS BETWEEN {width} PRECEDING AND 9 FOLLOWING)"
    found = rows(engine, f"SELECT MIN(name) OVER w, MAX(wild) OVER w FROM mid WINDOW w AS {window} ORDER BY id")
    for row in range(0, SIZES["mid"], 97):
        frame = tables["mid"][max(row - width, 0) : row + 10]
        assert found[row] == (min(r[6] for r in frame if r[6]), max(r[4] for r in frame if r[4] is not None))


@pytest.mark.parametrize("start", ["UNBOUNDED", "700"])
def test_wide_frames_of_one_partition_on_several_threads(engine, expected, start):
    both = "SELECT id, gappy FROM big UNION ALL SELECT -1 - id, gappy FROM mid"
    sums = f"SELECT id, SUM(gappy) OVER (ORDER BY id ROWS {start} PRECEDING) AS s FROM ({both}) t"
    assert_same_rows(engine, expected, f"SELECT id % 997, SUM(s) FROM ({sums}) u GROUP BY id % 997")


@pytest.mark.parametrize(("before", "after"), [("id * 7919 % 90", "id * 31 % 50"), ("30 + id % 900 / 899 * 20", "9")])
def test_frames_that_move_backwards(engine, expected, before, after):
    table = "(SELECT id, gappy FROM mid WHERE id < 3000)"
    assert_same_rows(
        engine,
        expected,
        f"SELECT id, SUM(gappy) OVER (ORDER BY id ROWS BETWEEN {before} PRECEDING AND {after} FOLLOWING) FROM {table} t",
        f"SELECT id, (SELECT SUM(gappy) FROM mid WHERE id BETWEEN low AND high) "
        f"FROM (SELECT id, id - ({before}) AS low, MIN(2999, id + {after}) AS high FROM {table})",
    )


@pytest.mark.parametrize("column", ["few", "dense", "name"])
def test_set_operations_count_copies(engine, expected, column):
    left, right = (Counter(expected(f"SELECT {column} FROM {table}")) for table in ("big", "mid"))
    for operation, wanted in (("EXCEPT", left - right), ("INTERSECT", left & right)):
        assert Counter(rows(engine, f"SELECT {column} FROM big {operation} ALL SELECT {column} FROM mid")) == wanted


@pytest.mark.parametrize("keys", ["a.wild = b.wild", "a.name = b.name", "a.id = b.id AND a.id % 7 = b.id % 7"])
def test_a_hash_table_is_built_on_several_threads(engine, expected, keys):
    assert_same_rows(engine, expected, f"SELECT {CHECKSUMS} FROM big a JOIN big b ON {keys}")


def test_ordered_lists(engine, tables):
    listed = rows(engine, "SELECT few, LISTAGG(word, '/' ORDER BY wild DESC NULLS LAST, id) FROM mid GROUP BY few")
    ordered = sorted(tables["mid"], key=lambda row: (row[4] is None, -(row[4] or 0), row[0]))
    assert dict(listed) == {
        few: "/".join(row[5] for row in ordered if row[1] == few and row[5]) for few in (None, *range(-3, 9))
    }


def test_ranking_and_offsets(engine, expected):
    by_peers = [
        f"{call} OVER (PARTITION BY word ORDER BY few NULLS LAST)" for call in ("RANK()", "DENSE_RANK()", "CUME_DIST()")
    ]
    calls = ("ROW_NUMBER()", "NTILE(7)", "LAG(name)", "LEAD(gappy, 3, -1)")
    by_rows = [f"{call} OVER (PARTITION BY word ORDER BY id)" for call in calls]
    assert_same_rows(engine, expected, f"SELECT id, {', '.join(by_peers + by_rows)} FROM mid")


@pytest.mark.parametrize("partition", ["dense", "name", "few, word", "id / 100000", "wild * 0.5e0"])
def test_partitions_are_shared_among_threads(engine, expected, partition):
    window = f"(PARTITION BY {partition} ORDER BY id DESC)"
    calls = f"ROW_NUMBER() OVER {window} AS n, LAG(name) OVER {window} AS p, SUM(few) OVER {window} AS s"
    sql = f"SELECT n % 97, COUNT(*), SUM(id), MAX(p), SUM(s) FROM (SELECT id, {calls} FROM big) t GROUP BY n % 97"
    assert_same_rows(engine, expected, sql)


@pytest.mark.parametrize("direction", ["NULLS FIRST", "DESC NULLS LAST"])
@pytest.mark.parametrize("frame", ["900 PRECEDING AND 70 FOLLOWING", "3000 FOLLOWING AND 90000 FOLLOWING"])
def test_wide_range_frames(engine, expected, direction, frame):
    window = f"(PARTITION BY id % 2 ORDER BY dense / 7 * 7 {direction} RANGE BETWEEN {frame})"
    assert_same_rows(engine, expected, f"SELECT id, SUM(id) OVER {window} FROM mid WHERE id < 9000")


@pytest.mark.parametrize(
    "test",
    ["t IS NULL", "t IS NOT NULL", "t <> ''", "t = '' OR t IS NULL", "NOT t > ''", "t >= ''", "t IN ('')", "'' > t"],
)
def test_text_is_tested_by_its_length(engine, expected, test):
    sql = f"SELECT COUNT(*), SUM(id), MAX(t) FROM {{}} WHERE {test}"
    assert_same_rows(engine, expected, sql.format("texts"), sql.format(f"({TEXTS})"))


@pytest.mark.parametrize(
    "sql",
    [
        "SELECT LENGTH(t), COUNT(*), SUM(id) FROM {} GROUP BY LENGTH(t)",
        "SELECT SUM(LENGTH(t)), MAX(t), COUNT(DISTINCT t) FROM {}",
        "SELECT id, t FROM {} WHERE LENGTH(t) > 34",
        "SELECT id, LENGTH(t) FROM {} WHERE id % 9001 = 0 OR t LIKE '%é77%'",
        "SELECT a.t FROM {0} a JOIN (SELECT 35 AS n UNION ALL SELECT 36) b ON LENGTH(a.t) = b.n",
    ],
)
def test_compressed_text_is_measured_in_characters(engine, expected, sql):
    assert_same_rows(engine, expected, sql.format("texts"), sql.format(f"({TEXTS})"))


@pytest.mark.parametrize(
    "partition", ["", "PARTITION BY word", "PARTITION BY few, few", "PARTITION BY dense / 3, word"]
)
def test_aggregates_of_whole_partitions(engine, expected, partition):
    calls = f"SUM(gappy) OVER w AS s, COUNT(*) FILTER (WHERE few > 1) OVER w AS n FROM mid WINDOW w AS ({partition})"
    assert_same_rows(engine, expected, f"SELECT id, word, {calls}")


def test_two_hundred_tables_in_any_order_need_no_cross_product(engine, memory):
    if memory == "tight":
        pytest.skip("the batches of so many joins alone pass the budget")
    tables = ", ".join(f"small t{number}" for number in Random(3).sample(range(200), 200))
    chain = " AND ".join(f"t{number}.id = t{number + 1}.id" for number in range(199))
    assert scalar(engine, f"SELECT COUNT(*) FROM {tables} WHERE {chain}") == SIZES["small"]


def test_one_large_partition(engine, expected):
    calls = (
        "ROW_NUMBER() OVER w AS n, LAG(name) OVER w AS p, MAX(name) OVER (w ROWS 5 PRECEDING) AS m, name, word, wild"
    )
    rows_sql = f"SELECT id, {calls} FROM big WINDOW w AS (ORDER BY id DESC)"
    assert_same_rows(engine, expected, f"SELECT * FROM ({rows_sql}) t WHERE n % 1000 = 0")


def test_join_on_one_very_common_key(engine):
    side = "(SELECT id / 1000000 + {} AS k, name || name || name AS text FROM big)"
    sql = f"SELECT COUNT(a.text), COUNT(b.text), COUNT(*) FROM {side.format(0)} a FULL JOIN {side.format(1)} b ON a.k = b.k"
    named = scalar(engine, "SELECT COUNT(name) FROM big")
    assert rows(engine, sql) == [(named, named, 2 * SIZES["big"])]


def test_filtered_rows_stream_from_several_threads(engine, expected):
    assert_same_rows(engine, expected, "SELECT id, word, name FROM big WHERE id % 3 = 1")
    assert len(rows(engine, "SELECT name FROM big WHERE id % 3 = 1 LIMIT 30001")) == 30001


def test_recursion(engine, expected):
    reach = "SELECT 1 UNION SELECT (n * k.id + 1) % 30011 FROM reach, small k WHERE k.id BETWEEN 2 AND 4"
    assert_same_rows(engine, expected, f"WITH RECURSIVE reach (n) AS ({reach}) SELECT COUNT(*), SUM(n) FROM reach")
    endless = "WITH RECURSIVE t (n) AS (SELECT 1 UNION ALL SELECT n + 1 FROM t) SELECT n FROM t LIMIT 5"
    assert rows(engine, endless) == [(1,), (2,), (3,), (4,), (5,)]


@pytest.mark.parametrize(
    "step",
    [
        "b.dense, depth + 1 FROM walk JOIN big b ON b.id = n WHERE",
        "b.id, depth + 1 FROM walk, mid a, big b WHERE a.id = n % 40000 AND b.name = a.name AND b.id % 2 = 0 AND",
        "COALESCE(b.dense, n + 1), depth + 1 FROM walk LEFT JOIN mid b ON b.id = n AND b.few > 0 WHERE",
        "n + 7, depth + 1 FROM walk WHERE NOT EXISTS (SELECT 1 FROM small WHERE dense = n) AND",
    ],
)
def test_deep_recursion_keeps_its_join_tables(engine, expected, step):
    walk = f"SELECT id, 0 FROM small UNION SELECT {step} depth < 40"
    sql = f"WITH RECURSIVE walk (n, depth) AS ({walk}) SELECT depth, COUNT(*), SUM(n) FROM walk GROUP BY depth"
    assert_same_rows(engine, expected, sql)


def test_an_error_on_any_thread_fails_the_query(engine):
    with fails("22012"):
        rows(engine, "SELECT 1 / (id - 119000) FROM big WHERE id % 2 = 0")
    assert scalar(engine, "SELECT COUNT(*) FROM big") == SIZES["big"]


@pytest.mark.parametrize(
    "sql",
    [
        "SELECT * FROM big ORDER BY name",
        "SELECT MAX(a.name), MIN(b.name) FROM big a JOIN big b ON a.wild = b.wild",
        "SELECT MAX(n) FROM (SELECT COUNT(*) AS n FROM big GROUP BY name, id) t",
        "SELECT name, RANK() OVER (PARTITION BY dense ORDER BY name) FROM big",
    ],
)
def test_operators_spill_only_under_a_tight_budget(engine, memory, sql):
    analysis = "\n".join(line for (line,) in rows(engine, f"EXPLAIN ANALYZE {sql}"))
    assert bool(re.search(r"spill", analysis)) == (memory == "tight"), analysis


def test_a_random_operand_is_drawn_once_for_each_row(engine):
    assert 900 < scalar(engine, "SELECT COUNT(*) FROM big WHERE RAND() BETWEEN 0.95 AND 0.96") < 1500
    choice = "CASE RAND_INTEGER(3) WHEN 0 THEN id WHEN 1 THEN -id WHEN 2 THEN 7 END"
    assert scalar(engine, f"SELECT COUNT(CASE WHEN id % 10 = 0 THEN {choice} END) FROM big") == SIZES["big"] // 10


def test_rows_that_tie_on_thousands_of_long_keys(db):
    db.execute("CREATE TABLE t AS SELECT i, REPEAT('a', 200) AS s FROM (VALUES 2, 3, 1) v (i)")
    keys = ", ".join(f"s || '{number}'" for number in range(4000))
    assert rows(db, f"SELECT i FROM t ORDER BY {keys}, i") == [(1,), (2,), (3,)]


TALLIED = [
    "COUNT(DISTINCT word{i})",
    "MEDIAN(dense{i})",
    "PERCENTILE_CONT(few{i}, 0.3, TRUE)",
    "PERCENTILE_DISC(name{i}, 0.9)",
    "MODE(few{i})",
    "MODE(word{i}, TRUE) FILTER (WHERE few{i} > 0)",
]


@pytest.mark.parametrize(
    ("frame", "members"),
    [
        ("RANGE UNBOUNDED PRECEDING", "id2 <= id"),
        ("RANGE BETWEEN 40 PRECEDING AND 9 PRECEDING", "id2 BETWEEN id - 40 AND id - 9"),
        ("RANGE BETWEEN id % 50 PRECEDING AND id % 31 FOLLOWING", "id2 BETWEEN id - id % 50 AND id + id % 31"),
        ("RANGE BETWEEN 20 PRECEDING AND UNBOUNDED FOLLOWING EXCLUDE CURRENT ROW", "id2 >= id - 20 AND id2 <> id"),
    ],
)
def test_tallied_frames_agree_with_groups(engine, frame, members):
    windows = ", ".join(f"{call.format(i='')} OVER w" for call in TALLIED)
    calls = ", ".join(call.format(i=2) for call in TALLIED)
    others = "(SELECT id, few, dense, word, name FROM small) o (id2, few2, dense2, word2, name2)"
    framed = f"SELECT id, {windows} FROM small WINDOW w AS (PARTITION BY id % 3 ORDER BY id {frame}) ORDER BY id"
    grouped = (
        f"SELECT id, {calls} FROM small LEFT JOIN {others} ON id % 3 = id2 % 3 AND {members} GROUP BY id ORDER BY id"
    )
    assert rows(engine, framed) == rows(engine, grouped)


def test_a_running_median_does_not_read_each_frame(engine, memory):
    count = SIZES["big" if memory == "roomy" else "mid"]
    medians = f"SELECT id, MEDIAN(id) OVER (ORDER BY id) AS m FROM big WHERE id < {count}"
    assert scalar(engine, f"SELECT COUNT(*) FROM ({medians}) WHERE 2 * m = id") == count


@pytest.mark.parametrize("groups", ["", "GROUP BY id / 1000000"])
def test_an_outlier_in_the_first_row_costs_a_variance_no_digits(engine, groups):
    outlier, count = 1234567890.123, SIZES["big"]
    values = f"SELECT id, CASE WHEN id = 0 THEN {outlier}e0 ELSE 0.1e0 END AS x FROM big"
    variance = (outlier - 0.1) ** 2 * (count - 1) / count**2
    [found] = rows(engine, f"SELECT VAR_POP(x), COVAR_POP(x, -2 * x), REGR_AVGX(id, x) FROM ({values}) {groups}")
    assert found[:2] == pytest.approx((variance, -2 * variance), rel=1e-9)
    assert found[2] == pytest.approx(0.1 + (outlier - 0.1) / count, abs=outlier * 1e-12)
