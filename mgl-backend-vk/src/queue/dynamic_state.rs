//! Records the fixed-function state that is in no pipeline, leaving out the settings that are already in force.

use std::mem::offset_of;

use ash::vk;
use bytemuck::NoUninit;
use mgl_hal::{Assembly, DepthStencil, Features, Raster, StencilFace, TargetBlend, Values};

use crate::convert;
use crate::gpu::Gpu;

const FACES: [vk::StencilFaceFlags; 2] = [vk::StencilFaceFlags::FRONT, vk::StencilFaceFlags::BACK];

/// Its methods are safe because [`DynamicState::new`] is not.
pub struct DynamicState<'a> {
    gpu: &'a Gpu,
    commands: vk::CommandBuffer,
    assembly: Option<Assembly>,
    raster: Option<Raster>,
    depth_stencil: Option<DepthStencil>,
    values: Option<&'a Values>,
}

/// The bits in which a small group differs from what is in force: all of them, if nothing is.
#[derive(Clone, Copy)]
struct Difference([u64; 3]);

impl Difference {
    #[inline(always)]
    fn between<T: NoUninit>(old: Option<&T>, new: &T) -> Self {
        const { assert!(size_of::<T>() <= size_of::<Self>()) };
        let words = |group: &T| {
            let mut words = [0u64; 3];
            bytemuck::bytes_of_mut(&mut words)[..size_of::<T>()].copy_from_slice(bytemuck::bytes_of(group));
            words
        };
        let Some(old) = old else { return Self([u64::MAX; 3]) };
        let (old, new) = (words(old), words(new));
        Self([old[0] ^ new[0], old[1] ^ new[1], old[2] ^ new[2]])
    }

    /// Puts `new` in force.
    #[inline(always)]
    fn renewing<T: NoUninit>(current: &mut Option<T>, new: &T) -> Self {
        let difference = Self::between(current.as_ref(), new);
        *current = Some(*new);
        difference
    }

    #[inline(always)]
    fn touches<Field>(self, offset: usize, _: &Field) -> bool {
        let mut mask = [0u64; 3];
        bytemuck::bytes_of_mut(&mut mask)[offset..][..size_of::<Field>()].fill(u8::MAX);
        self.0[0] & mask[0] | self.0[1] & mask[1] | self.0[2] & mask[2] != 0
    }
}

/// Runs each statement if the difference touches its field of `new`, or one of its fields.
macro_rules! if_changed {
    ($difference:expr, $new:ident: $ty:ty, { $($($field:ident)|+ => $set:expr;)+ }) => {
        $(if $($difference.touches(offset_of!($ty, $field), &$new.$field))||+ {
            $set;
        })+
    };
}

/// Which settings of a colour target are to be made.
#[derive(Clone, Copy, Default)]
pub struct BlendNews {
    enabled: bool,
    equation: bool,
    write_mask: bool,
}

impl BlendNews {
    #[inline(always)]
    pub fn new(old: Option<&TargetBlend>, new: &TargetBlend) -> Self {
        let (changes, mut news) = (Difference::between(old, new), Self::default());
        if_changed!(changes, new: TargetBlend, {
            enabled => news.enabled = true;
            color | alpha => news.equation = true;
            write_mask => news.write_mask = true;
        });
        news
    }
}

impl<'a> DynamicState<'a> {
    /// # Safety
    /// `commands` is recording, and is given a raster state or blending only if the device can set that.
    pub unsafe fn new(gpu: &'a Gpu, commands: vk::CommandBuffer) -> Self {
        Self { gpu, commands, assembly: None, raster: None, depth_stencil: None, values: None }
    }

    #[inline(never)]
    pub fn assembly(&mut self, new: &Assembly) {
        let Self { gpu, commands, .. } = *self;
        let changes = Difference::renewing(&mut self.assembly, new);
        if gpu.has(Features::DYNAMIC_STATE) {
            // SAFETY: by the promise of `new`.
            unsafe {
                if_changed!(changes, new: Assembly, {
                    topology => gpu.raw.cmd_set_primitive_topology(commands, convert::topology(new.topology));
                    restart => gpu.raw.cmd_set_primitive_restart_enable(commands, new.restart);
                });
            }
        }
    }

    #[inline(never)]
    pub fn raster(&mut self, new: &Raster) {
        let Self { gpu, commands, .. } = *self;
        let changes = Difference::renewing(&mut self.raster, new);
        // SAFETY: by the promise of `new`.
        unsafe {
            if_changed!(changes, new: Raster, {
                cull => gpu.raw.cmd_set_cull_mode(commands, convert::cull(new.cull));
                front_is_clockwise => gpu.raw.cmd_set_front_face(commands, convert::front_face(new.front_is_clockwise));
                discard => gpu.raw.cmd_set_rasterizer_discard_enable(commands, new.discard);
                depth_bias => gpu.raw.cmd_set_depth_bias_enable(commands, new.depth_bias);
            });
            if gpu.has(Features::FULL_DYNAMIC_STATE) {
                if_changed!(changes, new: Raster, {
                    polygon_mode => gpu.dynamic.cmd_set_polygon_mode(commands, convert::polygon_mode(new.polygon_mode));
                    depth_clamp => gpu.dynamic.cmd_set_depth_clamp_enable(commands, new.depth_clamp);
                    // Clamping should imply this, but Mesa 22 keeps the pipeline's clipping.
                    depth_clamp => gpu.dynamic.cmd_set_depth_clip_enable(commands, !new.depth_clamp);
                });
            }
        }
    }

    #[inline(never)]
    pub fn depth_stencil(&mut self, new: &DepthStencil) {
        let Self { gpu, commands, .. } = *self;
        let changes = Difference::between(self.depth_stencil.as_ref(), new);
        if_changed!(changes, new: DepthStencil, {
            faces => self.stencil_faces(&new.faces);
        });
        self.depth_stencil = Some(*new);
        if gpu.has(Features::DYNAMIC_STATE) {
            // SAFETY: by the promise of `new`.
            unsafe {
                if_changed!(changes, new: DepthStencil, {
                    depth_test => gpu.raw.cmd_set_depth_test_enable(commands, new.depth_test);
                    depth_write => gpu.raw.cmd_set_depth_write_enable(commands, new.depth_write);
                    depth_compare => gpu.raw.cmd_set_depth_compare_op(commands, convert::compare(new.depth_compare));
                    stencil_test => gpu.raw.cmd_set_stencil_test_enable(commands, new.stencil_test);
                });
            }
        }
    }

    #[inline(never)]
    fn stencil_faces(&self, new: &[StencilFace; 2]) {
        let old = self.depth_stencil.as_ref().map(|old| &old.faces);
        let alike = |[front, back]: &[StencilFace; 2]| Difference::between(Some(front), back).0 == [0; 3];
        if alike(new) && old.is_none_or(alike) {
            return self.stencil_face(vk::StencilFaceFlags::FRONT_AND_BACK, old.map(|old| &old[0]), &new[0]);
        }
        for (index, face) in FACES.into_iter().enumerate() {
            self.stencil_face(face, old.map(|old| &old[index]), &new[index]);
        }
    }

    #[inline(always)]
    fn stencil_face(&self, face: vk::StencilFaceFlags, old: Option<&StencilFace>, new: &StencilFace) {
        let (device, commands, changes) = (&self.gpu.raw, self.commands, Difference::between(old, new));
        // SAFETY: by the promise of `new`.
        unsafe {
            if_changed!(changes, new: StencilFace, {
                read_mask => device.cmd_set_stencil_compare_mask(commands, face, new.read_mask.into());
                write_mask => device.cmd_set_stencil_write_mask(commands, face, new.write_mask.into());
                compare | fail | depth_fail | pass => if self.gpu.has(Features::DYNAMIC_STATE) {
                    let ops = convert::stencil_face(*new);
                    device.cmd_set_stencil_op(commands, face, ops.fail_op, ops.pass_op, ops.depth_fail_op, ops.compare_op);
                };
            });
        }
    }

    #[inline(never)]
    pub fn blend(&self, index: u32, new: &TargetBlend, news: BlendNews) {
        let (dynamic, commands) = (&self.gpu.dynamic, self.commands);
        // SAFETY: by the promise of `new`.
        unsafe {
            if news.enabled {
                dynamic.cmd_set_color_blend_enable(commands, index, &[new.enabled.into()]);
            }
            if news.equation {
                dynamic.cmd_set_color_blend_equation(commands, index, &[convert::blend_equation(*new)]);
            }
            if news.write_mask {
                dynamic.cmd_set_color_write_mask(commands, index, &[convert::blend(*new).color_write_mask]);
            }
        }
    }

    #[inline(never)]
    pub fn values(&mut self, new: &'a Values) {
        let Self { gpu, commands, .. } = *self;
        let (old, [units, slope, clamp]) = (self.values.replace(new), new.depth_bias);
        // SAFETY: by the promise of `new`.
        unsafe {
            if old.is_none_or(|old| old.blend_color != new.blend_color) {
                gpu.raw.cmd_set_blend_constants(commands, &new.blend_color);
            }
            if old.is_none_or(|old| old.depth_bias != new.depth_bias) {
                let clamp = if gpu.has(Features::DEPTH_BIAS_CLAMP) { clamp } else { 0.0 };
                gpu.raw.cmd_set_depth_bias(commands, units, clamp, slope);
            }
            if old.is_none_or(|old| old.line_width != new.line_width) {
                gpu.raw.cmd_set_line_width(commands, if gpu.has(Features::WIDE_LINES) { new.line_width } else { 1.0 });
            }
            if old.is_none_or(|old| old.stencil_reference != new.stencil_reference) {
                for (face, reference) in FACES.into_iter().zip(new.stencil_reference) {
                    gpu.raw.cmd_set_stencil_reference(commands, face, reference);
                }
            }
        }
    }
}
