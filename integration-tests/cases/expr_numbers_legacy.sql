-- Without ANSI, integers wrap around, floats saturate, and zero divisors and decimal overflow give NULL.
-- conf: spark.sql.ansi.enabled=false
-- table: edges
SELECT v, TRY_CAST(v AS TINYINT) AS b, TRY_CAST(v AS INT) AS i, TRY_CAST(v AS BIGINT) AS l, TRY_CAST(v AS FLOAT) AS f, TRY_CAST(v AS DOUBLE) AS d,
  TRY_CAST(v AS DECIMAL(7,2)) AS money, TRY_CAST(v AS DECIMAL(38,0)) AS whole, TRY_CAST(v AS DECIMAL(38,18)) AS fine
  FROM VALUES ('0'), ('-0.0'), ('1'), ('-1'), ('-7'), ('2.5'), ('-2.675'), ('127'), ('-128'), ('33'), ('99999.99'), ('2147483647'), ('-2147483648'), ('2147483647.5'),
  ('9223372036854775807'), ('-9223372036854775808'), ('0.999999999999999999'), ('12345678901234567890.123456789012345675'),
  ('-99999999999999999999999999999999999999'), ('2e23'), ('NaN'), ('-Infinity'), (NULL) AS t(v);
-- query
SELECT x.v, y.v, x.b + y.b, x.i - y.i, x.l * y.l, x.i / y.i, x.l DIV y.l, x.i % y.i, pmod(x.b, y.b), pmod(x.i, y.i), pmod(x.l, y.l),
  x.i & y.i, x.l | y.l, x.b ^ y.b, shiftleft(x.i, y.i), shiftright(x.l, y.i), shiftrightunsigned(x.i, y.i) FROM edges x CROSS JOIN edges y;
-- query
SELECT x.v, y.v, x.f + y.f, x.f * y.f, x.d / y.d, x.d % y.d, pmod(x.f, y.f), x.d < y.d, x.f <=> y.f, x.d IN (y.d, 1), nanvl(x.d, y.d), greatest(x.d, y.d), least(x.f, y.f)
  FROM edges x CROSS JOIN edges y;
-- query
SELECT x.v, y.v, x.money * y.money, x.money / y.money, x.whole + y.fine, x.fine - y.whole, x.fine * y.fine, x.whole * y.money, x.fine / y.fine, x.money / y.whole,
  x.fine % y.whole, pmod(x.money, y.fine), x.whole DIV y.whole, x.fine DIV y.money FROM edges x CROSS JOIN edges y;
-- query
SELECT v, CAST(l AS TINYINT), CAST(d AS SMALLINT), CAST(d AS INT), CAST(f AS BIGINT), CAST(fine AS INT), CAST(whole AS BIGINT), CAST(l AS FLOAT), CAST(fine AS FLOAT),
  CAST(fine AS DOUBLE), CAST(money AS DOUBLE), CAST(d AS DECIMAL(38,10)), CAST(f AS DECIMAL(12,9)), CAST(whole AS DECIMAL(38,30)), CAST(fine AS DECIMAL(3,2)), CAST(d AS BOOLEAN),
  unix_micros(CAST(l AS TIMESTAMP)), unix_micros(CAST(d AS TIMESTAMP)), unix_micros(CAST(fine AS TIMESTAMP)), CAST(timestamp_micros(l) AS INT),
  CAST(timestamp_micros(l) AS DECIMAL(20,3)), CAST(timestamp_micros(l) AS DOUBLE) FROM edges;
-- query
SELECT v, -i, abs(l), -d, -fine, abs(fine), ~b, bit_count(i), round(i, -1), bround(l, -19), round(d, 2), bround(f, 2), round(d, -22), floor(d), ceil(fine), rint(d), sign(d),
  isnan(f), d NOT IN (0, 1, 2, 3, 4, 5, 6, 7, 8, 9, double('NaN')), i IN (1, 33, NULL), substring(v, i, 3), substring(CAST(v AS BINARY), i, 3) FROM edges;
-- query
SELECT v, sqrt(d), cbrt(d), exp(d), expm1(d), ln(d), log10(d), log2(d), log1p(d), log(d, 8), pow(d, 3), pow(-1, d), hypot(d, 4), sin(d), cos(d), cot(d), acos(d),
  atan2(d, -1), tanh(d), degrees(d) FROM edges;
-- query
SELECT v, raise_error(v) / (i - i) FROM edges;
