-- table: events
SELECT id, id % 3 AS k,
  CASE WHEN id % 7 = 0 THEN NULL WHEN id % 11 = 0 THEN 'null'
    ELSE concat('{"n": ', id * 37, ', "tags": ["t', id % 4, '", 2.50], "o": {"on": true, "no": null}}') END AS j
FROM range(200);

-- query
SELECT id, variant_get(parse_json(j), '$.n', 'int'), try_variant_get(parse_json(j), '$.n', 'tinyint'),
  is_variant_null(parse_json(j)), is_variant_null(variant_get(try_parse_json(j), '$.o.no')),
  parse_json(j):tags::array<string>, parse_json(j):o::string, to_json(parse_json(j))
FROM events;

-- query
SELECT k, max_by(v, id):n::bigint, sum(v:n::int), size(collect_list(v))
FROM (SELECT /*+ REPARTITION(3) */ id, k, parse_json(j) AS v FROM events) GROUP BY k;

-- query
SELECT a.id, b.v:tags[0]::string, lag(b.v) OVER (ORDER BY a.id):n::int
FROM events a JOIN (SELECT id, parse_json(j) AS v FROM events) b ON a.id = b.id + 1;

-- query: error INVALID_VARIANT_CAST
SELECT variant_get(parse_json(j), '$.n', 'tinyint') FROM events;

-- query: error MALFORMED_RECORD_IN_PARSING
SELECT parse_json(concat('[', j)) FROM events;
