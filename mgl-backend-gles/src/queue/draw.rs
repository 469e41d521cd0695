//! Draws and dispatches. One with nothing changed is [held](super::held), or goes straight to the host.

use mgl_hal::*;

use super::{GlesQueue, differs};
use crate::enums;
use crate::gl::Gl;

const BINDINGS: Changed =
    Changed::UNIFORM_BLOCKS.union(Changed::STORAGE_BLOCKS).union(Changed::TEXTURES).union(Changed::IMAGES);
const COMPUTE: Changed = BINDINGS.union(Changed::PROGRAM).union(Changed::CONSTANTS);
const FIXED: Changed = Changed::TARGETS
    .union(Changed::RASTER)
    .union(Changed::DEPTH_STENCIL)
    .union(Changed::BLEND)
    .union(Changed::VALUES)
    .union(Changed::VIEWPORTS)
    .union(Changed::SCISSORS);

/// Stale in the queue, this group also stands for the rest of a draw's [`Assembly`].
pub(super) const ASSEMBLY: Changed = Changed::INDEX_BUFFER;

/// The last draw's [`Assembly`], in the host's terms.
#[derive(Clone, Copy, Default)]
pub(super) struct HostAssembly {
    /// Its bytes.
    key: u32,
    pub(super) mode: u32,
    /// `NONE` without indices.
    pub(super) index_type: u32,
    pub(super) index_bytes: usize,
}

impl HostAssembly {
    #[inline(always)]
    fn is(&self, assembly: &Assembly) -> bool {
        self.key == bytemuck::pod_read_unaligned::<u32>(bytemuck::bytes_of(assembly))
    }

    #[inline(always)]
    pub(super) fn draw(&self, gl: &Gl, DrawRange { first, count, base_vertex }: DrawRange) {
        let Self { mode, index_type, index_bytes, .. } = *self;
        match (index_type, base_vertex) {
            (glow::NONE, _) => gl.DrawArrays(mode, first, count),
            (ty, 0) => gl.DrawElements(mode, count, ty, first as usize * index_bytes),
            (ty, vertex) => gl.DrawElementsBaseVertex(mode, count, ty, first as usize * index_bytes, vertex),
        }
    }
}

/// Whether a draw has no instances to speak of. The two numbers are neighbours, and so are compared as one word.
#[inline(always)]
fn is_single(draw: &Draw<'_>) -> bool {
    u64::from(draw.instances) | u64::from(draw.base_instance) << 32 == 1
}

impl GlesQueue {
    #[inline(always)]
    pub(super) fn draw_ranges(&mut self, update: &Update<'_>, draw: &Draw<'_>) -> Result<()> {
        if !((self.stale | update.changed).is_empty() && self.assembly.is(&draw.assembly) && self.tenure.holds()) {
            return self.draw_changed(update, draw);
        }
        match draw.ranges.get() {
            [range] if is_single(draw) && self.held.try_hold(range) => {}
            _ => self.draw_unheld(draw),
        }
        Ok(())
    }

    /// These two are apart, so that a draw which is held saves no registers.
    #[inline(never)]
    fn draw_changed(&mut self, update: &Update<'_>, draw: &Draw<'_>) -> Result<()> {
        self.enter()?.prepare(update, &draw.assembly)?;
        self.issue(draw);
        Ok(())
    }

    #[inline(never)]
    fn draw_unheld(&mut self, draw: &Draw<'_>) {
        self.held.issue(&self.gl, &self.assembly);
        self.issue(draw);
    }

    #[inline(always)]
    fn issue(&mut self, draw: &Draw<'_>) {
        match draw.ranges.get() {
            &[range] if is_single(draw) => self.assembly.draw(&self.gl, range),
            _ => self.draw_many(draw),
        }
    }

    fn draw_instances(&self, instances: u32, base: u32, DrawRange { first, count, base_vertex }: DrawRange) {
        let (gl, HostAssembly { mode, index_type, index_bytes, .. }) = (&self.gl, self.assembly);
        let offset = first as usize * index_bytes;
        match (index_type, base_vertex, base) {
            (glow::NONE, _, 0) => gl.DrawArraysInstanced(mode, first, count, instances),
            (glow::NONE, ..) => gl.DrawArraysInstancedBaseInstance(mode, first, count, instances, base),
            (ty, 0, 0) => gl.DrawElementsInstanced(mode, count, ty, offset, instances),
            (ty, vertex, 0) => gl.DrawElementsInstancedBaseVertex(mode, count, ty, offset, instances, vertex),
            (ty, vertex, _) => {
                gl.DrawElementsInstancedBaseVertexBaseInstance(mode, count, ty, offset, instances, vertex, base);
            }
        }
    }

    #[inline(never)]
    fn draw_many(&mut self, draw: &Draw<'_>) {
        if !is_single(draw) {
            draw.ranges.iter().for_each(|&range| self.draw_instances(draw.instances, draw.base_instance, range));
        } else if self.features.contains(Features::MULTI_DRAW) {
            self.held.issue_ranges(&self.gl, &self.assembly, &draw.ranges);
        } else {
            draw.ranges.iter().for_each(|&range| self.assembly.draw(&self.gl, range));
        }
    }

    pub(super) fn draw_from_buffer(&mut self, update: &Update<'_>, draw: &IndirectDraw) -> Result<()> {
        self.prepare(update, &draw.assembly)?;
        self.bind_buffer(glow::DRAW_INDIRECT_BUFFER, draw.arguments.buffer)?;
        let (gl, mode, offset) = (&self.gl, self.assembly.mode, draw.arguments.offset as usize);
        let offsets = (0..draw.draws as usize).map(|index| offset + index * draw.stride as usize);
        let at_once = draw.draws > 1 && self.features.contains(Features::MULTI_DRAW_INDIRECT);
        match (self.assembly.index_type, at_once) {
            (glow::NONE, true) => gl.MultiDrawArraysIndirect(mode, offset, draw.draws, draw.stride),
            (glow::NONE, false) => offsets.for_each(|offset| gl.DrawArraysIndirect(mode, offset)),
            (ty, true) => gl.MultiDrawElementsIndirect(mode, ty, offset, draw.draws, draw.stride),
            (ty, false) => offsets.for_each(|offset| gl.DrawElementsIndirect(mode, ty, offset)),
        }
        Ok(())
    }

    pub(super) fn compute(&mut self, update: &Update<'_>, dispatch: &Dispatch) -> Result<()> {
        self.stale |= update.changed;
        self.framebuffers.discarded.clear();
        self.set_program_state(update)?;
        self.stale -= COMPUTE;
        let samples = self.program.1.slots[BindingKind::Texture as usize] > 0;
        if samples && self.quirks.contains(Quirks::DISPATCH_OVERTAKES_DRAWS) {
            self.order_stores(Barriers::SHADER);
        }
        if dispatch.indirect.buffer.is_some() {
            self.bind_buffer(glow::DISPATCH_INDIRECT_BUFFER, dispatch.indirect.buffer)?;
            self.gl.DispatchComputeIndirect(dispatch.indirect.offset as usize);
        } else {
            self.gl.DispatchCompute(dispatch.groups[0], dispatch.groups[1], dispatch.groups[2]);
        }
        Ok(())
    }

    pub(super) fn order_stores(&self, barriers: Barriers) {
        use glow::*;
        const TABLE: [(Barriers, u32); 4] = [
            (
                Barriers::GEOMETRY,
                VERTEX_ATTRIB_ARRAY_BARRIER_BIT
                    | ELEMENT_ARRAY_BARRIER_BIT
                    | COMMAND_BARRIER_BIT
                    | TRANSFORM_FEEDBACK_BARRIER_BIT,
            ),
            (
                Barriers::SHADER,
                UNIFORM_BARRIER_BIT
                    | TEXTURE_FETCH_BARRIER_BIT
                    | SHADER_IMAGE_ACCESS_BARRIER_BIT
                    | SHADER_STORAGE_BARRIER_BIT,
            ),
            (Barriers::TARGETS, FRAMEBUFFER_BARRIER_BIT),
            // Transfers go through framebuffers and persistent maps too.
            (Barriers::TRANSFER, ALL_BARRIER_BITS),
        ];
        let mask = TABLE.iter().filter(|row| barriers.contains(row.0)).fold(0, |mask, row| mask | row.1);
        if mask != 0 && self.features.contains(Features::COMPUTE) {
            self.gl.MemoryBarrier(mask);
        }
    }

    /// Desktop drivers let the host read what shaders have stored with no barrier, and programs rely on it. The read
    /// waits in any case, so one costs nothing here.
    pub(super) fn before_host_read(&mut self) {
        if std::mem::replace(&mut self.has_stored, self.program.1.stores) {
            self.order_stores(Barriers::TRANSFER);
        }
    }

    /// Sets the groups that are changed or stale. If that fails, they stay stale.
    #[inline(always)]
    fn prepare(&mut self, update: &Update<'_>, assembly: &Assembly) -> Result<()> {
        let state = update.state;
        self.stale |= update.changed;
        if self.stale.intersects(COMPUTE | Changed::TARGETS) {
            // Making a texture disturbs the framebuffer and a unit, so every texture is made before those are set.
            if self.stale.contains(Changed::TARGETS) {
                self.bind_targets(&state.targets)?;
            }
            self.set_program_state(update)?;
        }
        if self.stale.intersects(Changed::VERTEX_LAYOUT | Changed::VERTEX_BUFFERS) {
            self.set_vertices(state)?;
        }
        if self.stale.intersects(FIXED) {
            self.set_fixed_state(state)?;
        }
        if self.stale.contains(ASSEMBLY) || !self.assembly.is(assembly) {
            self.set_assembly(state.index_buffer, *assembly)?;
        }
        self.stale = Changed::empty();
        Ok(())
    }

    #[inline(never)]
    fn set_assembly(&mut self, index_buffer: Option<Buffer>, assembly: Assembly) -> Result<()> {
        self.stale |= ASSEMBLY;
        if assembly.index_type != IndexType::None {
            self.set_indices(index_buffer, assembly.restart)?;
        }
        if assembly.captured != self.capture.is_running() {
            self.switch_capture(assembly);
        }
        self.assembly = HostAssembly {
            key: bytemuck::cast(assembly),
            mode: enums::topology(assembly.topology),
            index_type: enums::index_type(assembly.index_type),
            index_bytes: assembly.index_type.bytes() as usize,
        };
        Ok(())
    }

    #[inline(never)]
    fn set_fixed_state(&mut self, state: &State) -> Result<()> {
        if self.stale.contains(Changed::TARGETS) {
            self.bind_targets(&state.targets)?;
            self.begin_pass();
        }
        let (gl, features, stale) = (&self.gl, self.features, self.stale);
        if stale.intersects(Changed::RASTER | Changed::TARGETS) {
            self.fixed.set_raster(gl, features, &state.raster, state.targets.samples);
        }
        if stale.intersects(Changed::DEPTH_STENCIL | Changed::VALUES) {
            self.fixed.set_depth_stencil(gl, &state.depth_stencil, state.values.stencil_reference);
        }
        if stale.contains(Changed::VALUES) {
            self.fixed.set_values(gl, features, &state.values);
        }
        let count = state.viewport_count as usize;
        if stale.contains(Changed::VIEWPORTS) {
            self.fixed.set_viewports(gl, features, &state.viewports[..count]);
        }
        if stale.intersects(Changed::SCISSORS | Changed::TARGETS) {
            let scissors = &state.scissors[..count];
            let cuts = !scissors.iter().all(|rect| self.framebuffers.lies_in(rect));
            self.fixed.set_scissors(gl, if cuts { scissors } else { &[] });
        }
        if stale.intersects(Changed::BLEND | Changed::TARGETS) {
            let written = self.fixed.set_blend(gl, features, &state.blend, self.framebuffers.colors());
            self.set_draw_buffers(written);
        }
        Ok(())
    }

    /// Sets the groups that draws share with dispatches.
    #[inline(always)]
    fn set_program_state(&mut self, update: &Update<'_>) -> Result<()> {
        let state = update.state;
        if self.stale.contains(Changed::PROGRAM) && self.program.0 != state.program {
            self.use_program(state.program)?;
        }
        if self.stale.contains(Changed::CONSTANTS) {
            self.set_constants(&update.constants)?;
        }
        if self.stale.intersects(BINDINGS) {
            self.set_bindings(state)?;
        }
        Ok(())
    }

    #[inline(never)]
    fn use_program(&mut self, program: Option<Program>) -> Result<()> {
        self.pause_capture();
        let handle = program.ok_or_else(|| Error::refused("a draw or dispatch has no program"))?;
        let entry = self.programs.get(&self.shared.programs, handle)?;
        if entry.local.name == 0 {
            entry.local = entry.shared.claim(&self.gl, &self.owner)?;
        } else {
            self.gl.UseProgram(entry.local.name);
        }
        // A slot that the last program did not use may have changed unseen.
        if differs(&mut self.program.1.slots, entry.local.slots) {
            self.stale |= BINDINGS;
        }
        self.has_stored |= entry.local.stores;
        self.held.allow(entry.local.merges_draws);
        self.program = (program, entry.local);
        Ok(())
    }
}
