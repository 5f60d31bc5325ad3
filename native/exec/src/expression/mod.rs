//! A plan's expressions at work: on the device, with trips to Spark for the parts that only it can
//! evaluate, and with what it takes to report a row that fails.

mod evaluation;
mod site;
mod spark_calls;

pub use site::{Evaluated, Site};
