-- What make.py stores. Nothing here may be built again at a later start, so every model has AUTO_REFRESH off.
CREATE PROJECT legacy WITH (DIALECT 'phoenix', TIME_ZONE 'Europe/Paris');

-- Two blocks, with a column for each form and each block encoding. The part is large enough for a file.
CREATE TABLE forms ORDER BY (n) AS
WITH RECURSIVE numbers (n) AS (VALUES (0) UNION ALL SELECT n + 1 FROM numbers WHERE n < 2499)
SELECT n,
    7 AS constant,
    n / 300 * 1000003 + MOD(n / 300, 2) AS runs,
    MOD(n, 9) * 500 AS multiples,
    NULLIF(MOD(n, 5), 0) AS with_nulls,
    CAST(NULL AS INTEGER) AS all_null,
    CASE MOD(n, 2) WHEN 0 THEN 9223372036854775807 - n ELSE -9223372036854775807 + n END AS extremes,
    MOD(n, 3) = 0 AS flag,
    CAST(MOD(n, 100) AS TINYINT) AS tiny,
    CAST(n * 0.37 AS DECIMAL(12, 2)) AS price,
    CAST(n AS DECIMAL(38, 4)) + 12345678901234567890123456789.5 AS wide,
    CAST(n * 0.01 AS DOUBLE) AS short_double,
    CAST(SQRT(n) AS REAL) AS single,
    n / 7e0 - 100 AS full_double,
    DATE '2023-12-01' + INTERVAL (n / 20) DAY AS sold_on,
    TIME '00:00:00' + INTERVAL (n) SECOND AS sold_at,
    TIMESTAMP '2024-02-29 13:05:00.250001' + INTERVAL (n) MINUTE AS stamped,
    INTERVAL (MOD(n, 14)) MONTH AS months,
    INTERVAL (n) SECOND AS elapsed,
    'région ' || MOD(n, 4) AS region,
    'code-' || n AS code,
    'order ' || n || REPEAT(' was packed, weighed and sent', 4) AS note,
    CAST('raw ' || MOD(n, 50) AS VARBINARY) AS raw
FROM numbers;
DELETE FROM forms WHERE MOD(n, 97) = 3;

CREATE SCHEMA shop;
CREATE TABLE shop.regions (name VARCHAR(20) NOT NULL, manager CHAR(8) DEFAULT 'nobody', CONSTRAINT region_key PRIMARY KEY (name));
INSERT INTO shop.regions (name) VALUES ('région 0'), ('région 1'), ('région 2'), ('région 3');
CREATE TABLE shop.stock (id INTEGER PRIMARY KEY, region VARCHAR(20), spare INTEGER, FOREIGN KEY (region) REFERENCES shop.regions);
INSERT INTO shop.stock VALUES (1, 'région 0', 1), (2, 'région 1', 2), (3, NULL, 3), (4, 'région 3', 4), (5, NULL, 5), (6, NULL, 6);
ALTER TABLE shop.stock ADD COLUMN units INTEGER DEFAULT 12;
ALTER TABLE shop.stock DROP COLUMN spare;
DELETE FROM shop.stock WHERE id = 2;
CREATE FUNCTION doubled(x INTEGER) RETURNS INTEGER AS x * 2;
CREATE VIEW shop.doubles (id, twice) AS SELECT id, doubled(units) FROM shop.stock;

CREATE MODEL joined FROM forms f JOIN shop.regions r ON f.region = r.name LEFT JOIN shop.stock s ON f.tiny = s.id
    WHERE f.n >= 0
    DIMENSIONS (r.manager, f.region, f.flag, s.units, f.with_nulls, YEAR(f.sold_on) AS sold_in)
    MEASURES (SUM(f.price), SUM(CASE WHEN f.tiny IN (1, 2) OR f.code LIKE '%7' THEN 1 END), SUM(1000 / f.multiples))
    PARTITION BY f.sold_on WITH (AUTO_REFRESH FALSE);
CREATE AGGREGATE GROUP cuboids ON joined (sold_in, manager, region, flag, units)
    MANDATORY (sold_in) HIERARCHY (manager, region) JOINT (flag, units) MAX DIMENSIONS 1;
CREATE TABLE INDEX by_tiny ON joined (f.n, f.tiny) ORDER BY (f.tiny);
BUILD MODEL joined FROM DATE '2023-01-01' TO DATE '2024-01-01';
BUILD MODEL joined FROM DATE '2024-01-01' TO DATE '2025-01-01';

CREATE USER ann PASSWORD 'a-stored-password';
CREATE GROUP analysts;
ALTER GROUP analysts ADD USER ann;
GRANT READ (n, region) ON forms TO analysts;
CREATE ROW POLICY one_region ON forms TO ann USING (region = 'région 1');

CREATE TABLE events (happened TIMESTAMP, amount INTEGER);
CREATE TABLE dropped (a INTEGER);
CREATE TABLE changed (id INTEGER PRIMARY KEY, label VARCHAR);
INSERT INTO changed VALUES (1, 'one'), (2, 'two'), (3, 'three'), (4, 'four'), (5, 'five'), (6, 'six');

-- Slow enough that its job is still there when the server is killed.
CREATE MODEL unfinished FROM forms DIMENSIONS (flag) MEASURES (MAX(MD5(REPEAT(note, 600)))) WITH (AUTO_REFRESH FALSE);
