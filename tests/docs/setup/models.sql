CREATE TABLE country (country_code VARCHAR(2), country_name VARCHAR(40), region VARCHAR(20));
CREATE TABLE account (account_id INTEGER, tier VARCHAR(10), country_code VARCHAR(2));
CREATE TABLE sales (sale_date DATE, site VARCHAR(40), buyer_id INTEGER, price DECIMAL(12, 2));
INSERT INTO country VALUES ('US', 'United States', 'Americas');
INSERT INTO account VALUES (1, 'gold', 'US');
INSERT INTO sales VALUES (DATE '2024-03-25', 'north', 1, 9.50);
