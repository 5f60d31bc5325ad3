//! A plan's expressions at work: on the device, with trips to Spark for the parts that only it can
//! evaluate, and with what it takes to report a row that fails.
//!
//! The interpreter gives each row one thread, and sets aside the *heavy* rows, for which that would be
//! slow. `wide` spreads the elements of their arrays over the device, and `serial` takes what is left to
//! the host's cores.

mod evaluation;
mod serial;
mod site;
mod spark_calls;
mod spread;
mod trees;
mod trip;
mod wide;

pub use site::{Evaluated, Site};
pub use trip::Trip;
