-- A semi or anti join with a condition stops at each row's first match, as in Spark.
-- query
WITH t AS (SELECT id % 2 AS k, id AS v FROM range(200000))
SELECT count(*) FROM t a WHERE EXISTS (SELECT 1 FROM t b WHERE a.k = b.k AND a.v <> b.v);
-- query
SELECT /*+ MERGE(a) */ count(*) FROM range(400000) a LEFT SEMI JOIN (SELECT id % 2 AS k, id AS v FROM range(500000)) b ON a.id % 2 = b.k AND a.id <> b.v;
-- query
SELECT count(*) FROM range(100000) a WHERE NOT EXISTS (SELECT 1 FROM range(100000) b WHERE a.id >= b.id);
