//! The vertices of display lists, in buffers that have no names.
//!
//! Small meshes of one layout share a *page*, so that going from one to the next changes no state. A page is only added
//! to, and is freed with the last of its meshes.

use std::num::NonZeroU32;
use std::sync::Arc;

use mgl_hal::BufferUses;

use super::legacy_draws::LAYOUTS;
use super::{RowDraw, RowLayout, RowState};
use crate::objects::buffer::BufferObject;
use crate::*;

/// A page is small because one mesh can keep it alive.
const PAGE_BYTES: usize = 32 << 10;
const MOST_PAGED_BYTES: usize = PAGE_BYTES / 8;

pub(super) struct OpenPage {
    layout: RowLayout,
    buffer: Arc<BufferObject>,
    used: usize,
}

/// Rows of vertices on the device.
pub struct StoredRows {
    /// All rows in it have one layout.
    pub(super) buffer: Arc<BufferObject>,
    /// What a row holds.
    pub layout: RowLayout,
    /// The number of the first row.
    pub first: u32,
    /// The draw of the indices that were stored with them.
    pub indexed: Option<RowDraw>,
}

#[doc(hidden)]
impl Context {
    /// Puts rows on the device, with indices that count from the first of them.
    pub fn store_rows(
        &mut self,
        state: &mut RowState,
        layout: RowLayout,
        mut bytes: Vec<u8>,
        indices: Option<(Primitive, &[u32])>,
    ) -> Result<StoredRows> {
        let (stride, list) = (layout.stride as usize, indices.map_or(&[][..], |indices| indices.1));
        let is_short = bytes.len() / stride <= u16::MAX.into();
        let ty = if is_short { IndexType::U16 } else { IndexType::U32 };
        let length = bytes.len() + list.len() * ty.bytes();
        // Another context could convert a page before it sees what was added last, and would keep the result.
        let is_paged = length <= MOST_PAGED_BYTES && !self.share.is_shared();
        let page = is_paged.then(|| self.page_with_room(state, &layout, length)).transpose()?;

        let start = page.map_or(0, |page| state.pages[page].used);
        let first = (start / stride) as u32;
        let indexed = indices.map(|(mode, list)| RowDraw {
            mode,
            index_type: Some(ty),
            start: start + bytes.len(),
            count: list.len() as u32,
        });
        if is_short {
            bytes.extend(list.iter().flat_map(|&index| ((first + index) as u16).to_ne_bytes()));
        } else {
            bytes.extend_from_slice(bytemuck::cast_slice(list));
        }
        let buffer = match page.map(|page| &mut state.pages[page]) {
            Some(page) => {
                page.used = (start + length).next_multiple_of(stride);
                self.write_unused(&page.buffer, start, &bytes)?;
                page.buffer.clone()
            }
            None => self.unnamed_buffer(length, &bytes)?,
        };
        Ok(StoredRows { buffer, layout, first, indexed })
    }

    /// Reads the first `count` of some stored rows back.
    pub fn read_rows(&mut self, rows: &StoredRows, count: u32) -> Result<Vec<u8>> {
        let stride = rows.layout.stride as usize;
        let mut bytes = mgl_state::pixels::zeroed(count as usize * stride)?;
        self.read_buffer_bytes(&rows.buffer, rows.first as usize * stride, &mut bytes).map(|()| bytes)
    }

    fn page_with_room(&mut self, state: &mut RowState, layout: &RowLayout, length: usize) -> Result<usize> {
        let pages = &mut state.pages;
        match pages.iter().position(|page| page.layout == *layout) {
            Some(open) if pages[open].used + length <= PAGE_BYTES => return Ok(open),
            Some(full) => drop(pages.remove(full)),
            None => drop(pages.drain(..pages.len().saturating_sub(LAYOUTS - 1))),
        }
        pages.push(OpenPage { layout: layout.clone(), buffer: self.unnamed_buffer(PAGE_BYTES, &[])?, used: 0 });
        Ok(pages.len() - 1)
    }

    fn unnamed_buffer(&mut self, size: usize, contents: &[u8]) -> Result<Arc<BufferObject>> {
        let buffer = BufferObject::new(NonZeroU32::MAX);
        self.replace_storage(&buffer, &mut buffer.data(), size, contents, BufferUses::empty())?;
        Ok(Arc::new(buffer))
    }
}
