//! Making structs, arrays and maps of the columns that a file has for their parts.

use std::ptr::null;

use ferro_column::{Batch, Column, Indices, prefix_sum};
use ferro_device::{Buffer, Result, Stream};
use ferro_plan::DataType;

pub use self::kernels::Container;
use self::kernels::{AssemblyView, MeasureAssembly, WriteAssembly};

mod kernels {
    use ferro_device::abi::*;
    include!(concat!(env!("OUT_DIR"), "/assembly.rs"));
}

/// As `AssemblyView` in `kernels/assembly/assembly.h`.
pub struct Assembly<'a> {
    pub container: Container,
    pub count: usize,
    pub parts: Batch,
    pub definitions: Option<(&'a Buffer, u8)>,
    pub starts: Option<&'a Indices>,
    pub element_starts: Option<&'a Indices>,
}

impl Assembly<'_> {
    /// Gives `None` if the values are too large for one step.
    ///
    /// # Safety
    /// There must be `count` starts, each with a definition, and the parts must have a row for each
    /// struct or each element.
    pub unsafe fn build(&self, stream: &Stream) -> Result<Option<Column>> {
        let (parts, offsets) = (self.parts.table(stream)?, stream.alloc::<i64>(self.count + 1)?);
        let assembly = AssemblyView {
            container: self.container,
            parts: parts.view(),
            definitions: self.definitions.map_or(null(), |(all, _)| all.ptr()),
            definition: self.definitions.map_or(0, |(_, least)| least),
            starts: self.starts.map_or(null(), Indices::ptr),
            count: self.count as i64,
            element_starts: self.element_starts.map_or(null(), Indices::ptr),
            element_count: self.element_starts.map_or(0, Indices::len) as i64,
        };
        // SAFETY: the caller vouches for the view, and there is a size for each value and one more.
        unsafe { stream.launch(MeasureAssembly { assembly, sizes: offsets.ptr_mut() })? };
        prefix_sum(stream, &offsets)?;
        let bytes = stream.read::<i64>(&offsets, self.count)? as usize;
        if bytes > stream.device().step_bytes() {
            return Ok(None);
        }
        let heap = stream.alloc::<u8>(bytes)?;
        let column = Column::alloc(stream, DataType::Binary, self.count, true)?.with_heaps([&heap]);
        let (offsets, heap, out) = (offsets.ptr(), heap.ptr_mut(), column.out());
        // SAFETY: likewise, and each value has as much room as was just measured.
        unsafe { stream.launch(WriteAssembly { assembly, offsets, heap, out })? };
        Ok(Some(column))
    }
}
