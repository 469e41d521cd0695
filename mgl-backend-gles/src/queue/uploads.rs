//! Texels from memory or a buffer into a texture.

use mgl_hal::*;

use super::{GlesQueue, differs};
use crate::{enums, formats, objects};

/// The shadows of `UNPACK_ROW_LENGTH` and `UNPACK_IMAGE_HEIGHT`.
#[derive(Default)]
pub(super) struct Unpacking([u32; 2]);

/// Where a region's rows of texels or blocks lie in memory.
#[derive(Clone, Copy)]
pub(super) struct Rows {
    pub(super) texel_bytes: usize,
    /// Of one row, without its padding.
    pub(super) bytes: usize,
    pub(super) stride: usize,
    pub(super) count: usize,
    pub(super) layer_stride: usize,
    layers: usize,
}

impl Rows {
    pub(super) fn new(format: Format, region: &TextureRegion, layout: &MemoryLayout) -> Self {
        let one_aspect = region.aspects.bits().count_ones() == 1;
        let texel_bytes =
            if one_aspect { format.transfer_bytes(region.aspects) } else { format.block_bytes() } as usize;
        let [columns, count] = [0, 1].map(|axis| region.size[axis].div_ceil(format.block_edge()) as usize);
        let (bytes, layers) = (columns * texel_bytes, region.size[2] as usize);
        // A stride that is never stepped may be anything.
        let stride = if count > 1 { layout.row_bytes as usize } else { bytes.max(layout.row_bytes as usize) };
        let layer_stride = if layers > 1 { layout.layer_bytes as usize } else { stride.saturating_mul(count) };
        Self { texel_bytes, bytes, stride, count, layer_stride, layers }
    }

    /// The bytes from the first texel to the last, if the layout is one that the host reads as we do.
    pub(super) fn span(&self) -> Option<usize> {
        let is_regular = self.stride >= self.bytes
            && self.stride.is_multiple_of(self.texel_bytes)
            && self.layer_stride.is_multiple_of(self.stride)
            && self.layer_stride >= self.stride.checked_mul(self.count)?;
        let last_row = self.stride * self.count.checked_sub(1).filter(|_| is_regular)?;
        self.layer_stride.checked_mul(self.layers.checked_sub(1)?)?.checked_add(last_row)?.checked_add(self.bytes)
    }

    pub(super) fn check(&self, room: usize) -> Result<usize> {
        self.span().filter(|&span| span <= room).ok_or_else(|| Error::refused("texels do not fit their memory"))
    }
}

impl GlesQueue {
    pub(super) fn upload(&mut self, region: &TextureRegion, layout: &MemoryLayout, data: &[u8]) -> Result<()> {
        if region.size.contains(&0) {
            return Ok(());
        }
        let texture = self.texture_to_fill(region.texture, Some(region))?;
        if region.aspects != texture.desc.format.aspects() {
            return Err(Error::refused("OpenGL ES cannot write one aspect of a depth-stencil texture"));
        }
        let rows = Rows::new(texture.desc.format, region, layout);
        let data = &data[..rows.check(data.len())?];
        // GLES takes 24-bit depth as all 32 bits of a word.
        let widen = |word: &[u8; 4]| u32::from_ne_bytes(*word) << 8 | u32::from_ne_bytes(*word) >> 16 & 0xFF;
        let widened: Option<Vec<u32>> =
            (texture.desc.format == Format::Depth24).then(|| data.as_chunks().0.iter().map(widen).collect());
        // SAFETY: the rows lie inside the data, as checked.
        unsafe { self.unpack(&texture, region, rows, widened.as_deref().map_or(data, bytemuck::cast_slice).as_ptr()) };
        Ok(())
    }

    pub(super) fn upload_from_buffer(
        &mut self,
        source: &BufferOffset,
        layout: &MemoryLayout,
        region: &TextureRegion,
    ) -> Result<()> {
        let texture = self.texture_to_fill(region.texture, Some(region))?;
        let rows = Rows::new(texture.desc.format, region, layout);
        rows.check(usize::MAX)?;
        self.bind_buffer(glow::PIXEL_UNPACK_BUFFER, source.buffer)?;
        // SAFETY: a buffer is bound, so the address is an offset, which the host checks.
        unsafe { self.unpack(&texture, region, rows, std::ptr::without_provenance(source.offset as usize)) };
        self.gl.BindBuffer(glow::PIXEL_UNPACK_BUFFER, 0);
        Ok(())
    }

    /// # Safety
    /// `rows` has a span, which lies at `data`, or at that offset in the unpack buffer if one is bound.
    unsafe fn unpack(&mut self, texture: &objects::Texture, region: &TextureRegion, rows: Rows, data: *const u8) {
        let (format, target) = (texture.desc.format, enums::target(texture.desc.dimension));
        self.borrow_unit(target, texture.name.get());
        let (gl, host, level) = (&self.gl, formats::host(format), region.level);
        let ([x, y, z], [width, height, depth]) = (region.origin, region.size);
        if format.is_compressed() {
            // The unpacking state does not apply to blocks, so rows with padding go one at a time.
            let step = if rows.stride == rows.bytes { rows.count } else { 1 };
            for (layer, row) in (0..depth).flat_map(|layer| (0..rows.count).step_by(step).map(move |row| (layer, row)))
            {
                let data = data.wrapping_add(layer as usize * rows.layer_stride + row * rows.stride);
                let below = row as u32 * format.block_edge();
                let (y, height) = (y + below, (height - below).min(step as u32 * format.block_edge()));
                let (z, format, size) = (z + layer, host.internal, (rows.bytes * step) as u32);
                // SAFETY: as the caller promises.
                unsafe {
                    match texture.plane(z) {
                        Some(plane) => {
                            gl.CompressedTexSubImage2D(plane, level, x, y, width, height, format, size, data)
                        }
                        None => {
                            gl.CompressedTexSubImage3D(target, level, x, y, z, width, height, 1, format, size, data)
                        }
                    }
                }
            }
            return;
        }
        let strides = [(rows.stride / rows.texel_bytes, width), (rows.layer_stride / rows.stride, height)];
        let names = [glow::UNPACK_ROW_LENGTH, glow::UNPACK_IMAGE_HEIGHT];
        for ((shadow, name), (stride, tight)) in self.unpacking.0.iter_mut().zip(names).zip(strides) {
            if differs(shadow, if stride as u32 == tight { 0 } else { stride as u32 }) {
                gl.PixelStorei(name, *shadow);
            }
        }
        let (channels, planes) = (formats::channels(format), (0..depth).map_while(|layer| texture.plane(z + layer)));
        // SAFETY: as the caller promises.
        unsafe {
            if texture.plane(z).is_none() {
                gl.TexSubImage3D(target, level, x, y, z, width, height, depth, channels, host.ty, data);
            }
            for (layer, plane) in planes.enumerate() {
                let data = data.wrapping_add(layer * rows.layer_stride);
                gl.TexSubImage2D(plane, level, x, y, width, height, channels, host.ty, data);
            }
        }
    }
}
