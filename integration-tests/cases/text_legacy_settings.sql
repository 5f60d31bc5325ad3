-- Settings under which Spark maps case and prints dates with other libraries.
-- conf: spark.sql.icu.caseMappings.enabled=false
-- conf: spark.sql.legacy.timeParserPolicy=LEGACY
-- table: samples
SELECT * FROM VALUES ('ΑΣ-Α ﬁ', '1582-10-10 01:02:03'), ('ǆ', '+12017-06-09') AS t(word, wall);
-- query
-- fallback: spark.sql.icu.caseMappings.enabled
SELECT upper(word), lower(word), initcap(word) FROM samples;
-- query
-- fallback: legacy calendar
SELECT CAST(CAST(wall AS DATE) AS STRING) FROM samples;
-- query
SELECT CAST(CAST(wall AS TIMESTAMP) AS STRING) FROM samples;
