-- Without ANSI mode, elt gives null. Base64 may come without line breaks.
-- conf: spark.sql.ansi.enabled=false
-- conf: spark.sql.chunkBase64String.enabled=false
-- table: numbers
SELECT * FROM VALUES (0, 'long enough'), (1, 'a'), (2, ''), (3, 'for two lines'), (-1, '-'), (NULL, NULL) AS t(n, s);
-- query
SELECT n, elt(n, s, 'b'), elt(n, binary(s)), base64(repeat(s, 9)) FROM numbers;
