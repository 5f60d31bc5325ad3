-- Times and intervals from their parts, names of days and months, and intervals scaled by fractions.
-- conf: spark.sql.session.timeZone=America/New_York
-- conf: spark.sql.ansi.enabled=true
-- table: parts
SELECT y, m, d, h, i, CAST(s AS DECIMAL(16, 6)) AS s FROM VALUES (2021, 3, 14, 2, 30, 0.5), (2021, 11, 7, 1, 30, 59.999999), (2020, 2, 29, 23, 59, 60), (2020, 2, 29, 0, 0, 60.1), (2021, 2, 29, 0, 0, 0),
  (-5, 1, 1, 24, 0, 0), (1, 12, 31, 0, -1, 0), (1, 1, 1, 0, 0, -0.5), (1, 1, 1, 0, 0, 4294967297), (2021, 1, 1, 0, NULL, 0) AS v(y, m, d, h, i, s);
-- table: factors
SELECT make_dt_interval(0, 0, 0, n * 0.000001) AS i, make_ym_interval(0, n) AS m, CAST(x AS DECIMAL(9, 3)) AS x FROM VALUES (5, 0.5), (-5, 0.5), (7, -2), (3, 2.345), (0, 1), (NULL, 0), (1, NULL) AS v(n, x);
-- query
SELECT try_make_timestamp(y, m, d, h, i, s), try_make_timestamp_ntz(y, m, d, h, i, s), try_make_timestamp_ltz(y, m, d, h, i, s, 'Asia/Kolkata'), make_dt_interval(y, h, i, s), make_ym_interval(y, m) - make_ym_interval(d) > INTERVAL '0' MONTH,
  convert_timezone('Europe/London', 'Australia/Lord_Howe', try_make_timestamp_ntz(y, m, d, h, i, s)), convert_timezone('UTC', try_make_timestamp_ntz(y, m, d, h, i, s))
FROM parts;
-- query
SELECT make_timestamp(y, m, d, h, i, s), make_timestamp_ltz(y, m, d, h, i, s), make_timestamp_ntz(y, m, d, h, i, s) FROM parts WHERE h BETWEEN 1 AND 23;
-- query
SELECT dayname(x), monthname(x), dayofmonth(x), dateadd(x, 1), date_diff(x, DATE '2000-01-01'), date_part('year', x), datepart('doy', x)
FROM (SELECT date_from_unix_date(CAST(id * id * 31 - 9000 AS INT)) AS x FROM range(40));
-- query
SELECT CAST(i * x AS STRING), CAST(i / x AS STRING), CAST(m * x AS STRING), CAST(m / x AS STRING),
  CAST(i * double(x) AS STRING), CAST(i / float(x) AS STRING), CAST(m * float(x) AS STRING), CAST(m / double(x) AS STRING) FROM factors;
-- query: error DATETIME_FIELD_OUT_OF_BOUNDS
SELECT make_timestamp(y, m, d, h, i, s) FROM parts WHERE h = 24;
-- query: error INVALID_FRACTION_OF_SECOND
SELECT make_timestamp(y, m, d, h, i, s) FROM parts WHERE s = 60.1;
-- query: error java.lang.ArithmeticException
SELECT try_make_timestamp(y * 1000, m, d, h, i, s) FROM parts WHERE h = 2;
-- query: error INTERVAL_ARITHMETIC_OVERFLOW
SELECT make_dt_interval(y * 100000, h) FROM parts WHERE h = 2;
-- query: error INTERVAL_ARITHMETIC_OVERFLOW
SELECT make_ym_interval(y * 100000, -2000000000) FROM parts WHERE h = 2;
-- query: error java.lang.ArithmeticException
SELECT i * (x * 1e300) FROM factors WHERE x = -2;
-- query: error INTERVAL_DIVIDED_BY_ZERO
SELECT i / (x + 2e0) FROM factors WHERE x = -2;
