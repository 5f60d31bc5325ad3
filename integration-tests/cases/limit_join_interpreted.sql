-- Without generated code, a join stops at the limit, even among one row's pairs.
-- conf: spark.sql.codegen.wholeStage=false
-- table: few
SELECT id, id % 3 AS k FROM range(0, 6, 1, 1);
-- table: partners
SELECT id, id % 3 AS k, if(id = 13, 'n/a', string(id)) AS s FROM range(0, 27, 1, 1);
-- query
SELECT /*+ BROADCAST(p) */ f.id, p.id FROM few f JOIN partners p ON f.k = p.k AND cast(p.s AS int) + f.id >= 0 LIMIT 10;
-- query
SELECT /*+ BROADCAST(p) */ f.id, p.id FROM few f JOIN partners p ON cast(p.s AS int) + f.id >= 0 LIMIT 1;
