-- After a shuffle, a sort key that may fail is evaluated for just the ties that decide the first rows.
-- conf: spark.sql.ansi.enabled=true
-- table: sales
SELECT id, id % 100 AS shop FROM range(1000);
-- Shop 0 divides by zero, but ties with no other.
-- query: ordered
SELECT shop, n FROM (SELECT shop, count(*) AS n FROM sales GROUP BY shop)
ORDER BY (shop + 3) div 4, 12 / shop, n div (shop + 1) DESC LIMIT 7;
-- query: ordered
SELECT shop FROM (SELECT DISTINCT shop FROM sales)
ORDER BY IF(shop < 9, NULL, shop % 3 * 0D), 100 / (shop + 1) LIMIT 11 OFFSET 2;
-- query: error DIVIDE_BY_ZERO
SELECT shop FROM (SELECT DISTINCT shop FROM sales) ORDER BY shop div 4, 12 / shop LIMIT 2;
