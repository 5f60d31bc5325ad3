//! The primitives from which the plugin composes Spark's aggregate functions, a file for each.

mod bits;
mod bloom_filter;
mod collect;
mod count;
mod elements;
mod moments;
mod pick;
mod quantiles;
mod ranked;
mod sketch;
mod statistic;
mod sum;
mod tally;

use std::rc::Rc;

use serde::Deserialize;

use crate::aggregate::Accumulator;
pub use sketch::Estimator;
pub use sum::Overflow;
pub use tally::TallyResult;

macro_rules! reductions {
    ($($file:ident::$name:ident,)*) => {
        $(pub use $file::$name;)*

        /// An accumulator as a plan names it.
        #[derive(Clone, Debug, Deserialize)]
        #[serde(rename_all = "snake_case")]
        pub enum Reduction {
            $($name($name),)*
        }

        impl Reduction {
            pub fn accumulator(&self) -> Rc<dyn Accumulator> {
                match self {
                    $(Self::$name(it) => Rc::new(it.clone()),)*
                }
            }
        }
    };
}

reductions! {
    bits::BitOr,
    bits::BitXor,
    bloom_filter::BloomFilter,
    collect::Collect,
    count::Count,
    moments::Moments,
    pick::Extreme,
    pick::First,
    pick::Last,
    pick::Max,
    pick::Min,
    quantiles::Quantiles,
    sketch::Sketch,
    statistic::Statistic,
    sum::Sum,
    tally::Tally,
}
