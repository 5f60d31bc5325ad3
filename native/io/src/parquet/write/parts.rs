//! The messages that make up a row group. `ParquetFile.scala` is the other side.
//!
//! A part starts with a [`Head`] of little-endian `i32`s. A data page goes on with its least and its
//! greatest value, and any page ends with its compressed body.

use std::io;
use std::ops::Range;

use ferro_device::{Result, Stream};
use ferro_plan::Compression;

use super::pages::{Encoded, EncodedChunk};
use crate::codec::{self, Body};
use crate::sink::EncodedGroup;
use crate::threads::{Pending, WORKERS};

type Part = Pending<io::Result<Vec<u8>>>;

#[derive(Clone, Copy, Default)]
enum Kind {
    /// Has `rows`.
    #[default]
    StartGroup,
    /// Has `entries`.
    StartChunk,
    /// Has `entries`.
    Dictionary,
    PlainPage,
    IndexPage,
    EndChunk,
    EndGroup,
}

/// The sizes of the uncompressed body and of the two bounds follow these fields.
#[derive(Clone, Copy, Default)]
struct Head {
    kind: Kind,
    rows: usize,
    entries: usize,
    nulls: usize,
}

impl Head {
    fn of(kind: Kind) -> Self {
        Self { kind, ..Self::default() }
    }

    /// All of a part but its compressed body.
    fn encode(self, body_bytes: usize, bounds: [&[u8]; 2]) -> Vec<u8> {
        let Self { kind, rows, entries, nulls } = self;
        let head = [kind as usize, rows, entries, nulls, body_bytes];
        let numbers = head.into_iter().chain(bounds.map(<[u8]>::len));
        let mut part: Vec<_> = numbers.flat_map(|number| (number as i32).to_le_bytes()).collect();
        bounds.iter().for_each(|bound| part.extend_from_slice(bound));
        part
    }

    fn alone(self) -> Part {
        Pending::deferred(move || Ok(self.encode(0, [&[], &[]])))
    }
}

pub fn make(
    stream: &Stream,
    codec: Compression,
    pages: &Encoded,
    groups: &[Range<usize>],
) -> Result<Vec<EncodedGroup>> {
    let ranges: Vec<_> = pages.chunks.iter().flat_map(bodies_of).collect();
    let mut bodies = codec::download(stream, codec, &pages.bytes, &ranges)?.into_iter();
    let group = |(rows, chunks): (&Range<usize>, &[EncodedChunk])| {
        let mut parts = vec![Head { rows: rows.len(), ..Head::of(Kind::StartGroup) }.alone()];
        parts.extend(chunks.iter().flat_map(|chunk| chunk_parts(&pages.head, chunk, &mut bodies)));
        parts.push(Head::of(Kind::EndGroup).alone());
        EncodedGroup(parts)
    };
    let leaves = pages.chunks.len() / groups.len();
    Ok(groups.iter().zip(pages.chunks.chunks(leaves)).map(group).collect())
}

fn bodies_of(chunk: &EncodedChunk) -> impl Iterator<Item = Range<usize>> {
    let dictionary = chunk.dictionary.iter().map(|(_, body)| body);
    dictionary.chain(chunk.pages.iter().map(|page| &page.body)).cloned()
}

/// Takes its [`bodies_of`] from `bodies`.
fn chunk_parts(
    bounds: &[u8],
    chunk: &EncodedChunk,
    bodies: &mut impl Iterator<Item = Body>,
) -> Vec<Part> {
    let dictionary = chunk.dictionary.iter().map(|(entries, body)| {
        Head { entries: *entries, ..Head::of(Kind::Dictionary) }.encode(body.len(), [&[], &[]])
    });
    let kind = if chunk.dictionary.is_some() { Kind::IndexPage } else { Kind::PlainPage };
    let data = chunk.pages.iter().map(|page| {
        let head = Head { kind, rows: page.rows, entries: page.entries, nulls: page.nulls };
        head.encode(page.body.len(), page.bounds.clone().map(|bound| &bounds[bound]))
    });
    let finish = |(mut part, body): (Vec<u8>, Body)| {
        WORKERS.spawn(move || body.append_compressed(&mut part).map(|()| part))
    };
    let entries = chunk.pages.iter().map(|page| page.entries).sum();
    let mut parts = vec![Head { entries, ..Head::of(Kind::StartChunk) }.alone()];
    parts.extend(dictionary.chain(data).zip(bodies).map(finish));
    parts.push(Head::of(Kind::EndChunk).alone());
    parts
}
