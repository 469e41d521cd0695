//! Declares the device's samplers, and rewrites each texture function for them.

use mgl_ir::visit::rewrite_around;
use mgl_ir::{
    Builder, Dimension, ExprId, ExprKind, ImageType, Lod, Module, ScalarKind, Stage, Storage, Texture, TextureOp, Type,
    VarId, Variable,
};
use rustc_hash::FxHashMap;

use super::{Element, buffer_position, device_type, with_row};
use crate::lower::resources::SlotKind;
use crate::lower::words::gather;
use crate::lower::{Context, is_too_large};
use crate::{Channel, Lacks, TextureKey};

/// One call of a texture function, on its way from GL's form to the device's.
#[derive(Clone)]
pub(super) struct Call<'a, 'm> {
    pub b: &'a Builder<'m>,
    pub cx: &'a Context<'a>,
    pub texture: Texture,
    pub gl: ImageType,
    pub device: ImageType,
    pub key: TextureKey,
    pub has_derivatives: bool,
}

pub fn lower(module: &mut Module, cx: &Context) {
    if cx.slots.borrow().textures.is_empty() {
        return;
    }
    let has_derivatives = module.stage == Stage::Fragment;
    let mut declared = FxHashMap::default();
    let mut comparisons = FxHashMap::default();
    let is_texture = |module: &Module, expr: ExprId| matches!(module[expr].kind, ExprKind::Texture(_));
    rewrite_around(module, is_texture, |b, expr| {
        let texture =
            if let ExprKind::Texture(texture) = &b.module()[expr].kind { Some(texture.clone()) } else { None };
        let Some(texture) = texture.filter(|_| !is_too_large(&b.module())) else {
            return apply_depth_mode(b, expr, &comparisons);
        };
        let (element, ty) = (Element::of(b, texture.sampler)?, b.ty(texture.sampler));
        let (gl, device, slot) = (ty.as_image()?, device_type(&ty, cx.target), element.slot as u16);
        let key = cx.key.textures.iter().copied().find(|key| key.slot == slot);
        let key = key.unwrap_or(TextureKey { slot, ..TextureKey::default() });
        let filters = matches!(texture.op, TextureOp::Sample | TextureOp::Gather(_) | TextureOp::QueryLod);
        let mut slots = cx.slots.borrow_mut();
        let siblings = &mut slots.textures[element.first_slot as usize..][..element.array.ty.flat_length() as usize];
        siblings.iter_mut().for_each(|slot| slot.resource.filtered |= filters);
        drop(slots);

        let texture = Texture { sampler: declare(b, &element, device, cx, &mut declared), ..*texture };
        let call = Call { b, cx, texture, gl, device, key, has_derivatives };
        let result = match call.texture.op {
            TextureOp::Fetch => call.fetch(),
            TextureOp::Sample | TextureOp::Gather(_) => call.filter(),
            _ => call.query(),
        };
        comparisons.extend(key.swizzle.filter(|_| gl.shadow).map(|swizzle| (result, swizzle)));
        Some(result)
    });
}

/// `shadow2D` and its kin arrive as `vec4(vec3(comparison), 1.0)`, which is right only for `GL_LUMINANCE`.
fn apply_depth_mode(b: &Builder, expr: ExprId, comparisons: &FxHashMap<ExprId, [Channel; 4]>) -> Option<ExprId> {
    let first_of = |expr, count| match b.kind(expr) {
        ExprKind::Construct(operands) if operands.len() == count => Some(operands[0]),
        _ => None,
    };
    let comparison =
        (!comparisons.is_empty() && b.ty(expr) == Type::VEC4).then(|| first_of(first_of(expr, 2)?, 1))??;
    Some(apply_swizzle(b, comparison, *comparisons.get(&comparison)?))
}

/// Moves each choice between samplers outside the function that takes it.
pub fn hoist_choices(module: &mut Module) {
    fn distribute(b: &Builder, texture: &Texture, sampler: ExprId) -> ExprId {
        match b.kind(sampler) {
            ExprKind::Conditional(condition, accept, reject) => {
                b.conditional(condition, distribute(b, texture, accept), distribute(b, texture, reject))
            }
            _ => b.texture(Texture { sampler, ..texture.clone() }),
        }
    }
    let is_choice = |module: &Module, expr: ExprId| {
        matches!(module[expr].kind, ExprKind::Conditional(..)) && module.ty(expr).is_opaque()
    };
    rewrite_around(module, is_choice, |b, expr| match b.kind(expr) {
        ExprKind::Texture(texture) => Some(distribute(b, &texture, texture.sampler)),
        _ => None,
    });
}

fn declare(
    b: &Builder,
    element: &Element,
    device: ImageType,
    cx: &Context,
    declared: &mut FxHashMap<u32, VarId>,
) -> ExprId {
    let length = element.array.ty.flat_length();
    let is_array = cx.texture_arrays && length > 1;
    let slot = if is_array { element.first_slot } else { element.slot };
    let variable = b.var(*declared.entry(slot).or_insert_with(|| {
        let ty = if is_array { Type::array(Type::Sampler(device), length) } else { Type::Sampler(device) };
        let kind = SlotKind::Texture;
        b.add_variable(Variable::new(kind.name(slot), ty, Storage::Uniform).with(kind.qualifiers(slot, cx.target)))
    }));
    if is_array { b.index(variable, element.index) } else { variable }
}

impl Call<'_, '_> {
    pub fn coordinate(&self) -> ExprId {
        self.texture.coordinate.unwrap_or_else(|| self.b.float(0.0))
    }

    /// Changes the coordinate, but not its layer.
    pub fn map_position(&mut self, components: u8, map: impl FnOnce(ExprId) -> ExprId) {
        let (b, ty) = (self.b, self.b.ty(self.coordinate()));
        self.texture.coordinate = Some(if ty.rows() > components {
            let old = b.keep(self.coordinate());
            b.construct(ty, &[map(b.slice(old, 0, components)), b.part(old, components.into())])
        } else {
            map(self.coordinate())
        });
    }

    /// The size of the base level, in as many floats as a position has.
    pub fn extent(&self) -> ExprId {
        let b = self.b;
        let size = b.texture(Texture {
            lod: Lod::Level(b.int(0)),
            ..Texture::new(TextureOp::Size, self.texture.sampler, None)
        });
        let size = match self.device.dimension {
            Dimension::Cube => b.swizzle(size, &[0, 0, 0]),
            _ => b.slice(size, 0, self.device.position_components()),
        };
        b.convert(size, ScalarKind::Float)
    }

    /// Turns the operands of a 1D or rectangle texture into those of a 2D one.
    pub fn make_2d(&mut self) {
        let b = self.b;
        let is_fetch = self.texture.op == TextureOp::Fetch;
        match self.gl.dimension {
            Dimension::D1 => {
                self.texture.coordinate = Some(with_row(b, self.coordinate(), if is_fetch { 0.0 } else { 0.5 }));
                self.texture.offset = self.texture.offset.map(|offset| with_row(b, offset, 0.0));
                self.map_gradients(|gradient| with_row(b, gradient, 0.0));
            }
            Dimension::Rect if !is_fetch => {
                let extent = b.keep(self.extent());
                self.map_position(2, |position| b.div(position, extent));
                self.map_gradients(|gradient| b.div(gradient, extent));
            }
            _ => {}
        }
    }

    pub fn map_gradients(&mut self, map: impl Fn(ExprId) -> ExprId) {
        if let Lod::Gradient(x, y) = self.texture.lod {
            self.texture.lod = Lod::Gradient(map(x), map(y));
        }
    }

    fn fetch(mut self) -> ExprId {
        let b = self.b;
        if let Some(offset) = self.texture.offset.take() {
            self.map_position(self.gl.position_components(), |position| b.add(position, offset));
        }
        self.make_2d();
        if self.is_stacked() {
            let place = b.parts(b.keep(self.coordinate()));
            let row = b.add(place[1], b.mul(place[2], b.part(self.stacked_size(), 1)));
            self.texture.coordinate = Some(b.construct(Type::Vector(ScalarKind::Int, 2), &[place[0], row]));
        }
        if self.texture.lod == Lod::Implicit && self.device.dimension != Dimension::Buffer && !self.device.multisampled
        {
            self.texture.lod = Lod::Level(b.int(0));
        }
        let is_2d_buffer = self.gl.dimension == Dimension::Buffer && self.device.dimension == Dimension::D2;
        let texel = |coordinate| {
            let coordinate = Some(if is_2d_buffer { buffer_position(b, coordinate) } else { coordinate });
            b.texture(Texture { coordinate, ..self.texture.clone() })
        };
        if !self.key.rgb32 || self.gl.dimension != Dimension::Buffer {
            return self.swizzled(texel(self.coordinate()));
        }
        let first = b.keep(b.mul(self.coordinate(), b.int(3)));
        let mut channels: Vec<_> = (0..3).map(|channel| (texel(b.add(first, b.int(channel))), 0)).collect();
        channels.push((b.splat(&Type::Scalar(self.gl.kind), 1.0), 0));
        self.swizzled(gather(b, &channels))
    }

    fn filter(mut self) -> ExprId {
        let b = self.b;
        if let Some(projector) = self.texture.projector.take() {
            let projector = b.keep(projector);
            self.map_position(self.gl.position_components(), |position| b.div(position, projector));
            self.texture.compare = self.texture.compare.map(|reference| b.div(reference, projector));
        }
        self.make_2d();
        let Some(offsets) = self.texture.offset.filter(|&offset| b.ty(offset).is_array()) else {
            return self.filter_once();
        };
        // `textureGatherOffsets` takes the texel at the origin of each of four footprints.
        self.texture.coordinate = Some(b.keep(self.coordinate()));
        let corner = |offset| {
            let mut call = self.clone();
            call.texture.offset = Some(offset);
            (call.filter_once(), 3)
        };
        gather(b, &b.parts(offsets).into_iter().map(corner).collect::<Vec<_>>())
    }

    fn filter_once(mut self) -> ExprId {
        let b = self.b;
        let is_gather = self.texture.op != TextureOp::Sample;
        if let Some(offset) = self.texture.offset {
            let constant = b.module().evaluate(offset);
            self.texture.offset = constant.map(|constant| b.constant(constant));
            if self.texture.offset.is_none() && is_gather && !self.cx.lacks(Lacks::EXTENDED_GATHER) {
                self.texture.offset = Some(offset);
            } else if self.texture.offset.is_none() {
                self.move_by(offset);
            }
        }
        if let (TextureOp::Gather(channel), Some(swizzle)) = (self.texture.op, self.key.swizzle.take_if(|_| is_gather))
        {
            match swizzle[usize::from(channel & 3)] {
                Channel::Zero => return b.zero(&Type::Vector(self.gl.kind, 4)),
                Channel::One => return b.splat(&Type::Vector(self.gl.kind, 4), 1.0),
                source if !self.gl.shadow => self.texture.op = TextureOp::Gather(source as u8),
                _ => {}
            }
        }
        if self.gl.dimension == Dimension::Cube && self.device.dimension == Dimension::D2 {
            self.project_onto_face();
        } else if self.gl.dimension == Dimension::Cube && self.key.clamp_to_face {
            self.clamp_to_face();
        }
        self.add_bias();
        let inside = self.wrap();
        self.avoid_shadow_levels();
        let texel = self.swizzled(b.texture(self.texture.clone()));
        inside.map_or(texel, |inside| self.mix_border(texel, inside))
    }

    /// Moves the coordinate by texels of the level that is named, or else of the base level.
    pub fn move_by(&mut self, offset: ExprId) {
        let b = self.b;
        let step = b.div(b.convert(offset, ScalarKind::Float), self.extent());
        let step = self.named_level_scale().map_or(step, |scale| b.mul(step, scale));
        self.map_position(self.device.position_components(), |position| b.add(position, step));
    }

    fn swizzled(&self, texel: ExprId) -> ExprId {
        let b = self.b;
        let Some(swizzle) = self.key.swizzle.filter(|_| b.ty(texel).is_vector()) else { return texel };
        apply_swizzle(b, b.keep(texel), swizzle)
    }
}

/// Four channels of a texel. A scalar stands for all its channels.
pub(super) fn apply_swizzle(b: &Builder, texel: ExprId, swizzle: [Channel; 4]) -> ExprId {
    let ty = b.ty(texel);
    let constant = |value| (b.splat(&Type::Scalar(ty.kind().unwrap_or(ScalarKind::Float)), value), 0);
    let channels = swizzle.map(|channel| match channel {
        Channel::Zero => constant(0.0),
        Channel::One => constant(1.0),
        source => (texel, (source as u8).min(ty.rows() - 1)),
    });
    gather(b, &channels)
}
