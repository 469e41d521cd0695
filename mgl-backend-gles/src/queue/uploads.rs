//! Texels from memory or a buffer into a texture.

use mgl_hal::*;

use super::zeros::zeroed;
use super::{GlesQueue, differs};
use crate::gl::Gl;
use crate::{enums, formats, objects};

/// The shadows of `UNPACK_ROW_LENGTH` and `UNPACK_IMAGE_HEIGHT`.
#[derive(Default)]
pub(super) struct Unpacking([u32; 2]);

impl Unpacking {
    /// Sets the texels from one row to the next (axis 0), or the rows from one layer to the next (axis 1).
    #[inline]
    fn set_stride(&mut self, gl: &Gl, axis: usize, stride: u32, tight: u32) {
        if differs(&mut self.0[axis], if stride == tight { 0 } else { stride }) {
            gl.PixelStorei([glow::UNPACK_ROW_LENGTH, glow::UNPACK_IMAGE_HEIGHT][axis], self.0[axis]);
        }
    }
}

/// A 2D texture of uncompressed colour. Games send those hundreds of small uploads a frame, so they have a short path.
#[derive(Clone, Copy)]
pub(super) struct Plain {
    name: u32,
    channels: u32,
    ty: u32,
    /// The bytes in a texel, as a power of two.
    texel_shift: u32,
}

impl Plain {
    fn of(texture: &objects::Texture) -> Option<Self> {
        let TextureDesc { dimension, format, .. } = texture.desc;
        let is_color = format.aspects() == Aspects::COLOR && !format.is_compressed();
        (dimension == Dimension::D2 && is_color && format.block_bytes().is_power_of_two()).then(|| Self {
            name: texture.name.get(),
            channels: formats::channels(format),
            ty: formats::host(format).ty,
            texel_shift: format.block_bytes().ilog2(),
        })
    }
}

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
        let [row_bytes, layer_bytes] =
            [layout.row_bytes, layout.layer_bytes].map(|it| it.try_into().unwrap_or(usize::MAX));
        let stride = match (count, layers) {
            (1, 1) => bytes,
            (1, _) => layer_bytes,
            _ => row_bytes,
        };
        let layer_stride = if layers > 1 { layer_bytes } else { stride.saturating_mul(count) };
        Self { texel_bytes, bytes, stride, count, layer_stride, layers }
    }

    /// The bytes from the first texel to the last, if the layout is one that the host reads as we do.
    pub(super) fn span(&self) -> Option<usize> {
        let is_regular = (self.bytes.max(1)..=i32::MAX as usize).contains(&self.stride)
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

/// GLES takes 24-bit depth as all 32 bits of a word.
fn widen_depth(data: &[u8]) -> Result<Vec<u32>> {
    let mut words = zeroed(data.len() / 4)?;
    for (wide, &bytes) in words.iter_mut().zip(data.as_chunks().0) {
        let depth = u32::from_ne_bytes(bytes);
        *wide = depth << 8 | depth >> 16 & 0xFF;
    }
    Ok(words)
}

impl GlesQueue {
    #[inline]
    pub(super) fn upload(&mut self, region: &TextureRegion, layout: &MemoryLayout, data: &[u8]) -> Result<()> {
        let Some(plain) = self.textures.cached(region.texture).and_then(|entry| entry.local.plain) else {
            return self.upload_any(region, layout, data);
        };
        let ([x, y, _], [width, height, _]) = (region.origin, region.size);
        // It has 26 bits, so that nothing overflows, in the host either.
        let stride = (layout.row_bytes >> plain.texel_shift) as u32 & 0x3FF_FFFF;
        let texels = u64::from(stride) * u64::from(height.wrapping_sub(1)) + u64::from(width);
        let is_regular = stride >= width && u64::from(stride) << plain.texel_shift == layout.row_bytes;
        if !is_regular || height == 0 || texels << plain.texel_shift > data.len() as u64 {
            return self.upload_any(region, layout, data);
        }
        self.framebuffers.discarded.clear();
        self.borrow_unit(glow::TEXTURE_2D, plain.name, Some(region.texture));
        self.unpacking.set_stride(&self.gl, 0, stride, width);
        let (level, texels) = (region.level, data.as_ptr());
        // SAFETY: the rows lie inside the data, as checked.
        unsafe {
            self.gl.TexSubImage2D(glow::TEXTURE_2D, level, x, y, width, height, plain.channels, plain.ty, texels)
        };
        Ok(())
    }

    #[inline(never)]
    fn upload_any(&mut self, region: &TextureRegion, layout: &MemoryLayout, data: &[u8]) -> Result<()> {
        if region.size.contains(&0) {
            return Ok(());
        }
        let texture = self.texture_to_fill(region)?;
        self.textures.get(&self.shared.textures, region.texture)?.local.plain = Plain::of(&texture);
        if region.aspects != texture.desc.format.aspects() {
            return Err(Error::refused("OpenGL ES cannot write one aspect of a depth-stencil texture"));
        }
        let rows = Rows::new(texture.desc.format, region, layout);
        let data = &data[..rows.check(data.len())?];
        let widened = (texture.desc.format == Format::Depth24).then(|| widen_depth(data)).transpose()?;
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
        let texture = self.texture_to_fill(region)?;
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
        self.borrow_unit(target, texture.name.get(), Some(region.texture));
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
        self.unpacking.set_stride(gl, 0, (rows.stride / rows.texel_bytes) as u32, width);
        self.unpacking.set_stride(gl, 1, (rows.layer_stride / rows.stride) as u32, height);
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
