-- Casts between strings and times. A string may name any zone, at any distance from the zone's listed transitions.
-- conf: spark.sql.session.timeZone=America/St_Johns
-- table: walls
SELECT * FROM VALUES ('2021-03-14 02:30:00'), ('2021-11-7T1:30:0.5'), ('2400-03-26 01:30:00.'), ('9999-10-31 01:59:59.1234567'), ('1883-11-18 12:00:00'), ('-0001-1-1 0:0:0'),
  ('+294247-01-10 04:00:54.775807'), ('-290308-12-21 19:59:05.224192'), ('2021-01-01 10:00'), ('2021-01-01 10:00:60'), ('2021-01-01 '), ('2021-1'), ('5881580-07-11'), ('5881580-07-12'), (NULL) AS t(wall);
-- table: zones
SELECT * FROM VALUES (''), ('Z'), ('z'), (' UT'), ('+1'), ('-1:2'), (' GMT+0130'), ('UTC-18:00'), ('+18:01'), ('+1:02:03'), ('+1:2:03'), ('+013'), (' EST'), ('PST'), (' Europe/London'),
  ('America/New_York'), (' Australia/Lord_Howe'), (' Etc/GMT+5'), (' europe/london'), (' Mars/Olympus') AS t(zone);
-- table: clocks
SELECT * FROM VALUES ('T7'), (' T7'), ('7:5'), ('+7:05'), ('T07:05:03.25Z'), ('07:05:03 Asia/Tokyo'), ('24:00') AS t(s);
-- table: spans
SELECT INTERVAL '0 00:00:00.000001' DAY TO SECOND * n AS i, CAST(n % 1000 AS INTERVAL YEAR TO MONTH) AS m
FROM VALUES (0L), (-1L), (9500000L), (93784050000L), (9223372036854775807L), (-9223372036854775808L), (NULL) AS t(n);
-- query
SELECT s, unix_micros(try_cast(s AS TIMESTAMP)), CAST(try_cast(s AS TIMESTAMP) AS STRING), CAST(try_cast(s AS TIMESTAMP_NTZ) AS STRING), CAST(try_cast(s AS DATE) AS STRING)
FROM (SELECT concat(wall, zone) AS s FROM walls CROSS JOIN zones);
-- A bare time is on today's date, so only its distance from now is stable.
-- query
SELECT s, abs(unix_seconds(try_cast(s AS TIMESTAMP)) - unix_timestamp()) < 90000, unix_micros(try_cast(s AS TIMESTAMP)) % 60000000, try_cast(s AS TIMESTAMP_NTZ) FROM clocks;
-- query
SELECT CAST(i AS STRING), CAST(CAST(i AS INTERVAL DAY) AS STRING), CAST(CAST(i AS INTERVAL HOUR TO MINUTE) AS STRING), CAST(CAST(i AS INTERVAL MINUTE TO SECOND) AS STRING),
  CAST(CAST(i AS INTERVAL SECOND) AS STRING), CAST(m AS STRING), CAST(CAST(m AS INTERVAL YEAR) AS STRING), CAST(CAST(m AS INTERVAL MONTH) AS STRING)
FROM spans;
-- query: error CAST_INVALID_INPUT
SELECT CAST(concat('2021-01-01 00:00:00', zone) AS TIMESTAMP_NTZ) FROM zones WHERE zone LIKE '%Mars%';
