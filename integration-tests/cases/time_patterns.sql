-- Printing and parsing by patterns, in a zone with gaps, overlaps and offsets that have seconds.
-- conf: spark.sql.session.timeZone=America/St_Johns
-- conf: spark.sql.ansi.enabled=false
-- table: instants
SELECT CAST(s AS TIMESTAMP) AS t FROM VALUES ('2021-03-14 03:30:00.5'), ('2021-11-07 01:30:00-03:30'), ('1883-11-18 12:00:00.000001'), ('2024-12-31 00:07:09.123456'),
  ('-0001-1-1'), ('0000-2-29 23:59:59'), ('+294247-01-10 04:00:54.775807Z'), ('-290308-12-21 19:59:05.224192Z'), ('1969-12-31 23:59:59.9Z'), (NULL) AS v(s);
-- table: texts
SELECT * FROM VALUES ('10/Oct/2000:13:55:36 -0700'), ('10/OCT/2000:13:55:36 +1801'), ('10/ſep/2000:13:55:36 +0000'), ('31/Apr/2000:13:55:36 +0100'), ('2021-03-14 02:30:00'),
  ('2021-11-07 01:30:00'), ('2021-11-07t01:30:00.1z'), ('2021-11-07T01:30:00.1234+05:30'), ('2021-11-07T01:30:00+24:00'), ('2021-11-07'), (' 2021-11-07'), ('2021-1-7'), ('+12021-01-07'),
  ('12021-01-07'), ('-0001-01-07'), ('-0000-01-07'), ('20210229'), ('20200229'), ('20200229235960'), ('20200229235959'), ('2020366'), ('12:05 am'), ('12:05 PM'), ('0:05 PM'), ('24:00'),
  ('September 3, 68'), ('2021年3月4日'), (''), (NULL) AS v(s);
-- query
SELECT date_format(t, 'yyyy-MM-dd HH:mm:ss.SSSSSSSSS'), date_format(t, 'y yy yyy yyyyyy D DDD Q QQQ'), date_format(t, 'E EEEE MMM MMMM L d'), date_format(t, 'h K k a S'),
  date_format(t, 'X XX XXX XXXX XXXXX x xxx Z ZZZZZ VV'), to_char(t, "'o''clock' ''[é]"), to_varchar(CAST(t AS DATE), 'dd/MMM/yyyy:HH:mm:ss Z'), date_format(t, '')
FROM instants WHERE t IS NULL OR year(t) > -290000;
-- query
SELECT from_unixtime(unix_seconds(t)), from_unixtime(unix_micros(t), 'yyyyMMdd'), unix_timestamp(t), to_unix_timestamp(CAST(t AS TIMESTAMP_NTZ), 'y'), to_timestamp(t, 'y'), unix_timestamp(to_date(t))
FROM instants WHERE t IS NULL OR abs(year(t)) < 290000;
-- query
SELECT s, to_timestamp(s, 'dd/MMM/yyyy:HH:mm:ss Z'), unix_timestamp(s), to_timestamp_ntz(s, 'yyyy-MM-dd HH:mm:ss'), try_to_timestamp(s, "yyyy-MM-dd['T'HH:mm:ss[.SSS][XXX]]"),
  to_timestamp_ltz(s, "yyyy-MM-dd'T'HH:mm:ss.SSSSSSXXX"), to_date(s, 'yyyy-MM-dd'), try_to_date(s, 'y-M-d'), to_date(s, 'yyyyMMdd'), to_unix_timestamp(s, 'yyyyMMddHHmmss'),
  to_date(s, 'yyyyDDD'), to_timestamp(s, 'h:mm a'), to_timestamp(s, 'k:mm[ a]'), to_date(s, 'MMMM d, yy'), to_date(s, 'y年M月d日'), to_date(s, '[yyyy-MM-dd][yyyyMMdd]')
FROM texts;
-- An overflow is an error even without ANSI.
-- query: error java.lang.ArithmeticException
SELECT try_to_timestamp(concat('+30', s), 'yyyy-MM-dd') FROM texts WHERE s = '2021-11-07';
