pub type Result<T, E = Error> = std::result::Result<T, E>;

#[derive(Debug, thiserror::Error)]
pub enum Error {
    #[error(transparent)]
    Device(#[from] ferro_device::Error),
    /// Spark would raise an error on this packed row, and is asked to.
    #[error("an expression failed on a row")]
    Row { site: u32, row: Vec<u8> },
    /// It was a neighbour's, or else this executor's. Spark is told to compute it again.
    #[error("cannot read the output of map task {map} of shuffle {shuffle}: {cause}")]
    LostMapOutput { neighbour: Option<usize>, shuffle: i32, map: i64, cause: String },
    /// A call to the JVM threw, and its exception is on its way.
    #[error("a call to the JVM failed")]
    Host,
    /// The JVM asked for something that cannot be done.
    #[error("{0}")]
    Request(String),
}
