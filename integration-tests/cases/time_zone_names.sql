-- Spark prints the name of a zone whose offset changes. Not every zone will do here: threads that
-- first ask JDK 17 for the name of America/St_Johns race, and get "NST" or "GMT-03:30".
-- conf: spark.sql.session.timeZone=America/New_York
-- table: instants
SELECT CAST(s AS TIMESTAMP) AS t FROM VALUES ('2021-01-14 03:30:00'), ('2021-07-07 01:30:00'), (NULL) AS v(s);
-- query
-- fallback: name of a zone
SELECT date_format(t, 'HH z') FROM instants;
