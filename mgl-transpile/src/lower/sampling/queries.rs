//! `textureSize`, `textureQueryLod`, `textureQueryLevels` and `textureSamples`.

use mgl_ir::{Dimension, ExprId, ExprKind, Intrinsic, Lod, Module, ScalarKind, Texture, TextureOp, Type};

use super::textures::Call;
use super::{in_cubes, without_row};
use crate::{Hidden, Lacks, Target};

/// Whether a stage asks something of a texture that only a hidden value of its slot can answer.
pub fn needs_slot_values(module: &Module, target: &Target) -> bool {
    module.expressions.iter().any(|(_, expr)| match &expr.kind {
        ExprKind::Texture(texture) => match texture.op {
            TextureOp::Levels | TextureOp::Samples => target.is_essl(),
            TextureOp::QueryLod => target.lacks(Lacks::QUERY_LOD | Lacks::CUBE_ARRAYS),
            TextureOp::Size | TextureOp::Fetch => module.ty(texture.sampler).as_image().is_some_and(|image| {
                let is_sized_buffer = image.dimension == Dimension::Buffer && texture.op == TextureOp::Size;
                is_sized_buffer && target.lacks(Lacks::BUFFER_TEXTURES)
                    || image.multisampled && image.arrayed && target.lacks(Lacks::MULTISAMPLE_ARRAYS)
            }),
            _ => false,
        },
        _ => false,
    })
}

impl Call<'_, '_> {
    pub(super) fn query(mut self) -> ExprId {
        let (b, cx, slot) = (self.b, self.cx, self.key.slot);
        match self.texture.op {
            TextureOp::Size => self.size(),
            TextureOp::Levels if cx.target.is_essl() => cx.hidden_int(b, Hidden::TextureLevels(slot)),
            TextureOp::Samples if cx.target.is_essl() => cx.hidden_int(b, Hidden::TextureSamples(slot)),
            TextureOp::QueryLod => {
                self.make_2d();
                let lost_faces = self.gl.dimension == Dimension::Cube && self.device.dimension == Dimension::D2;
                if cx.lacks(Lacks::QUERY_LOD) || self.key.lod_bias || lost_faces {
                    self.computed_lod()
                } else {
                    b.texture(self.texture)
                }
            }
            _ => b.texture(self.texture),
        }
    }

    /// Whether the layers of an array lie one above the other in a plain texture.
    pub(super) fn is_stacked(&self) -> bool {
        self.gl.arrayed && !self.device.arrayed
    }

    /// The size of such an array.
    pub(super) fn stacked_size(&self) -> ExprId {
        let b = self.b;
        let whole = b.keep(b.texture(Texture::new(TextureOp::Size, self.texture.sampler, None)));
        let layers = self.cx.hidden_int(b, Hidden::BufferTextureSize(self.key.slot));
        let layers = b.keep(b.intrinsic(Intrinsic::Max, &[layers, b.int(1)]));
        b.construct(Type::Vector(ScalarKind::Int, 3), &[b.part(whole, 0), b.div(b.part(whole, 1), layers), layers])
    }

    fn size(mut self) -> ExprId {
        let b = self.b;
        if self.gl.dimension == Dimension::Rect {
            self.texture.lod = Lod::Level(b.int(0));
        }
        let size = match (self.gl.dimension, self.device.dimension) {
            _ if self.is_stacked() => self.stacked_size(),
            (Dimension::Buffer, Dimension::D2) => self.cx.hidden_int(b, Hidden::BufferTextureSize(self.key.slot)),
            (Dimension::D1, _) => without_row(b, b.texture(self.texture)),
            (Dimension::Cube, Dimension::D2) => in_cubes(b, b.texture(self.texture)),
            _ => b.texture(self.texture),
        };
        if self.key.rgb32 && self.gl.dimension == Dimension::Buffer { b.div(size, b.int(3)) } else { size }
    }

    /// GL 4.6 §8.14.1, from the derivatives.
    fn computed_lod(&self) -> ExprId {
        let b = self.b;
        let call = |intrinsic, operands: &[ExprId]| b.intrinsic(intrinsic, operands);
        let coordinate = b.keep(self.coordinate());
        let (position, extent) = if self.gl.dimension == Dimension::Cube {
            let lengths = b.parts(call(Intrinsic::Abs, &[coordinate]));
            let major = lengths.into_iter().reduce(|a, b| call(Intrinsic::Max, &[a, b])).unwrap_or(coordinate);
            (b.keep(b.div(coordinate, b.mul(major, b.float(2.0)))), b.part(self.extent(), 0))
        } else {
            (self.b.slice(coordinate, 0, self.device.position_components()), self.extent())
        };
        let [x, y] = [Intrinsic::DFdx, Intrinsic::DFdy]
            .map(|along| call(Intrinsic::Length, &[b.mul(call(along, &[position]), extent)]));
        let mut lod = call(Intrinsic::Log2, &[call(Intrinsic::Max, &[x, y])]);
        if self.key.lod_bias {
            lod = b.add(lod, self.cx.hidden_float(b, Hidden::LodBias(self.key.slot)));
        }
        let (lod, range) = (b.keep(lod), self.cx.hidden_float(b, Hidden::LodRange(self.key.slot)));
        let level = b.keep(call(Intrinsic::Clamp, &[lod, b.part(range, 0), b.part(range, 1)]));
        let nearest = b.sub(call(Intrinsic::Ceil, &[b.add(level, b.float(0.5))]), b.float(1.0));
        b.construct(Type::VEC2, &[call(Intrinsic::Mix, &[level, nearest, b.part(range, 2)]), lod])
    }
}
