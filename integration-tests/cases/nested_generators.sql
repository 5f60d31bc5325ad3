-- Generators give a row for each element, and their outer forms one row of nulls for a null or empty value. Time windows group by a struct.
-- table: items
SELECT * FROM VALUES (1, 2, 'a', TIMESTAMP'2024-01-01 00:07:00'), (2, 0, 'b', TIMESTAMP'2024-01-01 00:09:00'), (3, NULL, NULL, NULL), (4, 3, 'd', TIMESTAMP'2024-01-01 00:12:00') AS t(id, n, s, at);
-- query: ordered
SELECT id, p, e, q, k, v FROM items LATERAL VIEW posexplode(array_repeat(s, n)) AS p, e LATERAL VIEW posexplode_outer(map_filter(map('x', p, 'y', NULL), (k, v) -> id > 1)) AS q, k, v ORDER BY ALL;
-- query
SELECT id, explode_outer(array_repeat(array(s), n)), inline_outer(array_repeat(IF(id = 4, NULL, struct(s, n)), n)), inline(array(struct(id, s), NULL)) FROM items;
-- query
SELECT id, stack(3, id, s, n, NULL, id * 2), explode(map(id, at)) FROM items;
-- query
SELECT count(*), sum(e), count(DISTINCT e) FROM items LATERAL VIEW explode(sequence(1, n * 20000)) AS e;
-- query
SELECT window, count(*) FROM items GROUP BY window(at, '10 minutes', '5 minutes');
-- query
SELECT m, count(*) FROM (SELECT IF(id > 2, map('a', 1, 'b', id % 2), map('b', id % 2, 'a', 1)) AS m FROM items) GROUP BY m;
