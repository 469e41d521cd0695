//! Declares the device's images, and rewrites each image function for them.
//!
//! ESSL lets only `r32f`, `r32i` and `r32ui` images be both read and written. Any other becomes two variables with
//! one binding, one for each direction.

use mgl_ir::visit::{any_statement, rewrite_statements};
use mgl_ir::{
    AtomicTarget, Builder, Dimension, ExprId, ExprKind, Flags, ImageType, Module, Qualifiers, Statement, StatementKind,
    Storage, Texel, Type, VarId, Variable,
};
use rustc_hash::FxHashMap;

use super::image_formats::Conversion;
use super::{Element, buffer_position, device_type, image_atomics, in_cubes, with_row, without_row};
use crate::lower::resources::SlotKind;
use crate::lower::{Context, is_too_large};
use crate::reflect::scalar_type;
use crate::{Hidden, ImageFormat, Lacks};

struct Images<'a> {
    cx: &'a Context<'a>,
    /// By slot, and by whether it is the variable for stores of an image that has two.
    declared: FxHashMap<(u32, bool), VarId>,
}

/// One use of an image.
struct Use {
    image: ExprId,
    slot: u32,
    gl: ImageType,
    device: ImageType,
    conversion: Option<Conversion>,
}

/// Whether a stage exchanges the texels of a float image, for which Vulkan needs a feature that few devices have.
pub fn exchanges_floats(module: &Module) -> bool {
    let is_exchange = |statement: &Statement| match statement.kind {
        StatementKind::Atomic { target: AtomicTarget::Texel(_), value, .. } => *module.ty(value) == Type::FLOAT,
        _ => false,
    };
    let has_images = module.globals.iter().any(|&id| {
        module[id].storage == Storage::Uniform && module[id].ty.contains(&|ty| matches!(ty, Type::Image(_)))
    });
    has_images && module.bodies().any(|body| any_statement(body, is_exchange))
}

pub fn lower(module: &mut Module, cx: &Context) {
    if cx.slots.borrow().images.is_empty() {
        return;
    }
    let mut images = Images { cx, declared: FxHashMap::default() };
    let mut lock = None;
    rewrite_statements(module, |b, mut statement| {
        if is_too_large(&b.module()) {
            return;
        }
        b.rewrite_operands(&mut statement, &mut |b: &Builder, expr| images.expression(b, expr));
        let next = images.statement(b, &mut statement);
        if cx.lacks(Lacks::IMAGE_ATOMICS) {
            statement = image_atomics::lower(b, statement, &mut lock, cx);
        }
        [statement].into_iter().chain(next).for_each(|statement| b.push(statement));
    });
    for (&(slot, _), &store) in images.declared.iter().filter(|((_, is_store), _)| *is_store) {
        if let Some(&load) = images.declared.get(&(slot, false)) {
            for id in [load, store] {
                let flags = &mut module[id].qualifiers.flags;
                *flags = (*flags - Flags::RESTRICT) | Flags::COHERENT | Flags::VOLATILE;
            }
        }
    }
}

impl Images<'_> {
    fn expression(&mut self, b: &Builder, expr: ExprId) -> Option<ExprId> {
        match b.kind(expr) {
            ExprKind::ImageLoad(texel) => {
                let used = self.use_image(b, texel.image, true, false)?;
                let loaded = b.expr(ExprKind::ImageLoad(used.texel(b, texel)));
                Some(used.conversion.map_or(loaded, |conversion| conversion.decode(b, loaded)))
            }
            ExprKind::ImageSize(image) => {
                let used = self.use_image(b, image, false, false)?;
                let size = b.expr(ExprKind::ImageSize(used.image));
                Some(match (used.gl.dimension, used.device.dimension) {
                    (Dimension::Buffer, Dimension::D2) => {
                        self.cx.hidden_int(b, Hidden::BufferImageSize(used.slot as u16))
                    }
                    (Dimension::D1, _) => without_row(b, size),
                    (Dimension::Cube, Dimension::D2) => in_cubes(b, size),
                    _ => size,
                })
            }
            ExprKind::ImageSamples(image) => {
                let used = self.use_image(b, image, false, false)?;
                Some(if used.device.multisampled { b.expr(ExprKind::ImageSamples(used.image)) } else { b.int(1) })
            }
            _ => None,
        }
    }

    /// Gives the statement that must follow it, if any.
    fn statement(&mut self, b: &Builder, statement: &mut StatementKind) -> Option<StatementKind> {
        match statement {
            StatementKind::ImageStore { texel, value } => {
                let used = self.use_image(b, texel.image, false, true)?;
                *texel = used.texel(b, *texel);
                *value = used.conversion.map_or(*value, |conversion| conversion.encode(b, *value));
            }
            StatementKind::Atomic { target: AtomicTarget::Texel(texel), value, result, .. } => {
                let used = self.use_image(b, texel.image, true, true)?;
                *texel = used.texel(b, *texel);
                if used.device.kind != used.gl.kind {
                    *value = b.reinterpret(*value, used.device.kind);
                    let (own, bits) = (result.take()?, *result.insert(b.local("", b.ty(*value))));
                    return Some(StatementKind::Store {
                        place: b.var(own),
                        value: b.reinterpret(b.var(bits), used.gl.kind),
                    });
                }
            }
            _ => {}
        }
        None
    }

    fn use_image(&mut self, b: &Builder, place: ExprId, reads: bool, writes: bool) -> Option<Use> {
        let (cx, Element { array, slot, .. }, ty) = (self.cx, Element::of(b, place)?, b.ty(place));
        let gl = ty.as_image()?;
        let needs_format = array.qualifiers.format.is_none() && cx.lacks(Lacks::FORMATLESS_IMAGE_STORES);
        let keyed = cx.key.images.iter().find(|key| u32::from(key.slot) == slot).map(|key| key.format);
        let keyed = keyed.filter(|format| format.to_ir().kind() == gl.kind).unwrap_or(ImageFormat::widest(gl.kind));
        let format = array.qualifiers.format.map(ImageFormat::from_ir).or(needs_format.then_some(keyed));
        let conversion = format.filter(|_| cx.lacks(Lacks::EXTENDED_IMAGE_FORMATS)).and_then(Conversion::of);
        let is_exchanged = cx.float_images_as_bits && format == Some(ImageFormat::R32f);
        let conversion = if is_exchanged { Some(Conversion::FLOAT_BITS) } else { conversion };
        let format = conversion.map(|conversion| conversion.device).or(format);
        let device =
            ImageType { kind: format.map_or(gl.kind, |format| format.to_ir().kind()), ..device_type(&ty, cx.target) };

        let mut slots = cx.slots.borrow_mut();
        let resource = &mut slots.images[slot as usize].resource;
        (resource.format, resource.needs_format, resource.scalar) = (format, needs_format, scalar_type(device.kind));
        resource.read |= reads;
        resource.written |= writes;

        let mut flags = array.qualifiers.flags & Flags::MEMORY;
        let one_way =
            cx.target.is_essl() && !matches!(format, Some(ImageFormat::R32f | ImageFormat::R32i | ImageFormat::R32ui));
        let is_store = one_way && (writes || (!reads && flags.contains(Flags::WRITEONLY)));
        if one_way {
            flags.set(Flags::WRITEONLY, is_store);
            flags.set(Flags::READONLY, !is_store);
        }
        let variable = *self.declared.entry((slot, is_store)).or_insert_with(|| {
            let stage = b.module().stage as u8;
            let name = format!("{}_{stage}{}", SlotKind::Image.name(slot), if is_store { "_store" } else { "" });
            let qualifiers = Qualifiers {
                flags,
                format: format.map(ImageFormat::to_ir),
                ..SlotKind::Image.qualifiers(slot, cx.target)
            };
            b.add_variable(Variable::new(name, Type::Image(device), Storage::Uniform).with(qualifiers))
        });
        Some(Use { image: b.var(variable), slot, gl, device, conversion })
    }
}

impl Use {
    fn texel(&self, b: &Builder, texel: Texel) -> Texel {
        let coordinate = match (self.gl.dimension, self.device.dimension) {
            (Dimension::D1, _) => with_row(b, texel.coordinate, 0.0),
            (Dimension::Buffer, Dimension::D2) => buffer_position(b, texel.coordinate),
            _ => texel.coordinate,
        };
        Texel { image: self.image, coordinate, sample: texel.sample.filter(|_| self.device.multisampled) }
    }
}
