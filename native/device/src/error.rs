pub type Result<T, E = Error> = std::result::Result<T, E>;

#[derive(Debug, thiserror::Error)]
pub enum Error {
    #[error("no usable GPU: {0}")]
    NoGpu(String),
    #[error("CUDA error {code} in {call}: {text}")]
    Cuda { call: &'static str, code: i32, text: String },
    #[error("out of {memory} memory for {bytes} more bytes: {report}")]
    OutOfMemory { memory: &'static str, bytes: usize, report: String },
    #[error("the task was cancelled")]
    Cancelled,
    #[error("cannot use a spill file in {folder}: {cause}")]
    Spill { folder: String, cause: std::io::Error },
    /// Input that breaks a format or a stated limit.
    #[error("{0}")]
    Invalid(String),
    /// An integer sum overflowed under ANSI rules.
    #[error("overflow in a sum")]
    SumOverflow,
}
