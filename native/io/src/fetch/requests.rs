//! Which ranges of a remote file go in one request.

use std::ops::Range;

/// These are Spark's defaults for S3A, so a scan asks a store for no more than Spark's does.
const LEAST_SKIPPED_BYTES: u64 = 128 << 10;
const MOST_BRIDGED_BYTES: u64 = 2 << 20;

/// For each request, the positions of its ranges, in the order of the file.
///
/// Ranges that touch always go together. Such runs are joined over a small gap while the request
/// stays small.
pub fn plan(ranges: &[Option<Range<u64>>]) -> Vec<Vec<usize>> {
    let present = ranges.iter().enumerate().filter_map(|(at, range)| Some((range.clone()?, at)));
    let mut sorted: Vec<_> = present.collect();
    sorted.sort_by_key(|(range, _)| range.start);

    let mut requests: Vec<(Range<u64>, Vec<usize>)> = Vec::new();
    for run in sorted.chunk_by(|(a, _), (b, _)| a.end == b.start) {
        let (span, members) = (run[0].0.start..run[run.len() - 1].0.end, run.iter().map(|it| it.1));
        match requests.last_mut() {
            Some((last, all)) if bridges(last, &span) => {
                last.end = span.end;
                all.extend(members);
            }
            _ => requests.push((span, members.collect())),
        }
    }
    requests.into_iter().map(|(_, members)| members).collect()
}

fn bridges(first: &Range<u64>, second: &Range<u64>) -> bool {
    (first.end..first.end + LEAST_SKIPPED_BYTES).contains(&second.start)
        && second.end - first.start <= MOST_BRIDGED_BYTES
}

#[cfg(test)]
mod tests {
    use super::*;

    const MIB: u64 = 1 << 20;

    #[test]
    fn neighbours_share_a_request_however_large() {
        let ranges = [Some(9 * MIB..20 * MIB), None, Some(4..9 * MIB), Some(21 * MIB..22 * MIB)];
        assert_eq!(plan(&ranges), [vec![2, 0], vec![3]]);
    }

    #[test]
    fn only_small_gaps_in_small_requests_are_read_through() {
        let ranges = [0..10, 20..MIB, MIB + 10..3 * MIB, 4 * MIB..4 * MIB + 1].map(Some);
        assert_eq!(plan(&ranges), [vec![0, 1], vec![2], vec![3]]);
    }

    #[test]
    fn no_request_has_a_byte_twice() {
        let mut random = fastrand::Rng::with_seed(0);
        for _ in 0..500 {
            let range = |start| Some(start..start + 1 + start % 5);
            let ranges: Vec<_> = (0..8).map(|_| range(random.u64(..30))).collect();
            let requests = plan(&ranges);
            assert_eq!(requests.concat().len(), ranges.len());
            let at = |position: &usize| ranges[*position].clone().unwrap();
            assert!(requests.iter().all(|all| all.is_sorted_by(|a, b| at(a).end <= at(b).start)));
        }
    }
}
