use std::rc::Rc;

use ferro_column::Batch;

use super::pace::Demand;
use super::row_test::RowTest;
use crate::context::Context;
use crate::error::Result;

pub trait Operator {
    /// The next batch, of any size, or `None` at the end. Not called again after that.
    fn next(&mut self, context: &Rc<Context>, demand: Demand) -> Result<Option<Batch>>;

    /// Offers a test that the consumer's rows must pass. True promises that all of them will.
    fn push_test(&mut self, _test: RowTest) -> bool {
        false
    }

    /// Asks for just these columns, in this order. True promises them.
    fn push_columns(&mut self, _columns: &[usize]) -> bool {
        false
    }
}
