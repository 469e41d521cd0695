//! Interface blocks (GLSL 4.60 §4.3.9, §4.4.5).

use mgl_ir::layout::Layout;
use mgl_ir::{Flags, Member, Packing, Qualifiers, Storage, Type, Variable};
use rustc_hash::FxHashSet;

use super::Checker;
use super::layout::Ids;
use super::qualifiers::{Declared, Words};
use super::scope::Binding;
use super::types::{dimensions, lacks_size};
use crate::ast::{Block, Name, Variables};
use crate::bounds;
use crate::dialect::{ENHANCED_LAYOUTS, GLSL_150, NEVER, UNIFORM_BLOCKS};
use crate::keyword::Qualifier;
use crate::log::Result;
use crate::token::Position;

impl Checker<'_> {
    pub(super) fn interface_block(&mut self, block: &Block) -> Result<()> {
        let checked = self.declare_block(block);
        if checked.is_err() {
            match &block.instance {
                Some(instance) => self.declare_faulty(instance.name),
                None => member_names(block).for_each(|name| self.declare_faulty(name)),
            }
        }
        checked
    }

    fn declare_block(&mut self, block: &Block) -> Result<()> {
        let (name, at) = (self.text(block.name.symbol), block.name.at);
        let declared = self.qualifiers(&block.qualifiers)?;
        let (storage, qualifiers) = self.block_qualifiers(&declared, at)?;
        let mut members = Vec::new();
        for group in &block.members {
            self.block_members(group, &declared, storage, &mut members)?;
        }
        let is_patch = |member: &Member| member.qualifiers.flags.contains(Flags::PATCH);
        let patch = if members.iter().all(is_patch) { Flags::PATCH } else { Flags::empty() };
        let qualifiers = Qualifiers { flags: qualifiers.flags | patch, ..qualifiers };
        let mut ty = Type::block(name, members);
        if let Some(instance) = &block.instance {
            self.dialect.require(
                gate!(150, 300, ARB_shader_storage_buffer_object),
                instance.name.at,
                "an instance name",
            );
            ty = self.declared_type(&ty, instance)?;
        }
        self.check_size(&ty, storage == Storage::Buffer, at)?;
        let instance_name = block.instance.as_ref().map_or("", |instance| self.text(instance.name.symbol));
        let mut variable = Variable { span: at.into(), ..Variable::new(instance_name, ty, storage).with(qualifiers) };
        self.check_block(&mut variable, at)?;
        if name.starts_with("gl_") {
            return self.redeclare_block(block, variable);
        }
        self.claim_block_name(block.name, storage)?;
        let (id, mut seen) = (self.module.add_variable(variable), FxHashSet::default());
        for (name, index) in member_names(block).zip(0..) {
            self.check_member_name(name, &mut seen)?;
            if block.instance.is_none() {
                self.declare(name, Binding::Member(id, index))?;
            }
        }
        let Some(instance) = &block.instance else { return Ok(()) };
        self.declare(instance.name, Binding::Variable(id))
    }

    fn claim_block_name(&mut self, name: Name, storage: Storage) -> Result<()> {
        self.check_name(name)?;
        let (text, storages) = (self.text(name.symbol), self.block_names.entry(name.symbol).or_default());
        ensure!(self, !storages.contains(&storage), name.at, "there is already such a block `{text}`");
        storages.push(storage);
        if self.scopes.get(name.symbol).is_some() || self.functions.has(name.symbol) {
            self.check_block_name_clash(name);
        }
        Ok(())
    }

    /// Checks that a global's name is not a block's.
    pub(super) fn check_block_name_clash(&self, name: Name) {
        if self.scopes.is_global() && self.block_names.contains_key(&name.symbol) {
            tolerate!(self, name.at, "`{}` names a block, and cannot name anything else", self.text(name.symbol));
        }
    }

    fn block_qualifiers(&self, declared: &Declared, at: Position) -> Result<(Storage, Qualifiers)> {
        use Qualifier::{Buffer, In, Out, Uniform};
        let is_interface = matches!(declared.storage, Some(In | Out | Uniform | Buffer));
        ensure!(self, is_interface, at, "a block must be `in`, `out`, `uniform` or `buffer`");
        let (storage, mut qualifiers) = (self.storage(declared, at)?, declared.ir.clone());
        if let Storage::Input | Storage::Output = storage {
            self.dialect.require(GLSL_150, at, "a block of inputs or outputs");
            ensure!(self, !self.faces_the_api(storage), at, "vertex inputs and fragment outputs cannot be in blocks");
            let ids = self.interface_ids(storage) - Ids::COMPONENT;
            self.allow(declared, Words::INTERFACE - Words::PRECISION, ids, "a block of inputs or outputs")?;
            let is_more_than_patch =
                qualifiers.interpolation.is_some() || !(qualifiers.flags - Flags::PATCH).is_empty();
            if is_more_than_patch {
                tolerate!(self, at, "a block's members must be qualified one by one");
            }
            if qualifiers.location.is_some() {
                self.dialect.require(
                    gate!(410, NEVER, ARB_separate_shader_objects, ARB_enhanced_layouts),
                    at,
                    "a location for a block",
                );
            }
            self.check_patch_and_invariant(qualifiers.flags, storage, at)?;
        } else {
            let words = if storage == Storage::Buffer { Words::STORAGE | Words::MEMORY } else { Words::STORAGE };
            self.allow(declared, words, Ids::PACKING | Ids::MATRIX_ORDER | Ids::BINDING | Ids::ALIGN, "this block")?;
            if storage == Storage::Uniform {
                self.dialect.require(UNIFORM_BLOCKS, at, "a uniform block");
            }
            (qualifiers.packing, qualifiers.matrix_order) = self.block_layout(declared, storage, at)?;
        }
        Ok((storage, qualifiers))
    }

    fn block_members(
        &mut self,
        group: &Variables,
        block: &Declared,
        storage: Storage,
        members: &mut Vec<Member>,
    ) -> Result<()> {
        let at = group.ty.at;
        if self.dialect.is_at_least(150, 300) {
            self.forbid_definition(&group.ty, "a block");
        }
        let (declared, base) = (self.qualifiers(&group.qualifiers)?, self.specified_type(&group.ty)?);
        let has_own_storage = declared.storage.is_some_and(|own| Some(own) != block.storage);
        ensure!(self, !has_own_storage, at, "a member's storage qualifier must be its block's");
        self.precision(&declared, &base, at)?;
        ensure!(self, !self.is_opaque(&base), at, "`{base}` is opaque, and cannot be in a block");
        let is_varying = matches!(storage, Storage::Input | Storage::Output);
        let (words, ids) = match storage {
            _ if is_varying => (Words::INTERFACE, self.interface_ids(storage)),
            Storage::Buffer => (Words::MEMORY, Ids::MATRIX_ORDER | Ids::OFFSET | Ids::ALIGN),
            _ => (Words::empty(), Ids::MATRIX_ORDER | Ids::OFFSET | Ids::ALIGN),
        };
        self.allow(
            &declared,
            words | Words::STORAGE | Words::PRECISION | Words::PRECISE,
            ids,
            "a member of this block",
        )?;
        if declared.ir.offset.or(declared.ir.location).is_some() {
            self.dialect.require(ENHANCED_LAYOUTS, at, "an offset or a location for a member");
        }
        let mut qualifiers = declared.ir.clone();
        qualifiers.interpolation = qualifiers.interpolation.or(block.ir.interpolation);
        for declarator in &group.declarators {
            let (ty, at) = (self.declared_type(&base, declarator)?, declarator.name.at);
            self.charge(bounds::MEMBER_WEIGHT, at)?;
            if is_varying {
                self.check_varying(&ty, &qualifiers, storage, at)?;
                self.check_patch_and_invariant(qualifiers.flags, storage, at)?;
                self.check_component(&ty, &qualifiers, at)?;
            }
            members.push(Member { name: self.text(declarator.name.symbol).into(), ty, qualifiers: qualifiers.clone() });
        }
        Ok(())
    }

    /// The rules that concern a block's members together.
    fn check_block(&mut self, block: &mut Variable, at: Position) -> Result<()> {
        let members = block.ty.innermost().members();
        for (index, Member { ty, .. }) in members.iter().enumerate() {
            let is_sized_at_run_time = block.storage == Storage::Buffer && index + 1 == members.len();
            if is_sized_at_run_time { self.check_inner_sizes(ty, at)? } else { self.check_sizes_given(ty, at)? }
        }
        if block.storage == Storage::Uniform && lacks_size(&block.ty) {
            tolerate!(self, at, "an array of uniform blocks needs a size");
        }
        match block.storage {
            Storage::Uniform => self.check_binding(block, self.limits.max_uniform_buffer_bindings, at)?,
            Storage::Buffer => self.check_binding(block, self.limits.max_shader_storage_buffer_bindings, at)?,
            _ => {
                self.check_member_locations(block, at)?;
                self.complete_output(block, at)?;
                self.size_per_vertex(block, at)?;
            }
        }
        self.check_offsets(block, at)?;
        self.check_sizes_given(&block.ty, at)
    }

    fn check_member_locations(&self, block: &Variable, at: Position) -> Result<()> {
        let members = || block.ty.innermost().members().iter().map(|member| &member.qualifiers);
        let located = members().filter(|member| member.location.is_some()).count();
        let is_array = dimensions(&block.ty).count() > usize::from(self.is_per_vertex(block));
        ensure!(self, located == 0 || !is_array, at, "the members of an array of blocks cannot have locations");
        if block.qualifiers.location.is_none() {
            let is_consistent = located == 0 || located == members().count();
            ensure!(self, is_consistent, at, "in a block without a location, all members or none must have one");
            let is_adrift = |member: &Qualifiers| member.component.is_some() && member.location.is_none();
            ensure!(self, !members().any(is_adrift), at, "`component` needs `location`");
        }
        Ok(())
    }

    fn check_offsets(&self, block: &Variable, at: Position) -> Result<()> {
        let members = block.ty.innermost().members();
        let all = || members.iter().map(|member| &member.qualifiers).chain([&block.qualifiers]);
        if all().all(|qualifiers| qualifiers.offset.or(qualifiers.align).is_none()) {
            return Ok(());
        }
        let is_standard = matches!(block.qualifiers.packing, Some(Packing::Std140 | Packing::Std430));
        ensure!(self, is_standard, at, "`offset` and `align` need a block that is `std140` or `std430`");
        let aligns_fit = all().filter_map(|qualifiers| qualifiers.align).all(u32::is_power_of_two);
        ensure!(self, aligns_fit, at, "`align` must be a power of two");
        let mut end = 0;
        for (Member { name, qualifiers, .. }, (start, layout)) in members.iter().zip(Layout::of_block(block).members())
        {
            if let Some(offset) = qualifiers.offset {
                ensure!(
                    self,
                    offset % layout.align == 0,
                    at,
                    "the offset of `{name}` must be a multiple of {}",
                    layout.align
                );
                ensure!(self, offset >= end, at, "the offset of `{name}` lies before the end of the member before it");
            }
            end = start.saturating_add(layout.size);
        }
        Ok(())
    }
}

pub fn member_names(block: &Block) -> impl Iterator<Item = Name> {
    block.members.iter().flat_map(|group| &group.declarators).map(|declarator| declarator.name)
}
