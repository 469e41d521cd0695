//! Places: access chains, and the loads and stores through them.

use mgl_ir::layout::Layout;
use mgl_ir::{Constant, ExprId, ExprKind, ImageFormat, Scalar, ScalarKind, Swizzle, Type};
use rspirv::spirv::{Op, StorageClass, Word};
use smallvec::SmallVec;

use super::interface::storage_class;
use super::types::part_layout;
use super::{Result, Writer};

/// A place whose indices have been evaluated.
#[derive(Clone)]
pub(super) struct Place<'a> {
    /// The variable's pointer, then the indices.
    chain: SmallVec<[Word; 6]>,
    pub class: StorageClass,
    /// The type that the chain leads to.
    pub ty: Type,
    layout: Option<&'a Layout>,
    pub format: Option<ImageFormat>,
    /// Two or more components of the vector that the chain leads to.
    swizzle: Option<Swizzle>,
}

impl Place<'_> {
    fn whole(pointer: Word, class: StorageClass, ty: &Type) -> Self {
        Self {
            chain: SmallVec::from_buf_and_len([pointer; 6], 1),
            class,
            ty: ty.clone(),
            layout: None,
            format: None,
            swizzle: None,
        }
    }

    /// Goes into the part with a given id; `number` matters only for a struct.
    fn enter(mut self, index: Word, number: u32) -> Self {
        // An array of blocks has no layout of its own, only its elements do.
        if !(self.ty.is_array() && self.ty.is_block()) {
            self.layout = self.layout.map(|layout| part_layout(layout, number));
        }
        self.chain.push(index);
        Self { ty: self.ty.part(number).unwrap_or(Type::Void), swizzle: None, ..self }
    }
}

impl<'a> Writer<'a> {
    /// The place that an expression names. Any other value is put in a variable first.
    pub(super) fn place(&mut self, expr: ExprId) -> Result<Place<'a>> {
        let module = self.module;
        Ok(match &module[expr].kind {
            ExprKind::Variable(id) => {
                let variable = &module[*id];
                let whole = Place::whole(self.pointer_of(*id)?, storage_class(variable), &variable.ty);
                Place { layout: self.layouts.get(id), format: variable.qualifiers.format, ..whole }
            }
            ExprKind::Member(base, member) => self.place(*base)?.enter(self.uint(*member), *member),
            ExprKind::Index(base, index) => {
                let (base, mut index) = (self.place(*base)?, self.value(*index)?);
                if let Some(swizzle) = base.swizzle {
                    let ty = Type::vector(ScalarKind::Uint, swizzle.components().len() as u8);
                    let order = Constant::new(ty, swizzle.components().iter().map(|&at| Scalar::Uint(at.into())));
                    let order = self.constant(&order);
                    index = self.compute(Op::VectorExtractDynamic, &Type::UINT, &[order, index]);
                }
                base.enter(index, 0)
            }
            ExprKind::Swizzle(base, swizzle) => {
                let base = self.place(*base)?;
                let through = |&at: &u8| base.swizzle.map_or(at, |first| first.components()[usize::from(at)]);
                match swizzle.components().iter().map(through).collect::<SmallVec<[u8; 4]>>()[..] {
                    [only] => base.enter(self.uint(only.into()), 0),
                    ref several => Place { swizzle: Some(Swizzle::new(several)), ..base },
                }
            }
            ExprKind::Constant(constant) => Place::whole(self.table(constant), StorageClass::Private, &constant.ty),
            _ => {
                let (value, copy) = (self.value(expr)?, self.temporary(module.ty(expr), None));
                self.emit(Op::Store, &[copy, value]);
                Place::whole(copy, StorageClass::Function, module.ty(expr))
            }
        })
    }

    fn table(&mut self, constant: &'a Constant) -> Word {
        if let Some(&table) = self.tables.get(constant) {
            return table;
        }
        let (ty, value) = (self.ty(&constant.ty), self.constant(constant));
        let table = self.variable(StorageClass::Private, ty, Some(value));
        self.tables.insert(constant, table);
        table
    }

    fn pointee(&mut self, place: &Place<'a>) -> Word {
        if place.ty.is_opaque() {
            self.opaque_type(&place.ty, place.format)
        } else {
            self.stored_type(&place.ty, place.layout)
        }
    }

    pub(super) fn pointer(&mut self, place: &Place<'a>) -> Word {
        if let [variable] = place.chain[..] {
            return variable;
        }
        let block = self.block_types.get(&place.chain[0]).copied().filter(|_| place.ty.is_block());
        let pointee = block.unwrap_or_else(|| self.pointee(place));
        let ty = self.pointer_type(place.class, pointee);
        self.emit_typed(Op::AccessChain, ty, &place.chain)
    }

    pub(super) fn load(&mut self, place: &Place<'a>) -> Word {
        let (ty, pointer) = (self.pointee(place), self.pointer(place));
        let mut value = self.emit_typed(Op::Load, ty, &[pointer]);
        if let Some(layout) = place.layout {
            value = self.cross_layout(value, &place.ty, layout, false);
        }
        place.swizzle.map_or(value, |swizzle| self.swizzle(value, &place.ty, swizzle.components()))
    }

    pub(super) fn store(&mut self, place: &Place<'a>, value: Word) {
        if let Some(swizzle) = place.swizzle {
            // One component at a time, since other invocations may be writing the rest.
            for (&component, index) in swizzle.components().iter().zip(0..) {
                let part = place.clone().enter(self.uint(component.into()), 0);
                let value = self.compute(Op::CompositeExtract, &part.ty, &[value, index]);
                self.store(&part, value);
            }
            return;
        }
        let value = place.layout.map_or(value, |layout| self.cross_layout(value, &place.ty, layout, true));
        let pointer = self.pointer(place);
        self.emit(Op::Store, &[pointer, value]);
    }
}
