-- Time windows start at multiples of their slide since 1970, also before it, and drop rows without a time. Sessions that touch are one.
-- conf: spark.sql.session.timeZone=Asia/Kolkata
-- table: hits
SELECT id, id % 3 AS k, IF(id % 17 = 5, NULL, timestamp_seconds(id * id * 7 % 5400 - 1800 + id % 2 / 4)) AS t FROM range(90);
-- query
SELECT window(t, '10 minutes') AS w, k, count(*) AS n, sum(id) AS total FROM hits GROUP BY 1, 2;
-- query
SELECT window.start, window.end, window_time(window), last FROM (SELECT window, max(id) AS last FROM hits GROUP BY window(t, '15 minutes', '4 minutes', '90 seconds'));
-- query
SELECT window, count(*) FROM (SELECT CAST(t AS TIMESTAMP_NTZ) AS t FROM hits) GROUP BY window(t, '1 hour', '30 minutes');
-- query
SELECT k, session_window, count(*), min(t), sort_array(collect_list(id)) FROM hits GROUP BY k, session_window(t, '105 seconds');
-- query
SELECT k, session_window.end, count(DISTINCT id % 4), sum(id) FROM hits GROUP BY k, session_window(t, '3 minutes');
