//! Splits each fixed-function group between the pipeline's key and the commands that set the rest.
//!
//! A group that is as it was adds no command, so that the draws around it still merge.

use ash::vk;
use bytemuck::{NoUninit, bytes_of};
use mgl_hal::{
    Assembly, Blend, Changed, DepthStencil, Features, LogicOp, MAX_COLOR_TARGETS, MAX_VIEWPORTS, Raster, Rect, State,
    TargetBlend, Values, VertexLayout, Viewport,
};

use super::Queue;
use super::commands::{Command, Span};
use super::draw::ASSEMBLY;
use super::dynamic_state::BlendNews;
use super::framebuffers::Attachments;
use crate::convert;
use crate::gpu::Gpu;
use crate::pipeline;
use crate::render_pass::{DEPTH, STENCIL};

/// Vulkan has no empty viewport. This one is narrower than any device resolves.
const LEAST_VIEWPORT_SIZE: f32 = 1.0 / (1 << 20) as f32;

/// A vertex layout as the command that sets it takes it.
#[derive(Default)]
pub struct VertexInput {
    bindings: Vec<vk::VertexInputBindingDescription2EXT<'static>>,
    attributes: Vec<vk::VertexInputAttributeDescription2EXT<'static>>,
    /// The last pass whose list was given a copy of both, and where.
    pass: u64,
    spans: (Span, Span),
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
        Self { bindings: bindings.collect(), attributes: attributes.collect(), ..Self::default() }
    }
}

/// The groups that the open pass's list has set.
#[derive(Default)]
pub struct Settings {
    raster: Option<Raster>,
    depth_stencil: Option<DepthStencil>,
    logic: Option<(bool, LogicOp)>,
    blends: [Option<TargetBlend>; MAX_COLOR_TARGETS],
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
        match new {
            // Apart, so that its length is known and it takes no call.
            [only] => current[0] = *only,
            _ => current[..new.len()].copy_from_slice(new),
        }
    }
    changed
}

impl Queue {
    #[inline(never)]
    pub(super) fn apply_assembly(&mut self, viewports: u32) {
        let Assembly { topology, restart, .. } = self.assembly;
        let fixed = pipeline::fixed_assembly(self.gpu.capabilities.features, topology, restart);
        let is_new = self.selection.set_assembly(fixed, viewports);
        self.need_pipeline(is_new);
    }

    #[inline(never)]
    pub(super) fn apply_viewports(&mut self, state: &State) {
        let viewports = &state.viewports[..(state.viewport_count as usize).min(MAX_VIEWPORTS)];
        if viewports.len() != self.bound.settings.viewports.0 {
            self.dirty |= ASSEMBLY;
        }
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
    pub(super) fn apply_scissors(&mut self, state: &State) {
        let scissors = &state.scissors[..(state.viewport_count as usize).min(MAX_VIEWPORTS)];
        if renew_list(&mut self.bound.settings.scissors, scissors) {
            let span =
                Span::append(&mut self.pass.list.arguments.scissors, scissors.iter().copied().map(convert::rect));
            self.pass.list.push(Command::Scissors(span));
        }
    }

    #[inline(never)]
    pub(super) fn apply_vertex_layout(&mut self, layout: &VertexLayout) {
        // It may use more buffers than the last one.
        self.dirty |= Changed::VERTEX_BUFFERS;
        if !self.gpu.has(Features::FULL_DYNAMIC_STATE) {
            let is_new = self.selection.set_vertex_layout(layout);
            return self.need_pipeline(is_new);
        }
        let input = self.vertex_inputs.select(layout, || VertexInput::new(&self.gpu, layout));
        if self.bound.settings.vertex_input.replace(input.number) != Some(input.number) {
            let (input, arguments) = (&mut input.derived, &mut self.pass.list.arguments);
            if std::mem::replace(&mut input.pass, self.resources.hazards.pass) != input.pass {
                input.spans = (
                    Span::copy(&mut arguments.bindings, &input.bindings),
                    Span::copy(&mut arguments.attributes, &input.attributes),
                );
            }
            self.pass.list.push(Command::VertexInput { bindings: input.spans.0, attributes: input.spans.1 });
        }
    }

    #[inline(never)]
    pub(super) fn apply_raster(&mut self, raster: &Raster) {
        let raster = Raster { dither: false, clip_distances: 0, ..*raster };
        let old = self.bound.settings.raster.as_ref().map(|old| (old.first_vertex_provokes, old.depth_clamp));
        if !renew(&mut self.bound.settings.raster, &raster) {
            return;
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
        let is_new = self.selection.set_raster(&pipeline::fixed_raster(self.gpu.capabilities.features, &raster));
        self.need_pipeline(is_new);
    }

    #[inline(never)]
    pub(super) fn apply_depth_stencil(&mut self, new: &DepthStencil) {
        if !renew(&mut self.bound.settings.depth_stencil, new) {
            return;
        }
        self.pass.operations.unread &= !(u16::from(new.depth_test) << DEPTH);
        self.pass.operations.write(u16::from(new.depth_write) << DEPTH | u16::from(new.stencil_test) << STENCIL);
        self.pass.list.push(Command::DepthStencil(*new));
        if !self.gpu.has(Features::DYNAMIC_STATE) {
            self.select_depth_stencil(new);
        }
    }

    #[inline(never)]
    fn select_depth_stencil(&mut self, state: &DepthStencil) {
        let is_new = self.selection.set_depth_stencil(&pipeline::fixed_depth_stencil(state));
        self.need_pipeline(is_new);
    }

    #[inline(never)]
    pub(super) fn apply_blend(&mut self, blend: &Blend) {
        let logic = (blend.logic_op_enabled, blend.logic_op);
        let is_dynamic = self.gpu.has(Features::FULL_DYNAMIC_STATE);
        if self.bound.settings.logic.replace(logic) != Some(logic) || !is_dynamic {
            self.select_blend(blend);
        }
        if !is_dynamic {
            return;
        }
        // Vulkan wants the first target set even where there is none.
        for index in 0..self.pass.attachments.colors.clamp(1, MAX_COLOR_TARGETS) {
            let (target, current) = (self.usable_blend(blend, index), &mut self.bound.settings.blends[index]);
            if current.as_ref().is_none_or(|current| bytes_of(current) != bytes_of(&target)) {
                let news = BlendNews::new(current.replace(target).as_ref(), &target);
                self.pass.list.push(Command::Blend { news, index: index as u32, target });
            }
        }
    }

    #[inline(never)]
    fn select_blend(&mut self, blend: &Blend) {
        let mut fixed = pipeline::fixed_logic(blend);
        if !self.gpu.has(Features::FULL_DYNAMIC_STATE) {
            for (index, target) in fixed.targets.iter_mut().enumerate().take(self.pass.attachments.colors) {
                *target = pipeline::fixed_target_blend(self.usable_blend(blend, index));
            }
        }
        let is_new = self.selection.set_blend(&fixed);
        self.need_pipeline(is_new);
    }

    #[inline(always)]
    fn usable_blend(&self, blend: &Blend, index: usize) -> TargetBlend {
        if self.gpu.has(Features::INDEPENDENT_BLEND) { self.own_blend(blend, index) } else { self.common_blend(blend) }
    }

    /// Leaves out the blending that a target cannot do, and fills in what Vulkan wants of an absent one.
    #[inline(always)]
    fn own_blend(&self, blend: &Blend, index: usize) -> TargetBlend {
        let Attachments { shape, blendable, .. } = &self.pass.attachments;
        match (blendable >> index & 1 != 0, shape.has(index)) {
            (true, _) => blend.targets[index],
            (false, true) => TargetBlend { enabled: false, ..blend.targets[index] },
            (false, false) => TargetBlend::default(),
        }
    }

    /// That of the first target that is written, for a device on which all must be alike.
    #[inline(never)]
    fn common_blend(&self, blend: &Blend) -> TargetBlend {
        let mut targets = (0..MAX_COLOR_TARGETS).map(|index| self.own_blend(blend, index));
        targets.find(|target| target.write_mask != 0).unwrap_or_default()
    }

    #[inline(never)]
    pub(super) fn apply_values(&mut self, values: &Values) {
        if self.bound.settings.values.as_ref() != Some(values) {
            self.bound.settings.values = Some(*values);
            let span = Span::append(&mut self.pass.list.arguments.values, [*values]);
            self.pass.list.push(Command::Values(span));
        }
    }
}
