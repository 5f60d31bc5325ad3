//! The packed batch: the one form in which rows lie in host memory, whether for the JVM, a shuffle
//! file or a broadcast.
//!
//! All numbers are little-endian. The header is 64-bit words: the rows, the columns, and three for
//! each column, which are offsets from the start of the batch.
//!
//! | Word | Points to |
//! |---|---|
//! | valid | a byte for each row, 0 for null and 1 otherwise; the word is 0 if no row is null |
//! | values | a value for each row; for strings and binaries, `rows + 1` 64-bit offsets from `bytes` |
//! | bytes | the bytes of strings and binaries; the word is 0 for other types |
//!
//! Each part starts at a multiple of 16. A boolean takes a byte, and a decimal is its unscaled value
//! in 8 bytes up to 18 digits and in 16 beyond. The value of a null is arbitrary, but a null string
//! is empty. The types are not stored: the plan has them.
