fn main() {
    ferro_build::kernels("parquet");
}
