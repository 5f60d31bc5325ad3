fn main() {
    ferro_build::kernels("csv");
    ferro_build::kernels("parquet");
}
