"""Catalog calls, and the agreement of the three sources of type metadata."""

import pytest

from tests.driver.api import SQL, fails

# Declaration: name, code, size, digits, display size.
TYPES = {
    "BOOLEAN": ("BOOLEAN", SQL.BIT, 1, 0, 1),
    "TINYINT": ("TINYINT", SQL.TINYINT, 3, 0, 4),
    "SMALLINT": ("SMALLINT", SQL.SMALLINT, 5, 0, 6),
    "INTEGER": ("INTEGER", SQL.INTEGER, 10, 0, 11),
    "BIGINT": ("BIGINT", SQL.BIGINT, 19, 0, 20),
    "DECIMAL(15, 2)": ("DECIMAL", SQL.NUMERIC, 15, 2, 17),
    "REAL": ("REAL", SQL.REAL, 7, 0, 18),
    "DOUBLE": ("DOUBLE", SQL.DOUBLE, 15, 0, 24),
    "CHAR(3)": ("CHAR", SQL.WCHAR, 3, 0, 3),
    "VARCHAR(20)": ("VARCHAR", SQL.WVARCHAR, 20, 0, 20),
    "VARCHAR": ("VARCHAR", SQL.WVARCHAR, 4000, 0, 4000),
    "VARBINARY(8)": ("VARBINARY", SQL.VARBINARY, 8, 0, 16),
    "DATE": ("DATE", SQL.TYPE_DATE, 10, 0, 10),
    "TIME": ("TIME", SQL.TYPE_TIME, 15, 6, 15),
    "TIMESTAMP": ("TIMESTAMP", SQL.TYPE_TIMESTAMP, 26, 6, 26),
}


def column_of(rows, *names):
    return [row[names[0]] if len(names) == 1 else tuple(row[name] for name in names) for row in rows]


def test_the_three_sources_agree(statement):
    statement.run(f"CREATE TABLE t ({', '.join(f'c{i} {declared}' for i, declared in enumerate(TYPES))})")
    known = statement.catalog("GetTypeInfo", SQL.ALL_TYPES)
    listed = statement.catalog("Columns", None, None, "T", None)
    statement.run("SELECT * FROM t")
    for number, (name, code, size, digits, display) in enumerate(TYPES.values(), 1):
        row = listed[number - 1]
        [info] = [info for info in known if info["TYPE_NAME"] == name]
        assert statement.describe(number) == (f"C{number - 1}", code, size, digits, SQL.NULLABLE)
        assert statement.attribute(number, SQL.DESC_TYPE_NAME, text=True) == row["TYPE_NAME"] == name
        assert (
            statement.attribute(number, SQL.DESC_CONCISE_TYPE)
            == int(row["DATA_TYPE"])
            == int(info["DATA_TYPE"])
            == code
        )
        assert statement.attribute(number, SQL.DESC_TYPE) == int(row["SQL_DATA_TYPE"]) == int(info["SQL_DATA_TYPE"])
        assert statement.attribute(number, SQL.DESC_OCTET_LENGTH) == int(row["BUFFER_LENGTH"])
        assert statement.attribute(number, SQL.DESC_DISPLAY_SIZE) == display
        assert (int(row["COLUMN_SIZE"]), int(row["DECIMAL_DIGITS"] or 0), int(row["ORDINAL_POSITION"])) == (
            size,
            digits,
            number,
        )
    assert (listed[-1]["SQL_DATA_TYPE"], listed[-1]["SQL_DATETIME_SUB"], listed[9]["CHAR_OCTET_LENGTH"]) == (
        "9",
        "3",
        "80",
    )


def test_every_listed_type_can_be_cast_to(query):
    known = query.catalog("GetTypeInfo", SQL.ALL_TYPES)
    codes = [int(code) for code in column_of(known, "DATA_TYPE")]
    assert len(known[0]) == 19 and codes == sorted(codes)
    assert {SQL.VARCHAR, SQL.WVARCHAR, SQL.NUMERIC, SQL.DECIMAL} <= set(codes)
    for name in column_of(known, "TYPE_NAME"):
        assert query.run(f"SELECT CAST(NULL AS {name})").rows() == [(None,)]


def test_every_column_attribute_is_answered(connection, statement):
    statement.run("CREATE TABLE t (a DECIMAL(9, 2) NOT NULL)").run('SELECT a AS "Mixed 名" FROM t')
    numbers = {
        "COUNT": 1,
        "LENGTH": 9,
        "PRECISION": 9,
        "SCALE": 2,
        "NULLABLE": 0,
        "UNSIGNED": 0,
        "FIXED_PREC_SCALE": 0,
        "AUTO_UNIQUE_VALUE": 0,
        "CASE_SENSITIVE": 0,
        "NUM_PREC_RADIX": 10,
        "SEARCHABLE": SQL.PRED_BASIC,
        "UNNAMED": SQL.NAMED,
        "UPDATABLE": SQL.ATTR_READONLY,
    }
    texts = {
        "NAME": "Mixed 名",
        "LABEL": "Mixed 名",
        "BASE_COLUMN_NAME": "A",
        "BASE_TABLE_NAME": "T",
        "TABLE_NAME": "T",
        "SCHEMA_NAME": "DEFAULT",
        "CATALOG_NAME": connection.info(SQL.DATABASE_NAME),
        "LOCAL_TYPE_NAME": "DECIMAL",
        "LITERAL_PREFIX": "",
        "LITERAL_SUFFIX": "",
    }
    assert {field: statement.attribute(1, getattr(SQL, f"DESC_{field}")) for field in numbers} == numbers
    assert {field: statement.attribute(1, getattr(SQL, f"DESC_{field}"), text=True) for field in texts} == texts
    assert [statement.attribute(1, field) for field in (SQL.COLUMN_LENGTH, SQL.COLUMN_PRECISION, SQL.COLUMN_SCALE)] == [
        11,
        9,
        2,
    ]


def test_patterns_and_escapes(project, statement):
    names = ["A%B", "A'B", "AXB", "A\\B", "A_B", "表"]
    project.execute(*(f'CREATE TABLE "{name}" (a INTEGER)' for name in names), "CREATE VIEW v AS SELECT 1 AS one")

    def tables(pattern, types=None, catalog=None):
        return column_of(statement.catalog("Tables", catalog, "DEFAULT", pattern, types), "TABLE_NAME")

    assert tables("A_B") == tables("A%") == names[:5] and tables("_", "TABLE") == ["表"]
    assert [tables(pattern) for pattern in ("A\\%B", "A'B", "A\\B", "A\\\\_", "_\\_B")] == [
        ["A%B"],
        ["A'B"],
        ["A\\B"],
        ["A\\B"],
        ["A_B"],
    ]
    assert tables("%", "'VIEW'") == tables(None, "ALIAS, VIEW") == ["V"] and tables("%", "VIEW,TABLE,%,") == [
        *names,
        "V",
    ]
    assert (
        tables("V", catalog=project.name.replace("_", "\\_")) == tables("V", catalog="te%") == ["V"]
        and tables("V", catalog="missing") == []
    )
    for row in statement.catalog("Tables", None, None, None, None):
        statement.run('SELECT * FROM "{TABLE_CAT}"."{TABLE_SCHEM}"."{TABLE_NAME}" WHERE 1 = 0'.format(**row))
    statement.set(METADATA_ID=SQL.TRUE)
    assert column_of(statement.catalog("Tables", project.name, "default", "a_b", None), "TABLE_NAME") == ["A_B"]


def test_the_three_enumerations(connection, statement, query):
    statement.run("CREATE SCHEMA s").run("CREATE TABLE s.t (a INTEGER)")
    name = connection.info(SQL.DATABASE_NAME)
    assert (name, None) in column_of(statement.catalog("Tables", "%", "", "", None), "TABLE_CAT", "TABLE_NAME")
    assert column_of(statement.catalog("Tables", "", "%", "", None), "TABLE_SCHEM") == [
        "DEFAULT",
        "INFORMATION_SCHEMA",
        "S",
        "SYSTEM",
    ]
    assert {"TABLE", "VIEW"} < set(column_of(statement.catalog("Tables", "", "", "", "%"), "TABLE_TYPE"))
    assert column_of(query.catalog("Tables", name, "S", "%", None), "TABLE_CAT", "TABLE_NAME") == [(name, "T")]


def test_keys(project, statement):
    project.execute(
        "CREATE TABLE shop (name VARCHAR, id INTEGER, land INTEGER, PRIMARY KEY (land, id))",
        "CREATE TABLE sale (shop INTEGER, land INTEGER, amount INTEGER)",
        "CREATE MODEL m FROM sale s JOIN shop p ON s.land = p.land AND s.shop = p.id DIMENSIONS (p.name) MEASURES (SUM(s.amount))",
    )
    assert column_of(statement.catalog("PrimaryKeys", None, None, "SHOP"), "COLUMN_NAME", "KEY_SEQ") == [
        ("LAND", "1"),
        ("ID", "2"),
    ]
    assert column_of(statement.catalog("Statistics", None, None, "SHOP", SQL.INDEX_ALL, SQL.QUICK), "COLUMN_NAME") == [
        "LAND",
        "ID",
    ]
    assert column_of(statement.catalog("SpecialColumns", SQL.BEST_ROWID, None, None, "SHOP", 0, 1), "COLUMN_NAME") == [
        "LAND",
        "ID",
    ]
    assert statement.catalog("PrimaryKeys", None, None, "SALE") == []
    for primary, foreign in (("SHOP", None), (None, "SALE")):
        joins = statement.catalog("ForeignKeys", None, None, primary, None, None, foreign)
        assert sorted(column_of(joins, "PKCOLUMN_NAME", "FKCOLUMN_NAME")) == [("ID", "SHOP"), ("LAND", "LAND")]


@pytest.mark.parametrize(
    ("function", "names", "columns"),
    [("Procedures", 3, 8), ("ProcedureColumns", 4, 19), ("TablePrivileges", 3, 7), ("ColumnPrivileges", 4, 8)],
)
def test_empty_catalogs_have_their_shape(query, function, names, columns):
    assert query.catalog(function, *[None, None, "T", None][:names]) == []
    assert query.result("NumResultCols") == columns


def test_tableaus_trial_statements(statement):
    for sql in (
        "SELECT 1",
        'SELECT 1 AS "COL"',
        'SELECT "COL" FROM (SELECT 1 AS "COL") AS "SUBCOL"',
        'SELECT "COL" FROM (SELECT 1 AS "COL") "CHECKTOP" LIMIT 1',
        'SELECT "COL" FROM (SELECT 1 AS "COL") "SUBQUERY" GROUP BY 1',
        "SELECT SUM(1) FROM (VALUES (5)) AS t (a) HAVING COUNT(1) > 0",
    ):
        assert statement.run(sql).rows() == [("1",)], sql
    with fails("42000"):
        statement.run('SELECT "COL" FROM (SELECT 1 AS "COL") "SUBQUERY" GROUP BY 2')
    statement.run('CREATE LOCAL TEMPORARY TABLE "#Tableau_1" ("COL" INTEGER) ON COMMIT PRESERVE ROWS')
    statement.run('INSERT INTO "#Tableau_1" SELECT * FROM (SELECT 1 AS "COL") "CHECKTEMP" LIMIT 1')
    assert statement.run('SELECT * FROM "#Tableau_1"').rows() == [("1",)]
    statement.run('DROP TABLE "#Tableau_1"')


def test_a_narrow_application_gets_a_display_size_in_bytes(server, connect):
    statement = connect(server.connection_string(), direct=True).statement().run("SELECT CAST('中😀' AS VARCHAR(2))")
    assert statement.attribute(1, SQL.DESC_DISPLAY_SIZE) == 8
