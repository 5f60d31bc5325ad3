//! Who holds device memory, for the error that says it has run out.

use std::sync::atomic::{AtomicUsize, Ordering::Relaxed};
use std::sync::{Arc, Weak};

use parking_lot::Mutex;

/// One stream's entry.
#[derive(Default)]
pub struct Holder {
    pub task: Mutex<String>,
    pub operator: Mutex<Option<Arc<str>>>,
    pub bytes: AtomicUsize,
}

#[derive(Default)]
pub struct Holders(Mutex<Vec<Weak<Holder>>>);

impl Holders {
    pub fn register(&self) -> Arc<Holder> {
        let holder = Arc::default();
        let mut all = self.0.lock();
        all.retain(|other| other.strong_count() > 0);
        all.push(Arc::downgrade(&holder));
        holder
    }

    /// The largest first. A buffer that tasks share counts for each.
    pub fn describe(&self) -> String {
        let line = |holder: Arc<Holder>| {
            let bytes = holder.bytes.load(Relaxed);
            let operator = holder.operator.lock().as_ref().map(|name| format!(" in {name}"));
            let task = holder.task.lock();
            let task = if task.is_empty() { "a thread" } else { &task };
            (bytes, format!("{task}{} holds {bytes}", operator.unwrap_or_default()))
        };
        let mut lines: Vec<_> = self.0.lock().iter().filter_map(Weak::upgrade).map(line).collect();
        lines.sort_by(|a, b| b.cmp(a));
        let lines: Vec<_> = lines.into_iter().map(|(_, line)| line).collect();
        format!("Of device memory, {}", lines.join(", "))
    }
}
