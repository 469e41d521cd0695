//! Declaring again what exists: sizing arrays, qualifying built-ins, trimming `gl_PerVertex`, and `invariant x;`.

use mgl_ir::{BuiltIn, Flags, Member, Qualifiers, Stage, Storage, Type, VarId, Variable};

use super::Checker;
use super::layout::{CONSERVATIVE_DEPTH, FRAG_COORD_CONVENTIONS, Ids};
use super::qualifiers::{Declared, Words};
use super::scope::Binding;
use super::types::{dimensions, lacks_size};
use crate::ast::{self, Name};
use crate::bounds;
use crate::builtin::variables;
use crate::dialect::{DESKTOP, NEVER};
use crate::log::{Reported, Result};
use crate::token::Position;

fn is_used(variable: &Variable) -> bool {
    variable.statically_read || variable.statically_written
}

impl Checker<'_> {
    /// Gives an array its size, which must hold the indices that have been used.
    pub(super) fn give_size(&mut self, id: VarId, ty: Type, at: Position) -> Result<()> {
        let Variable { name, max_index, .. } = &self.module[id];
        let fits = max_index.zip(ty.part_count()).is_none_or(|(index, length)| index < length);
        ensure!(self, fits, at, "`{name}` cannot be `{ty}`: it has been indexed beyond that");
        self.set_type(id, ty);
        Ok(())
    }

    /// If a declaration repeats that of an array without a size, sizes the array and gives it.
    pub(super) fn resize_array(&mut self, name: Name, again: &Variable) -> Result<Option<VarId>> {
        let Some(&Binding::Variable(id)) = self.scopes.get_local(name.symbol) else { return Ok(None) };
        let earlier = &self.module[id];
        let is_same =
            again.ty.is_array() && earlier.ty.element() == again.ty.element() && earlier.storage == again.storage;
        if !lacks_size(&earlier.ty) || !is_same {
            return Ok(None);
        }
        self.give_size(id, again.ty.clone(), name.at).map(|()| Some(id))
    }

    /// Checks that a built-in is declared again with its own type, or with a size that it may have.
    fn check_builtin_type(
        &self,
        name: &str,
        own: &Type,
        builtin: Option<BuiltIn>,
        ty: &Type,
        at: Position,
    ) -> Result<()> {
        let longest = builtin.and_then(|builtin| variables::longest(builtin, self.limits));
        let is_resized = lacks_size(own) && ty.is_array() && own.element() == ty.element();
        ensure!(self, own == ty || is_resized, at, "`{name}` is `{own}`, and cannot be declared as `{ty}`");
        if let Some((length, longest)) = ty.part_count().zip(longest) {
            ensure!(self, length <= longest, at, "`{name}` cannot have more than {longest} elements");
        }
        Ok(())
    }

    pub(super) fn redeclare_builtin(
        &mut self,
        name: Name,
        declared: &Declared,
        storage: Storage,
        ty: Type,
    ) -> Result<()> {
        use BuiltIn::*;
        let (text, at) = (self.text(name.symbol), name.at);
        if !self.scopes.is_global() || variables::named(text, self.stage(), self.limits).is_none() {
            return self.check_name(name);
        }
        let id = self.builtin_variable(text, at)?;
        let earlier = &self.module[id];
        let builtin = earlier.qualifiers.builtin;
        let (gate, ids) = match builtin {
            Some(FragCoord) => (FRAG_COORD_CONVENTIONS, Ids::FRAG_COORD),
            Some(FragDepth) => (CONSERVATIVE_DEPTH, Ids::DEPTH),
            Some(ClipDistance | CullDistance | TexCoord) if lacks_size(&earlier.ty) => (DESKTOP, Ids::XFB),
            Some(FrontColor | BackColor | FrontSecondaryColor | BackSecondaryColor) => (gate!(130, NEVER), Ids::XFB),
            Some(Color | SecondaryColor) if self.stage() == Stage::Fragment => (gate!(130, NEVER), Ids::empty()),
            Some(Position | PointSize | ClipVertex | FogFragCoord) if self.dialect.version < 150 => {
                (gate!(NEVER, NEVER, ARB_separate_shader_objects), Ids::XFB)
            }
            _ => {
                tolerate!(self, at, "`{text}` cannot be declared again");
                (crate::dialect::ALWAYS, Ids::XFB)
            }
        };
        self.dialect.require(gate, at, format_args!("declaring `{text}` again"));
        self.allow(declared, Words::INTERFACE, ids, format_args!("`{text}`"))?;
        if self.builtins.redeclared_blocks.contains(&storage) && self.loose_members(storage).contains(&text) {
            tolerate!(self, at, "`{text}` cannot be declared outside the block that it was declared in again");
        }
        if storage != earlier.storage {
            tolerate!(self, at, "`{text}` is declared again with another storage qualifier");
        }
        self.check_builtin_type(text, &earlier.ty, builtin, &ty, at)?;
        if let Some(FragCoord | FragDepth) = builtin {
            self.redeclare_fragment_layout(id, declared, at)?;
        }
        let own = &self.module[id];
        let qualifiers = Qualifiers { builtin, flags: own.qualifiers.flags | declared.ir.flags, ..declared.ir.clone() };
        let mut variable = Variable { qualifiers, redeclared: true, ..own.clone() };
        self.complete_output(&mut variable, at)?;
        self.module[id] = variable;
        self.give_size(id, ty, at)
    }

    /// `gl_FragCoord` and `gl_FragDepth`, whose layouts are the whole stage's.
    fn redeclare_fragment_layout(&mut self, id: VarId, declared: &Declared, at: Position) -> Result<()> {
        let (earlier, given) = (self.module[id].clone(), &declared.stage);
        if !earlier.redeclared && is_used(&earlier) {
            tolerate!(self, at, "`{}` must be declared again before its first use", earlier.name);
        }
        let layout = &mut self.module.layout;
        let before = (layout.origin_upper_left, layout.pixel_center_integer, layout.depth);
        if earlier.storage == Storage::Input {
            (layout.origin_upper_left, layout.pixel_center_integer) =
                (given.origin_upper_left, given.pixel_center_integer);
        } else {
            layout.depth = given.depth;
        }
        let agrees = before == (layout.origin_upper_left, layout.pixel_center_integer, layout.depth);
        ensure!(self, agrees || !earlier.redeclared, at, "`{}` has had another layout", earlier.name);
        Ok(())
    }

    /// `gl_PerVertex` or `gl_PerFragment`, with only the members that the shader uses.
    pub(super) fn redeclare_block(&mut self, block: &ast::Block, variable: Variable) -> Result<()> {
        let (name, at, storage) = (self.text(block.name.symbol), block.name.at, variable.storage);
        let (array_name, loose) = (self.block_array_name(storage), self.loose_members(storage));
        let own_name = if self.stage() == Stage::Fragment { "gl_PerFragment" } else { "gl_PerVertex" };
        ensure!(
            self,
            name == own_name && (array_name.is_some() || !loose.is_empty()),
            at,
            "there is no such built-in block `{name}`"
        );
        let instance = array_name.unwrap_or_default();
        ensure!(self, *variable.name == *instance, at, "the instance name of this `{name}` must be `{instance}`");
        ensure!(self, dimensions(&variable.ty).count() <= 1, at, "`{instance}` has one dimension");
        ensure!(self, !self.builtins.redeclared_blocks.contains(&storage), at, "`{name}` is declared again twice");
        let is_in_use = |name: &&str| self.builtins.get(name).is_some();
        ensure!(
            self,
            !array_name.iter().chain(loose).any(is_in_use),
            at,
            "`{name}` must be declared again before any use of it"
        );
        let mut members = Vec::<Member>::new();
        for member in variable.ty.innermost().members() {
            let text = &*member.name;
            let predefined = match array_name {
                Some(_) => variables::per_vertex(text, storage),
                None => variables::named(text, self.stage(), self.limits).filter(|_| loose.contains(&text)),
            };
            let Some(predefined) = predefined.filter(|_| members.iter().all(|earlier| earlier.name != member.name))
            else {
                fail!(self, at, "`{name}` has no further member `{text}`");
            };
            self.check_available(text, &predefined, at)?;
            self.check_builtin_type(text, &predefined.ty, predefined.builtin, &member.ty, at)?;
            members.push(Member {
                qualifiers: Qualifiers { builtin: predefined.builtin, ..member.qualifiers.clone() },
                ..member.clone()
            });
        }
        self.builtins.redeclared_blocks.push(storage);
        if array_name.is_some() {
            let ty = variable.ty.with_innermost(Type::block(name, members));
            self.add_builtin(Variable { ty, redeclared: true, ..variable });
        } else {
            self.declare_loose_members(members, &variable);
        }
        Ok(())
    }

    /// Makes a variable of each member, with what it inherits from its block.
    fn declare_loose_members(&mut self, members: Vec<Member>, block: &Variable) {
        let mut next_offset = block.qualifiers.xfb_offset;
        for Member { name, ty, mut qualifiers } in members {
            qualifiers.flags |= block.qualifiers.flags;
            qualifiers.stream = block.qualifiers.stream;
            qualifiers.xfb_offset = qualifiers.xfb_offset.or(next_offset);
            qualifiers.xfb_buffer = block.qualifiers.xfb_buffer;
            next_offset =
                next_offset.and(qualifiers.xfb_offset).map(|offset| offset.saturating_add(4 * ty.scalar_count()));
            let variable = Variable::new(name, ty, block.storage).with(qualifiers);
            let variable = Variable { redeclared: true, span: block.span, ..variable };
            self.add_builtin(variable);
        }
    }

    /// `invariant a, b;` and `precise a, b;`
    pub(super) fn requalify(&mut self, qualifiers: &ast::Qualifiers, names: &[Name]) -> Result<()> {
        let flags = self.qualifiers(qualifiers)?.ir.flags;
        for &Name { symbol, at } in names {
            let text = self.text(symbol);
            let is_visible = self.scopes.is_global()
                || (flags == Flags::PRECISE
                    && (self.scopes.get_local(symbol).is_some() || self.scopes.is_in_joined_scope(symbol)));
            ensure!(self, is_visible, at, "`{text}` can only be qualified in the scope that declares it");
            let binding = self.scopes.get(symbol).cloned().map_or_else(|| self.builtin_binding(symbol, at), Ok)?;
            let id = match binding {
                Binding::Variable(id) | Binding::ReadOnly(id) | Binding::Member(id, _) => id,
                Binding::Constant(_) if flags == Flags::PRECISE => continue,
                Binding::Faulty => return Err(Reported),
                _ => fail!(self, at, "`{text}` is not a variable"),
            };
            self.check_patch_and_invariant(flags, self.module[id].storage, at)?;
            let variable = &self.module[id];
            if let Binding::Member(_, index) = binding {
                if !variable.ty.members()[index as usize].qualifiers.flags.contains(flags) {
                    let (name, mut members) = (variable.ty.to_string(), variable.ty.members().to_vec());
                    members[index as usize].qualifiers.flags |= flags;
                    self.charge(members.len() as u32 * bounds::MEMBER_WEIGHT, at)?;
                    self.set_type(id, Type::block(name, members));
                }
                continue;
            }
            if is_used(variable) {
                tolerate!(self, at, "`{text}` must be qualified before its first use");
            }
            self.module[id].qualifiers.flags |= flags;
        }
        Ok(())
    }
}
