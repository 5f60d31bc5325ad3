//! Memory that one process exports and another opens.

use std::process::Command;
use std::{env, fs};

use ferro_device::{Exported, Imported, testing};

const HANDLE_FILE: &str = "FERRO_TEST_HANDLE_FILE";
const BYTES: usize = 2 << 20;

/// CUDA opens no handle in the process that made it, so the test runs itself again.
#[test]
fn another_process_reads_exported_memory() {
    let stream = testing::stream();
    if let Ok(file) = env::var(HANDLE_FILE) {
        let imported = Imported::open(stream.device(), &fs::read(file).unwrap()).unwrap();
        let copy = stream.filled::<u8>(100, 7).unwrap();
        imported.copy_to(&stream, BYTES - 100, &copy).unwrap();
        assert_eq!(stream.download::<u8>(&copy).unwrap(), [0; 100]);
        assert!(imported.copy_to(&stream, BYTES - 99, &copy).is_err());
        return;
    }
    let exported = Exported::zeroed(&stream, BYTES).unwrap();
    stream.sync().unwrap();
    let file = tempfile::NamedTempFile::new().unwrap();
    fs::write(&file, exported.handle()).unwrap();
    let other = Command::new(env::current_exe().unwrap()).env(HANDLE_FILE, file.path()).output();
    let other = other.unwrap();
    assert!(other.status.success(), "{}", String::from_utf8_lossy(&other.stdout));
}

#[test]
fn a_handle_that_is_none_is_refused() {
    assert!(Imported::open(testing::stream().device(), b"/dev/zero").is_err());
}
