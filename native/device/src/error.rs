pub type Result<T, E = Error> = std::result::Result<T, E>;

/// Spark's own errors are not among these: a row that fails goes back to Spark, which raises one.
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
    /// The data is past one of the limits that the manual states.
    #[error("{0}")]
    Limit(String),
    /// Input that breaks its format.
    #[error("{0}")]
    BadData(String),
    /// A fault in Ferro, such as a plan that the plugin should not have made.
    #[error("internal error: {0}")]
    Internal(String),
}
