fn main() {
    ferro_build::kernels("column");
}
