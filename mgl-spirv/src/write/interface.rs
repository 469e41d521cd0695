//! Globals with their decorations, and the entry point with its execution modes.

use mgl_ir::{
    BuiltIn, DepthLayout, Dimension, Flags, Interpolation, Primitive, Qualifiers, ScalarKind, Spacing, Stage,
    StageLayout, Storage, Type, VarId, Variable, Winding,
};
use rspirv::spirv::{self, Capability, Decoration, ExecutionMode, ExecutionModel, Op, StorageClass, Word};

use super::binary::string;
use super::{Result, Writer, refuse};

pub(super) fn storage_class(variable: &Variable) -> StorageClass {
    match variable.storage {
        Storage::Local | Storage::Parameter(_) => StorageClass::Function,
        Storage::Private => StorageClass::Private,
        Storage::Input => StorageClass::Input,
        Storage::Output => StorageClass::Output,
        Storage::Uniform if variable.ty.is_block() => StorageClass::Uniform,
        Storage::Uniform => StorageClass::UniformConstant,
        Storage::Buffer => StorageClass::StorageBuffer,
        Storage::Shared => StorageClass::Workgroup,
    }
}

impl Writer<'_> {
    /// Declares the globals, and gives the inputs and outputs among them.
    pub(super) fn globals(&mut self) -> Result<Vec<Word>> {
        let mut interface = Vec::new();
        for &global in &self.module.globals {
            let id = self.global(global)?;
            self.variables[global.index()] = id;
            if matches!(self.module[global].storage, Storage::Input | Storage::Output) {
                interface.push(id);
            }
        }
        Ok(interface)
    }

    fn global(&mut self, global: VarId) -> Result<Word> {
        let variable = &self.module[global];
        let (class, inner) = (storage_class(variable), variable.ty.innermost());
        let is_native = |image: mgl_ir::ImageType| !matches!(image.dimension, Dimension::D1 | Dimension::Rect);
        let mut block_type = None;
        let ty = match class {
            StorageClass::UniformConstant if !inner.as_image().is_some_and(is_native) => {
                return refuse(format!("the uniform `{} {}` was not lowered", variable.ty, variable.name));
            }
            StorageClass::UniformConstant => {
                let opaque = self.opaque_type(inner, variable.qualifiers.format);
                self.arrayed(opaque, &variable.ty)
            }
            _ if variable.ty.is_block() && !matches!(class, StorageClass::Private | StorageClass::Workgroup) => {
                let block = *block_type.insert(self.block_type(global)?);
                self.arrayed(block, &variable.ty)
            }
            _ => self.ty(&variable.ty),
        };
        let first = self.first_value(variable);
        let id = self.variable(class, ty, first);
        self.block_types.extend(block_type.map(|block| (id, block)));
        let name: String = variable.name.chars().take(256).collect();
        self.binary.names.push(Op::Name, &[id], &string(&name));
        self.qualify(id, None, variable, &variable.qualifiers)?;
        Ok(id)
    }

    /// A new global.
    pub(super) fn variable(&mut self, class: StorageClass, ty: Word, first: Option<Word>) -> Word {
        let pointer = self.pointer_type(class, ty);
        let operands: Vec<_> = [class as Word].into_iter().chain(first).collect();
        self.binary.declare_distinct(Op::Variable, Some(pointer), &operands)
    }

    /// Puts the array dimensions of `like` around a type.
    fn arrayed(&mut self, inner: Word, like: &Type) -> Word {
        let Some(array) = like.as_array() else { return inner };
        let element = self.arrayed(inner, &array.element);
        self.array_type(element, array.length)
    }

    fn block_type(&mut self, global: VarId) -> Result<Word> {
        let variable = &self.module[global];
        let block = variable.ty.innermost();
        let id = self.struct_type(block, self.layouts.get(&global));
        self.binary.decorate(id, None, Decoration::Block, &[]);
        for (member, index) in block.members().iter().zip(0..) {
            self.qualify(id, Some(index), variable, &member.qualifiers)?;
        }
        Ok(id)
    }

    /// Decorates a variable, or a member of its block.
    fn qualify(&mut self, id: Word, member: Option<u32>, variable: &Variable, said: &Qualifiers) -> Result<()> {
        use Decoration::*;
        let mut decorations = Vec::new();
        let mut number =
            |decoration, value: Option<u32>| decorations.extend(value.map(|value| (decoration, Some(value))));
        let mut flags = Vec::new();
        match variable.storage {
            Storage::Input | Storage::Output => {
                let is_output = variable.storage == Storage::Output;
                match said.builtin {
                    Some(builtin) => number(BuiltIn, Some(self.builtin(builtin, is_output)? as Word)),
                    None => {
                        number(Location, said.location);
                        number(Component, said.component.filter(|&component| component != 0));
                        number(Index, said.index.filter(|&index| index != 0));
                    }
                }
                if is_output && said.xfb_offset.is_some() {
                    number(XfbBuffer, said.xfb_buffer.or(Some(0)));
                    number(XfbStride, said.xfb_stride);
                    number(Offset, said.xfb_offset);
                }
                if is_output && said.stream.is_some_and(|stream| stream != 0) {
                    self.binary.require(Capability::GeometryStreams);
                    number(Stream, said.stream);
                }
                flags = self.varying_decorations(variable, said);
            }
            Storage::Uniform | Storage::Buffer => {
                if member.is_none() {
                    number(DescriptorSet, said.set.or(Some(0)));
                    number(Binding, said.binding.or(Some(0)));
                }
                let is_memory = member.is_some() && variable.storage == Storage::Buffer
                    || matches!(variable.ty.innermost(), Type::Image(_));
                let memory = [
                    (Flags::COHERENT | Flags::VOLATILE, Coherent),
                    (Flags::VOLATILE, Volatile),
                    (Flags::RESTRICT, Restrict),
                    (Flags::READONLY, NonWritable),
                    (Flags::WRITEONLY, NonReadable),
                ];
                let present = |flag: Flags| is_memory && (said.flags | variable.qualifiers.flags).intersects(flag);
                flags.extend(memory.into_iter().filter(|(flag, _)| present(*flag)).map(|(_, decoration)| decoration));
            }
            _ => {}
        }
        for (decoration, value) in decorations.into_iter().chain(flags.into_iter().map(|flag| (flag, None))) {
            self.binary.decorate(id, member, decoration, value.as_slice());
        }
        Ok(())
    }

    fn varying_decorations(&mut self, variable: &Variable, said: &Qualifiers) -> Vec<Decoration> {
        let is_output = variable.storage == Storage::Output;
        let is_interpolated = !is_output && self.module.stage == Stage::Fragment;
        let is_exact =
            [ScalarKind::Int, ScalarKind::Uint, ScalarKind::Double].map(|kind| variable.ty.contains_kind(kind));
        let is_flat = said.interpolation == Some(Interpolation::Flat) || is_exact.contains(&true);
        let is_smooth = is_interpolated && !is_flat && said.builtin.is_none();
        let is_sample = is_interpolated && said.flags.contains(Flags::SAMPLE);
        let is_level = matches!(said.builtin, Some(BuiltIn::TessLevelInner | BuiltIn::TessLevelOuter));
        let is_invariant = said.flags.contains(Flags::INVARIANT) || self.module.layout.invariant_all;
        if is_sample {
            self.binary.require(Capability::SampleRateShading);
        }
        let decorations = [
            (is_interpolated && is_flat, Decoration::Flat),
            (is_smooth && said.interpolation == Some(Interpolation::NoPerspective), Decoration::NoPerspective),
            (is_smooth && !is_sample && said.flags.contains(Flags::CENTROID), Decoration::Centroid),
            (is_sample, Decoration::Sample),
            (is_level || said.flags.contains(Flags::PATCH), Decoration::Patch),
            (is_output && is_invariant, Decoration::Invariant),
        ];
        decorations.into_iter().filter(|(present, _)| *present).map(|(_, decoration)| decoration).collect()
    }

    fn builtin(&mut self, builtin: BuiltIn, is_output: bool) -> Result<spirv::BuiltIn> {
        let stage = self.module.stage;
        let Some(translated) = crate::names::spirv_builtin(builtin).filter(|_| builtin != BuiltIn::InstanceId) else {
            return refuse(format!("the built-in {builtin:?} was not lowered"));
        };
        if builtin == BuiltIn::ViewportIndex {
            self.binary.require(Capability::MultiViewport);
        }
        self.binary.require(match (builtin, stage) {
            (BuiltIn::PointSize, Stage::Geometry) => Capability::GeometryPointSize,
            (BuiltIn::PointSize, Stage::TessControl | Stage::TessEvaluation) => Capability::TessellationPointSize,
            (BuiltIn::ClipDistance, _) => Capability::ClipDistance,
            (BuiltIn::CullDistance, _) => Capability::CullDistance,
            (BuiltIn::BaseVertex | BuiltIn::BaseInstance | BuiltIn::DrawId, _) => Capability::DrawParameters,
            (BuiltIn::PrimitiveId | BuiltIn::Layer, Stage::Fragment) => Capability::Geometry,
            (BuiltIn::Layer | BuiltIn::ViewportIndex, _) if is_output && stage != Stage::Geometry => {
                Capability::ShaderViewportIndexLayerEXT
            }
            (BuiltIn::SampleId | BuiltIn::SamplePosition, _) => Capability::SampleRateShading,
            (BuiltIn::FragStencilRef, _) => Capability::StencilExportEXT,
            _ => Capability::Shader,
        });
        Ok(translated)
    }

    pub(super) fn entry_point(&mut self, main: Word, interface: &[Word]) -> Result<()> {
        let module = self.module;
        let model = crate::names::execution_model(module.stage);
        self.binary.require(match model {
            ExecutionModel::Geometry => Capability::Geometry,
            ExecutionModel::TessellationControl | ExecutionModel::TessellationEvaluation => Capability::Tessellation,
            _ => Capability::Shader,
        });
        self.binary.entry.push(Op::EntryPoint, &[model as Word, main], &[&string("main"), interface].concat());
        let Some(mut modes) = stage_modes(module.stage, &module.layout) else {
            return refuse(format!("the {} shader's layout is incomplete", module.stage.name()));
        };
        if module.find_builtin(Storage::Output, BuiltIn::FragDepth).is_some() {
            modes.push((ExecutionMode::DepthReplacing, vec![]));
            modes.extend(module.layout.depth.and_then(depth_mode).map(|mode| (mode, vec![])));
        }
        if module.find_builtin(Storage::Output, BuiltIn::FragStencilRef).is_some() {
            modes.push((ExecutionMode::StencilRefReplacingEXT, vec![]));
        }
        if module.globals_in(Storage::Output).any(|(_, output)| output.qualifiers.xfb_offset.is_some()) {
            self.binary.require(Capability::TransformFeedback);
            modes.push((ExecutionMode::Xfb, vec![]));
        }
        for (mode, operands) in modes {
            self.binary.entry.push(Op::ExecutionMode, &[main, mode as Word], &operands);
        }
        Ok(())
    }
}

fn depth_mode(layout: DepthLayout) -> Option<ExecutionMode> {
    match layout {
        DepthLayout::Any => None,
        DepthLayout::Greater => Some(ExecutionMode::DepthGreater),
        DepthLayout::Less => Some(ExecutionMode::DepthLess),
        DepthLayout::Unchanged => Some(ExecutionMode::DepthUnchanged),
    }
}

fn stage_modes(stage: Stage, layout: &StageLayout) -> Option<Vec<(ExecutionMode, Vec<Word>)>> {
    use ExecutionMode::*;
    let input = crate::names::input_mode;
    let (mut plain, mut numbered) = (Vec::new(), Vec::new());
    match stage {
        Stage::Vertex => {}
        Stage::TessControl => numbered.push((OutputVertices, vec![layout.patch_vertices?])),
        Stage::TessEvaluation => {
            plain.push(input(layout.input_primitive?)?);
            plain.push(match layout.spacing {
                None | Some(Spacing::Equal) => SpacingEqual,
                Some(Spacing::FractionalEven) => SpacingFractionalEven,
                Some(Spacing::FractionalOdd) => SpacingFractionalOdd,
            });
            plain.push(if layout.winding == Some(Winding::Clockwise) { VertexOrderCw } else { VertexOrderCcw });
            plain.extend(layout.point_mode.then_some(PointMode));
        }
        Stage::Geometry => {
            plain.push(input(layout.input_primitive?)?);
            plain.push(match layout.output_primitive? {
                Primitive::LineStrip => OutputLineStrip,
                Primitive::TriangleStrip => OutputTriangleStrip,
                _ => OutputPoints,
            });
            // GL allows a maximum of no vertices, and Vulkan does not.
            numbered.push((OutputVertices, vec![layout.max_vertices?.max(1)]));
            numbered.push((Invocations, vec![layout.invocations.unwrap_or(1)]));
        }
        Stage::Fragment => {
            plain.push(OriginUpperLeft);
            plain.extend(layout.early_fragment_tests.then_some(EarlyFragmentTests));
        }
        Stage::Compute => numbered.push((LocalSize, layout.local_size?.into())),
    }
    Some(plain.into_iter().map(|mode| (mode, Vec::new())).chain(numbered).collect())
}
