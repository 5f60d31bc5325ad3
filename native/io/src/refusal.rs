//! Why part of a file is left to Spark's reader.

pub type Readable<T> = Result<T, Refusal>;

#[derive(Debug, thiserror::Error)]
pub enum Refusal {
    #[error("{0}")]
    Io(#[from] std::io::Error),
    #[error("it is damaged: {0}")]
    Damaged(&'static str),
    #[error("{0}")]
    Unsupported(String),
}

/// Why decoding ends early: the file's fault, or the device's.
pub enum Stop<Fault> {
    Refused(Fault),
    Device(ferro_device::Error),
}

impl<Fault> From<ferro_device::Error> for Stop<Fault> {
    fn from(error: ferro_device::Error) -> Self {
        Self::Device(error)
    }
}

pub fn damaged_unless(sound: bool, damage: &'static str) -> Readable<()> {
    if sound { Ok(()) } else { Err(Refusal::Damaged(damage)) }
}

pub fn unsupported<T>(cause: impl Into<String>) -> Readable<T> {
    Err(Refusal::Unsupported(cause.into()))
}
