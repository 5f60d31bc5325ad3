-- Regular expressions. Java matches UTF-16 text with bad bytes replaced, so an empty match can cut an emoji into two question marks.
-- table: lines
SELECT id, CAST(b AS STRING) AS s FROM VALUES (1, X''), (2, binary('10.0.0.7 - ann [10/Oct/2020:13:55:36 +0000] "GET /a/b.html?q=1 HTTP/1.1" 200 2326')),
  (3, binary('a1,b22,,C333,')), (4, binary('é😀 naïve_x\r\nend\n')), (5, X'61FF31C362'), (6, NULL) AS t(id, b);
-- query
SELECT id, s RLIKE '^\\d+(\\.\\d+){3} ', regexp(s, '(?i)c\\d{3}'), regexp_like(s, '(?m)^end$'), regexp_instr(s, '\\bn|\\d'), hex(regexp_substr(s, '[^ ,]{2,}')),
  regexp_extract(s, '^(\\S+) \\S+ (\\S+) \\[([^\\]]+)\\] "(\\w+) (.*?) HTTP/[\\d.]+" (\\d{3}) (\\d+|-)$', 5), regexp_extract(s, '(a)|(1)', 2), regexp_extract(s, '(?<=\\[)\\d+(?!\\d)', 0),
  hex(regexp_replace(s, '', '-')), hex(regexp_replace(s, 'x*', '')), hex(regexp_replace(s, '(?<letter>\\p{L})(\\d+)', '$2${letter}\\$\\\\$10é')), hex(regexp_replace(s, '^.', '#', 3)),
  hex(regexp_replace(s, 'z', '', 5)), regexp_extract(s, 'nowhere', 4) FROM lines;
-- query
SELECT id, regexp_count(s, '\\d'), regexp_extract_all(s, '([a-z])(\\d)?', 2), regexp_extract_all(s, 'nowhere', 4), split(s, ','), split(s, '\\s+|(?=\\d)', id - 2), split(s, 'x*'),
  hex(concat_ws('|', split(s, '', id % 3))), split_part(s, ',', 2), split_part(s, '.', -1), hex(split_part(s, left(',,', id % 3), 1)), str_to_map(s, ',+', '\\d') FROM lines;
-- query: error DUPLICATED_MAP_KEY
SELECT str_to_map(s) FROM lines;
-- query: error INVALID_INDEX_OF_ZERO
SELECT split_part(s, ',', id - 3) FROM lines;
-- query: error INVALID_PARAMETER_VALUE.REGEX_GROUP_INDEX
SELECT regexp_extract(s, 'b22') FROM lines;
-- query
-- fallback: the escape \1
SELECT s RLIKE '(\\d)\\1' FROM lines;
-- query
-- fallback: a repeated group that can be empty
SELECT regexp_extract(s, '(a*)*') FROM lines;
-- query
-- fallback: must be a constant
SELECT 'a1' RLIKE left(s, 1) FROM lines;
-- query: error INVALID_REGEXP_REPLACE
-- fallback: malformed
SELECT regexp_replace(s, 'a', '$1') FROM lines;
