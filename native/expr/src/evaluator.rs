//! Runs a compiled list of expressions on batches.

use std::cell::Cell;
use std::ptr::{null, null_mut};

use ferro_column::{Batch, Column};
use ferro_device::abi::ColumnView;
use ferro_device::{Buffer, Result, Stream};
use ferro_plan::{DataType, Expr, Op};

use crate::compiler::{Compiler, Slot};
use crate::fragment::{Fragment, Nullability};
use crate::kernels::{EvaluateArgs, Opcode, Report};
use crate::program::Program;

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

pub struct Evaluated {
    pub columns: Vec<Column>,
    /// The first row for which Spark would throw. Only the rows before it have results, and the
    /// others must not be read.
    pub failed_row: Option<usize>,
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
        let program = (!steps.is_empty()).then(|| Program::upload(stream, &steps, constants));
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
        self.program.as_ref().is_some_and(|program| program.raises)
    }

    /// Whether the expressions produce text, whose size no one knows beforehand.
    pub fn produces_text(&self) -> bool {
        self.program.as_ref().is_some_and(|program| program.allocates)
    }

    /// Whether a row may take any time at all, as it may in a loop or a function of text.
    pub fn is_slow(&self) -> bool {
        self.program.as_ref().is_some_and(|program| program.is_slow)
    }

    /// One launch for all expressions. Waits only if they can raise, produce text or are slow. A slow
    /// kernel stops when its task is cancelled, and then nothing may read its results.
    pub fn evaluate(&self, batch: &Batch) -> Result<Evaluated> {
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
            return Ok(Evaluated { columns, failed_row: None });
        };

        let views = self.slots.iter().map(|slot| match *slot {
            Slot::Input(index) => batch.column(index).view(),
            Slot::Output(index) => columns[index].view(),
        });
        let views = self.stream.upload(&views.collect::<Vec<ColumnView>>())?;
        let (text, failed_row) = self.run(program, &views, batch.rows())?;

        let finished =
            self.outputs.iter().zip(columns).map(|(output, column)| match &output.source {
                Source::Computed { reads, allocates, .. } if output.data_type.is_bytes() => {
                    let inputs = reads.iter().flat_map(|&index| batch.column(index).heaps());
                    let own = [&program.text].into_iter().chain(allocates.then_some(&text));
                    column.with_heaps(inputs.chain(own).filter(|heap| !heap.is_empty()))
                }
                _ => column,
            });
        Ok(Evaluated { columns: finished.collect(), failed_row })
    }

    fn expected_text(&self, rows: usize) -> usize {
        let (last_rows, used) = self.last_text.get();
        let mut guess = used.div_ceil(last_rows) * rows;
        if last_rows < SAMPLE_ROWS {
            guess = guess.min(used.max(rows * MOST_TEXT_BYTES_PER_ROW));
        }
        guess + guess / 4 + LEAST_TEXT_BYTES
    }

    /// Gives the text that was produced, and the first row that raised.
    fn run(
        &self,
        program: &Program,
        views: &Buffer,
        rows: usize,
    ) -> Result<(Buffer, Option<usize>)> {
        let mut capacity = if program.allocates { self.expected_text(rows) } else { 0 };
        loop {
            let text = self.stream.alloc::<u8>(capacity)?;
            let blank = [Report { failed_row: rows as i64, text_used: 0, next_look: 0 }];
            let reports = program.raises || program.allocates || program.is_slow;
            let report = reports.then(|| self.stream.upload(&blank)).transpose()?;
            let args = EvaluateArgs {
                program: program.view(),
                interpreter: program.interpreter,
                rows: rows as i64,
                columns: views.ptr(),
                report: report.as_ref().map_or(null_mut(), Buffer::ptr_mut),
                text: text.ptr_mut(),
                text_capacity: capacity as i64,
                is_cancelled: if program.is_slow {
                    self.stream.cancellation_flag()
                } else {
                    null()
                },
            };
            // SAFETY: `views` has a column of at least `rows` values for each slot, of the type that the
            // program was compiled for, and there is a report if the program writes one.
            unsafe { self.stream.launch(args)? };
            let Some(report) = report else { return Ok((text, None)) };

            let [failed_row, used] = self.stream.read::<[i64; 2]>(&report, 0)?.map(|n| n as usize);
            if used <= capacity {
                self.last_text.set((rows, used));
                return Ok((text.slice(0..used), (failed_row < rows).then_some(failed_row)));
            }
            // A row stops at its first refusal, so `used` may still be too little.
            capacity = used.saturating_add(used / 2).max(2 * capacity);
            // Finding the size on a sample spares a large batch most of its attempts.
            if rows > 8 * SAMPLE_ROWS && self.last_text.get().0 < SAMPLE_ROWS {
                drop(text);
                self.run(program, views, SAMPLE_ROWS)?;
                capacity = capacity.max(self.expected_text(rows));
            }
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
