"""Models over time: background refresh, jobs, crashes, large builds, row policies, VERIFY and RECOMMEND."""

import re

import pytest

from tests.support.queries import fails, plan, rows, scalar
from tests.support.random_models import World
from tests.support.rest import wait_until
from tests.support.workloads import numbers

BY_KIND = "SELECT kind, SUM(x), COUNT(*) FROM f GROUP BY kind ORDER BY kind"


def create_facts(db, count):
    """Rows over eight years."""
    db.execute("CREATE TABLE f (id INTEGER, day DATE, kind VARCHAR(9), k INTEGER, x INTEGER)")
    db.execute(f"""INSERT INTO f
        SELECT id, CASE WHEN MOD(id, 97) > 0 THEN TIMESTAMPADD(DAY, MOD(id * 7, 2900), DATE '2015-01-01') END,
            NULLIF('k' || MOD(id, 7), 'k3'), MOD(id, 1009), MOD(id, 13)
        FROM {numbers(count)} AS ids (id)""")


def is_wholly_indexed(db, query):
    text = plan(db, query)
    return "IndexScan" in text and "TableScan" not in text


def check_exact(project, query):
    assert rows(project.connect(Cache="off"), query) == rows(project.connect(Cache="off", Indexes="off"), query)


def job_state(db, job):
    return scalar(db, "SELECT state FROM system.jobs WHERE job_id = ?", job)


def test_only_stale_segments_are_refreshed_in_the_background(project, db):
    create_facts(db, 1000)
    db.execute("CREATE MODEL m FROM f DIMENSIONS (kind) MEASURES (SUM(x)) PARTITION BY day")
    db.execute("BUILD MODEL m FROM DATE '2016-01-01' TO DATE '2017-01-01'")
    db.execute("BUILD MODEL m")
    segments = "SELECT segment_id FROM system.segments ORDER BY range_to"
    before = rows(db, segments)
    db.execute("UPDATE f SET x = 1000 WHERE id = 60")
    check_exact(project, BY_KIND)
    wait_until(lambda: is_wholly_indexed(db, BY_KIND))
    check_exact(project, BY_KIND)
    assert [old == new for old, new in zip(before, rows(db, segments), strict=True)] == [True, False, True]


def test_a_large_build_is_cut_into_years_and_packs_its_keys(project, db):
    create_facts(db, 700_000)
    db.execute("CREATE TABLE d (k INTEGER, name VARCHAR(9))")
    db.execute("INSERT INTO d SELECT DISTINCT k, NULLIF('n' || MOD(k, 300), 'n5') FROM f WHERE k <> 17")
    db.execute("""CREATE MODEL m FROM f LEFT JOIN d ON f.k = d.k
        DIMENSIONS (name, kind, x, MONTH(day) AS m) MEASURES (SUM(id)) PARTITION BY day""")
    db.execute("BUILD MODEL m")
    bounds = [start for (start,) in rows(db, "SELECT range_from FROM system.segments")]
    assert len(bounds) > 1
    assert all(start.endswith("-01-01") for start in bounds[1:])
    query = """SELECT name, kind, SUM(id), SUM(x * MONTH(day)) FROM f JOIN d ON f.k = d.k
        GROUP BY name, kind ORDER BY name, kind"""
    assert is_wholly_indexed(db, query)
    check_exact(project, query)


@pytest.mark.parametrize(
    ("dimensions", "measures", "partition"),
    [
        ("region, kind, town, is_port, tier, x", "SUM(id), MIN(day), SUM(id * 0.5e0)", "PARTITION BY day"),
        ("town, x, region, UPPER(shade) AS u", "SUM(id), MAX(kind)", "PARTITION BY day"),
        ("shade, YEAR(day) AS y, region, f.k", "SUM(id)", ""),
    ],
)
def test_keys_of_one_lookup_table_are_coded_together(project, db, dimensions, measures, partition):
    create_facts(db, 700_000)
    db.execute("CREATE TABLE d (k INTEGER, region VARCHAR(9), town VARCHAR(9), tier INTEGER, is_port BOOLEAN)")
    db.execute("""INSERT INTO d SELECT DISTINCT k, NULLIF('r' || MOD(k * k, 11), 'r4'), NULLIF('t' || MOD(k, 77), 't5'),
        NULLIF(MOD(k, 14) - 3, 0), MOD(k, 3) = 0 FROM f WHERE k <> 17""")
    db.execute("DELETE FROM d WHERE town = 't9'")
    db.execute("CREATE TABLE e AS SELECT DISTINCT x AS ex, 's' || MOD(x, 3) AS shade FROM f WHERE x > 1")
    source = "f JOIN d ON f.k = d.k LEFT JOIN e ON x = ex"
    db.execute(f"CREATE MODEL m FROM {source} DIMENSIONS ({dimensions}) MEASURES ({measures}) {partition}")
    db.execute("BUILD MODEL m")
    assert (scalar(db, "SELECT COUNT(*) FROM system.segments") > 1) == bool(partition)
    keys = re.sub(r" AS \w+", "", dimensions)
    query = f"SELECT {keys}, {measures} FROM {source} GROUP BY {keys} ORDER BY {keys}"
    assert is_wholly_indexed(db, query)
    check_exact(project, query)


def test_a_filter_list_comes_from_dictionaries(project, db):
    create_facts(db, 10_000)
    queries = [
        "SELECT DISTINCT kind FROM f ORDER BY kind",
        "SELECT COUNT(DISTINCT kind), MAX(UPPER(kind)) FROM f WHERE kind <> 'k6'",
        "SELECT COUNT(*) FROM f WHERE 'k' || x IN (SELECT kind FROM f)",
    ]
    assert all("Values" in plan(db, query) for query in queries)
    assert "Values" not in plan(db, "SELECT COUNT(kind) FROM f")
    for write in ("INSERT INTO f (kind) VALUES ('new')", "DELETE FROM f WHERE kind = 'k5'", "COMPACT TABLE f"):
        db.execute(write)
        for query in queries:
            check_exact(project, query)


@pytest.fixture
def slow_model():
    """The statements of a model whose build takes a while."""
    dimensions = ", ".join(f"MOD(id, {number}) AS m{number}" for number in range(2, 13))
    names = ", ".join(f"m{number}" for number in range(2, 13))
    return [f"ALTER MODEL m ADD DIMENSIONS ({dimensions})", f"CREATE AGGREGATE GROUP g ON m ({names})"]


def test_a_cancelled_build_leaves_the_old_segments(project, db, slow_model):
    create_facts(db, 10_000)
    project.execute("CREATE MODEL m FROM f DIMENSIONS (kind) MEASURES (SUM(x))", "BUILD MODEL m", *slow_model)
    job = scalar(db, "BUILD MODEL m ASYNC")
    wait_until(lambda: scalar(db, "SELECT pieces_done FROM system.jobs WHERE job_id = ?", job) > 0)
    db.execute(f"CANCEL JOB {job}")
    wait_until(lambda: job_state(db, job) == "CANCELLED")
    assert scalar(db, "SELECT COUNT(*) FROM system.indexes WHERE state = 'BUILT'") == 1
    assert is_wholly_indexed(db, BY_KIND)


def test_a_first_build_keeps_what_was_defined_while_it_ran(project, db):
    create_facts(db, 100_000)
    db.execute("CREATE MODEL m FROM f DIMENSIONS (kind, SHA512(SHA512(id)) AS slow) MEASURES (SUM(x))")
    job = scalar(db, "BUILD MODEL m ASYNC")
    wait_until(lambda: job_state(db, job) != "WAITING")
    db.execute("ALTER MODEL m ADD MEASURES (MAX(x) AS most)")
    wait_until(lambda: job_state(db, job) == "FINISHED")
    assert scalar(db, "SELECT COUNT(*) FROM system.model_fields WHERE field_name = 'MOST'") == 1
    assert rows(db, "SELECT index_name, state FROM system.indexes") == [("BASE", "BUILT")]
    check_exact(project, BY_KIND)


def test_a_queued_build_outlasts_a_crash(start_server, slow_model):
    server = start_server()
    db = server.connect()
    create_facts(db, 1000)
    server.execute("CREATE MODEL m FROM f DIMENSIONS (kind) MEASURES (SUM(x))", *slow_model)
    db.execute("BUILD MODEL m ASYNC")
    server.restart(kill=True)
    db = server.connect()
    wait_until(lambda: rows(db, "SELECT DISTINCT state FROM system.indexes") == [("BUILT",)])
    query = "SELECT MOD(id, 5), MOD(id, 12), SUM(x) FROM f GROUP BY 1, 2 ORDER BY 1, 2"
    assert is_wholly_indexed(db, query)
    check_exact(server, query)


def test_a_failed_build_leaves_the_old_segments(db):
    create_facts(db, 100)
    db.execute("CREATE MODEL m FROM f WHERE 100 / (id + 1) >= 0 DIMENSIONS (kind) WITH (AUTO_REFRESH FALSE)")
    db.execute("BUILD MODEL m")
    before = rows(db, "SELECT * FROM system.segments")
    db.execute("INSERT INTO f (id) VALUES (-1)")
    with fails("22012"):
        db.execute("REFRESH MODEL m")
    assert rows(db, "SELECT * FROM system.segments") == before
    assert rows(db, "SELECT state, sqlstate FROM system.jobs ORDER BY job_id DESC LIMIT 1") == [("FAILED", "22012")]


def test_row_policies_hold_on_indexes(project, db):
    create_facts(db, 1000)
    user = f"{project.name}_reader"
    project.execute(
        f"ACCELERATE {BY_KIND}",
        f"CREATE USER {user} PASSWORD 'a long password'",
        f"GRANT READ ON PROJECT {project.name} TO {user}",
        f"CREATE ROW POLICY p ON f TO {user} USING (kind = 'k1')",
    )
    reader = project.connect(UID=user, PWD="a long password")
    assert "IndexScan" in plan(reader, "SELECT SUM(x) FROM f")
    assert rows(reader, BY_KIND) == rows(db, BY_KIND.replace("GROUP", "WHERE kind = 'k1' GROUP"))
    project.execute("DROP ROW POLICY p ON f", f"CREATE ROW POLICY p ON f TO {user} USING (id < 10)")
    assert "IndexScan" not in plan(reader, BY_KIND)
    assert scalar(reader, "SELECT COUNT(*) FROM f") == 10


def test_show_create_model_makes_the_same_model(db):
    create_facts(db, 10)
    db.execute("""CREATE MODEL "a ""b" FROM f LEFT JOIN f g ON f.k = g.id AND g.kind <> 'it''s' WHERE f.x > 1.5
        DIMENSIONS (f.kind, g.kind, YEAR(f.day) AS y) MEASURES (AVG(f.x) AS mean, COUNT(DISTINCT g.k),
        PERCENTILE(f.x, 0.9)) PARTITION BY f.day, f.k""")
    db.execute('CREATE AGGREGATE GROUP g ON "a ""b" (kind, g_kind, y) HIERARCHY (y, kind) MEASURES (mean)')
    db.execute('CREATE TABLE INDEX t ON "a ""b" (f.id, g.x) ORDER BY (y)')
    db.execute("DROP INDEX g_2")
    indexes = "SELECT * FROM system.indexes ORDER BY index_name"
    before = rows(db, indexes)
    check_replay(db, '"a ""b"')
    assert rows(db, indexes) == before


def definition(db, model):
    """Without the measures of indexes, nor COUNT(*): every index holds that, so a replay may list more with it."""
    (first,), *others = rows(db, f"SHOW CREATE MODEL {model}")
    return [first.replace(", COUNT(*)", ""), *(text.partition(" MEASURES ")[0] for (text,) in others)]


def check_replay(db, model):
    statements, before = rows(db, f"SHOW CREATE MODEL {model}"), definition(db, model)
    db.execute(f"DROP MODEL {model}")
    for (statement,) in statements:
        db.execute(statement)
    assert definition(db, model) == before


def test_an_automatic_model_that_joins_a_table_to_two_others_replays(db):
    db.execute("""CREATE TABLE sale AS SELECT * FROM (VALUES (1, 1, 5), (1, 2, 7)) AS v (shop, item, amount);
        CREATE TABLE shop AS SELECT 1 AS id, 9 AS region;
        CREATE TABLE price AS SELECT * FROM (VALUES (9, 1, 'low'), (9, 2, 'high')) AS v (region, item, band)""")
    query = """SELECT band, SUM(amount) FROM sale JOIN shop ON sale.shop = shop.id
        LEFT JOIN price ON price.item = sale.item AND price.region = shop.region GROUP BY band ORDER BY band"""
    db.execute(f"ACCELERATE {query}")
    model = scalar(db, "SELECT model_name FROM system.models")
    check_replay(db, model)
    db.execute(f"BUILD MODEL {model}")
    assert "IndexScan" in plan(db, query)
    assert rows(db, query) == [("high", 7), ("low", 5)]


@pytest.mark.parametrize("seed", range(10))
def test_random_models_replay(db, seed):
    world = World(seed)
    for statement in [*world.setup(), *(f"ACCELERATE {world.query()}" for _ in range(8))]:
        db.execute(statement)
    for (model,) in rows(db, "SELECT model_name FROM system.models"):
        check_replay(db, model)


def damage_new_part_files(server, old_files):
    server.stop()
    files = set((server.data_dir / "parts").iterdir()) - old_files
    assert files
    for file in files:
        content = bytearray(file.read_bytes())
        content[len(content) // 2 :] = bytes(byte ^ 0x55 for byte in content[len(content) // 2 :])
        file.write_bytes(content)
    server.start()


@pytest.fixture
def damaged(start_server):
    """A server whose one index, of `by_id`, has been damaged on disk."""
    server = start_server()
    create_facts(server.connect(), 100_000)
    server.execute("CHECKPOINT")
    old_files = set((server.data_dir / "parts").iterdir())
    server.execute("CREATE MODEL m FROM f DIMENSIONS (id) MEASURES (SUM(k))", "BUILD MODEL m", "CHECKPOINT")
    damage_new_part_files(server, old_files)
    return server


def test_verify_takes_a_faulty_index_out_of_use(damaged):
    db, query = damaged.connect(Cache="off"), "SELECT SUM(k) FROM f"
    assert "FAULTY" in [result for _, result, _ in rows(db, f"VERIFY {query}")]
    assert "failed VERIFY" in plan(db, query)
    check_exact(damaged, query)
    db.execute("BUILD MODEL m")
    assert rows(db, "VERIFY HISTORY")[-1][:2] == (query, "SAME")


def test_a_damaged_index_is_built_again(damaged):
    db, query = damaged.connect(Cache="off"), "SELECT SUM(k) FROM f"
    with fails("XX001"):
        rows(db, query)
    wait_until(lambda: rows(db, "SELECT state FROM system.jobs") == [("FINISHED",)])
    assert is_wholly_indexed(db, query)
    check_exact(damaged, query)


def test_recommend_fits_its_budget_and_names_unused_indexes(project, db):
    create_facts(db, 10_000)
    project.execute("CREATE MODEL m FROM f DIMENSIONS (x)", "BUILD MODEL m")
    small = "SELECT YEAR(day), SUM(x) FROM f WHERE kind = ? -- one kind\n GROUP BY 1"
    for kind in ("k1", "it's"):
        rows(db, small, kind)
    rows(db, "SELECT id, MAX(x) FROM f GROUP BY id")
    build, drop = db.execute("RECOMMEND INDEXES WITHIN '10 KB'").fetchall()
    assert (build.ACTION, build.DIMENSIONS, build.QUERY_COUNT) == ("BUILD", "KIND, COMPUTED", 2)
    assert drop.STATEMENT == "DROP INDEX BASE ON M"
    assert len(rows(db, "RECOMMEND INDEXES")) == 3
    [built] = db.execute(build.STATEMENT).fetchall()
    assert built.BYTES <= 10 * 1024
    assert is_wholly_indexed(db, small.replace("?", "'k2'"))
    with fails("22023"):
        db.execute("RECOMMEND INDEXES WITHIN 'plenty'")


def test_recommend_passes_over_a_query_that_no_model_can_hold(db):
    db.execute(f"CREATE TABLE wide ({', '.join(f'c{number} INTEGER' for number in range(600))})")
    db.execute("INSERT INTO wide (c0) VALUES (1)")
    rows(db, "SELECT c0, COUNT(*) FROM wide GROUP BY c0")
    rows(db, "SELECT * FROM wide WHERE c0 = 5")
    assert [advice.DIMENSIONS for advice in db.execute("RECOMMEND INDEXES")] == ["C0"]


def test_a_project_can_accelerate_itself(start_server):
    server = start_server()
    db = server.connect()
    create_facts(db, 1000)
    rows(db, BY_KIND)
    db.execute("""ALTER PROJECT "default" SET AUTO_ACCELERATE = '1 MB'""")
    server.restart()
    db = server.connect()
    wait_until(lambda: is_wholly_indexed(db, BY_KIND))
