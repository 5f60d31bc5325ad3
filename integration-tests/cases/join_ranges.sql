-- Joins on inequalities skip most pairs, and lose none.
-- table: points
SELECT id, nullif(hash(id) % 500, 7) AS x, string(id * 7 % 90) AS s FROM range(0, 600, 1, 2);
-- table: spans
SELECT id, nullif(id * 13 - 500, 7) AS low, id * 13 - 500 + IF(id = 9, 700, id % 20) AS high, string(id) AS s FROM range(0, 80, 1, 1);
-- query
SELECT p.id, s.id FROM points p JOIN spans s ON p.x >= s.low AND p.x < s.high;
-- query
SELECT p.id, s.id FROM points p FULL JOIN spans s ON p.x BETWEEN s.low + 1 AND s.high AND p.s <> s.s;
-- query
SELECT /*+ BROADCAST(p) */ p.id, s.id FROM spans s LEFT JOIN points p ON s.high > p.x / 2 AND s.low <= p.x / 2 AND p.s < s.s;
-- query
SELECT id, EXISTS (SELECT 1 FROM spans s WHERE s.s > p.s), NOT EXISTS (SELECT 1 FROM spans s WHERE p.x >= s.high) FROM points p;
-- query
SELECT count(*) FROM points p JOIN spans s ON p.x < s.low - 5000 AND p.x > 1 / (s.id - 5);
-- query: error DIVIDE_BY_ZERO
SELECT count(*) FROM points p JOIN spans s ON p.x < s.low AND p.x > 1 / (s.id - 5);
-- query
SELECT p.id, s.id FROM points p LEFT JOIN spans s ON p.id % 2 = nullif(s.id % 2, s.id) AND p.x >= s.low AND p.x < s.high;
-- query
SELECT /*+ MERGE(a) */ a.id, count(b.id) FROM points a FULL JOIN points b ON a.id % 3 = b.id % 4 AND b.x BETWEEN a.x - 9 AND a.x GROUP BY 1;
-- query
SELECT id FROM points a WHERE NOT EXISTS (SELECT 1 FROM points b WHERE a.id % 3 = b.id % 3 AND b.s > a.s);
