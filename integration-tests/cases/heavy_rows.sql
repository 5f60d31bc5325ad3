-- Huge arrays and texts among small ones give what they do in Spark, errors included.
-- table: lists
SELECT id, CASE WHEN id % 9 <> 4 THEN transform(sequence(1, IF(id % 7 = 2, 20000, id)), i -> IF(i % 13 = 0, NULL, hash(i, id) % 900)) END AS a FROM range(0, 24, 1, 2);
-- query
SELECT id, hash(sort_array(a)), hash(sort_array(a, false)), hash(array_sort(transform(a, x -> string(x)))), array_distinct(a), hash(array_except(a, array(1, 2))), hash(reverse(a)) FROM lists;
-- query
SELECT id, array_distinct(array_sort(a)), array_sort(array_distinct(transform(a, x -> string(x)))), sort_array(array_distinct(a), false), array_distinct(sort_array(a)), array_distinct(array_sort(array(NULL, id, NULL))), sort_array(array_distinct(array(NULL))) FROM lists;
-- query
SELECT id, hash(sort_array(transform(a, (x, i) -> struct(x % 5, i / 7)))), hash(flatten(array(a, slice(a, 2, 9000)))), md5(concat_ws('; ', transform(a, x -> string(x)))), length(array_join(transform(a, x -> string(x)), IF(id = 9, NULL, ''), '?')) FROM lists;
-- query
SELECT id, hash(IF(id > 8, filter(a, x -> x > id), zip_with(a, a, (x, y) -> x * y))), size(a) > 9 AND array_distinct(a)[8] > 0, coalesce(IF(id = 2, array(1), NULL), array_distinct(a))[0], exists(a, x -> x = 899), array_max(a) FROM lists;
-- query
SELECT id, CAST(slice(sort_array(transform(sequence(1, 20000 + id), i -> IF(i % 2 = 0, -0.0D, 0.0D))), 9999, 9) AS STRING) FROM lists;
-- query
SELECT id FROM lists WHERE forall(a, x -> x IS NULL OR x < 899);
-- query: error DIVIDE_BY_ZERO
SELECT transform(a, (x, i) -> x / (19000 - i)) FROM lists;
-- query
SELECT id, md5(regexp_replace(d, '[0-9]+', '#')), size(split(d, ' ')), upper(d) LIKE '%SIT 1%' FROM (SELECT id, repeat(concat('sit ', id), IF(id % 5 = 1, 200000, id)) AS d FROM lists);
-- query
SELECT id, hash(from_json(to_json(a), 'array<int>')), hash(from_json(to_json(a), 'array<tinyint>')) FROM lists;
