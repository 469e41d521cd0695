//! Types and constants. A type in a block has a layout and `uint` for `bool`; values are converted as they cross.

use mgl_ir::layout::{Layout, Shape};
use mgl_ir::{Constant, Dimension, ImageFormat, ImageType, Scalar, ScalarKind, Type, Variable};
use rspirv::spirv::{Capability, Decoration, Dim, Op, StorageClass, Word};

use super::Writer;

/// The layout of an element or a member. A column or a component is described well enough by the whole's.
pub(super) fn part_layout(layout: &Layout, index: u32) -> &Layout {
    match &layout.shape {
        Shape::Array { element, .. } => element,
        Shape::Struct(members) => members.get(index as usize).map_or(layout, |(_, member)| member),
        _ => layout,
    }
}

impl<'a> Writer<'a> {
    pub(super) fn ty(&mut self, ty: &Type) -> Word {
        self.stored_type(ty, None)
    }

    pub(super) fn stored_type(&mut self, ty: &Type, layout: Option<&'a Layout>) -> Word {
        let Some((kind, columns, rows)) = ty.shape() else { return self.declare_type(ty, layout) };
        let kind = if kind == ScalarKind::Bool && layout.is_some() { ScalarKind::Uint } else { kind };
        let (column, row) = (usize::from(columns), usize::from(rows));
        if self.shapes[kind as usize][column][row] == 0 {
            self.shapes[kind as usize][column][row] = self.declare_type(&ty.with_kind(kind), None);
        }
        self.shapes[kind as usize][column][row]
    }

    fn declare_type(&mut self, ty: &Type, layout: Option<&'a Layout>) -> Word {
        let (op, operands): (_, &[Word]) = match *ty {
            Type::Scalar(ScalarKind::Bool) => (Op::TypeBool, &[]),
            Type::Scalar(ScalarKind::Uint) => (Op::TypeInt, &[32, 0]),
            Type::Scalar(ScalarKind::Int) => (Op::TypeInt, &[32, 1]),
            Type::Scalar(ScalarKind::Float) => (Op::TypeFloat, &[32]),
            Type::Scalar(ScalarKind::Double) => {
                self.binary.require(Capability::Float64);
                (Op::TypeFloat, &[64])
            }
            Type::Vector(kind, rows) => (Op::TypeVector, &[self.ty(&Type::Scalar(kind)), rows.into()]),
            Type::Matrix { kind, columns, rows } => {
                (Op::TypeMatrix, &[self.ty(&Type::Vector(kind, rows)), columns.into()])
            }
            Type::Array(_) | Type::Struct(_) => return self.aggregate(ty, layout),
            Type::Sampler(image) => (Op::TypeSampledImage, &[self.image_type(image, false, None)]),
            Type::Image(image) => return self.image_type(image, true, None),
            Type::Void | Type::AtomicCounter | Type::Subroutine(_) => (Op::TypeVoid, &[]),
        };
        self.binary.declare(op, None, operands)
    }

    fn aggregate(&mut self, ty: &Type, layout: Option<&'a Layout>) -> Word {
        let key = (ty.clone(), layout);
        if let Some(&id) = self.aggregates.get(&key) {
            return id;
        }
        let id = match ty.as_array() {
            Some(array) => {
                let element = self.stored_type(&array.element, layout.map(|layout| part_layout(layout, 0)));
                let id = self.array_type(element, array.length);
                if let Some(Shape::Array { stride, .. }) = layout.map(|layout| &layout.shape) {
                    self.binary.decorate(id, None, Decoration::ArrayStride, &[*stride]);
                }
                id
            }
            None => self.struct_type(ty, layout),
        };
        self.aggregates.insert(key, id);
        id
    }

    pub(super) fn array_type(&mut self, element: Word, length: Option<u32>) -> Word {
        match length.map(|length| self.uint(length)) {
            Some(length) => self.binary.declare_distinct(Op::TypeArray, None, &[element, length]),
            None => self.binary.declare_distinct(Op::TypeRuntimeArray, None, &[element]),
        }
    }

    /// A new struct type.
    pub(super) fn struct_type(&mut self, ty: &Type, layout: Option<&'a Layout>) -> Word {
        let members: Vec<_> = (ty.members().iter().zip(0..))
            .map(|(member, index)| self.stored_type(&member.ty, layout.map(|layout| part_layout(layout, index))))
            .collect();
        let id = self.binary.declare_distinct(Op::TypeStruct, None, &members);
        for ((offset, member), index) in layout.map_or(&[][..], Layout::members).iter().zip(0..) {
            self.binary.decorate(id, Some(index), Decoration::Offset, &[*offset]);
            if let Shape::Matrix { stride, row_major } = member.innermost().shape {
                let order = if row_major { Decoration::RowMajor } else { Decoration::ColMajor };
                self.binary.decorate(id, Some(index), order, &[]);
                self.binary.decorate(id, Some(index), Decoration::MatrixStride, &[stride]);
            }
        }
        id
    }

    pub(super) fn image_type(&mut self, image: ImageType, storage: bool, format: Option<ImageFormat>) -> Word {
        use Capability::*;
        let (dimension, capabilities) = match image.dimension {
            Dimension::Buffer => (Dim::DimBuffer, [SampledBuffer, ImageBuffer]),
            Dimension::Cube if image.arrayed => (Dim::DimCube, [SampledCubeArray, ImageCubeArray]),
            Dimension::Cube => (Dim::DimCube, [Shader; 2]),
            Dimension::D3 => (Dim::Dim3D, [Shader; 2]),
            _ if image.multisampled => (Dim::Dim2D, [Shader, StorageImageMultisample]),
            _ => (Dim::Dim2D, [Shader; 2]),
        };
        self.binary.require(capabilities[usize::from(storage)]);
        if storage && image.multisampled && image.arrayed {
            self.binary.require(ImageMSArray);
        }
        if format.is_some_and(|format| !format.is_basic()) {
            self.binary.require(StorageImageExtendedFormats);
        }
        let operands = [
            self.ty(&Type::Scalar(image.kind)),
            dimension as Word,
            image.shadow.into(),
            image.arrayed.into(),
            image.multisampled.into(),
            1 + Word::from(storage),
            format.map_or(0, |format| format as Word + 1),
        ];
        self.binary.declare(Op::TypeImage, None, &operands)
    }

    /// The type of one sampler or image. A buffer texture has no sampler.
    pub(super) fn opaque_type(&mut self, ty: &Type, format: Option<ImageFormat>) -> Word {
        match *ty {
            Type::Image(image) => self.image_type(image, true, format),
            Type::Sampler(image) if image.dimension == Dimension::Buffer => self.image_type(image, false, None),
            _ => self.ty(ty),
        }
    }

    pub(super) fn pointer_type(&mut self, class: StorageClass, pointee: Word) -> Word {
        self.binary.declare(Op::TypePointer, None, &[class as Word, pointee])
    }

    pub(super) fn uint(&mut self, value: u32) -> Word {
        self.scalar(Scalar::Uint(value))
    }

    pub(super) fn scalar(&mut self, value: Scalar) -> Word {
        let ty = Some(self.ty(&Type::Scalar(value.kind())));
        let words = [value.bits() as Word, (value.bits() >> 32) as Word];
        match value {
            Scalar::Bool(true) => self.binary.declare(Op::ConstantTrue, ty, &[]),
            Scalar::Bool(false) => self.binary.declare(Op::ConstantFalse, ty, &[]),
            _ => self.binary.declare(Op::Constant, ty, &words[..value.kind().size() as usize / 4]),
        }
    }

    pub(super) fn constant(&mut self, constant: &Constant) -> Word {
        if let Some(value) = constant.as_scalar() {
            return self.scalar(value);
        }
        let parts: Vec<_> = constant.parts().map(|part| self.constant(&part)).collect();
        let ty = self.ty(&constant.ty);
        self.binary.declare(Op::ConstantComposite, Some(ty), &parts)
    }

    pub(super) fn splat_constant(&mut self, ty: &Type, value: f64) -> Word {
        self.constant(&Constant::splat(ty, value))
    }

    /// What a private or local variable holds before any store.
    pub(super) fn first_value(&mut self, variable: &Variable) -> Option<Word> {
        match variable.starts_at_zero() {
            true => Some(self.null(&variable.ty)),
            false => variable.first_value().map(|value| self.constant(&value)),
        }
    }

    pub(super) fn null(&mut self, ty: &Type) -> Word {
        let ty = self.ty(ty);
        self.binary.declare(Op::ConstantNull, Some(ty), &[])
    }

    /// Turns a value as a block holds it into a plain one, or with `storing` the other way.
    pub(super) fn cross_layout(&mut self, value: Word, ty: &Type, layout: &'a Layout, storing: bool) -> Word {
        match ty.kind() {
            Some(ScalarKind::Bool) if storing => self.convert(value, ty, ScalarKind::Uint),
            Some(ScalarKind::Bool) => self.convert(value, &ty.with_kind(ScalarKind::Uint), ScalarKind::Bool),
            Some(_) => value,
            None => {
                let mut parts = Vec::new();
                for (index, part) in
                    (0..ty.part_count().unwrap_or(0)).filter_map(|index| Some((index, ty.part(index)?)))
                {
                    if self.binary.is_full() {
                        break;
                    }
                    let inner = part_layout(layout, index);
                    let from = self.stored_type(&part, (!storing).then_some(inner));
                    let extracted = self.emit_typed(Op::CompositeExtract, from, &[value, index]);
                    parts.push(self.cross_layout(extracted, &part, inner, storing));
                }
                let to = self.stored_type(ty, storing.then_some(layout));
                self.emit_typed(Op::CompositeConstruct, to, &parts)
            }
        }
    }
}
