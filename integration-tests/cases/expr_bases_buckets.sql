-- Other bases, single bits, buckets and inverse hyperbolic functions, at their edges.
-- conf: spark.sql.ansi.enabled=false
-- table: digits
SELECT * FROM VALUES (''), (' '), ('-'), ('0'), ('-0'), (' 101 '), ('-zZ'), ('12é3'), ('+1'), ('7fffffffffffffff'), ('-8000000000000000'), ('ffffffffffffffff'), ('10000000000000000'), (NULL) AS v(s);
-- table: integers
SELECT * FROM VALUES (0L), (1L), (-1L), (2L), (-10L), (16L), (20L), (21L), (36L), (37L), (9223372036854775807L), (-9223372036854775808L), (NULL) AS v(n);
-- table: reals
SELECT CAST(s AS DOUBLE) AS x FROM VALUES ('0'), ('-0.0'), ('0.3'), ('1'), ('-1'), ('2.5'), ('-1e9'), ('1e200'), ('-1.7e308'), ('1.7e308'), ('inf'), ('-inf'), ('nan'), (NULL) AS v(s);
-- query
SELECT s, n, conv(s, 16, int(n)), conv(s, int(n), -36) FROM digits CROSS JOIN integers;
-- query
SELECT bin(n), factorial(int(n)), bit_get(n, 63), getbit(tinyint(n), int(n & 7)), n << 3, n >> 3, n >>> 3 FROM integers;
-- query
SELECT x, asinh(x), acosh(x), atanh(x), ceiling(x), signum(x), power(x, 2) FROM reals;
-- query
SELECT a.x, b.x, n, width_bucket(a.x, b.x, 2.5, n), width_bucket(a.x, b.x, -b.x, n), width_bucket(make_ym_interval(0, int(n % 50)), INTERVAL '0' YEAR, INTERVAL '3' YEAR, 7)
FROM reals a CROSS JOIN reals b CROSS JOIN integers;
-- query: error INVALID_PARAMETER_VALUE
SELECT bit_get(int(n), int(n)) FROM integers WHERE n = 36;
