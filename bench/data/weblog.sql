CREATE TABLE hits (
    hit_id BIGINT, hit_time TIMESTAMP, hit_date DATE, visitor_id BIGINT, session_id BIGINT, client_ip BIGINT,
    site_id INTEGER, region_id INTEGER, country VARCHAR(2), host VARCHAR(60), url VARCHAR(300), title VARCHAR(200),
    referrer VARCHAR(300) NULL, search_phrase VARCHAR(100) NULL, browser VARCHAR(20), os VARCHAR(20), device VARCHAR(30) NULL,
    user_agent VARCHAR(200), verb VARCHAR(8), status SMALLINT, bytes_sent INTEGER, latency_ms DOUBLE,
    screen_width SMALLINT, screen_height SMALLINT, is_mobile SMALLINT, is_bounce SMALLINT, campaign_id INTEGER,
    revenue DECIMAL(12, 2) NULL
);
