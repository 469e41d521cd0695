//! Showing a frame: a blit to the window, whose rows run the same way as ours.

use mgl_hal::*;

use super::GlesQueue;
use super::zeros::zeroed;
use crate::egl::Window;

impl GlesQueue {
    pub(super) fn show(&mut self, surface: Surface, present: &Present) -> Result<()> {
        let (window, texture) = (self.shared.surfaces.live(surface)?, self.texture(present.texture)?);
        let (frame, [width, height, _]) = (texture.target(present.texture, 0, 0), texture.desc.size);
        let swap = |queue: &mut Self, frame| queue.swap(&window, frame, [width, height], present.interval);
        // A blit would decode sRGB, so the bytes must be seen as linear ones.
        if frame.format != Format::Rgba8Srgb {
            return swap(self, frame);
        }
        if self.features.contains(Features::TEXTURE_VIEWS) {
            return swap(self, Target { format: Format::Rgba8Unorm, ..frame });
        }
        self.with_scratch(Format::Rgba8Unorm, [width, height], |queue, scratch| {
            let source = texture.whole_level(present.texture, 0);
            let copy = TextureRegion { texture: scratch.texture.unwrap_or(source.texture), ..source };
            if queue.features.contains(Features::COPY_TEXTURE) {
                queue.copy_texels(&source, &copy)?;
            } else {
                let row_bytes = u64::from(width) * 4;
                let layout = MemoryLayout { row_bytes, layer_bytes: row_bytes * u64::from(height) };
                let mut texels = zeroed(layout.layer_bytes as usize)?;
                queue.download(&source, &layout, &mut texels)?;
                queue.upload(&copy, &layout, &texels)?;
            }
            swap(queue, scratch)
        })
    }

    fn swap(&mut self, window: &Window, frame: Target, size: [u32; 2], interval: u32) -> Result<()> {
        self.bind_source(frame)?;
        let shown @ [width, height] = window.fit(size)?;
        let is_new = self.context.hold(window)?;
        self.bind_window();
        if is_new {
            self.fixed.forget_rectangles();
            // A context that began without a surface has no draw buffer for its window yet.
            self.gl.DrawBuffers(1, &[glow::BACK; MAX_COLOR_TARGETS]);
        }
        self.stale |= Changed::VIEWPORTS | self.fixed.open_up(&self.gl, None, 1, Aspects::COLOR);
        // SAFETY: there is one attachment. A tiling GPU then need not load the window's old contents.
        unsafe { self.gl.InvalidateFramebuffer(glow::DRAW_FRAMEBUFFER, 1, &glow::COLOR) };
        let filter = if shown == size { Filter::Nearest } else { Filter::Linear };
        self.blit_bound([0, 0, size[0], size[1]], [0, 0, width, height], Aspects::COLOR, filter);
        self.submit_by(|_| window.swap(interval))
    }
}
