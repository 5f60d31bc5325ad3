fn main() {
    ["assembly", "codec", "csv", "orc", "parquet"].into_iter().for_each(ferro_build::kernels);
}
