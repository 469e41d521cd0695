//! Types and constants.
//!
//! A struct is named after a hash of its contents, so it has one name in every stage, as blocks that hold it need.
//! 3.00 has no arrays of arrays, so there each inner array is wrapped in a struct whose only member is `e`.

use std::fmt::Write;
use std::hash::BuildHasher;

use mgl_ir::{Constant, Dimension, Member, Scalar, ScalarKind, Type};
use rustc_hash::FxBuildHasher;

use crate::extensions::Feature;
use crate::names::{decorate, push_decorated, push_number};
use crate::{Version, Writer};

pub(crate) fn push_member_name(text: &mut String, member: &Member, index: usize) {
    push_decorated(text, &member.name, "m", index as u64);
}

pub(crate) fn member_name(member: &Member, index: usize) -> String {
    let mut name = String::new();
    push_member_name(&mut name, member, index);
    name
}

/// The name of a scalar or a vector that ESSL has.
fn plain_name(ty: &Type) -> Option<&'static str> {
    let names = match ty.kind().filter(|_| !ty.is_matrix())? {
        ScalarKind::Bool => ["bool", "bvec2", "bvec3", "bvec4"],
        ScalarKind::Int => ["int", "ivec2", "ivec3", "ivec4"],
        ScalarKind::Uint => ["uint", "uvec2", "uvec3", "uvec4"],
        ScalarKind::Float => ["float", "vec2", "vec3", "vec4"],
        ScalarKind::Double => return None,
    };
    names.get(usize::from(ty.rows()) - 1).copied()
}

impl<'a> Writer<'a> {
    /// Whether an array of this type is wrapped when it is an element.
    pub(crate) fn is_wrapped(&self, element: &Type) -> bool {
        self.version == Version::Es300 && element.is_array()
    }

    /// `T name[n]`; with an empty name, the type alone.
    pub(crate) fn declarator(&mut self, mut ty: &Type, name: &str) -> String {
        let mut dimensions = String::new();
        let base = loop {
            let Some(array) = ty.as_array() else { break self.element_name(ty) };
            dimensions += &array.length.map_or("[]".into(), |length| format!("[{length}]"));
            ty = &array.element;
            if self.is_wrapped(ty) {
                break self.struct_name(ty);
            }
        };
        [base.as_str(), if name.is_empty() { "" } else { " " }, name, &dimensions].concat()
    }

    /// Prints that. Most types are plain, and need no string of their own.
    pub(crate) fn put_declarator(&mut self, ty: &Type, name: &str) {
        match plain_name(ty) {
            Some(plain) => self.text.extend([plain, if name.is_empty() { "" } else { " " }, name]),
            None => {
                let declarator = self.declarator(ty, name);
                self.put(&declarator);
            }
        }
    }

    fn element_name(&mut self, ty: &Type) -> String {
        match ty {
            Type::Struct(_) => return self.struct_name(ty),
            Type::Sampler(image) | Type::Image(image) => {
                match (image.dimension, image.arrayed, image.multisampled) {
                    (Dimension::D1 | Dimension::Rect, ..) => self.refuse(ty),
                    (_, _, true) if matches!(ty, Type::Image(_)) => self.refuse(ty),
                    (_, true, true) => self.require(Feature::MultisampleArray),
                    (Dimension::Cube, true, _) => self.require(Feature::CubeArray),
                    (Dimension::Buffer, ..) => self.require(Feature::TextureBuffer),
                    _ => {}
                }
                return format!("highp {ty}");
            }
            _ if ty.is_opaque() || ty.kind() == Some(ScalarKind::Double) => self.refuse(ty),
            _ => {}
        }
        ty.to_string()
    }

    /// The name of a struct, or of the wrapper of an array. It is declared at its first use.
    pub(crate) fn struct_name(&mut self, ty: &Type) -> String {
        if let Some(name) = self.structs.get(ty) {
            return name.clone();
        }
        let members: Vec<_> = match ty.as_struct() {
            Some(structure) => (structure.members.iter().enumerate())
                .map(|(index, member)| self.declarator(&member.ty, &member_name(member, index)))
                .collect(),
            None => vec![self.declarator(ty, "e")],
        };
        let stem = ty.as_struct().map_or("Array", |structure| &structure.name);
        let name = decorate(stem, "s", FxBuildHasher.hash_one(&members));
        // Types that differ only in what ESSL does not print are one type here.
        if self.struct_names.insert(name.clone()) {
            self.declarations += &format!("struct {name} {{ {}; }};\n", members.join("; "));
        }
        self.structs.insert(ty.clone(), name.clone());
        name
    }

    /// Prints a constructor whose operands `write` prints.
    pub(crate) fn construct<T>(
        &mut self,
        ty: &Type,
        parts: impl IntoIterator<Item = T>,
        mut write: impl FnMut(&mut Self, T),
    ) {
        self.put_declarator(ty, "");
        let wrapped = ty.as_array().map(|array| &array.element).filter(|element| self.is_wrapped(element));
        match wrapped.map(|element| self.struct_name(element)) {
            Some(wrapper) => self.call("", parts, |this, part| this.call(&wrapper, [part], &mut write)),
            None => self.call("", parts, write),
        }
    }

    /// Prints a constant. An array goes into a table, so that it stands in the text once.
    pub(crate) fn constant(&mut self, constant: &'a Constant) {
        // The offsets of a gather are the only arrays that must be constant, and a table still is.
        if !constant.ty.is_array() {
            return self.literal(constant);
        }
        let fresh = self.tables.len();
        let number = *self.tables.entry(constant).or_insert(fresh);
        let name = format!("mgl_table{number}");
        if number == fresh {
            let (declarator, value) =
                (self.declarator(&constant.ty, &name), self.capture(|this| this.literal(constant)));
            self.declarations += &format!("const {declarator} = {value};\n");
        }
        self.put(&name);
    }

    /// Prints the zero of a type without arrays. That of a struct stands in the text once.
    pub(crate) fn zero(&mut self, ty: &Type) {
        let Some(structure) = ty.as_struct() else { return self.literal(&Constant::splat(ty, 0.0)) };
        let type_name = self.struct_name(ty);
        let name = format!("mgl_zero_{type_name}");
        if self.helpers.insert(name.clone()) {
            let members = structure.members.iter().map(|member| &member.ty);
            let value = self.capture(|this| this.call(&type_name, members, Self::zero));
            self.declarations += &format!("const {type_name} {name} = {value};\n");
        }
        self.put(&name);
    }

    pub(crate) fn literal(&mut self, constant: &Constant) {
        let values = &constant.values;
        match constant.ty {
            Type::Scalar(_) => values.iter().for_each(|&value| self.scalar(value)),
            Type::Vector(..) if values.iter().all(|value| *value == values[0]) => {
                self.construct(&constant.ty, values.first().copied(), Self::scalar);
            }
            Type::Vector(..) | Type::Matrix { .. } => {
                self.construct(&constant.ty, values.iter().copied(), Self::scalar)
            }
            _ => self.construct(&constant.ty, constant.parts(), |this, part| this.literal(&part)),
        }
    }

    pub(crate) fn scalar(&mut self, value: Scalar) {
        // Writing to a string cannot fail.
        let _ = match value {
            Scalar::Bool(value) => write!(self.text, "{value}"),
            Scalar::Int(i32::MIN) => return self.put("int(0x80000000u)"),
            Scalar::Int(value @ 0..) => return push_number(&mut self.text, value as u64),
            Scalar::Int(value) => write!(self.text, "{value}"),
            Scalar::Uint(value) => write!(self.text, "{value}u"),
            Scalar::Float(value) if value.to_bits() == 0 => return self.put("0.0"),
            Scalar::Float(value) if value.is_normal() || value == 0.0 => write!(self.text, "{value:?}"),
            Scalar::Float(value) => write!(self.text, "uintBitsToFloat({:#x}u)", value.to_bits()),
            Scalar::Double(_) => return self.refuse(Type::DOUBLE),
        };
    }
}
