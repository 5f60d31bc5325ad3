-- Where Spark 3.5, 4.1 and 4.3 answer differently from one another.
-- table: t
SELECT * FROM VALUES
  ('straße ǆ', 1e300D, 2147483647, TIMESTAMP'2200-01-01 00:00:00', 0),
  (CAST(X'61A362' AS STRING), -0.0D, -2147483648, TIMESTAMP'1970-01-01 00:05:00', 2),
  (CAST(X'61EDA08062A3' AS STRING), double('NaN'), 2, NULL, 1),
  ('a😀b𐐨', -1e9D, 0, TIMESTAMP'1800-01-01 00:00:00', NULL) AS t(s, d, i, ts, z);
-- query
SELECT hex(upper(s)), hex(translate(s, 'ab', 'x')), ceil(d / 1e290), floor(d / 1e290) FROM t;
-- query
SELECT ceil(d), floor(d) FROM t;
-- query
SELECT overlay(s, 'x', i, 5), substring_index(s, 'b', i) FROM t WHERE s LIKE '%😀%' OR s LIKE 's%';
-- query
SELECT mask(s), regexp_instr(s, 'b'), regexp_replace(s, 'b', '', 3), split(s, '', 2), asinh(d) FROM t
WHERE s LIKE '%😀%';
-- query
SELECT array_distinct(array(d, 0.0D)), map_keys(map(d, 1)), transform(array(1), x -> sort_array(array(0.0D, d))) FROM t;
-- query
SELECT z FROM t WHERE (z = 0 OR 6 / z > 2) AND (z = 0 OR 6 / z < 5);
