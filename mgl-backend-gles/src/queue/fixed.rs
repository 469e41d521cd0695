//! Fixed-function state. Each setter compares with a shadow of the host's state, and makes only the calls that differ.

use mgl_hal::*;

use super::{bits, differs};
use crate::enums;
use crate::gl::Gl;

const FACES: [u32; 2] = [glow::FRONT, glow::BACK];
const ALL_CHANNELS: u8 = 0xF;

pub(super) struct Shadow {
    raster: Raster,
    can_switch_multisampling: bool,
    sample_fraction: f32,
    values: Values,
    depth_test: bool,
    depth_write: bool,
    depth_compare: Compare,
    stencil_test: bool,
    stencil_functions: [(Compare, u32, u8); 2],
    stencil_ops: [[StencilOp; 3]; 2],
    stencil_masks: [u8; 2],
    blends: [bool; MAX_COLOR_TARGETS],
    color_masks: [u8; MAX_COLOR_TARGETS],
    factors: [[BlendFactor; 4]; MAX_COLOR_TARGETS],
    ops: [[BlendOp; 2]; MAX_COLOR_TARGETS],
    /// `None` where it is not known.
    viewports: [Option<[f32; 4]>; MAX_VIEWPORTS],
    depth_ranges: [[f32; 2]; MAX_VIEWPORTS],
    scissor_test: bool,
    scissors: [Option<Rect>; MAX_VIEWPORTS],
}

impl Shadow {
    /// The state of a new context, with dithering off.
    pub(super) fn new(can_switch_multisampling: bool) -> Self {
        use BlendFactor::{One, Zero};
        Self {
            raster: Raster { patch_vertices: 3, ..Raster::default() },
            can_switch_multisampling,
            sample_fraction: 0.0,
            values: Values { line_width: 1.0, ..Values::default() },
            depth_test: false,
            depth_write: true,
            depth_compare: Compare::Less,
            stencil_test: false,
            stencil_functions: [(Compare::Always, 0, 0xFF); 2],
            stencil_ops: Default::default(),
            stencil_masks: [0xFF; 2],
            blends: Default::default(),
            color_masks: [ALL_CHANNELS; MAX_COLOR_TARGETS],
            factors: [[One, Zero, One, Zero]; MAX_COLOR_TARGETS],
            ops: Default::default(),
            viewports: Default::default(),
            depth_ranges: [[0.0, 1.0]; MAX_VIEWPORTS],
            scissor_test: false,
            scissors: Default::default(),
        }
    }

    /// The first present of a context resets these to the window's size.
    pub(super) fn forget_rectangles(&mut self) {
        (self.viewports, self.scissors) = Default::default();
    }

    pub(super) fn set_raster(&mut self, gl: &Gl, features: Features, new: &Raster, samples: u32) {
        let fraction = f32::from(new.shaded_samples) / samples.max(1) as f32;
        if features.contains(Features::SAMPLE_SHADING) && differs(&mut self.sample_fraction, fraction) {
            gl.switch(glow::SAMPLE_SHADING, fraction > 0.0);
            gl.MinSampleShading(fraction);
        }
        let old = std::mem::replace(&mut self.raster, *new);
        if bytemuck::bytes_of(&old) == bytemuck::bytes_of(new) {
            return;
        }
        let switch = |capability, needs: Features, field: fn(&Raster) -> bool| {
            if field(&old) != field(new) && features.contains(needs) {
                gl.switch(capability, field(new));
            }
        };
        switch(glow::CULL_FACE, Features::empty(), |raster| raster.cull != Cull::None);
        switch(glow::RASTERIZER_DISCARD, Features::empty(), |raster| raster.discard);
        switch(glow::POLYGON_OFFSET_FILL, Features::empty(), |raster| raster.depth_bias);
        switch(glow::POLYGON_OFFSET_LINE, Features::POLYGON_MODES, |raster| raster.depth_bias);
        switch(glow::POLYGON_OFFSET_POINT, Features::POLYGON_MODES, |raster| raster.depth_bias);
        switch(glow::SAMPLE_ALPHA_TO_COVERAGE, Features::empty(), |raster| raster.alpha_to_coverage);
        switch(glow::SAMPLE_ALPHA_TO_ONE, Features::ALPHA_TO_ONE, |raster| raster.alpha_to_one);
        switch(glow::SAMPLE_MASK, Features::SAMPLE_MASK, |raster| raster.dropped_samples != 0);
        switch(glow::DEPTH_CLAMP, Features::DEPTH_CLAMP, |raster| raster.depth_clamp);
        switch(glow::DITHER, Features::empty(), |raster| raster.dither);
        if self.can_switch_multisampling {
            switch(glow::MULTISAMPLE, Features::empty(), |raster| !raster.single_sampled);
        }
        if old.cull != new.cull && new.cull != Cull::None {
            gl.CullFace(enums::cull(new.cull));
        }
        if old.front_is_clockwise != new.front_is_clockwise {
            gl.FrontFace(if new.front_is_clockwise { glow::CW } else { glow::CCW });
        }
        if old.dropped_samples != new.dropped_samples && features.contains(Features::SAMPLE_MASK) {
            gl.SampleMaski(0, !new.dropped_samples);
        }
        if old.polygon_mode != new.polygon_mode && features.contains(Features::POLYGON_MODES) {
            gl.PolygonMode(glow::FRONT_AND_BACK, enums::polygon_mode(new.polygon_mode));
        }
        if old.depth_zero_to_one != new.depth_zero_to_one && features.contains(Features::DEPTH_ZERO_TO_ONE) {
            gl.ClipControl(
                glow::LOWER_LEFT,
                if new.depth_zero_to_one { glow::ZERO_TO_ONE } else { glow::NEGATIVE_ONE_TO_ONE },
            );
        }
        if old.patch_vertices != new.patch_vertices
            && new.patch_vertices > 0
            && features.contains(Features::TESSELLATION)
        {
            gl.PatchParameteri(glow::PATCH_VERTICES, new.patch_vertices.into());
        }
        if features.contains(Features::CLIP_DISTANCE) {
            for plane in bits((old.clip_distances ^ new.clip_distances).into()) {
                gl.switch(glow::CLIP_DISTANCE0 + plane as u32, new.clip_distances >> plane & 1 != 0);
            }
        }
    }

    pub(super) fn set_depth_stencil(&mut self, gl: &Gl, new: &DepthStencil, references: [u32; 2]) {
        if differs(&mut self.depth_test, new.depth_test) {
            gl.switch(glow::DEPTH_TEST, new.depth_test);
        }
        if new.depth_test {
            self.set_depth_write(gl, new.depth_write);
            if differs(&mut self.depth_compare, new.depth_compare) {
                gl.DepthFunc(enums::compare(new.depth_compare));
            }
        }
        if differs(&mut self.stencil_test, new.stencil_test) {
            gl.switch(glow::STENCIL_TEST, new.stencil_test);
        }
        for (side, face) in new.faces.iter().enumerate().filter(|_| new.stencil_test) {
            if differs(&mut self.stencil_functions[side], (face.compare, references[side], face.read_mask)) {
                gl.StencilFuncSeparate(
                    FACES[side],
                    enums::compare(face.compare),
                    references[side],
                    face.read_mask.into(),
                );
            }
            if differs(&mut self.stencil_ops[side], [face.fail, face.depth_fail, face.pass]) {
                let [fail, depth_fail, pass] = self.stencil_ops[side].map(enums::stencil_op);
                gl.StencilOpSeparate(FACES[side], fail, depth_fail, pass);
            }
            self.set_stencil_mask(gl, side, face.write_mask);
        }
    }

    fn set_depth_write(&mut self, gl: &Gl, write: bool) {
        if differs(&mut self.depth_write, write) {
            gl.DepthMask(write);
        }
    }

    fn set_stencil_mask(&mut self, gl: &Gl, side: usize, mask: u8) {
        if differs(&mut self.stencil_masks[side], mask) {
            gl.StencilMaskSeparate(FACES[side], mask.into());
        }
    }

    pub(super) fn set_values(&mut self, gl: &Gl, features: Features, new: &Values) {
        if differs(&mut self.values.blend_color, new.blend_color) {
            let [red, green, blue, alpha] = new.blend_color;
            gl.BlendColor(red, green, blue, alpha);
        }
        if differs(&mut self.values.depth_bias, new.depth_bias) {
            let [units, factor, clamp] = new.depth_bias;
            if features.contains(Features::DEPTH_BIAS_CLAMP) {
                gl.PolygonOffsetClamp(factor, units, clamp);
            } else {
                gl.PolygonOffset(factor, units);
            }
        }
        if new.line_width > 0.0 && differs(&mut self.values.line_width, new.line_width) {
            gl.LineWidth(new.line_width);
        }
    }

    /// Sets the blending of the colour targets in the mask `present`, and tells which must be draw buffers.
    pub(super) fn set_blend(&mut self, gl: &Gl, features: Features, new: &Blend, present: u32) -> u32 {
        // The usual mask is a constant, so that the loops over it fold away.
        if present == 1 { self.set_blends(gl, features, new, 1) } else { self.set_blends(gl, features, new, present) }
    }

    #[inline(always)]
    fn set_blends(&mut self, gl: &Gl, features: Features, new: &Blend, present: u32) -> u32 {
        let such = |mask, test: fn(&TargetBlend) -> bool| {
            bits(mask).filter(|&index| test(&new.targets[index])).fold(0u32, |mask, index| mask | 1 << index)
        };
        let written = such(present, |target| target.write_mask != 0);
        let blended = such(written, |target| target.enabled);
        // With one write mask for all, a target among others is kept by leaving it out, which ends a render pass.
        let drawn = if written == 0 || features.contains(Features::INDEPENDENT_BLEND) { present } else { written };
        self.set_color_masks(gl, drawn, |index| new.targets[index].write_mask);
        set_each(
            &mut self.blends,
            written,
            |index| new.targets[index].enabled,
            |index, on| match index {
                None => gl.switch(glow::BLEND, on),
                Some(index) if on => gl.Enablei(glow::BLEND, index),
                Some(index) => gl.Disablei(glow::BLEND, index),
            },
        );
        let factors = |index: usize| {
            let TargetBlend { color, alpha, .. } = new.targets[index];
            [color.source, color.destination, alpha.source, alpha.destination]
        };
        set_each(&mut self.factors, blended, factors, |index, factors| {
            let [source, destination, source_alpha, destination_alpha] = factors.map(enums::blend_factor);
            match index {
                None => gl.BlendFuncSeparate(source, destination, source_alpha, destination_alpha),
                Some(index) => gl.BlendFuncSeparatei(index, source, destination, source_alpha, destination_alpha),
            }
        });
        let ops = |index: usize| [new.targets[index].color.op, new.targets[index].alpha.op];
        set_each(&mut self.ops, blended, ops, |index, ops| {
            let [color, alpha] = ops.map(enums::blend_op);
            match index {
                None => gl.BlendEquationSeparate(color, alpha),
                Some(index) => gl.BlendEquationSeparatei(index, color, alpha),
            }
        });
        // A second colour's factors, left on a target that does not blend, still forbid a draw to several.
        if present.count_ones() > 1 && blended != present {
            self.drop_dual_source(gl, blended);
        }
        drawn
    }

    fn drop_dual_source(&mut self, gl: &Gl, blended: u32) {
        let is_dual = |factors: &[BlendFactor; 4]| factors.iter().any(|&it| it as u8 >= BlendFactor::Src1Color as u8);
        if blended == 0 && self.factors.iter().any(is_dual) {
            self.factors.fill([BlendFactor::Zero; 4]);
            gl.BlendFuncSeparate(glow::ZERO, glow::ZERO, glow::ZERO, glow::ZERO);
        }
    }

    #[inline(always)]
    fn set_color_masks(&mut self, gl: &Gl, targets: u32, mask: impl Fn(usize) -> u8) {
        set_each(&mut self.color_masks, targets, mask, |index, mask| {
            let [red, green, blue, alpha] = [1, 2, 4, 8].map(|bit| mask & bit != 0);
            match index {
                None => gl.ColorMask(red, green, blue, alpha),
                Some(index) => gl.ColorMaski(index, red, green, blue, alpha),
            }
        });
    }

    pub(super) fn set_viewports(&mut self, gl: &Gl, features: Features, viewports: &[Viewport]) {
        let indexed = features.contains(Features::VIEWPORTS);
        for (index, &Viewport { x, y, width, height, near, far }) in viewports.iter().enumerate() {
            if differs(&mut self.viewports[index], Some([x, y, width, height])) {
                if indexed {
                    gl.ViewportIndexedf(index as u32, x, y, width, height);
                } else {
                    gl.Viewport(x.round() as i32, y.round() as i32, width.round() as i32, height.round() as i32);
                }
            }
            if differs(&mut self.depth_ranges[index], [near, far]) {
                if indexed { gl.DepthRangeIndexedf(index as u32, near, far) } else { gl.DepthRangef(near, far) }
            }
        }
    }

    /// With none, the test is off, which is when drivers take their fastest clears and blits.
    pub(super) fn set_scissors(&mut self, gl: &Gl, scissors: &[Rect]) {
        if differs(&mut self.scissor_test, !scissors.is_empty()) {
            gl.switch(glow::SCISSOR_TEST, self.scissor_test);
        }
        for (index, &rect) in scissors.iter().enumerate() {
            if !differs(&mut self.scissors[index], Some(rect)) {
                continue;
            }
            if scissors.len() == 1 {
                // This sets every viewport's.
                self.scissors.fill(Some(rect));
                gl.Scissor(rect.x, rect.y, rect.width, rect.height);
            } else {
                gl.ScissorIndexed(index as u32, rect.x, rect.y, rect.width, rect.height);
            }
        }
    }

    /// Lets a clear or blit write all of a rectangle, or everywhere, and tells which groups that disturbs.
    pub(super) fn open_up(&mut self, gl: &Gl, rect: Option<Rect>, colors: u32, aspects: Aspects) -> Changed {
        self.set_scissors(gl, rect.as_slice());
        self.set_color_masks(gl, colors, |_| ALL_CHANNELS);
        if differs(&mut self.raster.discard, false) {
            gl.Disable(glow::RASTERIZER_DISCARD);
        }
        if differs(&mut self.raster.dither, false) {
            gl.Disable(glow::DITHER);
        }
        if aspects.contains(Aspects::DEPTH) {
            self.set_depth_write(gl, true);
        }
        if aspects.contains(Aspects::STENCIL) {
            self.set_stencil_mask(gl, 0, 0xFF);
        }
        Changed::SCISSORS | Changed::BLEND | Changed::RASTER | Changed::DEPTH_STENCIL
    }
}

/// Gives each target in the mask its value: with one call for all targets, of index `None`, where they agree.
#[inline(always)]
fn set_each<T: Copy + PartialEq>(
    shadow: &mut [T; MAX_COLOR_TARGETS],
    mask: u32,
    value: impl Fn(usize) -> T,
    call: impl Fn(Option<u32>, T),
) {
    let Some(first) = bits(mask).find(|&index| shadow[index] != value(index)).map(&value) else { return };
    if bits(mask).all(|index| value(index) == first) {
        shadow.fill(first);
        return call(None, first);
    }
    for index in bits(mask).filter(|&index| differs(&mut shadow[index], value(index))) {
        call(Some(index as u32), value(index));
    }
}
