CREATE TABLE country (
    country_code VARCHAR(2),
    country_name VARCHAR(40),
    region VARCHAR(20)
);

CREATE TABLE account (
    account_id INTEGER,
    account_name VARCHAR(60),
    tier VARCHAR(10),
    country_code VARCHAR(2)
);

CREATE TABLE category (
    category_id INTEGER,
    category_name VARCHAR(40),
    department VARCHAR(40)
);

CREATE TABLE calendar (
    calendar_date DATE,
    calendar_year SMALLINT,
    calendar_quarter TINYINT,
    month_start DATE,
    month_name VARCHAR(9),
    day_name VARCHAR(9),
    is_weekend BOOLEAN
);

CREATE TABLE sales (
    sale_id BIGINT,
    sale_date DATE,
    site VARCHAR(40),
    listing_format VARCHAR(20),
    category_id INTEGER,
    buyer_id INTEGER,
    seller_id INTEGER,
    quantity INTEGER,
    price DECIMAL(12, 2)
);
