-- The functions of arrays and maps, on empty and null ones, null elements and repeated elements.
-- table: lists
SELECT * FROM VALUES (1, array(3, 1, 3, NULL), array(1, 2), 3, map('a', 1, 'b', NULL)), (2, array(), array(NULL), 0, map()),
  (3, NULL, array(5), 1, NULL), (4, array(2, 5), NULL, NULL, map('é', 7)) AS t(id, a, b, x, m);
-- query
SELECT id, array_append(a, x), array_prepend(a, x), array_compact(a), array_contains(a, x), array_distinct(a), array_max(a), array_min(a),
  array_position(a, x), array_remove(a, x), array_sort(a), array_except(a, b), array_intersect(a, b), array_union(a, b), arrays_overlap(a, b),
  arrays_zip(a, b), flatten(array(a, b)), get(a, x) FROM lists;
-- query
SELECT id, aggregate(a, 0, (total, e) -> total + nvl(e, x)), filter(a, e -> e <> x), forall(a, e -> e > 1), zip_with(a, b, (l, r) -> nvl(l, r)),
  map_concat(m, map('z', x)), map_contains_key(m, 'b'), map_entries(m), map_from_entries(array(struct(id, x))), map_keys(m), map_values(m),
  transform_keys(m, (k, v) -> upper(k)), transform_values(m, (k, v) -> v + x) FROM lists;
-- query: error DUPLICATED_MAP_KEY
SELECT map_concat(m, map('a', x)) FROM lists;
