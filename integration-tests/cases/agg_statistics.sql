-- min_by and max_by keep the last of equal rows, pairs count only if neither side is null, and a sketch gives Spark's very estimate.
-- conf: spark.sql.ansi.enabled=true
-- table: points
SELECT /*+ COALESCE(1) */ * FROM VALUES (1, 'a', 1.5D, 2.0D, 5Y, 'p'), (2, 'a', 3.0D, NULL, -3Y, 'q'), (3, 'a', 3.0D, -7.25D, 6Y, NULL), (4, 'a', NULL, 1.0D, NULL, 'r'), (5, 'a', -2.0D, 9.0D, 127Y, 's'),
  (6, 'one', 4.0D, 4.0D, -128Y, 't'), (7, 'none', NULL, NULL, NULL, 'u'), (8, 'flat', 0.1D, 1.0D, 0Y, 'v'), (9, 'flat', 0.1D, 2.0D, 1Y, 'w'),
  (10, 'odd', double('NaN'), 1.0D, 2Y, 'x'), (11, 'odd', double('Infinity'), 2.0D, 3Y, 'y'), (12, NULL, -0.0D, 0.0D, 4Y, 'z'), (13, NULL, 0.0D, 1.0D, 4Y, '') AS t(id, g, x, y, b, s);
-- table: many
SELECT id, CAST(log(2, id + 1) AS INT) AS g, concat('user ', id % 9000) AS s, CAST(id AS DECIMAL(30,2)) AS d, IF(id % 7 = 0, -0.0D, id % 7 - 3) AS f FROM range(0, 40000, 1, 2);
-- query
SELECT g, max_by(s, x), min_by(s, x), max_by(id, s) FILTER (WHERE id > 1), min_by(y, b), any_value(s, true), bit_and(b), bit_or(b), bit_xor(b), bit_xor(DISTINCT b), bit_and(id * -4000000000L) FROM points GROUP BY g;
-- query
SELECT g, skewness(x), kurtosis(x), covar_pop(x, y), covar_samp(x, y), corr(x, y) FILTER (WHERE g = 'a'), regr_count(y, x), regr_avgx(y, x), regr_avgy(y, x),
  regr_sxx(y, x), regr_syy(y, x), regr_sxy(y, x), regr_slope(y, x), regr_intercept(y, x), regr_r2(y, x) FROM points GROUP BY g;
-- query
SELECT max_by(s, x), bit_or(b), kurtosis(x), corr(x, y), regr_slope(y, x), approx_count_distinct(s) FROM points WHERE id * 2 = 1;
-- query: error DIVIDE_BY_ZERO
SELECT corr(x, y) FROM points WHERE g = 'flat';
-- query
-- fallback: may fail in a row that Spark would skip
SELECT max_by(10 / (id - 6), -id) FROM points;
-- query
SELECT g, approx_count_distinct(id), approx_count_distinct(s, 0.2), approx_count_distinct(d, 0.03), approx_count_distinct(f) FILTER (WHERE id > 5) FROM many GROUP BY g;
-- query
SELECT * FROM (SELECT id % 3 AS k, g, b, x FROM points) PIVOT (sum(b) AS b, max(x) AS x FOR g IN ('a', 'flat', 'absent', NULL));
