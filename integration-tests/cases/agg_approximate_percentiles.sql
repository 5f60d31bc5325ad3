-- Of few values, percentile_approx gives just what Spark does.
-- table: sales
SELECT id, id % 4 AS k, IF(id % 4 = 3, NULL, hash(id) % 1000) AS n, CAST(id / 7 AS DECIMAL(9, 2)) AS price, timestamp_seconds(id * id) AS t FROM range(0, 900, 1, 3);
-- query
SELECT k, percentile_approx(n, 0.5), approx_percentile(price, array(0, 0.00001, 0.33, 0.99999, 1)), percentile_approx(t, 0.9) FILTER (WHERE n > 0), percentile_approx(float(n) / 3, array(0.2)) FROM sales GROUP BY k;
-- query
SELECT percentile_approx(n, array(0.5)), percentile_approx(date(t), 0.5) FROM sales WHERE id < 0;
-- query
SELECT id, percentile_approx(n, 0.25) OVER (PARTITION BY k) FROM sales;
-- query
-- fallback: DISTINCT
SELECT k, percentile_approx(n, 0.5), count(DISTINCT t) FROM sales GROUP BY k;
