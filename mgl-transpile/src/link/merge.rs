//! Merges the shader objects of one stage into one module, whose `main` starts with the globals' initialisers.

use mgl_ir::visit::for_each_statement;
use mgl_ir::{Function, FunctionId, Import, Module, Name, Profile, Storage, Type, VarId, Variable};
use rustc_hash::{FxHashMap, FxHashSet};

use super::{LinkError, Result, Warnings, bounds, calls, declarations, require, stage_layout};
use crate::varying::interface_name;

pub fn merge(objects: &[&Module], warnings: &mut Warnings) -> Result<Module> {
    let mut module = if let [only] = objects { only.trimmed() } else { objects[0].clone() };
    let stage = module.stage.name();
    require!(
        objects.len() == 1 || module.version.profile != Profile::Spirv,
        "more than one SPIR-V {stage} shader is attached"
    );
    module.layout = stage_layout::merge(objects)?;
    super::per_vertex::check_objects(objects, warnings)?;
    if objects.len() > 1 {
        let mut merger = Merger::new(&mut module);
        objects[1..].iter().try_for_each(|object| merger.add(object, warnings))?;
    }
    let entry = module.entry.ok_or_else(|| LinkError::new(format_args!("the {stage} shader has no `main`")))?;
    let initializers = std::mem::take(&mut module.initializers);
    module[entry].body.get_or_insert_default().splice(..0, initializers);
    bounds::check_subroutine_calls(&module)?;
    calls::check_recursion(&module)?;
    declarations::check_member_names(module.globals.iter().map(|&id| &module[id]))?;
    Ok(module)
}

/// What makes two globals of one stage the same. Blocks and built-ins have a name space for each storage class.
fn identity(variable: &Variable) -> (Option<Storage>, Name) {
    let own_space = variable.ty.is_block() || variable.qualifiers.builtin.is_some();
    (own_space.then_some(variable.storage), interface_name(variable).into())
}

/// A stage that more objects are added to, with indices of what it has, so that each costs only its own size.
struct Merger<'a> {
    module: &'a mut Module,
    subroutine_types: FxHashMap<Name, usize>,
    globals: FxHashMap<(Option<Storage>, Name), VarId>,
    /// As [`computed_globals`].
    computed: FxHashSet<VarId>,
    functions: FxHashMap<(Name, Vec<Type>), FunctionId>,
}

impl<'a> Merger<'a> {
    fn new(module: &'a mut Module) -> Self {
        Self {
            subroutine_types: module.subroutine_types.iter().map(|ty| ty.name.clone()).zip(0..).collect(),
            globals: module.globals.iter().map(|&id| (identity(&module[id]), id)).collect(),
            computed: computed_globals(module),
            functions: module.functions.ids().map(|id| (signature(module, id), id)).collect(),
            module,
        }
    }

    fn add(&mut self, object: &Module, warnings: &mut Warnings) -> Result {
        let module = &mut *self.module;
        module.version.number = module.version.number.max(object.version.number);
        module.extensions.extend(object.extensions.iter().cloned());
        for ty in &object.subroutine_types {
            let position = *self.subroutine_types.entry(ty.name.clone()).or_insert_with(|| {
                module.subroutine_types.push(ty.clone());
                module.subroutine_types.len() - 1
            });
            require!(
                module.subroutine_types[position] == *ty,
                "the subroutine type `{}` is declared in two ways",
                ty.name
            );
        }
        let mut import = Import::new(object);
        self.add_globals(object, &mut import, warnings)?;
        self.add_functions(object, &mut import)?;
        self.module.entry = self.module.entry.or(object.entry.map(|entry| import.functions[&entry]));
        let initializers = import.block(self.module, object.initializers.clone());
        self.module.initializers.extend(initializers);
        Ok(())
    }

    fn add_globals(&mut self, object: &Module, import: &mut Import, warnings: &mut Warnings) -> Result {
        let (module, theirs, mut added) = (&mut *self.module, computed_globals(object), Vec::new());
        for &id in &object.globals {
            let (variable, computed) = (&object[id], theirs.contains(&id));
            match self.globals.get(&identity(variable)).filter(|_| !interface_name(variable).is_empty()) {
                Some(&twin) => {
                    let twin_computed = self.computed.contains(&twin);
                    let twice = (computed || variable.initializer.is_some())
                        && (twin_computed || module[twin].initializer.is_some());
                    require!(
                        !twice || !(computed || twin_computed),
                        "`{}` has several initialisers, and not all are constant",
                        variable.name
                    );
                    declarations::reconcile(&mut module[twin], variable, warnings)?;
                    import.variables.insert(id, twin);
                }
                None => added.push((identity(variable), import.variable(module, id))),
            }
            self.computed.extend(computed.then(|| import.variables[&id]));
        }
        self.globals.extend(added);
        Ok(())
    }

    fn add_functions(&mut self, object: &Module, import: &mut Import) -> Result {
        let module = &mut *self.module;
        // Every function gets its twin first, so that importing a body never recurses into its callees.
        for (id, function) in object.functions.iter() {
            let twin = *self.functions.entry(signature(object, id)).or_insert_with(|| {
                let blank = Function { body: None, parameters: Vec::new(), ..function.clone() };
                let twin = module.functions.push(blank);
                module[twin].parameters = function.parameters.iter().map(|&id| import.variable(module, id)).collect();
                twin
            });
            let name = &function.name;
            require!(module[twin].body.is_none() || function.body.is_none(), "the function `{name}` is defined twice");
            let callee = mgl_ir::Callee::Function;
            require!(
                module[twin].result == function.result
                    && module.directions(callee(twin)) == object.directions(callee(id)),
                "the declarations of the function `{name}` disagree"
            );
            import.functions.insert(id, twin);
        }
        for (id, _) in object.functions.iter().filter(|(_, function)| function.body.is_some()) {
            import.define(module, id, import.functions[&id]);
        }
        Ok(())
    }
}

fn signature(module: &Module, id: FunctionId) -> (Name, Vec<Type>) {
    (module[id].name.clone(), module[id].parameters.iter().map(|&id| module[id].ty.clone()).collect())
}

/// The globals that have an initialiser that is not constant.
fn computed_globals(module: &Module) -> FxHashSet<VarId> {
    let mut written = FxHashSet::default();
    for_each_statement(&module.initializers, &mut |statement| {
        written.extend(module.written_variables(&statement.kind))
    });
    written
}
