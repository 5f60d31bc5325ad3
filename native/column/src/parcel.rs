//! Buffers in memory that another process opens, to read them or to fill them.
//!
//! That process is told where they lie by a *label*: little-endian 64-bit words, and then the
//! memory's handle. `python/ferro/gpu/parcel.py` reads it.
//!
//! | Words | Meaning |
//! |---|---|
//! | 3 | the GPU's number, or -1 for the host; the bytes in use; the number of parts |
//! | 4 for each part | its [`Note`]; its bytes; where they start |

use std::ptr::null_mut;

use ferro_device::abi::{ColumnOut, ColumnView, Storage};
use ferro_device::{Buffer, Error, Exported, Result, Stream};
use ferro_plan::DataType;

use crate::kernels::{CopyCleanArgs, PackBitsArgs, UnpackBitsArgs};
use crate::{Column, MAX_ROWS};

const PART_ALIGNMENT: usize = 256;
const MOST_PART_BYTES: usize = 1 << 40;

/// What the two sides tell each other about a part.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Note {
    pub rows: usize,
    pub form: i64,
}

/// Any thread may hold it. Each method waits for its work.
pub struct Parcel {
    memory: Exported,
    bytes: usize,
    places: Vec<Place>,
}

struct Place {
    note: Note,
    bytes: usize,
    start: usize,
}

impl Parcel {
    /// Zeroes, for the other process to fill. It has asked for them with the first three words of each
    /// part.
    pub fn empty(stream: &Stream, request: &[u8]) -> Result<Self> {
        let part = |words: &[u8; 24]| {
            let [rows, form, bytes] = bytemuck::cast::<_, [i64; 3]>(*words);
            (Note { rows: rows as usize, form }, bytes as usize)
        };
        let parts: Vec<_> = request.as_chunks().0.iter().map(part).collect();
        if parts.iter().any(|&(note, bytes)| note.rows > MAX_ROWS || bytes > MOST_PART_BYTES) {
            return Err(Error::Limit(format!("a column cannot have more than {MAX_ROWS} values")));
        }
        let parcel = Self::allocate(stream, parts)?;
        stream.sync()?;
        Ok(parcel)
    }

    /// A copy of the buffers and nothing else.
    pub fn of(stream: &Stream, parts: &[(Note, Buffer)]) -> Result<Self> {
        let sizes = parts.iter().map(|(note, buffer)| (*note, buffer.len()));
        let parcel = Self::allocate(stream, sizes.collect())?;
        for (place, (_, from)) in parcel.places.iter().zip(parts) {
            parcel.memory.copy_from(stream, place.start, from)?;
        }
        stream.sync()?;
        Ok(parcel)
    }

    /// Copies in the pool, which the other process can no longer change.
    pub fn to_parts(&self, stream: &Stream) -> Result<Vec<(Note, Buffer)>> {
        let part = |place: &Place| {
            let to = stream.alloc::<u8>(place.bytes)?;
            self.memory.copy_to(stream, place.start, &to)?;
            Ok((place.note, to))
        };
        let parts = self.places.iter().map(part).collect::<Result<_>>()?;
        stream.sync()?;
        Ok(parts)
    }

    pub fn label(&self) -> Vec<u8> {
        let gpu = self.memory.gpu().map_or(-1, i64::from);
        let places = self.places.iter().flat_map(|&Place { note, bytes, start }| {
            [note.rows as i64, note.form, bytes as i64, start as i64]
        });
        let words = [gpu, self.bytes as i64, self.places.len() as i64].into_iter().chain(places);
        words.flat_map(i64::to_le_bytes).chain(self.memory.handle().iter().copied()).collect()
    }

    fn allocate(stream: &Stream, parts: Vec<(Note, usize)>) -> Result<Self> {
        let mut end = 0;
        let place = |(note, bytes): (Note, usize)| {
            let start = end;
            end += bytes.next_multiple_of(PART_ALIGNMENT);
            Place { note, bytes, start }
        };
        let places = parts.into_iter().map(place).collect();
        let bytes = end.max(PART_ALIGNMENT);
        Ok(Self { memory: Exported::zeroed(stream, bytes)?, bytes, places })
    }
}

impl Column {
    /// A copy of values that are not text, in which a null is zero and a boolean 0 or 1.
    pub fn clean_values(&self, stream: &Stream) -> Result<Buffer> {
        assert!(!self.data_type().is_bytes());
        let to = Self::alloc(stream, self.data_type(), self.rows(), false)?;
        let is_boolean = self.data_type() == DataType::Boolean;
        let (from, rows) = (self.view(), self.rows() as i64);
        // SAFETY: both columns have these rows, of one type.
        unsafe {
            stream.launch(CopyCleanArgs {
                from,
                to: to.out(),
                rows,
                is_boolean,
                has_nulls: null_mut(),
            })?;
        }
        Ok(to.values().clone())
    }

    /// Its validity as 0 and 1, if a row is null. Waits.
    pub fn clean_validity(&self, stream: &Stream) -> Result<Option<Buffer>> {
        let Some(valid) = self.valid() else { return Ok(None) };
        let (flags, has_nulls) = (stream.alloc::<u8>(self.rows())?, stream.filled::<u8>(1, 0)?);
        let storage = Storage::Int8;
        // SAFETY: both ends have a byte for each row.
        unsafe {
            stream.launch(CopyCleanArgs {
                from: ColumnView { values: valid.ptr(), valid: valid.ptr(), storage },
                to: ColumnOut { values: flags.ptr_mut(), valid: null_mut(), storage },
                rows: self.rows() as i64,
                is_boolean: true,
                has_nulls: has_nulls.ptr_mut(),
            })?;
        }
        Ok((stream.read::<u8>(&has_nulls, 0)? != 0).then_some(flags))
    }
}

/// Arrow's bitmap for a byte for each flag.
pub fn pack_bits(stream: &Stream, flags: &Buffer) -> Result<Buffer> {
    let (bits, rows) = (stream.alloc::<u8>(flags.len().div_ceil(8))?, flags.len() as i64);
    // SAFETY: there is a bit for each flag.
    unsafe { stream.launch(PackBitsArgs { flags: flags.ptr(), rows, bits: bits.ptr_mut() })? };
    Ok(bits)
}

/// A byte for each of `rows` bits, from the bit `first` on.
pub fn unpack_bits(stream: &Stream, bits: &Buffer, first: usize, rows: usize) -> Result<Buffer> {
    if first.saturating_add(rows).div_ceil(8) > bits.len() {
        return Err(Error::BadData("a bitmap is shorter than its column".into()));
    }
    let flags = stream.alloc::<u8>(rows)?;
    let (first_bit, rows) = (first as i64, rows as i64);
    // SAFETY: the bits were just checked, and there is a flag for each.
    unsafe {
        stream.launch(UnpackBitsArgs {
            bits: bits.ptr(),
            first_bit,
            rows,
            flags: flags.ptr_mut(),
        })?;
    }
    Ok(flags)
}
