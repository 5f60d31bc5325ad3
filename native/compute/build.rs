fn main() {
    ferro_build::kernels("compute");
}
