//! An image of colours or depths, drawn as one textured rectangle.
//!
//! The generated fragment stage fetches each fragment's pixel from a texture that lives only for the command, on a unit
//! that fixed function does not otherwise use.

use super::fragments::{Effect, add_vertex, covered, position};
use crate::Layer;
use crate::batch::Rows;
use crate::fixed::{Geometry, IMAGE_UNIT, ImagePart};
use mgl_core::prelude::*;
use mgl_state::Result;
use mgl_state::pixels::PixelStore;

/// Every device has textures of this size.
const TILE: u32 = 2048;

/// Pixels without padding, after the pixel transfer, and where they go.
pub(super) struct Rectangle<'a> {
    /// `Rgba8` or `Rgba32F` for colours, and `R32F` for depths.
    pub format: InternalFormat,
    pub size: [u32; 2],
    pub bytes: &'a [u8],
    pub corner: [f32; 2],
    pub zoom: [f32; 2],
}

impl Layer<'_> {
    /// Fragments that are `Shaded` need a fixed-function fragment stage.
    pub(super) fn draw_rectangle(&mut self, effect: Effect, image: &Rectangle<'_>) -> Result<()> {
        let textures = self.gl.save_textures(IMAGE_UNIT + 1);
        let (store, transfer) = (*self.gl.unpack_store(), std::mem::take(self.gl.pixel_transfer()));
        let result = self.with_effect(effect, |layer, size| {
            let starts = |axis: usize| (0..image.size[axis]).step_by(TILE as usize);
            let mut tiles = starts(1).flat_map(|y| starts(0).map(move |x| [x, y]));
            tiles.try_for_each(|start| layer.draw_tile(effect, image, start, size))
        });
        *self.gl.unpack_store() = store;
        *self.gl.pixel_transfer() = transfer;
        result.and(self.gl.restore_textures(textures))
    }

    fn draw_tile(&mut self, effect: Effect, image: &Rectangle<'_>, start: [u32; 2], size: [u32; 2]) -> Result<()> {
        let tile = [0, 1].map(|axis| (image.size[axis] - start[axis]).min(TILE));
        let corner = [0, 1].map(|axis| image.corner[axis] + start[axis] as f32 * image.zoom[axis]);
        let [x, y] = [0, 1].map(|axis| covered(corner[axis], image.zoom[axis], tile[axis], size[axis]));
        if x.is_empty() || y.is_empty() {
            return Ok(());
        }
        let raster = self.state.settings.raster;
        let corners = [[x.start, y.start], [x.end, y.start], [x.start, y.end], [x.end, y.end]]
            .map(|at| position(at.map(|at| at as f32), raster.window[2], size));
        let (part, format, ty) = match image.format {
            InternalFormat::R32F => (ImagePart::Depth, PixelFormat::Red, PixelType::Float),
            InternalFormat::Rgba8 => (ImagePart::Color, PixelFormat::Rgba, PixelType::UnsignedByte),
            _ => (ImagePart::Color, PixelFormat::Rgba, PixelType::Float),
        };
        self.state.stages.image_place = bytemuck::cast([corner, image.zoom]);
        *self.gl.unpack_store() =
            PixelStore { row_length: image.size[0], skip: [start[0], start[1], 0], ..PixelStore::TIGHT };
        let texture = self.gl.create_texture(TextureTarget::D2);
        let mut draw = || {
            let (gl, [width, height]) = (&mut *self.gl, tile);
            gl.texture_storage(texture.into(), 1, image.format, Extent::d2(width, height))?;
            gl.texture_parameter(texture.into(), SamplerParameter::MinFilter(MinFilter::Nearest).into())?;
            gl.texture_parameter(texture.into(), SamplerParameter::MagFilter(Filter::Nearest).into())?;
            gl.texture_sub_image(
                texture.into(),
                0,
                Region::d2(0, 0, width, height),
                Pixels::new(format, ty, image.bytes),
            )?;
            gl.bind_texture_unit(IMAGE_UNIT as u32, Some(texture))?;
            self.with_batch(|layer, rows| {
                corners.into_iter().for_each(|corner| add_vertex(rows, corner, raster.colors[0]));
                rows.end_run(Primitive::TriangleStrip);
                layer
                    .submit(Rows::Loose(rows), Geometry::Pixels { shaded: effect == Effect::Shaded, image: Some(part) })
            })
        };
        let result = draw();
        self.gl.delete_texture(texture);
        result
    }
}
