-- The parts of URLs. An authority that names no server has no host, and a key is a regular expression.
-- conf: spark.sql.ansi.enabled=true
-- table: links
SELECT * FROM VALUES (1, 'https://ann@example.org:8080/a%20b?id=7&q=é#top'), (2, 'http://under_score/'), (3, 'mailto:a@example.org'), (4, '//'), (5, 'a b'), (6, NULL),
  (7, 'http://[::99999999999.1.1.1]') AS t(id, u);
-- query
SELECT id, try_parse_url(u, 'HOST'), try_parse_url(u, 'QUERY', 'i.'), try_parse_url(u, 'host'), parse_url(u, 'PATH', 'id'), IF(id < 4, parse_url(u, 'FILE'), '') FROM links WHERE id < 7;
-- query: error INVALID_URL
SELECT parse_url(u, 'HOST') FROM links;
-- Spark calls a method for this as it does for parse_url.
-- query
-- fallback: XPathIntEvaluator
SELECT xpath_int(concat('<a>', id, '</a>'), 'a') FROM links;
