//! Dividing work.

use std::ops::Range;

/// Stretches of `size`, of which the last may be shorter.
pub fn pieces(whole: Range<usize>, size: usize) -> impl Iterator<Item = Range<usize>> {
    whole.clone().step_by(size).map(move |start| start..whole.end.min(start + size))
}
