//! A buffer's texels where the device cannot see them in place: it has no buffer views, or none of their format.
//!
//! The device copies them into the rows of a 2D image, and converts them there. Shaders then get that image, or a
//! second buffer that is filled from it. Stores go back the same way at the next barrier.

use std::sync::Arc;

use mgl_hal::{self as hal, Aspects, Dimension, Features, Format, FormatUses, TextureUses};
use mgl_state::format::InternalFormat;
use mgl_transpile::BUFFER_TEXTURE_ROW;

use super::buffer_texture::{BufferTexture, BufferView};
use super::storage::{Shape, Viewpoint};
use super::upload::tight_layout;
use super::{Image, Storage, StoredFormat};
use crate::objects::buffer::BufferStorage;
use crate::{Context, Result};

/// How a shader sees a buffer's texels.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(super) struct Sight {
    /// What the buffer's bits are.
    pub own: Format,
    /// What the shader declares. It holds the same values.
    pub shown: Format,
    pub texels: u32,
    pub is_image: bool,
}

pub(super) struct BufferCopy {
    sight: Sight,
    own: Rows,
    /// `None` if the shader can see `own`.
    shown: Option<Rows>,
    /// What the shader gets on a device that has buffer views.
    buffer: Option<BufferView>,
}

/// A copy that is newer than its buffer.
pub(super) struct StoredBuffer {
    copy: Arc<BufferCopy>,
    storage: Arc<BufferStorage>,
    offset: u64,
}

/// Texels in rows of [`BUFFER_TEXTURE_ROW`].
struct Rows {
    image: Image,
    /// Integers that carry the bits to and from a buffer, if the device cannot copy the image's own.
    bits: Option<Image>,
}

/// The GL format that has exactly the bits of a device's.
fn named(format: Format) -> InternalFormat {
    let fits = |gl: &InternalFormat| gl.is_sized() && !gl.base().is_legacy() && gl.exact_storage() == Some(format);
    InternalFormat::ALL.iter().copied().find(fits).unwrap_or(InternalFormat::Rgba8)
}

impl BufferCopy {
    fn shown(&self) -> &Rows {
        self.shown.as_ref().unwrap_or(&self.own)
    }
}

impl Context {
    /// A view of a copy of a buffer texture's present contents; `None` if the buffer does not hold them.
    pub(super) fn copied_buffer(
        &mut self,
        texture: &mut BufferTexture,
        sight: Sight,
        written: bool,
    ) -> Result<Option<hal::View>> {
        let Some(storage) = texture.storage_with(sight.texels, sight.own) else { return Ok(None) };
        texture.copies.retain(|copy| copy.sight.texels == sight.texels);
        let copy = match texture.copies.iter().find(|copy| copy.sight == sight) {
            Some(copy) => copy.clone(),
            None => {
                let copy = Arc::new(self.new_buffer_copy(sight)?);
                texture.copies.push(copy.clone());
                copy
            }
        };
        if !self.images.stored_buffers.iter().any(|stored| Arc::ptr_eq(&stored.copy, &copy)) {
            let offset = texture.offset as u64;
            self.fill_rows(&copy.own, sight.texels, storage.handle, offset)?;
            if let Some(shown) = &copy.shown {
                self.convert_image(&copy.own.image, &shown.image, Aspects::COLOR)?;
            }
            if let Some(view) = &copy.buffer {
                self.drain_rows(copy.shown(), sight.texels, view.storage.handle, 0)?;
            }
            if written {
                self.images.stored_buffers.push(StoredBuffer { copy: copy.clone(), storage, offset });
            }
        }
        let viewpoint = Viewpoint { storage: sight.is_image, ..Viewpoint::plain(Dimension::D2, Aspects::COLOR) };
        copy.buffer.as_ref().map_or_else(|| copy.shown().image.view(viewpoint), |buffer| Ok(buffer.view)).map(Some)
    }

    /// Brings what shaders stored to copies of buffers back to those buffers.
    pub(crate) fn write_back_buffer_images(&mut self) -> Result<()> {
        for StoredBuffer { copy, storage, offset } in std::mem::take(&mut self.images.stored_buffers) {
            self.device.check(self.queue.barrier(hal::Barriers::all() - hal::Barriers::FEEDBACK_LOOP))?;
            if let Some(view) = &copy.buffer {
                self.fill_rows(copy.shown(), copy.sight.texels, view.storage.handle, 0)?;
            }
            if let Some(shown) = &copy.shown {
                self.convert_image(&shown.image, &copy.own.image, Aspects::COLOR)?;
            }
            self.drain_rows(&copy.own, copy.sight.texels, storage.handle, offset)?;
        }
        Ok(())
    }

    fn new_buffer_copy(&self, sight: Sight) -> Result<BufferCopy> {
        let has_views = self.device.capabilities.has(Features::BUFFER_VIEWS);
        let uses = if sight.is_image && !has_views { TextureUses::STORAGE } else { TextureUses::empty() };
        let (own, shown) = match sight.own == sight.shown {
            true => (self.new_rows(sight.own, sight.texels, uses)?, None),
            false => (
                self.new_rows(sight.own, sight.texels, TextureUses::empty())?,
                Some(self.new_rows(sight.shown, sight.texels, uses)?),
            ),
        };
        let buffer = has_views.then(|| {
            let bytes = sight.texels as usize * sight.shown.block_bytes() as usize;
            let storage = BufferStorage::new(&self.device, bytes, hal::BufferUses::empty())?;
            BufferView::new(&self.device, Arc::new(storage), 0..bytes, sight.shown)
        });
        Ok(BufferCopy { sight, own, shown, buffer: buffer.transpose()? })
    }

    fn new_rows(&self, exact: Format, texels: u32, uses: TextureUses) -> Result<Rows> {
        let size = [texels.min(BUFFER_TEXTURE_ROW), texels.div_ceil(BUFFER_TEXTURE_ROW)];
        let format = match uses.is_empty() {
            true => StoredFormat::choose(&self.device.capabilities, named(exact), Dimension::D2)?,
            false => StoredFormat { gl: named(exact), device: exact },
        };
        let image = Storage::new(&self.device, format, Shape { uses, ..Shape::plane(size, 1) })?.level(0);
        let is_direct = format.device == exact && image.storage.supports(FormatUses::READ);
        let bits =
            (!is_direct).then(|| Image::plane(&self.device, StoredFormat::bits_of(exact.block_bytes()), size, 1));
        Ok(Rows { image, bits: bits.transpose()? })
    }

    fn fill_rows(&mut self, rows: &Rows, texels: u32, buffer: hal::Buffer, offset: u64) -> Result<()> {
        for (region, layout, start) in runs(rows.bits.as_ref().unwrap_or(&rows.image), texels) {
            let from = hal::BufferOffset { buffer: Some(buffer), offset: offset + start };
            self.device.check(self.queue.copy_buffer_to_texture(&from, &layout, &region))?;
        }
        rows.bits.iter().try_for_each(|bits| self.mirror_image(bits, &rows.image))
    }

    fn drain_rows(&mut self, rows: &Rows, texels: u32, buffer: hal::Buffer, offset: u64) -> Result<()> {
        rows.bits.iter().try_for_each(|bits| self.mirror_image(&rows.image, bits))?;
        runs(rows.bits.as_ref().unwrap_or(&rows.image), texels).try_for_each(|(region, layout, start)| {
            let to = hal::BufferOffset { buffer: Some(buffer), offset: offset + start };
            self.device.check(self.queue.copy_texture_to_buffer(&region, &layout, &to))
        })
    }
}

/// The whole rows of a copy, and the rest of its texels: each with its layout and its start in the buffer.
fn runs(copy: &Image, texels: u32) -> impl Iterator<Item = (hal::TextureRegion, hal::MemoryLayout, u64)> {
    let layout = tight_layout(copy.format.device.block_bytes() as usize, copy.size);
    let (rows, rest) = (texels / BUFFER_TEXTURE_ROW, texels % BUFFER_TEXTURE_ROW);
    let parts =
        [(0, [BUFFER_TEXTURE_ROW, rows, 1]), (rows, [rest, 1, 1])].into_iter().filter(|(_, size)| !size.contains(&0));
    parts.map(move |(row, size)| {
        (copy.part([0, row, 0], size).region(Aspects::COLOR), layout, u64::from(row) * layout.row_bytes)
    })
}
