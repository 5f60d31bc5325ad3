//! The compact batch: the form in which a [packed](crate::packed) one goes to a shuffle file or over
//! the network. Making it costs about as much as the copy that it replaces, and leaves Spark's codec
//! far less to do.
//!
//! The header is three words: the rows, the columns with the top bit set, and the packed size. Then:
//!
//! | Part | For | Holds |
//! |---|---|---|
//! | form | each column | a byte with the width of a value, or 0 for text; the top bit set if there is validity, and the next if the text has a dictionary |
//! | text size | each column | a word |
//! | validity | a column that has it | a bit for each row |
//! | numbers | each column, twice for 16-byte values | the least as a word, a width of 0 to 8, and how much greater each row's is in that many bytes; for text, of its lengths |
//! | text | a column of it | the bytes |
//!
//! Text that repeats is instead a word with the count of its distinct strings, their lengths and their bytes,
//! and then each row's index among them.

use ferro_device::{Error, Result};
use ferro_plan::DataType;
use foldhash::HashMap;

use crate::MAX_ROWS;
use crate::packed::{Layout, Packed, Shape, joined_layout};

const WORD: usize = 8;
const MARK: u64 = 1 << 63;
const HAS_VALIDITY: u8 = 0x80;
const HAS_DICTIONARY: u8 = 0x40;
/// With fewer, the search for a dictionary is given up.
const ROWS_PER_ENTRY: usize = 8;
/// No batch with more text would fit in a Java array if it had no dictionary.
const MOST_TEXT_BYTES: usize = i32::MAX as usize;

pub fn is_compact(bytes: &[u8]) -> bool {
    bytes
        .get(WORD..)
        .and_then(<[u8]>::first_chunk)
        .is_some_and(|word| u64::from_le_bytes(*word) >= MARK)
}

/// The size that a compact batch's header states for its packed form, before anything is checked.
pub fn claimed_size(compact: &[u8]) -> usize {
    compact.get(2 * WORD..).and_then(|rest| Input(rest).word()).unwrap_or(0) as usize
}

pub fn compact(batch: &Packed) -> Vec<u8> {
    let Layout { rows, columns, size } = joined_layout(std::slice::from_ref(batch));
    let mut out = Vec::with_capacity(size + 32 * columns.len());
    out.extend(
        [rows as u64, columns.len() as u64 | MARK, size as u64]
            .map(u64::to_le_bytes)
            .as_flattened(),
    );
    let dictionaries: Vec<_> = (0..columns.len())
        .map(|at| columns[at].data_type.is_bytes().then(|| Dictionary::of(batch, at)).flatten())
        .collect();
    for (parts, dictionary) in columns.iter().zip(&dictionaries) {
        let width = if parts.data_type.is_bytes() { 0 } else { parts.data_type.width() as u8 };
        let validity = if parts.valid.is_empty() { 0 } else { HAS_VALIDITY };
        out.push(width | validity | dictionary.as_ref().map_or(0, |_| HAS_DICTIONARY));
        out.extend((parts.bytes.len() as u64).to_le_bytes());
    }
    for (column, parts) in columns.iter().enumerate() {
        let (valid, values) = batch.valid_and_values(column);
        out.extend(valid.chunks(8).map(|flags| {
            flags.iter().rev().fold(0, |bits, &flag| bits << 1 | u8::from(flag != 0))
        }));
        if let Some(dictionary) = &dictionaries[column] {
            dictionary.put(&mut out);
            continue;
        }
        match parts.data_type.width() {
            _ if parts.data_type.is_bytes() => {
                put_all(&mut out, lengths(values));
                out.extend(batch.all_text(column));
            }
            1 => put_numbers(&mut out, signed::<1>(values), valid),
            2 => put_numbers(&mut out, signed::<2>(values), valid),
            4 => put_numbers(&mut out, signed::<4>(values), valid),
            8 => put_numbers(&mut out, signed::<8>(values), valid),
            _ => (0..2).for_each(|half| {
                put_numbers(&mut out, signed::<8>(values).skip(half).step_by(2), valid)
            }),
        }
    }
    out
}

struct Dictionary<'a> {
    entries: Vec<&'a [u8]>,
    indices: Vec<u32>,
}

impl<'a> Dictionary<'a> {
    /// If the column's strings repeat enough.
    fn of(batch: &Packed<'a>, column: usize) -> Option<Self> {
        let (mut text, offsets) = (batch.all_text(column), batch.valid_and_values(column).1);
        let (mut found, mut entries) = (HashMap::default(), Vec::new());
        let index_of = |length: i64| {
            let string = text.split_off(..length as usize)?;
            let index = *found.entry(string).or_insert_with(|| {
                entries.push(string);
                entries.len() as u32 - 1
            });
            (entries.len() * ROWS_PER_ENTRY <= batch.rows()).then_some(index)
        };
        let indices = lengths(offsets).map(index_of).collect::<Option<_>>()?;
        Some(Self { entries, indices })
    }

    fn put(&self, out: &mut Vec<u8>) {
        out.extend((self.entries.len() as u64).to_le_bytes());
        put_all(out, self.entries.iter().map(|entry| entry.len() as i64));
        out.extend(self.entries.concat());
        put_all(out, self.indices.iter().map(|&index| index.into()));
    }
}

fn lengths(offsets: &[u8]) -> impl ExactSizeIterator<Item = i64> + Clone {
    let ends = signed::<8>(offsets);
    ends.clone().skip(1).zip(ends).map(|(end, start)| end - start)
}

fn signed<const WIDTH: usize>(values: &[u8]) -> impl ExactSizeIterator<Item = i64> + Clone {
    values.as_chunks::<WIDTH>().0.iter().map(|value| {
        let mut word = [0; WORD];
        word[WORD - WIDTH..].copy_from_slice(value);
        i64::from_le_bytes(word) >> (8 * (WORD - WIDTH))
    })
}

/// The value of a null is arbitrary, and so must not widen the others.
fn put_numbers(
    out: &mut Vec<u8>,
    numbers: impl ExactSizeIterator<Item = i64> + Clone,
    valid: &[u8],
) {
    if valid.is_empty() {
        return put_all(out, numbers);
    }
    let flagged = numbers.zip(valid);
    let any = flagged.clone().find(|(_, flag)| **flag != 0).map_or(0, |(number, _)| number);
    put_all(out, flagged.map(move |(number, &flag)| if flag != 0 { number } else { any }));
}

fn put_all(out: &mut Vec<u8>, numbers: impl ExactSizeIterator<Item = i64> + Clone) {
    let (least, most) =
        numbers.clone().fold((i64::MAX, i64::MIN), |(least, most), n| (least.min(n), most.max(n)));
    let width = WORD - most.wrapping_sub(least).leading_zeros() as usize / 8;
    out.extend(least.to_le_bytes());
    out.push(width as u8);
    // Each number is stored as a word, of which the next overwrites the zeros.
    let (start, end) = (out.len(), out.len() + numbers.len() * width);
    out.resize(end + WORD, 0);
    let to = &mut out[start..];
    for (row, number) in numbers.enumerate() {
        to[row * width..][..WORD].copy_from_slice(&number.wrapping_sub(least).to_le_bytes());
    }
    out.truncate(end);
}

/// The packed batch again.
pub fn expand(bytes: &[u8]) -> Result<Vec<u8>> {
    try_expand(&mut Input(bytes)).ok_or_else(|| Error::BadData("a shuffle block is damaged".into()))
}

fn try_expand(input: &mut Input) -> Option<Vec<u8>> {
    let (rows, columns, size) =
        (input.word()? as usize, input.word()? & !MARK, input.word()? as usize);
    let (shapes, has_dictionary): (Vec<_>, Vec<_>) =
        (0..columns).map(|_| input.shape()).collect::<Option<_>>()?;
    let layout =
        (rows <= MAX_ROWS).then(|| Layout::new(rows, &shapes)).filter(|it| it.size == size)?;
    let mut out = vec![0; size];
    layout.write_header(&mut out);
    for (parts, has_dictionary) in layout.columns.iter().zip(has_dictionary) {
        let bits = input.take(parts.valid.len().div_ceil(8))?;
        for (flags, bits) in out[parts.valid.clone()].chunks_mut(8).zip(bits) {
            flags.iter_mut().zip(0..).for_each(|(flag, at)| *flag = bits >> at & 1);
        }
        let values = &mut out[parts.values.clone()];
        match parts.data_type.width() {
            _ if has_dictionary => {
                let (entries, mut end) = (input.entries(rows)?, 0);
                let [ends, text] =
                    out.get_disjoint_mut([parts.values.clone(), parts.bytes.clone()]).ok()?;
                for (to, index) in
                    ends[WORD..].as_chunks_mut().0.iter_mut().zip(input.numbers(rows)?)
                {
                    let entry = entries.get(index as usize)?;
                    text.get_mut(end..end + entry.len())?.copy_from_slice(entry);
                    end += entry.len();
                    *to = (end as u64).to_le_bytes();
                }
            }
            _ if parts.data_type.is_bytes() => {
                let ends = input.numbers(rows)?.scan(0i64, |end, length| {
                    *end = end.wrapping_add(length);
                    Some(*end)
                });
                store::<8, 8>(&mut values[WORD..], 0, ends);
                out[parts.bytes.clone()].copy_from_slice(input.take(parts.bytes.len())?);
            }
            1 => store::<1, 1>(values, 0, input.numbers(rows)?),
            2 => store::<2, 2>(values, 0, input.numbers(rows)?),
            4 => store::<4, 4>(values, 0, input.numbers(rows)?),
            8 => store::<8, 8>(values, 0, input.numbers(rows)?),
            _ => [0, WORD].into_iter().try_for_each(|half| {
                input.numbers(rows).map(|all| store::<8, 16>(values, half, all))
            })?,
        }
    }
    Some(out)
}

fn store<const WIDTH: usize, const STEP: usize>(
    to: &mut [u8],
    at: usize,
    numbers: impl Iterator<Item = i64>,
) {
    for (value, number) in to.as_chunks_mut::<STEP>().0.iter_mut().zip(numbers) {
        value[at..at + WIDTH].copy_from_slice(&number.to_le_bytes()[..WIDTH]);
    }
}

struct Input<'a>(&'a [u8]);

impl<'a> Input<'a> {
    fn take(&mut self, bytes: usize) -> Option<&'a [u8]> {
        self.0.split_off(..bytes)
    }

    fn word(&mut self) -> Option<u64> {
        Some(u64::from_le_bytes(*self.take(WORD)?.first_chunk()?))
    }

    /// Also whether the column has a dictionary.
    fn shape(&mut self) -> Option<(Shape, bool)> {
        let (form, text_bytes) = (self.take(1)?[0], self.word()? as usize);
        let data_type = match form & !HAS_VALIDITY {
            0 | HAS_DICTIONARY => DataType::Binary,
            1 => DataType::Int8,
            2 => DataType::Int16,
            4 => DataType::Int32,
            8 => DataType::Int64,
            16 => DataType::Decimal { precision: 38, scale: 0 },
            _ => return None,
        };
        let (nullable, has_dictionary) = (form & HAS_VALIDITY != 0, form & HAS_DICTIONARY != 0);
        let most_bytes = if has_dictionary { MOST_TEXT_BYTES } else { self.0.len() };
        (text_bytes <= most_bytes)
            .then_some((Shape { data_type, nullable, text_bytes }, has_dictionary))
    }

    fn entries(&mut self, rows: usize) -> Option<Vec<&'a [u8]>> {
        let count = Some(self.word()? as usize).filter(|&count| count <= rows)?;
        self.numbers(count)?.map(|length| self.take(length as usize)).collect()
    }

    fn numbers(&mut self, rows: usize) -> Option<impl Iterator<Item = i64> + use<'a>> {
        let (least, width) = (self.word()?, usize::from(self.take(1)?[0]));
        let mask = u64::MAX.unbounded_shr(8 * WORD.checked_sub(width)? as u32);
        let bytes = self.take(rows * width)?;
        Some((0..rows).map(move |row| {
            let rest = &bytes[row * width..];
            let short = || rest.iter().rev().fold(0, |word, &byte| word << 8 | u64::from(byte));
            let word = rest.first_chunk().map_or_else(short, |word| u64::from_le_bytes(*word));
            least.wrapping_add(word & mask) as i64
        }))
    }
}
