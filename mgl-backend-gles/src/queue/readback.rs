//! Texels from a texture into memory or a buffer, through a framebuffer.
//!
//! GLES reads each kind of format in one wide layout, and in one more that the driver picks. Where neither is the
//! texture's own, the wide one is read and narrowed.

use mgl_hal::*;

use super::GlesQueue;
use super::narrow::Wide;
use super::uploads::Rows;
use super::zeros::zeroed;
use crate::formats;

impl GlesQueue {
    pub(super) fn download(&mut self, region: &TextureRegion, layout: &MemoryLayout, data: &mut [u8]) -> Result<()> {
        if region.size.contains(&0) {
            return Ok(());
        }
        let texture = self.texture(region.texture)?;
        let (format, [width, height, layers]) = (texture.desc.format, region.size);
        let rows = Rows::new(format, region, layout);
        rows.check(data.len())?;
        self.gl.settle()?;
        self.before_host_read();
        self.counters.waits += 1;
        self.end_pass();
        for layer in 0..layers {
            let data = &mut data[layer as usize * rows.layer_stride..];
            self.bind_source(texture.target(region.texture, region.level, region.origin[2] + layer))?;
            if let Some(own) = self.own_layout(format, region.aspects) {
                // SAFETY: the rows lie inside the data, as checked.
                unsafe { self.pack(region, own, rows.stride / rows.texel_bytes, data.as_mut_ptr()) };
                continue;
            }
            let wide = Wide::of(format, region.aspects);
            let wide_row = width as usize * wide.bytes;
            let mut texels = zeroed(wide_row.saturating_mul(height as usize))?;
            // SAFETY: there is room for the region in that layout.
            unsafe { self.pack(region, wide.layout, width as usize, texels.as_mut_ptr()) };
            for (from, to) in texels.chunks(wide_row).zip(data.chunks_mut(rows.stride)) {
                let pairs = from.chunks(wide.bytes).zip(to.chunks_mut(rows.texel_bytes));
                pairs.for_each(|(from, to)| wide.narrow(format, from, to));
            }
        }
        self.gl.check(format_args!("a read of {format:?}"))
    }

    pub(super) fn download_to_buffer(
        &mut self,
        region: &TextureRegion,
        layout: &MemoryLayout,
        destination: &BufferOffset,
    ) -> Result<()> {
        let texture = self.texture(region.texture)?;
        let (format, [x, y, z], [width, height, layers]) = (texture.desc.format, region.origin, region.size);
        let rows = Rows::new(format, region, layout);
        rows.check(usize::MAX)?;
        for layer in 0..layers {
            let offset = destination.offset as usize + layer as usize * rows.layer_stride;
            self.bind_source(texture.target(region.texture, region.level, z + layer))?;
            if let Some(own) = self.own_layout(format, region.aspects) {
                self.bind_buffer(glow::PIXEL_PACK_BUFFER, destination.buffer)?;
                // SAFETY: a buffer is bound, so the address is an offset, which the host checks.
                unsafe {
                    self.pack(region, own, rows.stride / rows.texel_bytes, std::ptr::without_provenance_mut(offset))
                };
                self.gl.BindBuffer(glow::PIXEL_PACK_BUFFER, 0);
            } else if let Some(buffer) = destination.buffer {
                let mut texels = zeroed(rows.bytes * rows.count)?;
                let tight = MemoryLayout { row_bytes: rows.bytes as u64, layer_bytes: texels.len() as u64 };
                self.download(
                    &TextureRegion { origin: [x, y, z + layer], size: [width, height, 1], ..*region },
                    &tight,
                    &mut texels,
                )?;
                let run = if rows.stride == rows.bytes { texels.len() } else { rows.bytes };
                for (index, run) in texels.chunks(run).enumerate() {
                    self.write_bytes(buffer, (offset + index * rows.stride) as u64, run, WriteMode::Ordered)?;
                }
            }
        }
        Ok(())
    }

    /// The `format` and `type` that read the bound source as the seam lays it out, if the host has them.
    fn own_layout(&self, format: Format, aspect: Aspects) -> Option<[u32; 2]> {
        let (wide, own) = (Wide::of(format, aspect), [formats::channels(format), formats::host(format).ty]);
        if aspect != Aspects::COLOR {
            return (wide.layout[1] != glow::UNSIGNED_INT).then_some(wide.layout);
        }
        let names = [glow::IMPLEMENTATION_COLOR_READ_FORMAT, glow::IMPLEMENTATION_COLOR_READ_TYPE];
        (own == wide.layout || own == names.map(|name| self.gl.integer(name) as u32)).then_some(own)
    }

    /// Reads a region's rectangle from the bound source.
    ///
    /// # Safety
    /// There is room for its rows, `stride` texels apart, at `data`, or a pack buffer is bound.
    unsafe fn pack(&self, region: &TextureRegion, [channels, ty]: [u32; 2], stride: usize, data: *mut u8) {
        self.gl.PixelStorei(glow::PACK_ROW_LENGTH, stride as u32);
        // SAFETY: as the caller promises.
        unsafe {
            self.gl.ReadPixels(region.origin[0], region.origin[1], region.size[0], region.size[1], channels, ty, data)
        };
    }
}
