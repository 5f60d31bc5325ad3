//! From a split to the chunks that must be read.

use std::sync::Arc;

use ferro_plan::{FileSplit, Fill, ParquetScan};

use super::binding::Binding;
use super::chunk::{Fetched, HostChunk, max_group_bytes};
use super::chunk_cache::{Key, ReadyChunk};
use super::conversion::Rebase;
use super::element::Repetition;
use super::fill::MarkedRows;
use super::footer::{Footer, RowGroup};
use super::footer_cache::footer_of;
use super::nested::{Binder, Tree};
use super::page_index::Pages;
use super::skipping::{Selection, Skipping};
use super::tuning::Tuning;
use crate::fetch::{OpenFile, Staged};
use crate::refusal::{Readable, damaged_unless, unsupported};
use crate::scan::{FileFormat, Size, Unit};

/// What an entry of a nested leaf takes, besides twice its value: once decoded and once assembled.
const NESTED_ENTRY_BYTES: usize = 16;

/// One for each of the scan's columns. `None` if it is flat, or if the file lacks it.
pub type Trees = Arc<[Option<Tree>]>;

pub struct Parquet {
    pub scan: ParquetScan,
    pub tuning: Tuning,
}

pub struct SplitPlan {
    footer: Arc<Footer>,
    /// One for each of the scan's columns, which is `None` if it is nested or if the file lacks it.
    /// Then those of the trees' leaves. A unit has a range for each.
    bindings: Vec<Option<Binding>>,
    pub trees: Trees,
    /// The scan's columns that the file lacks, and that are not null for that.
    pub filled: Vec<usize>,
    pub marked: MarkedRows,
    /// The row group of each unit, and what is read of it.
    groups: Vec<(usize, Selection)>,
}

impl FileFormat for Parquet {
    type Plan = SplitPlan;
    type Part = ReadyChunk;

    fn plan(&self, file: &OpenFile, split: &FileSplit) -> Readable<(SplitPlan, Vec<Unit>)> {
        let footer = footer_of(file)?;
        let (bindings, trees) = bind(&self.scan, &footer)?;
        let is_filled = |&at: &usize| {
            self.scan.columns[at].fill != Fill::Null
                && bindings[at].is_none()
                && trees[at].is_none()
        };
        let filled = (0..trees.len()).filter(is_filled).collect();
        let mut plan = SplitPlan {
            footer,
            bindings,
            trees,
            filled,
            marked: MarkedRows::load(file, split)?,
            groups: Vec::new(),
        };
        let selected = split.start..split.start.saturating_add(split.length);
        let (mut resume, mut units) = (split.start, Vec::new());
        for (index, group) in plan.footer.row_groups.iter().enumerate() {
            if group.rows == 0 || !selected.contains(&group.midpoint) {
                continue;
            }
            if group.midpoint < resume {
                return unsupported("its row groups are out of order");
            }
            if let Some(selection) = plan.select(&self.scan, group, file)? {
                let size = share_of(plan.measure(&self.scan, group, file)?, &selection);
                let ranges = selection.pages.iter().map(|it| Some(it.as_ref()?.bytes.clone()));
                units.push(Unit { resume, size, ranges: ranges.collect() });
                plan.groups.push((index, selection));
            }
            resume = group.midpoint + 1;
        }
        Ok((plan, units))
    }

    fn prepare(
        &self,
        file: &OpenFile,
        plan: &SplitPlan,
        unit: usize,
        part: usize,
        mut bytes: Staged,
    ) -> Readable<ReadyChunk> {
        let bound = plan.bindings[part].zip(plan.pages(unit, part));
        let (binding, pages) = bound.expect("only a bound column has a range");
        if !pages.dictionary.is_empty() {
            bytes = file.read(pages.dictionary.clone())?.followed_by(file.device(), &bytes);
        }
        let fetched = Fetched {
            info: &plan.footer.row_groups[plan.groups[unit].0].chunks[binding.leaf],
            leaf: &plan.footer.schema.leaves[binding.leaf],
            pages,
            stored: bytes,
        };
        let chunk =
            HostChunk::new(file.device(), &self.scan, self.tuning, binding.conversion, fetched)?;
        Ok(ReadyChunk::new(file, chunk, self.key(file, plan, unit, part)))
    }

    fn recall(
        &self,
        file: &OpenFile,
        plan: &SplitPlan,
        unit: usize,
        part: usize,
    ) -> Option<ReadyChunk> {
        self.key(file, plan, unit, part)?.find(file)
    }
}

impl Parquet {
    fn key(&self, file: &OpenFile, plan: &SplitPlan, unit: usize, part: usize) -> Option<Key> {
        Key::new(&self.scan, file, plan.pages(unit, part)?.bytes.clone(), plan.bindings[part]?)
    }
}

impl SplitPlan {
    /// How many rows the file has before a unit.
    pub fn first_row(&self, unit: usize) -> usize {
        self.footer.row_groups[self.groups[unit].0].first_row + self.skipped_rows(unit)
    }

    /// How many rows its row group has before it.
    pub fn skipped_rows(&self, unit: usize) -> usize {
        self.groups[unit].1.rows.start
    }

    fn select(
        &self,
        scan: &ParquetScan,
        group: &RowGroup,
        file: &OpenFile,
    ) -> Readable<Option<Selection>> {
        let is_null =
            &|column: usize| self.trees[column].is_none() && !self.filled.contains(&column);
        Skipping { scan, file, footer: &self.footer, group, bindings: &self.bindings, is_null }
            .select()
    }

    fn pages(&self, unit: usize, part: usize) -> Option<&Pages> {
        self.groups[unit].1.pages[part].as_ref()
    }

    fn measure(&self, scan: &ParquetScan, group: &RowGroup, file: &OpenFile) -> Readable<Size> {
        let max_bytes = max_group_bytes(file.device());
        let (mut stored, mut uncompressed, mut nested) = (0, 0usize, 0);
        for binding in self.bindings.iter().flatten() {
            let chunk = &group.chunks[binding.leaf];
            damaged_unless(chunk.bytes().end <= file.size(), "a chunk lies outside the file")?;
            let leaf = &self.footer.schema.leaves[binding.leaf];
            let most = if leaf.levels.repetition > 0 { i32::MAX as usize } else { group.rows };
            let entries = chunk.values as usize;
            damaged_unless((group.rows..=most).contains(&entries), "its row counts disagree")?;
            if leaf.is_nested {
                nested +=
                    entries * (2 * usize::from(binding.conversion.width) + NESTED_ENTRY_BYTES);
            }
            stored += chunk.stored_bytes;
            uncompressed = uncompressed.saturating_add(chunk.uncompressed_bytes);
        }
        if stored.max(uncompressed) > max_bytes {
            return unsupported(format!("a row group's pages take over {max_bytes} bytes"));
        }
        let row_bytes: usize = scan.columns.iter().map(|column| column.data_type.width() + 1).sum();
        let decoded = uncompressed + nested + group.rows * row_bytes;
        Ok(Size { rows: group.rows, stored, decoded })
    }
}

/// What a selection takes of its row group's size.
fn share_of(whole: Size, selection: &Selection) -> Size {
    let bytes =
        |it: &Pages| it.bytes.end - it.bytes.start + it.dictionary.end - it.dictionary.start;
    let stored = selection.pages.iter().flatten().map(bytes).sum::<u64>() as usize;
    let decoded = whole.decoded as f64 * (stored + 1) as f64 / (whole.stored + 1) as f64;
    Size { rows: selection.rows.len(), stored, decoded: decoded as usize }
}

fn bind(scan: &ParquetScan, footer: &Footer) -> Readable<(Vec<Option<Binding>>, Trees)> {
    let (schema, rebase) = (&footer.schema, Rebase::of(footer, scan.corrected_calendar));
    let (mut bindings, mut trees) = (vec![None; scan.columns.len()], Vec::new());
    if scan.requires_ids && !schema.has_ids() {
        return unsupported("it has no field ids");
    }
    let wanted = scan.columns.iter().map(|column| (&*column.name, column.id));
    let nodes = schema.find_all(schema.root(), wanted, scan.case_sensitive)?;
    for (at, (column, node)) in scan.columns.iter().zip(nodes).enumerate() {
        trees.push(None);
        let Some(node) = node else {
            if column.fill == Fill::Unknown {
                return unsupported(format!("it lacks the column `{}`", column.name));
            }
            continue;
        };
        if matches!(column.fill, Fill::RowIndex | Fill::Marks) {
            return unsupported(format!("it has a column named `{}`", column.name));
        }
        if let Some(nested) = scan.nested.iter().find(|nested| nested.column == at) {
            let bindings = &mut bindings;
            let mut binder = Binder { scan, schema, rebase, bindings };
            trees[at] = Some(binder.field(node, &nested.file_type)?);
        } else if let Some(leaf) = node.leaf.filter(|_| node.repetition != Repetition::Repeated) {
            bindings[at] = Some(Binding::new(scan, schema, leaf, column.data_type, rebase)?);
        } else {
            return unsupported(format!("its column `{}` is nested", column.name));
        }
    }
    Ok((bindings, trees.into()))
}
