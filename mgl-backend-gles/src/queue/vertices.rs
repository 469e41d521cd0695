//! Vertex inputs, in the queue's one vertex array object.

use mgl_hal::*;

use super::{GlesQueue, bits, differs};
use crate::enums;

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

    pub(super) fn forget_buffers(&mut self) {
        (self.sources, self.index_buffer) = Default::default();
    }
}

impl GlesQueue {
    pub(super) fn set_vertices(&mut self, state: &State, layout_changed: bool) -> Result<()> {
        let layout = &state.vertex_layout;
        let enabled = std::mem::replace(&mut self.vertices.enabled, layout.locations);
        bits(enabled & !layout.locations).for_each(|location| self.gl.DisableVertexAttribArray(location as u32));
        bits(layout.locations & !enabled).for_each(|location| self.gl.EnableVertexAttribArray(location as u32));
        if !self.vertices.separate {
            return bits(layout.locations).try_for_each(|location| self.set_pointer(state, location));
        }
        if layout_changed {
            self.set_formats(layout);
        }
        for (index, &source) in state.vertex_buffers[..layout.buffer_count as usize].iter().enumerate() {
            let stride = layout.strides[index];
            if self.vertices.sources[index] != (source, stride) {
                let name = self.buffer_name(source.buffer)?;
                self.gl.BindVertexBuffer(index as u32, name, source.offset as isize, stride.into());
                self.vertices.sources[index] = (source, stride);
            }
        }
        Ok(())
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
                    other => {
                        gl.VertexAttribFormat(
                            location,
                            components,
                            ty,
                            other == VertexConversion::Normalized,
                            offset.into(),
                        );
                    }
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
            other => {
                self.gl.VertexAttribPointer(
                    location,
                    components,
                    ty,
                    other == VertexConversion::Normalized,
                    stride,
                    offset,
                );
            }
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
