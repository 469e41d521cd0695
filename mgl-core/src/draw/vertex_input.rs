//! Feeding a program's vertex inputs from the bound vertex array.
//!
//! There is one [`VertexPlan`] for each shape of array and set of inputs, so binding another array of the same shape
//! only changes buffers.

use std::sync::Arc;

use mgl_hal::{self as hal, Changed, MAX_VERTEX_INPUTS};
use mgl_transpile::AttributeKey;
use rustc_hash::FxHashMap;

use super::vertex_plan::{CURRENT_VALUE_BYTES, VertexPlan};
use super::vertex_shape::{REMEMBERED, Shapes};
use crate::commands::replace;
use crate::context::Dirty;
use crate::objects::vertex_array::SLOTS;
use crate::{Context, Result};

#[derive(Default)]
pub(crate) struct VertexInput {
    /// The plan in force.
    pub plan: Arc<VertexPlan>,
    /// The shape, and the [`Variant::inputs`](crate::program::Variant::inputs), that it is for.
    planned: (u64, u64),
    plans: FxHashMap<(u64, u64), Arc<VertexPlan>>,
    shapes: Shapes,
    /// The slots whose current values were uploaded last, and where to.
    current_values: Option<(u32, hal::BufferOffset)>,
    pub key: AttributeKey,
}

impl Context {
    /// Takes up a change of vertex array, if it is one of buffers alone and leaves the routes as they are.
    #[inline(always)]
    pub(super) fn follow_vertex_array(&mut self) -> bool {
        // An array that cannot be drawn from has never been given a shape.
        self.draw.vertex_input.planned.0 == self.vertices.bound.shape_id
            && self.refresh_vertex_buffers()
            && self.refresh_index_buffer() == self.draw.routes.has_elements()
    }

    /// Gives the device the buffers that can be read, and tells whether all can.
    #[inline(always)]
    fn refresh_vertex_buffers(&mut self) -> bool {
        let (draw, array, mut are_all) = (&mut self.draw, &*self.vertices.bound, true);
        let places = &mut draw.hal.vertex_buffers;
        for &[position, binding] in &draw.vertex_input.plan.buffers {
            let Some(start) = array.bindings[usize::from(binding) % SLOTS].start() else {
                are_all = false;
                continue;
            };
            if replace(&mut places[usize::from(position) % MAX_VERTEX_INPUTS], start) {
                draw.changed |= Changed::VERTEX_BUFFERS;
            }
        }
        are_all
    }

    /// Puts zeros in place of the buffers that are missing or too short.
    #[cold]
    fn stand_in_for_vertex_buffers(&mut self) -> Result<()> {
        for index in 0..self.draw.vertex_input.plan.buffers.len() {
            let [position, binding] = self.draw.vertex_input.plan.buffers[index].map(usize::from);
            let binding = &self.vertices.bound.bindings[binding];
            if binding.start().is_none() {
                binding.buffer.as_ref().map(|buffer| buffer.require_unmapped()).transpose()?;
                let buffer = Some(self.placeholder_buffer(1, false)?);
                self.set_vertex_buffer(position, hal::BufferOffset { buffer, offset: 0 });
            }
        }
        Ok(())
    }

    /// Tells whether there is one. A mapped element buffer has no direct route, and the other path reports it.
    #[inline(always)]
    fn refresh_index_buffer(&mut self) -> bool {
        if let Some((buffer, size @ 1..)) = self.vertices.bound.elements.as_deref().map(|buffer| buffer.for_draws()) {
            self.draw.index_bytes = size;
            self.set_index_buffer(buffer);
            return true;
        }
        self.draw.index_bytes = 0;
        self.set_index_buffer(None);
        false
    }

    #[inline(always)]
    pub(crate) fn set_index_buffer(&mut self, buffer: Option<hal::Buffer>) {
        if replace(&mut self.draw.hal.index_buffer, buffer) {
            self.draw.changed |= Changed::INDEX_BUFFER;
        }
    }

    /// Settles the array's shape, and tells whether the vertex stage must convert other attributes than before.
    #[inline]
    pub(super) fn refresh_attribute_key(&mut self) -> bool {
        let (input, array) = (&mut self.draw.vertex_input, &mut *self.vertices.bound);
        input.shapes.settle(array, &self.device.capabilities);
        array.shape.as_ref().is_some_and(|shape| replace(&mut input.key, shape.key))
    }

    #[inline(never)]
    pub(super) fn refresh_vertex_input(&mut self, dirty: Dirty) -> Result<()> {
        self.refresh_plan();
        if !self.refresh_vertex_buffers() {
            self.stand_in_for_vertex_buffers()?;
        }
        let input = &mut self.draw.vertex_input;
        input.current_values.take_if(|_| dirty.contains(Dirty::CURRENT_ATTRIBS));
        if let Some((position, slots)) = input.plan.current {
            let start = match input.current_values {
                Some((uploaded, start)) if uploaded == slots => start,
                _ => self.upload_current_values(slots)?,
            };
            self.set_vertex_buffer(position, start);
        }
        self.refresh_index_buffer();
        Ok(())
    }

    #[inline]
    fn set_vertex_buffer(&mut self, position: usize, start: hal::BufferOffset) {
        if replace(&mut self.draw.hal.vertex_buffers[position], start) {
            self.draw.changed |= Changed::VERTEX_BUFFERS;
        }
    }

    #[inline]
    fn refresh_plan(&mut self) {
        let (draw, array) = (&mut self.draw, &*self.vertices.bound);
        let (Some(variant), Some(shape), input) = (&draw.variant, &array.shape, &mut draw.vertex_input) else { return };
        let wanted = (shape.id, variant.inputs);
        if !replace(&mut input.planned, wanted) {
            return;
        }
        input.plan = input.plans.get(&wanted).cloned().unwrap_or_else(|| {
            if input.plans.len() >= REMEMBERED {
                input.plans.clear();
            }
            let plan = Arc::new(VertexPlan::new(shape, &variant.code, &self.device.capabilities));
            input.plans.insert(wanted, plan.clone());
            plan
        });
        draw.hal.vertex_layout = input.plan.layout;
        draw.changed |= Changed::VERTEX_LAYOUT | Changed::VERTEX_BUFFERS;
    }

    #[inline(never)]
    fn upload_current_values(&mut self, slots: u32) -> Result<hal::BufferOffset> {
        let mut bytes = [[0; CURRENT_VALUE_BYTES]; SLOTS];
        let bytes = &mut bytes[..slots.count_ones() as usize];
        let values = self.vertices.current.iter().enumerate().filter(|(slot, _)| slots >> slot & 1 != 0);
        for (place, (_, value)) in bytes.iter_mut().zip(values) {
            place[..value.bytes().len()].copy_from_slice(value.bytes());
        }
        let start = self.stream_bytes(bytes.as_flattened(), 16, 0)?;
        self.draw.vertex_input.current_values = Some((slots, start));
        Ok(start)
    }
}
