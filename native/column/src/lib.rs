//! Columns and batches on a device.
