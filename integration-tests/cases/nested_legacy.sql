-- Without ANSI mode an index outside an array gives null, null has the size -1, and casts of elements wrap around or give null.
-- conf: spark.sql.ansi.enabled=false
-- conf: spark.sql.legacy.negativeIndexInArrayInsert=true
-- conf: spark.sql.legacy.followThreeValuedLogicInArrayExists=false
-- table: items
SELECT * FROM VALUES (1, 2, '7'), (2, -1, 'x'), (3, NULL, NULL), (4, -7, '300') AS t(id, n, s);
-- query
SELECT id, sequence(0, id)[n], sequence(0, id)[4294967296 + id], element_at(sequence(1, id), n), size(sequence(1, n)), array_insert(sequence(1, id), n, 0),
  exists(array(id, n), x -> x > 3), CAST(array(s) AS ARRAY<INT>), CAST(struct(id * 100, s) AS STRUCT<a: TINYINT, b: DATE>), CAST(array(id * 1e-9BD, NULL) AS STRING) FROM items;
