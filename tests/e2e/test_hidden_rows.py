"""No plan lets a user's expression fail on a row that a row policy or a view hides."""

import pytest

from tests.support.queries import rows

PASSWORD = "a-long-password-1"

CONDITIONS = {
    "plain": "region = 1",
    "semi_join": "region IN (SELECT id FROM allowed)",
    "mark_join": "region = 7 OR region IN (SELECT id FROM allowed)",
    "scalar": "region = (SELECT id FROM allowed)",
    "can_fail": "region + 1 = (SELECT MAX(id) FROM allowed) + 1",
}

QUERIES = [
    "SELECT n FROM t WHERE 10 / n = 5",
    "SELECT x FROM (SELECT n AS x, 10 / n AS y FROM t) WHERE y = 5",
    "SELECT n FROM t JOIN other ON 10 / n = v",
    "SELECT n FROM other, allowed, t WHERE 10 / n = v",
    "SELECT n FROM other LEFT JOIN t ON 10 / n = v",
    "SELECT n FROM t WHERE 10 / n IN (SELECT v FROM other)",
    "SELECT 2 FROM other WHERE EXISTS (SELECT * FROM t WHERE 10 / n = v)",
    "SELECT (SELECT SUM(4 / n) FROM t WHERE k = v) FROM other",
    "SELECT n FROM t GROUP BY n HAVING 10 / n = 5",
    "SELECT n FROM (SELECT n FROM t UNION SELECT v FROM other) WHERE 10 / n = 5",
]


def create_tables(project, name):
    project.execute(
        f"CREATE TABLE {name} (k INTEGER, n INTEGER, region INTEGER)",
        f"INSERT INTO {name} VALUES (5, 2, 1), (5, 0, 2), (5, 0, NULL)",
        "CREATE TABLE allowed (id INTEGER)",
        "INSERT INTO allowed VALUES (1)",
        "CREATE TABLE other (v INTEGER)",
        "INSERT INTO other VALUES (5)",
    )


def check_queries(connection):
    for query in QUERIES:
        assert rows(connection, query) == [(2,)], query


@pytest.mark.parametrize("condition", ["region = 1", "region + 1 = 2"])
def test_row_policy(project, condition):
    user = f"reader_{project.name}"
    create_tables(project, "t")
    project.execute(
        f"CREATE USER {user} PASSWORD '{PASSWORD}'",
        f"GRANT READ ON PROJECT {project.name} TO {user}",
        f"CREATE ROW POLICY r ON t TO {user} USING ({condition})",
    )
    check_queries(project.connect(UID=user, PWD=PASSWORD))


@pytest.mark.parametrize("name", CONDITIONS)
def test_view(project, name):
    create_tables(project, "everything")
    project.execute(f"CREATE VIEW t AS SELECT * FROM everything WHERE {CONDITIONS[name]}")
    check_queries(project.connect())
