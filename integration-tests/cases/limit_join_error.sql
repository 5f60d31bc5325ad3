-- A bad value far past the LIMIT, in a join's key or condition. It is no error, unless it is among the last row's pairs.
-- table: dirty
SELECT id, if(id = 50000, 'n/a', cast(id % 10 AS string)) AS s FROM range(0, 50001, 1, 1);
-- query
SELECT d.id FROM dirty d JOIN range(10) b ON cast(d.s AS bigint) = b.id LIMIT 3;
-- query
SELECT d.id FROM dirty d JOIN range(10) b ON d.id % 10 = b.id AND cast(d.s AS bigint) + b.id >= 0 LIMIT 3;
-- table: few
SELECT id, id % 3 AS k FROM range(0, 6, 1, 1);
-- table: partners
SELECT id, id % 3 AS k, if(id = 13, 'n/a', string(id)) AS s FROM range(0, 27, 1, 1);
-- The first row's nine pairs are sound.
-- query
SELECT /*+ BROADCAST(p) */ f.id, p.id FROM few f JOIN partners p ON f.k = p.k AND cast(p.s AS int) + f.id >= 0 LIMIT 9;
-- Generated code tests all pairs of a row before it gives the first.
-- query: error CAST_INVALID_INPUT
SELECT /*+ BROADCAST(p) */ f.id, p.id FROM few f JOIN partners p ON f.k = p.k AND cast(p.s AS int) + f.id >= 0 LIMIT 10;
-- query: error CAST_INVALID_INPUT
SELECT /*+ SHUFFLE_HASH(p) */ f.id, p.id FROM few f JOIN partners p ON f.k = p.k AND cast(p.s AS int) + f.id >= 0 WHERE f.id = 1 LIMIT 1;
-- query: error CAST_INVALID_INPUT
SELECT /*+ MERGE(p) */ f.id, p.id FROM few f JOIN partners p ON f.k = p.k AND cast(p.s AS int) + f.id >= 0 WHERE f.id = 1 LIMIT 1;
-- query: error CAST_INVALID_INPUT
SELECT /*+ BROADCAST(p) */ f.id, p.id FROM few f JOIN partners p ON cast(p.s AS int) + f.id >= 0 LIMIT 1;
-- query: error CAST_INVALID_INPUT
SELECT /*+ BROADCAST(p) */ f.id, p.id FROM few f LEFT JOIN partners p ON cast(p.s AS int) + f.id >= 0 LIMIT 1;
