//! Compiles a folder of `kernels/` for both devices, and generates Rust's view of it.
//!
//! A crate's build script calls [`kernels`]. The host build honours `CXX` and `CXXFLAGS`. With the
//! crate's `cuda` feature, `FERRO_NVCC` names the compiler and `FERRO_CUDA_ARCHS` the architectures
//! (such as `80,90`; the last also gets PTX).

mod bindings;
mod compile;

use std::path::{Path, PathBuf};
use std::{env, fs};

/// Builds `kernels/<folder>/**/*.cu` into the crate, and writes the declarations of
/// `kernels/<folder>/**/*.h` to `$OUT_DIR/<folder>.rs`. The module that includes that file must have
/// `ferro_device::abi::*` in scope.
pub fn kernels(folder: &str) {
    let root = Path::new(env!("CARGO_MANIFEST_DIR")).join("../../kernels");
    let root = root.canonicalize().expect("the kernels folder exists");
    let out = out_dir();
    for watched in [folder, "common", "parse"] {
        println!("cargo::rerun-if-changed={}", root.join(watched).display());
    }

    let mut rust = String::new();
    for header in files(&root.join(folder), "h") {
        let text = fs::read_to_string(&header).expect("a header is readable");
        rust += &bindings::generate(&text)
            .unwrap_or_else(|problem| panic!("{}: {problem}", header.display()));
    }
    fs::write(out.join(format!("{folder}.rs")), rust).expect("OUT_DIR is writable");

    let sources = files(&root.join(folder), "cu");
    // Clippy links nothing, and has an `OUT_DIR` of its own where all would be compiled again.
    if !sources.is_empty() && env::var_os("CLIPPY_ARGS").is_none() {
        compile::library(&format!("ferro_{folder}_kernels"), &root, &sources, &out);
    }
}

/// Writes a header that kernels include by this name. Comes before [`kernels`].
pub fn header(name: &str, text: &str) {
    let path = out_dir().join(name);
    // A newer date would have every file that includes it compiled again.
    if fs::read_to_string(&path).ok().as_deref() != Some(text) {
        fs::write(path, text).expect("OUT_DIR is writable");
    }
}

fn out_dir() -> PathBuf {
    env::var("OUT_DIR").expect("cargo runs this as a build script").into()
}

fn files(folder: &Path, extension: &str) -> Vec<PathBuf> {
    let mut found = Vec::new();
    for entry in fs::read_dir(folder).expect("a kernel folder is readable") {
        let path = entry.expect("a kernel folder is readable").path();
        if path.is_dir() {
            found.extend(files(&path, extension));
        } else if path.extension().is_some_and(|actual| actual == extension) {
            found.push(path);
        }
    }
    found.sort();
    found
}
