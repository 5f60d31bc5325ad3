-- Spark evaluates what the kernels lack, on just the rows that reach it. The pattern '%q' raises.
-- table: patterns
SELECT id, CASE id % 4 WHEN 0 THEN '%q' WHEN 1 THEN NULL ELSE concat('%', id % 30 + 1, 'd') END AS p FROM range(0, 3000, 1, 1);
-- query
-- fallback: format_string
SELECT id, IF(p = '%q', 'skipped', upper(format_string(p, id))), coalesce(nullif(p, '%5d'), format_string('%x', id)) FROM patterns;
-- query
-- fallback: format_string
SELECT length(format_string(p, id)), count(*) FROM patterns WHERE p <> '%q' AND format_string(p, id) LIKE '%7' GROUP BY 1;
-- query: error java.util.UnknownFormatConversionException
-- fallback: format_string
SELECT IF(id > 2000, format_string(p, id), '') FROM patterns;
