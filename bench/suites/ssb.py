"""The Star Schema Benchmark's 13 queries and ten of a dashboard, with random constants, on tables and on indexes."""

import argparse
import re
from collections.abc import Sequence
from random import Random

from bench import datasets, measure
from bench.engines import Engines, open_engines
from bench.headlines import Target
from bench.measure import Constants, Query, Rollup

TABLES = Target("SSB, no index", 5, worst=1.5)
INDEXES = Target("SSB, indexes against rollups", 3, worst=1)
BUILD = Target("Building SSB's indexes", 5)
TABLE_BYTES = Target("SSB's tables, smaller on disk", 1)
INDEX_BYTES = Target("SSB's indexes, smaller on disk", 1)

NATIONS = {
    "AFRICA": ["ALGERIA", "ETHIOPIA", "KENYA", "MOROCCO", "MOZAMBIQUE"],
    "AMERICA": ["ARGENTINA", "BRAZIL", "CANADA", "PERU", "UNITED STATES"],
    "ASIA": ["CHINA", "INDIA", "INDONESIA", "JAPAN", "VIETNAM"],
    "EUROPE": ["FRANCE", "GERMANY", "ROMANIA", "RUSSIA", "UNITED KINGDOM"],
    "MIDDLE EAST": ["EGYPT", "IRAN", "IRAQ", "JORDAN", "SAUDI ARABIA"],
}
MONTHS = ["Jan", "Feb", "Mar", "Apr", "May", "Jun", "Jul", "Aug", "Sep", "Oct", "Nov", "Dec"]
JOINS = {
    "customer": "lo_custkey = c_custkey",
    "supplier": "lo_suppkey = s_suppkey",
    "part": "lo_partkey = p_partkey",
    "dwdate": "lo_orderdate = d_datekey",
}


def constants(random: Random) -> Constants:
    """Values that leave each filter about as selective as it is in the specification."""
    region = random.choice(list(NATIONS))
    nation = random.choice(NATIONS[region])
    cities = [f"{nation:9.9}{digit}" for digit in random.sample(range(10), 2)]
    makers = random.sample(range(1, 6), 2)
    category = f"MFGR#{makers[0]}{random.randint(1, 5)}"
    year, month, first_year = random.randint(1992, 1997), random.randint(1, 12), random.randint(1992, 1993)
    discount, quantity = random.randint(1, 8), random.randint(1, 41)
    brand = 10 * random.randint(1, 3) + random.randint(0, 2)
    return {
        "region": region,
        "nation": nation,
        "city": cities[0],
        "other_city": cities[1],
        "maker": f"MFGR#{makers[0]}",
        "other_maker": f"MFGR#{makers[1]}",
        "category": category,
        "brand": f"{category}{random.randint(1, 40)}",
        "brands": f"'{category}{brand}' AND '{category}{brand + 7}'",
        "year": year,
        "next_year": year + 1,
        "first_year": first_year,
        "last_year": first_year + 5,
        "month_number": 100 * year + month,
        "month": f"{MONTHS[month - 1]}{year}",
        "week": random.randint(2, 52),
        "discounts": f"{discount} AND {discount + 2}",
        "quantities": f"{quantity} AND {quantity + 9}",
        "quantity_limit": random.randint(24, 26),
    }


def star(name: str, select: str, where: str, order: str = "", sorted_on: Sequence[int] | None = None) -> Query:
    """A query that joins the dimensions it names, groups by its plain columns and has one SUM.

    Its rollup is sorted by the filter columns, in the order that `where` names them.
    """
    [total] = re.findall(r"SUM\(.*\)", select)
    groups = [column for column in select.split(", ") if "SUM" not in column]
    keys = list(dict.fromkeys(re.findall(r"\b(?:lo|[cspd])_\w+", where) + groups))
    dimensions = [table for table in JOINS if any(key.startswith(f"{table[0]}_") for key in keys)]
    source = f"lineorder, {', '.join(dimensions)} WHERE {' AND '.join(JOINS[table] for table in dimensions)}"
    tail = f" GROUP BY {', '.join(groups)} ORDER BY {order}" if groups else ""
    key_list = ", ".join(keys)
    rollup = Rollup(
        f"SELECT {key_list}, {total}::BIGINT AS total FROM {source} GROUP BY {key_list} ORDER BY {key_list}",
        f"SELECT {select.replace(total, 'SUM(total)')} FROM summary WHERE {where}{tail}",
    )
    return Query(name, f"SELECT {select} FROM {source} AND {where}{tail}", constants, rollup, sorted_on)


def discount_flight(name: str, period: str, quantity: str) -> Query:
    where = f"{period} AND lo_discount BETWEEN {{discounts}} AND lo_quantity {quantity}"
    return star(name, "SUM(lo_extendedprice * lo_discount) AS revenue", where)


def brand_flight(name: str, parts: str) -> Query:
    where = f"s_region = '{{region}}' AND {parts}"
    return star(name, "SUM(lo_revenue) AS revenue, d_year, p_brand1", where, "d_year, p_brand1")


def trade_flight(name: str, level: str, where: str) -> Query:
    select = f"c_{level}, s_{level}, d_year, SUM(lo_revenue) AS revenue"
    return star(name, select, where, "d_year ASC, revenue DESC", sorted_on=(2, 3))


def profit_flight(name: str, groups: str, where: str) -> Query:
    return star(name, f"{groups}, SUM(lo_revenue - lo_supplycost) AS profit", where, groups)


REGIONS = "c_region = '{region}' AND s_region = '{region}'"
CITIES = "(c_city = '{city}' OR c_city = '{other_city}') AND (s_city = '{city}' OR s_city = '{other_city}')"
MAKERS = "(p_mfgr = '{maker}' OR p_mfgr = '{other_maker}')"
SIX_YEARS = "d_year >= {first_year} AND d_year <= {last_year}"
TWO_YEARS = "(d_year = {year} OR d_year = {next_year})"

QUERIES = [
    discount_flight("1.1", "d_year = {year}", "< {quantity_limit}"),
    discount_flight("1.2", "d_yearmonthnum = {month_number}", "BETWEEN {quantities}"),
    discount_flight("1.3", "d_weeknuminyear = {week} AND d_year = {year}", "BETWEEN {quantities}"),
    brand_flight("2.1", "p_category = '{category}'"),
    brand_flight("2.2", "p_brand1 BETWEEN {brands}"),
    brand_flight("2.3", "p_brand1 = '{brand}'"),
    trade_flight("3.1", "nation", f"{REGIONS} AND {SIX_YEARS}"),
    trade_flight("3.2", "city", f"c_nation = '{{nation}}' AND s_nation = '{{nation}}' AND {SIX_YEARS}"),
    trade_flight("3.3", "city", f"{CITIES} AND {SIX_YEARS}"),
    trade_flight("3.4", "city", f"d_yearmonth = '{{month}}' AND {CITIES}"),
    profit_flight("4.1", "d_year, c_nation", f"{REGIONS} AND {MAKERS}"),
    profit_flight("4.2", "d_year, s_nation, p_category", f"{REGIONS} AND {TWO_YEARS} AND {MAKERS}"),
    profit_flight(
        "4.3",
        "d_year, s_city, p_brand1",
        f"c_region = '{{region}}' AND s_nation = '{{nation}}' AND p_category = '{{category}}' AND {TWO_YEARS}",
    ),
]


DATED = "lineorder JOIN dwdate ON lo_orderdate = d_datekey"
SOLD = f"{DATED} JOIN supplier ON lo_suppkey = s_suppkey"
BOUGHT = f"{DATED} JOIN customer ON lo_custkey = c_custkey"
STOCKED = f"{DATED} JOIN part ON lo_partkey = p_partkey"
REVENUE = "SUM(lo_revenue)::BIGINT AS lo_revenue"


def tile(name: str, sql: str, source: str, keys: str, measures: str = REVENUE, on_rollup: str = "") -> Query:
    """A dashboard query, with SOURCE for its joins. Unless `on_rollup` is given, it reads its rollup in their place."""
    definition = f"SELECT {keys}, {measures} FROM {source} GROUP BY {keys} ORDER BY {keys}"
    rollup = Rollup(definition, on_rollup or sql.replace("SOURCE", "summary").replace(DATED, "summary"))
    return Query(name, sql.replace("SOURCE", source), constants, rollup)


DASHBOARD = [
    tile(
        "total",
        "SELECT COUNT(*), SUM(lo_revenue), AVG(lo_quantity) FROM SOURCE WHERE d_year = {year}",
        DATED,
        "d_year",
        "COUNT(*) AS n, SUM(lo_revenue)::BIGINT AS revenue, AVG(lo_quantity) AS quantity",
        "SELECT n, revenue, quantity FROM summary WHERE d_year = {year}",
    ),
    tile(
        "series",
        """SELECT d_datekey, SUM(lo_revenue) FROM SOURCE
        WHERE c_region = '{region}' AND d_yearmonthnum = {month_number} GROUP BY d_datekey ORDER BY d_datekey""",
        BOUGHT,
        "c_region, d_yearmonthnum, d_datekey",
    ),
    tile(
        "top",
        """SELECT p_brand1, SUM(lo_revenue) AS revenue FROM SOURCE
        WHERE d_year = {year} GROUP BY p_brand1 ORDER BY revenue DESC, p_brand1 LIMIT 10""",
        STOCKED,
        "d_year, p_brand1",
    ),
    tile(
        "distinct",
        """SELECT lo_shipmode, COUNT(DISTINCT lo_custkey) FROM SOURCE
        WHERE d_yearmonthnum = {month_number} GROUP BY lo_shipmode ORDER BY lo_shipmode""",
        DATED,
        "d_yearmonthnum, lo_shipmode",
        "COUNT(DISTINCT lo_custkey) AS n",
        "SELECT lo_shipmode, n FROM summary WHERE d_yearmonthnum = {month_number} ORDER BY lo_shipmode",
    ),
    tile(
        "window",
        """SELECT d_yearmonthnum, SUM(SUM(lo_revenue)) OVER (ORDER BY d_yearmonthnum) FROM SOURCE
        WHERE s_nation = '{nation}' GROUP BY d_yearmonthnum ORDER BY d_yearmonthnum""",
        SOLD,
        "s_nation, d_yearmonthnum",
    ),
    tile(
        "list",
        "SELECT DISTINCT s_city FROM SOURCE WHERE s_region = '{region}' AND d_year = {year} ORDER BY s_city",
        SOLD,
        "s_region, d_year, s_city",
        "COUNT(*) AS n",
    ),
    tile(
        "rollup",
        """SELECT c_region, c_nation, SUM(lo_revenue) FROM SOURCE
        WHERE d_year = {year} GROUP BY ROLLUP (c_region, c_nation) ORDER BY c_region, c_nation""",
        BOUGHT,
        "d_year, c_region, c_nation",
    ),
    tile(
        "subquery",
        f"""SELECT s_nation, SUM(lo_revenue) FROM SOURCE WHERE d_year = {{year}} GROUP BY s_nation
        HAVING SUM(lo_revenue) > (SELECT SUM(lo_revenue) / 25 FROM {DATED} WHERE d_year = {{year}}) ORDER BY s_nation""",
        SOLD,
        "d_year, s_nation",
    ),
    tile(
        "pivot",
        """SELECT c_mktsegment, SUM(CASE WHEN d_year = {year} THEN lo_revenue END),
        SUM(CASE WHEN d_year = {next_year} THEN lo_revenue END) FROM SOURCE
        WHERE c_region = '{region}' GROUP BY c_mktsegment ORDER BY c_mktsegment""",
        BOUGHT,
        "c_region, c_mktsegment, d_year",
    ),
    tile(
        "share",
        """SELECT lo_orderpriority, 100e0 * COUNT(*) / SUM(COUNT(*)) OVER (), MAX(lo_discount) FROM SOURCE
        WHERE d_year BETWEEN {year} AND {next_year} GROUP BY lo_orderpriority ORDER BY lo_orderpriority""",
        DATED,
        "d_year, lo_orderpriority",
        "COUNT(*) AS n, MAX(lo_discount) AS discount",
        """SELECT lo_orderpriority, 100e0 * SUM(n) / SUM(SUM(n)) OVER (), MAX(discount) FROM summary
        WHERE d_year BETWEEN {year} AND {next_year} GROUP BY lo_orderpriority ORDER BY lo_orderpriority""",
    ),
]


def add_arguments(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("--only", choices=["tables", "indexes"], help="run only this half")


def compare_costs(engines: Engines, steps: Sequence[str], size: Target, speed: Target | None = None) -> None:
    if engines.ashlar and engines.duckdb:
        ours, theirs = ([engine.ledger.costs[step] for step in steps] for engine in (engines.ashlar, engines.duckdb))
        if speed:
            speed.compare(sum(cost.seconds for cost in ours), sum(cost.seconds for cost in theirs))
        size.compare(sum(cost.bytes for cost in ours), sum(cost.bytes for cost in theirs))


def run(options: argparse.Namespace) -> None:
    queries = measure.chosen(QUERIES + DASHBOARD, options)
    with open_engines(datasets.ssb(options), options) as engines:
        if options.only != "indexes":
            measure.run_on_tables(queries, engines, options, TABLES)
            compare_costs(engines, ["load"], TABLE_BYTES)
        if options.only != "tables":
            measure.run_on_indexes(queries, engines, options, INDEXES)
            compare_costs(engines, [query.index_name for query in queries], INDEX_BYTES, BUILD)
