//! The metadata at the end of a file, and at the end of each stripe.

use std::ops::Range;

use prost::Message;

use super::blocks::Blocks;
use super::messages::{Footer, Kind, Metadata, PostScript, Stripe, StripeFooter, StripeStatistics};
use crate::fetch::{OpenFile, Staged};
use crate::refusal::{Readable, Refusal, damaged_unless, unsupported};

/// So much of a file's end holds most tails.
const GUESS_BYTES: u64 = 16 << 10;
const MOST_MESSAGE_BYTES: u64 = 32 << 20;
/// The first writer's bounds are not to be trusted.
const FIRST_SOUND_WRITER: u32 = 1;
const DAMAGE: Refusal = Refusal::Damaged("its metadata does not parse");

pub struct Tail {
    pub footer: Footer,
    pub blocks: Blocks,
    /// One for each stripe, or none.
    pub statistics: Vec<StripeStatistics>,
}

impl Tail {
    pub fn read(file: &OpenFile, wants_statistics: bool) -> Readable<Self> {
        let known = file.size().saturating_sub(GUESS_BYTES)..file.size();
        let end = file.read(known.clone())?;
        let (&script_bytes, rest) = end.split_last().ok_or(DAMAGE)?;
        let script_start = rest.len().checked_sub(script_bytes.into()).ok_or(DAMAGE)?;
        let script = PostScript::decode(&rest[script_start..]).map_err(|_| DAMAGE)?;
        if script.magic != "ORC" || !matches!(script.version[..], [0, 11 | 12]) {
            return unsupported("it is not of a known version of ORC");
        }
        let blocks = Blocks::of(&script)?;
        let before =
            |end: u64, length| end.checked_sub(length).map(|start| start..end).ok_or(DAMAGE);
        let fetch = |range: Range<u64>| match range.start.checked_sub(known.start) {
            Some(at) => {
                Ok(Staged::Pageable(end[at as usize..(range.end - known.start) as usize].into()))
            }
            None => read_message(file, range),
        };
        let place = before(known.start + script_start as u64, script.footer_length)?;
        let footer: Footer = parse(file, blocks, fetch(place.clone())?)?;
        check(&footer)?;

        let mut statistics = Vec::new();
        if wants_statistics && script.writer_version >= FIRST_SOUND_WRITER {
            let stored = fetch(before(place.start, script.metadata_length)?)?;
            statistics = parse::<Metadata>(file, blocks, stored)?.stripes;
        }
        if statistics.len() != footer.stripes.len() {
            statistics.clear();
        }
        Ok(Self { footer, blocks, statistics })
    }

    pub fn stripe_footer(&self, file: &OpenFile, stripe: &Stripe) -> Readable<StripeFooter> {
        let start =
            stripe.offset.saturating_add(stripe.index_length).saturating_add(stripe.data_length);
        parse(
            file,
            self.blocks,
            read_message(file, start..start.saturating_add(stripe.footer_length))?,
        )
    }
}

fn read_message(file: &OpenFile, range: Range<u64>) -> Readable<Staged> {
    let fits = range.end <= file.size() && range.end - range.start <= MOST_MESSAGE_BYTES;
    damaged_unless(fits, "its metadata lies outside it, or is too large")?;
    Ok(file.read(range)?)
}

fn parse<T: Message + Default>(file: &OpenFile, blocks: Blocks, stored: Staged) -> Readable<T> {
    let (bytes, size) = blocks.expand(file.device(), stored)?;
    damaged_unless(size as u64 <= MOST_MESSAGE_BYTES, "its metadata is too large")?;
    T::decode(&bytes[..size]).map_err(|_| DAMAGE)
}

/// Types must be a tree, listed depth first. Spark looks at all of them, whichever it wants.
fn check(footer: &Footer) -> Readable<()> {
    if footer.encryption.is_some() {
        return unsupported("it is encrypted");
    }
    let mut expected = vec![0];
    for (id, of) in footer.types.iter().enumerate() {
        let children = match Kind::try_from(of.kind) {
            Ok(Kind::Struct) => of.names.len(),
            Ok(Kind::Map) => 2,
            Ok(Kind::List) => 1,
            Ok(_) => 0,
            Err(_) => return unsupported("it has a type that Spark lacks"),
        };
        let is_sound = expected.pop() == Some(id as u32) && of.children.len() == children;
        damaged_unless(is_sound, "its types are not a tree")?;
        expected.extend(of.children.iter().rev());
    }
    damaged_unless(expected.is_empty(), "its types are not a tree")
}
