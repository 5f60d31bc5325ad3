-- A cast to CHAR or VARCHAR may cut spaces, and nothing else.
-- conf: spark.sql.preserveCharVarcharTypeInfo=true
-- table: codes
SELECT * FROM VALUES (1, ''), (2, 'é'), (3, 'é😀c'), (4, 'ab     '), (5, 'abcd '), (1234, NULL) AS t(id, s);
-- query
SELECT id, hex(try_cast(s AS CHAR(3))), hex(try_cast(s AS VARCHAR(3))), hex(try_cast(id AS CHAR(3))) FROM codes;
-- query: error EXCEED_LIMIT_LENGTH
SELECT CAST(s AS VARCHAR(3)) FROM codes;
