-- Lists keep the order of their rows, sets keep every NaN, and percentiles interpolate as Spark does.
-- table: items
SELECT /*+ COALESCE(1) */ * FROM VALUES (1, 'a', 7, 'pear', 2.5D, 1.25BD, 2), (2, 'a', NULL, 'fig', double('NaN'), NULL, 1), (3, 'a', 7, NULL, double('NaN'), 99999999999999999999.99BD, 0),
  (4, 'a', -1, 'pear', -0.5D, -3BD, NULL), (5, 'a', 30, '', double('-Infinity'), 1.25BD, 5), (6, 'none', NULL, NULL, NULL, NULL, -1),
  (7, NULL, 4, 'a rather longer word', 1.0D, 0BD, 1), (8, NULL, 5, 'é', 1.0D, 7BD, 3) AS t(id, g, n, s, f, d, times);
-- query
SELECT g, collect_list(n), array_agg(s), collect_list(f), collect_list(d) FILTER (WHERE id > 1), collect_list(struct(n, s)), collect_list(array(s, g)),
  sort_array(collect_set(n)), sort_array(collect_set(s)), sort_array(collect_set(f)), size(collect_set(struct(n > 0, g))), count(*) FROM items GROUP BY g;
-- query
SELECT g, sort_array(collect_list(DISTINCT n)), median(DISTINCT n), sort_array(collect_set(s)), percentile(f, 0.3) FROM items GROUP BY g;
-- query
SELECT g, median(n), percentile(f, 0.1), percentile(d, array(0, 0.37, 1)), percentile(n, 0.6, times), percentile_cont(0.2) WITHIN GROUP (ORDER BY n DESC),
  percentile_disc(0.5) WITHIN GROUP (ORDER BY d), percentile_disc(0) WITHIN GROUP (ORDER BY f DESC), mode(s, true), mode() WITHIN GROUP (ORDER BY n), mode() WITHIN GROUP (ORDER BY d DESC) FROM items GROUP BY g;
-- query
SELECT g, listagg(s), string_agg(s, ', ') WITHIN GROUP (ORDER BY s DESC), listagg(s, NULL),
  listagg(s, '-') WITHIN GROUP (ORDER BY n DESC), listagg(s, '-') WITHIN GROUP (ORDER BY d NULLS LAST, f) FROM items GROUP BY g;
-- query
-- fallback: mode without an order
SELECT mode(n) FROM items;
-- query
SELECT collect_list(s), collect_set(n), median(d), percentile(n, array(0.5)), mode(s, true), listagg(s) FROM items WHERE id * 2 = 1;
-- query: error NEGATIVE_VALUES_IN_FREQUENCY_EXPRESSION
SELECT percentile(id, 0.5, times) FROM items;
-- query
SELECT /*+ COALESCE(1) */ CAST(percentile(z, 0.4) AS STRING), CAST(percentile_disc(0) WITHIN GROUP (ORDER BY float(z) DESC) AS STRING)
FROM (SELECT CASE id WHEN 1 THEN 0D WHEN 2 THEN -0D WHEN 3 THEN -1D END AS z FROM items);
