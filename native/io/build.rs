fn main() {
    // The CSV kernels share the expressions' parsers.
    for shared in ["calendar.cuh", "text", "time", "zone.cuh"] {
        println!("cargo::rerun-if-changed=../../kernels/expr/{shared}");
    }
    ferro_build::kernels("csv");
    ferro_build::kernels("parquet");
}
