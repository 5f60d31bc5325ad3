//! Runs a program on one row with a core of the host, which is many times faster than one thread of a GPU.

use std::ptr::{null, null_mut};
use std::slice;
use std::sync::Arc;

use ferro_column::storage;
use ferro_device::Cancellation;
use ferro_device::abi::{ColumnView, Kernel};
use ferro_plan::{DataType, Scalar};

use crate::compiler::Slot;
use crate::kernels::{EvaluateArgs, Report};
use crate::program::Code;

/// Any thread may use it.
pub struct RowEvaluator {
    pub(crate) code: Arc<Code>,
    pub(crate) slots: Vec<(Slot, DataType)>,
}

pub enum RowOutcome {
    /// Of the expressions that are more than a column, in their order.
    Values(Vec<Scalar>),
    Failed,
    Odd,
    /// It produces more text than it may.
    TooLarge,
    Cancelled,
}

/// A column of one row.
#[repr(C)]
struct Cell {
    value: i128,
    is_valid: u8,
}

impl RowEvaluator {
    /// `row` has a value of the right type for each input column.
    pub fn evaluate(
        &self,
        row: &[Scalar],
        most_text: usize,
        killed: Option<&Cancellation>,
    ) -> RowOutcome {
        let cell = |&(slot, data_type): &(Slot, DataType)| {
            let value = if let Slot::Input(index) = slot { &row[index] } else { &Scalar::Null };
            let text = value.text().as_ptr();
            Cell { value: value.bits(data_type, text), is_valid: (*value != Scalar::Null).into() }
        };
        let mut cells: Vec<_> = self.slots.iter().map(cell).collect();
        let views = cells.iter_mut().zip(&self.slots).map(|(cell, &(_, data_type))| ColumnView {
            values: (&raw mut cell.value).cast(),
            valid: &raw mut cell.is_valid,
            storage: storage(data_type),
        });
        let views: Vec<_> = views.collect();
        // Its pages cost nothing until they are written.
        let mut text = Vec::<u64>::new();
        if text.try_reserve_exact(most_text / 8).is_err() {
            return RowOutcome::TooLarge;
        }
        let (mut report, mut is_set_aside) = (Report::blank(1), 0);

        self.code.on_host(|program| {
            let args = EvaluateArgs {
                program,
                interpreter: self.code.interpreter,
                rows: 1,
                columns: views.as_ptr(),
                report: &raw mut report,
                text: text.as_mut_ptr().cast(),
                text_capacity: 8 * text.capacity() as i64,
                is_cancelled: killed.map_or(null(), Cancellation::address),
                budget: i64::MAX,
                heavy: &raw mut is_set_aside,
                odd: &raw mut is_set_aside,
            };
            // SAFETY: each slot has a cell of its type, and all that `args` points to is the host's
            // memory, which outlives this call.
            unsafe { EvaluateArgs::HOST(args, null_mut()) };
            if killed.is_some_and(Cancellation::is_cancelled) {
                RowOutcome::Cancelled
            } else if report.text_used > args.text_capacity {
                RowOutcome::TooLarge
            } else if report.failed_row == 0 {
                RowOutcome::Failed
            } else if is_set_aside != 0 {
                RowOutcome::Odd
            } else {
                let outputs = cells.iter().zip(&self.slots);
                let outputs = outputs.filter(|(_, (slot, _))| matches!(slot, Slot::Output(_)));
                // SAFETY: the kernel has finished the row. Its text lies in the row, the heap or the
                // constants, which are all alive.
                let values = outputs.map(|(cell, &(_, of))| unsafe { cell.read(of) });
                RowOutcome::Values(values.collect())
            }
        })
    }
}

impl Cell {
    /// # Safety
    /// A string's view must be of memory that is alive.
    unsafe fn read(&self, data_type: DataType) -> Scalar {
        match (self.is_valid, data_type.is_bytes(), (self.value >> 64) as usize) {
            (0, ..) => Scalar::Null,
            (_, false, _) => Scalar::of_stored(data_type, &self.value.to_le_bytes()),
            (_, true, 0) => Scalar::Bytes(Vec::new()),
            (_, true, size) => {
                // SAFETY: the caller vouches for the view.
                Scalar::Bytes(
                    unsafe { slice::from_raw_parts(self.value as *const u8, size) }.to_vec(),
                )
            }
        }
    }
}

impl Report {
    pub(crate) fn blank(rows: usize) -> Self {
        Self { failed_row: rows as i64, text_used: 0, next_look: 0, has_heavy: 0, has_odd: 0 }
    }
}
