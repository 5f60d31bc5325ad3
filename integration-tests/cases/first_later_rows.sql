-- Spark evaluates the argument of first and any_value only until a group has its value, so later rows raise no error.
-- conf: spark.sql.ansi.enabled=true
-- table: readings
SELECT /*+ COALESCE(1) */ * FROM VALUES (1, 1, 4, '1'), (1, 2, NULL, 'n/a'), (2, 3, 9, '2'), (2, 4, NULL, 'n/a') AS t(g, id, n, s);
-- query
-- fallback: may fail in a row that Spark would skip
SELECT g, first(CAST(s AS INT)) FROM readings GROUP BY g;
-- query
-- fallback: may fail in a row that Spark would skip
SELECT any_value(CAST(s AS INT)) FROM readings;
