-- A seeded function gives Spark's values, and moves on only in the rows that reach it.
-- table: items
SELECT id, CAST(nullif(id % 7, 3) AS INT) AS k FROM range(0, 3000, 1, 3);
-- query
SELECT id, rand(7), random(7) * 2 + 1, randn(3), round(rand(1) / 4, 2), monotonically_increasing_id(), spark_partition_id() FROM items;
-- query
SELECT id, IF(k > 2, rand(1), -randn(2)), k + rand(3), CASE WHEN rand(4) < 0.3 THEN 'a' WHEN rand(5) < 0.5 THEN 'b' END, coalesce(k, monotonically_increasing_id()) FROM items;
-- query
SELECT id FROM range(0, 5000, 1, 3) WHERE id % 3 > 0 AND rand(7) < 0.6 AND id % 5 > 0 AND (id < 900 OR rand(8) < 0.5);
-- query
SELECT id, rand(9) FROM items WHERE k > 1 AND rand(7) < 0.25;
-- query
SELECT id FROM items WHERE id < 9 AND rand(1) < 2 OR transform(array(id), x -> k)[0] > 4 AND rand(2) < 0.5;
-- query
SELECT id, rand(NULL), rand(-5L), rand(9223372036854775807L), IF(k > 9, rand(1), 2) FROM items;
-- query
SELECT count(DISTINCT u), min(length(u)), max(r) < 1 FROM (SELECT uuid() AS u, rand() AS r FROM items);
-- query
SELECT id, k FROM (SELECT id, k, 10 / (id - 1) AS q FROM items) TABLESAMPLE (10 PERCENT) REPEATABLE (1) WHERE q <> 0;
-- query
SELECT id, input_file_name() FROM items WHERE k > 1;
-- query
SELECT * FROM items WHERE input_file_name() LIKE '%part-00001%';
-- query
SELECT id FROM items WHERE rand(7) < 0.25 AND k > 2;
