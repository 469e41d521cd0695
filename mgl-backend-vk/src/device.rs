//! The objects that all queues share.
//!
//! Destroying one only takes it out of its table. Each queue that used it still holds it, and lets go once the batch
//! in which it noticed has finished.

use std::sync::Arc;

use mgl_hal::{self as hal, NativeDisplay, Result, Table};
use parking_lot::Mutex;

use crate::buffer::Buffer;
use crate::error::required;
use crate::exit;
use crate::gpu::Gpu;
use crate::layout::Layouts;
use crate::program::Program;
use crate::queue::Queue;
use crate::render_pass::RenderPasses;
use crate::sampler::{self, Sampler};
use crate::surface::Surface;
use crate::texture::{Texture, View};
use crate::timeline::{self, Timeline};
use crate::zeroing::Zeroing;

pub struct Shared {
    pub gpu: Arc<Gpu>,
    pub display: NativeDisplay,
    pub timeline: Timeline,
    pub surfaces: Table<hal::Surface, Mutex<Surface>>,
    pub views: Table<hal::View, View>,
    pub buffers: Table<hal::Buffer, Buffer>,
    pub textures: Table<hal::Texture, Texture>,
    pub samplers: Table<hal::Sampler, Sampler>,
    pub programs: Table<hal::Program, Program>,
    pub layouts: Mutex<Layouts>,
    pub render_passes: Mutex<RenderPasses>,
    pub zeroing: Mutex<Zeroing>,
}

#[derive(Clone)]
pub struct Device(pub Arc<Shared>);

impl Device {
    pub fn new(gpu: Gpu, display: NativeDisplay) -> Self {
        let gpu = Arc::new(gpu);
        let shared = Arc::new(Shared {
            display,
            timeline: Timeline::new(gpu.clone()),
            gpu,
            surfaces: Table::default(),
            views: Table::default(),
            buffers: Table::default(),
            textures: Table::default(),
            samplers: Table::default(),
            programs: Table::default(),
            layouts: Mutex::default(),
            render_passes: Mutex::default(),
            zeroing: Mutex::default(),
        });
        exit::watch(&shared);
        Self(shared)
    }
}

impl hal::Device for Device {
    fn create_queue(&self) -> Result<Box<dyn hal::Queue>> {
        Ok(Box::new(Queue::new(self.0.clone())))
    }

    fn create_buffer(&self, desc: &hal::BufferDesc) -> Result<hal::Buffer> {
        Ok(self.0.buffers.insert(Buffer::new(&self.0.gpu, desc)?))
    }

    fn destroy_buffer(&self, buffer: hal::Buffer) {
        self.0.buffers.remove(buffer);
    }

    fn create_texture(&self, desc: &hal::TextureDesc) -> Result<hal::Texture> {
        Ok(self.0.textures.insert(Texture::new(&self.0.gpu, desc)?))
    }

    fn destroy_texture(&self, texture: hal::Texture) {
        self.0.textures.remove(texture);
    }

    fn create_view(&self, desc: &hal::ViewDesc) -> Result<hal::View> {
        let texture = required(self.0.textures.get(desc.texture), "texture")?;
        Ok(self.0.views.insert(View::of_texture(&self.0.gpu, texture, desc)?))
    }

    fn create_buffer_view(&self, range: &hal::BufferRange, format: hal::Format) -> Result<hal::View> {
        let buffer = required(range.buffer.and_then(|buffer| self.0.buffers.get(buffer)), "buffer")?;
        Ok(self.0.views.insert(View::of_buffer(&self.0.gpu, buffer, range, format)?))
    }

    fn destroy_view(&self, view: hal::View) {
        self.0.views.remove(view);
    }

    fn create_sampler(&self, desc: &hal::SamplerDesc) -> Result<hal::Sampler> {
        Ok(self.0.samplers.insert(sampler::create(&self.0.gpu, desc)?))
    }

    fn destroy_sampler(&self, sampler: hal::Sampler) {
        self.0.samplers.remove(sampler);
    }

    fn create_program(&self, desc: &hal::ProgramDesc<'_>) -> Result<hal::Program> {
        Ok(self.0.programs.insert(Program::new(&self.0, desc)?))
    }

    fn export_program(&self, program: hal::Program) -> Result<Vec<u8>> {
        required(self.0.programs.get(program), "program")?.export(&self.0.gpu)
    }

    fn destroy_program(&self, program: hal::Program) {
        self.0.programs.remove(program);
    }

    fn wait_fence(&self, fence: hal::Fence, timeout: u64) -> Result<bool> {
        self.0.timeline.wait(timeline::serial(fence), timeout)
    }

    fn destroy_fence(&self, _: hal::Fence) {}

    unsafe fn create_surface(&self, desc: &hal::SurfaceDesc) -> Result<hal::Surface> {
        // SAFETY: the caller vouches for the window.
        let surface = unsafe { Surface::new(&self.0, desc) }?;
        Ok(self.0.surfaces.insert(Mutex::new(surface)))
    }

    fn surface_size(&self, surface: hal::Surface) -> Result<[u32; 2]> {
        required(self.0.surfaces.get(surface), "surface")?.lock().size()
    }

    fn destroy_surface(&self, surface: hal::Surface) {
        if let Some(surface) = self.0.surfaces.remove(surface) {
            surface.lock().release(self);
        }
    }
}
