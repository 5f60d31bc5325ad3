//! Where a file's bytes come from: the local file system, or one that only Hadoop knows.

use std::io;

/// Hadoop's file systems, or a table format's own. Any thread may call these.
pub trait RemoteFiles: Send + Sync {
    fn open(&self, uri: &str) -> io::Result<Box<dyn Bytes>>;

    /// The places in their file of the rows that a split's marks name, in order.
    fn marked_rows(&self, name: &str) -> io::Result<Vec<i64>>;
}

/// An open file.
pub trait Bytes: Send + Sync {
    fn size(&self) -> u64;

    /// A name for these contents that no other contents at this path have had or will have, if there
    /// is one. Nothing about a file may be cached without it.
    fn identity(&self) -> Option<&str>;

    /// Fills each buffer from its offset, as one request. They are in order, and do not overlap.
    fn read(&self, parts: &mut [(u64, &mut [u8])]) -> io::Result<()>;
}
