//! Splits each fixed-function group between the pipeline's key and the commands that set the rest.
//!
//! A group that is as it was adds no command, so that the draws around it still merge.

use ash::vk;
use bytemuck::{NoUninit, bytes_of};
use mgl_hal::{
    Blend, Changed, DepthStencil, Features, MAX_VIEWPORTS, Raster, Rect, State, Topology, Values, VertexLayout,
    Viewport,
};

use super::Queue;
use super::commands::{Command, Span};
use super::draw::{ASSEMBLY, PIPELINE};
use super::framebuffers::Attachments;
use crate::convert;
use crate::gpu::Gpu;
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

/// A vertex layout as the command that sets it takes it.
#[derive(Default)]
pub struct VertexInput {
    pub bindings: Vec<vk::VertexInputBindingDescription2EXT<'static>>,
    pub attributes: Vec<vk::VertexInputAttributeDescription2EXT<'static>>,
}

impl VertexInput {
    fn new(gpu: &Gpu, layout: &VertexLayout) -> Self {
        let bindings = convert::vertex_bindings(gpu, layout).map(|(binding, divisor)| {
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
        Self { bindings: bindings.collect(), attributes: attributes.collect() }
    }
}

/// The groups that the open pass's list has set.
#[derive(Default)]
pub struct Settings {
    assembly: Option<(Topology, bool)>,
    raster: Option<Raster>,
    depth_stencil: Option<DepthStencil>,
    blend: Option<Blend>,
    values: Option<Values>,
    /// Its number among the queue's vertex inputs.
    vertex_input: Option<u32>,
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
    /// Each group's own function tells whether another pipeline is needed.
    #[inline(always)]
    pub(super) fn apply_fixed_function(&mut self, state: &State) {
        let dirty = self.dirty;
        let mut new_pipeline = false;
        if dirty.contains(Changed::TARGETS) {
            new_pipeline |= self.apply_shape();
        }
        if dirty.intersects(ASSEMBLY | Changed::VIEWPORTS) {
            new_pipeline |= self.apply_assembly(state.viewport_count);
        }
        if dirty.contains(Changed::VIEWPORTS) {
            self.apply_viewports(state);
        }
        if dirty.contains(Changed::SCISSORS) {
            self.apply_scissors(state);
        }
        if dirty.contains(Changed::VERTEX_LAYOUT) {
            new_pipeline |= self.apply_vertex_layout(&state.vertex_layout);
        }
        if dirty.contains(Changed::RASTER) {
            new_pipeline |= self.apply_raster(&state.raster);
        }
        if dirty.contains(Changed::DEPTH_STENCIL) {
            new_pipeline |= self.apply_depth_stencil(&state.depth_stencil);
        }
        if dirty.contains(Changed::BLEND) {
            new_pipeline |= self.apply_blend(&state.blend);
        }
        if dirty.contains(Changed::VALUES) {
            self.apply_values(&state.values);
        }
        if new_pipeline {
            self.dirty |= PIPELINE;
        }
    }

    #[inline(never)]
    fn apply_shape(&mut self) -> bool {
        self.selection.set_shape(&self.pass.attachments.shape)
    }

    #[inline(never)]
    fn apply_assembly(&mut self, viewports: u32) -> bool {
        let (features, assembly) = (self.gpu.capabilities.features, (self.assembly.topology, self.assembly.restart));
        if features.contains(Features::DYNAMIC_STATE)
            && self.bound.settings.assembly.replace(assembly) != Some(assembly)
        {
            self.pass.list.push(Command::Assembly(assembly.0, assembly.1));
        }
        self.selection.set_assembly(pipeline::fixed_assembly(features, assembly.0, assembly.1), viewports)
    }

    #[inline(never)]
    fn apply_viewports(&mut self, state: &State) {
        let viewports = &state.viewports[..(state.viewport_count as usize).min(MAX_VIEWPORTS)];
        if !renew_list(&mut self.bound.settings.viewports, viewports) {
            return;
        }
        let [least, most] = self.gpu.limits().viewport_bounds_range;
        let converted = viewports.iter().map(|viewport| {
            let (x, y) = (viewport.x.max(least).min(most - 1.0), viewport.y.max(least).min(most - 1.0));
            let size = |size: f32, start: f32| size.min(most - start).max(LEAST_VIEWPORT_SIZE);
            let (width, height) = (size(viewport.width, x), size(viewport.height, y));
            vk::Viewport { x, y, width, height, min_depth: viewport.near, max_depth: viewport.far }
        });
        let span = Span::append(&mut self.pass.list.arguments.viewports, converted);
        self.pass.list.push(Command::Viewports(span));
    }

    #[inline(never)]
    fn apply_scissors(&mut self, state: &State) {
        let scissors = &state.scissors[..(state.viewport_count as usize).min(MAX_VIEWPORTS)];
        if renew_list(&mut self.bound.settings.scissors, scissors) {
            let span =
                Span::append(&mut self.pass.list.arguments.scissors, scissors.iter().copied().map(convert::rect));
            self.pass.list.push(Command::Scissors(span));
        }
    }

    #[inline(never)]
    fn apply_vertex_layout(&mut self, layout: &VertexLayout) -> bool {
        // It may use more buffers than the last one.
        self.dirty |= Changed::VERTEX_BUFFERS;
        if !self.gpu.has(Features::FULL_DYNAMIC_STATE) {
            return self.selection.set_vertex_layout(layout);
        }
        let input = self.vertex_inputs.select(layout, || VertexInput::new(&self.gpu, layout));
        if self.bound.settings.vertex_input.replace(input.number) != Some(input.number) {
            let arguments = &mut self.pass.list.arguments;
            let bindings = Span::copy(&mut arguments.bindings, &input.derived.bindings);
            let attributes = Span::copy(&mut arguments.attributes, &input.derived.attributes);
            self.pass.list.push(Command::VertexInput { bindings, attributes });
        }
        false
    }

    #[inline(never)]
    fn apply_raster(&mut self, raster: &Raster) -> bool {
        let raster = Raster { dither: false, clip_distances: 0, ..*raster };
        let old = self.bound.settings.raster.as_ref().map(|old| (old.first_vertex_provokes, old.depth_clamp));
        if !renew(&mut self.bound.settings.raster, &raster) {
            return false;
        }
        let (first_vertex_provoked, clamped) = old.unwrap_or((raster.first_vertex_provokes, raster.depth_clamp));
        if first_vertex_provoked != raster.first_vertex_provokes
            && self.gpu.has(Features::LAST_PROVOKING_VERTEX)
            && self.gpu.physical.provoking.provoking_vertex_mode_per_pipeline == vk::FALSE
        {
            self.resources.hazards.conflict = true;
        }
        // A software device clamps in its fragment shaders.
        if clamped != raster.depth_clamp {
            self.pass.list.weigh_more();
        }
        if self.gpu.has(Features::DYNAMIC_STATE) {
            self.pass.list.push(Command::Raster(raster));
        }
        self.selection.set_raster(&pipeline::fixed_raster(self.gpu.capabilities.features, &raster))
    }

    #[inline(never)]
    fn apply_depth_stencil(&mut self, new: &DepthStencil) -> bool {
        if !renew(&mut self.bound.settings.depth_stencil, new) {
            return false;
        }
        self.pass.operations.unread &= !(u16::from(new.depth_test) << DEPTH);
        self.pass.operations.write(u16::from(new.depth_write) << DEPTH | u16::from(new.stencil_test) << STENCIL);
        self.pass.list.push(Command::DepthStencil(*new));
        !self.gpu.has(Features::DYNAMIC_STATE) && self.selection.set_depth_stencil(&pipeline::fixed_depth_stencil(new))
    }

    /// Leaves out the blending that the targets cannot do, and fills in what Vulkan wants of absent ones.
    #[inline(never)]
    fn apply_blend(&mut self, blend: &Blend) -> bool {
        let Attachments { shape, colors, blendable, .. } = &self.pass.attachments;
        let mut usable = Blend { targets: Default::default(), ..*blend };
        let logic = pipeline::fixed_logic(blend);
        for (index, (usable, wanted)) in usable.targets.iter_mut().zip(&blend.targets).enumerate().take(*colors) {
            if shape.has(index) {
                *usable = *wanted;
                usable.enabled &= blendable >> index & 1 != 0;
            }
        }
        if !self.gpu.has(Features::INDEPENDENT_BLEND) {
            let first = usable.targets.into_iter().find(|target| target.write_mask != 0);
            usable.targets.fill(first.unwrap_or_default());
        }
        if !renew(&mut self.bound.settings.blend, &usable) {
            return false;
        }
        if self.gpu.has(Features::FULL_DYNAMIC_STATE) {
            let span = Span::copy(&mut self.pass.list.arguments.blends, std::slice::from_ref(&usable));
            self.pass.list.push(Command::Blend(span));
            return self.selection.set_blend(&logic);
        }
        self.selection.set_blend(&Blend { targets: usable.targets.map(pipeline::fixed_target_blend), ..logic })
    }

    #[inline(never)]
    fn apply_values(&mut self, values: &Values) {
        if self.bound.settings.values.as_ref() != Some(values) {
            self.bound.settings.values = Some(*values);
            let span = Span::append(&mut self.pass.list.arguments.values, [*values]);
            self.pass.list.push(Command::Values(span));
        }
    }
}
