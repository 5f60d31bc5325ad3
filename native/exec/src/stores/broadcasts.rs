//! Broadcast rows and their join tables, made once for each executor by the first task to ask.

use std::collections::HashMap;
use std::sync::Arc;

use ferro_column::Slice;
use ferro_compute::StoredJoinTable;
use ferro_plan::Expr;
use parking_lot::Mutex;

use super::once::Once;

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
type SharedTable = Once<Option<Arc<Built>>>;

#[derive(Default)]
pub struct Broadcast {
    pub rows: Once<Vec<Slice>>,
    /// Joins may use one broadcast with different keys.
    tables: Mutex<Vec<(Vec<Expr>, Arc<SharedTable>)>>,
}

impl Broadcast {
    pub fn table(&self, keys: &[Expr]) -> Arc<SharedTable> {
        let mut tables = self.tables.lock();
        if let Some((_, table)) = tables.iter().find(|(built_on, _)| built_on == keys) {
            return Arc::clone(table);
        }
        Arc::clone(&tables.push_mut((keys.to_vec(), Arc::default())).1)
    }
}
