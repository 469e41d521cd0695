//! Calls of the texture functions. The IR wants apart what GLSL packs into the coordinate.

use mgl_ir::{ExprKind, ImageType, Lod, Scalar, Stage, Texture, TextureOp, Type};

use super::Checker;
use super::conversion::Reach;
use super::value::Value;
use crate::builtin::textures::{Role, Signature, TextureFunction, reference_component};
use crate::dialect::{GPU_SHADER_5, Gate};
use crate::log::Result;
use crate::token::Position;

impl Checker<'_> {
    /// Whether the shader's version has done away with `texture2D` and its like.
    pub(super) fn lacks_legacy_textures(&self) -> bool {
        !self.dialect.compatibility && self.dialect.is_at_least(420, 300)
    }

    pub(super) fn find_texture(&self, function: &TextureFunction, types: &[Type], reach: Reach) -> Option<Signature> {
        let [Type::Sampler(image), rest @ ..] = types else { return None };
        let signature = function.signature(*image, rest.len(), rest.first().map_or(0, Type::rows))?;
        let gates: [Gate; 2] = [function.gate(self.stage()), signature.gate];
        let is_gone = function.legacy.is_some() && self.lacks_legacy_textures() && reach == Reach::Declared;
        let fits = signature.parameters.iter().zip(rest).all(|((_, ty), argument)| self.converts(argument, ty, reach));
        (fits && !is_gone && gates.iter().all(|&gate| self.reaches(gate, reach))).then_some(signature)
    }

    pub(super) fn call_texture(
        &mut self,
        name: &str,
        function: &TextureFunction,
        signature: &Signature,
        arguments: &[Value],
        at: Position,
    ) -> Result<Value> {
        for gate in [function.gate(self.stage()), signature.gate] {
            self.dialect.require(gate, at, format_args!("this form of `{name}`"));
        }
        if function.legacy.is_some() && self.lacks_legacy_textures() {
            tolerate!(self, at, "`{name}` needs the compatibility profile");
        }
        let sampler = self.note_read(arguments[0])?;
        let Some(image) = self.ty(sampler).as_image() else { fail!(self, at, "expected a sampler") };
        let mut texture = Texture::new(function.op, sampler.id, None);
        for ((role, ty), &argument) in signature.parameters.iter().zip(&arguments[1..]) {
            self.note_read(argument)?;
            let value = self.convert(argument, ty)?;
            match role {
                Role::Coordinate if function.op == TextureOp::Sample => {
                    self.unpack_coordinate(&mut texture, image, function.projects, value);
                }
                Role::Coordinate => texture.coordinate = Some(value.id),
                Role::Compare => texture.compare = Some(value.id),
                Role::Bias if self.stage() == Stage::Fragment => texture.lod = Lod::Bias(value.id),
                Role::Bias => tolerate!(self, value.at, "only a fragment shader can give `{name}` a bias"),
                Role::Level | Role::GradientX => texture.lod = Lod::Level(value.id),
                Role::GradientY => {
                    if let Lod::Level(x) = texture.lod {
                        texture.lod = Lod::Gradient(x, value.id);
                    }
                }
                Role::Sample => texture.sample = Some(value.id),
                Role::Offset => {
                    self.check_offset(function.op, value);
                    texture.offset = Some(value.id);
                }
                Role::Component => {
                    let component = self.integer_of(value, "the component to gather")?;
                    ensure!(self, (0..4).contains(&component), value.at, "the component to gather must be 0 to 3");
                    texture.op = TextureOp::Gather(component as u8);
                }
            }
        }
        let builder = self.module.build(at.into());
        let mut id = builder.expr(ExprKind::Texture(Box::new(texture)));
        if function.legacy.is_some() && image.shadow {
            id = builder.construct(Type::VEC4, &[builder.construct(Type::VEC3, &[id]), builder.float(1.0)]);
        }
        Ok(self.result(id, arguments, at))
    }

    fn unpack_coordinate(&mut self, texture: &mut Texture, image: ImageType, projects: bool, packed: Value) {
        let (width, needed) = (self.ty(packed).rows(), image.coordinate_components());
        // Each part would compute the whole again.
        let is_computed = self.module.root(packed.id).is_none();
        let id = if width > needed && is_computed { self.keep(packed.id, packed.at) } else { packed.id };
        let builder = self.module.build(packed.at.into());
        texture.coordinate = Some(builder.slice(id, 0, needed));
        if image.shadow && reference_component(image) < width {
            texture.compare = Some(builder.slice(id, reference_component(image), 1));
        }
        texture.projector = projects.then(|| builder.slice(id, width - 1, 1));
    }

    fn check_offset(&self, op: TextureOp, offset: Value) {
        let gathers = matches!(op, TextureOp::Gather(_));
        let Some(constant) = self.constant_of(offset) else {
            if gathers && !self.ty(offset).is_array() {
                self.dialect.require(GPU_SHADER_5, offset.at, "a gather offset that is not constant");
            } else {
                tolerate!(self, offset.at, "a texel offset must be constant");
            }
            return;
        };
        let range = self.limits.min_program_texel_offset..=self.limits.max_program_texel_offset;
        let is_outside = |scalar: &Scalar| matches!(scalar, Scalar::Int(value) if !range.contains(value));
        if !gathers && constant.values.iter().any(is_outside) {
            tolerate!(self, offset.at, "a texel offset must be from {} to {}", range.start(), range.end());
        }
    }
}
