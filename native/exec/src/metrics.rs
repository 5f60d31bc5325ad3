//! What each Spark operator costs, and what an execution has done in all.

use std::cell::RefCell;
use std::time::Instant;

use ferro_device::Stream;

#[derive(Clone, Copy, Debug, Default)]
pub struct Metrics {
    pub rows: usize,
    /// Time on the task thread. A GPU's work is counted where the thread waits for it.
    pub nanoseconds: usize,
    pub copied_bytes: usize,
    /// The most that the task held while this operator or one below it ran.
    pub peak_bytes: usize,
    pub spilled_bytes: usize,
}

#[derive(Clone, Copy, Debug, Default)]
pub struct Totals {
    /// What Ferro's own readers have read.
    pub file_bytes: usize,
    /// Their rows, and those of ranges.
    pub input_rows: usize,
    /// The rows of shuffle blocks that never left the device.
    pub resident_rows: usize,
    /// Of the rows that count for the map output's checksum.
    pub checksum: u64,
}

#[derive(Default)]
pub struct Recorder(RefCell<State>);

#[derive(Default)]
struct State {
    by_id: Vec<Metrics>,
    /// The sum of all costs recorded, by which an outer operator leaves out those of inner ones.
    recorded: Metrics,
    totals: Totals,
}

impl Recorder {
    pub fn declare(&self, id: usize) {
        let by_id = &mut self.0.borrow_mut().by_id;
        by_id.resize(by_id.len().max(id + 1), Metrics::default());
    }

    pub fn snapshot(&self) -> Vec<Metrics> {
        self.0.borrow().by_id.clone()
    }

    pub fn totals(&self) -> Totals {
        self.0.borrow().totals
    }

    pub fn count(&self, change: impl FnOnce(&mut Totals)) {
        change(&mut self.0.borrow_mut().totals);
    }

    pub fn add_rows(&self, id: usize, rows: usize) {
        self.0.borrow_mut().by_id[id].rows += rows;
    }

    pub fn measure<T>(&self, stream: &Stream, id: usize, work: impl FnOnce() -> T) -> T {
        let (start, before, earlier) =
            (Instant::now(), stream.counters(), self.0.borrow().recorded);
        stream.reset_peak(0);
        let result = work();
        let after = stream.counters();
        stream.reset_peak(before.peak.max(after.peak));

        let State { by_id, recorded, .. } = &mut *self.0.borrow_mut();
        let total = Metrics {
            nanoseconds: earlier.nanoseconds + start.elapsed().as_nanos() as usize,
            copied_bytes: earlier.copied_bytes + after.copied - before.copied,
            spilled_bytes: earlier.spilled_bytes + after.spilled - before.spilled,
            ..earlier
        };
        let own = &mut by_id[id];
        own.nanoseconds += total.nanoseconds.saturating_sub(recorded.nanoseconds);
        own.copied_bytes += total.copied_bytes - recorded.copied_bytes;
        own.spilled_bytes += total.spilled_bytes - recorded.spilled_bytes;
        own.peak_bytes = own.peak_bytes.max(after.peak);
        *recorded = total;
        result
    }
}
