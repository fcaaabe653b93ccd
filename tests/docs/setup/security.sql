CREATE PROJECT sales;
CREATE SCHEMA public_data;
CREATE TABLE orders (region VARCHAR(10), price DECIMAL(10, 2));
CREATE USER etl PASSWORD 'a-long-password';
CREATE USER partner PASSWORD 'another-long-password';
