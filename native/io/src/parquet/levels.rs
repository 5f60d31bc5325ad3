//! What a reader thread learns from the levels of a nested leaf's page.

use std::ops::Range;

use super::header::Layout;
use super::kernels::Levels;
use super::schema::{Leaf, MaxLevels};
use super::thrift::Input;
use crate::refusal::{Readable, damaged_unless};

pub const DAMAGE: &str = "a page's levels are wrong";

/// Where the repetition and the definition levels of an uncompressed page are. Its values follow.
pub fn locate(page: &[u8], layout: &Layout, leaf: &Leaf) -> Readable<[Range<usize>; 2]> {
    if layout.levels != Levels::Prefixed {
        return Ok([0..layout.repetition_size, layout.repetition_size..layout.levels_size]);
    }
    let mut input = Input(page);
    let mut next = |greatest: usize| -> Readable<_> {
        let size = if greatest > 0 { input.prefixed()?.len() } else { 0 };
        let end = page.len() - input.0.len();
        Ok(end - size..end)
    };
    Ok([next(leaf.levels.repetition)?, next(leaf.levels.definition)?])
}

/// How many of a page's first `entries` begin a row.
pub fn count_rows(repetitions: &[u8], greatest: MaxLevels, entries: usize) -> Readable<usize> {
    let Some(top_bit) = greatest.repetition.checked_ilog2() else { return Ok(entries) };
    let (mut input, width) = (Input(repetitions), top_bit as usize + 1);
    let (mut rows, mut left) = (0, entries);
    while left > 0 {
        let header = input.varint()?;
        damaged_unless(header <= i32::MAX as u64, DAMAGE)?;
        let length = header as usize / 2;
        if header % 2 == 0 {
            rows += if input.take(1)? == [0] { length.min(left) } else { 0 };
            left = left.saturating_sub(length);
            continue;
        }
        for eight in input.take(length * width)?.chunks_exact(width) {
            let bits = eight.iter().rev().fold(0, |bits, &byte| bits << 8 | u64::from(byte));
            let is_zero = |i: &usize| (bits >> (i * width)).trailing_zeros() > top_bit;
            rows += (0..left.min(8)).filter(is_zero).count();
            left = left.saturating_sub(8);
        }
    }
    Ok(rows)
}
