"""Seeded comparisons of decimals, casts, dates, zones and patterns with Python's own."""

import calendar
import decimal
import random
import re
import subprocess
from datetime import UTC, date, datetime, timedelta
from decimal import ROUND_DOWN, ROUND_FLOOR, ROUND_HALF_UP, Decimal
from zoneinfo import ZoneInfo

import pytest

from tests.support.paths import BUILD, ROOT
from tests.support.queries import fails, rows

ROWS = 300


@pytest.fixture(autouse=True)
def exact_decimals():
    with decimal.localcontext(prec=120):
        yield


def evaluate(db, columns, inputs, expressions):
    """Pairs each row of inputs, which are cast from their text, with the values of the expressions."""
    db.execute(f"CREATE TABLE t (n INTEGER, {columns})")
    values = (", ".join(f"'{value}'" for value in (n, *row)) for n, row in enumerate(inputs))
    db.execute("INSERT INTO t VALUES " + ", ".join(f"({row})" for row in values))
    return zip(inputs, rows(db, f"SELECT {expressions} FROM t ORDER BY n"), strict=True)


def random_decimal(rng, precision, scale):
    return Decimal(rng.choice([-1, 1]) * rng.randrange(1, 10 ** rng.randint(1, precision))).scaleb(-scale)


def rounded(value, places, rounding=ROUND_HALF_UP):
    return value.quantize(Decimal(1).scaleb(-places), rounding)


@pytest.mark.parametrize(
    ("left", "right"), [((9, 2), (7, 4)), ((18, 0), (18, 3)), ((38, 6), (15, 2)), ((38, 20), (38, 12))]
)
def test_decimal_arithmetic(db, left, right):
    rng = random.Random(left[0])
    inputs = [(random_decimal(rng, *left), random_decimal(rng, *right)) for _ in range(ROWS)]
    expressions = "TRY(a + b), TRY(a - b), TRY(a * b), TRY(a / b), TRY(MOD(a, b)), a < b, FLOOR(b), TRUNCATE(b, 1)"
    results = list(evaluate(db, f"a DECIMAL{left}, b DECIMAL{right}", inputs, expressions))
    scales = [column[5] for column in db.execute(f"SELECT {expressions} FROM t").description]
    for (a, b), actual in results:
        for exact, scale, value in zip([a + b, a - b, a * b, a / b, a % b], scales, actual, strict=False):
            expected = rounded(exact, scale)
            # An operand can overflow on its way to the result's scale.
            assert value == expected or (value is None and max(abs(expected), abs(a), abs(b)) >= 10 ** (38 - scale))
        assert actual[5:] == (a < b, rounded(b, 0, ROUND_FLOOR), rounded(b, 1, ROUND_DOWN))


def test_numeric_casts(db):
    rng = random.Random(1)
    inputs = [(value, float(value)) for value in (random_decimal(rng, 24, rng.randint(0, 6)) for _ in range(ROWS))]
    expressions = """CAST(p AS DOUBLE), TRY_CAST(p AS INTEGER), TRY_CAST(p AS DECIMAL(12, 2)),
        CAST(CAST(p AS VARCHAR) AS DECIMAL(30, 6)), CAST(d AS DECIMAL(38, 2)), ROUND(d, 3), TRUNCATE(d, 2)"""
    for (p, d), actual in evaluate(db, "p DECIMAL(30, 6), d DOUBLE", inputs, expressions):
        written = Decimal(repr(d))
        assert actual == (
            d,
            int(p) if -(2**31) <= int(p) < 2**31 else None,
            rounded(p, 2) if abs(rounded(p, 2)) < 10**10 else None,
            p,
            rounded(written, 2),
            float(rounded(written, 3)),
            float(rounded(written, 2, ROUND_DOWN)),
        )


def add_months(moment, months):
    year, month = divmod(moment.year * 12 + moment.month - 1 + months, 12)
    return moment.replace(year, month + 1, min(moment.day, calendar.monthrange(year, month + 1)[1]))


def random_moment(rng, first_year, last_year):
    return datetime(rng.randint(first_year, last_year), 1, 1) + timedelta(
        microseconds=rng.randrange(366 * 86400 * 10**6)
    )


def test_calendar(db):
    rng = random.Random(2)
    inputs = [(random_moment(rng, 30, 9970), rng.randint(-300, 300)) for _ in range(ROWS)]
    expressions = """YEAR(t), MONTH(t), DAYOFMONTH(t), DAYOFYEAR(t), WEEK(t), DAYOFWEEK(t), CAST(t AS DATE),
        FLOOR(CAST(t AS DATE) TO QUARTER), TIMESTAMPADD(MONTH, k, t), TIMESTAMPADD(HOUR, k, t),
        TIMESTAMPDIFF(MONTH, t, TIMESTAMPADD(MONTH, ABS(k), t)),
        TO_TIMESTAMP(TO_CHAR(t, 'DD MONTH YYYY HH12.MI.SS.US AM'), 'dd MMMM yyyy hh.mm.ss.SSSSSS a')"""
    for (t, k), actual in evaluate(db, "t TIMESTAMP, k INTEGER", inputs, expressions):
        fields = (t.year, t.month, t.day, t.timetuple().tm_yday, t.isocalendar().week, t.isoweekday() % 7 + 1, t.date())
        quarter = date(t.year, (t.month - 1) // 3 * 3 + 1, 1)
        assert actual == (*fields, quarter, add_months(t, k), t + timedelta(hours=k), abs(k), t)


def test_whole_months_between_any_two_moments(db):
    rng = random.Random(6)
    inputs = [(random_moment(rng, 1999, 2001), random_moment(rng, 1999, 2001)) for _ in range(ROWS)]
    inputs += [(a, a + timedelta(days=rng.choice([0, 28, 31]), hours=rng.randint(-2, 2))) for a, _ in inputs]
    expressions = "TIMESTAMPDIFF(MONTH, a, b), TIMESTAMPDIFF(MONTH, b, a), TIMESTAMPDIFF(QUARTER, b, a)"
    for (a, b), actual in evaluate(db, "a TIMESTAMP, b TIMESTAMP", inputs, expressions):
        months = max(k for k in range(40) if add_months(min(a, b), k) <= max(a, b)) * (1 if a <= b else -1)
        assert actual == (months, -months, int(-months / 3))


def test_time_zones(db):
    rng = random.Random(3)
    zones = ["America/New_York", "Europe/Dublin", "Australia/Lord_Howe", "Asia/Shanghai", "America/Nuuk"]
    inputs = [(random_moment(rng, 1880, 2100), rng.choice(zones)) for _ in range(ROWS)]
    for year in (2021, 2100):
        for day in (datetime(year, 3, 14), datetime(year, 11, 7)):
            inputs += [(day + timedelta(minutes=30 * step), zones[0]) for step in range(18)]
    expressions = "CONVERT_TZ(t, 'UTC', z), CONVERT_TZ(t, z, 'UTC')"
    for (t, name), actual in evaluate(db, "t TIMESTAMP, z VARCHAR", inputs, expressions):
        zone = ZoneInfo(name)
        expected = (t.replace(tzinfo=UTC).astimezone(zone), t.replace(tzinfo=zone).astimezone(UTC))
        assert actual == tuple(moment.replace(tzinfo=None) for moment in expected)


def test_like_and_search(db):
    rng = random.Random(4)

    def text(alphabet, longest):
        return "".join(rng.choices(alphabet, k=rng.randint(0, longest)))

    inputs = [(text("aab日", rng.choice([5, 60])), text("ab日%%%_", 7), text("ab日", 5)) for _ in range(5 * ROWS)]
    expressions = "s LIKE p, POSITION(x IN s), s LIKE '%ab%日a%'"
    for (s, p, x), actual in evaluate(db, "s VARCHAR, p VARCHAR, x VARCHAR", inputs, expressions):
        matches = re.fullmatch(p.replace("%", ".*").replace("_", "."), s) is not None
        assert actual == (matches, s.find(x) + 1, re.search("ab.*日a", s) is not None)


def test_a_slow_pattern_heeds_the_timeout(project):
    with fails("HYT00"):
        rows(project.connect(QueryTimeout=1), "SELECT REPEAT('a', 50000000) LIKE '%' || REPEAT('a_', 5000) || 'b%'")


def test_the_function_reference_is_current():
    generated = subprocess.run([BUILD / "scripts" / "function_reference"], check=True, capture_output=True).stdout
    assert (ROOT / "docs" / "functions.md").read_bytes() == generated, "run make function-reference"


@pytest.mark.parametrize("alphabet", ["abAB -", "abAB -éЖ東", "abAB -éı", "abAB -ωԱაｚ𐐨"])
def test_text_of_single_bytes_and_of_longer_characters(db, alphabet):
    rng = random.Random(5)
    inputs = [(f"{n}" + "".join(rng.choices(alphabet, k=rng.randrange(40))),) for n in range(ROWS)]
    expressions = """CHAR_LENGTH(s), SUBSTRING(s, 11, 9), RIGHT(s, 3), LPAD(s, 30, '.'), REVERSE(s), UPPER(s),
        POSITION('-' IN s), TRANSLATE(s, 'aba-', 'xyz'), s ILIKE '%ab%'"""
    for (s,), actual in evaluate(db, "s VARCHAR", inputs, expressions):
        cut = (len(s), s[10:19], s[-3:], s.rjust(30, ".")[:30], s[::-1], s.upper(), s.find("-") + 1)
        assert actual == (*cut, s.translate(str.maketrans("ab", "xy", "-")), "ab" in s.lower())


@pytest.mark.parametrize("divisor", [1, 3, 1000, 2**32, 10**18, 2**63 - 1])
def test_division_by_a_constant(db, divisor):
    rng = random.Random(divisor)
    edges = [-(2**63), 2**63 - 1, divisor, -divisor, divisor - 1, 0]
    inputs = [(a,) for a in edges + [rng.randrange(-(2**63), 2**63) for _ in range(ROWS)]]
    expressions = f"a / {divisor}, a % {divisor}, CAST(a AS DOUBLE), a & 1023, a >> 5, BIT_COUNT(a), HEX(a)"
    for (a,), actual in evaluate(db, "a BIGINT", inputs, expressions):
        bits = a % 2**64
        assert actual == (*divmod(Decimal(a), divisor), float(a), a & 1023, a >> 5, bits.bit_count(), f"{bits:X}")


@pytest.mark.parametrize("alphabet", ["ab ", "abé "])
def test_editing_whole_batches_of_text(db, alphabet):
    rng = random.Random(7)
    inputs = [("".join(rng.choices(alphabet, k=rng.randrange(24))),) for _ in range(3000)]
    swaps = [("a", ""), ("aa", "b"), ("aba", "X"), ("ab", "abab"), ("b", "-" * 9), (alphabet[2], "é"), ("abbab", "c")]
    edits = {f"REPLACE(s, '{old}', '{new}')": lambda s, swap=(old, new): s.replace(*swap) for old, new in swaps} | {
        "REPLACE(NULLIF(s, 'a'), 'a')": lambda s: None if s == "a" else s.replace("a", ""),
        "REVERSE(s)": lambda s: s[::-1],
        "TRIM(s)": lambda s: s.strip(" "),
        "LTRIM(s, 'ab')": lambda s: s.lstrip("ab"),
        "RTRIM(s, 'é ')": lambda s: s.rstrip("é "),
        "REGEXP_REPLACE(s, 'a+')": lambda s: re.sub("a+", "", s),
        "REGEXP_REPLACE(s, '(a)(b+)', '<$2$1>')": lambda s: re.sub("(a)(b+)", r"<\2\1>", s),
        "REGEXP_REPLACE(s, '(*NO_JIT)b.', '#')": lambda s: re.sub("b.", "#", s),
    }
    for (text,), actual in evaluate(db, "s VARCHAR", inputs, ", ".join(edits)):
        assert actual == tuple(edit(text) for edit in edits.values()), text
