-- from_json, json_tuple and to_json. Spark takes the rows that are odd.
-- table: documents
SELECT * FROM VALUES ('{"a": 1, "b": "x\\n\\u00e9", "c": [1, null, 3], "d": {"e": 1.5, "f": {"k": true}}}'), ('{"c": [], "a": null, "z": [{"a": 2}]} trailing'), ('{}'), (NULL), (''), ('[1]'), ('{"a": "1", "b": {"x": [1.0, 1e3]}}'), ('{"a": 1, "a": 2}'), ('{"a": 3, "c": [1, "x"], "b": 7}'), ('{"a": 1'), ('{\'a\': 4, "\\u0062": "\\ud83d\\ude00"}'), ('{"b": "\\udc00\\udc00"}'), ('{"a": 3000000000, "b": -0}'), ('{"b": "a\tb"}'), ('{"d": {"e": NaN}}') AS t(j);
-- query
SELECT j, from_json(j, 'a int, b string, c array<bigint>, d struct<e: double, f: map<string, boolean>>') FROM documents;
-- query
SELECT j, from_json(j, 'a int, _corrupt_record string'), to_json(from_json(j, 'map<string, string>')), from_json(j, 'array<int>') FROM documents;
-- query
SELECT j, transform(array(j, '{"a": 9}'), x -> from_json(x, 'a int').a) FROM documents WHERE from_json(j, 'b string').b IS NULL;
-- query
SELECT j, json_tuple(j, 'b', 'a', 'd', 'a', 'none') FROM documents;
-- query: error MALFORMED_RECORD_IN_PARSING
SELECT from_json(j, 'a int', map('mode', 'FAILFAST')) FROM documents WHERE j = '{"a": 1';
-- table: times
SELECT * FROM VALUES (DATE'2021-03-14', TIMESTAMP'2021-03-14 02:30:00.123456', TIMESTAMP_NTZ'1500-01-01 00:00:00', 0.00000001BD, double('-inf'), X'00ff'), (NULL, NULL, NULL, NULL, NULL, NULL) AS t(d, t, n, m, x, b);
-- query
SELECT to_json(struct(*)), to_json(struct(d, t AS `a"\\b`), map('ignoreNullFields', 'false', 'timeZone', 'Asia/Kathmandu')), to_json(array(map(1, t), NULL), map('timestampFormat', 'dd/MM/yy')) FROM times;
-- query
SELECT from_json(to_json(struct(d, t, n, m, x)), 'd date, t timestamp, n timestamp_ntz, m decimal(9, 8), x float') FROM times;
