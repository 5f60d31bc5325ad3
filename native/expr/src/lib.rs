//! Evaluates expressions on batches.
//!
//! A list of expressions is compiled to the register bytecode of `kernels/expr/program.h`, which one
//! precompiled kernel interprets for each row. Rows take real jumps, so a branch that Spark would not
//! evaluate cannot fail here either.
//!
//! The compiler tracks the range of every integer and decimal. Most arithmetic then needs neither an
//! overflow check nor 256 bits, and a batch that cannot fail needs no wait for the device.

mod bounds;
mod chain;
mod compiler;
mod evaluator;
mod exact;
mod fragment;
mod functions;
mod primitives;
mod program;
mod row;

mod kernels {
    #![allow(dead_code)]
    use ferro_device::abi::*;
    include!(concat!(env!("OUT_DIR"), "/expr.rs"));
}

pub use evaluator::{Evaluated, Evaluator};
pub use row::{RowEvaluator, RowOutcome};
