//! Moving texels into, out of and between textures.

use ash::vk;
use mgl_hal::{Aspects, Blit, BufferOffset, MemoryLayout, Result, Target, TextureRegion};

use super::Queue;
use super::resources::Touch;
use crate::convert;
use crate::error::required;
use crate::memory::Place;

const LAYOUT: vk::ImageLayout = vk::ImageLayout::GENERAL;

/// A region as rows of texels or blocks.
#[derive(Clone, Copy)]
struct Rows {
    block_bytes: u64,
    block_edge: u32,
    row_bytes: u64,
    rows: u64,
    layers: u64,
}

impl Rows {
    fn packed(self) -> MemoryLayout {
        MemoryLayout { row_bytes: self.row_bytes, layer_bytes: self.row_bytes * self.rows }
    }

    /// From the first byte to the last.
    fn span(self, layout: &MemoryLayout) -> u64 {
        (self.layers - 1) * layout.layer_bytes + (self.rows - 1) * layout.row_bytes + self.row_bytes
    }

    fn copy(self, source: &[u8], from: &MemoryLayout, destination: &mut [u8], to: &MemoryLayout) {
        let is_packed = |layout| {
            self.span(layout) == self.span(&self.packed()) && (self.rows == 1 || layout.row_bytes == self.row_bytes)
        };
        let (length, rows, layers) = match is_packed(from) && is_packed(to) {
            true => (self.span(from), 1, 1),
            false => (self.row_bytes, self.rows, self.layers),
        };
        for (layer, row) in (0..layers).flat_map(|layer| (0..rows).map(move |row| (layer, row))) {
            let start = |layout: &MemoryLayout| (layer * layout.layer_bytes + row * layout.row_bytes) as usize;
            destination[start(to)..][..length as usize].copy_from_slice(&source[start(from)..][..length as usize]);
        }
    }
}

impl Queue {
    /// `None` for an empty region.
    fn rows(&mut self, region: &TextureRegion, write: bool) -> Result<Option<Rows>> {
        if region.size.contains(&0) {
            return Ok(None);
        }
        self.submit_if_full()?;
        let format = self.resources.texture(region.texture, write.then_some(region))?.0.shared.desc.format;
        let (block_bytes, block_edge) = (u64::from(format.transfer_bytes(region.aspects)), format.block_edge());
        let [columns, rows] = [0, 1].map(|axis| u64::from(region.size[axis].div_ceil(block_edge)));
        Ok(Some(Rows {
            block_bytes,
            block_edge,
            row_bytes: columns * block_bytes,
            rows,
            layers: region.size[2].into(),
        }))
    }

    /// Records a copy between memory and a texture, which is `to_texture` or from it. Way has been made for it.
    fn transfer(
        &mut self,
        memory: Place,
        layout: &MemoryLayout,
        region: &TextureRegion,
        rows: Rows,
        to_texture: bool,
    ) -> Result<()> {
        let texture = self.resources.image(region.texture)?;
        let (subresource, offset, extent) = texture.locate(region.level, region.aspects, region.origin, region.size);
        let mut copy = vk::BufferImageCopy::default()
            .buffer_offset(memory.offset)
            .image_subresource(subresource)
            .image_offset(offset)
            .image_extent(extent);
        if rows.rows * rows.layers > 1 {
            copy.buffer_row_length = (layout.row_bytes / rows.block_bytes) as u32 * rows.block_edge;
        }
        if rows.layers > 1 {
            copy.buffer_image_height = (layout.layer_bytes / layout.row_bytes.max(1)) as u32 * rows.block_edge;
        }
        let image = texture.image;
        if to_texture {
            return self.copy_to_image(memory.buffer, image, copy);
        }
        let commands = self.commands()?;
        // SAFETY: both sides were ordered, and the queue keeps them.
        unsafe { self.gpu.raw.cmd_copy_image_to_buffer(commands, image, LAYOUT, memory.buffer, &[copy]) };
        Ok(())
    }

    pub(super) fn write_texels(&mut self, region: &TextureRegion, layout: &MemoryLayout, data: &[u8]) -> Result<()> {
        let Some(rows) = self.rows(region, true)? else { return Ok(()) };
        let (packed, size) = (rows.packed(), rows.span(&rows.packed()));
        let room = self.uploads.take(&mut self.resources, size)?;
        // SAFETY: the room was just taken.
        rows.copy(data, layout, unsafe { room.bytes(size as usize) }, &packed);
        self.make_way(&[Touch::Region(*region, true)])?;
        self.transfer(room, &packed, region, rows, true)
    }

    pub(super) fn read_texels(&mut self, region: &TextureRegion, layout: &MemoryLayout, data: &mut [u8]) -> Result<()> {
        let Some(rows) = self.rows(region, false)? else { return Ok(()) };
        let (packed, size) = (rows.packed(), rows.span(&rows.packed()));
        let room = self.downloads.take(&mut self.resources, size)?;
        self.make_way(&[Touch::Region(*region, false)])?;
        self.transfer(room, &packed, region, rows, false)?;
        self.finish_download(room, size as usize, |bytes| rows.copy(bytes, &packed, data, layout))
    }

    pub(super) fn transfer_with_buffer(
        &mut self,
        buffer: &BufferOffset,
        layout: &MemoryLayout,
        region: &TextureRegion,
        to_texture: bool,
    ) -> Result<()> {
        let Some(rows) = self.rows(region, to_texture)? else { return Ok(()) };
        self.make_way(&[Touch::at(buffer, rows.span(layout), !to_texture)?, Touch::Region(*region, to_texture)])?;
        let memory = self.resources.place(buffer.buffer)?.at(buffer.offset);
        self.transfer(memory, layout, region, rows, to_texture)
    }

    /// Orders a command between two regions, and gives each side's image, subresource, offset and extent.
    fn between(
        &mut self,
        source: &TextureRegion,
        destination: &TextureRegion,
    ) -> Result<(vk::CommandBuffer, [Side; 2])> {
        self.submit_if_full()?;
        let commands = self.outside_pass(&[Touch::Region(*source, false), Touch::Region(*destination, true)])?;
        let mut side = |region: &TextureRegion| -> Result<Side> {
            let texture = self.resources.image(region.texture)?;
            let (layers, offset, extent) = texture.locate(region.level, region.aspects, region.origin, region.size);
            Ok(Side { image: texture.image, samples: texture.desc.samples, layers, offset, extent })
        };
        Ok((commands, [side(source)?, side(destination)?]))
    }

    pub(super) fn copy_texels(&mut self, source: &TextureRegion, destination: &TextureRegion) -> Result<()> {
        if source.size.contains(&0) {
            return Ok(());
        }
        let (commands, [from, to]) = self.between(source, destination)?;
        let copy = vk::ImageCopy {
            src_subresource: from.layers,
            src_offset: from.offset,
            dst_subresource: to.layers,
            dst_offset: to.offset,
            // Between layers and slices, the depth is the volume's.
            extent: vk::Extent3D { depth: from.extent.depth.max(to.extent.depth), ..from.extent },
        };
        // SAFETY: both regions were ordered, and core has checked that they match.
        unsafe { self.gpu.raw.cmd_copy_image(commands, from.image, LAYOUT, to.image, LAYOUT, &[copy]) };
        Ok(())
    }

    pub(super) fn blit_texels(&mut self, blit: &Blit) -> Result<()> {
        let source = blitted(&blit.source, blit.source_corners, blit.aspects)?;
        let destination = blitted(&blit.destination, blit.destination_corners, blit.aspects)?;
        if source.size.contains(&0) || destination.size.contains(&0) {
            return Ok(());
        }
        let format = |queue: &mut Self, region: &TextureRegion, write: bool| {
            queue.resources.texture(region.texture, write.then_some(region)).map(|(entry, _)| entry.shared.desc.format)
        };
        let is_alike = format(self, &source, false)? == format(self, &destination, true)?;
        let mirrors = |[x0, y0, x1, y1]: [u32; 4]| (x0 > x1, y0 > y1);
        let is_plain = is_alike
            && source.size == destination.size
            && mirrors(blit.source_corners) == mirrors(blit.destination_corners);
        if is_plain && self.resources.image(source.texture)?.desc.samples == 1 {
            return self.copy_texels(&source, &destination);
        }
        let (commands, [from, to]) = self.between(&source, &destination)?;
        if from.samples > 1 {
            let resolve = vk::ImageResolve {
                src_subresource: from.layers,
                src_offset: from.offset,
                dst_subresource: to.layers,
                dst_offset: to.offset,
                extent: from.extent,
            };
            // SAFETY: both regions were ordered, and core has checked that they match.
            unsafe { self.gpu.raw.cmd_resolve_image(commands, from.image, LAYOUT, to.image, LAYOUT, &[resolve]) };
            return Ok(());
        }
        let corners = |[x0, y0, x1, y1]: [u32; 4], side: &Side| {
            let z = side.offset.z as u32;
            [[x0, y0, z], [x1, y1, z + 1]].map(convert::offset)
        };
        let region = vk::ImageBlit {
            src_subresource: from.layers,
            src_offsets: corners(blit.source_corners, &from),
            dst_subresource: to.layers,
            dst_offsets: corners(blit.destination_corners, &to),
        };
        // SAFETY: both regions were ordered, and core has checked the formats.
        unsafe {
            self.gpu.raw.cmd_blit_image(
                commands,
                from.image,
                LAYOUT,
                to.image,
                LAYOUT,
                &[region],
                convert::filter(blit.filter),
            )
        };
        Ok(())
    }
}

struct Side {
    image: vk::Image,
    samples: u32,
    layers: vk::ImageSubresourceLayers,
    offset: vk::Offset3D,
    extent: vk::Extent3D,
}

fn blitted(target: &Target, [x0, y0, x1, y1]: [u32; 4], aspects: Aspects) -> Result<TextureRegion> {
    Ok(TextureRegion {
        texture: required(target.texture, "texture")?,
        level: target.level,
        aspects,
        origin: [x0.min(x1), y0.min(y1), target.first_layer],
        size: [x0.abs_diff(x1), y0.abs_diff(y1), 1],
    })
}
