"""SQLGetInfo: every answer has its width, and what is advertised works."""

import ctypes as c
import re
import subprocess

import pytest

from tests.driver.api import SQL, U16, U32, OdbcError, buffer
from tests.support.paths import ROOT

ANSWERS = {
    "DRIVER_ODBC_VER": "03.80",
    "DBMS_NAME": "Ashlar",
    "DRIVER_NAME": "libashlarodbc.so",
    "IDENTIFIER_QUOTE_CHAR": '"',
    "SEARCH_PATTERN_ESCAPE": "\\",
    "CATALOG_NAME": "Y",
    "CATALOG_NAME_SEPARATOR": ".",
    "DATABASE_NAME": "default",
    "CATALOG_TERM": "project",
    "SCHEMA_TERM": "schema",
    "TABLE_TERM": "table",
    "COLUMN_ALIAS": "Y",
    "EXPRESSIONS_IN_ORDERBY": "Y",
    "LIKE_ESCAPE_CLAUSE": "Y",
    "DESCRIBE_PARAMETER": "Y",
    "ORDER_BY_COLUMNS_IN_SELECT": "N",
    "NEED_LONG_DATA_LEN": "N",
    "DATA_SOURCE_READ_ONLY": "N",
    "SQL_CONFORMANCE": U32(8),
    "ODBC_INTERFACE_CONFORMANCE": U32(1),
    "IDENTIFIER_CASE": U16(1),
    "QUOTED_IDENTIFIER_CASE": U16(3),
    "CATALOG_LOCATION": U16(1),
    "CATALOG_USAGE": U32(5),
    "SCHEMA_USAGE": U32(5),
    "MAX_COLUMN_NAME_LEN": U16(128),
    "MAX_IDENTIFIER_LEN": U16(128),
    "MAX_CONCURRENT_ACTIVITIES": U16(0),
    "MAX_TABLES_IN_SELECT": U16(0),
    "FILE_USAGE": U16(0),
    "GROUP_BY": U16(2),
    "CORRELATION_NAME": U16(2),
    "CONVERT_FUNCTIONS": U32(3),
    "DATETIME_LITERALS": U32(0xFFFF),
    "GETDATA_EXTENSIONS": U32(0xB),
    "TXN_CAPABLE": U16(3),
    "CURSOR_COMMIT_BEHAVIOR": U16(2),
    "CURSOR_ROLLBACK_BEHAVIOR": U16(2),
    "SCROLL_OPTIONS": U32(0x11),
    "NULL_COLLATION": U16(0),
    "CONCAT_NULL_BEHAVIOR": U16(0),
    180: U32(0),
    1750: U32(0),
}

DAY, MOMENT = "{d '2024-02-29'}", "{ts '2024-02-29 13:05:59'}"
T, U = "(VALUES (1), (2)) AS t (a)", "(VALUES (2), (3)) AS u (b)"
STEPS = {
    "FRAC_SECOND": (1000, "13:05:59.000001"),
    "SECOND": (1, "13:06:00"),
    "MINUTE": (1, "13:06:59"),
    "HOUR": (1, "14:05:59"),
    "DAY": (1, "2024-03-01"),
    "WEEK": (1, "2024-03-07"),
    "MONTH": (1, "2024-03-29"),
    "QUARTER": (1, "2024-05-29"),
    "YEAR": (4, "2028-02-29"),
}


def near(call, value):
    return f"ABS({{fn {call}}} - {value}) < 1E-9"


def functions(**results):
    """Each is arguments and what the function of that name then equals."""
    return {name: f"{{fn {name}({arguments})}} = {result}" for name, (arguments, result) in results.items()}


def present(*names):
    return {name: f"{{fn {name}()}} IS NOT NULL" for name in names}


def counts(source, count):
    return f"(SELECT COUNT(*) FROM {source}) = {count}"


def later(unit):
    return f"{{fn TIMESTAMPADD(SQL_TSI_{unit}, {STEPS[unit][0]}, {MOMENT})}}"


# For each mask: the prefix of its bits' names, and for each bit a condition that holds.
CLAIMS = {
    "NUMERIC_FUNCTIONS": (
        "FN_NUM_",
        {
            **functions(
                ABS=("-2", 2),
                CEILING=("1.2", 2),
                FLOOR=("-1.2", -2),
                MOD=("7, 4", 3),
                SIGN=("-3", -1),
                ROUND=("1.25, 1", 1.3),
                TRUNCATE=("1.29, 1", 1.2),
                POWER=("2, 3", 8),
                SQRT=("9", 3),
                ACOS=("1", 0),
                ASIN=("0", 0),
                ATAN=("0", 0),
                ATAN2=("0, 1", 0),
                COS=("0", 1),
                SIN=("0", 0),
                TAN=("0", 0),
                EXP=("0", 1),
                LOG10=("100", 2),
            ),
            "LOG": near("LOG(2)", 0.6931471806),
            "COT": near("COT(1)", 0.6420926159),
            "PI": near("PI()", 3.1415926536),
            "DEGREES": near("DEGREES(1)", 57.2957795131),
            "RADIANS": near("RADIANS(180)", 3.1415926536),
            "RAND": "{fn RAND(1)} BETWEEN 0 AND 1",
        },
    ),
    "STRING_FUNCTIONS": (
        "FN_STR_",
        {
            **functions(
                CONCAT=("'a', 'b'", "'ab'"),
                INSERT=("'abcd', 2, 2, 'x'", "'axd'"),
                LEFT=("'abc', 2", "'ab'"),
                RIGHT=("'abc', 2", "'bc'"),
                LTRIM=("' a '", "'a '"),
                RTRIM=("' a '", "' a'"),
                LENGTH=("' 中  '", 2),
                LOCATE=("'a', 'banana', 3", 4),
                LCASE=("'Ab'", "'ab'"),
                UCASE=("'Ab'", "'AB'"),
                REPEAT=("'ab', 2", "'abab'"),
                REPLACE=("'aba', 'a', 'x'", "'xbx'"),
                SUBSTRING=("'abcd', 2, 2", "'bc'"),
                ASCII=("'A'", 65),
                SOUNDEX=("'Robert'", "'R163'"),
                DIFFERENCE=("'Robert', 'Rupert'", 4),
                CHAR=("65", "'A'"),
                SPACE=("2", "'  '"),
                BIT_LENGTH=("'ab'", 16),
                CHAR_LENGTH=("'中'", 1),
                CHARACTER_LENGTH=("'中'", 1),
                OCTET_LENGTH=("'中'", 3),
                POSITION=("'b' IN 'abc'", 2),
            ),
            "LOCATE_2": "{fn LOCATE('x', 'abc')} = 0",
        },
    ),
    "SYSTEM_FUNCTIONS": (
        "FN_SYS_",
        {
            "USERNAME": "{fn USER()} = 'ADMIN'",
            "DBNAME": "{fn DATABASE()} = 'default'",
            **functions(IFNULL=("NULL, 2", 2)),
        },
    ),
    "TIMEDATE_FUNCTIONS": (
        "FN_TD_",
        {
            **present("NOW", "CURDATE", "CURTIME", "CURRENT_DATE", "CURRENT_TIME"),
            **functions(
                DAYOFMONTH=(DAY, 29),
                DAYOFWEEK=(DAY, 5),
                DAYOFYEAR=(DAY, 60),
                MONTH=(DAY, 2),
                QUARTER=(DAY, 1),
                WEEK=(DAY, 9),
                YEAR=(DAY, 2024),
                HOUR=(MOMENT, 13),
                MINUTE=(MOMENT, 5),
                SECOND=(MOMENT, 59),
                DAYNAME=(DAY, "'Thursday'"),
                MONTHNAME=(DAY, "'February'"),
                EXTRACT=(f"YEAR FROM {DAY}", 2024),
                TIMESTAMPADD=(f"SQL_TSI_HOUR, 1 + 1, {DAY}", "{ts '2024-02-29 02:00:00'}"),
                TIMESTAMPDIFF=(f"SQL_TSI_HOUR, {DAY}, {MOMENT}", 13),
            ),
            "CURRENT_TIMESTAMP": "{fn CURRENT_TIMESTAMP(0)} IS NOT NULL",
        },
    ),
    "TIMEDATE_ADD_INTERVALS": (
        "FN_TSI_",
        {unit: f"CAST({later(unit)} AS VARCHAR) LIKE '%{part}%'" for unit, (_, part) in STEPS.items()},
    ),
    "TIMEDATE_DIFF_INTERVALS": (
        "FN_TSI_",
        {
            unit: f"{{fn TIMESTAMPDIFF(SQL_TSI_{unit}, {MOMENT}, {later(unit)})}} = {count}"
            for unit, (count, _) in STEPS.items()
        },
    ),
    "SQL92_DATETIME_FUNCTIONS": (
        "SDF_",
        {name: f"{name} IS NOT NULL" for name in ("CURRENT_DATE", "CURRENT_TIME", "CURRENT_TIMESTAMP")},
    ),
    "SQL92_NUMERIC_VALUE_FUNCTIONS": (
        "SNVF_",
        {
            "BIT_LENGTH": "BIT_LENGTH('a') = 8",
            "CHAR_LENGTH": "CHAR_LENGTH('a ') = 2",
            "CHARACTER_LENGTH": "CHARACTER_LENGTH('😀') = 1",
            "EXTRACT": f"EXTRACT(DAY FROM {DAY}) = 29",
            "OCTET_LENGTH": "OCTET_LENGTH('😀') = 4",
            "POSITION": "POSITION('b' IN 'ab') = 2",
        },
    ),
    "SQL92_STRING_FUNCTIONS": (
        "SSF_",
        {
            "LOWER": "LOWER('A') = 'a'",
            "UPPER": "UPPER('a') = 'A'",
            "SUBSTRING": "SUBSTRING('abc' FROM 2 FOR 1) = 'b'",
            "TRIM_BOTH": "TRIM(BOTH 'x' FROM 'xax') = 'a'",
            "TRIM_LEADING": "TRIM(LEADING 'x' FROM 'xax') = 'ax'",
            "TRIM_TRAILING": "TRIM(TRAILING 'x' FROM 'xax') = 'xa'",
        },
    ),
    "AGGREGATE_FUNCTIONS": (
        "AF_",
        {
            name: f"(SELECT {call} FROM {T}) = {value}"
            for name, call, value in [
                ("AVG", "AVG(a)", 1.5),
                ("COUNT", "COUNT(a)", 2),
                ("MAX", "MAX(a)", 2),
                ("MIN", "MIN(a)", 1),
                ("SUM", "SUM(a)", 3),
                ("DISTINCT", "COUNT(DISTINCT a / 3)", 1),
                ("ALL", "COUNT(ALL a / 3)", 2),
            ]
        },
    ),
    "SQL92_PREDICATES": (
        "SP_",
        {
            "EXISTS": f"EXISTS (SELECT * FROM {T})",
            "ISNOTNULL": "1 IS NOT NULL",
            "ISNULL": "NULL IS NULL",
            "LIKE": "'a%' LIKE 'a!%' {escape '!'}",
            "IN": "1 IN (1, 2)",
            "BETWEEN": "2 BETWEEN 1 AND 3",
            "COMPARISON": "1 <> 2",
            "QUANTIFIED_COMPARISON": f"3 > ALL (SELECT a FROM {T})",
        },
    ),
    "SQL92_VALUE_EXPRESSIONS": (
        "SVE_",
        {
            "CASE": "CASE 1 WHEN 1 THEN TRUE END",
            "CAST": "CAST(1.5 AS DECIMAL) = 1.5",
            "COALESCE": "COALESCE(NULL, 1) = 1",
            "NULLIF": "NULLIF(1, 1) IS NULL",
        },
    ),
    "SQL92_ROW_VALUE_CONSTRUCTOR": (
        "SRVC_",
        {"VALUE_EXPRESSION": "(1 + 1, 2) = (2, 2)", "NULL": "((1, NULL) = (1, 2)) IS NULL"},
    ),
    "SQL92_RELATIONAL_JOIN_OPERATORS": (
        "SRJO_",
        {
            "CROSS_JOIN": counts(f"{T} CROSS JOIN {U}", 4),
            **{
                f"{kind}_JOIN".replace(" ", "_"): counts(f"{T} {kind} JOIN {U} ON a = b", count)
                for kind, count in [("INNER", 1), ("LEFT OUTER", 2), ("RIGHT OUTER", 2), ("FULL OUTER", 3)]
            },
        },
    ),
    "OJ_CAPABILITIES": (
        "OJ_",
        {
            **{
                side: counts(f"{{oj {T} {side} OUTER JOIN {U} ON a = b}}", count)
                for side, count in [("LEFT", 2), ("RIGHT", 2), ("FULL", 3)]
            },
            "NESTED": counts(
                f"{{oj {T} LEFT OUTER JOIN {U} LEFT OUTER JOIN (VALUES (2)) AS v (c) ON b = c ON a = b}}", 2
            ),
            "NOT_ORDERED": counts(f"{{oj {T} LEFT OUTER JOIN {U} ON b = a}}", 2),
            "INNER": counts(f"{{oj {T} LEFT OUTER JOIN {U} ON a = b}}, (VALUES (2)) AS v (c) WHERE b = c", 1),
            "ALL_COMPARISON_OPS": counts(f"{{oj {T} LEFT OUTER JOIN {U} ON a < b}}", 3),
        },
    ),
    "SUBQUERIES": (
        "SQ_",
        {
            "COMPARISON": "1 = (SELECT 1)",
            "EXISTS": "EXISTS (SELECT 1)",
            "IN": f"2 IN (SELECT a FROM {T})",
            "QUANTIFIED": f"2 > ANY (SELECT a FROM {T})",
            "CORRELATED_SUBQUERIES": counts(f"{T} WHERE EXISTS (SELECT * FROM {U} WHERE a = b)", 1),
        },
    ),
    "UNION": (
        "U_",
        {
            "UNION": counts("(SELECT 1 UNION SELECT 1) AS s", 1),
            "UNION_ALL": counts("(SELECT 1 UNION ALL SELECT 1) AS s", 2),
        },
    ),
}

CONVERTIBLE = {
    **dict.fromkeys(
        ["BIGINT", "BIT", "DECIMAL", "DOUBLE", "FLOAT", "INTEGER", "NUMERIC", "REAL", "SMALLINT", "TINYINT"], "1"
    ),
    **dict.fromkeys(["BINARY", "VARBINARY", "LONGVARBINARY"], "X'31'"),
    "DATE": DAY,
    "TIME": "{t '13:05:59'}",
    "TIMESTAMP": MOMENT,
    **dict.fromkeys(["CHAR", "VARCHAR", "LONGVARCHAR", "WCHAR", "WVARCHAR", "WLONGVARCHAR"]),
}

INTERVALS = {
    "YEAR": "1",
    "MONTH": "1",
    "DAY": "1",
    "HOUR": "1",
    "MINUTE": "1",
    "SECOND": "1.5",
    "YEAR TO MONTH": "1-2",
    "DAY TO HOUR": "1 2",
    "DAY TO MINUTE": "1 2:03",
    "DAY TO SECOND": "1 2:03:04",
    "HOUR TO MINUTE": "1:02",
    "HOUR TO SECOND": "1:02:03",
    "MINUTE TO SECOND": "1:02",
}


def failing(connection, conditions):
    def outcome(condition):
        try:
            return connection.rows(f"SELECT {condition}")
        except OdbcError as error:
            return error

    return {condition: result for condition in conditions if (result := outcome(condition)) != [("1",)]}


def test_answers_have_their_exact_width(reader):
    for name, expected in ANSWERS.items():
        kind, out = getattr(SQL, name) if isinstance(name, str) else name, buffer(8)
        if isinstance(expected, str):
            assert reader.info(kind) == expected, name
        else:
            reader.GetInfo(kind, out, 0, None)
            assert out.raw == bytes(expected).ljust(8, b"\xaa"), name
    assert all(re.fullmatch(r"\d\d\.\d\d\.\d{4}", reader.info(kind)) for kind in (SQL.DBMS_VER, SQL.DRIVER_VER))


def test_every_standard_type_is_answered(reader):
    managers_own = {3, 4, 5, 10, 76, 135, 171}
    for kind in {*range(174), *range(10000, 10006), *range(10021, 10026)} - managers_own:
        assert reader.GetInfo(kind, buffer(1024), 1024, None) == SQL.SUCCESS, kind


def test_wide_answers_count_bytes(reader):
    out, length = buffer(8), c.c_short()
    reader.GetInfoW(SQL.DBMS_NAME, out, 8, length)
    assert (reader.states, out.raw.decode("utf-16-le"), length.value) == (["01004"], "Ash\0", 12)


@pytest.mark.parametrize("mask", CLAIMS)
def test_each_bit_has_a_query_that_works(reader, mask):
    prefix, conditions = CLAIMS[mask]
    assert reader.info(getattr(SQL, mask), U32) == sum(getattr(SQL, prefix + name) for name in conditions)
    assert failing(reader, conditions.values()) == {}


@pytest.mark.parametrize("source", CONVERTIBLE)
def test_each_advertised_conversion_works(reader, source):
    mask = reader.info(getattr(SQL, f"CONVERT_{source}"), U32)
    assert mask & SQL.CVT_WVARCHAR

    def conversion(target):
        """Text must spell a value of the target."""
        value = CONVERTIBLE[source] or CONVERTIBLE[target] or "1"
        return f"{{fn CONVERT({{fn CONVERT({value}, SQL_{source})}}, SQL_{target})}} IS NOT NULL"

    assert failing(reader, [conversion(target) for target in CONVERTIBLE if mask & getattr(SQL, f"CVT_{target}")]) == {}


def test_literals_and_order(reader):
    conditions = [f"INTERVAL '{text}' {fields} IS NOT NULL" for fields, text in INTERVALS.items()]
    conditions += ["{ ts '2024-02-29 01:02:03.25' } = TIMESTAMP '2024-02-29 01:02:03.25'", "('a' || NULL) IS NULL"]
    assert failing(reader, conditions) == {}
    assert reader.rows("SELECT 'x' || CAST(a AS VARCHAR) FROM (VALUES (NULL), (1)) AS t (a) ORDER BY a + 1") == [
        ("x1",),
        (None,),
    ]


def test_advertised_statements_run(connection):
    table = f'"{connection.info(SQL.DATABASE_NAME)}".s.t$1'
    for sql in [
        "CREATE SCHEMA s",
        f"CREATE TABLE {table} (a INTEGER NOT NULL, b INTEGER DEFAULT 7, PRIMARY KEY (a))",
        f"INSERT INTO {table} (a) VALUES (1)",
        f"INSERT INTO {table} SELECT a + 1, b FROM {table}",
        f"ALTER TABLE {table} ADD COLUMN c INTEGER",
        f"ALTER TABLE {table} DROP COLUMN c",
        f"CREATE VIEW v AS SELECT SUM(b) AS total FROM {table}",
    ]:
        connection.rows(sql)
    assert connection.rows("SELECT * FROM v") == [("14",)]
    for sql in ["DROP VIEW v", f"DROP TABLE {table}", "DROP SCHEMA s"]:
        connection.rows(sql)


def test_every_word_that_needs_care_is_a_keyword(reader):
    header = subprocess.check_output(
        ["gcc", "-E", "-P", "-"], input="#include <sqlext.h>\nSQL_ODBC_KEYWORDS", text=True
    )
    of_odbc = set(re.findall(r"\w+", header.strip().splitlines()[-1]))
    manual = (ROOT / "docs/sql.md").read_text().partition("Only these words are reserved")[2].split("```")
    assert set(reader.info(SQL.KEYWORDS).split(",")) == set((manual[1] + manual[3]).split()) - of_odbc
