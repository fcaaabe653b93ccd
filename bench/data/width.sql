CREATE TABLE facts (
    id BIGINT, small INTEGER, medium INTEGER, skewed INTEGER, sparse BIGINT, token BIGINT, holes INTEGER NULL,
    ratio DOUBLE, price DECIMAL(12, 2), wide DECIMAL(38, 10), born DATE, moment TIMESTAMP, flag BOOLEAN,
    tag VARCHAR(20) NULL, name VARCHAR(60), accented VARCHAR(60), story VARCHAR(600) NULL, digits VARCHAR(20),
    stamp VARCHAR(20)
);
CREATE TABLE labels (dense_key INTEGER, sparse_key BIGINT, text_key VARCHAR(20), weight INTEGER NULL);
