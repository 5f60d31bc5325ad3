-- Jackson refuses a number of 1,001 digits, unless it is a fraction that lies across two fills of its buffer.
-- table: documents
SELECT blanks, concat('{"b":"', repeat(letter, blanks), '","a":', number, '}') AS document
FROM VALUES (10), (1495), (2980), (2985), (2986), (2987), (3500), (3987), (3988), (3989), (7500) AS b(blanks),
  VALUES ('x'), ('é'), ('😀') AS l(letter),
  VALUES (concat('1.', repeat('5', 1000))), (concat('1.', repeat('5', 1001))), (repeat('5', 1001)) AS n(number);
-- query
SELECT blanks, length(document), get_json_object(document, '$.a'), length(get_json_object(document, '$.b')) FROM documents;
