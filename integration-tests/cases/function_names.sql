-- Functions that are seldom used, and the further names of common ones.
-- table: samples
SELECT * FROM VALUES (1, 0, 0.5D, true, 'ab', DATE'2024-02-29'), (2, -7, -1D, false, '', DATE'1969-12-31'), (3, 100, 0D, true, 'bé', DATE'2000-01-01'),
  (4, NULL, NULL, NULL, NULL, NULL), (5, 1, 3D, false, 'b', DATE'2021-01-03') AS t(id, i, d, b, s, day);
-- query
SELECT id, i << id, i >> id, i >>> id, i == id, ! b, mod(i, id), negative(i), positive(i), ceiling(d), signum(d), power(d, i), radians(d),
  asin(d), atan(d), cosh(d), sinh(d), tan(d), sec(d), csc(d), position('b' IN s),
  isnull(i), isnotnull(s), equal_null(i, id), ifnull(i, id), nvl(s, 'none'), nullif(i, 1), nullifzero(d), zeroifnull(i) FROM samples;
-- query
SELECT id, tinyint(i), smallint(i), int(d), bigint(d), float(i), double(i), decimal(d), boolean(i), string(d), binary(s), date(timestamp(day)),
  dayofmonth(day), dateadd(day, i), date_diff(day, DATE'2000-03-01'), date_from_unix_date(i), date_part('week', day), datepart('quarter', day),
  timestamp_millis(i), second(timestamp_seconds(i)) FROM samples;
-- query: error CAST_OVERFLOW
SELECT tinyint(i * 2) FROM samples;
-- query
SELECT id % 2, any(b), some(b), every(b), bool_and(b), bool_or(b), count_if(b), mean(i), try_avg(i), std(d), stddev(i), stddev_pop(d), var_samp(d), variance(i)
FROM samples GROUP BY 1;
-- query
SELECT id, row_number() OVER w, ntile(2) OVER w, lag(s) OVER w, lead(i, 2, 9) OVER w, first(i) OVER w, first_value(s) OVER w, last(i, true) OVER w, last_value(s) OVER w
FROM samples WINDOW w AS (ORDER BY id DESC);
