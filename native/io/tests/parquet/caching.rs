//! The file cache.

use std::sync::Arc;
use std::sync::atomic::{AtomicBool, AtomicUsize, Ordering::Relaxed};
use std::{fs, io, iter};

use ferro_device::{Device, Options, Stream, testing};
use ferro_io::{AllRows, Bytes, RemoteFiles, Scanned};
use ferro_plan::{Caching, DataType, FileScan, ParquetScan, Scalar, ScanFormat};

use crate::files::{TestColumn, ints, write};
use crate::scans::*;

/// One object, which is named by its first number.
#[derive(Default)]
struct Object {
    bytes: Vec<u8>,
    columns: Vec<TestColumn>,
    identity: String,
    asked: AtomicUsize,
    is_forbidden: AtomicBool,
}

#[derive(Clone)]
struct Store(Arc<Object>);

impl RemoteFiles for Store {
    fn open(&self, _: &str) -> io::Result<Box<dyn Bytes>> {
        Ok(Box::new(self.clone()))
    }

    fn marked_rows(&self, _: &str) -> io::Result<Vec<i64>> {
        Err(io::ErrorKind::NotFound.into())
    }
}

impl Bytes for Store {
    fn size(&self) -> u64 {
        self.0.bytes.len() as u64
    }

    fn identity(&self) -> Option<&str> {
        Some(&self.0.identity)
    }

    fn read(&self, parts: &mut [(u64, &mut [u8])]) -> io::Result<()> {
        if self.0.is_forbidden.load(Relaxed) {
            return Err(io::ErrorKind::PermissionDenied.into());
        }
        for (offset, to) in parts {
            to.copy_from_slice(&self.0.bytes[*offset as usize..][..to.len()]);
            self.0.asked.fetch_add(to.len(), Relaxed);
        }
        Ok(())
    }
}

impl Store {
    fn of(first: i128) -> Self {
        let values = ints(first..first + 20_000);
        let columns = vec![TestColumn::new("n", "required int64 _", DataType::Int64, values)];
        let bytes = fs::read(write(&columns, 5000)).unwrap();
        Self(Arc::new(Object { bytes, columns, identity: first.to_string(), ..Object::default() }))
    }

    /// Gives the bytes that were asked for, or `None` if the file was left to Spark.
    fn scan(&self, stream: &Stream, caching: Caching) -> Option<usize> {
        let format = ScanFormat::Parquet(ParquetScan { caching, ..scan_of(&self.0.columns) });
        let scan = FileScan { slot: 0, declined: None, partition_types: Vec::new(), format };
        let (splits, remote) = (vec![whole("store://object")], Arc::new(self.clone()));
        let mut reader = ferro_io::reader(stream, &scan, splits, Some(remote)).unwrap();
        let mut values: Vec<Scalar> = Vec::new();
        while let Some(scanned) = reader.next(&mut AllRows).unwrap() {
            let Scanned::Rows { kept, .. } = scanned else { return None };
            values.extend(kept.to_rows(stream).unwrap().concat());
        }
        assert_eq!(values, self.0.columns[0].expected);
        Some(self.0.asked.swap(0, Relaxed))
    }
}

#[test]
fn a_later_scan_only_proves_that_it_may_read() {
    let (stream, store) = (small_stream(), Store::of(1));
    assert!(store.scan(&stream, Caching::Always).unwrap() > 1000);
    assert_eq!(store.scan(&stream.device().stream().unwrap(), Caching::Always), Some(1));
    assert!(store.scan(&stream, Caching::Never).unwrap() > 1000);
    assert!(Store::of(2).scan(&stream, Caching::Always).unwrap() > 1000);
    store.0.is_forbidden.store(true, Relaxed);
    assert_eq!(store.scan(&stream, Caching::Always), None);
}

#[test]
fn only_its_own_query_gets_what_a_scan_shares() {
    let (stream, store) = (small_stream(), Store::of(3));
    let is_fetched = |query| store.scan(&stream, Caching::WithinQuery(query)).unwrap() > 1;
    assert_eq!([1, 1, 2, 2, 1].map(is_fetched), [true, false, true, false, true]);
}

#[test]
fn the_cache_gives_way_without_spilling() {
    let stream = small_stream();
    let stores: Vec<_> = (100..130).map(Store::of).collect();
    stores.iter().for_each(|store| assert!(store.scan(&stream, Caching::Always).is_some()));
    assert_eq!(stores[29].scan(&stream, Caching::Always), Some(1));
    drop(stream.alloc::<u8>(stream.device().usage().device_limit).unwrap());
    assert_eq!(stream.counters().spilled, 0);
    assert!(stores[29].scan(&stream, Caching::Always).unwrap() > 1000);
}

#[test]
fn idle_host_memory_keeps_what_the_device_drops_until_it_is_needed() {
    let (device_memory, host_memory) = (Some(8 << 20), Some(1 << 30));
    let device = Device::open(&Options { device_memory, host_memory, ..testing::options() });
    let (stream, store) = (device.unwrap().stream().unwrap(), Store::of(4));
    let scan_with_an_empty_device = || {
        drop(stream.alloc::<u8>(stream.device().usage().device_limit).unwrap());
        store.scan(&stream, Caching::Always).unwrap()
    };
    assert!(scan_with_an_empty_device() > 1000);
    assert_eq!(scan_with_an_empty_device(), 1);
    let all: Vec<_> = iter::from_fn(|| stream.device().try_pinned(16 << 20).unwrap()).collect();
    drop(all);
    assert!(scan_with_an_empty_device() > 1000);
}
