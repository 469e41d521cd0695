//! Records the fixed-function state that is in no pipeline, leaving out the settings that are already in force.

use ash::vk;
use mgl_hal::{Blend, DepthStencil, Features, MAX_COLOR_TARGETS, Raster, TargetBlend, Topology, Values};

use crate::convert;
use crate::gpu::Gpu;

const FACES: [vk::StencilFaceFlags; 2] = [vk::StencilFaceFlags::FRONT, vk::StencilFaceFlags::BACK];

/// Its methods are safe because [`DynamicState::new`] is not.
pub struct DynamicState<'a> {
    gpu: &'a Gpu,
    commands: vk::CommandBuffer,
    assembly: Option<(Topology, bool)>,
    raster: Option<Raster>,
    depth_stencil: Option<DepthStencil>,
    blend: Option<&'a Blend>,
    values: Option<&'a Values>,
}

/// Runs each statement if its field, or one of its fields, differs between an optional old value and a new one.
macro_rules! if_changed {
    ($old:expr, $new:expr, { $($($($field:tt).+)|+ => $set:expr;)+ }) => {
        $(if $old.is_none_or(|old| $(old.$($field).+ != $new.$($field).+)||+) {
            $set;
        })+
    };
}

impl<'a> DynamicState<'a> {
    /// # Safety
    /// `commands` is recording, and is given only the groups that the device can set.
    pub unsafe fn new(gpu: &'a Gpu, commands: vk::CommandBuffer) -> Self {
        Self { gpu, commands, assembly: None, raster: None, depth_stencil: None, blend: None, values: None }
    }

    #[inline(never)]
    pub fn assembly(&mut self, topology: Topology, restart: bool) {
        let (device, commands, new) = (&self.gpu.raw, self.commands, (topology, restart));
        // SAFETY: by the promise of `new`.
        unsafe {
            if_changed!(self.assembly, new, {
                0 => device.cmd_set_primitive_topology(commands, convert::topology(topology));
                1 => device.cmd_set_primitive_restart_enable(commands, restart);
            });
        }
        self.assembly = Some(new);
    }

    #[inline(never)]
    pub fn raster(&mut self, new: Raster) {
        let Self { gpu, commands, .. } = *self;
        // SAFETY: by the promise of `new`.
        unsafe {
            if_changed!(self.raster, new, {
                cull => gpu.raw.cmd_set_cull_mode(commands, convert::cull(new.cull));
                front_is_clockwise => gpu.raw.cmd_set_front_face(commands, convert::front_face(new.front_is_clockwise));
                discard => gpu.raw.cmd_set_rasterizer_discard_enable(commands, new.discard);
                depth_bias => gpu.raw.cmd_set_depth_bias_enable(commands, new.depth_bias);
            });
            if gpu.has(Features::FULL_DYNAMIC_STATE) {
                if_changed!(self.raster, new, {
                    polygon_mode => gpu.dynamic.cmd_set_polygon_mode(commands, convert::polygon_mode(new.polygon_mode));
                    depth_clamp => gpu.dynamic.cmd_set_depth_clamp_enable(commands, new.depth_clamp);
                    // Clamping should imply this, but Mesa 22 keeps the pipeline's clipping.
                    depth_clamp => gpu.dynamic.cmd_set_depth_clip_enable(commands, !new.depth_clamp);
                });
            }
        }
        self.raster = Some(new);
    }

    #[inline(never)]
    pub fn depth_stencil(&mut self, new: DepthStencil) {
        let (device, commands, is_dynamic) = (&self.gpu.raw, self.commands, self.gpu.has(Features::DYNAMIC_STATE));
        // SAFETY: by the promise of `new`.
        unsafe {
            if is_dynamic {
                if_changed!(self.depth_stencil, new, {
                    depth_test => device.cmd_set_depth_test_enable(commands, new.depth_test);
                    depth_write => device.cmd_set_depth_write_enable(commands, new.depth_write);
                    depth_compare => device.cmd_set_depth_compare_op(commands, convert::compare(new.depth_compare));
                    stencil_test => device.cmd_set_stencil_test_enable(commands, new.stencil_test);
                });
            }
            let alike = |state: DepthStencil| state.faces[0] == state.faces[1];
            let together = alike(new) && self.depth_stencil.is_none_or(alike);
            let faces: &[_] = if together { &[vk::StencilFaceFlags::FRONT_AND_BACK] } else { &FACES };
            for (index, &face) in faces.iter().enumerate() {
                let (old, new) = (self.depth_stencil.map(|old| old.faces[index]), new.faces[index]);
                let ops = convert::stencil_face(new);
                if_changed!(old, new, {
                    read_mask => device.cmd_set_stencil_compare_mask(commands, face, new.read_mask.into());
                    write_mask => device.cmd_set_stencil_write_mask(commands, face, new.write_mask.into());
                    compare | fail | depth_fail | pass => if is_dynamic {
                        device.cmd_set_stencil_op(commands, face, ops.fail_op, ops.pass_op, ops.depth_fail_op, ops.compare_op);
                    };
                });
            }
        }
        self.depth_stencil = Some(new);
    }

    #[inline(never)]
    pub fn blend(&mut self, new: &'a Blend, count: usize) {
        let (dynamic, commands, old) = (&self.gpu.dynamic, self.commands, self.blend.replace(new));
        let targets = &new.targets[..count];
        // SAFETY: by the promise of `new`.
        unsafe {
            if differ(old, targets, |target| target.enabled) {
                dynamic.cmd_set_color_blend_enable(
                    commands,
                    0,
                    &each(targets, |target| target.enabled.into())[..count],
                );
            }
            if differ(old, targets, |target| (target.color, target.alpha)) {
                dynamic.cmd_set_color_blend_equation(commands, 0, &each(targets, convert::blend_equation)[..count]);
            }
            if differ(old, targets, |target| target.write_mask) {
                let masks = each(targets, |target| convert::blend(target).color_write_mask);
                dynamic.cmd_set_color_write_mask(commands, 0, &masks[..count]);
            }
        }
    }

    #[inline(never)]
    pub fn values(&mut self, new: &'a Values) {
        let Self { gpu, commands, .. } = *self;
        let [units, slope, clamp] = new.depth_bias;
        let clamp = if gpu.has(Features::DEPTH_BIAS_CLAMP) { clamp } else { 0.0 };
        let width = if gpu.has(Features::WIDE_LINES) { new.line_width } else { 1.0 };
        // SAFETY: by the promise of `new`.
        unsafe {
            if_changed!(self.values, new, {
                blend_color => gpu.raw.cmd_set_blend_constants(commands, &new.blend_color);
                depth_bias => gpu.raw.cmd_set_depth_bias(commands, units, clamp, slope);
                line_width => gpu.raw.cmd_set_line_width(commands, width);
                stencil_reference => for (face, reference) in FACES.into_iter().zip(new.stencil_reference) {
                    gpu.raw.cmd_set_stencil_reference(commands, face, reference);
                };
            });
        }
        self.values = Some(new);
    }
}

fn differ<T: PartialEq>(old: Option<&Blend>, new: &[TargetBlend], field: impl Fn(&TargetBlend) -> T) -> bool {
    old.is_none_or(|old| old.targets.iter().zip(new).any(|(old, new)| field(old) != field(new)))
}

fn each<T: Copy + Default>(targets: &[TargetBlend], convert: impl Fn(TargetBlend) -> T) -> [T; MAX_COLOR_TARGETS] {
    let mut converted = [T::default(); MAX_COLOR_TARGETS];
    converted.iter_mut().zip(targets).for_each(|(converted, &target)| *converted = convert(target));
    converted
}
