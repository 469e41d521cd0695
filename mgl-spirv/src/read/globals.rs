//! Global variables, in the shape that the GLSL front end gives them: built-ins under their GLSL names and types, and
//! `gl_PerVertex` taken apart unless it is arrayed.

use mgl_ir::visit::for_each_statement;
use mgl_ir::{
    BuiltIn, ExprId, ExprKind, Member, Module, Packing, Qualifiers, ScalarKind, Storage, StructType, Type, Variable,
};
use rspirv::spirv::{Op, StorageClass};

use super::words::Instruction;
use super::{Reader, Result, Value, bounds};

impl Reader<'_, '_> {
    pub(super) fn global(&mut self, at: &Instruction) -> Result<()> {
        let declared = self.declared(at, at.result_type)?.clone();
        let class = at.choice(0, StorageClass::from_u32)?;
        let storage = match class {
            _ if declared.is_sampler => {
                self.globals.insert(at.id, Value::Sampler);
                return Ok(());
            }
            StorageClass::Input | StorageClass::Output if !self.interface.contains(&at.id) => return Ok(()),
            StorageClass::Input => Storage::Input,
            StorageClass::Output => Storage::Output,
            StorageClass::Uniform if declared.is_buffer_block => Storage::Buffer,
            StorageClass::Uniform | StorageClass::UniformConstant | StorageClass::AtomicCounter => Storage::Uniform,
            StorageClass::StorageBuffer => Storage::Buffer,
            StorageClass::Workgroup => Storage::Shared,
            StorageClass::Private => Storage::Private,
            _ => return at.fail(format!("the storage class {class:?} is not supported")),
        };
        if matches!(class, StorageClass::Uniform | StorageClass::StorageBuffer) && !declared.ty.is_block() {
            return at.fail("the variable is not a block");
        }
        if storage != Storage::Buffer {
            self.check_variable_size(at)?;
        }
        self.spend(at, declared.nodes as usize * bounds::MEMBER_WEIGHT)?;
        let mut variable = Variable::new(self.annotations.name((at.id, None)), declared.ty, storage);
        variable.span = at.span();
        variable.qualifiers = Qualifiers { format: declared.format, ..self.annotations.qualifiers(at, (at.id, None))? };
        match class {
            StorageClass::AtomicCounter => {
                variable.ty = variable.ty.with_innermost(Type::AtomicCounter);
                variable.qualifiers.offset.get_or_insert(0);
                variable.qualifiers.binding.get_or_insert(0);
            }
            StorageClass::Uniform | StorageClass::StorageBuffer => {
                variable.qualifiers.packing =
                    Some(if storage == Storage::Buffer { Packing::Std430 } else { Packing::Std140 });
            }
            _ => {}
        }
        let first = at.operands.get(1).map(|&id| self.expr(at, id)).transpose()?;
        if matches!(storage, Storage::Uniform | Storage::Private) {
            variable.initializer = first.and_then(|first| self.b.module().as_constant(first).cloned());
        }
        let place = match storage {
            Storage::Input | Storage::Output => self.varying(at, variable)?,
            _ => self.b.var(self.b.add_variable(variable)),
        };
        if let (Some(first), Storage::Output) = (first, storage) {
            self.store(&Instruction { op: Op::Store, ..*at }, place, first)?;
        }
        self.globals.insert(at.id, Value::Expr(place));
        Ok(())
    }

    /// Declares an input or an output, and gives what its pointer stands for.
    fn varying(&self, at: &Instruction, mut variable: Variable) -> Result<ExprId> {
        let b = self.b;
        let (stage, is_output) = (b.module().stage, variable.storage == Storage::Output);
        self.note_capture(&mut variable.qualifiers, None);
        if let Some(block) = variable.ty.innermost().as_struct().filter(|structure| structure.is_block) {
            let mut block = block.clone();
            for member in &mut block.members {
                self.note_capture(&mut member.qualifiers, variable.qualifiers.xfb_buffer);
                if let Some(builtin) = member.qualifiers.builtin {
                    member.name = builtin.name(stage, is_output).into();
                }
            }
            if block.members.iter().any(|member| member.qualifiers.builtin.is_some()) {
                if !variable.ty.is_array() {
                    return self.builtin_block(at, &variable, &block);
                }
                (block.name, variable.name) =
                    ("gl_PerVertex".into(), if is_output { "gl_out" } else { "gl_in" }.into());
            }
            variable.ty = variable.ty.with_innermost(Type::Struct(block.into()));
        }
        let Some(builtin) = variable.qualifiers.builtin else { return Ok(b.var(b.add_variable(variable))) };
        if variable.ty.innermost().kind().is_some_and(ScalarKind::is_integer) {
            let is_unsigned = (BuiltIn::NumWorkGroups..=BuiltIn::LocalInvocationIndex).contains(&builtin);
            let kind = if is_unsigned { ScalarKind::Uint } else { ScalarKind::Int };
            variable.ty = variable.ty.with_innermost(variable.ty.innermost().with_kind(kind));
        }
        if variable.ty.is_array() && matches!(builtin, BuiltIn::Position | BuiltIn::PointSize) {
            return at.fail(format!("an arrayed {builtin:?} must be the member of a block"));
        }
        if !builtin.can_have_type(&variable.ty) {
            return at.fail(format!("{builtin:?} cannot be a {}", variable.ty));
        }
        let searched = b.module().globals.len();
        self.spend(at, searched)?;
        let declare = |builtin: BuiltIn| {
            let qualifiers = Qualifiers { builtin: Some(builtin), ..variable.qualifiers.clone() };
            let existing = b.module().find_builtin(variable.storage, builtin);
            let fresh = || Variable { name: builtin.name(stage, is_output).into(), qualifiers, ..variable.clone() };
            b.var(existing.unwrap_or_else(|| b.add_variable(fresh())))
        };
        Ok(match builtin {
            BuiltIn::InstanceIndex => b.add(declare(BuiltIn::InstanceId), declare(BuiltIn::BaseInstance)),
            _ => declare(builtin),
        })
    }

    /// A variable for each member. The block is then a constructor of places, which access chains and stores look into.
    fn builtin_block(&self, at: &Instruction, variable: &Variable, block: &StructType) -> Result<ExprId> {
        let declare = |Member { name, ty, qualifiers }: Member| {
            let inherited = &variable.qualifiers;
            let qualifiers = Qualifiers {
                stream: qualifiers.stream.or(inherited.stream),
                xfb_buffer: qualifiers.xfb_buffer.or(inherited.xfb_buffer),
                ..qualifiers
            };
            self.varying(at, Variable { name, ty, qualifiers, ..variable.clone() })
        };
        let places = block.members.iter().cloned().map(declare).collect::<Result<Vec<_>>>()?;
        Ok(self.b.construct(variable.ty.clone(), &places))
    }

    /// On an output, `Offset` is where transform feedback captures it.
    fn note_capture(&self, qualifiers: &mut Qualifiers, block_buffer: Option<u32>) {
        qualifiers.xfb_offset = qualifiers.offset.take().or(qualifiers.xfb_offset);
        let strides = &mut self.b.module().layout.xfb_strides;
        let stride = qualifiers.xfb_buffer.or(block_buffer).zip(qualifiers.xfb_stride);
        // A few are enough for the linker to find a wrong buffer or a contradiction.
        strides.extend(stride.filter(|stride| strides.len() < 64 && !strides.contains(stride)));
    }
}

/// Records what is read and written, and drops the built-ins that were declared only because their block has them.
pub(super) fn note_static_use(module: &mut Module) {
    let mut written = Vec::new();
    for body in module.bodies() {
        for_each_statement(body, &mut |statement| written.extend(module.written_variables(&statement.kind)));
    }
    written.into_iter().for_each(|variable| module[variable].statically_written = true);
    for expr in module.used_expressions() {
        if let ExprKind::Variable(variable) = module[expr].kind {
            module[variable].statically_read |= !module[variable].statically_written;
        }
    }
    let variables = &module.variables;
    module.globals.retain(|&global| {
        let Variable { qualifiers, statically_read, statically_written, .. } = &variables[global];
        qualifiers.builtin.is_none() || qualifiers.xfb_offset.is_some() || *statically_read || *statically_written
    });
}
