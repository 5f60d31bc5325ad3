-- Casts between strings and numbers under ANSI, where try_cast shows which strings are refused.
-- conf: spark.sql.ansi.enabled=true
-- table: numbers
SELECT * FROM VALUES (''), ('.'), ('-.'), ('+'), ('-0'), ('\u007F12\u0000'), ('127'), ('128'), ('-128'), ('-32769'), ('1.9'), ('-1.x'), ('2147483647'), ('-2147483649'),
  ('9223372036854775807'), ('9223372036854775808'), ('-9223372036854775808'), ('18446744073709551617'), ('0.005'), ('-99.995'), ('0.00049'), ('1e2'), ('1E+٢'), ('٤.５'), ('𝟘'),
  ('0e2147483647'), ('0e2147483648'), ('1e-2147483647'), ('0.1e-2147483647'), ('99999999999999999999999999999999999999.4'), ('99999999999999999999999999999999999999.5'),
  ('+NaN'), ('+nan'), ('NAN'), ('-Inf'), ('infinit'), ('1f'), ('1e5D'), ('0x1p-1074'), ('0x.8P0f'), ('0x1.8'), ('2.4703282292062327e-324'), ('2.4703282292062328e-324'),
  ('9007199254740993'), ('9007199254740993.00000000000000000001'), ('1.7976931348623158e308'), ('1.7976931348623159e308'), ('1.00000005960464477539062501'),
  (' tRuE'), ('y'), ('No\n'), ('0'), ('tr'), (NULL) AS t(s);
-- table: exacts
SELECT CAST(v AS DECIMAL(38,20)) AS wide, try_cast(v AS DECIMAL(9,9)) AS narrow, CAST(v AS DECIMAL(38,0)) AS whole FROM VALUES ('0'), ('1e-20'), ('-1.2e-7'), ('0.000001'), ('0.5'), ('-999999999999999999.99999999999999999999'), (NULL) AS t(v);
-- query
SELECT s, try_cast(s AS BOOLEAN), try_cast(s AS TINYINT), try_cast(s AS SMALLINT), try_cast(s AS INT), try_cast(s AS BIGINT), try_cast(s AS DECIMAL(4,2)), try_cast(s AS DECIMAL(38,0)), try_cast(s AS DECIMAL(38,38)),
  CAST(try_cast(s AS FLOAT) AS STRING), CAST(try_cast(s AS DOUBLE) AS STRING), CAST(try_cast(s AS BIGINT) AS STRING), CAST(try_cast(s AS BOOLEAN) AS STRING) FROM numbers;
-- query
SELECT CAST(wide AS STRING), CAST(narrow AS STRING), CAST(whole AS STRING), try_cast(wide AS STRING) FROM exacts;
-- query: error CAST_INVALID_INPUT
SELECT CAST(s AS BOOLEAN) FROM numbers WHERE s = 'tr';
-- query: error CAST_INVALID_INPUT
SELECT CAST(s AS DOUBLE) FROM numbers WHERE s LIKE '_nan';
-- query: error NUMERIC_VALUE_OUT_OF_RANGE
SELECT CAST(s AS DECIMAL(4,2)) FROM numbers WHERE s LIKE '%.995';
-- JDK 17 does not always print the shortest digits.
-- table: reals
SELECT CAST(concat(m, 'e', e) AS DOUBLE) AS d FROM VALUES ('1'), ('2'), ('-9.999999999999999'), ('1.2345678901234567'), ('8.41') AS a(m)
CROSS JOIN VALUES (-324), (-308), (-45), (-20), (-4), (-3), (0), (6), (7), (16), (18), (21), (23), (38), (308) AS b(e);
-- query
SELECT CAST(d AS STRING), CAST(CAST(d AS FLOAT) AS STRING), CAST(CAST(CAST(d AS STRING) AS FLOAT) AS STRING) FROM reals;
