//! Blending and logical operations (GL 4.6 §17.3.6, §17.3.9) in the shader, which reads the framebuffer's colour
//! either through framebuffer fetch or from a copy that core makes.

use mgl_ir::{
    Builder, BuiltIn, Dimension, ExprId, Flags, ImageType, Intrinsic, Lod, ScalarKind, Storage, Texture, TextureOp,
    Type, UnaryOp, VarId, Variable,
};
use mgl_state::program::{ShaderStage, ShaderStages};

use crate::lower::resources::SlotKind;
use crate::lower::words::UVEC4;
use crate::lower::{Context, clamp_unit};
use crate::reflect::{dimension, scalar_type};
use crate::{BlendEquation, BlendFactor, Clamp, Combine, Destination, Hidden, Lacks, Slot, TextureSlot};

/// The framebuffer's colour behind an output.
pub fn destination(b: &Builder, output: VarId, from: Destination, cx: &Context) -> ExprId {
    let Destination::Copies { multisampled, layered } = from else {
        // A coherent output starts with the framebuffer's colour.
        b.module()[output].qualifiers.flags |= Flags::COHERENT;
        return b.keep(b.var(output));
    };
    let kind = b.ty(b.var(output)).kind().unwrap_or(ScalarKind::Float);
    let copy = declare_copy(b, ImageType { multisampled, arrayed: layered, ..ImageType::new(Dimension::D2, kind) }, cx);
    let input = |which| b.convert(b.builtin(Storage::Input, which, Type::INT), ScalarKind::Int);
    let pixel = b.slice(b.builtin(Storage::Input, BuiltIn::FragCoord, Type::VEC4), 0, 2);
    let mut position = b.convert(pixel, ScalarKind::Int);
    if layered {
        position = b.construct(Type::Vector(ScalarKind::Int, 3), &[position, input(BuiltIn::Layer)]);
    }
    let mut fetch = Texture::new(TextureOp::Fetch, copy, Some(position));
    match multisampled {
        false => fetch.lod = Lod::Level(b.int(0)),
        true if cx.has(crate::KeyFlags::ONE_SAMPLE) => fetch.sample = Some(cx.hidden_int(b, Hidden::ShadedSample)),
        true if cx.lacks(Lacks::SAMPLE_SHADING) => fetch.sample = Some(b.int(0)),
        true => fetch.sample = Some(input(BuiltIn::SampleId)),
    }
    b.keep(b.texture(fetch))
}

fn declare_copy(b: &Builder, image: ImageType, cx: &Context) -> ExprId {
    let slots = &mut cx.slots.borrow_mut().textures;
    let (kind, slot) = (SlotKind::Texture, slots.len() as u32);
    let (dimension, scalar) = (dimension(image), scalar_type(image.kind));
    let resource = TextureSlot { unit: 0, gl_dimension: dimension, dimension, scalar, shadow: false, filtered: false };
    let (program, stages) = (ShaderStage::Fragment, ShaderStages::FRAGMENT);
    slots.push(Slot { program, stages, name: kind.name(slot), array_index: 0, array_len: 1, resource });
    let sampler = Variable::new(kind.name(slot), Type::Sampler(image), Storage::Uniform);
    b.var(b.add_variable(sampler.with(kind.qualifiers(slot, cx.target))))
}

/// What the framebuffer is to hold. `second` is the colour of index 1.
pub fn combine(b: &Builder, how: Combine, [source, second, destination]: [ExprId; 3], cx: &Context) -> ExprId {
    match how {
        Combine::Logic { table, bits } => logic(b, table, bits, source, destination),
        Combine::Blend { .. } if b.ty(source) != Type::VEC4 => source,
        Combine::Blend { color, alpha, clamp } => {
            let limit = |value| {
                b.keep(match clamp {
                    Clamp::None => value,
                    Clamp::Unsigned => clamp_unit(b, value),
                    Clamp::Signed => b.intrinsic(Intrinsic::Clamp, &[value, b.float(-1.0), b.float(1.0)]),
                })
            };
            let constant = || limit(cx.hidden_float(b, Hidden::BlendColor));
            let blender = Blender { b, source: limit(source), second, destination, constant: &constant, limit: &limit };
            b.construct(Type::VEC4, &[b.slice(blender.blend(color), 0, 3), b.part(blender.blend(alpha), 3)])
        }
    }
}

struct Blender<'a, 'm> {
    b: &'a Builder<'m>,
    source: ExprId,
    second: ExprId,
    destination: ExprId,
    constant: &'a dyn Fn() -> ExprId,
    limit: &'a dyn Fn(ExprId) -> ExprId,
}

impl Blender<'_, '_> {
    /// All four channels by one equation.
    fn blend(&self, equation: BlendEquation) -> ExprId {
        use crate::BlendOp::*;
        let (b, colors) = (self.b, [self.source, self.destination]);
        let weighted =
            || [self.weigh(self.source, equation.source), self.weigh(self.destination, equation.destination)];
        let apply = |op, [left, right]: [ExprId; 2]| b.binary(op, left, right);
        match equation.op {
            Add => apply(mgl_ir::BinaryOp::Add, weighted()),
            Subtract => apply(mgl_ir::BinaryOp::Subtract, weighted()),
            ReverseSubtract => b.neg(apply(mgl_ir::BinaryOp::Subtract, weighted())),
            Min => b.intrinsic(Intrinsic::Min, &colors),
            Max => b.intrinsic(Intrinsic::Max, &colors),
        }
    }

    fn weigh(&self, color: ExprId, factor: BlendFactor) -> ExprId {
        use BlendFactor::*;
        let (b, second) = (self.b, || (self.limit)(self.second));
        let alpha = |color| b.swizzle(color, &[3; 4]);
        let rest = |weight| (self.limit)(b.sub(b.splat(&Type::VEC4, 1.0), weight));
        let weight = match factor {
            Zero => return b.zero(&Type::VEC4),
            One => return color,
            SrcColor => self.source,
            OneMinusSrcColor => rest(self.source),
            DstColor => self.destination,
            OneMinusDstColor => rest(self.destination),
            SrcAlpha => alpha(self.source),
            OneMinusSrcAlpha => rest(alpha(self.source)),
            DstAlpha => alpha(self.destination),
            OneMinusDstAlpha => rest(alpha(self.destination)),
            ConstantColor => (self.constant)(),
            OneMinusConstantColor => rest((self.constant)()),
            ConstantAlpha => alpha((self.constant)()),
            OneMinusConstantAlpha => rest(alpha((self.constant)())),
            SrcAlphaSaturate => {
                let least = b.intrinsic(Intrinsic::Min, &[alpha(self.source), rest(alpha(self.destination))]);
                b.construct(Type::VEC4, &[b.slice(least, 0, 3), b.float(1.0)])
            }
            Src1Color => second(),
            OneMinusSrc1Color => rest(second()),
            Src1Alpha => alpha(second()),
            OneMinusSrc1Alpha => rest(alpha(second())),
        };
        b.mul(color, weight)
    }
}

/// The result of the operation `table` on a colour and the framebuffer's. `bits` is the width of each channel.
fn logic(b: &Builder, table: u8, bits: [u8; 4], source: ExprId, destination: ExprId) -> ExprId {
    let ty = b.ty(source);
    let mask = b.construct(UVEC4, &bits.map(|bits| b.uint(u32::MAX >> (32 - bits.clamp(1, 32)))));
    let scale = b.convert(mask, ScalarKind::Float);
    let [source, destination] = [source, destination].map(|color| {
        let integer =
            if ty == Type::VEC4 { b.intrinsic(Intrinsic::Round, &[b.mul(clamp_unit(b, color), scale)]) } else { color };
        b.keep(b.convert(integer, ScalarKind::Uint))
    });
    let either = |value, inverted: u8| if inverted != 0 { b.unary(UnaryOp::Complement, value) } else { value };
    let terms = (0..4)
        .filter(|row| table >> row & 1 != 0)
        .map(|row| b.bit_and(either(source, row & 2), either(destination, row & 1)));
    let result = terms.reduce(|all, term| b.bit_or(all, term)).unwrap_or_else(|| b.zero(&UVEC4));
    match ty.kind() {
        Some(ScalarKind::Float) => b.div(b.convert(b.bit_and(result, mask), ScalarKind::Float), scale),
        Some(ScalarKind::Uint) => b.bit_and(result, mask),
        _ => b.convert(result, ScalarKind::Int),
    }
}
