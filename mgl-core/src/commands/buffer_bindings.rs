//! The binding points of buffers, and finding a buffer by its name (GL 4.6 §6.1).

use std::sync::Arc;

use mgl_state::{gl_error, require};
use mgl_transpile::Limits;

use crate::context::Dirty;
use crate::objects::SharedNames;
use crate::objects::buffer::{BufferObject, IndexedBinding, holds};
use crate::{Buffer, BufferTarget, Context, Error, IndexedTarget, Result, ShareGroup};

pub(crate) struct BufferState {
    pub names: SharedNames<BufferObject>,
    /// By [`BufferTarget::index`]. The element array's is in the vertex array.
    bound: [Option<Arc<BufferObject>>; BufferTarget::ALL.len()],
    /// By [`IndexedTarget::index`]. Transform feedback's are in its object.
    pub indexed: [Vec<IndexedBinding>; 3],
    /// Bound buffers whose names another context has deleted, between `bound_buffer` and the use of its handle.
    nameless: Vec<Arc<BufferObject>>,
}

impl BufferState {
    pub fn new(share: &ShareGroup, limits: &Limits) -> Self {
        let counts = [
            limits.max_uniform_buffer_bindings,
            limits.max_shader_storage_buffer_bindings,
            limits.max_atomic_counter_buffer_bindings,
        ];
        Self {
            names: SharedNames::new(&share.0.buffers),
            bound: Default::default(),
            indexed: counts.map(|count| vec![IndexedBinding::default(); count as usize]),
            nameless: Vec::new(),
        }
    }

    #[inline]
    pub fn array_buffer(&self) -> Option<&Arc<BufferObject>> {
        self.bound[BufferTarget::Array.index()].as_ref()
    }

    /// The buffer of a name that is being bound.
    #[inline]
    pub fn bind(&mut self, buffer: Buffer, any_name: bool) -> Result<&Arc<BufferObject>> {
        bind_name(&mut self.names, buffer, any_name)
    }
}

fn unknown(buffer: Buffer) -> Error {
    gl_error!(InvalidOperation, "{buffer} is not the name of a buffer")
}

#[inline]
fn bind_name(names: &mut SharedNames<BufferObject>, buffer: Buffer, any_name: bool) -> Result<&Arc<BufferObject>> {
    names.bind(buffer.name(), any_name, || BufferObject::new(buffer.0)).ok_or_else(|| unknown(buffer))
}

/// Puts a buffer at a binding point, and tells whether another was there.
#[inline]
pub(crate) fn rebind(binding: &mut Option<Arc<BufferObject>>, buffer: Option<&Arc<BufferObject>>) -> bool {
    let changed = binding.as_ref().map(Arc::as_ptr) != buffer.map(Arc::as_ptr);
    if changed {
        *binding = buffer.cloned();
    }
    changed
}

impl Context {
    /// The buffer that has this name.
    pub(crate) fn buffer_object(&mut self, buffer: Buffer) -> Result<Arc<BufferObject>> {
        if let Some(position) = self.buffers.nameless.iter().position(|object| object.name == buffer.0) {
            return Ok(self.buffers.nameless.swap_remove(position));
        }
        self.buffers.names.get(buffer.name()).cloned().ok_or_else(|| unknown(buffer))
    }

    /// The buffer at a binding point.
    #[inline]
    pub(crate) fn buffer_at(&self, target: BufferTarget) -> Option<&Arc<BufferObject>> {
        match target {
            BufferTarget::ElementArray => self.vertices.bound.elements.as_ref(),
            _ => self.buffers.bound[target.index()].as_ref(),
        }
    }

    pub(super) fn handle_of_bound(&mut self, target: BufferTarget) -> Result<Buffer> {
        let object =
            self.buffer_at(target).ok_or_else(|| gl_error!(InvalidOperation, "no buffer is bound to {target}"))?;
        let (name, address) = (object.name, Arc::as_ptr(object));
        if self.buffers.names.get(name.get()).map(Arc::as_ptr) != Some(address) {
            self.buffers.nameless.extend(self.buffer_at(target).cloned());
        }
        Ok(Buffer(name))
    }

    #[inline]
    pub(super) fn bind_general(&mut self, target: BufferTarget, buffer: Option<Buffer>) -> Result<()> {
        let any_name = self.is_compatibility();
        let BufferState { names, bound, .. } = &mut self.buffers;
        let object = buffer.map(|buffer| bind_name(names, buffer, any_name)).transpose()?;
        if target != BufferTarget::ElementArray {
            rebind(&mut bound[target.index()], object);
        } else if rebind(&mut self.vertices.bound.elements, object) {
            self.dirty |= Dirty::VERTEX_ARRAY;
        }
        Ok(())
    }

    pub(crate) fn indexed_bindings(&self, target: IndexedTarget) -> &[IndexedBinding] {
        self.buffers.indexed.get(target.index()).map_or(&self.feedback.bound_object().bindings, Vec::as_slice)
    }

    /// Checks the offset and size of a range at an indexed binding point; `None` is the whole buffer.
    #[inline]
    pub(super) fn checked_range(&self, target: IndexedTarget, range: Option<(usize, usize)>) -> Result<(usize, usize)> {
        let Some((offset, size)) = range else { return Ok((0, 0)) };
        require!(size > 0, InvalidValue, "a range cannot be empty");
        let limits = &self.device.capabilities.limits;
        let (offset_unit, size_unit) = match target {
            IndexedTarget::Uniform => (limits.uniform_block_alignment, 1),
            IndexedTarget::ShaderStorage => (limits.storage_block_alignment, 1),
            IndexedTarget::AtomicCounter => (4, 1),
            IndexedTarget::TransformFeedback => (4, 4),
        };
        require!(
            offset.is_multiple_of(offset_unit.max(1) as usize),
            InvalidValue,
            "an offset of {target} is a multiple of {offset_unit}"
        );
        require!(size.is_multiple_of(size_unit), InvalidValue, "a size of {target} is a multiple of {size_unit}");
        Ok((offset, size))
    }

    pub(super) fn require_rebindable(&self, target: IndexedTarget) -> Result<()> {
        let capturing = target == IndexedTarget::TransformFeedback && self.feedback.bound_object().active.is_some();
        require!(!capturing, InvalidOperation, "transform feedback is active");
        Ok(())
    }

    /// Binds a valid range of a buffer that this context has looked up to a binding point of uniform blocks, and tells
    /// whether it is that. A size of 0 is the whole buffer.
    #[inline(always)]
    #[doc(hidden)]
    pub fn try_bind_uniform_buffer(&mut self, index: u32, name: u32, offset: usize, size: usize) -> bool {
        let BufferState { names, bound, indexed, .. } = &mut self.buffers;
        let binding = indexed[IndexedTarget::Uniform.index()].get_mut(index as usize);
        let (Some(binding), Some(object)) = (binding, names.known(name)) else { return false };
        // If the alignment is no power of two, this only lets fewer offsets through.
        let alignment = self.device.capabilities.limits.uniform_block_alignment as usize;
        if offset != 0 && (offset | alignment) & alignment.wrapping_sub(1) != 0 {
            return false;
        }
        rebind(&mut bound[BufferTarget::Uniform.index()], Some(object));
        if binding.set(Some(object), (offset, size)) {
            self.block_binding_changed(index);
        }
        true
    }

    /// `glBindBufferBase` and `glBindBufferRange`.
    #[inline]
    pub(super) fn bind_at_index(
        &mut self,
        target: IndexedTarget,
        index: u32,
        buffer: Option<Buffer>,
        range: Option<(usize, usize)>,
    ) -> Result<()> {
        self.require_rebindable(target)?;
        let count = self.indexed_bindings(target).len();
        require!((index as usize) < count, InvalidValue, "{target} has no binding point {index}: there are {count}");
        let range = self.checked_range(target, range.filter(|_| buffer.is_some()))?;
        let general = [
            BufferTarget::Uniform,
            BufferTarget::ShaderStorage,
            BufferTarget::AtomicCounter,
            BufferTarget::TransformFeedback,
        ];
        self.bind_general(general[target.index()], buffer)?;
        self.set_indexed(target, index as usize, buffer, range)
    }

    /// Sets an indexed binding point that exists to a range that is valid.
    #[inline]
    pub(super) fn set_indexed(
        &mut self,
        target: IndexedTarget,
        index: usize,
        buffer: Option<Buffer>,
        range: (usize, usize),
    ) -> Result<()> {
        let BufferState { names, indexed, .. } = &mut self.buffers;
        let object = buffer.map(|buffer| names.get(buffer.name()).ok_or_else(|| unknown(buffer))).transpose()?;
        let binding = match indexed.get_mut(target.index()) {
            Some(bindings) => &mut bindings[index],
            None => &mut self.feedback.bound_object_mut().bindings[index],
        };
        if binding.set(object, range) {
            if target == IndexedTarget::Uniform {
                self.block_binding_changed(index as u32);
            } else {
                object.iter().for_each(|buffer| buffer.note_device_writes());
                self.dirty |= Dirty::STORAGE_BLOCKS;
            }
        }
        Ok(())
    }

    /// Takes a deleted buffer off this context's binding points, and those of its bound containers.
    pub(super) fn unbind_buffer(&mut self, buffer: &Arc<BufferObject>) {
        self.buffers.bound.iter_mut().filter(|binding| holds(binding, buffer)).for_each(|binding| *binding = None);
        let indexed = self.buffers.indexed.iter_mut().flatten().chain(&mut self.feedback.bound_object_mut().bindings);
        indexed
            .filter(|binding| holds(&binding.buffer, buffer))
            .for_each(|binding| *binding = IndexedBinding::default());
        self.vertices.bound.detach(buffer);
        self.dirty |= Dirty::BUFFERS;
    }
}
