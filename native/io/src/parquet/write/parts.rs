//! The messages that make up a row group. `ParquetFile.scala` is the other side.
//!
//! A part starts with a [`Head`] of little-endian `i32`s. A data page goes on with its least and its
//! greatest value, and any page ends with its compressed body.

use std::io;
use std::ops::Range;
use std::sync::Arc;

use ferro_device::PinnedBuffer;
use ferro_plan::Compression;

use super::pages::{Encoded, EncodedChunk};
use crate::codec;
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

pub fn compress(codec: Compression, pages: Encoded, groups: &[Range<usize>]) -> Vec<EncodedGroup> {
    let (bytes, leaves) = (Arc::new(pages.bytes), pages.chunks.len() / groups.len());
    let group = |(rows, chunks): (&Range<usize>, &[EncodedChunk])| {
        let mut parts = vec![Head { rows: rows.len(), ..Head::of(Kind::StartGroup) }.alone()];
        parts.extend(chunks.iter().flat_map(|chunk| chunk_parts(codec, &bytes, chunk)));
        parts.push(Head::of(Kind::EndGroup).alone());
        EncodedGroup(parts)
    };
    groups.iter().zip(pages.chunks.chunks(leaves)).map(group).collect()
}

fn chunk_parts(codec: Compression, bytes: &Arc<PinnedBuffer>, chunk: &EncodedChunk) -> Vec<Part> {
    let page = |head: Head, bounds: [Range<usize>; 2], body: Range<usize>| {
        let bytes = Arc::clone(bytes);
        WORKERS.spawn(move || {
            let mut part = head.encode(body.len(), bounds.map(|bound| &bytes[bound]));
            part.extend(codec::compress(codec, &bytes[body])?);
            Ok(part)
        })
    };
    let entries = chunk.pages.iter().map(|page| page.entries).sum();
    let mut parts = vec![Head { entries, ..Head::of(Kind::StartChunk) }.alone()];
    if let Some((entries, body)) = chunk.dictionary.clone() {
        parts.push(page(Head { entries, ..Head::of(Kind::Dictionary) }, Default::default(), body));
    }
    let kind = if chunk.dictionary.is_some() { Kind::IndexPage } else { Kind::PlainPage };
    parts.extend(chunk.pages.iter().map(|data| {
        let head = Head { kind, rows: data.rows, entries: data.entries, nulls: data.nulls };
        page(head, data.bounds.clone(), data.body.clone())
    }));
    parts.push(Head::of(Kind::EndChunk).alone());
    parts
}
