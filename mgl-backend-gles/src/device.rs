//! The device: a share group of host contexts, and the tables of its objects.

use std::sync::Arc;
use std::sync::atomic::{AtomicBool, AtomicU64, Ordering};

use mgl_hal as hal;
use mgl_hal::{Capabilities, Error, ErrorKind, Features, Quirks, Result, Table};
use parking_lot::Mutex;

use crate::egl::{self, Context};
use crate::gl::{Gl, Kind};
use crate::objects::{Buffer, Sampler, Texture, View, Viewed};
use crate::probe::{Host, parts};
use crate::program::Program;
use crate::queue::GlesQueue;

const MOST_SPARE_FENCES: usize = 16;

pub(crate) struct GlesDevice(Arc<Shared>);

/// What a device and its queues share.
pub(crate) struct Shared {
    pub(crate) capabilities: Capabilities,
    pub(crate) buffers: Table<hal::Buffer, Buffer>,
    pub(crate) textures: Table<hal::Texture, Texture>,
    pub(crate) views: Table<hal::View, View>,
    pub(crate) samplers: Table<hal::Sampler, Sampler>,
    pub(crate) programs: Table<hal::Program, Program>,
    pub(crate) fences: Table<hal::Fence, egl::Fence>,
    pub(crate) surfaces: Table<hal::Surface, egl::Window>,
    /// Of all its queues.
    pub(crate) submissions: AtomicU64,
    pub(crate) lost: AtomicBool,
    /// Host objects that wait for a thread with a context to delete them.
    garbage: Mutex<Vec<(Kind, u32)>>,
    /// Destroyed fences, whose memory the next ones take.
    spare_fences: Mutex<Vec<Arc<egl::Fence>>>,
    /// Helpers: contexts for threads that have none.
    idle: Mutex<Vec<Arc<Context>>>,
    /// The first context, which keeps the share group alive.
    anchor: Arc<Context>,
    pub(crate) host: Arc<Host>,
}

impl GlesDevice {
    pub(crate) fn open(host: Arc<Host>, capabilities: &Capabilities) -> Result<Self> {
        if host.adapter.name.as_str().starts_with("llvmpipe") {
            hal::keep_freed_heap();
        }
        let anchor = Arc::new(host.new_group()?);
        let features = capabilities.features & host.adapter.capabilities.features;
        Ok(Self(Arc::new(Shared {
            capabilities: Capabilities { features, ..*capabilities },
            buffers: Table::default(),
            textures: Table::default(),
            views: Table::default(),
            samplers: Table::default(),
            programs: Table::default(),
            fences: Table::default(),
            surfaces: Table::default(),
            submissions: AtomicU64::new(0),
            lost: AtomicBool::new(false),
            garbage: Mutex::default(),
            spare_fences: Mutex::new(Vec::with_capacity(MOST_SPARE_FENCES)),
            idle: Mutex::new(vec![anchor.clone()]),
            anchor,
            host,
        })))
    }
}

impl Shared {
    /// A helper that no other thread is using.
    fn take_context(&self) -> Result<Arc<Context>> {
        let idle = self.idle.lock().pop();
        idle.map_or_else(|| self.new_context().map(Arc::new), Ok)
    }

    /// A context for a queue. It is never a helper, which has a part in every program that it has linked.
    pub(crate) fn new_context(&self) -> Result<Context> {
        self.anchor.sibling()
    }

    /// Runs `work`, which changes no context state, with some context of the group current.
    fn with_context<T>(&self, work: impl FnOnce(&Gl) -> Result<T>) -> Result<T> {
        self.check_lost()?;
        let needs_helper = self.capabilities.quirks.contains(Quirks::UNSHAREABLE_PROGRAMS);
        if egl::current_group() == self.anchor.group() && !needs_helper {
            return work(&self.host.gl);
        }
        let helper = self.take_context()?;
        let result = helper.visit(|| work(&self.host.gl));
        self.idle.lock().push(helper);
        result
    }

    pub(crate) fn check_lost(&self) -> Result<()> {
        if self.lost.load(Ordering::Relaxed) {
            Err(Error::new(ErrorKind::DeviceLost, "the GPU was reset"))
        } else {
            Ok(())
        }
    }

    /// Whether the current context can tell of resets.
    pub(crate) fn learns_of_resets(&self) -> bool {
        self.anchor.notified && self.host.parts.has(parts::RESET_STATUS)
    }

    fn discard(&self, kind: Kind, names: impl IntoIterator<Item = u32>) {
        self.garbage.lock().extend(names.into_iter().filter(|&name| name != 0).map(|name| (kind, name)));
    }

    /// Deletes what was destroyed. A context is current. The host keeps each object until its commands are done.
    pub(crate) fn collect_garbage(&self) {
        let garbage = std::mem::take(&mut *self.garbage.lock());
        garbage.into_iter().for_each(|(kind, name)| self.host.gl.delete(kind, name));
    }

    pub(crate) fn add_fence(&self, fence: egl::Fence) -> hal::Fence {
        let Some(mut spare) = self.spare_fences.lock().pop() else { return self.fences.insert(fence) };
        // A thread may still be waiting for the old one.
        let Some(room) = Arc::get_mut(&mut spare) else { return self.fences.insert(fence) };
        *room = fence;
        self.fences.insert(spare)
    }

    pub(crate) fn create_texture(&self, desc: &hal::TextureDesc) -> hal::Texture {
        let is_renderbuffer = desc.samples > 1 && !self.capabilities.has(Features::MULTISAMPLE_VIEWS);
        self.textures.insert(Texture {
            desc: *desc,
            kind: if is_renderbuffer { Kind::Renderbuffer } else { Kind::Texture },
            name: Default::default(),
            parameters: AtomicU64::new(0),
            is_dirty: self.capabilities.quirks.contains(Quirks::DIRTY_STORAGE).into(),
        })
    }

    pub(crate) fn destroy_texture(&self, texture: hal::Texture) {
        if let Some(texture) = self.textures.remove(texture) {
            self.discard(texture.kind, [texture.name.get()]);
        }
    }
}

impl hal::Device for GlesDevice {
    fn create_queue(&self) -> Result<Box<dyn hal::Queue>> {
        self.0.check_lost()?;
        Ok(Box::new(GlesQueue::new(self.0.clone())?))
    }

    fn create_buffer(&self, desc: &hal::BufferDesc) -> Result<hal::Buffer> {
        if desc.size > self.0.capabilities.limits.buffer_size {
            return Err(Error::new(ErrorKind::OutOfMemory, format!("a buffer of {} bytes is too large", desc.size)));
        }
        let (name, memory, map, is_mapped) = Default::default();
        let buffer = Buffer { desc: *desc, name, memory, map, is_mapped };
        Ok(self.0.buffers.insert(buffer))
    }

    fn destroy_buffer(&self, buffer: hal::Buffer) {
        self.0.discard(Kind::Buffer, self.0.buffers.remove(buffer).map(|buffer| buffer.name.get()));
    }

    fn create_texture(&self, desc: &hal::TextureDesc) -> Result<hal::Texture> {
        Ok(self.0.create_texture(desc))
    }

    fn destroy_texture(&self, texture: hal::Texture) {
        self.0.destroy_texture(texture);
    }

    fn create_view(&self, desc: &hal::ViewDesc) -> Result<hal::View> {
        let of = Viewed::Texture(self.0.textures.live(desc.texture)?, *desc);
        Ok(self.0.views.insert(View { of, name: Default::default() }))
    }

    fn create_buffer_view(&self, range: &hal::BufferRange, format: hal::Format) -> Result<hal::View> {
        Ok(self.0.views.insert(View { of: Viewed::Buffer(*range, format), name: Default::default() }))
    }

    fn destroy_view(&self, view: hal::View) {
        self.0.discard(Kind::Texture, self.0.views.remove(view).map(|view| view.name.get()));
    }

    fn create_sampler(&self, desc: &hal::SamplerDesc) -> Result<hal::Sampler> {
        Ok(self.0.samplers.insert(Sampler { desc: *desc, names: Default::default() }))
    }

    fn destroy_sampler(&self, sampler: hal::Sampler) {
        if let Some(sampler) = self.0.samplers.remove(sampler) {
            self.0.discard(Kind::Sampler, sampler.names.iter().map(|name| name.get()));
        }
    }

    fn create_program(&self, desc: &hal::ProgramDesc<'_>) -> Result<hal::Program> {
        let program = self.0.with_context(|gl| Program::new(gl, &self.0.capabilities, desc))?;
        Ok(self.0.programs.insert(program))
    }

    fn export_program(&self, program: hal::Program) -> Result<Vec<u8>> {
        let program = self.0.programs.live(program)?;
        if program.exported.swap(true, Ordering::Relaxed) {
            return Ok(Vec::new());
        }
        self.0.with_context(|gl| Ok(program.binary(gl)))
    }

    fn destroy_program(&self, program: hal::Program) {
        if let Some(program) = self.0.programs.remove(program) {
            self.0.discard(Kind::Program, program.take_unclaimed());
        }
    }

    fn wait_fence(&self, fence: hal::Fence, timeout: u64) -> Result<bool> {
        self.0.check_lost()?;
        self.0.fences.live(fence)?.wait(timeout)
    }

    fn destroy_fence(&self, fence: hal::Fence) {
        let (fence, mut spare) = (self.0.fences.remove(fence), self.0.spare_fences.lock());
        if spare.len() < MOST_SPARE_FENCES {
            spare.extend(fence);
        }
    }

    unsafe fn create_surface(&self, desc: &hal::SurfaceDesc) -> Result<hal::Surface> {
        // SAFETY: the caller vouches for the window.
        Ok(self.0.surfaces.insert(unsafe { egl::Window::new(&self.0.host.display, desc.window) }?))
    }

    fn surface_size(&self, surface: hal::Surface) -> Result<[u32; 2]> {
        self.0.surfaces.live(surface)?.size()
    }

    fn destroy_surface(&self, surface: hal::Surface) {
        self.0.surfaces.remove(surface);
    }
}
