//! Vertex inputs, in the queue's one vertex array object.

use mgl_hal::*;

use super::{GlesQueue, bits, differs};
use crate::enums;
use crate::gl::Gl;

pub(super) struct Shadow {
    /// Whether formats and buffers are set apart, as they can be from ES 3.1 on.
    separate: bool,
    restarts: bool,
    enabled: u32,
    attributes: [Option<VertexAttribute>; MAX_VERTEX_INPUTS],
    /// These are by buffer where formats are separate, and by location where they are not.
    sources: [(BufferOffset, u16); MAX_VERTEX_INPUTS],
    divisors: [u32; MAX_VERTEX_INPUTS],
    index_buffer: Option<Buffer>,
}

impl Shadow {
    pub(super) fn new(separate: bool) -> Self {
        let (attributes, sources, divisors) = Default::default();
        Self { separate, restarts: false, enabled: 0, attributes, sources, divisors, index_buffer: None }
    }

    pub(super) fn forget_buffers(&mut self, gl: &Gl) {
        for (index, _) in (0..).zip(&self.sources).filter(|(_, source)| self.separate && source.0.buffer.is_some()) {
            gl.BindVertexBuffer(index, 0, 0, 0);
        }
        (self.sources, self.index_buffer) = Default::default();
    }
}

fn is_normalized(format: VertexFormat) -> bool {
    format.conversion == VertexConversion::Normalized
}

impl GlesQueue {
    #[inline(always)]
    pub(super) fn set_vertices(&mut self, state: &State) -> Result<()> {
        let layout = &state.vertex_layout;
        if self.stale.contains(Changed::VERTEX_LAYOUT) {
            self.set_layout(layout);
        }
        if !self.vertices.separate {
            return self.set_pointers(state);
        }
        for index in 0..(layout.buffer_count as usize).min(MAX_VERTEX_INPUTS) {
            let (source, stride) = (state.vertex_buffers[index], layout.strides[index]);
            if self.vertices.sources[index] != (source, stride) {
                let name = self.buffer_name(source.buffer)?;
                self.vertices.sources[index] = (source, stride);
                self.gl.BindVertexBuffer(index as u32, name, source.offset as isize, stride.into());
            }
        }
        Ok(())
    }

    #[inline(never)]
    fn set_layout(&mut self, layout: &VertexLayout) {
        let enabled = std::mem::replace(&mut self.vertices.enabled, layout.locations);
        for location in bits(enabled ^ layout.locations) {
            match enabled >> location & 1 {
                0 => self.gl.EnableVertexAttribArray(location as u32),
                _ => self.gl.DisableVertexAttribArray(location as u32),
            }
        }
        if self.vertices.separate {
            self.set_formats(layout);
        }
    }

    #[inline(never)]
    fn set_pointers(&mut self, state: &State) -> Result<()> {
        bits(state.vertex_layout.locations).try_for_each(|location| self.set_pointer(state, location))
    }

    fn set_formats(&mut self, layout: &VertexLayout) {
        let gl = &self.gl;
        for location in bits(layout.locations) {
            let new @ VertexAttribute { format, offset, buffer } = layout.attributes[location];
            let (old, location) = (self.vertices.attributes[location].replace(new), location as u32);
            if old.is_none_or(|old| (old.format, old.offset) != (format, offset)) {
                let (components, ty) = (format.components.into(), enums::vertex_type(format.ty));
                match format.conversion {
                    VertexConversion::Integer => gl.VertexAttribIFormat(location, components, ty, offset.into()),
                    _ => gl.VertexAttribFormat(location, components, ty, is_normalized(format), offset.into()),
                }
            }
            if old.is_none_or(|old| old.buffer != buffer) {
                gl.VertexAttribBinding(location, buffer.into());
            }
        }
        for (index, &divisor) in layout.divisors[..layout.buffer_count as usize].iter().enumerate() {
            if differs(&mut self.vertices.divisors[index], divisor) {
                gl.VertexBindingDivisor(index as u32, divisor);
            }
        }
    }

    fn set_pointer(&mut self, state: &State, location: usize) -> Result<()> {
        let layout = &state.vertex_layout;
        let attribute @ VertexAttribute { format, offset, buffer } = layout.attributes[location];
        let (source, stride) = (state.vertex_buffers[buffer as usize], layout.strides[buffer as usize]);
        // A stride of 0 means "packed" here, so a constant is an input that no instance gets far enough to step.
        let divisor = if stride == 0 { i32::MAX as u32 } else { layout.divisors[buffer as usize] };
        if differs(&mut self.vertices.divisors[location], divisor) {
            self.gl.VertexAttribDivisor(location as u32, divisor);
        }
        if self.vertices.sources[location] == (source, stride) && self.vertices.attributes[location] == Some(attribute)
        {
            return Ok(());
        }
        self.bind_buffer(glow::ARRAY_BUFFER, source.buffer)?;
        (self.vertices.sources[location], self.vertices.attributes[location]) = ((source, stride), Some(attribute));
        let (location, components, ty) = (location as u32, format.components.into(), enums::vertex_type(format.ty));
        let (stride, offset) = (stride.into(), source.offset as usize + offset as usize);
        match format.conversion {
            VertexConversion::Integer => self.gl.VertexAttribIPointer(location, components, ty, stride, offset),
            _ => self.gl.VertexAttribPointer(location, components, ty, is_normalized(format), stride, offset),
        }
        Ok(())
    }

    /// Only an indexed draw calls this: for any other, the state may name a buffer that is dead.
    #[inline]
    pub(super) fn set_indices(&mut self, buffer: Option<Buffer>, restart: bool) -> Result<()> {
        if self.vertices.index_buffer != buffer || buffer.is_none() {
            self.bind_buffer(glow::ELEMENT_ARRAY_BUFFER, buffer)?;
            self.vertices.index_buffer = buffer;
        }
        if differs(&mut self.vertices.restarts, restart) {
            self.gl.switch(glow::PRIMITIVE_RESTART_FIXED_INDEX, restart);
        }
        Ok(())
    }
}
