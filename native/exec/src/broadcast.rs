//! Broadcast rows and their join tables, made once for each executor by the first task to ask.

use std::collections::HashMap;
use std::sync::Arc;
use std::time::Duration;

use ferro_column::Slice;
use ferro_compute::StoredJoinTable;
use ferro_plan::Expr;
use parking_lot::{Mutex, MutexGuard};

use crate::{Host, Result};

#[derive(Default)]
pub struct BroadcastStore(Mutex<HashMap<i64, Arc<Broadcast>>>);

impl BroadcastStore {
    pub fn entry(&self, id: i64) -> Arc<Broadcast> {
        Arc::clone(self.0.lock().entry(id).or_default())
    }

    pub fn remove(&self, id: i64) {
        let broadcast = self.0.lock().remove(&id);
        drop(broadcast);
    }
}

/// Rows, and the table of their keys.
pub struct Built {
    pub rows: Slice,
    pub table: Arc<StoredJoinTable>,
}

/// `None` for rows that are too many for one table.
type SharedTable = Option<Arc<Built>>;

#[derive(Default)]
pub struct Broadcast {
    rows: Mutex<Option<Vec<Slice>>>,
    /// Joins may use one broadcast with different keys.
    tables: Mutex<Vec<(Vec<Expr>, SharedTable)>>,
}

impl Broadcast {
    pub fn rows(
        &self,
        host: &dyn Host,
        read: impl FnOnce() -> Result<Vec<Slice>>,
    ) -> Result<Vec<Slice>> {
        let mut rows = lock(&self.rows, host)?;
        if let Some(rows) = &*rows {
            return Ok(rows.clone());
        }
        Ok(rows.insert(read()?).clone())
    }

    pub fn table(
        &self,
        host: &dyn Host,
        keys: &[Expr],
        build: impl FnOnce() -> Result<SharedTable>,
    ) -> Result<SharedTable> {
        let mut tables = lock(&self.tables, host)?;
        if let Some((_, table)) = tables.iter().find(|(built_on, _)| built_on == keys) {
            return Ok(table.clone());
        }
        let table = build()?;
        tables.push((keys.to_vec(), table.clone()));
        Ok(table)
    }
}

/// Waits for the task that does the work, unless this one is killed first.
fn lock<'a, T>(mutex: &'a Mutex<T>, host: &dyn Host) -> Result<MutexGuard<'a, T>> {
    loop {
        match mutex.try_lock_for(Duration::from_millis(100)) {
            Some(guard) => return Ok(guard),
            None => host.check_interrupt()?,
        }
    }
}
