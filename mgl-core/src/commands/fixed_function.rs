//! The fixed-function state (GL 4.6 §13 to §17). Each command stores its values and sets a dirty bit.

use std::ops::Range;

use mgl_state::pipeline::{MAX_VIEWPORTS, PipelineState};
use mgl_state::{gl, gl_error, require};

use super::replace;
use crate::context::{ContextFlags, Dirty};
use crate::*;

/// What must be looked at again when a capability is switched.
const fn groups(capability: Capability) -> Dirty {
    use Capability::*;
    match capability {
        Blend | ColorLogicOp => Dirty::BLEND,
        DepthTest | StencilTest => Dirty::DEPTH_STENCIL,
        ScissorTest => Dirty::SCISSORS,
        FramebufferSrgb => Dirty::TARGETS,
        TextureCubeMapSeamless => Dirty::TEXTURES,
        PrimitiveRestart | PrimitiveRestartFixedIndex => Dirty::RESTART,
        DebugOutput | DebugOutputSynchronous => Dirty::empty(),
        ClipDistance0 | ClipDistance1 | ClipDistance2 | ClipDistance3 => Dirty::KEY,
        ClipDistance4 | ClipDistance5 | ClipDistance6 | ClipDistance7 => Dirty::KEY,
        AlphaTest | PolygonStipple => Dirty::KEY,
        Dither | SampleMask | SampleCoverage | SampleAlphaToCoverage | LineSmooth => Dirty::RASTER,
        CullFace | PolygonOffsetFill | PolygonOffsetLine | PolygonOffsetPoint => Dirty::RASTER,
        _ => Dirty::RASTER.union(Dirty::KEY).union(Dirty::HIDDEN),
    }
}

fn viewports(first: u32, count: usize) -> Result<Range<usize>> {
    require!(first as usize + count <= MAX_VIEWPORTS, InvalidValue, "there are only {MAX_VIEWPORTS} viewports");
    Ok(first as usize..first as usize + count)
}

fn require_size(width: f32, height: f32) -> Result<()> {
    require!(!(width < 0.0 || height < 0.0), InvalidValue, "a size of {width} by {height} is negative");
    Ok(())
}

impl Context {
    #[inline]
    fn set<T: PartialEq>(&mut self, groups: Dirty, place: impl FnOnce(&mut PipelineState) -> &mut T, value: T) {
        if replace(place(&mut self.pipeline), value) {
            self.dirty |= groups;
        }
    }

    /// Gives every viewport the same value.
    #[inline]
    fn set_all<T: bytemuck::Pod>(
        &mut self,
        groups: Dirty,
        places: impl FnOnce(&mut PipelineState) -> &mut [T; MAX_VIEWPORTS],
        value: T,
    ) {
        let places = places(&mut self.pipeline);
        if places.iter().any(|place| bytemuck::bytes_of(place) != bytemuck::bytes_of(&value)) {
            places.fill(value);
            self.dirty |= groups;
        }
    }

    #[inline]
    fn require_capability(&self, capability: Capability) -> Result<()> {
        require!(
            !capability.is_legacy() || self.is_compatibility(),
            InvalidEnum,
            "the core profile has no {capability}"
        );
        Ok(())
    }

    #[inline]
    fn switch(&mut self, capability: Capability, enabled: bool) -> Result<()> {
        self.require_capability(capability)?;
        if self.pipeline.enabled.set(capability, enabled) {
            self.dirty |= self.groups_in_effect(capability);
        }
        Ok(())
    }

    /// As [`groups`], less those that the targets, the stages or the device make it no concern of. New targets dirty
    /// them all, and new stages choose their variant anew.
    #[inline]
    fn groups_in_effect(&self, capability: Capability) -> Dirty {
        use Capability::*;
        match capability {
            Multisample | SampleMask | SampleCoverage | SampleAlphaToCoverage | SampleAlphaToOne | SampleShading
                if self.draw.targets.samples == 0 =>
            {
                Dirty::empty()
            }
            DepthClamp if self.device.capabilities.has(mgl_hal::Features::DEPTH_CLAMP) => Dirty::RASTER,
            ClipDistance0 | ClipDistance1 | ClipDistance2 | ClipDistance3 | ClipDistance4 | ClipDistance5
            | ClipDistance6 | ClipDistance7
                if !self.can_clip() =>
            {
                Dirty::empty()
            }
            _ => groups(capability),
        }
    }

    fn draw_buffer_indices(&self, buffer: Option<u32>) -> Result<Range<usize>> {
        let count = self.device.limits.max_draw_buffers;
        let Some(buffer) = buffer else { return Ok(0..count as usize) };
        require!(buffer < count, InvalidValue, "there is no draw buffer {buffer}: there are {count}");
        Ok(buffer as usize..buffer as usize + 1)
    }

    fn check_capability_index(&self, capability: Capability, index: u32) -> Result<()> {
        match capability {
            Capability::Blend => self.draw_buffer_indices(Some(index)).map(drop),
            Capability::ScissorTest => viewports(index, 1).map(drop),
            _ => Err(gl_error!(InvalidEnum, "{capability} has no index")),
        }
    }

    fn limited_viewport(&self, [x, y, width, height]: [f32; 4]) -> [f32; 4] {
        let limits = &self.device.capabilities.limits;
        let ([least, most], size) = (limits.viewport_bounds, limits.viewport_size as f32);
        [x.max(least).min(most), y.max(least).min(most), width.min(size), height.min(size)]
    }

    fn store_depth_range(&mut self, index: usize, range: [f64; 2]) {
        self.set(
            Dirty::VIEWPORTS | Dirty::HIDDEN,
            |state| &mut state.depth_ranges[index],
            range.map(|depth| depth.clamp(0.0, 1.0)),
        );
    }
}

impl FixedFunction for Context {
    #[inline]
    fn enable(&mut self, capability: Capability) -> Result<()> {
        self.switch(capability, true)
    }

    #[inline]
    fn disable(&mut self, capability: Capability) -> Result<()> {
        self.switch(capability, false)
    }

    fn is_enabled(&self, capability: Capability) -> Result<bool> {
        self.require_capability(capability).map(|()| self.pipeline.enabled.has(capability))
    }

    fn set_enabled_indexed(&mut self, capability: Capability, index: u32, enabled: bool) -> Result<()> {
        self.check_capability_index(capability, index)?;
        let all = &mut self.pipeline.enabled;
        let mask = if capability == Capability::Blend { &mut all.blend } else { &mut all.scissor };
        *mask = *mask & !(1 << index) | u32::from(enabled) << index;
        self.dirty |= groups(capability);
        Ok(())
    }

    fn is_enabled_indexed(&self, capability: Capability, index: u32) -> Result<bool> {
        self.check_capability_index(capability, index)?;
        let all = &self.pipeline.enabled;
        Ok((if capability == Capability::Blend { all.blend } else { all.scissor }) >> index & 1 != 0)
    }

    fn hint(&mut self, target: HintTarget, mode: HintMode) -> Result<()> {
        require!(!target.is_legacy() || self.is_compatibility(), InvalidEnum, "the core profile has no {target}");
        self.pipeline.hints[target.index()] = mode;
        Ok(())
    }

    fn primitive_restart_index(&mut self, index: u32) {
        self.set(Dirty::RESTART, |state| &mut state.restart_index, index);
    }

    fn patch_vertices(&mut self, count: u32) -> Result<()> {
        let most = self.device.limits.max_patch_vertices;
        require!((1..=most).contains(&count), InvalidValue, "a patch has 1 to {most} vertices, not {count}");
        self.set(Dirty::RASTER | Dirty::KEY, |state| &mut state.patch_vertices, count);
        Ok(())
    }

    fn patch_default_outer_levels(&mut self, levels: [f32; 4]) {
        self.set(Dirty::HIDDEN, |state| &mut state.patch_outer_level, levels);
    }

    fn patch_default_inner_levels(&mut self, levels: [f32; 2]) {
        self.set(Dirty::HIDDEN, |state| &mut state.patch_inner_level, levels);
    }

    fn provoking_vertex(&mut self, convention: ProvokingVertex) {
        self.set(Dirty::RASTER | Dirty::KEY, |state| &mut state.provoking_vertex, convention);
    }

    fn clip_control(&mut self, origin: Origin, depth: ClipDepth) {
        self.set(Dirty::RASTER | Dirty::KEY, |state| &mut state.clip_origin, origin);
        self.set(Dirty::RASTER | Dirty::KEY, |state| &mut state.clip_depth, depth);
    }

    fn viewport(&mut self, x: i32, y: i32, width: u32, height: u32) -> Result<()> {
        let viewport = self.limited_viewport([x as f32, y as f32, width as f32, height as f32]);
        self.set_all(Dirty::VIEWPORTS | Dirty::HIDDEN, |state| &mut state.viewports, viewport);
        Ok(())
    }

    fn viewport_array(&mut self, first: u32, values: &[[f32; 4]]) -> Result<()> {
        let indices = viewports(first, values.len())?;
        values.iter().try_for_each(|viewport| require_size(viewport[2], viewport[3]))?;
        for (index, &viewport) in indices.zip(values) {
            let viewport = self.limited_viewport(viewport);
            self.set(Dirty::VIEWPORTS | Dirty::HIDDEN, |state| &mut state.viewports[index], viewport);
        }
        Ok(())
    }

    fn depth_range(&mut self, near: f64, far: f64) {
        (0..MAX_VIEWPORTS).for_each(|index| self.store_depth_range(index, [near, far]));
    }

    fn depth_range_array(&mut self, first: u32, ranges: &[[f64; 2]]) -> Result<()> {
        viewports(first, ranges.len())?.zip(ranges).for_each(|(index, &range)| self.store_depth_range(index, range));
        Ok(())
    }

    fn scissor(&mut self, x: i32, y: i32, width: u32, height: u32) -> Result<()> {
        let [width, height] = [width, height].map(|size| i32::try_from(size).unwrap_or(i32::MAX));
        self.set_all(Dirty::SCISSORS, |state| &mut state.scissors, [x, y, width, height]);
        Ok(())
    }

    fn scissor_array(&mut self, first: u32, boxes: &[[i32; 4]]) -> Result<()> {
        let indices = viewports(first, boxes.len())?;
        boxes.iter().try_for_each(|scissor| require_size(scissor[2] as f32, scissor[3] as f32))?;
        self.pipeline.scissors[indices].copy_from_slice(boxes);
        self.dirty |= Dirty::SCISSORS;
        Ok(())
    }

    fn point_size(&mut self, size: f32) -> Result<()> {
        require!(size > 0.0, InvalidValue, "a point's size must be above 0, not {size}");
        self.set(Dirty::HIDDEN, |state| &mut state.point_size, size);
        Ok(())
    }

    fn point_parameter(&mut self, name: u32, value: f32) -> Result<()> {
        match name {
            gl::POINT_FADE_THRESHOLD_SIZE => {
                require!(value >= 0.0, InvalidValue, "the fade threshold is negative");
                self.pipeline.point_fade_threshold = value;
            }
            gl::POINT_SPRITE_COORD_ORIGIN => {
                self.set(Dirty::KEY, |state| &mut state.point_origin, (value as u32).try_into()?)
            }
            _ => return Err(gl_error!(InvalidEnum, "{name:#06x} is not a parameter of points")),
        }
        Ok(())
    }

    fn line_width(&mut self, width: f32) -> Result<()> {
        require!(width > 0.0, InvalidValue, "a line's width must be above 0, not {width}");
        let only_thin = self.flags.contains(ContextFlags::FORWARD_COMPATIBLE) && !self.is_compatibility();
        require!(width <= 1.0 || !only_thin, InvalidValue, "a forward-compatible context has no wide lines");
        self.set(Dirty::RASTER | Dirty::KEY | Dirty::HIDDEN, |state| &mut state.line_width, width);
        Ok(())
    }

    fn cull_face(&mut self, face: Face) {
        self.set(Dirty::RASTER, |state| &mut state.cull_face, face);
    }

    fn front_face(&mut self, winding: Winding) {
        self.set(Dirty::RASTER, |state| &mut state.front_face, winding);
    }

    fn polygon_mode(&mut self, face: Face, mode: PolygonMode) -> Result<()> {
        require!(
            face == Face::FrontAndBack || self.is_compatibility(),
            InvalidEnum,
            "the core profile has one polygon mode for both faces"
        );
        face.indices().for_each(|face| {
            self.set(Dirty::RASTER | Dirty::KEY | Dirty::ROUTE, |state| &mut state.polygon_modes[face], mode)
        });
        Ok(())
    }

    fn polygon_offset(&mut self, factor: f32, units: f32) {
        self.polygon_offset_clamp(factor, units, 0.0);
    }

    fn polygon_offset_clamp(&mut self, factor: f32, units: f32, clamp: f32) {
        self.set(Dirty::RASTER | Dirty::HIDDEN, |state| &mut state.polygon_offset, [factor, units, clamp]);
    }

    fn sample_coverage(&mut self, value: f32, invert: bool) {
        self.set(Dirty::RASTER, |state| &mut state.sample_coverage, value.clamp(0.0, 1.0));
        self.set(Dirty::RASTER, |state| &mut state.sample_coverage_inverted, invert);
    }

    fn sample_mask(&mut self, word: u32, mask: u32) -> Result<()> {
        require!(word == 0, InvalidValue, "the sample mask has only word 0");
        self.set(Dirty::RASTER, |state| &mut state.sample_mask, mask);
        Ok(())
    }

    fn min_sample_shading(&mut self, value: f32) {
        self.set(Dirty::RASTER | Dirty::KEY, |state| &mut state.min_sample_shading, value.clamp(0.0, 1.0));
    }

    fn stencil_func_separate(&mut self, face: Face, compare: CompareFunc, reference: i32, mask: u32) {
        for face in &mut self.pipeline.stencil[face.indices()] {
            (face.compare, face.reference, face.read_mask) = (compare, reference, mask);
        }
        self.dirty |= Dirty::DEPTH_STENCIL;
    }

    fn stencil_op_separate(&mut self, face: Face, fail: StencilOp, depth_fail: StencilOp, pass: StencilOp) {
        face.indices().for_each(|face| {
            self.set(Dirty::DEPTH_STENCIL, |state| &mut state.stencil[face].ops, [fail, depth_fail, pass])
        });
    }

    fn stencil_mask_separate(&mut self, face: Face, mask: u32) {
        face.indices()
            .for_each(|face| self.set(Dirty::DEPTH_STENCIL, |state| &mut state.stencil[face].write_mask, mask));
    }

    fn depth_func(&mut self, compare: CompareFunc) {
        self.set(Dirty::DEPTH_STENCIL, |state| &mut state.depth_compare, compare);
    }

    fn depth_mask(&mut self, write: bool) {
        self.set(Dirty::DEPTH_STENCIL, |state| &mut state.depth_write, write);
    }

    fn blend_func(&mut self, source: BlendFactor, destination: BlendFactor) {
        // Only an index can be wrong, and there is none.
        let _ = self.blend_func_separate(None, source, destination, source, destination);
    }

    fn blend_func_separate(
        &mut self,
        buffer: Option<u32>,
        source_color: BlendFactor,
        destination_color: BlendFactor,
        source_alpha: BlendFactor,
        destination_alpha: BlendFactor,
    ) -> Result<()> {
        for buffer in self.draw_buffer_indices(buffer)? {
            self.set(Dirty::BLEND, |state| &mut state.blend[buffer].source, [source_color, source_alpha]);
            self.set(
                Dirty::BLEND,
                |state| &mut state.blend[buffer].destination,
                [destination_color, destination_alpha],
            );
        }
        Ok(())
    }

    fn blend_equation_separate(
        &mut self,
        buffer: Option<u32>,
        color: BlendEquation,
        alpha: BlendEquation,
    ) -> Result<()> {
        self.draw_buffer_indices(buffer)?
            .for_each(|buffer| self.set(Dirty::BLEND, |state| &mut state.blend[buffer].equation, [color, alpha]));
        Ok(())
    }

    fn blend_color(&mut self, color: [f32; 4]) {
        self.set(Dirty::BLEND, |state| &mut state.blend_color, color);
    }

    fn logic_op(&mut self, op: LogicOp) {
        self.set(Dirty::BLEND, |state| &mut state.logic_op, op);
    }

    fn color_mask(&mut self, buffer: Option<u32>, mask: [bool; 4]) -> Result<()> {
        let bits = mask.iter().rev().fold(0, |bits, &channel| bits << 1 | u8::from(channel));
        self.draw_buffer_indices(buffer)?
            .for_each(|buffer| self.set(Dirty::BLEND, |state| &mut state.color_masks[buffer], bits));
        Ok(())
    }

    fn clamp_color(&mut self, target: ClampTarget, mode: ClampMode) -> Result<()> {
        require!(
            target == ClampTarget::Read || self.is_compatibility(),
            InvalidEnum,
            "the core profile has no {target}"
        );
        self.set(Dirty::KEY | Dirty::HIDDEN, |state| &mut state.clamp[target.index()], mode);
        Ok(())
    }
}
