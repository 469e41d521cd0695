//! Shows a frame: a draw of it into the window's next image, in a batch of its own.
//!
//! The frame's commands are submitted first, so that they run while the window has no image to spare.

use ash::vk;
use mgl_hal::{Aspects, Assembly, Changed, Draw, DrawRange, Present, Result, TextureRegion, Topology, Update};

use super::Queue;
use crate::device::Device;
use crate::error::required;
use crate::surface::{Frame, Surface};

impl Queue {
    pub(super) fn show(&mut self, surface: mgl_hal::Surface, present: &Present) -> Result<()> {
        self.submit()?;
        let device = Device(self.resources.shared.clone());
        let surface = required(device.0.surfaces.get(surface), "surface")?;
        let mut surface = surface.lock();
        // Vulkan waits for one refresh at most, so a longer interval shows the frame again.
        for _ in 0..present.interval.max(1) {
            let Some(frame) = surface.acquire(&device, present)? else { break };
            let drawn = self.paint(&device, &mut surface, &frame, present.texture);
            // Even after a failure, so that no command is left that names an image of the swapchain.
            let (acquired, painted) = ([frame.acquired.raw], [frame.painted]);
            let semaphores = vk::SubmitInfo::default()
                .wait_semaphores(&acquired)
                .wait_dst_stage_mask(&[vk::PipelineStageFlags::ALL_COMMANDS])
                .signal_semaphores(&painted);
            let outcome = drawn.and(self.submit_with(semaphores));
            surface.present(&device, frame, outcome.is_ok().then_some(self.last_serial))?;
            outcome?;
        }
        Ok(())
    }

    fn paint(&mut self, device: &Device, surface: &mut Surface, frame: &Frame, source: mgl_hal::Texture) -> Result<()> {
        self.transition(frame, vk::ImageLayout::UNDEFINED, vk::ImageLayout::GENERAL)?;
        let [width, height] = frame.canvas.size;
        self.discard(&TextureRegion {
            texture: frame.canvas.texture,
            level: 0,
            aspects: Aspects::COLOR,
            origin: [0; 3],
            size: [width, height, 1],
        })?;
        let (state, constants) = surface.painter.state(device, &frame.canvas, source)?;
        let update = Update { state, constants: constants.as_slice().into(), changed: Changed::all() };
        let draw = Draw {
            assembly: Assembly { topology: Topology::Triangles, ..Default::default() },
            instances: 1,
            base_instance: 0,
            ranges: [DrawRange { first: 0, count: 3, base_vertex: 0 }].as_slice().into(),
        };
        let (condition, paused) = (self.scopes.condition.take(), std::mem::replace(&mut self.queries.paused, true));
        let drawn = self.draw_direct(&update, &draw).and(self.end_pass());
        (self.scopes.condition, self.queries.paused) = (condition, paused);
        drawn?;
        self.transition(frame, vk::ImageLayout::GENERAL, vk::ImageLayout::PRESENT_SRC_KHR)
    }

    fn transition(&mut self, frame: &Frame, old: vk::ImageLayout, new: vk::ImageLayout) -> Result<()> {
        let commands = self.outside_pass(&[])?;
        let barrier = self.resources.image(frame.canvas.texture)?.transition(old, new);
        // SAFETY: no pass is open, and the swapchain waits for the device before it goes.
        unsafe { self.gpu.transition(commands, &[barrier]) };
        Ok(())
    }
}
