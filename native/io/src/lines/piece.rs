//! Reads the lines that belong to a range of a file.
//!
//! As in Hadoop, a range leaves everything up to its first line end to the range before it, and
//! takes as much from the range after it. So a split can be cut anywhere into ranges.

use std::io;
use std::ops::Range;

use ferro_plan::LineEnding;

use crate::fetch::{OpenFile, Staged};

/// How far past its end a range is read, in turn, to find the end of its last line.
const OVERRUNS: [u64; 3] = [4 << 10, 256 << 10, 16 << 20];
const BYTE_ORDER_MARK: &[u8] = b"\xef\xbb\xbf";

/// What may come before the first record of a CSV file, besides blank lines.
#[derive(Clone, Copy)]
pub struct Preamble {
    pub has_header: bool,
    pub comment: Option<u8>,
}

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
        line_end: LineEnding,
    ) -> io::Result<Self> {
        let (own, mut fetched) = ((range.end - range.start) as usize, Some(fetched));
        for overrun in OVERRUNS {
            let wanted = with_overrun(file, range, overrun);
            let mut bytes = fetched.take().map_or_else(|| file.read(wanted.clone()), Ok)?;
            // The last line of a file may lack its end.
            if wanted.end == file.size() {
                bytes = bytes.followed_by(file.device(), &line_end.bytes());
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

    /// Drops the lines before the first record, and moves any header to `header`. Gives false if there
    /// is neither.
    pub fn skip_preamble(
        &mut self,
        preamble: Preamble,
        line_end: LineEnding,
        starts_file: bool,
    ) -> bool {
        let Some(line) = self.skip_to_record(preamble, line_end) else { return false };
        if preamble.has_header && starts_file {
            // What is left of it is an empty line.
            self.lines.start = line.end;
            self.header = Some(self.bytes[line].to_vec());
            self.skip_to_record(preamble, line_end);
        }
        true
    }

    /// Drops lines up to the first that is neither blank nor a comment, and gives that one's place.
    fn skip_to_record(&mut self, preamble: Preamble, line_end: LineEnding) -> Option<Range<usize>> {
        while let Some(end) = find_end(&self.bytes[..self.lines.end], self.lines.start, line_end) {
            let line = &self.bytes[self.lines.start..end.start];
            if line.iter().any(|&byte| byte > b' ') && Some(line[0]) != preamble.comment {
                return Some(self.lines.start..end.start);
            }
            self.lines.start = end.end;
        }
        None
    }
}

fn with_overrun(file: &OpenFile, own: &Range<u64>, overrun: u64) -> Range<u64> {
    own.start..(own.end + overrun).min(file.size())
}

/// The first line end from `from` on. Any CR or LF counts as one, which only adds empty lines.
fn find_end(bytes: &[u8], from: usize, line_end: LineEnding) -> Option<Range<usize>> {
    let rest = &bytes[from..];
    let (at, size) = match line_end {
        LineEnding::Any => (rest.iter().position(|byte| matches!(byte, b'\r' | b'\n'))?, 1),
        LineEnding::CrLf => (rest.windows(2).position(|pair| pair == b"\r\n")?, 2),
        LineEnding::Byte(end) => (rest.iter().position(|&byte| byte == end)?, 1),
    };
    Some(from + at..from + at + size)
}

/// Spark's tokenizer stops at a line feed within a line, and then loses its place in the next.
fn check_line_feeds(lines: &[u8], line_end: LineEnding) -> io::Result<()> {
    let has_stray = match line_end {
        LineEnding::Any | LineEnding::Byte(b'\n') => false,
        LineEnding::Byte(_) => lines.contains(&b'\n'),
        LineEnding::CrLf => {
            lines.starts_with(b"\n")
                || lines.windows(2).any(|pair| pair[1] == b'\n' && pair[0] != b'\r')
        }
    };
    if has_stray { Err(io::Error::other("it has a line feed that ends no line")) } else { Ok(()) }
}
