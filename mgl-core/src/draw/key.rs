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

    /// Whether clip distances can do anything to the last draw's stages. Only the compatibility profile has user planes.
    #[inline]
    pub(crate) fn can_clip(&self) -> bool {
        self.is_compatibility() || self.summary().writes_clip_distances
    }

    /// Whether culling, winding and polygon offset can call for another variant. They change often, and seldom do.
    #[inline]
    pub(super) fn faces_choose_variant(&self) -> bool {
        self.pipeline.polygon_modes != [PolygonMode::Fill; 2] || self.draw.key.reassembly.is_some()
    }

    #[inline(never)]
    pub(super) fn refresh_state_key(&mut self) {
        let merge = self.draw.state_key.merge.take();
        let (state, targets) = (&self.pipeline, &self.draw.targets);
        let on = |capability| state.enabled.has(capability);
        let lacks = |feature| !self.device.capabilities.has(feature);
        let (compatibility, legacy) = (self.is_compatibility(), &state.legacy);
        let (points, polygons) =
            (self.draw.rasterised == BasicPrimitive::Points, self.draw.rasterised == BasicPrimitive::Triangles);
        let clamps = |target: ClampTarget| state.clamp[target.index()].applies(targets.fixed_point);
        let unsigned_normalized = || {
            let mut colors = targets.colors.iter().flatten();
            colors.all(|color| matches!(color.encoding, mgl_hal::Encoding::Unorm | mgl_hal::Encoding::Srgb))
        };
        let integer = targets.colors[0]
            .is_some_and(|color| matches!(color.encoding, mgl_hal::Encoding::Uint | mgl_hal::Encoding::Sint));
        let alpha_test = if on(Capability::AlphaTest) && !integer { legacy.alpha_compare } else { CompareFunc::Always };
        let counting = self.draw.pass.samples;
        let mut flags = KeyFlags::empty();
        flags.set(KeyFlags::DEPTH_ZERO_TO_ONE, state.clip_depth == ClipDepth::ZeroToOne);
        flags.set(KeyFlags::FLIP_Y, state.clip_origin == Origin::UpperLeft);
        flags.set(KeyFlags::POINTS, points || polygons && self.polygon_mode_in_effect() == PolygonMode::Point);
        flags.set(KeyFlags::PROGRAM_POINT_SIZE, on(Capability::ProgramPointSize) || legacy.attenuated_points);
        flags.set(KeyFlags::POINT_ORIGIN_LOWER_LEFT, state.point_origin == Origin::LowerLeft);
        flags.set(KeyFlags::CAPTURE, self.draws_are_captured());
        flags.set(KeyFlags::COUNT_SAMPLES, self.queries.sample_counter.is_some() && counting != SampleCounting::Done);
        flags.set(
            KeyFlags::COUNT_FRAGMENTS,
            self.queries.fragment_counter.is_some() && counting != SampleCounting::Only,
        );
        flags.set(KeyFlags::TESTS_WRITE_NOTHING, counting == SampleCounting::Only);
        flags.set(KeyFlags::INTERPOLATE_AT_SAMPLES, self.shaded_samples() > 1);
        flags.set(KeyFlags::SINGLE_SAMPLED, targets.samples > 0 && !self.multisampling());
        flags.set(KeyFlags::DRAW_VALUES_AS_INPUT, self.draw.fetches_draw_values);
        flags.set(KeyFlags::ONE_SAMPLE, self.draw.pass.sample.is_some());
        flags.set(KeyFlags::LAYERED, targets.layered);
        flags.set(KeyFlags::EMULATE_DEPTH_CLAMP, on(Capability::DepthClamp) && lacks(Features::DEPTH_CLAMP));
        flags.set(
            KeyFlags::EMULATE_ALPHA_TO_ONE,
            on(Capability::SampleAlphaToOne) && self.multisampling() && lacks(Features::ALPHA_TO_ONE),
        );
        flags.set(KeyFlags::FLAT_SHADING, legacy.flat_shading);
        flags.set(KeyFlags::TWO_SIDED_COLOR, self.colors_two_sides() && polygons);
        flags.set(KeyFlags::UNCLAMPED_VERTEX_COLOR, !clamps(ClampTarget::Vertex));
        flags.set(
            KeyFlags::CLAMP_FRAGMENT_COLOR,
            compatibility && clamps(ClampTarget::Fragment) && !unsigned_normalized(),
        );
        flags.set(
            KeyFlags::POLYGON_STIPPLE,
            on(Capability::PolygonStipple) && polygons && self.polygon_mode_in_effect() == PolygonMode::Fill,
        );
        flags.set(
            KeyFlags::SMOOTH_POINTS,
            on(Capability::PointSmooth) && !on(Capability::PointSprite) && !self.multisampling(),
        );
        use Comparison::*;
        self.draw.state_key = VariantKey {
            flags,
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
    #[inline(never)]
    pub(super) fn refresh_variant(&mut self) -> Result<Dirty> {
        let ((reassembly, primitives), clips) = (self.primitive_emulation(), self.can_clip());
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
        let clip_distances = if clips { self.pipeline.enabled.clip_distances() } else { 0 };
        draw.key = match draw.compute {
            true => VariantKey { textures, images, ..Default::default() },
            false => {
                VariantKey { textures, images, clip_distances, merge: draw.state_key.merge.clone(), ..draw.state_key }
            }
        };
        draw.key.mask(variants.sensitivity());

        let variant = variants.find(&draw.key).map_err(|error| self.programs.blame(self.device.noted(error)))?;
        let mut dirty = if reassembles_differently { Dirty::RASTER } else { Dirty::empty() };
        // They have the last slots.
        let mut slots = 0..variant.code.storage_blocks.len();
        let mut bind_counter = |flag, buffer| {
            if draw.key.flags.contains(flag)
                && let Some(slot) = slots.next_back()
            {
                draw.hal.storage_blocks[slot] = mgl_hal::BufferRange { buffer, offset: 0, size: 4 };
                draw.changed |= Changed::STORAGE_BLOCKS;
            }
        };
        bind_counter(KeyFlags::COUNT_SAMPLES, self.queries.sample_counter);
        bind_counter(KeyFlags::COUNT_FRAGMENTS, self.queries.fragment_counter);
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
