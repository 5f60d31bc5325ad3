//! From a split to the chunks that must be read.

use ferro_device::Device;
use ferro_plan::{FileSplit, ParquetScan};

use super::ahead::Task;
use super::conversion::Rebase;
use super::file::ParquetFile;
use super::footer::{Footer, RowGroup};
use super::kernels::Conversion;
use super::refusal::{Readable, damaged_unless, unsupported};
use super::statistics::{Summary, may_hold};

pub struct SplitPlan {
    pub file: ParquetFile,
    /// One for each of the scan's columns. `None` if the file lacks it.
    pub bindings: Vec<Option<Binding>>,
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
        let bindings = bind(scan, &file.footer)?;
        let mut plan = Self { file, bindings, groups: Vec::new() };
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
            None => Summary::ALL_NULL,
        };
        scan.filters.iter().all(|filter| may_hold(filter, &summary))
    }

    fn measure(&self, scan: &ParquetScan, group: &RowGroup, max_bytes: usize) -> Readable<Size> {
        let (mut stored, mut uncompressed) = (0, 0usize);
        for binding in self.bindings.iter().flatten() {
            let chunk = &group.chunks[binding.leaf];
            let end = chunk.start + chunk.stored_bytes as u64;
            damaged_unless(end <= self.file.len, "a chunk lies outside the file")?;
            damaged_unless(chunk.values == group.rows as u64, "its row counts disagree")?;
            stored += chunk.stored_bytes;
            uncompressed = uncompressed.saturating_add(chunk.uncompressed_bytes);
        }
        if stored.max(uncompressed) > max_bytes {
            return unsupported(format!("a row group's pages take over {max_bytes} bytes"));
        }
        let types =
            scan.columns.iter().map(|column| &column.data_type).chain(&scan.partition_types);
        let row_bytes: usize = types.map(|data_type| data_type.width() + 1).sum();
        Ok(Size { rows: group.rows, stored, decoded: uncompressed + group.rows * row_bytes })
    }
}

fn bind(scan: &ParquetScan, footer: &Footer) -> Readable<Vec<Option<Binding>>> {
    let rebase = Rebase::of(footer, scan.corrected_calendar);
    let mut bindings = Vec::with_capacity(scan.columns.len());
    for column in &scan.columns {
        let Some(leaf) = footer.schema.find(&column.name, scan.case_sensitive)? else {
            bindings.push(None);
            continue;
        };
        let from = &footer.schema.leaves[leaf];
        let Some(conversion) = Conversion::new(from, column.data_type, rebase) else {
            return unsupported(format!(
                "its column `{}` is {:?} with annotation {:?}, which is not read as {:?}",
                column.name, from.physical, from.annotation, column.data_type
            ));
        };
        bindings.push(Some(Binding { leaf, conversion }));
    }
    Ok(bindings)
}
