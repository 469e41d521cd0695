//! Splits each fixed-function group between the pipeline's key and the commands that set the rest.
//!
//! A group that is as it was adds no command, so that the draws around it still merge.

use ash::vk;
use bytemuck::{NoUninit, bytes_of};
use mgl_hal::{
    Blend, Changed, DepthStencil, Features, FormatUses, MAX_VIEWPORTS, Raster, Rect, State, Topology, Values,
    VertexLayout, Viewport,
};

use super::Queue;
use super::commands::{Command, Span};
use super::draw::{ASSEMBLY, PIPELINE};
use crate::convert;
use crate::pipeline;
use crate::render_pass::{DEPTH, STENCIL};

pub const FIXED_FUNCTION: Changed = Changed::TARGETS
    .union(Changed::VERTEX_LAYOUT)
    .union(Changed::RASTER)
    .union(Changed::DEPTH_STENCIL)
    .union(Changed::BLEND)
    .union(Changed::VIEWPORTS)
    .union(Changed::SCISSORS)
    .union(Changed::VALUES)
    .union(ASSEMBLY);

/// Vulkan has no empty viewport. This one is narrower than any device resolves.
const LEAST_VIEWPORT_SIZE: f32 = 1.0 / (1 << 20) as f32;

/// The groups that the open pass's list has set.
#[derive(Default)]
pub struct Settings {
    assembly: Option<(Topology, bool)>,
    raster: Option<Raster>,
    depth_stencil: Option<DepthStencil>,
    blend: Option<Blend>,
    values: Option<Values>,
    vertex_layout: Option<VertexLayout>,
    viewports: (usize, [Viewport; MAX_VIEWPORTS]),
    scissors: (usize, [Rect; MAX_VIEWPORTS]),
}

/// Stores a group, and tells whether it is new.
#[inline]
fn renew<T: NoUninit>(current: &mut Option<T>, new: &T) -> bool {
    let changed = current.as_ref().is_none_or(|current| bytes_of(current) != bytes_of(new));
    if changed {
        *current = Some(*new);
    }
    changed
}

#[inline]
fn renew_list<T: Copy + PartialEq>((count, current): &mut (usize, [T; MAX_VIEWPORTS]), new: &[T]) -> bool {
    let changed = current[..*count] != *new;
    if changed {
        *count = new.len();
        current[..new.len()].copy_from_slice(new);
    }
    changed
}

impl Queue {
    pub(super) fn apply_fixed_function(&mut self, state: &State) {
        let (dirty, features) = (self.dirty, self.gpu.capabilities.features);
        let mut new_pipeline = false;
        if dirty.contains(Changed::TARGETS) {
            new_pipeline |= self.selection.set_shape(&self.pass.attachments.shape);
        }
        if dirty.intersects(ASSEMBLY | Changed::VIEWPORTS | Changed::SCISSORS) {
            let assembly = (self.assembly.topology, self.assembly.restart);
            new_pipeline |= self
                .selection
                .set_assembly(pipeline::fixed_assembly(features, assembly.0, assembly.1), state.viewport_count);
            if features.contains(Features::DYNAMIC_STATE)
                && self.bound.settings.assembly.replace(assembly) != Some(assembly)
            {
                self.pass.list.push(Command::Assembly(assembly.0, assembly.1));
            }
            self.apply_viewports(state);
        }
        if dirty.contains(Changed::VERTEX_LAYOUT) {
            new_pipeline |= self.apply_vertex_layout(&state.vertex_layout);
        }
        if dirty.contains(Changed::RASTER) {
            new_pipeline |= self.apply_raster(&state.raster);
        }
        if dirty.contains(Changed::DEPTH_STENCIL) && renew(&mut self.bound.settings.depth_stencil, &state.depth_stencil)
        {
            let DepthStencil { depth_test, depth_write, stencil_test, .. } = state.depth_stencil;
            self.pass.operations.unread &= !(u16::from(depth_test) << DEPTH);
            self.pass.operations.write(u16::from(depth_write) << DEPTH | u16::from(stencil_test) << STENCIL);
            self.pass.list.push(Command::DepthStencil(state.depth_stencil));
            new_pipeline |=
                self.selection.set_depth_stencil(&pipeline::fixed_depth_stencil(features, &state.depth_stencil));
        }
        if dirty.contains(Changed::BLEND) && renew(&mut self.bound.settings.blend, &state.blend) {
            new_pipeline |= self.apply_blend(&state.blend);
        }
        if dirty.contains(Changed::VALUES) && self.bound.settings.values.replace(state.values) != Some(state.values) {
            let span = Span::append(&mut self.pass.list.arguments.values, [state.values]);
            self.pass.list.push(Command::Values(span));
        }
        if new_pipeline {
            self.dirty |= PIPELINE;
        }
    }

    fn apply_viewports(&mut self, state: &State) {
        let count = (state.viewport_count as usize).min(MAX_VIEWPORTS);
        let (viewports, scissors) = (&state.viewports[..count], &state.scissors[..count]);
        let (settings, list) = (&mut self.bound.settings, &mut self.pass.list);
        if self.dirty.contains(Changed::VIEWPORTS) && renew_list(&mut settings.viewports, viewports) {
            let [least, most] = self.gpu.limits().viewport_bounds_range;
            let span = Span::append(
                &mut list.arguments.viewports,
                viewports.iter().map(|viewport| {
                    let (x, y) = (viewport.x.max(least).min(most - 1.0), viewport.y.max(least).min(most - 1.0));
                    let size = |size: f32, start: f32| size.min(most - start).max(LEAST_VIEWPORT_SIZE);
                    let (width, height) = (size(viewport.width, x), size(viewport.height, y));
                    vk::Viewport { x, y, width, height, min_depth: viewport.near, max_depth: viewport.far }
                }),
            );
            list.push(Command::Viewports(span));
        }
        if self.dirty.contains(Changed::SCISSORS) && renew_list(&mut settings.scissors, scissors) {
            let span = Span::append(&mut list.arguments.scissors, scissors.iter().copied().map(convert::rect));
            list.push(Command::Scissors(span));
        }
    }

    fn apply_vertex_layout(&mut self, layout: &VertexLayout) -> bool {
        if !renew(&mut self.bound.settings.vertex_layout, layout) {
            return false;
        }
        // It may use more buffers than the last one.
        self.dirty |= Changed::VERTEX_BUFFERS;
        if !self.gpu.has(Features::FULL_DYNAMIC_STATE) {
            return self.selection.set_vertex_layout(layout);
        }
        let bindings = convert::vertex_bindings(&self.gpu, layout).map(|(binding, divisor)| {
            vk::VertexInputBindingDescription2EXT::default()
                .binding(binding.binding)
                .stride(binding.stride)
                .input_rate(binding.input_rate)
                .divisor(divisor)
        });
        let attributes = convert::vertex_attributes(layout).map(
            |vk::VertexInputAttributeDescription { location, binding, format, offset }| {
                vk::VertexInputAttributeDescription2EXT { location, binding, format, offset, ..Default::default() }
            },
        );
        let arguments = &mut self.pass.list.arguments;
        let (bindings, attributes) =
            (Span::append(&mut arguments.bindings, bindings), Span::append(&mut arguments.attributes, attributes));
        self.pass.list.push(Command::VertexInput { bindings, attributes });
        false
    }

    fn apply_raster(&mut self, raster: &Raster) -> bool {
        let raster = Raster { dither: false, clip_distances: 0, ..*raster };
        let old = self.bound.settings.raster;
        if !renew(&mut self.bound.settings.raster, &raster) {
            return false;
        }
        if old.is_some_and(|old| old.first_vertex_provokes != raster.first_vertex_provokes)
            && self.gpu.has(Features::LAST_PROVOKING_VERTEX)
            && self.gpu.physical.provoking.provoking_vertex_mode_per_pipeline == vk::FALSE
        {
            self.resources.hazards.conflict = true;
        }
        if self.gpu.has(Features::DYNAMIC_STATE) {
            self.pass.list.push(Command::Raster(raster));
        }
        // A software device clamps in its fragment shaders.
        if old.is_some_and(|old| old.depth_clamp != raster.depth_clamp) {
            self.pass.list.weigh_more();
        }
        self.selection.set_raster(&pipeline::fixed_raster(self.gpu.capabilities.features, &raster))
    }

    /// Leaves out the blending that the targets cannot do, and fills in what Vulkan wants of absent ones.
    fn apply_blend(&mut self, blend: &Blend) -> bool {
        let (capabilities, targets) = (&self.gpu.capabilities, &self.pass.targets.colors);
        let mut usable = Blend { targets: Default::default(), ..*blend };
        let mut first = None;
        for (index, target) in targets.iter().enumerate().filter(|(_, target)| target.texture.is_some()) {
            let mut own = blend.targets[index];
            own.enabled &= capabilities.format(target.format).uses.contains(FormatUses::BLEND);
            usable.targets[index] = own;
            first = first.or((own.write_mask != 0).then_some(own));
        }
        if !capabilities.has(Features::INDEPENDENT_BLEND) {
            usable.targets.fill(first.unwrap_or_default());
        }
        if capabilities.has(Features::FULL_DYNAMIC_STATE) {
            let span = Span::append(&mut self.pass.list.arguments.blends, [usable]);
            self.pass.list.push(Command::Blend(span));
        }
        self.selection.set_blend(&pipeline::fixed_blend(capabilities.features, &usable))
    }
}
