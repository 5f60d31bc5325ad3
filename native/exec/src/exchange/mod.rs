//! Rows on their way between tasks. A [`writer`] deals a map task's rows out to partitions, and a
//! [`transport`] takes them from there. A [`reader`] makes batches of whatever arrives, from the JVM or from
//! a neighbour's [`server`].

mod reader;
mod server;
mod transport;
mod writer;

pub use reader::Reader;
pub use server::listen;
pub use transport::{PackedPartitions, Partitions, Transport};
pub use writer::{MapSummary, MapWriter};
