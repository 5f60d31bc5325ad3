//! Spark moves early times between the hybrid Julian calendar of some files and its own. Ferro leaves those to it.

/// 1582-10-15.
pub const FIRST_UNREBASED_DAY: i64 = -141_427;
/// 1900-01-01.
pub const FIRST_UNREBASED_MICROS: i64 = -2_208_988_800_000_000;
