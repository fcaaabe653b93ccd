CREATE TABLE sales (id INTEGER, price DECIMAL(10, 2));
INSERT INTO sales VALUES (1, 9.50), (2, 120.00);
COPY sales TO '/data/in/sales.csv';
COPY sales TO '/data/in/a.csv' (HEADER false, DELIMITER '|');
COPY sales TO '/data/in/b.csv' (HEADER false, DELIMITER '|');
COPY sales TO '/data/in/sales/march.csv';
COPY sales TO '/data/in/2024-03.parquet';
