-- LIKE with a pattern for each row, with other escape characters, and with lists of patterns.
-- table: lines
SELECT id, CAST(b AS STRING) AS s FROM VALUES (1, X''), (2, X'61'), (3, CAST('aab' AS BINARY)), (4, CAST('abab' AS BINARY)), (5, CAST('a%b' AS BINARY)), (6, CAST('a_' AS BINARY)),
  (7, CAST('a😀b' AS BINARY)), (8, X'610A62'), (9, X'61EDA08062'), (10, X'61E69C'), (11, CAST('AΣ' AS BINARY)), (12, X'615C62'), (13, NULL) AS t(id, b);
-- table: patterns
SELECT * FROM VALUES (''), ('%'), ('%%'), ('_'), ('a_'), ('a_b'), ('%ab'), ('%a%b%'), ('_%_'), ('a\\%b'), ('a\\_'), ('a\\\\b'), ('a\uFFFD%'), ('a.b'), ('aς'), (NULL) AS t(p);
-- table: malformed
SELECT * FROM VALUES (1, 'a\\'), (2, 'z\\z') AS t(pid, p);
-- query
SELECT id, p, s LIKE p, s ILIKE p, s LIKE p ESCAPE 'é' FROM lines CROSS JOIN patterns;
-- query
SELECT id, s LIKE 'a%%b' ESCAPE '%', s LIKE 'aé_' ESCAPE 'é', s LIKE 'a%b', s LIKE '%b%', s LIKE ALL ('a_%', '%_b'), s LIKE ANY ('_', 'a_b', NULL),
  s NOT LIKE ALL ('_', 'a_b'), s NOT LIKE ANY ('a_%', '%_b', NULL) FROM lines;
-- query: error INVALID_FORMAT.ESC_AT_THE_END
SELECT 'b' LIKE p FROM malformed WHERE pid = 1;
-- query: error INVALID_FORMAT.ESC_IN_THE_MIDDLE
SELECT 'b' LIKE p FROM malformed WHERE pid = 2;
-- query: error INVALID_FORMAT.ESC_IN_THE_MIDDLE
-- fallback: LIKE pattern is malformed
SELECT s LIKE 'a\\b' FROM lines;
