//! Reads the lines that belong to a range of a file.
//!
//! As in Hadoop, a range leaves everything up to its first line end to the range before it, and
//! takes as much from the range after it. So a split can be cut anywhere into ranges.

use std::io;
use std::ops::Range;

use ferro_plan::{CsvFormat, CsvLineEnd};

use crate::fetch::{OpenFile, Staged};

/// How far past its end a range is read, in turn, to find the end of its last line.
const OVERRUNS: [u64; 3] = [4 << 10, 256 << 10, 16 << 20];
const BYTE_ORDER_MARK: &[u8] = b"\xef\xbb\xbf";

pub struct Piece {
    pub bytes: Staged,
    /// Whole lines, each with its end.
    pub lines: Range<usize>,
    pub header: Option<Vec<u8>>,
}

impl Piece {
    /// What to fetch for a range of a file. It nearly always holds the end of the last line.
    pub fn first_try(file: &OpenFile, own: &Range<u64>) -> Range<u64> {
        with_overrun(file, own, OVERRUNS[0])
    }

    /// `fetched` is the [`Self::first_try`] for `range`.
    pub fn new(
        file: &OpenFile,
        range: &Range<u64>,
        fetched: Staged,
        line_end: CsvLineEnd,
    ) -> io::Result<Self> {
        let (own, mut fetched) = ((range.end - range.start) as usize, Some(fetched));
        for overrun in OVERRUNS {
            let wanted = with_overrun(file, range, overrun);
            let mut bytes = fetched.take().map_or_else(|| file.read(wanted.clone()), Ok)?;
            // The last line of a file may lack its end.
            if wanted.end == file.size() {
                bytes = bytes.followed_by(file.device(), &ending(line_end));
            }

            let start = match find_end(&bytes, 0, line_end) {
                _ if range.start == 0 && bytes.starts_with(BYTE_ORDER_MARK) => {
                    BYTE_ORDER_MARK.len()
                }
                _ if range.start == 0 => 0,
                Some(end) if end.start < own => end.end,
                _ => return Ok(Self { bytes, lines: 0..0, header: None }),
            };
            if let Some(last) = find_end(&bytes, own, line_end) {
                check_line_feeds(&bytes[start..last.end], line_end)?;
                return Ok(Self { bytes, lines: start..last.end, header: None });
            }
        }
        Err(io::Error::other("it has a line of over 16 MiB"))
    }

    /// Drops lines up to the first that is neither blank nor a comment, and gives that one's place.
    pub fn skip_to_record(&mut self, format: &CsvFormat) -> Option<Range<usize>> {
        while let Some(end) =
            find_end(&self.bytes[..self.lines.end], self.lines.start, format.line_end)
        {
            let line = &self.bytes[self.lines.start..end.start];
            if line.iter().any(|&byte| byte > b' ') && Some(line[0]) != format.comment {
                return Some(self.lines.start..end.start);
            }
            self.lines.start = end.end;
        }
        None
    }

    /// Moves the first line to `header`. What is left of it is an empty line.
    pub fn take_header(&mut self, line: Range<usize>, format: &CsvFormat) {
        self.lines.start = line.end;
        self.header = Some(self.bytes[line].to_vec());
        self.skip_to_record(format);
    }
}

fn with_overrun(file: &OpenFile, own: &Range<u64>, overrun: u64) -> Range<u64> {
    own.start..(own.end + overrun).min(file.size())
}

fn ending(line_end: CsvLineEnd) -> Vec<u8> {
    match line_end {
        CsvLineEnd::Any => vec![b'\n'],
        CsvLineEnd::CrLf => vec![b'\r', b'\n'],
        CsvLineEnd::Byte(byte) => vec![byte],
    }
}

/// The first line end from `from` on. Any CR or LF counts as one, which only adds empty lines.
fn find_end(bytes: &[u8], from: usize, line_end: CsvLineEnd) -> Option<Range<usize>> {
    let rest = &bytes[from..];
    let (at, size) = match line_end {
        CsvLineEnd::Any => (rest.iter().position(|byte| matches!(byte, b'\r' | b'\n'))?, 1),
        CsvLineEnd::CrLf => (rest.windows(2).position(|pair| pair == b"\r\n")?, 2),
        CsvLineEnd::Byte(end) => (rest.iter().position(|&byte| byte == end)?, 1),
    };
    Some(from + at..from + at + size)
}

/// Spark's tokenizer stops at a line feed within a line, and then loses its place in the next.
fn check_line_feeds(lines: &[u8], line_end: CsvLineEnd) -> io::Result<()> {
    let has_stray = match line_end {
        CsvLineEnd::Any | CsvLineEnd::Byte(b'\n') => false,
        CsvLineEnd::Byte(_) => lines.contains(&b'\n'),
        CsvLineEnd::CrLf => {
            lines.starts_with(b"\n")
                || lines.windows(2).any(|pair| pair[1] == b'\n' && pair[0] != b'\r')
        }
    };
    if has_stray { Err(io::Error::other("it has a line feed that ends no line")) } else { Ok(()) }
}
