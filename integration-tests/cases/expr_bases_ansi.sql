-- Under ANSI, a number beyond 64 bits is an error in conv.
-- conf: spark.sql.ansi.enabled=true
-- table: digits
SELECT * FROM VALUES ('ffffffffffffffff'), ('10000000000000000') AS v(s);
-- query
SELECT conv(s, 16, 10) FROM digits WHERE s LIKE 'f%';
-- query: error ARITHMETIC_OVERFLOW
SELECT conv(s, 16, 10) FROM digits;
