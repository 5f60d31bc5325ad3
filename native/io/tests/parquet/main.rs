//! The Parquet scan, on files that the `parquet` crate writes.

mod batching;
mod damage;
mod files;
mod kinds;
mod refusals;
mod round_trip;
mod scans;
mod skipping;
