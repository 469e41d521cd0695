//! Gives new storage its layout and its zeros, at first use.
//!
//! The work is listed on the device, and whichever queue submits next runs it ahead of its own commands. So it never
//! splits a pass, and it comes first even if another context uses the object before its maker has flushed.

use std::sync::Arc;

use ash::vk;
use gpu_allocator::MemoryLocation;
use mgl_hal::{Aspects, Result};

use crate::buffer::Buffer;
use crate::gpu::Gpu;
use crate::memory::Block;
use crate::texture::Texture;

pub struct NewTexture {
    pub texture: Arc<Texture>,
    /// A level that the next batch of `queue` overwrites anyway.
    pub spared: Option<u32>,
    pub queue: u64,
}

#[derive(Default)]
pub struct Zeroing {
    pub textures: Vec<NewTexture>,
    /// Those that the host cannot reach.
    pub buffers: Vec<Arc<Buffer>>,
    /// What compressed textures are copied from, since they cannot be cleared.
    zeros: Option<Block>,
}

impl NewTexture {
    fn dirty_levels(&self, queue: u64) -> impl Iterator<Item = (&Texture, u32)> {
        // Another queue's batch could read the level before it is overwritten.
        let spared = self.spared.filter(|_| queue == self.queue);
        (0..self.texture.desc.levels).filter(move |&level| spared != Some(level)).map(|level| (&*self.texture, level))
    }
}

impl Zeroing {
    pub fn is_empty(&self) -> bool {
        self.textures.is_empty() && self.buffers.is_empty()
    }

    /// Zeroes the levels that were to be overwritten too, since the command for that may have failed.
    pub fn spare_nothing(&mut self) {
        self.textures.iter_mut().for_each(|entry| entry.spared = None);
    }

    /// Records the work in front of a batch of `queue`.
    ///
    /// # Safety
    /// `commands` is recording, and `self` lives until it has finished.
    pub unsafe fn record(&mut self, gpu: &Arc<Gpu>, commands: vk::CommandBuffer, queue: u64) -> Result<()> {
        let layout = vk::ImageLayout::GENERAL;
        let levels = || self.textures.iter().flat_map(|new| new.dirty_levels(queue));
        let compressed = levels().filter(|(texture, _)| texture.desc.format.is_compressed());
        let largest_layer = compressed.map(|(texture, level)| {
            let [width, height, _] =
                texture.level_size(level).map(|size| u64::from(size.div_ceil(texture.desc.format.block_edge())));
            width * height * u64::from(texture.desc.format.block_bytes())
        });
        let zeros = largest_layer.max().map(|size| Block::new(gpu, size, MemoryLocation::CpuToGpu)).transpose()?;
        let transitions: Vec<_> =
            self.textures.iter().map(|entry| entry.texture.transition(vk::ImageLayout::UNDEFINED, layout)).collect();
        // SAFETY: the objects are new, so nothing else uses them; the caller keeps them.
        unsafe {
            if let Some(zeros) = &zeros {
                zeros.place(0).bytes(zeros.size as usize).fill(0);
            }
            gpu.transition(commands, &transitions);
            for (texture, level) in levels() {
                let range = [texture.levels(level, 1)];
                if let Some(zeros) = zeros.as_ref().filter(|_| texture.desc.format.is_compressed()) {
                    let copies = layer_copies(texture, level);
                    gpu.raw.cmd_copy_buffer_to_image(commands, zeros.buffer.raw, texture.image, layout, &copies);
                } else if texture.desc.format.aspects() == Aspects::COLOR {
                    gpu.raw.cmd_clear_color_image(commands, texture.image, layout, &Default::default(), &range);
                } else {
                    gpu.raw.cmd_clear_depth_stencil_image(commands, texture.image, layout, &Default::default(), &range);
                }
            }
            for buffer in &self.buffers {
                gpu.raw.cmd_fill_buffer(commands, buffer.pin().buffer, 0, vk::WHOLE_SIZE, 0);
            }
            gpu.barrier(commands, vk::PipelineStageFlags::ALL_COMMANDS);
        }
        self.zeros = zeros;
        Ok(())
    }
}

/// A copy into each layer of a level, all from the start of one buffer.
fn layer_copies(texture: &Texture, level: u32) -> Vec<vk::BufferImageCopy> {
    let [width, height, layers] = texture.level_size(level);
    let copy = |layer| {
        let (subresource, offset, extent) = texture.locate(level, Aspects::COLOR, [0, 0, layer], [width, height, 1]);
        vk::BufferImageCopy::default().image_subresource(subresource).image_offset(offset).image_extent(extent)
    };
    (0..layers).map(copy).collect()
}
