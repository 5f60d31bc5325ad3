-- IGNORE NULLS counts only rows with a value, and a frame's list is its part of the partition's.
-- table: readings
SELECT * FROM VALUES (1, 'a', NULL, NULL), (2, 'a', 5, 'x'), (3, 'a', NULL, 'y'), (4, 'a', NULL, NULL), (5, 'a', 2, 'x'), (6, 'a', 9, 'z'), (7, 'a', 2, NULL),
  (8, 'b', NULL, NULL), (9, 'b', NULL, NULL), (10, NULL, 1, '') AS t(id, p, n, s);
-- query
SELECT id, lag(n) IGNORE NULLS OVER w, lag(s, 2, 'none') IGNORE NULLS OVER w, lead(n, 2, -id) IGNORE NULLS OVER w, lead(s, -1) IGNORE NULLS OVER w, lead(n, 0, 3) IGNORE NULLS OVER w, lag(n, 50, id) IGNORE NULLS OVER w,
  nth_value(n, 2) OVER w, nth_value(n, 2) IGNORE NULLS OVER w, nth_value(s, 2) IGNORE NULLS OVER near, nth_value(s, 3) OVER near, nth_value(s, 3) IGNORE NULLS OVER whole, first(n) IGNORE NULLS OVER near, last(s) IGNORE NULLS OVER w,
  max_by(id, n) OVER w, min_by(s, n) OVER near, bit_xor(n) OVER near, covar_pop(n, id) OVER w, skewness(id * id) OVER near, median(n) OVER (PARTITION BY p), mode(s, true) OVER (PARTITION BY p), approx_count_distinct(s) OVER whole
FROM readings WINDOW w AS (PARTITION BY p ORDER BY id), near AS (PARTITION BY p ORDER BY id ROWS BETWEEN 2 PRECEDING AND 1 FOLLOWING), whole AS (PARTITION BY p ORDER BY id ROWS BETWEEN UNBOUNDED PRECEDING AND UNBOUNDED FOLLOWING);
-- query
SELECT id, collect_list(s) OVER w, collect_list(n) OVER later, sort_array(collect_set(s) OVER later), sort_array(collect_set(n) OVER (PARTITION BY p))
FROM readings WINDOW w AS (PARTITION BY p ORDER BY id), later AS (PARTITION BY p ORDER BY id ROWS BETWEEN 2 FOLLOWING AND 3 FOLLOWING);
-- query
-- fallback: no frame but the whole partition
SELECT id, percentile(n, 0.5) OVER (ORDER BY id) FROM readings;
