//! From a split to the chunks that must be read.

use std::sync::Arc;

use ferro_device::Device;
use ferro_plan::{DataType, FileSplit, ParquetScan};

use super::ahead::Task;
use super::conversion::{Rebase, is_wider};
use super::element::Repetition;
use super::file::ParquetFile;
use super::footer::{Footer, RowGroup};
use super::kernels::Conversion;
use super::nested::{Binder, Tree};
use super::refusal::{Readable, damaged_unless, unsupported};
use super::schema::Schema;
use super::statistics::{Summary, may_hold};

/// What an entry of a nested leaf takes, besides twice its value: once decoded and once assembled.
const NESTED_ENTRY_BYTES: usize = 16;

/// One for each of the scan's columns. `None` if it is flat, or if the file lacks it.
pub type Trees = Arc<[Option<Tree>]>;

pub struct SplitPlan {
    pub file: ParquetFile,
    /// One for each of the scan's columns, which is `None` if it is nested or if the file lacks it.
    /// Then those of the trees' leaves.
    pub bindings: Vec<Option<Binding>>,
    pub trees: Trees,
    pub groups: Vec<GroupPlan>,
}

#[derive(Clone, Copy)]
pub struct Binding {
    pub leaf: usize,
    pub conversion: Conversion,
}

#[derive(Clone, Copy)]
pub struct GroupPlan {
    pub index: usize,
    /// From this offset on, the split selects this row group and the later ones.
    pub resume: u64,
    pub size: Size,
}

#[derive(Clone, Copy, Default)]
pub struct Size {
    pub rows: usize,
    /// Bytes in the file.
    pub stored: usize,
    /// Bytes of uncompressed pages, and of the columns that they become.
    pub decoded: usize,
}

impl std::ops::Add for Size {
    type Output = Self;

    fn add(self, other: Self) -> Self {
        Self {
            rows: self.rows + other.rows,
            stored: self.stored + other.stored,
            decoded: self.decoded + other.decoded,
        }
    }
}

/// The most bytes that the wanted pages of one row group may take, as all are on the device at once.
pub fn max_group_bytes(device: &Device) -> usize {
    (device.usage().device_limit / 3).min(1 << 30)
}

impl SplitPlan {
    pub fn new(Task { device, scan, remote, .. }: &Task, split: &FileSplit) -> Readable<Self> {
        let file = ParquetFile::open(&split.path, remote.as_deref())?;
        let (bindings, trees) = bind(scan, &file.footer)?;
        let mut plan = Self { file, bindings, trees, groups: Vec::new() };
        let selected = split.start..split.start.saturating_add(split.length);
        let (mut resume, max_bytes) = (split.start, max_group_bytes(device));
        for (index, group) in plan.file.footer.row_groups.iter().enumerate() {
            if group.rows == 0 || !selected.contains(&group.midpoint) {
                continue;
            }
            if group.midpoint < resume {
                return unsupported("its row groups are out of order");
            }
            if plan.may_match(scan, group) {
                let size = plan.measure(scan, group, max_bytes)?;
                plan.groups.push(GroupPlan { index, resume, size });
            }
            resume = group.midpoint + 1;
        }
        Ok(plan)
    }

    fn may_match(&self, scan: &ParquetScan, group: &RowGroup) -> bool {
        let footer = &self.file.footer;
        let summary = |column: usize| match &self.bindings[column] {
            Some(Binding { leaf, conversion }) => Summary::new(
                &group.chunks[*leaf].statistics,
                group.rows,
                &footer.schema.leaves[*leaf],
                footer.type_ordered[*leaf],
                conversion,
            ),
            None if self.trees[column].is_some() => Summary::UNKNOWN,
            None => Summary::ALL_NULL,
        };
        scan.filters.iter().all(|filter| may_hold(filter, &summary))
    }

    fn measure(&self, scan: &ParquetScan, group: &RowGroup, max_bytes: usize) -> Readable<Size> {
        let (mut stored, mut uncompressed, mut nested) = (0, 0usize, 0);
        for binding in self.bindings.iter().flatten() {
            let chunk = &group.chunks[binding.leaf];
            let end = chunk.start + chunk.stored_bytes as u64;
            damaged_unless(end <= self.file.len, "a chunk lies outside the file")?;
            let leaf = &self.file.footer.schema.leaves[binding.leaf];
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
        let types =
            scan.columns.iter().map(|column| &column.data_type).chain(&scan.partition_types);
        let row_bytes: usize = types.map(|data_type| data_type.width() + 1).sum();
        let decoded = uncompressed + nested + group.rows * row_bytes;
        Ok(Size { rows: group.rows, stored, decoded })
    }
}

impl Binding {
    pub fn new(
        schema: &Schema,
        leaf: usize,
        to: DataType,
        rebase: Rebase,
        widens: bool,
    ) -> Readable<Self> {
        let from = &schema.leaves[leaf];
        match Conversion::new(from, to, rebase).filter(|_| widens || !is_wider(from, to)) {
            Some(conversion) => Ok(Self { leaf, conversion }),
            None => unsupported(format!(
                "its column `{}` is {:?} with annotation {:?}, which is not read as {to:?}",
                from.name, from.physical, from.annotation
            )),
        }
    }
}

fn bind(scan: &ParquetScan, footer: &Footer) -> Readable<(Vec<Option<Binding>>, Trees)> {
    let (schema, rebase) = (&footer.schema, Rebase::of(footer, scan.corrected_calendar));
    let ParquetScan { widens, case_sensitive, structs_outlive_fields, .. } = *scan;
    let (mut bindings, mut trees) = (vec![None; scan.columns.len()], Vec::new());
    for (at, column) in scan.columns.iter().enumerate() {
        trees.push(None);
        let Some(node) = schema.find(schema.root(), &column.name, case_sensitive)? else {
            continue;
        };
        if let Some(nested) = scan.nested.iter().find(|nested| nested.column == at) {
            let bindings = &mut bindings;
            let mut binder =
                Binder { schema, rebase, widens, case_sensitive, structs_outlive_fields, bindings };
            trees[at] = Some(binder.field(node, &nested.file_type)?);
        } else if let Some(leaf) = node.leaf.filter(|_| node.repetition != Repetition::Repeated) {
            bindings[at] = Some(Binding::new(schema, leaf, column.data_type, rebase, widens)?);
        } else {
            return unsupported(format!("its column `{}` is nested", column.name));
        }
    }
    Ok((bindings, trees.into()))
}
