//! Taking a part of a value: indexing, members, swizzles and `.length()` (GLSL 4.60 §5.5 to §5.7).

use mgl_ir::{BuiltIn, ExprId, ExprKind, Flags, Qualifiers, Scalar, Stage, Storage, Swizzle, Type, VarId, Variable};

use super::Checker;
use super::value::Value;
use crate::builtin::variables;
use crate::dialect::{ALWAYS, DESKTOP, GLSL_120, GPU_SHADER_5, Gate, PACK_420, STORAGE_BLOCKS};
use crate::log::Result;
use crate::token::{Position, Symbol};
use crate::{ast, bounds};

/// An array that is a whole variable, or a member of a block.
struct Declared {
    variable: VarId,
    member: Option<u32>,
    builtin: Option<BuiltIn>,
}

/// The components that some letters pick, if they are all of one set and within a vector's `rows`.
fn parse_swizzle(letters: &str, rows: u8) -> Option<Swizzle> {
    let mut components = [0; 4];
    let picked = components.get_mut(..letters.len())?;
    let first = letters.as_bytes().first()?;
    let set = [b"xyzw", b"rgba", b"stpq"].into_iter().find(|set| set.iter().any(|known| known == first))?;
    for (component, letter) in picked.iter_mut().zip(letters.bytes()) {
        *component = (0..rows).find(|&index| set[usize::from(index)] == letter)?;
    }
    Some(Swizzle::new(picked))
}

impl Checker<'_> {
    /// The value of a node that takes a part of `operands[0]`.
    fn part(&mut self, id: ExprId, operands: &[Value], at: Position) -> Result<Value> {
        let base = operands[0];
        if base.place.is_some() {
            return Ok(Value { id, place: Some(id), constant: false, at: base.at });
        }
        if operands.iter().all(|operand| operand.constant) {
            self.charge_constant(self.module.ty(id), at)?;
            self.charge(self.facts.of(self.ty(base)).members, at)?;
        }
        Ok(self.result(id, operands, at))
    }

    pub(super) fn index(&mut self, base: ast::ExprId, index: Option<ast::ExprId>, at: Position) -> Result<Value> {
        let Some(index) = index else { fail!(self, at, "an index is missing between the brackets") };
        let mut base = self.whole(base)?;
        let shield = |this: &mut Self| match base.place {
            Some(place) => base.id = this.pin(place, at),
            None => base = this.shield(base),
        };
        let index = self.guarded(|this| this.read(index), shield)?;
        self.element(base, index, at)
    }

    fn element(&mut self, mut base: Value, mut index: Value, at: Position) -> Result<Value> {
        let (ty, index_ty) = (self.ty(base).clone(), self.ty(index));
        ensure!(self, ty.element().is_some(), at, "`{ty}` cannot be indexed");
        let is_integer = matches!(*index_ty, Type::INT | Type::UINT);
        ensure!(self, is_integer, index.at, "an index must be an integer, not `{index_ty}`");
        if index.constant {
            let number = self.integer_of(index, "an index")?;
            self.check_constant_index(base.id, number, at)?;
        } else if ty.is_array() {
            self.check_variable_index(base.id, at)?;
            if self.module.as_constant(base.id).is_some() {
                base = Value::computed(self.table(base.id, at), at);
            }
        }
        // A place cannot be kept in a temporary when it grows deep, but its indices can.
        if self.module[index.id].depth > mgl_ir::MAX_EXPRESSION_DEPTH / 4 {
            index.id = self.keep(index.id, at);
        }
        let id = self.node(ExprKind::Index(base.id, index.id), at);
        self.part(id, &[base, index], at)
    }

    /// A global that holds a constant array, so that it is written out once however often it is indexed.
    fn table(&mut self, constant: ExprId, at: Position) -> ExprId {
        let variable = *self.tables.entry(constant).or_insert_with(|| {
            let initializer = self.module.as_constant(constant).cloned();
            let variable = Variable::new(self.no_name.clone(), self.module.ty(constant).clone(), Storage::Private)
                .with(Qualifiers { flags: Flags::CONST, ..Qualifiers::default() });
            self.module.add_variable(Variable { initializer, statically_read: true, ..variable })
        });
        self.node(ExprKind::Variable(variable), at)
    }

    fn declared_array(&self, array: ExprId) -> Option<Declared> {
        let variable = self.module.root(array)?;
        match self.module[array].kind {
            ExprKind::Variable(_) => {
                Some(Declared { variable, member: None, builtin: self.module[variable].qualifiers.builtin })
            }
            ExprKind::Member(block, member) if self.module.ty(block).is_block() => {
                let builtin = self.module.ty(block).members()[member as usize].qualifiers.builtin;
                Some(Declared { variable, member: Some(member), builtin })
            }
            _ => None,
        }
    }

    /// Whether an array is the last member of a storage block, which takes its length from the buffer.
    fn is_sized_at_run_time(&self, array: &Declared) -> bool {
        let block = &self.module[array.variable];
        let is_last = |member| member as usize + 1 == block.ty.innermost().members().len();
        block.storage == Storage::Buffer && array.member.is_some_and(is_last)
    }

    fn note_index(&mut self, array: &Declared, index: u32) {
        let variable = &mut self.module[array.variable];
        let Some(member) = array.member else { return variable.max_index = variable.max_index.max(Some(index)) };
        match variable.member_max_index.binary_search_by_key(&member, |&(member, _)| member) {
            Ok(found) => variable.member_max_index[found].1 = variable.member_max_index[found].1.max(index),
            Err(slot) => variable.member_max_index.insert(slot, (member, index)),
        }
    }

    fn check_constant_index(&mut self, base: ExprId, index: i64, at: Position) -> Result<()> {
        let (ty, array) = (self.module.ty(base), self.declared_array(base));
        let longest = array.as_ref().and_then(|array| variables::longest(array.builtin?, self.limits));
        let length = ty.part_count().or(longest).map_or(i64::MAX, i64::from);
        ensure!(self, (0..length).contains(&index), at, "the index {index} is outside `{ty}`");
        if let Some(array) = array.filter(|_| ty.is_array()) {
            if ty.part_count().is_none() && !self.is_sized_at_run_time(&array) {
                let (limit, element) = (bounds::VARIABLE_SCALARS, self.facts.of(ty).scalars);
                let fits = (index + 1) * i64::from(element) <= limit.into();
                ensure!(self, fits, at, "the index makes an array that exceeds the limit of {limit} scalars");
            }
            self.note_index(&array, index as u32);
        }
        Ok(())
    }

    fn check_variable_index(&mut self, base: ExprId, at: Position) -> Result<()> {
        let ty = self.module.ty(base);
        let storage = self.module.root(base).map(|variable| self.module[variable].storage);
        let gate = match ty.innermost() {
            // Earlier versions allow it, for the sake of loops that can be unrolled.
            Type::Sampler(_) if self.dialect.is_at_least(130, 300) => GPU_SHADER_5,
            Type::Struct(_) if ty.is_block() && storage == Some(Storage::Uniform) => GPU_SHADER_5,
            Type::Struct(_) if ty.is_block() && storage == Some(Storage::Buffer) => DESKTOP,
            Type::Image(_) => DESKTOP,
            _ if self.stage() == Stage::Fragment && storage == Some(Storage::Output) && self.dialect.version >= 300 => {
                DESKTOP
            }
            _ => ALWAYS,
        };
        self.dialect.require(gate, at, format_args!("an index into `{ty}` that is not constant"));
        let Some(array) = self.declared_array(base).filter(|_| ty.part_count().is_none()) else { return Ok(()) };
        let is_control_output = self.stage() == Stage::TessControl && array.member.is_none();
        if self.is_sized_at_run_time(&array) || (is_control_output && self.is_per_vertex(&self.module[array.variable]))
        {
            return Ok(());
        }
        let message = "an array without a size can only be indexed by constants";
        match array.builtin.and_then(|builtin| variables::longest(builtin, self.limits)) {
            Some(longest) => self.note_index(&array, longest.saturating_sub(1)),
            // The linker gives it its size.
            None if array.member.is_none() && self.is_per_vertex(&self.module[array.variable]) => {}
            // The linker refuses this, unless another shader object's indices give it a size.
            None if array.member.is_some() && self.module[array.variable].storage == Storage::Buffer => return Ok(()),
            None => fail!(self, at, "{message}"),
        }
        tolerate!(self, at, "{message}");
        Ok(())
    }

    pub(super) fn field(&mut self, base: ast::ExprId, field: Symbol, at: Position) -> Result<Value> {
        let base = self.whole(base)?;
        self.select(base, self.text(field), at)
    }

    fn select(&mut self, base: Value, field: &str, at: Position) -> Result<Value> {
        let ty = self.ty(base);
        if ty.is_scalar() || ty.is_vector() {
            return self.swizzle(base, field, at);
        }
        let Some(member) = self.facts.member(ty, field) else { fail!(self, at, "`{ty}` has no member `{field}`") };
        let id = self.node(ExprKind::Member(base.id, member), at);
        self.part(id, &[base], at)
    }

    fn swizzle(&mut self, mut base: Value, letters: &str, at: Position) -> Result<Value> {
        let ty = self.ty(base);
        let Some(swizzle) = parse_swizzle(letters, ty.rows()) else {
            fail!(self, at, "`{letters}` is not a swizzle of `{ty}`");
        };
        let picked = swizzle.components();
        if ty.is_scalar() {
            self.dialect.require(PACK_420, at, "a swizzle of a scalar");
            if picked.len() > 1 {
                base = Value { place: None, ..self.note_read(base)? };
            }
        }
        let id = self.module.build(at.into()).swizzle(base.id, picked);
        self.part(id, &[base], at)
    }

    /// `base.length()`
    pub(super) fn length(&mut self, base: Value, at: Position) -> Result<Value> {
        let ty = self.ty(base);
        ensure!(self, ty.element().is_some(), at, "`{ty}` has no method `length`");
        let gate = if ty.is_array() { GLSL_120 } else { Gate { es: 310, ..PACK_420 } };
        self.dialect.require(gate, at, format_args!("`length` of `{ty}`"));
        if let Some(length) = ty.part_count() {
            return Ok(self.scalar(Scalar::Int(length as i32), at));
        }
        let array = self.declared_array(base.id);
        let is_per_vertex =
            |array: &Declared| array.member.is_none() && self.is_per_vertex(&self.module[array.variable]);
        ensure!(
            self,
            !array.as_ref().is_some_and(is_per_vertex),
            at,
            "`length` needs the layout that sizes this array"
        );
        self.dialect.require(STORAGE_BLOCKS, at, "`length` of an array without a size");
        self.note_use(base.id);
        Ok(Value::computed(self.node(ExprKind::ArrayLength(base.id), at), at))
    }
}
