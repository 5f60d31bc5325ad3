-- Spark computes what a projection repeats before all else, so a guard does not shield it. A branch of IF still does.
-- conf: spark.sql.ansi.enabled=true
-- table: pairs
SELECT * FROM VALUES (1, 30, 10, 1), (2, 30, 0, NULL) AS t(id, n, d, extra);
-- query: error DIVIDE_BY_ZERO
SELECT id, d <> 0 AND n DIV d > 1 AND n DIV d < 5 FROM pairs;
-- query: error DIVIDE_BY_ZERO
SELECT id, extra + n DIV d, extra - n DIV d FROM pairs;
-- query
SELECT id, d <> 0 AND n DIV d > 1, extra + n % d FROM pairs;
-- query
SELECT id, IF(d <> 0, n DIV d + n DIV d, 0) FROM pairs;
-- query
SELECT id FROM pairs WHERE d <> 0 AND n DIV d > 1 AND n DIV d < 5;
-- query
SELECT id, d <> 0 AND n DIV (d + 1) > 1 AND n DIV (d + 1) < 5 FROM pairs;
