-- Spark 3.5 wraps seconds around that Spark 4 makes null, and 4.3 too saturates without ANSI.
-- conf: spark.sql.ansi.enabled=false
-- table: t
SELECT * FROM VALUES (TIMESTAMP'2200-01-01 00:00:00', 1e300D), (TIMESTAMP'1970-01-01 00:05:00', -1e19D) AS t(ts, d);
-- query
SELECT int(ts), smallint(ts), tinyint(ts), ceil(d), floor(d) FROM t;
