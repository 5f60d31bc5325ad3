fn main() {
    ["assembly", "csv", "orc", "parquet"].into_iter().for_each(ferro_build::kernels);
}
