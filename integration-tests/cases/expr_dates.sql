-- The calendar far from today, and a zone whose clocks change at midnight, also in years beyond its listed transitions.
-- conf: spark.sql.session.timeZone=America/Santiago
-- conf: spark.sql.parquet.outputTimestampType=TIMESTAMP_MICROS
-- table: times
SELECT v, CAST(v || 'Z' AS TIMESTAMP) AS t, CAST(v AS TIMESTAMP_NTZ) AS n, CAST(v AS DATE) AS d FROM VALUES ('1969-12-31 23:59:59.999999'), ('2021-09-05 00:30:00'),
  ('2021-09-05 04:00:00'), ('2021-09-04 04:30:00'), ('2021-04-03 23:30:00'), ('2021-04-04 02:30:00'), ('2021-04-04 03:30:00'), ('2021-04-05 02:30:00'), ('2000-02-29 12:00:00'),
  ('2021-01-03 12:00:00'), ('2024-12-31 12:00:00'), ('1582-10-10 12:00:00'), ('-0044-03-15 12:00:00'), ('2821-09-05 04:00:00'), ('9999-07-01 03:59:59'), (NULL) AS t(v);
-- table: steps
SELECT * FROM VALUES (0), (1), (-1), (12), (24), (-100000), (NULL) AS t(k);
-- query
SELECT v, year(d), quarter(d), month(d), day(d), dayofyear(d), weekofyear(d), extract(YEAROFWEEK FROM d), weekday(d), dayofweek(d), unix_date(last_day(d)),
  unix_date(next_day(d, 'sun')), unix_date(trunc(d, 'week')), unix_date(trunc(d, 'quarter')), unix_date(trunc(d, 'yy')), trunc(d, 'hour') FROM times;
-- query
SELECT v, hour(t), minute(t), extract(SECOND FROM t), hour(n), unix_millis(t), unix_date(CAST(t AS DATE)), unix_micros(CAST(d AS TIMESTAMP)), unix_micros(CAST(n AS TIMESTAMP)),
  CAST(CAST(t AS TIMESTAMP_NTZ) AS STRING), unix_micros(date_trunc('second', t)), unix_micros(date_trunc('hour', t)), unix_micros(date_trunc('day', t)),
  unix_micros(date_trunc('month', t)), unix_micros(from_utc_timestamp(t, '+05:45')), unix_micros(to_utc_timestamp(t, 'Australia/Lord_Howe')) FROM times;
-- query
SELECT v, k, unix_date(date_add(d, k)), unix_date(date_sub(d, k)), unix_date(add_months(d, k)), unix_date(d + CAST(k AS INTERVAL YEAR)),
  unix_micros(t + CAST(k AS INTERVAL HOUR)), unix_micros(t - INTERVAL '1' DAY * k), unix_micros(t + CAST(k AS INTERVAL MONTH)), unix_micros(t + make_interval(0, 1, 0, 1, 1)),
  unix_micros(timestampadd(HOUR, k, t)), unix_micros(timestampadd(WEEK, k, t)), extract(MINUTE FROM CAST(k AS INTERVAL HOUR) / 7) FROM times CROSS JOIN steps;
-- query
SELECT x.v, y.v, datediff(x.d, y.d), CAST(x.d - y.d AS BIGINT), CAST(x.t - y.t AS BIGINT), months_between(x.t, y.t), timestampdiff(DAY, x.t, y.t),
  timestampdiff(MONTH, x.t, y.t) FROM times x CROSS JOIN times y;
-- query: error DATETIME_FIELD_OUT_OF_BOUNDS
SELECT make_date(2021, 2, day(d)) FROM times;
-- query: error DATETIME_OVERFLOW
SELECT unix_micros(timestampadd(YEAR, k * 10, t)) FROM times CROSS JOIN steps;
