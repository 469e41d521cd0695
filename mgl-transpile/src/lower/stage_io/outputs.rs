//! Turns a stage's outputs into private variables, so that the shader can read them back and index them freely.

use mgl_ir::{BuiltIn, ExprId, Module, Qualifiers, Span, Stage, Storage, Type, VarId};

use crate::place::Usage;
use crate::varying::{Leaf, is_per_vertex, leaves};

/// One scalar or vector that a stage hands on.
#[derive(Clone)]
pub struct Output {
    pub leaf: Leaf,
    /// `None` for what a lowering added.
    pub variable: Option<VarId>,
    /// What the next stage gets. It means nothing in a control stage.
    pub value: ExprId,
    /// What the next stage gets instead if it does not interpolate.
    pub flat_value: Option<ExprId>,
    /// Whether the shader mentions it.
    pub is_written: bool,
}

#[derive(Default)]
pub struct Outputs {
    pub list: Vec<Output>,
    /// The device's built-in outputs, with their values.
    pub builtins: Vec<(BuiltIn, ExprId)>,
}

impl Outputs {
    /// Lists a stage's outputs, and makes them private unless it is a control stage, whose invocations share them.
    pub fn take(module: &mut Module, usage: &Usage) -> Self {
        let (stage, mut list) = (module.stage, Vec::new());
        let moved = |builtin| {
            super::is_carried(builtin)
                || matches!(builtin, BuiltIn::PrimitiveId | BuiltIn::FragColor | BuiltIn::FragData)
        };
        let outputs =
            module.globals_in(Storage::Output).filter(|(_, output)| output.qualifiers.builtin.is_none_or(moved));
        for id in outputs.map(|(id, _)| id).collect::<Vec<_>>() {
            let (leaves, per_vertex) = (leaves(stage, &module[id]), is_per_vertex(stage, &module[id]));
            if stage != Stage::TessControl {
                let output = &mut module[id];
                (output.storage, output.qualifiers) = (Storage::Private, Qualifiers::default());
            }
            let b = module.build(Span::default());
            for leaf in leaves {
                let path = if stage == Stage::TessControl { &[][..] } else { &leaf.path };
                let value = path.iter().fold(b.var(id), |whole, &index| b.part(whole, index));
                let is_written = usage.touches(id, per_vertex.into(), &leaf.path);
                list.push(Output { leaf, variable: Some(id), value, flat_value: None, is_written });
            }
        }
        Self { list, builtins: Vec::new() }
    }

    /// The leaves of a built-in that the shader writes.
    pub fn written(&self, builtin: BuiltIn) -> impl Iterator<Item = &Output> {
        self.list.iter().filter(move |output| output.is_written && output.leaf.qualifiers.builtin == Some(builtin))
    }

    pub fn value(&self, builtin: BuiltIn) -> Option<ExprId> {
        self.written(builtin).next().map(|output| output.value)
    }

    /// The position in the list of one leaf of a variable.
    pub fn position(&self, variable: VarId, leaf: &Leaf) -> Option<usize> {
        self.list.iter().position(|output| output.variable == Some(variable) && output.leaf.path == leaf.path)
    }

    /// Adds a varying for [`extra_input`](super::extra_input).
    pub fn add(&mut self, name: &str, ty: Type, value: ExprId) {
        let leaf = Leaf {
            path: Default::default(),
            name: name.into(),
            ty,
            qualifiers: Qualifiers::default(),
            is_resampled: false,
        };
        self.list.push(Output { leaf, variable: None, value, flat_value: None, is_written: true });
    }
}
