//! The short path of `glTexSubImage2D`, for the hundreds of small uploads with which a game animates an atlas.
//!
//! It takes colour from the host's memory to a 2D texture whose texels nothing else mirrors. The pixels must be of
//! the kind that [the general path](super::upload) last took for that format, so their checks have been passed. Whatever
//! is not plainly right is left to that path, which raises the errors.

use mgl_hal::{self as hal, Aspects};
use mgl_state::pixels::{PixelStore, TexelLayout};

use super::Image;
use super::texture::TextureData;
use super::upload::{Unpacker, tight_layout};
use crate::{BufferTarget, Context, ImageTarget, Pixels, Region, Result, TextureRef, TextureTarget};

/// With no length or skip beyond this, no size overflows or exceeds what a device takes.
const MOST_PIXELS: u32 = (1 << 13) - 1;

/// The level's image and the region's place in its storage, if the region lies in it and can be written as it is.
#[inline(always)]
fn place<'a>(data: &'a TextureData, level: u32, region: &Region) -> Option<(&'a Image, hal::TextureRegion)> {
    let image = data.levels.get(level as usize)?.as_ref()?.image.as_ref()?;
    let ([x, y, z], size @ [width, height, depth]) = (region.offset, region.extent.size);
    let [x, y] = [u32::try_from(x).ok()?, u32::try_from(y).ok()?];
    let is_inside =
        |start: u32, length: u32, whole| length > 0 && u64::from(start) + u64::from(length) <= u64::from(whole);
    let is_plain = is_inside(x, width, image.size[0])
        && is_inside(y, height, image.size[1])
        && (z, depth, region.extent.dimensions) == (0, 1, 2)
        && image.format == image.storage.format
        && !image.storage.aliases.exist()
        && !data.parameters.generate_mipmap;
    let origin = [image.origin[0] + x, image.origin[1] + y, image.origin[2]];
    is_plain.then(|| (image, hal::TextureRegion { origin, size, ..image.region(Aspects::COLOR) }))
}

/// Where a tile lies in the application's memory, in bytes.
struct Rows {
    start: usize,
    end: usize,
    stride: usize,
    length: usize,
}

impl Rows {
    #[inline(always)]
    fn new(store: &PixelStore, pixel: &TexelLayout, size @ [width, height, _]: [u32; 3]) -> Option<Self> {
        let ([row_length, _], [skipped_pixels, skipped_rows, _]) = (store.lengths(size), store.skip);
        let is_small = row_length | height | skipped_pixels | skipped_rows <= MOST_PIXELS;
        if !is_small || row_length < width || store.swap_bytes {
            return None;
        }
        let (bytes, padding) = (pixel.bytes(), store.alignment as usize - 1);
        let (stride, length) = ((row_length as usize * bytes + padding) & !padding, width as usize * bytes);
        let start = skipped_rows as usize * stride + skipped_pixels as usize * bytes;
        Some(Self { start, end: start + (height as usize - 1) * stride + length, stride, length })
    }
}

impl Context {
    /// Writes a region of a texture, unless that takes the general path.
    #[inline(always)]
    pub(crate) fn upload_tile(
        &mut self,
        texture: TextureRef,
        level: u32,
        region: &Region,
        pixels: &Pixels<'_>,
    ) -> Option<Result<()>> {
        let is_in_buffer = pixels.data.offset(self.buffer_at(BufferTarget::PixelUnpack).is_some()).is_some();
        let images = &mut self.images;
        let texture = match texture {
            _ if is_in_buffer || images.unclamped != 0 => return None,
            TextureRef::Bound(ImageTarget::Texture(TextureTarget::D2)) => {
                &images.units[images.active_unit as usize].textures[TextureTarget::D2.index()]
            }
            TextureRef::Named(name) => images.textures.get(name.name()).filter(|it| it.target == TextureTarget::D2)?,
            TextureRef::Bound(_) => return None,
        };
        let data = texture.data();
        let (image, region) = place(&data, level, region)?;
        let Unpacker { last, scratch } = &mut images.unpacker;
        let method = last.as_ref().filter(|last| last.key == ((pixels.format, pixels.ty), image.format))?;
        if images.transfer.affects(&method.pixel) {
            return None;
        }
        let Rows { start, end, stride, length } = Rows::new(&images.unpack, &method.pixel, region.size)?;
        let (bytes, texel_bytes) = (&pixels.data.bytes(end).ok()??[start..], method.texel_bytes);
        // A device takes rows that are whole texels apart.
        if method.conversion.is_copy() && stride.is_multiple_of(texel_bytes) {
            let row_bytes = stride as u64;
            let layout = hal::MemoryLayout { row_bytes, layer_bytes: row_bytes * u64::from(region.size[1]) };
            return Some(self.device.check(self.queue.write_texture(&region, &layout, bytes)));
        }
        let layout = tight_layout(texel_bytes, region.size);
        let texels = scratch.get_mut(..layout.layer_bytes as usize)?;
        if stride == length {
            method.conversion.convert_row(bytes, texels);
        } else {
            for (row, texels) in bytes.chunks(stride).zip(texels.chunks_mut(layout.row_bytes as usize)) {
                method.conversion.convert_row(&row[..length], texels);
            }
        }
        Some(self.device.check(self.queue.write_texture(&region, &layout, texels)))
    }
}
