//! Texture functions: the name that says which operands there are, and the reference packed into the coordinate.

use mgl_ir::{Dimension, ExprId, Lod, ScalarKind, Stage, Texture, TextureOp, Type};

use crate::Writer;
use crate::extensions::Feature;

enum Argument {
    Value(ExprId),
    /// A coordinate and a reference as one vector.
    Packed(ExprId, ExprId),
    Text(String),
}

impl Writer<'_> {
    pub(crate) fn texture(&mut self, texture: &Texture) {
        let module = self.module;
        let (Some(image), None) = (module.ty(texture.sampler).as_image(), texture.projector) else {
            return self.refuse("a projective lookup");
        };
        let has_levels = !image.multisampled && image.dimension != Dimension::Buffer;
        let lod = match texture.lod {
            _ if !has_levels => Lod::Implicit,
            Lod::Bias(bias) if module.stage != Stage::Fragment => Lod::Level(bias),
            lod => lod,
        };
        let name = match (texture.op, lod) {
            (TextureOp::Sample, Lod::Level(_)) => "textureLod",
            (TextureOp::Sample, Lod::Gradient(..)) => "textureGrad",
            (TextureOp::Sample, _) => "texture",
            (TextureOp::Fetch, _) => "texelFetch",
            (TextureOp::Gather(_), _) => "textureGather",
            (TextureOp::Size, _) => "textureSize",
            (TextureOp::QueryLod, _) => "textureQueryLOD",
            (TextureOp::Levels | TextureOp::Samples, _) => return self.refuse("a query of levels or samples"),
        };
        if texture.op == TextureOp::QueryLod {
            self.require(Feature::QueryLod);
        }
        let is_cube = image.dimension == Dimension::Cube;
        let exceeds_core = match lod {
            Lod::Level(_) => image.arrayed || is_cube,
            Lod::Bias(_) => image.arrayed,
            Lod::Implicit => image.arrayed && texture.offset.is_some(),
            Lod::Gradient(..) => false,
        };
        if texture.op == TextureOp::Sample && image.shadow && exceeds_core {
            self.require(Feature::ShadowLod);
        }

        let mut arguments = vec![Argument::Value(texture.sampler)];
        match (texture.coordinate, texture.compare) {
            (Some(coordinate), Some(compare))
                if texture.op == TextureOp::Sample && image.coordinate_components() < 4 =>
            {
                arguments.push(Argument::Packed(coordinate, compare));
            }
            (coordinate, compare) => arguments.extend(coordinate.into_iter().chain(compare).map(Argument::Value)),
        }
        match lod {
            Lod::Level(level) => arguments.push(Argument::Value(level)),
            Lod::Gradient(x, y) => arguments.extend([x, y].map(Argument::Value)),
            _ if has_levels && matches!(texture.op, TextureOp::Fetch | TextureOp::Size) => {
                arguments.push(Argument::Text("0".into()))
            }
            _ => {}
        }
        let bias = if let Lod::Bias(bias) = lod { Some(bias) } else { None };
        arguments.extend([texture.offset, bias, texture.sample].into_iter().flatten().map(Argument::Value));
        if let TextureOp::Gather(component @ 1..) = texture.op {
            arguments.push(Argument::Text(component.to_string()));
        }
        let suffix =
            texture.offset.map_or("", |offset| if module.ty(offset).is_array() { "Offsets" } else { "Offset" });
        self.call(&[name, suffix].concat(), arguments, |this, argument| match argument {
            Argument::Value(value) => this.expression(value),
            Argument::Packed(coordinate, compare) => {
                let ty = Type::Vector(ScalarKind::Float, image.coordinate_components() + 1);
                this.construct(&ty, [coordinate, compare], Self::expression);
            }
            Argument::Text(text) => this.put(&text),
        });
    }
}
