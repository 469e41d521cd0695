//! GL's fixed-function state in the seam's terms.

use mgl_hal::{self as hal, Changed, Encoding, Features};
use mgl_state::pipeline::StencilFace;
use mgl_state::program::ProgramFlags;
use mgl_state::require;

use super::{DrawState, SampleCounting};
use crate::commands::replace;
use crate::context::Dirty;
use crate::image::ColorTarget;
use crate::*;

/// Converts between enums whose variants stand in the same order.
macro_rules! same_order {
    ($value:expr) => {
        bytemuck::checked::cast($value.index() as u8)
    };
}

/// A factor for a target whose storage may have an alpha channel that its GL format lacks.
fn blend_factor(factor: BlendFactor, target: ColorTarget, for_alpha: bool) -> hal::BlendFactor {
    use BlendFactor::*;
    same_order!(match factor {
        DstAlpha if target.intensity => DstColor,
        OneMinusDstAlpha if target.intensity => OneMinusDstColor,
        DstAlpha if target.channels & 8 == 0 => One,
        OneMinusDstAlpha if target.channels & 8 == 0 => Zero,
        SrcAlphaSaturate if target.channels & 8 == 0 && !for_alpha && !target.intensity => Zero,
        factor => factor,
    })
}

impl DrawState {
    /// Stores a part of the seam's state, and notes its group if that is a change.
    #[inline(always)]
    fn store<T: bytemuck::NoUninit>(
        &mut self,
        group: Changed,
        place: impl FnOnce(&mut hal::State) -> &mut T,
        value: T,
    ) {
        let place = place(&mut self.hal);
        if bytemuck::bytes_of(place) != bytemuck::bytes_of(&value) {
            *place = value;
            self.changed |= group;
        }
    }
}

impl Context {
    /// Which faces this pass drops: front, then back.
    #[inline]
    pub(crate) fn culled_faces(&self) -> [bool; 2] {
        let (state, only) = (&self.pipeline, self.draw.pass.face);
        let culls_but = |other| state.enabled.has(Capability::CullFace) && state.cull_face != other;
        [culls_but(Face::Back) || only == Some(1), culls_but(Face::Front) || only == Some(0)]
    }

    /// The polygon mode of the faces that this pass draws.
    pub(crate) fn polygon_mode_in_effect(&self) -> PolygonMode {
        self.pipeline.polygon_modes[usize::from(self.culled_faces()[0])]
    }

    /// The polygon mode of this pass, or fill if it draws no polygons.
    pub(crate) fn rasterised_mode(&self) -> PolygonMode {
        if self.draw.rasterised == BasicPrimitive::Triangles {
            self.polygon_mode_in_effect()
        } else {
            PolygonMode::Fill
        }
    }

    /// The least number of a pixel's samples that `GL_SAMPLE_SHADING` has shaded one by one.
    pub(crate) fn shaded_samples(&self) -> u8 {
        let shades = self.multisampling() && self.pipeline.enabled.has(Capability::SampleShading);
        if shades { (self.pipeline.min_sample_shading * self.draw.hal.targets.samples as f32).ceil() as u8 } else { 0 }
    }

    pub(crate) fn offsets_polygons(&self) -> bool {
        let switches = [Capability::PolygonOffsetPoint, Capability::PolygonOffsetLine, Capability::PolygonOffsetFill];
        self.draw.rasterised == BasicPrimitive::Triangles
            && self.pipeline.enabled.has(switches[self.rasterised_mode().index()])
    }

    /// Whether the device takes flat values from a primitive's first vertex.
    pub(crate) fn device_provokes_first(&self) -> bool {
        let has = |feature| self.device.capabilities.has(feature);
        let wanted = self.pipeline.provoking_vertex == ProvokingVertex::First;
        has(Features::FIRST_PROVOKING_VERTEX) && (wanted || !has(Features::LAST_PROVOKING_VERTEX))
    }

    #[inline]
    pub(super) fn refresh_fixed_function(&mut self, dirty: Dirty) {
        if dirty.contains(Dirty::RASTER) {
            self.refresh_raster();
        }
        if dirty.contains(Dirty::DEPTH_STENCIL) {
            self.refresh_depth_stencil();
        }
        if dirty.contains(Dirty::BLEND) {
            self.refresh_blend_outputs();
        }
        if dirty.contains(Dirty::VIEWPORTS) {
            self.refresh_viewports();
        }
        if dirty.contains(Dirty::SCISSORS) {
            self.refresh_scissors();
        }
    }

    /// Gives the device the blend state, with no writes to the targets that the program leaves out.
    #[inline(never)]
    fn refresh_blend_outputs(&mut self) {
        let draw = &mut self.draw;
        let writer = draw.variant.as_ref().filter(|_| draw.pass.samples != SampleCounting::Only);
        let (mut blend, outputs) = (draw.blend, writer.map_or(0, |variant| variant.color_outputs));
        let targets = blend.targets.iter_mut().enumerate().take(draw.targets.draw_buffer_count as usize);
        targets.filter(|(index, _)| outputs >> index & 1 == 0).for_each(|(_, target)| target.write_mask = 0);
        draw.store(Changed::BLEND, |state| &mut state.blend, blend);
        let mut color = self.pipeline.blend_color;
        // A device does not clamp the constant for a target that is kept as floats.
        if draw.targets.widened != [0; 2] {
            let least = if draw.targets.widened[1] == 0 { 0.0 } else { -1.0 };
            color.iter_mut().for_each(|channel| *channel = channel.clamp(least, 1.0));
        }
        draw.store(Changed::VALUES, |state| &mut state.values.blend_color, color);
    }

    fn device_line_width(&self, is_exact: bool) -> f32 {
        let (width, capabilities) = (self.pipeline.line_width, &self.device.capabilities);
        if width == 1.0 || !capabilities.has(Features::WIDE_LINES) {
            return 1.0;
        }
        let [thinnest, widest] = capabilities.limits.line_width;
        if is_exact { width } else { width.round().max(1.0) }.max(thinnest).min(widest)
    }

    #[inline(never)]
    fn refresh_raster(&mut self) {
        let (state, capabilities) = (&self.pipeline, &self.device.capabilities);
        let on = |capability| state.enabled.has(capability);
        let (multisampling, samples) = (self.multisampling(), self.draw.hal.targets.samples.clamp(1, 32));
        // A geometry stage that stands in for the rasteriser has culled, outlined and offset already.
        let reassembled = self.draw.key.reassembly.is_some();
        let mode = if reassembled { PolygonMode::Fill } else { self.rasterised_mode() };

        let mut coverage = self.draw.pass.sample.map_or(u32::MAX, |sample| 1 << sample);
        if multisampling && on(Capability::SampleCoverage) {
            let covered = ((1u64 << (state.sample_coverage * samples as f32).round() as u32) - 1) as u32;
            coverage &= if state.sample_coverage_inverted { !covered } else { covered };
        }
        if multisampling && on(Capability::SampleMask) {
            coverage &= state.sample_mask;
        }
        let shaded_samples = if capabilities.has(Features::SAMPLE_SHADING) { self.shaded_samples() } else { 0 };
        let [factor, units, clamp] = state.polygon_offset;
        let depth_bias = [units, factor, if capabilities.has(Features::DEPTH_BIAS_CLAMP) { clamp } else { 0.0 }];
        let smooth = on(Capability::LineSmooth) && !multisampling;
        let line_width = self.device_line_width(smooth || multisampling);
        let zero_to_one =
            state.clip_depth == ClipDepth::ZeroToOne || !capabilities.has(Features::DEPTH_NEGATIVE_ONE_TO_ONE);
        let integer =
            self.draw.targets.colors[0].is_some_and(|color| matches!(color.encoding, Encoding::Uint | Encoding::Sint));

        let dropped_samples = !coverage & (u32::MAX >> (32 - samples));
        let has_mask = capabilities.has(Features::SAMPLE_MASK);

        let raster = hal::Raster {
            dropped_samples: if has_mask { dropped_samples } else { 0 },
            shaded_samples: if shaded_samples > 1 { shaded_samples } else { 0 },
            patch_vertices: state.patch_vertices as u8,
            cull: match if reassembled { [false; 2] } else { self.culled_faces() } {
                [false, false] => hal::Cull::None,
                [true, false] => hal::Cull::Front,
                [false, true] => hal::Cull::Back,
                [true, true] => hal::Cull::Both,
            },
            front_is_clockwise: (state.front_face == Winding::Clockwise) != (state.clip_origin == Origin::UpperLeft),
            polygon_mode: match mode {
                PolygonMode::Line if capabilities.has(Features::POLYGON_MODES) => hal::PolygonMode::Line,
                PolygonMode::Point if capabilities.has(Features::POLYGON_MODES) => hal::PolygonMode::Point,
                _ => hal::PolygonMode::Fill,
            },
            discard: on(Capability::RasterizerDiscard) || self.draw.pass.unseen,
            depth_clamp: on(Capability::DepthClamp) && capabilities.has(Features::DEPTH_CLAMP),
            depth_bias: self.offsets_polygons() && !reassembled,
            depth_zero_to_one: zero_to_one && capabilities.has(Features::DEPTH_ZERO_TO_ONE),
            first_vertex_provokes: self.device_provokes_first(),
            alpha_to_coverage: multisampling && on(Capability::SampleAlphaToCoverage) && !integer,
            alpha_to_one: multisampling
                && on(Capability::SampleAlphaToOne)
                && !integer
                && capabilities.has(Features::ALPHA_TO_ONE),
            smooth_lines: smooth && capabilities.has(Features::SMOOTH_LINES),
            single_sampled: samples > 1 && !multisampling,
            dither: on(Capability::Dither),
            clip_distances: self
                .draw
                .variant
                .as_ref()
                .map_or(0, |variant| ((1u32 << variant.code.clip_distances.min(8)) - 1) as u8),
        };
        if dropped_samples != 0 && !has_mask {
            self.debug_warning("this device has no sample mask, so every covered sample is written".into());
        }
        self.draw.store(Changed::RASTER, |state| &mut state.raster, raster);
        self.draw.store(Changed::VALUES, |state| &mut state.values.depth_bias, depth_bias);
        self.draw.store(Changed::VALUES, |state| &mut state.values.line_width, line_width);
    }

    #[inline(never)]
    fn refresh_depth_stencil(&mut self) {
        let (state, draw) = (&self.pipeline, &mut self.draw);
        let writes = draw.pass.samples != SampleCounting::Only;
        let mut tests = hal::DepthStencil::default();
        if state.enabled.has(Capability::DepthTest) && draw.targets.depth_bits > 0 {
            (tests.depth_test, tests.depth_write, tests.depth_compare) =
                (true, state.depth_write && writes, same_order!(state.depth_compare));
        }
        if state.enabled.has(Capability::StencilTest) && draw.targets.stencil_bits > 0 {
            let device_face = |face: &StencilFace| hal::StencilFace {
                compare: same_order!(face.compare),
                fail: same_order!(face.ops[0]),
                depth_fail: same_order!(face.ops[1]),
                pass: same_order!(face.ops[2]),
                read_mask: face.read_mask as u8,
                write_mask: if writes { face.write_mask as u8 } else { 0 },
            };
            let [front, back] = &state.stencil;
            (tests.stencil_test, tests.faces) = (true, [device_face(front), device_face(back)]);
            let references = [front, back].map(|face| face.reference.clamp(0, 255) as u32);
            draw.store(Changed::VALUES, |state| &mut state.values.stencil_reference, references);
        }
        draw.store(Changed::DEPTH_STENCIL, |state| &mut state.depth_stencil, tests);
    }

    pub(super) fn check_dual_source_blending(&self) -> Result<()> {
        let (state, count) = (&self.pipeline, self.draw.targets.draw_buffer_count);
        let blended = state.blend.iter().enumerate().filter(|(index, _)| state.enabled.blend >> index & 1 != 0);
        let mut factors =
            blended.take(count as usize).flat_map(|(_, blend)| blend.source.into_iter().chain(blend.destination));
        let is_valid = count <= 1 || !factors.any(BlendFactor::is_dual_source);
        require!(is_valid, InvalidOperation, "dual-source blending allows only one draw buffer");
        Ok(())
    }

    /// Shares blending out between the device and the fragment stage. Returns the groups that this makes dirty.
    #[inline(never)]
    pub(super) fn refresh_blending(&mut self) -> Result<Dirty> {
        self.check_dual_source_blending()?;
        let state = &self.pipeline;
        let logic_op = state.enabled.has(Capability::ColorLogicOp);
        let mut blend = hal::Blend::default();
        if logic_op && state.logic_op != LogicOp::Copy {
            (blend.logic_op_enabled, blend.logic_op) = (true, same_order!(state.logic_op));
        }
        for index in 0..hal::MAX_COLOR_TARGETS.min(self.draw.targets.draw_buffer_count as usize) {
            let Some(target) = self.draw.targets.colors[index] else { continue };
            let (device, own) = (&mut blend.targets[index], &state.blend[index]);
            device.write_mask = state.color_masks[index] & target.channels;
            let is_integer = matches!(target.encoding, Encoding::Uint | Encoding::Sint);
            if state.enabled.blend >> index & 1 != 0 && !logic_op && !is_integer {
                let equation = |part: usize| hal::BlendEquation {
                    source: blend_factor(own.source[part], target, part == 1),
                    destination: blend_factor(own.destination[part], target, part == 1),
                    op: same_order!(own.equation[part]),
                };
                (device.enabled, device.color, device.alpha) = (true, equation(0), equation(1));
            }
        }
        let merge = self.split_blending(&mut blend);
        if self.draw.targets.widened != [0; 2] {
            self.note_blend(&blend);
        }
        self.draw.blend = blend;
        let mut dirty = if merge.is_some() { Dirty::HIDDEN } else { Dirty::empty() };
        dirty.set(Dirty::KEY, replace(&mut self.draw.state_key.merge, merge));
        Ok(dirty)
    }

    /// Whatever can change their count makes the scissors dirty too.
    #[inline(never)]
    fn refresh_viewports(&mut self) {
        let indexed = self.summary().flags.contains(ProgramFlags::WRITES_VIEWPORT_INDEX);
        let count = if indexed && self.device.capabilities.has(Features::VIEWPORTS) { hal::MAX_VIEWPORTS } else { 1 };
        let (state, draw) = (&self.pipeline, &mut self.draw);
        draw.store(Changed::VIEWPORTS | Changed::SCISSORS, |state| &mut state.viewport_count, count as u32);
        for (index, own) in (draw.pass.viewport..hal::MAX_VIEWPORTS).take(count).enumerate() {
            let ([x, y, width, height], [near, far]) =
                (state.viewports[own], state.depth_ranges[own].map(|depth| depth as f32));
            if replace(&mut draw.hal.viewports[index], hal::Viewport { x, y, width, height, near, far }) {
                draw.changed |= Changed::VIEWPORTS;
            }
        }
    }

    #[inline(never)]
    fn refresh_scissors(&mut self) {
        let draw = &mut self.draw;
        for (index, own) in (draw.pass.viewport..hal::MAX_VIEWPORTS).take(draw.hal.viewport_count as usize).enumerate()
        {
            let scissor = self.pipeline.scissored(own, draw.hal.targets.width, draw.hal.targets.height);
            if replace(&mut draw.hal.scissors[index], scissor) {
                draw.changed |= Changed::SCISSORS;
            }
        }
    }
}
