-- A seeded sample picks Spark's rows, since repartition(n) deals them as Spark does.
-- table: items
SELECT id FROM range(0, 40, 1, 1);
-- query
SELECT sum(id), count(*) FROM (SELECT /*+ REPARTITION(3) */ id FROM items) TABLESAMPLE (50 PERCENT) REPEATABLE (7);
-- query
SELECT sum(id), count(*) FROM (SELECT /*+ REPARTITION(3, id) */ id FROM items) TABLESAMPLE (50 PERCENT) REPEATABLE (7);
