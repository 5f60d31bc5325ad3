//! From a split to the streams that must be read.

use std::collections::HashMap;
use std::ops::Range;

use ferro_column::MAX_ROWS;
use ferro_plan::{FileSplit, OrcScan};

use super::blocks::Blocks;
use super::messages::{Encoding, Kind, Statistics, StreamKind, Stripe, StripeFooter};
use super::streams::{Coding, HostStream};
use super::tail::Tail;
use super::tree::{self, Tree};
use crate::assembly::Container;
use crate::calendar::FIRST_UNREBASED_DAY;
use crate::fetch::{OpenFile, Staged};
use crate::refusal::{Readable, Refusal, damaged_unless, unsupported};
use crate::scan::{Bound, FileFormat, Size, Summary, Unit, may_hold};

pub struct Orc(pub OrcScan);

pub struct SplitPlan {
    blocks: Blocks,
    pub trees: Vec<Tree>,
    /// One for each unit.
    pub stripes: Vec<StripePlan>,
}

pub struct StripePlan {
    /// One for each of the unit's ranges. A stream that the stripe lacks is empty.
    pub streams: Vec<(usize, StreamKind, Coding)>,
    pub encodings: Vec<Encoding>,
}

impl FileFormat for Orc {
    type Plan = SplitPlan;
    type Part = HostStream;

    fn plan(&self, file: &OpenFile, split: &FileSplit) -> Readable<(SplitPlan, Vec<Unit>)> {
        let tail = Tail::read(file, !self.0.filters.is_empty())?;
        let trees = tree::bind(&self.0, &tail.footer.types)?;
        let mut plan = SplitPlan { blocks: tail.blocks, trees, stripes: Vec::new() };
        let (selected, mut units) =
            (split.start..split.start.saturating_add(split.length), Vec::new());
        damaged_unless(
            tail.footer.stripes.is_sorted_by(|a, b| a.offset < b.offset),
            "its stripes overlap",
        )?;
        for (number, stripe) in tail.footer.stripes.iter().enumerate() {
            let statistics = tail.statistics.get(number).map_or(&[][..], |it| &it.columns);
            let summary = |at: usize| {
                plan.trees.get(at).map_or(Summary::UNKNOWN, |it| summary(it, statistics))
            };
            let may_match = self.0.filters.iter().all(|filter| may_hold(filter, &summary));
            if stripe.rows > 0 && selected.contains(&stripe.offset) && may_match {
                let (wanted, unit) =
                    self.plan_stripe(&plan.trees, stripe, tail.stripe_footer(file, stripe)?)?;
                plan.stripes.push(wanted);
                units.push(unit);
            }
        }
        Ok((plan, units))
    }

    fn prepare(
        &self,
        file: &OpenFile,
        plan: &SplitPlan,
        unit: usize,
        part: usize,
        bytes: Staged,
    ) -> Readable<HostStream> {
        HostStream::new(file.device(), plan.blocks, plan.stripes[unit].streams[part].2, bytes)
    }
}

impl Orc {
    fn plan_stripe(
        &self,
        trees: &[Tree],
        stripe: &Stripe,
        footer: StripeFooter,
    ) -> Readable<(StripePlan, Unit)> {
        if stripe.rows > MAX_ROWS as u64 {
            return unsupported(format!("a stripe has over {MAX_ROWS} rows"));
        }
        let (mut places, mut end) = (HashMap::new(), stripe.offset);
        for it in &footer.streams {
            let range = end..end.saturating_add(it.length);
            end = range.end;
            places.insert((it.column as usize, it.kind), range);
        }
        let is_within = end - stripe.offset <= stripe.index_length + stripe.data_length;
        damaged_unless(is_within, "a stream lies outside its stripe")?;
        if places.contains_key(&(0, StreamKind::Present as i32)) {
            return unsupported("its rows may be null");
        }
        let mut streams = Vec::new();
        trees.iter().try_for_each(|tree| self.list(tree, &footer, &mut streams))?;
        let place = |&(column, kind, _): &(usize, StreamKind, Coding)| {
            places.get(&(column, kind as i32)).filter(|range| !range.is_empty()).cloned()
        };
        let ranges: Vec<Option<Range<u64>>> = streams.iter().map(place).collect();
        let stored = ranges.iter().flatten().map(|range| (range.end - range.start) as usize).sum();
        let size = Size { rows: stripe.rows as usize, stored, decoded: 0 };
        let plan = StripePlan { streams, encodings: footer.encodings };
        Ok((plan, Unit { resume: stripe.offset, size, ranges }))
    }

    fn list(
        &self,
        tree: &Tree,
        footer: &StripeFooter,
        all: &mut Vec<(usize, StreamKind, Coding)>,
    ) -> Readable<()> {
        use Coding::{ByteRuns, IntegerRuns, Plain};
        use StreamKind::{Data, Dictionary, Length, Present, Secondary};
        let (column, kind) = match tree {
            Tree::Missing(_) => return Ok(()),
            &Tree::Leaf { column, kind, .. } => (column, kind),
            Tree::Nested { column, container, parts } => {
                parts.iter().try_for_each(|part| self.list(part, footer, all))?;
                (*column, if *container == Container::Struct { Kind::Struct } else { Kind::List })
            }
        };
        let encoding =
            footer.encodings.get(column).ok_or(Refusal::Damaged("a column has no encoding"))?;
        let own: &[_] = match (kind, encoding.kind) {
            (Kind::Struct, Encoding::DIRECT) => &[],
            (Kind::Boolean | Kind::Byte, Encoding::DIRECT) => &[(Data, ByteRuns)],
            (Kind::Float | Kind::Double, Encoding::DIRECT) => &[(Data, Plain)],
            (Kind::Short | Kind::Int | Kind::Long | Kind::Date, Encoding::DIRECT_V2) => {
                &[(Data, IntegerRuns)]
            }
            (Kind::List, Encoding::DIRECT_V2) => &[(Length, IntegerRuns)],
            (Kind::Decimal, Encoding::DIRECT_V2) => &[(Data, Plain), (Secondary, IntegerRuns)],
            (Kind::Timestamp, Encoding::DIRECT_V2) => {
                &[(Data, IntegerRuns), (Secondary, IntegerRuns)]
            }
            (Kind::String | Kind::Varchar | Kind::Binary, Encoding::DIRECT_V2) => {
                &[(Data, Plain), (Length, IntegerRuns)]
            }
            (Kind::String | Kind::Varchar, Encoding::DICTIONARY_V2) => {
                &[(Data, IntegerRuns), (Length, IntegerRuns), (Dictionary, Plain)]
            }
            _ => return unsupported("it has the encodings of Hive 0.11, or unknown ones"),
        };
        if kind == Kind::Timestamp
            && !footer.zone.is_empty()
            && !self.0.zone.names.contains(&footer.zone)
        {
            return unsupported(format!(
                "its timestamps are of another time zone, {}",
                footer.zone
            ));
        }
        all.extend(
            [(Present, ByteRuns)].iter().chain(own).map(|&(kind, coding)| (column, kind, coding)),
        );
        Ok(())
    }
}

fn summary<'a>(tree: &Tree, all: &'a [Statistics]) -> Summary<'a> {
    let (statistics, kind) = match tree {
        Tree::Missing(_) => return Summary::ALL_NULL,
        Tree::Leaf { column, kind, .. } if *column < all.len() => (&all[*column], kind),
        _ => return Summary::UNKNOWN,
    };
    let range = || match kind {
        Kind::Byte | Kind::Short | Kind::Int | Kind::Long => statistics
            .integers
            .as_ref()
            .and_then(|it| Some([it.min?, it.max?].map(|it| Bound::Int(it.into())))),
        Kind::Date => {
            let dates = statistics.dates.as_ref()?;
            let least = dates.min.filter(|&day| day >= FIRST_UNREBASED_DAY)?;
            Some([least, dates.max?].map(|it| Bound::Int(it.into())))
        }
        Kind::String | Kind::Varchar => {
            let text = statistics.strings.as_ref()?;
            // Java's writer replaces bytes that are not UTF-8, which moves a bound.
            let bound = |bytes: &'a Option<Vec<u8>>| {
                let text = str::from_utf8(bytes.as_deref()?).ok()?;
                (!text.contains(char::REPLACEMENT_CHARACTER))
                    .then_some(Bound::Bytes(text.as_bytes()))
            };
            Some([bound(&text.min)?, bound(&text.max)?])
        }
        _ => None,
    };
    Summary {
        may_have_nulls: statistics.has_null != Some(false),
        may_have_values: statistics.values != Some(0),
        range: range(),
    }
}
