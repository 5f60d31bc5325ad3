//! Runs the compilers. An object is rebuilt only if its command or a file it includes changed, since
//! nvcc takes up to a minute for one.

use std::path::{Path, PathBuf};
use std::process::Command;
use std::sync::{Mutex, Once};
use std::{env, fs, thread};

/// The JVM fuses no multiply-add, and its integers wrap.
const HOST_FLAGS: &str = "-x c++ -std=c++20 -O2 -funswitch-loops -fPIC -ffp-contract=off -fwrapv \
    -fno-strict-aliasing -fvisibility=hidden -Wall -Werror=switch";
/// Without jump tables, the interpreter would compare its way to each instruction.
const CUDA_FLAGS: &str = "-std=c++20 -O3 --fmad=false --extended-lambda --expt-relaxed-constexpr \
    --jump-table-density=50 --compress-mode=size -Xcompiler=-fPIC,-fvisibility=hidden";

pub fn library(name: &str, root: &Path, sources: &[PathBuf], out: &Path) {
    let mut compilers = vec![("host", host_compiler())];
    if env::var_os("CARGO_FEATURE_CUDA").is_some() {
        compilers.push(("cuda", cuda_compiler()));
    }
    let mut jobs = Vec::new();
    for (device, compiler) in &compilers {
        for source in sources {
            let relative = source.strip_prefix(root).expect("sources lie under the root");
            let stem = relative.to_string_lossy().replace('/', "_");
            jobs.push((compiler, source, out.join(format!("{stem}.{device}.o"))));
        }
    }
    let workers = setting("NUM_JOBS", "1").parse().unwrap_or(1);
    let queue = Mutex::new(jobs.iter());
    let next_job = || queue.lock().expect("no worker panics while it holds the lock").next();
    thread::scope(|scope| {
        for _ in 0..workers {
            scope.spawn(|| {
                while let Some((compiler, source, object)) = next_job() {
                    compile(compiler, root, source, object);
                }
            });
        }
    });

    let archive = out.join(format!("lib{name}.a"));
    let _ = fs::remove_file(&archive);
    run(Command::new("ar").arg("crs").arg(&archive).args(jobs.iter().map(|job| &job.2)));
    println!("cargo::rustc-link-search=native={}", out.display());
    println!("cargo::rustc-link-lib=static={name}");
    if compilers.len() > 1 {
        // A crate may have several libraries, and rustc takes the runtime only once.
        static LINKED: Once = Once::new();
        LINKED.call_once(|| link_cuda_runtime(Path::new(&compilers[1].1[0])));
    }
    println!("cargo::rustc-link-lib=stdc++");
}

fn setting(name: &str, default: &str) -> String {
    if name != "NUM_JOBS" {
        println!("cargo::rerun-if-env-changed={name}");
    }
    env::var(name).unwrap_or_else(|_| default.to_owned())
}

fn host_compiler() -> Vec<String> {
    let line = format!("{} {HOST_FLAGS} {}", setting("CXX", "c++"), setting("CXXFLAGS", ""));
    line.split_whitespace().map(str::to_owned).collect()
}

fn cuda_compiler() -> Vec<String> {
    let mut command = vec![setting("FERRO_NVCC", "/usr/local/cuda/bin/nvcc")];
    command.extend(CUDA_FLAGS.split_whitespace().map(str::to_owned));
    let archs = setting("FERRO_CUDA_ARCHS", "90");
    let mut archs = archs.split(',').peekable();
    while let Some(arch) = archs.next() {
        let ptx = if archs.peek().is_none() { format!(",compute_{arch}") } else { String::new() };
        command.push(format!("-gencode=arch=compute_{arch},code=[sm_{arch}{ptx}]"));
    }
    command
}

/// The static runtime loads the driver when it is first called, so the library loads without one.
fn link_cuda_runtime(nvcc: &Path) {
    let toolkit = nvcc.parent().and_then(Path::parent).expect("FERRO_NVCC is <toolkit>/bin/nvcc");
    for folder in ["lib", "lib64"] {
        println!("cargo::rustc-link-search=native={}", toolkit.join(folder).display());
    }
    println!("cargo::rustc-link-lib=static:-bundle=cudart_static");
}

fn compile(compiler: &[String], root: &Path, source: &Path, object: &Path) {
    let (stamp, includes) = (object.with_extension("command"), object.with_extension("d"));
    let line = compiler.join(" ");
    if fs::read_to_string(&stamp).is_ok_and(|last| last == line) && is_fresh(&stamp, &includes) {
        return;
    }
    // The stamp dates from before the compiler reads anything, so an edit meanwhile is noticed.
    let pending = object.with_extension("pending");
    let _ = fs::remove_file(&stamp);
    fs::write(&pending, line).expect("OUT_DIR is writable");
    let mut command = Command::new(&compiler[0]);
    command.args(&compiler[1..]).arg("-I").arg(root).arg("-I").args(object.parent());
    command.args(["-MMD", "-MF"]).arg(&includes);
    run(command.arg("-c").arg(source).arg("-o").arg(object));
    fs::rename(pending, stamp).expect("OUT_DIR is writable");
}

fn is_fresh(stamp: &Path, includes: &Path) -> bool {
    let modified = |path: &Path| fs::metadata(path).and_then(|file| file.modified()).ok();
    let (Some(built), Ok(rule)) = (modified(stamp), fs::read_to_string(includes)) else {
        return false;
    };
    let prerequisites = rule.split_once(':').map_or("", |(_, rest)| rest);
    let mut files = prerequisites.split_whitespace().filter(|word| *word != "\\");
    files.all(|file| modified(Path::new(file)).is_some_and(|changed| changed < built))
}

fn run(command: &mut Command) {
    let program = command.get_program().to_string_lossy().into_owned();
    let output = command.output().unwrap_or_else(|error| panic!("cannot run {program}: {error}"));
    let messages = String::from_utf8_lossy(&output.stderr);
    assert!(output.status.success(), "{program} failed:\n{messages}");
    for line in messages.lines() {
        println!("cargo::warning={line}");
    }
}
