//! Bringing the seam's state up to date with GL's, one dirty group at a time.

use mgl_hal::Changed;
use mgl_state::gl_error;

use super::Pass;
use crate::commands::replace;
use crate::context::Dirty;
use crate::{Context, Primitive, Result};

/// The groups that every slot of a program is filled from.
const SLOTS: Dirty = Dirty::UNIFORM_BLOCKS.union(Dirty::STORAGE_BLOCKS).union(Dirty::TEXTURES).union(Dirty::IMAGES);
const FIXED_FUNCTION: Dirty =
    Dirty::RASTER.union(Dirty::DEPTH_STENCIL).union(Dirty::BLEND).union(Dirty::VIEWPORTS).union(Dirty::SCISSORS);
/// The groups that the constants are made from.
const CONSTANTS: Dirty =
    Dirty::PROGRAM.union(Dirty::UNIFORMS).union(Dirty::HIDDEN).union(SLOTS.difference(Dirty::UNIFORM_BLOCKS));
/// What changes between most draws: textures, vertex arrays and uniform buffers.
pub(super) const BINDINGS: Dirty = Dirty::UNITS.union(Dirty::VERTEX_ARRAY).union(Dirty::BLOCK_BINDINGS);
/// The groups that the variant, its slots and its constants depend on.
const PROGRAM_INPUTS: Dirty = CONSTANTS.union(SLOTS).union(Dirty::KEY).union(Dirty::UNITS).union(Dirty::BLOCK_BINDINGS);
const VERTEX_INPUT: Dirty = Dirty::VERTEX_ARRAY.union(Dirty::CURRENT_ATTRIBS);

impl Context {
    /// Takes up the dirty [`BINDINGS`], if they are simple. What this leaves half done stays dirty.
    #[inline(always)]
    pub(super) fn follow_bindings(&mut self) -> bool {
        let dirty = self.dirty;
        if dirty.contains(Dirty::BLOCK_BINDINGS) && !self.follow_block_bindings() {
            self.dirty |= Dirty::UNIFORM_BLOCKS;
        } else if dirty.contains(Dirty::UNITS) && !self.follow_units() {
            self.dirty |= Dirty::TEXTURES;
        } else if !dirty.contains(Dirty::VERTEX_ARRAY) || self.follow_vertex_array() {
            self.dirty = Dirty::empty();
            return true;
        }
        false
    }

    /// Checks that a draw of this primitive is valid, and prepares it. False if it can have no effect.
    #[inline]
    pub(crate) fn prepare_draw(&mut self, mode: Primitive) -> Result<bool> {
        if self.draw.stream.has_retired() {
            self.recycle_stream();
        }
        self.prepare_pass(mode)
    }

    /// As [`prepare_draw`](Self::prepare_draw), for another pass of a draw that has begun.
    pub(crate) fn begin_pass(&mut self, mode: Primitive, pass: Pass) -> Result<bool> {
        self.set_pass(pass);
        self.prepare_pass(mode)
    }

    pub(crate) fn set_pass(&mut self, pass: Pass) {
        if std::mem::replace(&mut self.draw.pass, pass) != pass {
            self.dirty |= Dirty::KEY | Dirty::HIDDEN | FIXED_FUNCTION;
        }
    }

    /// This only tests bits. Each group's work is a function of its own, so a draw pays for nothing that is clean.
    #[inline(never)]
    fn prepare_pass(&mut self, mode: Primitive) -> Result<bool> {
        self.choose_pipeline(false);
        // Usually nothing has changed that could make a primitive with a direct route invalid.
        let known_valid = !self.dirty.intersects(Dirty::PROGRAM | Dirty::TARGETS | Dirty::ROUTE)
            && self.draw.is_direct(mode, None)
            && self.has_vertex_array();
        if !known_valid && !self.prepare_frame(mode)? {
            return Ok(false);
        }
        let dirty = std::mem::replace(&mut self.dirty, Dirty::empty());
        // Resolving the targets may have asked to be done again for the next draw.
        self.dirty = dirty & Dirty::TARGETS;
        self.refresh_for_draw(dirty).map(|()| true).inspect_err(|_| self.dirty = Dirty::all())
    }

    #[inline(always)]
    fn choose_pipeline(&mut self, compute: bool) {
        if self.seen_epoch != self.share.epoch() {
            self.follow_share_group();
        }
        if self.dirty.contains(Dirty::USED_PROGRAM) {
            self.dirty = (self.dirty - Dirty::USED_PROGRAM) | Dirty::PROGRAM;
            self.draw.mirror = Default::default();
        }
        if self.draw.compute != compute {
            self.draw.compute = compute;
            self.dirty |= Dirty::PROGRAM | Dirty::ROUTE;
        }
    }

    /// Settles the stages, the targets and what is rasterised: all that decides whether a draw is valid.
    #[inline(never)]
    fn prepare_frame(&mut self, mode: Primitive) -> Result<bool> {
        if self.dirty.contains(Dirty::PROGRAM) {
            self.draw.stages = self.active_stages(false)?;
        }
        self.settle_targets()?;
        let rasterised = self.validate_primitive(mode)?;
        let is_adjacent_strip = mode == Primitive::TriangleStripAdjacency;
        if replace(&mut self.draw.rasterised, rasterised) | replace(&mut self.draw.is_adjacent_strip, is_adjacent_strip)
        {
            self.dirty |= Dirty::KEY | Dirty::RASTER | Dirty::ROUTE;
        }
        if self.draw.stages.is_none() {
            self.debug_warning("a draw does nothing, because no program with a vertex stage is in use".into());
        }
        let proceeds = self.draw.stages.is_some() && !self.draw.targets.empty;
        if !proceeds {
            self.draw.direct = [0; 4];
            self.dirty |= Dirty::ROUTE;
        }
        Ok(proceeds)
    }

    /// Gives the error that a draw of this primitive would, without preparing it.
    pub(crate) fn validate_draw(&mut self, mode: Primitive) -> Result<()> {
        self.choose_pipeline(false);
        self.prepare_frame(mode)?;
        self.check_dual_source_blending()
    }

    /// Brings `draw.targets` up to date.
    #[inline]
    pub(crate) fn settle_targets(&mut self) -> Result<()> {
        if self.dirty.contains(Dirty::TARGETS) { self.refresh_targets() } else { Ok(()) }
    }

    #[inline(never)]
    fn refresh_targets(&mut self) -> Result<()> {
        self.dirty -= Dirty::TARGETS;
        let targets = self.resolve_draw_targets().inspect_err(|_| self.dirty |= Dirty::TARGETS)?;
        if !targets.empty && self.draw.hal.targets != targets.hal {
            self.draw.hal.targets = targets.hal;
            self.draw.changed |= Changed::TARGETS;
        }
        if targets.empty {
            // The routes lead to the old targets, which may be gone.
            self.dirty |= Dirty::ROUTE;
        }
        self.draw.targets = targets;
        self.dirty |= FIXED_FUNCTION | Dirty::KEY | Dirty::HIDDEN;
        Ok(())
    }

    #[inline]
    fn refresh_for_draw(&mut self, mut dirty: Dirty) -> Result<()> {
        if dirty.intersects(Dirty::VERTEX_ARRAY) && self.refresh_attribute_key() {
            dirty |= Dirty::KEY;
        }
        if dirty.contains(Dirty::RASTER) && self.faces_choose_variant() {
            dirty |= Dirty::KEY;
        }
        if dirty.contains(Dirty::BLEND) {
            dirty |= self.refresh_blending()?;
        }
        if dirty.contains(Dirty::KEY) {
            self.refresh_state_key();
        }
        if dirty.intersects(PROGRAM_INPUTS) {
            let targets_were_stale = self.dirty.contains(Dirty::TARGETS);
            dirty = self.refresh_program(dirty)?;
            if self.dirty.contains(Dirty::TARGETS) && !targets_were_stale {
                // Sampling a texture has moved its storage, and it is attached too.
                self.refresh_targets()?;
            }
        }
        if dirty.intersects(VERTEX_INPUT) {
            self.refresh_vertex_input(dirty)?;
        }
        if dirty.intersects(FIXED_FUNCTION) {
            self.refresh_fixed_function(dirty);
        }
        if dirty.intersects(Dirty::ROUTE | Dirty::RESTART | Dirty::PROGRAM | Dirty::KEY)
            || dirty.contains(Dirty::VERTEX_ARRAY) && self.vertex_array_reroutes()
        {
            self.refresh_routes(dirty);
        }
        Ok(())
    }

    /// Brings the variant, its slots and its constants up to date. Returns the groups that are dirty by now.
    #[inline(always)]
    fn refresh_program(&mut self, mut dirty: Dirty) -> Result<Dirty> {
        if dirty.contains(Dirty::PROGRAM) {
            dirty |= SLOTS;
        }
        if dirty & (Dirty::UNITS | Dirty::TEXTURES) == Dirty::UNITS && !self.follow_units() {
            dirty |= Dirty::TEXTURES;
        }
        if dirty & (Dirty::BLOCK_BINDINGS | Dirty::UNIFORM_BLOCKS) == Dirty::BLOCK_BINDINGS
            && !self.follow_block_bindings()
        {
            dirty |= Dirty::UNIFORM_BLOCKS;
        }
        let mut keys_changed = false;
        if dirty.intersects(SLOTS) {
            keys_changed = self.refresh_slots(dirty)?;
        }
        if keys_changed || dirty.intersects(Dirty::PROGRAM | Dirty::KEY) {
            dirty |= self.refresh_variant()?;
        }
        if dirty.intersects(CONSTANTS) {
            self.refresh_constants(dirty);
        }
        Ok(dirty)
    }

    /// Checks that a dispatch is valid, and prepares it.
    pub(crate) fn prepare_dispatch(&mut self) -> Result<()> {
        self.recycle_stream();
        self.clamp_blended_targets()?;
        self.choose_pipeline(true);
        if self.dirty.contains(Dirty::PROGRAM) {
            self.draw.stages = self.active_stages(true)?;
        }
        if self.draw.stages.is_none() {
            return Err(gl_error!(InvalidOperation, "no program with a compute stage is in use"));
        }
        self.draw.direct = [0; 4];
        let own = SLOTS | Dirty::UNITS | Dirty::BLOCK_BINDINGS | Dirty::PROGRAM | Dirty::UNIFORMS;
        let dirty = self.dirty & own;
        self.dirty -= own;
        // What the program makes dirty for draws stays so for the next one.
        let result = self.refresh_program(dirty).map(|after| after - own);
        self.dirty |= *result.as_ref().unwrap_or(&Dirty::all());
        result.map(drop)
    }
}
