-- Under ANSI each row raises exactly where Spark's does. Adding to a date with try_add makes any error in its arguments NULL,
-- so one query checks the result or the failure of every row.
-- conf: spark.sql.ansi.enabled=true
-- conf: spark.sql.subexpressionElimination.enabled=false
-- table: edges
SELECT v, TRY_CAST(v AS TINYINT) AS b, TRY_CAST(v AS INT) AS i, TRY_CAST(v AS BIGINT) AS l, TRY_CAST(v AS FLOAT) AS f, TRY_CAST(v AS DOUBLE) AS d,
  TRY_CAST(v AS DECIMAL(7,2)) AS money, TRY_CAST(v AS DECIMAL(38,0)) AS whole, TRY_CAST(v AS DECIMAL(38,18)) AS fine
  FROM VALUES ('0'), ('-0.0'), ('1'), ('-1'), ('-7'), ('2.5'), ('-2.675'), ('127'), ('-128'), ('33'), ('99999.99'), ('2147483647'), ('-2147483648'), ('2147483647.5'),
  ('9223372036854775807'), ('-9223372036854775808'), ('0.999999999999999999'), ('12345678901234567890.123456789012345675'),
  ('-99999999999999999999999999999999999999'), ('2e23'), ('NaN'), ('-Infinity'), (NULL) AS t(v);
-- query
SELECT x.v, y.v, try_add(x.b, y.b), try_subtract(x.i, y.i), try_multiply(x.l, y.l), try_divide(x.fine, y.money), try_mod(x.d, y.d), try_multiply(x.fine, y.whole)
  FROM edges x CROSS JOIN edges y;
-- query
SELECT x.v, y.v, unix_date(try_add(DATE'1970-01-01', hash(x.l DIV y.l))), unix_date(try_add(DATE'1970-01-01', hash(pmod(x.money, y.fine)))),
  unix_date(try_add(DATE'1970-01-01', hash((x.i + x.i) / y.i))), unix_date(try_add(DATE'1970-01-01', hash(x.i + y.i * y.i))),
  unix_date(try_add(DATE'1970-01-01', hash(x.whole + y.fine))) FROM edges x CROSS JOIN edges y;
-- query
SELECT v, TRY_CAST(l AS INT), TRY_CAST(d AS TINYINT), TRY_CAST(d AS INT), TRY_CAST(d AS BIGINT), TRY_CAST(fine AS INT), TRY_CAST(fine AS BIGINT), TRY_CAST(d AS DECIMAL(7,2)),
  unix_micros(TRY_CAST(d AS TIMESTAMP)), unix_date(try_add(DATE'1970-01-01', hash(-whole))), unix_date(try_add(DATE'1970-01-01', hash(round(b, -1)))) FROM edges;
-- query: error CAST_OVERFLOW
SELECT CAST(d AS INT) FROM edges;
-- query: error NUMERIC_VALUE_OUT_OF_RANGE
SELECT whole * 10 FROM edges;
-- query: error ARITHMETIC_OVERFLOW
SELECT -l FROM edges;
-- query: error USER_RAISED_EXCEPTION
SELECT assert_true(v <> '33', concat('found ', v)) FROM edges;
-- query
-- fallback: more than 39 digits
SELECT v, try_mod(whole, fine + 8) FROM edges WHERE i IS NOT NULL;
