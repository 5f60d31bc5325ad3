//! Faults that tests inject. No setting reaches them.

use std::path::PathBuf;
use std::sync::atomic::{AtomicU64, Ordering::Relaxed};
use std::{env, fs};

use crate::{Error, Result};

/// With a seed, one allocation in this many fails.
const ALLOCATIONS_PER_FAILURE: u64 = 200;

#[derive(Clone, Debug, Default)]
pub struct Faults {
    /// Picks allocations that find the pool full.
    pub allocation_seed: Option<u64>,
    /// Spill files are written to `/dev/full`.
    pub full_disk: bool,
    /// The process that finds this file deletes it, and its next launch reports a sticky error.
    pub lose_device_if: Option<PathBuf>,
    /// A row is heavy after a few functions.
    pub heavy_rows: bool,
}

impl Faults {
    /// From `FERRO_TEST_FAULTS`, which is `allocations=SEED`, `full-disk`, `heavy-rows` or `lose-device=FILE`.
    pub fn from_environment() -> Result<Self> {
        let Ok(text) = env::var("FERRO_TEST_FAULTS") else { return Ok(Self::default()) };
        let none = Self::default();
        match text.split_once('=').map_or((&text[..], "", None), |(a, b)| (a, b, b.parse().ok())) {
            ("allocations", _, Some(seed)) => Ok(Self { allocation_seed: Some(seed), ..none }),
            ("full-disk", "", _) => Ok(Self { full_disk: true, ..none }),
            ("heavy-rows", "", _) => Ok(Self { heavy_rows: true, ..none }),
            ("lose-device", file, _) => Ok(Self { lose_device_if: Some(file.into()), ..none }),
            _ => Err(Error::BadData(format!(
                "FERRO_TEST_FAULTS is '{text}', not allocations=SEED, full-disk, heavy-rows or lose-device=FILE"
            ))),
        }
    }
}

pub struct Injector {
    faults: Faults,
    allocations: AtomicU64,
}

impl Injector {
    pub fn new(faults: Faults) -> Self {
        Self { faults, allocations: AtomicU64::new(0) }
    }

    pub fn fails_allocation(&self) -> bool {
        self.faults.allocation_seed.is_some_and(|seed| {
            let number = self.allocations.fetch_add(1, Relaxed);
            fastrand::Rng::with_seed(seed << 40 ^ number).u64(..ALLOCATIONS_PER_FAILURE) == 0
        })
    }

    pub fn makes_rows_heavy(&self) -> bool {
        self.faults.heavy_rows
    }

    pub fn loses_device(&self) -> bool {
        self.faults.lose_device_if.as_ref().is_some_and(|file| fs::remove_file(file).is_ok())
    }
}
