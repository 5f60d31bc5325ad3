//! Runs a compiled list of expressions on batches.

use std::cell::Cell;
use std::ptr::{null, null_mut};
use std::sync::Arc;

use ferro_column::{Batch, Column};
use ferro_device::abi::ColumnView;
use ferro_device::{Buffer, Result, Stream};
use ferro_plan::{DataType, Expr, Op};

use crate::compiler::{Compiler, Slot};
use crate::fragment::{Fragment, Nullability};
use crate::kernels::{EvaluateArgs, Opcode, Report};
use crate::program::{Code, Program};
use crate::row::RowEvaluator;

/// The first guess at how much text a row produces. Later batches go by the last.
const TEXT_BYTES_PER_ROW: usize = 32;
/// A few long rows are not taken to promise more than this for each of many.
const MOST_TEXT_BYTES_PER_ROW: usize = 256;
/// So many rows are taken to be typical.
const SAMPLE_ROWS: usize = 4096;
const LEAST_TEXT_BYTES: usize = 4096;

/// Expressions that are ready to run on one stream.
pub struct Evaluator {
    stream: Stream,
    input: Vec<DataType>,
    outputs: Vec<Output>,
    slots: Vec<Slot>,
    /// `None` if every output is an input column.
    program: Option<Program>,
    /// The rows of the last batch, and the bytes of text that they produced.
    last_text: Cell<(usize, usize)>,
}

#[derive(Default)]
pub struct Evaluated {
    pub columns: Vec<Column>,
    /// The first row for which Spark would throw. Only the rows before it have results, and the
    /// others must not be read.
    pub failed_row: Option<usize>,
    /// Whether each row needs more work than the budget, if any does. These have no results either...
    pub heavy: Option<Column>,
    /// ...nor do those that a function leaves to Spark.
    pub odd: Option<Column>,
}

struct Output {
    data_type: DataType,
    source: Source,
}

enum Source {
    Input(usize),
    Computed {
        nullability: Nullability,
        /// The input columns that it reads. A string result may point into their heaps.
        reads: Vec<usize>,
        allocates: bool,
    },
}

impl Evaluator {
    /// Compiles and uploads, without waiting for the device.
    pub fn new(stream: &Stream, exprs: &[Expr], input: &[DataType]) -> Result<Self> {
        let mut compiler = Compiler::new(input);
        let (mut steps, mut outputs) = (Vec::new(), Vec::new());
        for (index, expr) in exprs.iter().enumerate() {
            let source = if let Op::Column(column) = expr.op {
                compiler.check_column(column, expr)?;
                Source::Input(column)
            } else {
                let code = compiler.output(index, expr)?;
                let source = Source::computed(&code, &compiler.slots);
                steps.extend(code.steps);
                source
            };
            outputs.push(Output { data_type: expr.data_type, source });
        }
        let Compiler { slots, constants, .. } = compiler;
        let program =
            (!steps.is_empty()).then(|| Program::upload(stream, Code::new(&steps, constants)?));
        Ok(Self {
            stream: stream.clone(),
            input: input.to_vec(),
            outputs,
            slots,
            program: program.transpose()?,
            last_text: Cell::new((1, TEXT_BYTES_PER_ROW)),
        })
    }

    /// Whether any row could fail.
    pub fn raises(&self) -> bool {
        self.program.as_ref().is_some_and(|program| program.code.raises)
    }

    /// Whether any row could be odd.
    pub fn leaves_rows(&self) -> bool {
        self.program.as_ref().is_some_and(|program| program.code.leaves)
    }

    /// Whether the expressions produce text, whose size no one knows beforehand.
    pub fn produces_text(&self) -> bool {
        self.program.as_ref().is_some_and(|program| program.code.allocates)
    }

    /// Whether a row may take any time at all, as it may in a loop or a function of text.
    pub fn is_slow(&self) -> bool {
        self.program.as_ref().is_some_and(|program| program.code.is_slow)
    }

    /// The same expressions for single rows on the host, unless each is just a column.
    pub fn for_rows(&self) -> Option<RowEvaluator> {
        let typed = |&slot: &Slot| match slot {
            Slot::Input(index) => (slot, self.input[index]),
            Slot::Output(index) => (slot, self.outputs[index].data_type),
        };
        let code = Arc::clone(&self.program.as_ref()?.code);
        Some(RowEvaluator { code, slots: self.slots.iter().map(typed).collect() })
    }

    /// Evaluates all rows, however heavy.
    pub fn evaluate(&self, batch: &Batch) -> Result<Evaluated> {
        self.evaluate_within(batch, i64::MAX)
    }

    /// One launch for all expressions. Waits only if they can raise, produce text or are slow. A slow
    /// kernel stops when its task is cancelled, and then nothing may read its results.
    ///
    /// `budget` is the work that one row may take. A unit is about that of reading or writing a byte.
    pub fn evaluate_within(&self, batch: &Batch, budget: i64) -> Result<Evaluated> {
        let widths = batch.columns().iter().map(|column| column.data_type().width());
        assert!(
            widths.take(self.input.len()).eq(self.input.iter().map(|input| input.width())),
            "a batch of {:?} for expressions over {:?}",
            batch.types(),
            self.input
        );
        let columns = self.outputs.iter().map(|output| output.column(&self.stream, batch));
        let columns: Vec<_> = columns.collect::<Result<_>>()?;
        let Some(program) = self.program.as_ref().filter(|_| batch.rows() > 0) else {
            return Ok(Evaluated { columns, ..Evaluated::default() });
        };

        let views = self.slots.iter().map(|slot| match *slot {
            Slot::Input(index) => batch.column(index).view(),
            Slot::Output(index) => columns[index].view(),
        });
        let views = self.stream.upload(&views.collect::<Vec<ColumnView>>())?;
        let (text, reported) = self.run(program, &views, batch.rows(), budget)?;

        let finished =
            self.outputs.iter().zip(columns).map(|(output, column)| match &output.source {
                Source::Computed { reads, allocates, .. } if output.data_type.is_bytes() => {
                    let inputs = reads.iter().flat_map(|&index| batch.column(index).heaps());
                    let own = [&program.text].into_iter().chain(allocates.then_some(&text));
                    column.with_heaps(inputs.chain(own).filter(|heap| !heap.is_empty()))
                }
                _ => column,
            });
        Ok(Evaluated { columns: finished.collect(), ..reported })
    }

    fn expected_text(&self, rows: usize) -> usize {
        let (last_rows, used) = self.last_text.get();
        let mut guess = used.div_ceil(last_rows) * rows;
        if last_rows < SAMPLE_ROWS {
            guess = guess.min(used.max(rows * MOST_TEXT_BYTES_PER_ROW));
        }
        guess + guess / 4 + LEAST_TEXT_BYTES
    }

    /// Gives the text that was produced, and the rows that have no results.
    fn run(
        &self,
        program: &Program,
        views: &Buffer,
        rows: usize,
        budget: i64,
    ) -> Result<(Buffer, Evaluated)> {
        let (stream, Code { raises, allocates, leaves, is_slow, .. }) =
            (&self.stream, &*program.code);
        // Finding the size of the text on a sample spares a large batch its failed attempts.
        if *allocates && rows > 8 * SAMPLE_ROWS && self.last_text.get().0 < SAMPLE_ROWS {
            self.run(program, views, SAMPLE_ROWS, budget)?;
        }
        let mut capacity = if *allocates { self.expected_text(rows) } else { 0 };
        let flags = |needed: bool| needed.then(|| stream.filled::<u8>(rows, 0)).transpose();
        loop {
            let text = stream.alloc::<u8>(capacity)?;
            let (heavy, odd) = (flags(*is_slow || *allocates)?, flags(*leaves)?);
            let reports = *raises || heavy.is_some() || odd.is_some();
            let report = reports.then(|| stream.upload(&[Report::blank(rows)])).transpose()?;
            let args = EvaluateArgs {
                program: program.view(),
                interpreter: program.code.interpreter,
                rows: rows as i64,
                columns: views.ptr(),
                report: report.as_ref().map_or(null_mut(), Buffer::ptr_mut),
                text: text.ptr_mut(),
                text_capacity: capacity as i64,
                is_cancelled: if *is_slow { stream.cancellation_flag() } else { null() },
                budget: if heavy.is_some() { budget } else { i64::MAX },
                heavy: heavy.as_ref().map_or(null_mut(), Buffer::ptr_mut),
                odd: odd.as_ref().map_or(null_mut(), Buffer::ptr_mut),
            };
            // SAFETY: `views` has a column of at least `rows` values for each slot, of the type that the
            // program was compiled for, and there are a report and flags if the program writes them.
            unsafe { stream.launch(args)? };
            let Some(report) = report else { return Ok((text, Evaluated::default())) };

            let [failed_row, used, _, has_heavy, has_odd] =
                stream.read::<[usize; 5]>(&report, 0)?;
            if used <= capacity {
                self.last_text.set((rows, used));
                let mask = |flags| Column::new(DataType::Boolean, flags, None);
                let reported = Evaluated {
                    columns: Vec::new(),
                    failed_row: (failed_row < rows).then_some(failed_row),
                    heavy: heavy.filter(|_| has_heavy != 0).map(mask),
                    odd: odd.filter(|_| has_odd != 0).map(mask),
                };
                return Ok((text.slice(0..used), reported));
            }
            // A row stops at its first refusal, so `used` may still be too little.
            capacity = used.saturating_add(used / 2).max(2 * capacity);
        }
    }
}

impl Output {
    /// The input column, or room for the computed one.
    fn column(&self, stream: &Stream, batch: &Batch) -> Result<Column> {
        match &self.source {
            Source::Input(index) => Ok(batch.column(*index).clone().with_type(self.data_type)),
            Source::Computed { nullability, .. } => {
                let has_nulls = |&index: &usize| batch.column(index).valid().is_some();
                let nullable = nullability.always || nullability.columns.iter().any(has_nulls);
                Column::alloc(stream, self.data_type, batch.rows(), nullable)
            }
        }
    }
}

impl Source {
    fn computed(code: &Fragment, slots: &[Slot]) -> Self {
        let loads = code.steps.iter().filter(|step| step.opcode == Opcode::Load);
        let reads = loads.filter_map(|step| match slots[step.parameter as usize] {
            Slot::Input(index) => Some(index),
            Slot::Output(_) => None,
        });
        Self::Computed {
            nullability: code.nullability.clone(),
            reads: reads.collect(),
            allocates: code.steps.iter().any(|step| step.allocates),
        }
    }
}
