-- JSON text. Spark writes what it finds anew, takes the first of equal names that leads somewhere, and gives null for a document that is damaged anywhere.
-- table: events
SELECT * FROM VALUES (1, '{"user": {"id": 7, "name": "Zo\\u00eb \\"Z\\""}, "tags": ["a", "😀"], "price": 1.50e1}'), (2, '{\'user\': null, "user": {"id": -0}} and more'),
  (3, '{"user": {"id": 1}, "tags": [1,]}'), (4, '[{"id": 1}, {"id": [2, [3]]}, {}, null]'), (5, '{"tags": [], "tags": [["x"]]}'), (6, ''), (7, NULL) AS t(id, j);
-- query
SELECT id, get_json_object(j, '$'), get_json_object(j, '$.user.id'), get_json_object(j, '$[\'user\'].name'), get_json_object(j, '$.price'), get_json_object(j, '$.tags'),
  get_json_object(j, '$.tags[1]'), get_json_object(j, '$.tags[*]'), get_json_object(j, '$.tags[*][*]'), get_json_object(j, '$[*].id'), get_json_object(j, '$[3]'),
  get_json_object(j, '$.*'), get_json_object(j, 'user'), json_array_length(j), json_object_keys(j) FROM events;
-- query
-- fallback: must be a constant
SELECT get_json_object(j, concat('$[', id, ']')) FROM events;
-- query: error java.lang.NumberFormatException
-- fallback: too large
SELECT get_json_object(j, '$[99999999999999999999]') FROM events;
