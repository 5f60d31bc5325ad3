-- Jackson refuses a number of 1,001 digits. None lies across two fills of its buffer, whose size varies.
-- table: documents
SELECT blanks, concat('{"b":"', repeat(letter, blanks), '","a":', number, '}') AS document
FROM VALUES (10), (1400) AS b(blanks),
  VALUES ('x'), ('é'), ('😀') AS l(letter),
  VALUES (concat('1.', repeat('5', 999))), (concat('1.', repeat('5', 1000))), (concat('1.', repeat('5', 1001))), (repeat('5', 1001)) AS n(number);
-- query
SELECT blanks, length(document), get_json_object(document, '$.a'), length(get_json_object(document, '$.b')) FROM documents;
