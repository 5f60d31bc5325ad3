-- A bad value far past the LIMIT, in a join's key or condition. It is no error.
-- table: dirty
SELECT id, if(id = 50000, 'n/a', cast(id % 10 AS string)) AS s FROM range(0, 50001, 1, 1);
-- query
SELECT d.id FROM dirty d JOIN range(10) b ON cast(d.s AS bigint) = b.id LIMIT 3;
-- query
SELECT d.id FROM dirty d JOIN range(10) b ON d.id % 10 = b.id AND cast(d.s AS bigint) + b.id >= 0 LIMIT 3;
