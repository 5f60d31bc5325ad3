//! Rows on their way between tasks. A [`writer`] deals a map task's rows out to partitions, and a
//! [`transport`] takes them from there. A [`reader`] makes batches of whatever arrives, from the JVM or from
//! [`neighbours`].

mod neighbours;
mod reader;
mod transport;
mod writer;

pub use neighbours::{Address, Neighbours, listen};
pub use reader::Reader;
pub use transport::{PackedPartitions, Partitions, Transport};
pub use writer::{MapSummary, MapWriter};
