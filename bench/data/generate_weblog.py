"""Writes hits.csv, a web log of two million rows a unit of scale, with skewed visitors, pages and phrases.

Usage: generate_weblog.py SCALE FOLDER. Every value is a hash of the row's number, so the data is always the same.
"""

import sys
from pathlib import Path

import duckdb

ROWS_PER_SCALE = 2_000_000

MACROS = """
CREATE MACRO mix(n, salt) AS md5_number_lower(n || ':' || salt);
CREATE MACRO draw(n, salt, size) AS (mix(n, salt) % size::UBIGINT)::BIGINT;
CREATE MACRO skewed(n, salt, size) AS floor(pow(size, sqrt(draw(n, salt, 1000000007) / 1000000007)))::BIGINT;
CREATE MACRO pick(items, n) AS items[1 + n % len(items)];
CREATE MACRO word(n) AS pick(['ba', 'cor', 'di', 'fen', 'gra', 'hol', 'ki', 'lum', 'mo', 'nor', 'pe', 'qua'], n)
    || pick(['san', 'tor', 'vi', 'wel', 'xa', 'yon', 'zu', 'ber', 'ca', 'dun', 'eth'], n // 12)
    || pick(['', 's', 'ing', 'er', 'ly', 'ion', 'al', 'ist', 'ic', 'ed', 'or', 'um', 'ia'], n // 132);
CREATE MACRO words(n, gap) AS word(n) || gap || word(n // 1716 + n * 7) || gap || word(n * 31 + n // 97);
"""

HITS = """
WITH numbered AS (
    SELECT n, skewed(n, 1, {rows} // 4) AS page, skewed(n // 3, 2, {rows} // 4) AS visitor, draw(n, 3, 1000000) AS luck
    FROM range({rows}) t (n)
), described AS (
    SELECT *, skewed(page, 4, 5000) AS site, draw(visitor, 5, 4000000000000000000) AS trait,
        TIMESTAMP '2024-03-01' + to_seconds(n * 2678400 // {rows}) AS moment,
        pick(['Chrome', 'Chrome', 'Chrome', 'Safari', 'Firefox', 'Edge', 'Opera'], trait) AS browser,
        pick(['Windows', 'Android', 'iOS', 'Windows', 'macOS', 'Linux'], trait // 7) AS os,
        os IN ('Android', 'iOS') AS mobile,
        word(site) || site || '.example' AS host
    FROM numbered
)
SELECT draw(n, 6, 9000000000000000000), moment, moment::DATE, trait, trait // 3 + n // 50000, trait % 4294967296,
    site, skewed(visitor, 7, 3000), chr(65 + (trait % 23)::INTEGER) || chr(65 + (trait // 23 % 5)::INTEGER), host,
    'https://' || host || '/' || word(page // 50) || '/' || words(page, '-') || '?id=' || page,
    words(page, ' ') || ' | ' || word(site),
    CASE WHEN luck % 5 < 3 THEN 'https://www.' || word(skewed(n, 8, 1500)) || '.example/' || words(luck, '/') END,
    CASE WHEN luck % 7 = 0 THEN words(skewed(n, 9, {rows} // 10), ' ') END,
    browser, os, CASE WHEN mobile THEN word(trait % 40) || ' ' || trait % 9 END,
    'Mozilla/5.0 (' || os || ' ' || trait % 11 || ') ' || browser || '/' || 90 + trait % 37 || '.0',
    CASE WHEN luck % 11 = 0 THEN 'POST' ELSE 'GET' END,
    CASE WHEN luck % 97 < 90 THEN 200 ELSE pick([301, 304, 404, 404, 500], luck // 97) END,
    skewed(n, 10, 2000000), skewed(n, 11, 900000) / 100,
    pick([360, 390, 1280, 1366, 1920, 2560], trait // 11), pick([720, 768, 844, 1080, 1440], trait // 13),
    mobile::INTEGER, (luck % 13 < 4)::INTEGER, CASE WHEN luck % 41 = 0 THEN luck % 19 + 1 ELSE 0 END,
    CASE WHEN luck % 53 = 0 THEN (luck % 50000 / 100)::DECIMAL(12, 2) END
FROM described
"""


def main() -> None:
    rows = int(float(sys.argv[1]) * ROWS_PER_SCALE)
    connection = duckdb.connect()
    connection.execute(MACROS)
    connection.sql(HITS.format(rows=rows)).write_csv(str(Path(sys.argv[2]) / "hits.csv"), header=False)


if __name__ == "__main__":
    main()
