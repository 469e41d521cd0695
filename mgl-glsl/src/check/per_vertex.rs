//! The arrays that have an element for each vertex of a primitive or a patch (GLSL 4.60 §4.4.1.2, §4.4.2.2).
//!
//! A layout gives their length, and may come before or after them. Until it does they can only agree with each other.

use mgl_ir::{Flags, Stage, Storage, Type, Variable};

use super::Checker;
use crate::log::Result;
use crate::token::Position;

impl Checker<'_> {
    /// Whether a variable's outermost array has an element for each vertex.
    pub(super) fn is_per_vertex(&self, variable: &Variable) -> bool {
        let is_arrayed = matches!(
            (self.stage(), variable.storage),
            (Stage::TessControl | Stage::TessEvaluation | Stage::Geometry, Storage::Input)
                | (Stage::TessControl, Storage::Output)
        );
        is_arrayed && !variable.qualifiers.flags.contains(Flags::PATCH) && variable.qualifiers.builtin.is_none()
    }

    /// Gives a per-vertex array its length if that is known, and checks one that it has.
    pub(super) fn size_per_vertex(&mut self, variable: &mut Variable, at: Position) -> Result<()> {
        if !self.is_per_vertex(variable) {
            return Ok(());
        }
        let Some(array) = variable.ty.as_array() else {
            fail!(self, at, "this must be an array, with an element for each vertex")
        };
        let length = if self.stage() != Stage::Geometry && variable.storage == Storage::Input {
            let most = self.limits.max_patch_vertices;
            if array.length.is_some_and(|given| given != most) {
                tolerate!(self, at, "the size of an array of a patch's vertices must be `gl_MaxPatchVertices`");
            }
            Some(most)
        } else if let Some(given) = array.length {
            let known = *self.vertices.get_or_insert(given);
            ensure!(self, given == known, at, "this array has {given} elements, but there are {known} vertices");
            Some(given)
        } else {
            self.declared_vertices(variable.storage)
        };
        variable.ty = Type::array(array.element.clone(), length);
        Ok(())
    }

    /// The number of vertices that a layout has declared.
    fn declared_vertices(&self, storage: Storage) -> Option<u32> {
        match storage {
            Storage::Input => self.module.layout.input_primitive.map(|primitive| primitive.vertex_count()),
            _ => self.module.layout.patch_vertices,
        }
    }

    /// Sizes the per-vertex arrays that came before the layout which has just given their length.
    pub(super) fn apply_vertex_count(&mut self, storage: Storage, at: Position) -> Result<()> {
        let Some(count) = self.declared_vertices(storage) else { return Ok(()) };
        let earlier = self.vertices.replace(count).unwrap_or(count);
        ensure!(self, earlier == count, at, "the layout gives {count} vertices, but an array has {earlier} elements");
        for id in self.module.globals.clone() {
            let variable = &self.module[id];
            if variable.storage == storage && self.is_per_vertex(variable) {
                let element = variable.ty.element().unwrap_or(Type::Void);
                self.give_size(id, Type::array(element, count), at)?;
            }
        }
        Ok(())
    }
}
