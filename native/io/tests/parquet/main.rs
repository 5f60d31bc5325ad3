//! The Parquet scan, on files that the `parquet` crate writes, and the writer, on pages that it reads.

mod batching;
mod caching;
mod damage;
mod encoding;
mod files;
mod kinds;
mod model;
mod nested;
mod refusals;
mod round_trip;
mod scans;
mod skipping;
