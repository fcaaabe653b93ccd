CREATE MODEL marketplace
    FROM sales s
    JOIN calendar d ON s.sale_date = d.calendar_date
    JOIN category c ON s.category_id = c.category_id
    JOIN account buyer ON s.buyer_id = buyer.account_id
    JOIN country home ON buyer.country_code = home.country_code
    DIMENSIONS (s.sale_date, s.site, s.listing_format, d.calendar_year, d.month_start, c.department, c.category_name,
        buyer.tier, buyer.country_code, home.country_name, home.region)
    MEASURES (SUM(s.price), SUM(s.quantity), COUNT(*))
    PARTITION BY s.sale_date;

CREATE AGGREGATE INDEX by_market ON marketplace (country_code, country_name, region, site, calendar_year);

CREATE AGGREGATE INDEX by_month ON marketplace (calendar_year, month_start, department, category_name, listing_format);

BUILD MODEL marketplace;
