-- A fold takes memory for a few steps. All steps of the first query together are 2.9 GB.
-- query
SELECT length(aggregate(sequence(1, 30000 + id), '', (a, x) -> concat(a, cast(x AS string), ','))) FROM range(1);
-- query
SELECT size(aggregate(sequence(1, 8000 + id), cast(array() AS array<bigint>), (a, x) -> concat(a, array(x)))) FROM range(1);
-- table: counts
SELECT id, CAST(nullif(id * id, 9) AS INT) AS n FROM range(0, 12, 1, 1);
-- query
SELECT id, aggregate(sequence(1, n), 'start', (a, x) -> CASE x % 5 WHEN 0 THEN a WHEN 1 THEN substr(a, 2) WHEN 2 THEN IF(x = 17, NULL, 'k') ELSE concat_ws('-', a, x, a) END, a -> concat(a, '!')) FROM counts;
-- query
SELECT id, transform(sequence(0, n % 7), i -> aggregate(sequence(0, i), '', (a, x) -> a || aggregate(sequence(0, x), '<', (b, y) -> b || y) || '>')) FROM counts;
-- query
SELECT id, aggregate(sequence(0, n), named_struct('s', '', 'n', 0), (a, x) -> named_struct('s', right(a.s || x, 9), 'n', a.n + length(a.s))), aggregate(sequence(0, n), 0, (a, x) -> a + length(repeat('ab', x))) FROM counts;
-- query
SELECT id, aggregate(sequence(0, n % 9), '', (a, i) -> a || coalesce(string(try_cast(array(aggregate(sequence(0, i), '1', (b, y) -> b || y * 7)) AS array<int>)), '?')) FROM counts;
