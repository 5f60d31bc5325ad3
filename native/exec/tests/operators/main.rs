//! Plans on seeded random rows, against plain Rust. They run on the GPU too, so each test has a
//! size at which many blocks race. The integration tests compare with Spark itself.

mod aggregate;
mod bounded;
mod collect;
mod exchange;
mod expressions;
mod harness;
mod heavy;
mod join;
mod kept;
mod neighbours;
mod order;
mod out_of_core;
mod quantiles;
mod repeat;
mod spark_calls;
mod values;
