-- Indexes outside an array, repeated and null keys, and lambdas, with the errors of ANSI mode.
-- conf: spark.sql.ansi.enabled=true
-- table: items
SELECT * FROM VALUES (1, 2, 'a', '7'), (2, 0, 'b', 'x'), (3, NULL, NULL, NULL), (4, -5, 'k', '300') AS t(id, n, s, t);
-- query
SELECT id, sequence(id, 3)[0], element_at(sequence(0, id), -2), sequence(n, id), sequence(id, 9, 4), sequence(id, id, 0), sequence(CAST(id AS TINYINT), -127Y, -100Y),
  CAST(sequence(DATE'2024-02-27', date_add(DATE'2024-02-27', n)) AS STRING), CAST(sequence(DATE'2024-02-27', date_add(DATE'2024-03-09', id), INTERVAL 7 DAYS) AS STRING),
  CAST(sequence(timestamp_seconds(id), timestamp_seconds(9000), INTERVAL 50 MINUTES) AS STRING), array_join(array(s, t, 'z'), '-'), array_join(array(s, t), s, '?'), concat_ws('/', IF(n > 0, array(s, NULL, t), NULL), s, array_repeat(t, 2)),
  try_cast(array(t, s) AS ARRAY<TINYINT>), CAST(map(id, struct(n, array(n))) AS MAP<STRING, STRUCT<a: DOUBLE, b: ARRAY<DECIMAL(20, 2)>>>),
  map_zip_with(map(id, s, 9, t), map(9, n, 8, n), (k, l, r) -> concat(k, l, r)), element_at(map(id, s), n), cardinality(IF(n > 0, map(id, s), NULL)), array_size(array_repeat(NULL, n)),
  exists(array(id, n), x -> 4 / x > 1), reduce(sequence(1, id), '', (all, x) -> concat(all, x), all -> upper(concat(all, s))), IF(n > 0, struct(), NULL),
  array(id, n) IN (array(1, 2), array(3, NULL)), struct(n * 0D) IN (struct(0D), struct(1D)) FROM items WHERE id <> 2;
-- query: error INVALID_ARRAY_INDEX
SELECT sequence(0, id)[n] FROM items;
-- query: error INVALID_ARRAY_INDEX_IN_ELEMENT_AT
SELECT element_at(sequence(1, id), n) FROM items WHERE n <> 0;
-- query: error INVALID_INDEX_OF_ZERO
SELECT try_element_at(sequence(0, id), n) FROM items;
-- query: error INVALID_PARAMETER_VALUE.LENGTH
SELECT slice(sequence(0, id), 1, n) FROM items;
-- query: error DUPLICATED_MAP_KEY
SELECT map(coalesce(s, ''), 1, 'k', 2) FROM items;
-- query: error NULL_MAP_KEY
SELECT map_from_arrays(array(s), array(n)) FROM items;
-- query: error COLLECTION_SIZE_LIMIT_EXCEEDED.PARAMETER
SELECT sequence(0L, id * 3000000000) FROM items WHERE id = 1;
-- query: error DIVIDE_BY_ZERO
SELECT transform(array(id, n), x -> 4 / x) FROM items;
-- query: error CAST_INVALID_INPUT
SELECT CAST(array(t) AS ARRAY<INT>) FROM items;
-- query
SELECT sort_array(array(0D, IF(id < 2, -0.0D, 0D), -0.0D, 0D)), transform(array(1), x -> sort_array(array(0D, IF(id < 2, -0.0D, 0D)))),
  CAST(array(map(z, 1), map_filter(map(z, 1), (k, v) -> true), map_concat(map(z, 1), map(5D, 1))) AS STRING), CAST(transform(array(1), x -> map(z, x)) AS STRING),
  try_cast(struct(t, map(id, t)) AS STRUCT<a: TINYINT, b: MAP<STRING, TINYINT>>), CAST(array_distinct(array_repeat(NULL, id)) AS STRING), array_sort(array(z, -1)),
  array(z) IN (array(0D), array(1D), array(2D), array(3D), array(4D), array(5D), array(6D), array(7D), array(8D), array(9D), array(10D)) FROM (SELECT *, (id - 2) * 0D AS z FROM items);
-- query
-- fallback: keys
SELECT CAST(try_cast(map(id * 100, t) AS MAP<TINYINT, STRING>) AS STRING) FROM items;
-- query
-- fallback: comparator
SELECT array_sort(array(id, 3), (a, b) -> b - a) FROM items;
-- query
-- fallback: collate
SELECT array_distinct(array(s COLLATE UTF8_LCASE, 'A')) FROM items;
-- query
-- fallback: nested more than 16 deep
SELECT array(array(array(array(array(array(array(array(array(array(array(array(array(array(array(array(array(id))))))))))))))))) FROM items;
