-- String functions on every pairing of edge values. Invalid UTF-8 is kept, counted or replaced as each function does in Spark, so results are compared as hex.
-- table: words
SELECT id, CAST(b AS STRING) AS s FROM VALUES (1, X''), (2, X'20'), (3, CAST('  a b  ' AS BINARY)), (4, CAST('aaa' AS BINARY)), (5, CAST('a.b..c' AS BINARY)),
  (6, CAST('ß😀本a' AS BINARY)), (7, CAST('ΑΣ ΑΣ.Α Σ ǆǆ ﬁİ' AS BINARY)), (8, X'6100620A'), (9, X'80C361FF'), (10, X'EDA08061'), (11, X'F09F6161E69CAC'), (12, NULL) AS t(id, b);
-- table: parts
SELECT pid, CAST(b AS STRING) AS p FROM VALUES (1, X''), (2, X'61'), (3, X'6161'), (4, X'2E'), (5, X'6120'), (6, CAST('😀ß' AS BINARY)), (7, X'9F'), (8, X'00EFBFBD'), (9, NULL) AS t(pid, b);
-- table: counts
SELECT * FROM VALUES (-2), (-1), (0), (1), (2), (4), (9), (NULL) AS t(n);
-- query
SELECT id, length(s), octet_length(s), bit_length(s), length(CAST(s AS BINARY)), ascii(s), hex(reverse(s)), hex(upper(s)), hex(lower(s)), hex(initcap(s)),
  hex(trim(s)), hex(ltrim(s)), hex(rtrim(s)) FROM words;
-- query
SELECT id, pid, startswith(s, p), endswith(s, p), contains(s, p), contains(CAST(s AS BINARY), CAST(p AS BINARY)), endswith(CAST(s AS BINARY), CAST(p AS BINARY)), instr(s, p),
  hex(btrim(s, p)), hex(trim(LEADING p FROM s)), hex(trim(TRAILING p FROM s)), hex(replace(s, p)), hex(replace(s, p, '<本>')), hex(translate(s, p, 'é')), hex(translate(s, 'ab😀', p)),
  hex(s || p || s), hex(concat(CAST(s AS BINARY), CAST(p AS BINARY))), hex(concat_ws(p, s, NULL, 'x', s)), hex(concat_ws('-', s, array(p, s))), concat_ws(p) FROM words CROSS JOIN parts;
-- query
SELECT id, pid, n, locate(p, s, n), hex(substring_index(s, p, n)), hex(lpad(s, n, p)), hex(rpad(s, n, p)), hex(repeat(s, n)), hex(left(s, n)), hex(right(s, n)), space(n)
FROM words CROSS JOIN parts CROSS JOIN counts;
-- query
SELECT n, hex(chr(n * 64)), hex(chr(n + 255L)), hex(n), hex(n * 1000000007L) FROM counts;
-- Far more text than the input suggests.
-- query
SELECT id, octet_length(repeat(s, 300000)), xxhash64(lpad(s, 500000, 'é')) FROM words;
-- An argument after a null is not evaluated, and so cannot raise.
-- query
SELECT concat(s, 1 % (id - 12)), instr(s, 2 % (id - 12)), lpad(s, 3 % (id - 12)), btrim(s, 4 % (id - 12)), locate(5 % (id - 12), 'a', length(s)) FROM words WHERE id IN (4, 12);
-- query: error REMAINDER_BY_ZERO
SELECT concat_ws(s, 'a', CAST(1 % (id - 12) AS STRING)) FROM words;
