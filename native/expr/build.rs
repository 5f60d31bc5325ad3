fn main() {
    ferro_build::kernels("expr");
}
