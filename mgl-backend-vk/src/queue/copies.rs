//! Copies out of buffers, held back so that those with one source and one destination become one command.
//!
//! Anything else that is recorded comes after them, and so does a barrier, which is what keeps their regions apart.

use ash::vk;
use mgl_hal::Result;

use super::Queue;
use crate::gpu::Gpu;
use crate::memory::Place;

/// At most one of the lists has entries.
#[derive(Default)]
pub struct Copies {
    /// The source, and the destination of one kind.
    ends: (vk::Buffer, vk::Buffer, vk::Image),
    to_buffer: Vec<vk::BufferCopy>,
    to_image: Vec<vk::BufferImageCopy>,
}

impl Copies {
    /// # Safety
    /// `commands` is recording, outside a pass, and the copies' objects outlive it.
    pub unsafe fn record(&mut self, gpu: &Gpu, commands: vk::CommandBuffer) {
        let (source, buffer, image) = std::mem::take(&mut self.ends);
        // SAFETY: by the caller's promise.
        unsafe {
            if !self.to_buffer.is_empty() {
                gpu.raw.cmd_copy_buffer(commands, source, buffer, &self.to_buffer);
            }
            if !self.to_image.is_empty() {
                gpu.raw.cmd_copy_buffer_to_image(commands, source, image, vk::ImageLayout::GENERAL, &self.to_image);
            }
        }
        self.to_buffer.clear();
        self.to_image.clear();
    }
}

impl Queue {
    /// Way has been made for both ranges.
    pub(super) fn copy_places(&mut self, source: Place, destination: Place, size: u64) -> Result<()> {
        let copy = vk::BufferCopy { src_offset: source.offset, dst_offset: destination.offset, size };
        self.copies_between((source.buffer, destination.buffer, vk::Image::null()))?.to_buffer.push(copy);
        Ok(())
    }

    /// Way has been made for both sides.
    pub(super) fn copy_to_image(
        &mut self,
        source: vk::Buffer,
        image: vk::Image,
        copy: vk::BufferImageCopy,
    ) -> Result<()> {
        self.copies_between((source, vk::Buffer::null(), image))?.to_image.push(copy);
        Ok(())
    }

    #[inline]
    fn copies_between(&mut self, ends: (vk::Buffer, vk::Buffer, vk::Image)) -> Result<&mut Copies> {
        // Within one buffer, no region of a command may read what another writes.
        if self.batch()?.copies.ends != ends || ends.0 == ends.1 {
            self.commands()?;
        }
        let copies = &mut self.batch()?.copies;
        copies.ends = ends;
        Ok(copies)
    }
}
