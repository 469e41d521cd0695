//! Choosing the variant of a program that the state calls for.

use mgl_hal::{Changed, Features};
use mgl_transpile::{Comparison, ImageKey, KeyFlags, VariantKey};

use super::SampleCounting;
use crate::commands::replace;
use crate::context::Dirty;
use crate::*;

impl Context {
    /// Whether fragments have coverage for each sample.
    pub(crate) fn multisampling(&self) -> bool {
        self.draw.targets.samples > 0 && self.pipeline.enabled.has(Capability::Multisample)
    }

    /// Whether back faces take the back colours.
    pub(crate) fn colors_two_sides(&self) -> bool {
        let by_program =
            self.pipeline.enabled.has(Capability::VertexProgramTwoSide) && self.programs.substitutes[0].is_none();
        by_program || self.pipeline.legacy.two_sided_lighting
    }

    /// Whether culling, winding and polygon offset can call for another variant. They change often, and seldom do.
    #[inline]
    pub(super) fn faces_choose_variant(&self) -> bool {
        self.pipeline.polygon_modes != [PolygonMode::Fill; 2] || self.draw.key.reassembly.is_some()
    }

    pub(super) fn refresh_state_key(&mut self) {
        let merge = self.draw.state_key.merge.take();
        let (state, targets) = (&self.pipeline, &self.draw.targets);
        let on = |capability| state.enabled.has(capability);
        let lacks = |feature| !self.device.capabilities.has(feature);
        let (compatibility, legacy) = (self.is_compatibility(), &state.legacy);
        let (points, polygons) =
            (self.draw.rasterised == BasicPrimitive::Points, self.draw.rasterised == BasicPrimitive::Triangles);
        let clamps = |target: ClampTarget| state.clamp[target.index()].applies(targets.fixed_point);
        let unsigned_normalized = targets
            .colors
            .iter()
            .flatten()
            .all(|color| matches!(color.encoding, mgl_hal::Encoding::Unorm | mgl_hal::Encoding::Srgb));
        let integer = targets.colors[0]
            .is_some_and(|color| matches!(color.encoding, mgl_hal::Encoding::Uint | mgl_hal::Encoding::Sint));
        let alpha_test = if on(Capability::AlphaTest) && !integer { legacy.alpha_compare } else { CompareFunc::Always };
        let counting = self.draw.pass.samples;
        let switches = [
            (KeyFlags::DEPTH_ZERO_TO_ONE, state.clip_depth == ClipDepth::ZeroToOne),
            (KeyFlags::FLIP_Y, state.clip_origin == Origin::UpperLeft),
            (KeyFlags::POINTS, points || polygons && self.polygon_mode_in_effect() == PolygonMode::Point),
            (KeyFlags::PROGRAM_POINT_SIZE, on(Capability::ProgramPointSize) || legacy.attenuated_points),
            (KeyFlags::POINT_ORIGIN_LOWER_LEFT, state.point_origin == Origin::LowerLeft),
            (KeyFlags::CAPTURE, self.draws_are_captured()),
            (KeyFlags::COUNT_SAMPLES, self.queries.sample_counter.is_some() && counting != SampleCounting::Done),
            (KeyFlags::COUNT_FRAGMENTS, self.queries.fragment_counter.is_some() && counting != SampleCounting::Only),
            (KeyFlags::TESTS_WRITE_NOTHING, counting == SampleCounting::Only),
            (KeyFlags::INTERPOLATE_AT_SAMPLES, self.shaded_samples() > 1),
            (KeyFlags::SINGLE_SAMPLED, targets.samples > 0 && !self.multisampling()),
            (KeyFlags::DRAW_VALUES_AS_INPUT, self.draw.fetches_draw_values),
            (KeyFlags::ONE_SAMPLE, self.draw.pass.sample.is_some()),
            (KeyFlags::LAYERED, targets.layered),
            (KeyFlags::EMULATE_DEPTH_CLAMP, on(Capability::DepthClamp) && lacks(Features::DEPTH_CLAMP)),
            (
                KeyFlags::EMULATE_ALPHA_TO_ONE,
                on(Capability::SampleAlphaToOne) && self.multisampling() && lacks(Features::ALPHA_TO_ONE),
            ),
            (KeyFlags::FLAT_SHADING, legacy.flat_shading),
            (KeyFlags::TWO_SIDED_COLOR, self.colors_two_sides() && polygons),
            (KeyFlags::UNCLAMPED_VERTEX_COLOR, !clamps(ClampTarget::Vertex)),
            (KeyFlags::CLAMP_FRAGMENT_COLOR, compatibility && clamps(ClampTarget::Fragment) && !unsigned_normalized),
            (
                KeyFlags::POLYGON_STIPPLE,
                on(Capability::PolygonStipple) && polygons && self.polygon_mode_in_effect() == PolygonMode::Fill,
            ),
            (
                KeyFlags::SMOOTH_POINTS,
                on(Capability::PointSmooth) && !on(Capability::PointSprite) && !self.multisampling(),
            ),
        ];
        use Comparison::*;
        self.draw.state_key = VariantKey {
            flags: switches.into_iter().filter(|switch| switch.1).map(|switch| switch.0).collect(),
            clip_distances: state.enabled.clip_distances(),
            extra_draw_buffers: targets.draw_buffer_count.saturating_sub(1) as u8,
            patch_vertices: state.patch_vertices as u8,
            stream: self.draw.pass.stream,
            primitive_shift: self.draw.pass.primitive_shift,
            alpha_test: [Never, Less, Equal, LessOrEqual, Greater, NotEqual, GreaterOrEqual, Always]
                [alpha_test.index()],
            coord_replace: if on(Capability::PointSprite) { legacy.coord_replace } else { 0 },
            attributes: self.draw.vertex_input.key,
            merge,
            clamped_outputs: targets.widened,
            reassembly: self.draw.state_key.reassembly,
            ..VariantKey::default()
        };
    }

    /// Finds the variant, and returns the groups that depend on what is different about it.
    pub(super) fn refresh_variant(&mut self) -> Result<Dirty> {
        let (reassembly, primitives) = self.primitive_emulation();
        let draw = &mut self.draw;
        draw.state_key.primitives = primitives;
        let reassembles_differently = replace(&mut draw.state_key.reassembly, reassembly);
        let Some(variants) = draw.stages.as_ref().map(|stages| stages.variants()) else { return Ok(Dirty::empty()) };
        let (mut textures, mut images) = (std::mem::take(&mut draw.key.textures), std::mem::take(&mut draw.key.images));
        textures.clear();
        images.clear();
        textures.extend(draw.textures.keys());
        let formatless = variants
            .slots()?
            .images
            .iter()
            .zip(&draw.images)
            .enumerate()
            .filter(|(_, (slot, _))| slot.resource.needs_format);
        images.extend(formatless.map(|(slot, (_, image))| ImageKey { slot: slot as u16, format: image.format }));
        let base = if draw.compute { VariantKey::default() } else { draw.state_key.clone() };
        draw.key = VariantKey { textures, images, ..base };
        draw.key.mask(variants.sensitivity());
        if self.profile == Profile::Core && !variants.summary.writes_clip_distances {
            // Only the compatibility profile has user clip planes.
            draw.key.clip_distances = 0;
        }

        let variant = variants.find(&draw.key).map_err(|error| self.programs.blame(self.device.noted(error)))?;
        let mut dirty = if reassembles_differently { Dirty::RASTER } else { Dirty::empty() };
        // They have the last slots.
        let counters = [
            (KeyFlags::COUNT_SAMPLES, self.queries.sample_counter),
            (KeyFlags::COUNT_FRAGMENTS, self.queries.fragment_counter),
        ];
        let counters = counters.into_iter().filter(|counter| draw.key.flags.contains(counter.0));
        for ((_, buffer), slot) in counters.zip((0..variant.code.storage_blocks.len()).rev()) {
            draw.hal.storage_blocks[slot] = mgl_hal::BufferRange { buffer, offset: 0, size: 4 };
            draw.changed |= Changed::STORAGE_BLOCKS;
        }
        let previous = draw.variant.as_deref();
        if previous.is_none_or(|previous| previous.handle != variant.handle) {
            let differs =
                |of: fn(&crate::program::Variant) -> u64| previous.is_none_or(|previous| of(previous) != of(variant));
            dirty |= Dirty::PROGRAM;
            dirty.set(Dirty::VERTEX_ARRAY, differs(|variant| variant.inputs));
            dirty.set(Dirty::BLEND, differs(|variant| variant.color_outputs.into()));
            dirty.set(Dirty::RASTER, reassembles_differently || differs(|variant| variant.code.clip_distances.into()));
            let indexes_viewports =
                variants.summary.flags.contains(mgl_state::program::ProgramFlags::WRITES_VIEWPORT_INDEX);
            dirty.set(Dirty::VIEWPORTS | Dirty::SCISSORS, indexes_viewports || draw.hal.viewport_count > 1);
            draw.hal.program = Some(variant.handle);
            draw.changed |= Changed::PROGRAM | Changed::CONSTANTS;
            draw.variant = Some(variant.clone());
        }
        Ok(dirty)
    }
}
