-- format_string, and the values that it leaves to Spark.
-- table: numbers
SELECT * FROM VALUES (0, 0D, 'a'), (-7, -0.0D, 'é'), (1234567, 2.675D, '😀'), (NULL, NULL, NULL), (-2147483648, -0.004D, ''), (42, 0.005D, 'abcdefgh'), (1, double('NaN'), '%d'), (2, 1e22D, 'x'), (3, 999.9995D, ' ') AS t(n, x, s);
-- query
SELECT format_string('%d|%5d|%-5d|%05d|%01d|100%%', n, n, n, n, n), printf('%s %4s %-4s.', s, s, s), format_string('%s %s %s', x, n > 0, float(x)) FROM numbers;
-- query
SELECT format_string('%f %.0f %.2f %8.3f %08.2f %-8.1f|%.20f', x, x, x, x, x, float(x), x) FROM numbers;
-- query
SELECT format_string('%2$s %s %1$05d %s %2$-3s$', n, s), format_string('%2$.1f', s, x, n), printf('%d', n, s) FROM numbers;
-- query
-- fallback: format_string
SELECT format_string('%,d %x', n, n) FROM numbers;
