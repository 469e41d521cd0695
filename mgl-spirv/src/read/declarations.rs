//! Decorations, types and constants.

use mgl_ir::{
    Constant, Dimension, Flags, ImageFormat, ImageType, Interpolation, MatrixOrder, Member, Name, Qualifiers, Scalar,
    ScalarKind, StructType, Type,
};
use rspirv::spirv::{self, Decoration, Dim, Op, Word};
use rustc_hash::{FxHashMap, FxHashSet};

use super::words::Instruction;
use super::{Reader, Result, Value, bounds};
use crate::names::{BUILTINS, reverse_lookup};

/// An id, or a member of the struct with that id.
type Target = (Word, Option<u32>);

#[derive(Default)]
pub(super) struct Annotations<'a> {
    names: FxHashMap<Target, Name>,
    /// Each decoration and its operands.
    decorations: FxHashMap<Target, Vec<&'a [Word]>>,
    count: usize,
}

impl<'a> Annotations<'a> {
    pub fn new(head: &[Instruction<'a>]) -> Result<Self> {
        let mut all = Self::default();
        for at in head {
            let name = |from| at.string(from).0.chars().take(bounds::NAME_CHARACTERS).collect::<String>().into();
            match at.op {
                Op::Name => drop(all.names.insert((at.word(0)?, None), name(1))),
                Op::MemberName => drop(all.names.insert((at.word(0)?, Some(at.word(1)?)), name(2))),
                Op::Decorate => all.add(at, (at.word(0)?, None), &[at.rest(1)])?,
                Op::MemberDecorate => all.add(at, (at.word(0)?, Some(at.word(1)?)), &[at.rest(2)])?,
                Op::GroupDecorate | Op::GroupMemberDecorate => {
                    let Some(group) = all.decorations.get(&(at.word(0)?, None)).cloned() else { continue };
                    for target in at.rest(1).chunks_exact(if at.op == Op::GroupDecorate { 1 } else { 2 }) {
                        all.add(at, (target[0], target.get(1).copied()), &group)?;
                    }
                }
                _ => {}
            }
        }
        Ok(all)
    }

    fn add(&mut self, at: &Instruction, target: Target, decorations: &[&'a [Word]]) -> Result<()> {
        let list = self.decorations.entry(target).or_default();
        list.extend(decorations);
        self.count += decorations.len();
        let (each, all) = (bounds::DECORATIONS_EACH, bounds::DECORATIONS);
        if list.len() > each || self.count > all {
            return at.fail(format!("the decorations exceed the limit of {each} on one id or {all} in all"));
        }
        Ok(())
    }

    /// A name that no built-in can be mistaken for, and that is never a temporary's.
    pub fn name(&self, target: Target) -> Name {
        let is_usable = |name: &&Name| !name.is_empty() && !name.starts_with("gl_") && !name.starts_with("mgl_");
        let number = target.1.unwrap_or(target.0);
        self.names.get(&target).filter(is_usable).cloned().unwrap_or_else(|| format!("_{number}").into())
    }

    /// A decoration's first operand, or 0 if it has none.
    pub fn get(&self, target: Target, decoration: Decoration) -> Option<Word> {
        let found = self.decorations.get(&target)?.iter().find(|words| words.first() == Some(&(decoration as Word)))?;
        Some(found.get(1).copied().unwrap_or(0))
    }

    pub fn has(&self, id: Word, decoration: Decoration) -> bool {
        self.get((id, None), decoration).is_some()
    }

    /// The ids by which the API names the specialisation constants.
    pub fn constant_ids(&self) -> FxHashSet<u32> {
        self.decorations.keys().filter_map(|&target| self.get(target, Decoration::SpecId)).collect()
    }

    pub fn qualifiers(&self, at: &Instruction, target: Target) -> Result<Qualifiers> {
        use Decoration::*;
        let get = |decoration| self.get(target, decoration);
        let flags = [
            (Centroid, Flags::CENTROID),
            (Sample, Flags::SAMPLE),
            (Patch, Flags::PATCH),
            (Invariant, Flags::INVARIANT),
            (Coherent, Flags::COHERENT),
            (Volatile, Flags::VOLATILE),
            (Restrict, Flags::RESTRICT),
            (NonWritable, Flags::READONLY),
            (NonReadable, Flags::WRITEONLY),
        ];
        let builtin = get(BuiltIn).map(|number| {
            let known = spirv::BuiltIn::from_u32(number).and_then(|builtin| reverse_lookup(BUILTINS, builtin));
            known.ok_or_else(|| at.error(format!("the built-in {number} is not supported")))
        });
        if get(DescriptorSet).is_some_and(|set| set != 0) {
            return at.fail("OpenGL has only descriptor set (group) 0");
        }
        Ok(Qualifiers {
            flags: flags.into_iter().filter_map(|(decoration, flag)| get(decoration).and(Some(flag))).collect(),
            builtin: builtin.transpose()?,
            interpolation: get(Flat)
                .and(Some(Interpolation::Flat))
                .or(get(NoPerspective).and(Some(Interpolation::NoPerspective))),
            matrix_order: get(RowMajor).and(Some(MatrixOrder::RowMajor)),
            location: get(Location),
            component: get(Component),
            index: get(Index),
            binding: get(Binding),
            offset: get(Offset),
            matrix_stride: get(MatrixStride),
            stream: get(Stream),
            xfb_buffer: get(XfbBuffer),
            xfb_stride: get(XfbStride),
            ..Qualifiers::default()
        })
    }
}

/// A type, with what the IR keeps on variables and members instead. A pointer is described as what it points at.
#[derive(Clone)]
pub(super) struct Declared {
    pub ty: Type,
    pub is_pointer: bool,
    pub is_sampler: bool,
    pub is_buffer_block: bool,
    pub format: Option<ImageFormat>,
    array_strides: Vec<u32>,
    depth: u32,
    pub nodes: u32,
    /// An array without a length counts as one element.
    pub scalars: u32,
}

impl From<Type> for Declared {
    fn from(ty: Type) -> Self {
        let (array_strides, scalars) = (Vec::new(), ty.shape().map_or(1, |_| ty.scalar_count()));
        Self {
            ty,
            is_pointer: false,
            is_sampler: false,
            is_buffer_block: false,
            format: None,
            array_strides,
            depth: 0,
            nodes: 1,
            scalars,
        }
    }
}

impl Reader<'_, '_> {
    /// Reads an instruction that stands before the functions.
    pub(super) fn declaration(&mut self, at: &Instruction) -> Result<()> {
        self.b.at(at.span());
        match at.op {
            Op::ExtInstImport if at.string(0).0 == "GLSL.std.450" => self.glsl_std = Some(at.id),
            Op::ExtInst | Op::ExtInstImport | Op::String | Op::DecorationGroup => {}
            Op::Variable => self.global(at)?,
            _ if at.result_type != 0 => {
                let constant = self.constant(at)?;
                if self.annotations.get((at.id, None), Decoration::BuiltIn)
                    == Some(spirv::BuiltIn::WorkgroupSize as Word)
                {
                    let size: Vec<_> = constant.values.iter().map(|value| value.bits() as u32).collect();
                    self.b.module().layout.local_size = size.try_into().ok();
                }
                self.globals.insert(at.id, Value::Expr(self.b.constant(constant)));
            }
            _ if at.id != 0 => {
                let declared = self.declare_type(at)?;
                let measures = [
                    (declared.depth, bounds::TYPE_DEPTH, "levels"),
                    (declared.nodes, bounds::TYPE_NODES, "members"),
                    (declared.scalars, bounds::TYPE_SCALARS, "scalars"),
                ];
                if let Some((_, limit, unit)) = measures.into_iter().find(|(measure, limit, _)| measure > limit) {
                    return at.fail(format!("the type exceeds the limit of {limit} {unit}"));
                }
                self.spend(at, bounds::MEMBER_WEIGHT)?;
                self.types.insert(at.id, declared);
            }
            _ => {}
        }
        Ok(())
    }

    fn declare_type(&self, at: &Instruction) -> Result<Declared> {
        let part = |index| self.declared(at, at.word(index)?);
        let ty = match (at.op, at.operands) {
            (Op::TypeVoid | Op::TypeFunction, _) => Type::Void,
            (Op::TypeBool, _) => Type::BOOL,
            (Op::TypeInt, [32, 0]) => Type::UINT,
            (Op::TypeInt, [32, _]) => Type::INT,
            (Op::TypeFloat, [32]) => Type::FLOAT,
            (Op::TypeFloat, [64]) => Type::DOUBLE,
            (Op::TypeVector | Op::TypeMatrix, &[_, count @ 2..=4]) => match (at.op, &part(0)?.ty) {
                (Op::TypeVector, &Type::Scalar(kind)) => Type::Vector(kind, count as u8),
                (Op::TypeMatrix, &Type::Vector(kind, rows)) if kind.is_real() => Type::matrix(kind, count as u8, rows),
                _ => return at.fail("the component type is wrong"),
            },
            (Op::TypeImage, &[_, _, _, _, _, _, format, ..]) => {
                let format = ImageFormat::ALL.get((format as usize).wrapping_sub(1)).copied();
                return Ok(Declared { format, ..image_type(at, &part(0)?.ty)?.into() });
            }
            (Op::TypeSampler, _) => return Ok(Declared { is_sampler: true, ..Type::Void.into() }),
            (Op::TypeSampledImage, _) => return part(0).cloned(),
            (Op::TypePointer, _) => return Ok(Declared { is_pointer: true, ..part(1)?.clone() }),
            (Op::TypeArray | Op::TypeRuntimeArray, _) => {
                let element = part(0)?;
                let length = if at.op == Op::TypeArray { Some(self.number(at, 1)?) } else { None };
                if length == Some(0) || element.ty == Type::Void && !element.is_sampler {
                    return at.fail("the array is empty");
                }
                let stride = self.annotations.get((at.id, None), Decoration::ArrayStride);
                let array_strides = stride.into_iter().chain(element.array_strides.iter().copied()).collect();
                let ty = Type::array(element.ty.clone(), length);
                return Ok(Declared {
                    ty,
                    array_strides,
                    depth: element.depth + 1,
                    nodes: element.nodes + 1,
                    scalars: element.scalars.saturating_mul(length.unwrap_or(1)),
                    ..*element
                });
            }
            (Op::TypeStruct, [_, ..]) => return self.struct_type(at),
            _ => return at.fail("the type is not supported"),
        };
        Ok(ty.into())
    }

    fn struct_type(&self, at: &Instruction) -> Result<Declared> {
        self.spend(at, at.operands.len() * bounds::MEMBER_WEIGHT)?;
        let (mut members, mut depth, mut nodes, mut scalars) = (Vec::new(), 0, 1, 0u32);
        for (&member, index) in at.operands.iter().zip(0..) {
            let (part, target) = (self.declared(at, member)?, (at.id, Some(index)));
            if *part.ty.innermost() == Type::Void || part.is_pointer {
                return at.fail("a member has no value");
            }
            let said = self.annotations.qualifiers(at, target)?;
            let qualifiers = Qualifiers { array_strides: part.array_strides.clone(), format: part.format, ..said };
            members.push(Member { name: self.annotations.name(target), ty: part.ty.clone(), qualifiers });
            (depth, nodes) = (depth.max(part.depth + 1), nodes + part.nodes);
            scalars = scalars.saturating_add(part.scalars);
        }
        let is_buffer_block = self.annotations.has(at.id, Decoration::BufferBlock);
        let is_block = is_buffer_block || self.annotations.has(at.id, Decoration::Block);
        let ty = Type::Struct(StructType { name: self.annotations.name((at.id, None)), members, is_block }.into());
        Ok(Declared { is_buffer_block, depth, nodes, scalars, ..ty.into() })
    }

    pub(super) fn constant(&self, at: &Instruction) -> Result<Constant> {
        let ty = self.result_type(at)?;
        self.check_variable_size(at)?;
        self.spend(at, 2 * self.declared(at, at.result_type)?.scalars as usize)?;
        let id = self.annotations.get((at.id, None), Decoration::SpecId);
        let given = id.and_then(|id| self.specialization.get(&id)).map(|&bits| u64::from(bits));
        let scalar = |bits: u64| match ty {
            Type::Scalar(kind) => Ok(Scalar::from_bits(kind, given.unwrap_or(bits)).into()),
            _ => at.fail("the type is no scalar"),
        };
        let expr = match at.op {
            Op::ConstantTrue | Op::SpecConstantTrue => return scalar(1),
            Op::ConstantFalse | Op::SpecConstantFalse => return scalar(0),
            Op::Constant | Op::SpecConstant => {
                return scalar(u64::from(at.word(0)?) | u64::from(at.word(1).unwrap_or(0)) << 32);
            }
            Op::ConstantNull | Op::Undef => return Ok(Constant::splat(&ty, 0.0)),
            Op::ConstantComposite | Op::SpecConstantComposite => {
                self.compute(&Instruction { op: Op::CompositeConstruct, ..*at })?
            }
            Op::SpecConstantOp => {
                self.compute(&Instruction { op: at.choice(0, Op::from_u32)?, operands: at.rest(1), ..*at })?
            }
            _ => return at.fail("the instruction does not belong outside a function"),
        };
        let module = self.b.module();
        module.validate_expression(expr).map_err(|fault| at.error(fault.message))?;
        module.evaluate(expr).ok_or_else(|| at.error("the value is not constant"))
    }
}

fn image_type(at: &Instruction, sampled: &Type) -> Result<Type> {
    let dimension = match at.choice(1, Dim::from_u32)? {
        Dim::Dim1D => Dimension::D1,
        Dim::Dim2D => Dimension::D2,
        Dim::Dim3D => Dimension::D3,
        Dim::DimCube => Dimension::Cube,
        Dim::DimRect => Dimension::Rect,
        Dim::DimBuffer => Dimension::Buffer,
        other => return at.fail(format!("{other:?} is not supported")),
    };
    let &Type::Scalar(kind @ (ScalarKind::Float | ScalarKind::Int | ScalarKind::Uint)) = sampled else {
        return at.fail("the sampled type is not supported");
    };
    let (arrayed, multisampled, is_storage) = (at.word(3)? == 1, at.word(4)? == 1, at.word(5)? == 2);
    let can_be_arrayed = matches!(dimension, Dimension::D1 | Dimension::D2 | Dimension::Cube);
    if arrayed && !can_be_arrayed || multisampled && dimension != Dimension::D2 {
        return at.fail("OpenGL has no such image");
    }
    let can_compare = !is_storage
        && !multisampled
        && kind == ScalarKind::Float
        && !matches!(dimension, Dimension::D3 | Dimension::Buffer);
    let image = ImageType { dimension, kind, arrayed, multisampled, shadow: at.word(2)? == 1 && can_compare };
    Ok(if is_storage { Type::Image(image) } else { Type::Sampler(image) })
}
