-- Digests, encodings and the rarer string functions, on edge values and invalid UTF-8.
-- conf: spark.sql.ansi.enabled=true
-- table: words
SELECT id, b, CAST(b AS STRING) AS s FROM VALUES (1, X''), (2, binary('Robert')), (3, binary('it\'s 1 É😀')), (4, binary('QUI=')), (5, binary(' -7fz')), (6, X'61FFEDA080'),
  (7, binary('79927398713')), (8, binary('a+b%2Fc%c3')), (9, NULL) AS t(id, b);
-- table: counts
SELECT * FROM VALUES (-2147483648), (-2), (0), (1), (2), (16), (256), (2147483647), (NULL) AS t(n);
-- table: units
SELECT * FROM VALUES (X''), (X'00E9'), (X'FEFFD83DDE00'), (X'FFFE4100'), (X'0041FFFE'), (NULL) AS t(b);
-- query
SELECT id, md5(b), sha(b), sha1(s), crc32(b), base64(b), unbase64(IF(id IN (3, 6), '?', s)), unhex(s), to_binary(s, 'utf-8'), try_to_binary(s), try_to_binary(s, 'base64'), url_encode(s), try_url_decode(s),
  hex(soundex(s)), luhn_check(s), hex(mask(s)), hex(mask(s, 'Q', NULL, '😀', '-')), hex(quote(s)), is_valid_utf8(s), hex(make_valid_utf8(s)), try_validate_utf8(s),
  encode(s, 'utf-8'), encode(s, 'UTF-16'), encode(s, 'UTF-16BE'), encode(s, 'UTF-16LE'), decode(b, 'ISO-8859-1'), find_in_set(s, 'a,Robert,,QUI='), levenshtein(s, 'Rupert'),
  hex(substr(s, 2)), ucase(lcase(s)), len(s), char_length(s), character_length(s), char(id + 64) FROM words;
-- query
SELECT id, n, sha2(b, n), levenshtein(s, 'Rupert', n), hex(overlay(s PLACING 'é_' FROM n)), hex(overlay(s, 'x', 2, n)), overlay(b, X'00', n, 2),
  lpad(b, n % 20, X'0102'), rpad(b, n % 20), rpad(b, n % 20, X''), hex(elt(n & 1 | 2, 'a', s, NULL)) FROM words CROSS JOIN counts;
-- query
SELECT hex(decode(b, 'UTF-16')), hex(decode(b, 'UTF-16BE')), hex(decode(b, 'UTF-16LE')), encode(decode(b, 'ISO-8859-1'), 'ISO-8859-1') FROM units;
-- query
SELECT decode(encode(s, 'US-ASCII'), 'US-ASCII'), decode(b, 'UTF-8'), validate_utf8(s), url_decode(s) FROM words WHERE id NOT IN (3, 6);
-- query: error MALFORMED_CHARACTER_CODING
SELECT encode(s, 'ISO-8859-1') FROM words;
-- query: error MALFORMED_CHARACTER_CODING
SELECT decode(substr(b, 1, 4), 'UTF-16') FROM units;
-- query: error INVALID_UTF8_STRING
SELECT validate_utf8(s) FROM words;
-- query: error CONVERSION_INVALID_INPUT
SELECT to_binary(s, 'hex') FROM words;
-- query: error java.lang.IllegalArgumentException
SELECT unbase64(left(s, 5)) FROM words;
-- query: error CANNOT_DECODE_URL
SELECT url_decode(s || '%1') FROM words;
-- query: error INVALID_ARRAY_INDEX
SELECT elt(id, s, 'b') FROM words;
