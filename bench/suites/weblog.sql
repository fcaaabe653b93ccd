SELECT COUNT(*) FROM hits WHERE campaign_id <> 0;
SELECT SUM(bytes_sent), AVG(latency_ms), AVG(screen_width), SUM(revenue) FROM hits;
SELECT COUNT(DISTINCT visitor_id) FROM hits;
SELECT COUNT(DISTINCT search_phrase) FROM hits;
SELECT region_id, COUNT(DISTINCT visitor_id) AS n FROM hits GROUP BY region_id ORDER BY n DESC, region_id LIMIT 10;
SELECT country, browser, COUNT(*) AS n, AVG(latency_ms), COUNT(DISTINCT session_id) FROM hits
    GROUP BY country, browser ORDER BY n DESC, country, browser LIMIT 10;
SELECT device, COUNT(DISTINCT visitor_id) AS n FROM hits WHERE device IS NOT NULL
    GROUP BY device ORDER BY n DESC, device LIMIT 10;
SELECT search_phrase, COUNT(*) AS n FROM hits WHERE search_phrase IS NOT NULL
    GROUP BY search_phrase ORDER BY n DESC, search_phrase LIMIT 10;
SELECT visitor_id, COUNT(*) AS n FROM hits GROUP BY visitor_id ORDER BY n DESC, visitor_id LIMIT 10;
SELECT visitor_id, search_phrase, COUNT(*) AS n FROM hits GROUP BY visitor_id, search_phrase
    ORDER BY n DESC, visitor_id, search_phrase NULLS LAST LIMIT 10;
SELECT hit_id, client_ip, COUNT(*) AS n, SUM(is_bounce), AVG(screen_width) FROM hits GROUP BY hit_id, client_ip
    ORDER BY n DESC, hit_id LIMIT 10;
SELECT url, COUNT(*) AS n FROM hits GROUP BY url ORDER BY n DESC, url LIMIT 10;
SELECT title, SUM(bytes_sent) AS total FROM hits WHERE status = 200 GROUP BY title ORDER BY total DESC, title LIMIT 10;
SELECT COUNT(*) FROM hits WHERE url LIKE '%fenvi%';
SELECT host, MIN(url), COUNT(*) AS n FROM hits WHERE title LIKE '%lumtor%' AND url NOT LIKE '%ist-%'
    GROUP BY host ORDER BY n DESC, host LIMIT 10;
SELECT os, COUNT(*) FROM hits WHERE LOWER(user_agent) LIKE '%firefox/1%' GROUP BY os ORDER BY os;
SELECT site_id, AVG(CHAR_LENGTH(url)) AS size, COUNT(*) FROM hits GROUP BY site_id HAVING COUNT(*) > 1000
    ORDER BY size DESC, site_id LIMIT 25;
SELECT SUBSTRING(referrer, 13, 8) AS origin, COUNT(*) AS n, MAX(bytes_sent) FROM hits WHERE referrer IS NOT NULL
    GROUP BY SUBSTRING(referrer, 13, 8) ORDER BY n DESC, origin LIMIT 10;
SELECT hit_id, hit_time, url, title, user_agent FROM hits WHERE url LIKE '%kidun%' ORDER BY hit_time, hit_id LIMIT 10;
SELECT hit_id, url, latency_ms FROM hits ORDER BY latency_ms DESC, hit_id LIMIT 100;
SELECT search_phrase, hit_id FROM hits WHERE search_phrase IS NOT NULL ORDER BY search_phrase, hit_id LIMIT 10;
SELECT hit_id, bytes_sent FROM hits ORDER BY bytes_sent, hit_id LIMIT 10 OFFSET 1000000;
SELECT hit_id, hit_time FROM hits WHERE client_ip BETWEEN 1000000 AND 1020000 ORDER BY hit_id;
SELECT DATE_TRUNC('hour', hit_time) AS slot, COUNT(*), SUM(CASE WHEN status >= 400 THEN 1 ELSE 0 END) FROM hits
    GROUP BY DATE_TRUNC('hour', hit_time) ORDER BY slot;
SELECT url, COUNT(*) AS n FROM hits WHERE hit_date BETWEEN DATE '2024-03-10' AND DATE '2024-03-16' AND is_mobile = 1
    AND is_bounce = 0 GROUP BY url ORDER BY n DESC, url LIMIT 10;
SELECT n, COUNT(*) FROM (SELECT session_id, COUNT(*) AS n FROM hits GROUP BY session_id) t GROUP BY n ORDER BY n LIMIT 20;
SELECT SUM(bytes_sent), COUNT(*) FROM (
    SELECT bytes_sent, ROW_NUMBER() OVER (PARTITION BY visitor_id ORDER BY hit_time, hit_id) AS place FROM hits) t
    WHERE place = 1;
SELECT COUNT(*) FROM (
    SELECT site_id, LAG(site_id) OVER (PARTITION BY session_id ORDER BY hit_id) AS previous FROM hits
    WHERE is_mobile = 1) t WHERE site_id <> previous;
SELECT country, MAX(recent) FROM (
    SELECT country, SUM(bytes_sent) OVER (
        PARTITION BY country ORDER BY hit_id ROWS BETWEEN 99 PRECEDING AND CURRENT ROW) AS recent
    FROM hits WHERE verb = 'POST') t GROUP BY country ORDER BY country;
SELECT country, site_id, n FROM (
    SELECT country, site_id, COUNT(*) AS n, RANK() OVER (PARTITION BY country ORDER BY COUNT(*) DESC) AS place
    FROM hits GROUP BY country, site_id) t WHERE place <= 3 ORDER BY country, n DESC, site_id;
