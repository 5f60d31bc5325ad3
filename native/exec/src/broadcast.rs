//! Broadcast rows and their join tables, made once for each executor by the first task to ask.

use std::collections::HashMap;
use std::sync::Arc;

use ferro_column::Stored;
use ferro_compute::StoredJoinTable;
use ferro_plan::Expr;
use parking_lot::Mutex;

use crate::Result;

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

#[derive(Default)]
pub struct Broadcast {
    rows: Mutex<Option<Arc<Stored>>>,
    /// Joins may use one broadcast with different keys.
    tables: Mutex<Vec<(Vec<Expr>, Arc<StoredJoinTable>)>>,
}

impl Broadcast {
    pub fn rows(&self, read: impl FnOnce() -> Result<Stored>) -> Result<Arc<Stored>> {
        let mut rows = self.rows.lock();
        if let Some(rows) = &*rows {
            return Ok(Arc::clone(rows));
        }
        Ok(Arc::clone(rows.insert(Arc::new(read()?))))
    }

    pub fn table(
        &self,
        keys: &[Expr],
        build: impl FnOnce() -> Result<StoredJoinTable>,
    ) -> Result<Arc<StoredJoinTable>> {
        let mut tables = self.tables.lock();
        if let Some((_, table)) = tables.iter().find(|(built_on, _)| built_on == keys) {
            return Ok(Arc::clone(table));
        }
        let table = Arc::new(build()?);
        tables.push((keys.to_vec(), Arc::clone(&table)));
        Ok(table)
    }
}
