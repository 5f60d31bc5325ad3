-- Text that does not match is Spark's own error, which may be about the legacy parser.
-- conf: spark.sql.ansi.enabled=true
-- conf: spark.sql.legacy.timeParserPolicy=EXCEPTION
-- table: texts
SELECT * FROM VALUES (1, '2021-11-07'), (2, '2021-1-7'), (3, 'soon') AS v(id, s);
-- query
SELECT to_date(s, 'yyyy-MM-dd'), date_format(s, 'd MMM') FROM texts WHERE id = 1;
-- query: error INCONSISTENT_BEHAVIOR_CROSS_VERSION
SELECT to_date(s, 'yyyy-MM-dd') FROM texts WHERE id = 2;
-- query: error CANNOT_PARSE_TIMESTAMP
SELECT unix_timestamp(s, 'yyyy-MM-dd') FROM texts WHERE id = 3;
-- query
-- fallback: legacy parser
SELECT try_to_timestamp(s, 'yyyy-MM-dd') FROM texts WHERE id <> 2;
