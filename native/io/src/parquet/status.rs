//! The word on the device in which kernels report faults.

use ferro_device::{Buffer, Result, Stream};

use super::kernels::{FAULT_KINDS, Fault};
use super::levels;
use crate::refusal::Refusal;

/// The status starts out with this in each byte, above any fault.
const NO_FAULT: u8 = 0x7f;
const FAULTS: [Fault; FAULT_KINDS as usize] = [
    Fault::BadCompression,
    Fault::BadLevels,
    Fault::BadEncoding,
    Fault::OutOfBounds,
    Fault::TooLarge,
    Fault::OddVariant,
];

/// A value, or the index of a row group and what is wrong with it.
pub type Checked<T> = Result<T, (usize, Fault)>;

pub struct Status(Buffer);

impl Status {
    pub fn new(stream: &Stream) -> Result<Self> {
        stream.filled::<i32>(1, NO_FAULT).map(Self)
    }

    pub fn ptr(&self) -> *mut i32 {
        self.0.ptr_mut()
    }

    /// Waits for the stream's work.
    pub fn check(&self, stream: &Stream) -> Result<Checked<()>> {
        let status: i32 = stream.read(&self.0, 0)?;
        let fault = ((status / FAULT_KINDS) as usize, FAULTS[(status % FAULT_KINDS) as usize]);
        Ok(if status.to_le_bytes() == [NO_FAULT; 4] { Ok(()) } else { Err(fault) })
    }
}

impl From<Fault> for Refusal {
    fn from(fault: Fault) -> Self {
        match fault {
            Fault::BadCompression => Self::Damaged("a page does not decompress"),
            Fault::BadLevels => Self::Damaged(levels::DAMAGE),
            Fault::BadEncoding => Self::Damaged("a page does not decode"),
            Fault::OutOfBounds => Self::Unsupported(
                "a value needs calendar rebasing, or does not fit its column's type".into(),
            ),
            Fault::OddVariant => Self::Unsupported("a variant is odd, or fails its cast".into()),
            Fault::TooLarge => {
                Self::Unsupported("its nested values are too large for the device".into())
            }
        }
    }
}
