-- Values that fail, in rows and pairs that Spark never evaluates.
-- conf: spark.sql.ansi.enabled=true
-- table: readings
SELECT /*+ COALESCE(1) */ * FROM VALUES (1, 1, 4, '1'), (1, 2, NULL, 'n/a'), (2, 3, 9, '2'), (2, 4, 0, '0') AS t(g, id, n, s);
-- A semi join stops at a row's first match. A hash table gives the last row first.
-- query
SELECT /*+ MERGE(b) */ a.id FROM readings a LEFT SEMI JOIN readings b ON a.g = b.g AND CAST(b.s AS INT) + a.id > 0;
-- query: error CAST_INVALID_INPUT
SELECT /*+ BROADCAST(b) */ a.id FROM readings a LEFT SEMI JOIN readings b ON a.g = b.g AND CAST(b.s AS INT) + a.id > 0;
-- query
SELECT a.id FROM readings a LEFT ANTI JOIN readings b ON CAST(b.s AS INT) + a.id > 0;
-- An aggregate's result is computed after the HAVING.
-- query
SELECT g, 10 DIV min(n) FROM readings GROUP BY g HAVING min(n) > 0;
-- But a generator computes its other columns even for a row without elements.
-- query: error CAST_INVALID_INPUT
SELECT v, e FROM (SELECT CAST(s AS INT) AS v, n FROM readings) LATERAL VIEW explode(IF(n > 0, array(n), array())) AS e;
-- A later sort key is evaluated only for a tie.
-- query: ordered
-- fallback: break a tie
SELECT id FROM readings ORDER BY id, CAST(s AS INT) LIMIT 3;
-- The first rows of a many-to-many join come without all the others.
-- query
SELECT a.id * 0 + b.id * 0 FROM range(300000) a LEFT JOIN range(3000000) b ON a.id % 9 = b.id % 9 AND a.id <> b.id LIMIT 5;
-- A hot key costs what it costs Spark.
-- query
SELECT count(*) FROM range(50000) a WHERE NOT EXISTS (SELECT 1 FROM range(50000) b WHERE a.id >= b.id);
