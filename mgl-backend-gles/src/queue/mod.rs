//! A queue: one host context, and a shadow of its state by which redundant calls are dropped.
//!
//! The shadows of bindings hold the seam's handles, never host names. A handle is never reused, so a shadow cannot
//! come true again by accident after any context has deleted the object. A command that disturbs the state of draws,
//! as a clear or an upload does, does not restore it: it marks the group `stale`, and the next draw sets it.

mod bindings;
mod buffers;
mod commands;
mod constants;
mod copies;
mod draw;
mod feedback;
mod fixed;
mod framebuffers;
mod narrow;
mod present;
mod queries;
mod readback;
mod samplers;
mod textures;
mod uploads;
mod vertices;
mod views;

use std::sync::Arc;
use std::sync::atomic::Ordering;

use mgl_hal as hal;
use mgl_hal::{Changed, Counters, Features, Quirks, Result, TableCache};

use crate::device::Shared;
use crate::egl::Context;
use crate::gl::{Gl, Kind};
use crate::objects::{Buffer, Sampler, Texture, View};
use crate::probe::parts;
use crate::program::{Interface, Program};

/// How many objects a queue that never flushes may make before it looks for dead ones.
const TIDY_INTERVAL: u32 = 256;

pub(crate) struct GlesQueue {
    context_id: u64,
    /// The groups that the next draw must set, whether or not core has changed them.
    stale: Changed,
    features: Features,
    quirks: Quirks,
    gl: Gl,
    /// The program in use.
    program: (Option<hal::Program>, Interface),
    /// Whether shaders may have stored anything since the host last read.
    has_stored: bool,
    fixed: fixed::Shadow,
    vertices: vertices::Shadow,
    bindings: bindings::Shadow,
    framebuffers: framebuffers::Framebuffers,
    constants: constants::Ring,
    capture: feedback::Capture,
    queries: queries::Queries,
    unpacking: uploads::Unpacking,
    buffers: TableCache<hal::Buffer, Buffer>,
    textures: TableCache<hal::Texture, Texture>,
    views: TableCache<hal::View, View, views::Served>,
    samplers: TableCache<hal::Sampler, Sampler>,
    programs: TableCache<hal::Program, Program, Interface>,
    /// The buffer through which writes go where a busy one would stall; 0 until then.
    staging: u32,
    /// 0 until the context is first made current.
    vertex_array: u32,
    allocations: u32,
    counters: Counters,
    /// Lives as long as this queue's claims on programs.
    owner: Arc<()>,
    context: Arc<Context>,
    shared: Arc<Shared>,
}

/// Updates a shadow, and tells whether the host must hear of it.
#[inline]
fn differs<T: PartialEq>(shadow: &mut T, value: T) -> bool {
    let differs = *shadow != value;
    if differs {
        *shadow = value;
    }
    differs
}

/// The numbers of the bits that are set.
#[inline]
fn bits(mut mask: u32) -> impl Iterator<Item = usize> {
    std::iter::from_fn(move || {
        let bit = (mask != 0).then_some(mask.trailing_zeros() as usize)?;
        mask &= mask - 1;
        Some(bit)
    })
}

impl GlesQueue {
    pub(crate) fn new(shared: Arc<Shared>) -> Result<Self> {
        let context = shared.new_context()?;
        Ok(Self {
            // A context that is current here already is not set up yet, so the first command must find it absent.
            context_id: u64::MAX,
            stale: Changed::all(),
            features: shared.capabilities.features,
            quirks: shared.capabilities.quirks,
            gl: shared.host.gl,
            program: Default::default(),
            has_stored: false,
            fixed: fixed::Shadow::new(shared.host.parts.has(parts::MULTISAMPLE_CONTROL)),
            vertices: vertices::Shadow::new(shared.capabilities.api_version >= [3, 1]),
            bindings: Default::default(),
            framebuffers: Default::default(),
            constants: constants::Ring::new(shared.capabilities.limits.uniform_block_alignment),
            capture: Default::default(),
            queries: Default::default(),
            unpacking: Default::default(),
            buffers: Default::default(),
            textures: Default::default(),
            views: Default::default(),
            samplers: Default::default(),
            programs: Default::default(),
            staging: 0,
            vertex_array: 0,
            allocations: 0,
            counters: Counters::default(),
            owner: Arc::new(()),
            context,
            shared,
        })
    }

    /// Makes the queue's context current. Every command begins with this.
    #[inline]
    fn enter(&mut self) -> Result<&mut Self> {
        if !Context::is_current(self.context_id) {
            self.take_thread()?;
        }
        Ok(self)
    }

    #[cold]
    fn take_thread(&mut self) -> Result<()> {
        self.shared.check_lost()?;
        self.context.make_current()?;
        self.context_id = self.context.id();
        if self.vertex_array == 0 {
            if self.shared.host.parts.has(parts::DEBUG) && log::log_enabled!(log::Level::Error) {
                self.gl.log_errors();
            }
            self.vertex_array = self.gl.create(Kind::VertexArray);
            self.gl.BindVertexArray(self.vertex_array);
            self.gl.Enable(glow::SCISSOR_TEST);
            self.gl.Disable(glow::DITHER);
            self.gl.PixelStorei(glow::PACK_ALIGNMENT, 1);
            self.gl.PixelStorei(glow::UNPACK_ALIGNMENT, 1);
        }
        Ok(())
    }

    /// Makes room for new storage.
    fn before_allocation(&mut self) {
        self.allocations += 1;
        if self.allocations >= TIDY_INTERVAL { self.tidy() } else { self.shared.collect_garbage() }
    }

    /// Lets go of destroyed objects.
    fn tidy(&mut self) {
        self.allocations = 0;
        self.drop_dead_framebuffers();
        self.shared.collect_garbage();
        self.buffers.sweep(&self.shared.buffers);
        self.textures.sweep(&self.shared.textures);
        self.views.sweep(&self.shared.views);
        self.samplers.sweep(&self.shared.samplers);
        for program in self.programs.sweep(&self.shared.programs) {
            program.shared.delete_claimed(&self.gl, &self.owner);
        }
    }

    fn submit(&mut self) -> Result<()> {
        self.gl.Flush();
        self.submitted()
    }

    /// Ends a batch, and reports what has gone wrong in it.
    fn submitted(&mut self) -> Result<()> {
        self.counters.submissions += 1;
        self.framebuffers.in_pass = false;
        self.tidy();
        if self.shared.learns_of_resets() && self.gl.GetGraphicsResetStatus() != glow::NO_ERROR {
            self.shared.lost.store(true, Ordering::Relaxed);
            self.context_id = u64::MAX;
        }
        self.shared.check_lost()?;
        self.gl.settle()
    }

    /// Waits until the device has done everything.
    fn finish(&mut self) -> Result<()> {
        self.counters.waits += 1;
        self.gl.Finish();
        self.submitted()
    }
}

impl Drop for GlesQueue {
    fn drop(&mut self) {
        // Some objects belong to the whole share group, and would outlive the context.
        if self.vertex_array != 0 && self.enter().is_ok() {
            self.end_capture();
            self.drop_queries();
            self.drop_framebuffers();
            self.constants.delete(&self.gl);
            self.gl.UseProgram(0);
            self.gl.delete(Kind::Buffer, self.staging);
            self.gl.delete(Kind::VertexArray, self.vertex_array);
            self.tidy();
        }
        self.context.release();
    }
}
