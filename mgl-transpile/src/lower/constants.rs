//! The constants: one array of words that holds every program's default block, and then the hidden values.
//!
//! A hidden value gets its words when a pass first asks for it, so the array's size is set only by [`declare`].

use std::cell::RefCell;

use mgl_ir::{Builder, ExprId, Member, Module, Packing, Qualifiers, ScalarKind, Storage, Type, VarId, Variable};
use mgl_state::program::ShaderStage;

use super::words::{Address, UVEC4};
use crate::place::Step;
use crate::{Constants, Hidden, Target};

const NAME: &str = "mgl_constants";

pub struct ConstantsBuilder {
    layout: RefCell<Constants>,
    as_array: bool,
}

impl ConstantsBuilder {
    /// `programs` gives the size in words of each one's default block.
    pub fn new(programs: impl Iterator<Item = (ShaderStage, u32)>, target: &Target) -> Self {
        let mut layout = Constants::default();
        for (program, words) in programs.filter(|(_, words)| *words > 0) {
            layout.programs.push((program, layout.words));
            layout.words += words;
        }
        Self { layout: layout.into(), as_array: target.constants_as_array && target.is_essl() }
    }

    /// Where a program's default block starts.
    pub fn program_start(&self, program: ShaderStage) -> u32 {
        self.layout.borrow().programs.iter().find(|(known, _)| *known == program).map_or(0, |(_, start)| *start)
    }

    /// The array of `uvec4`s.
    pub fn array(&self, b: &Builder) -> ExprId {
        let found = find(&b.module());
        let variable = found.unwrap_or_else(|| {
            let qualifiers = match self.as_array {
                true => Qualifiers::default(),
                false => Qualifiers {
                    set: Some(0),
                    binding: Some(0),
                    packing: Some(Packing::Std140),
                    ..Qualifiers::default()
                },
            };
            b.add_variable(Variable::new(NAME, self.ty(u32::MAX / 2), Storage::Uniform).with(qualifiers))
        });
        if self.as_array { b.var(variable) } else { b.member(b.var(variable), 0) }
    }

    fn ty(&self, words: u32) -> Type {
        let array = Type::array(UVEC4, words / 4);
        if self.as_array { array } else { Type::block("mgl_Constants", vec![Member::new("words", array)]) }
    }

    fn address(&self, value: Hidden) -> Address {
        let mut layout = self.layout.borrow_mut();
        if let Some((_, start)) = layout.hidden.iter().find(|(known, _)| *known == value) {
            return Address::at(*start);
        }
        let start = layout.words.next_multiple_of(value.words().min(4).next_power_of_two());
        layout.hidden.push((value, start));
        layout.words = start + value.words();
        Address::at(start)
    }

    /// A hidden scalar or vector.
    pub fn hidden(&self, b: &Builder, value: Hidden, kind: ScalarKind) -> ExprId {
        self.address(value).load(b, self.array(b), &Type::vector(kind, value.words() as u8))
    }

    /// One `uint` of a hidden array.
    pub fn hidden_element(&self, b: &Builder, value: Hidden, index: ExprId) -> ExprId {
        let constant = b.module().as_index(index);
        let step = constant.map_or(Step::Dynamic(index), Step::Constant);
        self.address(value).advance(b, step, 1).load(b, self.array(b), &Type::UINT)
    }

    /// Gives the array its size in every stage that uses it.
    pub fn declare<'m>(self, modules: impl Iterator<Item = &'m mut Module>) -> Constants {
        let mut layout = self.layout.take();
        layout.words = layout.words.next_multiple_of(4);
        for module in modules {
            if let Some(variable) = find(module) {
                module[variable].ty = self.ty(layout.words);
                module.retype();
                layout.stages |= crate::api_stage(module).bit();
            }
        }
        if layout.stages.is_empty() { Constants::default() } else { layout }
    }
}

/// Whether a variable is the constants. A user's variable of the same name has a position in the source.
pub fn is_constants(variable: &Variable) -> bool {
    &*variable.name == NAME && variable.span == mgl_ir::Span::default()
}

fn find(module: &Module) -> Option<VarId> {
    module.globals.iter().rev().copied().find(|&id| is_constants(&module[id]))
}
