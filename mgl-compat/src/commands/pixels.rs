//! The raster position, bitmaps and pixel rectangles (compatibility profile §12.3, §14.6.2, §14.8, §18.1, §18.3).

use super::fragments::{Effect, Fragment, covered};
use super::rectangle::Rectangle;
use crate::Layer;
use crate::geometry::Attribute;
use crate::layer::Sealed;
use crate::software::RenderMode;
use crate::state::Zoom;
use mgl_core::prelude::*;
use mgl_state::pixels::{
    ClientImage, Conversion, PixelMap, PixelStore, PixelTransfer, TexelLayout, tight_bytes, zeroed,
};
use mgl_state::{Result, gl_enum, require};
use std::borrow::Cow;

gl_enum! {
    /// What `glCopyPixels` copies.
    pub enum CopyType { Color = COLOR, Depth = DEPTH, Stencil = STENCIL, DepthStencil = DEPTH_STENCIL }
}

const STIPPLE_SIZE: [u32; 2] = [32, 32];
/// The most pixels of one rectangle. Rows that overlap can describe far more than the application has memory for.
const MAX_PIXELS: usize = 1 << 26;
/// How many stencil pixels are sorted by their value at a time.
const SORTED_PIXELS: usize = 1 << 20;

/// The raster position, bitmaps and pixel rectangles (compatibility profile §12.3, §14.6.2, §14.8, §18.1, §18.3).
pub trait RasterOperations: Sealed {
    /// Moves the raster position to where a vertex would be drawn.
    fn raster_pos(&mut self, position: [f32; 4]) -> Result<()> {
        self.layer().command(move |layer: &mut Layer<'_>| {
            let outputs = layer.with_batch(|layer, point| {
                point.set_or_add(Attribute::ZERO, AttribValue::Float(position));
                point.emit();
                layer.probe(point)
            });
            match layer.software(outputs).raster_position(position) {
                Some(raster) => {
                    layer.state.settings.raster = raster;
                    layer.state.reporter.touch(raster.window[2]);
                }
                None => layer.state.settings.raster.valid = false,
            }
            Ok(())
        })
    }

    /// Moves the raster position to a place in the window.
    fn window_pos(&mut self, position: [f32; 3]) -> Result<()> {
        self.layer().command(move |layer: &mut Layer<'_>| {
            layer.state.settings.raster = layer.software(Vec::new()).window_position(position);
            Ok(())
        })
    }

    /// Draws the set bits in the raster colour, with `origin` at the raster position, and then moves that.
    fn bitmap(&mut self, size: [u32; 2], origin: [f32; 2], advance: [f32; 2], bits: PixelSource<'_>) -> Result<()> {
        let mut layer = self.layer();
        let image = layer.unpack(size, PixelFormat::ColorIndex, PixelType::Bitmap, bits);
        layer.command(move |layer: &mut Layer<'_>| {
            let image = image.as_ref().map_err(Clone::clone)?;
            let raster = layer.state.settings.raster;
            if layer.begin_rectangle(gl::BITMAP_TOKEN)? {
                // The small bias keeps a position that is whole but for rounding from slipping a pixel.
                let corner = [0, 1].map(|axis| (raster.window[axis] + 1e-4 - origin[axis]).floor());
                let set = layer.pixels(image, corner, Zoom::default())?.filter(|(_, pixel)| pixel[0] != 0);
                let fragment = |(at, _)| Fragment { at, depth: raster.window[2], color: raster.colors[0] };
                layer.draw_points(Effect::Shaded, &mut set.map(fragment))?;
            }
            if raster.valid {
                (0..2).for_each(|axis| layer.state.settings.raster.window[axis] += advance[axis]);
            }
            Ok(())
        })
    }

    /// Draws a rectangle of pixels at the raster position.
    fn draw_pixels(
        &mut self,
        size: [u32; 2],
        format: PixelFormat,
        ty: PixelType,
        pixels: PixelSource<'_>,
    ) -> Result<()> {
        let mut layer = self.layer();
        let image = layer.unpack(size, format, ty, pixels);
        layer.command(move |layer: &mut Layer<'_>| {
            let transfer = layer.gl.pixel_transfer().clone();
            layer.draw_image(image.as_ref().map_err(Clone::clone)?, [0; 2], Some(&transfer), gl::DRAW_PIXEL_TOKEN)
        })
    }

    /// Draws a rectangle of the read framebuffer at the raster position.
    fn copy_pixels(&mut self, corner: [i32; 2], size: [u32; 2], what: CopyType) -> Result<()> {
        self.layer().command(move |layer: &mut Layer<'_>| {
            let (format, ty) = match what {
                CopyType::Color if layer.reads_bytes() => (PixelFormat::Rgba, PixelType::UnsignedByte),
                CopyType::Color => (PixelFormat::Rgba, PixelType::Float),
                CopyType::Depth => (PixelFormat::Depth, PixelType::Float),
                CopyType::Stencil => (PixelFormat::Stencil, PixelType::UnsignedByte),
                CopyType::DepthStencil => (PixelFormat::DepthStencil, PixelType::Float32UnsignedInt248Rev),
            };
            // What lies outside the read framebuffer is undefined, and is left out.
            let limits = layer.gl.read_size()?;
            let inside = |axis: usize, by: u32| (i64::from(corner[axis]) + i64::from(by)).clamp(0, limits[axis].into());
            let first = [0, 1].map(|axis| inside(axis, 0) as i32);
            let kept = [0, 1].map(|axis| (inside(axis, size[axis]) - inside(axis, 0)) as u32);
            // Reading applies the pixel transfer.
            let image = layer.read_image(first, kept, format, ty)?;
            layer.draw_image(&image, [0, 1].map(|axis| first[axis].abs_diff(corner[axis])), None, gl::COPY_PIXEL_TOKEN)
        })
    }

    /// Sets how much pixel rectangles are stretched.
    fn pixel_zoom(&mut self, zoom: [f32; 2]) -> Result<()> {
        self.layer().set(move |settings| settings.pixel_zoom = Zoom(zoom))
    }

    /// `glPixelTransfer`, for a name such as [`gl::RED_SCALE`].
    fn pixel_transfer(&mut self, name: u32, value: f32) -> Result<()> {
        self.layer().command(move |layer: &mut Layer<'_>| layer.gl.pixel_transfer().set(name, value))
    }

    /// Sets a table of the pixel transfer.
    fn pixel_map(&mut self, map: PixelMap, values: &[f32]) -> Result<()> {
        let values = values.to_vec();
        self.layer().command(move |layer: &mut Layer<'_>| layer.gl.pixel_transfer().set_map(map, &values))
    }

    /// A table of the pixel transfer.
    fn get_pixel_map(&mut self, map: PixelMap) -> Result<Vec<f32>> {
        Ok(self.layer().settled()?.pixel_transfer().map(map).to_vec())
    }

    /// Sets the polygon stipple, a bitmap of 32 by 32.
    fn polygon_stipple(&mut self, bits: PixelSource<'_>) -> Result<()> {
        let mut layer = self.layer();
        let image = layer.unpack(STIPPLE_SIZE, PixelFormat::ColorIndex, PixelType::Bitmap, bits);
        layer.command(move |layer: &mut Layer<'_>| {
            let rows = image.as_ref().map_err(Clone::clone)?.bytes.chunks(32);
            for (word, row) in layer.gl.legacy_raster().polygon_stipple.iter_mut().zip(rows) {
                *word = row.iter().fold(0, |word, &bit| word << 1 | u32::from(bit));
            }
            Ok(())
        })
    }

    /// Reads the polygon stipple.
    fn get_polygon_stipple(&mut self, bits: PixelDestination<'_>) -> Result<()> {
        let mut layer = self.layer();
        let gl = layer.settled()?;
        let rows = gl.pipeline_state().legacy.polygon_stipple;
        let pixels: [u8; 32 * 32] = std::array::from_fn(|at| (rows[at / 32] >> (31 - at % 32) & 1) as u8);
        let image = ClientImage::new(PixelFormat::Stencil, PixelType::Bitmap, gl.pack_store(), [32, 32, 1], 2)?;
        let conversion = Conversion::new(image.layout, image.layout);
        gl.pack_bytes(bits, image.span.end, 1, |memory| image.write(&pixels, &conversion, memory))
    }
}

/// Pixels without padding, to which no pixel transfer has been applied. There may be no bytes.
pub(super) struct Image {
    size: [u32; 2],
    format: PixelFormat,
    ty: PixelType,
    layout: TexelLayout,
    pub bytes: Vec<u8>,
}

impl Image {
    /// Its colours or depths as a [`Rectangle`] takes them.
    fn texels(&self, transfer: Option<&PixelTransfer>) -> Result<(InternalFormat, Cow<'_, [u8]>)> {
        use {InternalFormat as F, PixelType as T};
        let has_bytes = matches!(self.ty, T::UnsignedByte | T::UnsignedInt8888 | T::UnsignedInt8888Rev)
            && transfer.is_none_or(|transfer| !transfer.affects(&self.layout));
        let (format, meaning, layout) = match self.format.has_depth() {
            true => (F::R32F, F::Depth32F, TexelLayout::client(PixelFormat::Depth, T::Float)),
            false if has_bytes => (F::Rgba8, F::Rgba8, TexelLayout::client(PixelFormat::Rgba, T::UnsignedByte)),
            false => (F::Rgba32F, F::Rgba32F, TexelLayout::client(PixelFormat::Rgba, T::Float)),
        };
        let conversion = Conversion::unpack(self.layout, layout, meaning, transfer);
        if conversion.is_copy() {
            return Ok((format, Cow::Borrowed(&self.bytes)));
        }
        let mut texels = zeroed((self.bytes.len() / self.layout.bytes()).saturating_mul(layout.bytes()))?;
        conversion.convert_row(&self.bytes, &mut texels);
        Ok((format, texels.into()))
    }
}

impl Layer<'_> {
    fn unpack(&mut self, size: [u32; 2], format: PixelFormat, ty: PixelType, source: PixelSource<'_>) -> Result<Image> {
        require!(!format.is_integer(), InvalidOperation, "integer pixels cannot be drawn");
        format.check_type(ty, true)?;
        let image = ClientImage::new(format, ty, self.gl.unpack_store(), [size[0], size[1], 1], 2)?;
        let memory = self.gl.unpack_bytes(source, image.span.end, ty.element_bytes())?;
        let read = |memory: &[u8]| {
            let fits = tight_bytes(1, image.extent) <= MAX_PIXELS;
            require!(fits, OutOfMemory, "a rectangle can have at most {MAX_PIXELS} pixels");
            image.read_to_vec(memory, &Conversion::copy(image.layout))
        };
        Ok(Image { size, format, ty, layout: image.layout, bytes: memory.as_deref().map_or(Ok(Vec::new()), read)? })
    }

    /// Whether bytes hold exactly the colours that are read.
    fn reads_bytes(&mut self) -> bool {
        let ty = self.gl.get(gl::IMPLEMENTATION_COLOR_READ_TYPE).map(|ty| ty.integer());
        let layout = TexelLayout::client(PixelFormat::Rgba, PixelType::UnsignedByte);
        ty == Ok(gl::UNSIGNED_BYTE.into()) && !self.gl.pixel_transfer().affects(&layout)
    }

    /// Reads pixels, whatever the application's pack state is.
    pub(super) fn read_image(
        &mut self,
        [x, y]: [i32; 2],
        size: [u32; 2],
        format: PixelFormat,
        ty: PixelType,
    ) -> Result<Image> {
        let layout = TexelLayout::client(format, ty);
        let mut bytes = zeroed(tight_bytes(layout.bytes(), [size[0], size[1], 1]))?;
        let store = std::mem::replace(self.gl.pack_store(), PixelStore::TIGHT);
        let result = self.gl.read_pixels(x, y, size[0], size[1], PixelsMut::new(format, ty, &mut bytes[..]));
        *self.gl.pack_store() = store;
        result.map(|()| Image { size, format, ty, layout, bytes })
    }

    /// The errors and the feedback of a rectangle. Tells whether it makes fragments.
    fn begin_rectangle(&mut self, token: u32) -> Result<bool> {
        self.gl.draw_size()?;
        let (raster, reporter) = (&self.state.settings.raster, &mut self.state.reporter);
        if raster.valid {
            reporter.feed_raster(token, raster);
        }
        Ok(raster.valid && reporter.mode == RenderMode::Render)
    }

    /// Each pixel of the framebuffer that an image covers, with the bytes from the image's pixel on.
    fn pixels<'i>(
        &mut self,
        image: &'i Image,
        corner: [f32; 2],
        zoom: Zoom,
    ) -> Result<impl Iterator<Item = ([u32; 2], &'i [u8])> + use<'i>> {
        let limits = if image.bytes.is_empty() { [0; 2] } else { self.gl.draw_size()? };
        let along = move |axis: usize| {
            let (origin, zoom, length) = (corner[axis], zoom.0[axis], image.size[axis]);
            let source = move |pixel: u32| (((pixel as f32 + 0.5 - origin) / zoom) as usize).min(length as usize - 1);
            covered(origin, zoom, length, limits[axis]).map(move |pixel| (pixel, source(pixel)))
        };
        Ok(along(1).flat_map(move |(y, row)| {
            let row = &image.bytes[row * image.size[0] as usize * image.layout.bytes()..];
            along(0).map(move |(x, column)| ([x, y], &row[column * image.layout.bytes()..]))
        }))
    }

    /// `skipped` counts the pixels between the raster position and the image.
    fn draw_image(
        &mut self,
        image: &Image,
        skipped: [u32; 2],
        transfer: Option<&PixelTransfer>,
        token: u32,
    ) -> Result<()> {
        let format = image.format;
        self.gl.draw_size()?;
        for (needed, bits, name) in
            [(format.has_depth(), gl::DEPTH_BITS, "depth"), (format.has_stencil(), gl::STENCIL_BITS, "stencil")]
        {
            require!(
                !needed || self.gl.get(bits)?.integer() > 0,
                InvalidOperation,
                "the framebuffer has no {name} buffer"
            );
        }
        if !self.begin_rectangle(token)? {
            return Ok(());
        }
        let (raster, zoom) = (self.state.settings.raster, self.state.settings.pixel_zoom);
        let corner = [0, 1].map(|axis| raster.window[axis] + skipped[axis] as f32 * zoom.0[axis]);
        self.follow_programs();
        if !format.has_stencil() && self.state.stages.has_fixed_fragment() && !image.bytes.is_empty() {
            let (format, bytes) = image.texels(transfer)?;
            let rectangle = Rectangle { format, size: image.size, bytes: &bytes, corner, zoom: zoom.0 };
            return self.draw_rectangle(Effect::Shaded, &rectangle);
        }
        let as_format = if format.is_color() { InternalFormat::Rgba32F } else { InternalFormat::Depth32FStencil8 };
        let conversion = Conversion::unpack(image.layout, image.layout, as_format, transfer);
        let pixels = self.pixels(image, corner, zoom)?.map(|(at, pixel)| {
            let numbers = conversion.convert_texel(pixel);
            let color = if format.is_color() { numbers.map(|value| value as f32) } else { raster.colors[0] };
            let depth = if format.has_depth() { numbers[0] as f32 } else { raster.window[2] };
            (numbers[1] as i64 as u8, Fragment { at, depth, color })
        });
        if !format.has_stencil() {
            return self.draw_points(Effect::Shaded, &mut pixels.map(|(_, fragment)| fragment));
        }
        // A fragment cannot choose its stencil value on every device, so each value is one draw.
        let mut pixels = pixels.peekable();
        while pixels.peek().is_some() {
            let mut some: Vec<_> = pixels.by_ref().take(SORTED_PIXELS).collect();
            some.sort_unstable_by_key(|&(stencil, _)| stencil);
            for alike in some.chunk_by(|a, b| a.0 == b.0) {
                let effect = Effect::Stencil { value: alike[0].0.into(), with_depth: format.has_depth() };
                self.draw_points(effect, &mut alike.iter().map(|&(_, fragment)| fragment))?;
            }
        }
        Ok(())
    }
}
