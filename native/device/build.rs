fn main() {
    ferro_build::kernels("common");
    ferro_build::kernels("device");
}
