//! Values that depend on a row's place in its task, such as those of `rand`. Each is one serial stream,
//! which the task's thread draws.

use std::rc::Rc;
use std::sync::Arc;

use ferro_column::{Batch, Column, Indices};
use ferro_device::{Buffer, Stream};
use ferro_plan::{DataType, Scalar};
use rand_mt::Mt;

use crate::context::Context;
use crate::contract::{Demand, Operator, Source};
use crate::error::{Error, Result};
use crate::plan::Generator;

pub fn open(
    context: &Rc<Context>,
    input: Source,
    guard: Option<usize>,
    slot: u32,
) -> Result<Source> {
    if guard.is_some_and(|guard| input.types().get(guard) != Some(&DataType::Boolean)) {
        return Err(Error::Request("a draw's guard is not a boolean column".into()));
    }
    let generators: Vec<Generator> = context.parameters(slot)?;
    let states: Vec<_> = generators.into_iter().map(State::from).collect();
    let mut types = input.types().to_vec();
    types.extend(states.iter().flat_map(State::types));
    Ok(Source::new(context, types, Draw { input, guard, states }))
}

/// It passes no test on to its input, since each row that is dropped there would move the others.
struct Draw {
    input: Source,
    guard: Option<usize>,
    states: Vec<State>,
}

impl Operator for Draw {
    fn next(&mut self, context: &Rc<Context>, demand: Demand) -> Result<Option<Batch>> {
        let stream = &context.stream;
        // Not as a step of work, which may be done again with fewer rows.
        let Some(rows) = self.input.pass(demand)? else { return Ok(None) };
        let reached = self.guard.map(|guard| Indices::select(stream, rows.column(guard)));
        let (reached, mut columns) = (reached.transpose()?, Vec::new());
        for state in &mut self.states {
            columns.extend(state.draw(stream, reached.as_ref().map_or(rows.rows(), Indices::len))?);
        }
        if let Some(reached) = reached {
            for column in &mut columns {
                let nulls = Column::repeat(stream, column.data_type(), &Scalar::Null, rows.rows())?;
                *column = nulls.replace(stream, &reached, column)?;
            }
        }
        Ok(Some(rows.with_columns(columns)))
    }
}

enum State {
    Count { next: i64, step: i64 },
    XorShift(u64),
    Twister(Box<Mt>),
}

impl From<Generator> for State {
    fn from(generator: Generator) -> Self {
        match generator {
            Generator::Count { first, step } => Self::Count { next: first, step },
            Generator::Uniform { state } => Self::XorShift(state as u64),
            Generator::Uuid { seed } => {
                Self::Twister(Box::new(Mt::new_with_key([(seed >> 32) as u32, seed as u32])))
            }
        }
    }
}

impl State {
    fn types(&self) -> &'static [DataType] {
        match self {
            Self::Count { .. } => &[DataType::Int64],
            Self::XorShift(_) => &[DataType::Float64],
            Self::Twister(_) => &[DataType::Int64; 2],
        }
    }

    fn draw(&mut self, stream: &Stream, rows: usize) -> Result<Vec<Column>> {
        Ok(match self {
            Self::Count { next, step } => {
                let numbers = Column::sequence(stream, DataType::Int64, *next, *step, rows)?;
                *next = next.wrapping_add(step.wrapping_mul(rows as i64));
                vec![numbers]
            }
            Self::XorShift(state) => {
                let [values] = uploaded(stream, rows, || [uniform(state).to_bits()])?;
                vec![Column::new(DataType::Float64, values, None)]
            }
            Self::Twister(twister) => uploaded(stream, rows, || uuid(twister))?
                .map(|halves| Column::new(DataType::Int64, halves, None))
                .into(),
        })
    }
}

/// A buffer for each of the words that `next` gives for a row.
fn uploaded<const N: usize>(
    stream: &Stream,
    rows: usize,
    mut next: impl FnMut() -> [u64; N],
) -> Result<[Buffer; N]> {
    let (all, step) = (stream.alloc::<u64>(N * rows)?, stream.device().transfer_bytes() / (8 * N));
    let buffers =
        std::array::from_fn(|column| all.slice(8 * rows * column..8 * rows * (column + 1)));
    for first in (0..rows).step_by(step) {
        let count = step.min(rows - first);
        let mut staged = stream.pinned(8 * N * count)?;
        let words = staged.as_chunks_mut::<8>().0;
        for row in 0..count {
            for (column, word) in next().into_iter().enumerate() {
                words[column * count + row] = word.to_le_bytes();
            }
        }
        let staged = Arc::new(staged);
        for (column, to) in buffers.iter().enumerate() {
            let from = 8 * count * column..8 * count * (column + 1);
            stream.upload_into(&to.slice(8 * first..8 * (first + count)), &staged, from)?;
        }
    }
    Ok(buffers)
}

/// Java's `nextDouble`, on Spark's `XORShiftRandom`.
fn uniform(state: &mut u64) -> f64 {
    let mut low_bits = |count: u32| {
        *state ^= *state << 21;
        *state ^= *state >> 35;
        *state ^= *state << 4;
        *state % (1 << count)
    };
    (low_bits(26) << 27 | low_bits(27)) as f64 / (1_u64 << 53) as f64
}

/// The halves of a random UUID, with the version and the variant of RFC 9562.
fn uuid(twister: &mut Mt) -> [u64; 2] {
    let mut word = || u64::from(twister.next_u32()) << 32 | u64::from(twister.next_u32());
    [word() & !0xf000 | 0x4000, word() & !(0b11 << 62) | 0b10 << 62]
}

#[cfg(test)]
mod tests {
    use ferro_device::{Device, Options, testing};

    use super::*;

    #[test]
    fn more_values_than_host_memory_holds_arrive_in_order() {
        let options = Options { host_memory: Some(1 << 20), ..testing::options() };
        let (stream, mut counter) = (Device::open(&options).unwrap().stream().unwrap(), 0);
        let next = || {
            counter += 2;
            [counter - 2, counter - 1]
        };
        for (first, buffer) in (0..).zip(uploaded(&stream, 100_001, next).unwrap()) {
            let words = stream.download::<u64>(&buffer).unwrap();
            assert!(words.into_iter().eq((first..200_002).step_by(2)));
        }
    }
}
