//! The default framebuffer.
//!
//! Its buffers are ordinary images, so it outlives its surface, and presenting is a copy. Colour is stored without the
//! sRGB curve even where it has one, since `GL_FRAMEBUFFER_SRGB` is usually off. Few programs touch the front buffer
//! of a double-buffered window, so that is made only when one does.

use std::sync::Arc;

use mgl_hal::{self as hal, Aspects, Dimension, MAX_COLOR_TARGETS};
use mgl_state::format::InternalFormat;
use parking_lot::Mutex;

use super::framebuffer::{FramebufferObject, Side, Surfaces};
use super::reach::Use;
use super::{Image, StoredFormat};
use crate::context::{Device, Dirty};
use crate::surface::FramebufferConfig;
use crate::{ColorBuffer, Context, Result, WindowBuffer};

struct Buffers {
    size: [u32; 2],
    /// The back buffer, or the only one.
    main: Image,
    front: Option<Image>,
    depth_stencil: Option<Image>,
    /// What a multisample buffer is resolved into to be shown.
    resolved: Option<Image>,
}

/// The buffers of a window or pbuffer, which any context may draw to.
pub(crate) struct DefaultFramebuffer {
    device: Arc<Device>,
    pub double_buffered: bool,
    /// 0 unless it is multisampled.
    pub samples: u32,
    pub color: StoredFormat,
    pub depth_stencil: Option<StoredFormat>,
    buffers: Mutex<Buffers>,
}

/// Whether the front and the back buffer are among those that a name stands for.
pub(crate) fn front_and_back(buffer: WindowBuffer) -> [bool; 2] {
    use WindowBuffer::*;
    [matches!(buffer, FrontLeft | Front | Left | FrontAndBack), matches!(buffer, BackLeft | Back | Left | FrontAndBack)]
}

impl Buffers {
    fn new(
        device: &Arc<Device>,
        formats: (StoredFormat, Option<StoredFormat>),
        size: [u32; 2],
        samples: u32,
    ) -> Result<Self> {
        let limit = device.capabilities.limits.target_size;
        let size = size.map(|edge| edge.min(limit));
        let plane = |format: StoredFormat| Image::plane(device, format.linear(), size.map(|edge| edge.max(1)), samples);
        let main = plane(formats.0)?.seen_as(formats.0);
        Ok(Self { size, main, front: None, depth_stencil: formats.1.map(plane).transpose()?, resolved: None })
    }
}

impl DefaultFramebuffer {
    pub fn new(device: &Arc<Device>, config: FramebufferConfig, size: [u32; 2]) -> Result<Self> {
        let samples = if config.samples > 1 { config.samples.into() } else { 0 };
        let dimension = if samples > 0 { Dimension::D2Multisample } else { Dimension::D2 };
        let choose = |format: InternalFormat| StoredFormat::choose(&device.capabilities, format, dimension);
        let color = choose(match (config.srgb, config.alpha_bits) {
            (false, 0) => InternalFormat::Rgb8,
            (false, _) => InternalFormat::Rgba8,
            (true, 0) => InternalFormat::Srgb8,
            (true, _) => InternalFormat::Srgb8Alpha8,
        })?;
        let depth_stencil = match (config.depth_bits, config.stencil_bits) {
            (0, 0) => None,
            (..=16, 0) => Some(choose(InternalFormat::Depth16)?),
            (_, 0) => Some(choose(InternalFormat::Depth24)?),
            _ => Some(choose(InternalFormat::Depth24Stencil8)?),
        };
        let buffers = Mutex::new(Buffers::new(device, (color, depth_stencil), size, samples)?);
        Ok(Self {
            device: device.clone(),
            double_buffered: config.double_buffered,
            samples,
            color,
            depth_stencil,
            buffers,
        })
    }

    pub fn size(&self) -> [u32; 2] {
        self.buffers.lock().size
    }

    /// Gives it new buffers if its size is another, and tells whether it did.
    pub fn resize(&self, size: [u32; 2]) -> Result<bool> {
        let mut buffers = self.buffers.lock();
        let differs = buffers.size != size.map(|edge| edge.min(self.device.capabilities.limits.target_size));
        if differs {
            *buffers = Buffers::new(&self.device, (self.color, self.depth_stencil), size, self.samples)?;
        }
        Ok(differs)
    }

    /// Whether it has any of the buffers that a name stands for.
    pub fn has(&self, buffer: WindowBuffer) -> bool {
        let [front, back] = front_and_back(buffer);
        front || back && self.double_buffered
    }
}

impl Context {
    pub(crate) fn bind_default_framebuffers(
        &mut self,
        draw: Option<Arc<DefaultFramebuffer>>,
        read: Option<Arc<DefaultFramebuffer>>,
    ) {
        if let Some(window) = draw.as_ref().filter(|_| !self.images.had_window) {
            let buffer = if window.double_buffered { WindowBuffer::Back } else { WindowBuffer::Front };
            self.images.default_framebuffer = FramebufferObject::with_buffer(ColorBuffer::Window(buffer));
            self.images.had_window = true;
        }
        (self.images.draw.window, self.images.read.window) = (draw, read);
        self.dirty |= Dirty::TARGETS;
    }

    /// The default framebuffer, if its front buffer was written since this was last asked.
    pub(crate) fn take_front_drawn(&mut self) -> Option<Arc<DefaultFramebuffer>> {
        if !std::mem::take(&mut self.images.front_drawn) {
            return None;
        }
        // Only resolving the targets again notices the next draw.
        self.dirty |= Dirty::TARGETS;
        self.images.draw.window.clone()
    }

    /// The texture to show: after a swap if `swap` is set, and otherwise the front buffer as it is.
    pub(crate) fn frame_to_present(&mut self, window: &DefaultFramebuffer, swap: bool) -> Result<hal::Texture> {
        let mut buffers = window.buffers.lock();
        // EGL leaves all buffers undefined after a swap, which saves storing them. GLX programs still read them then.
        let discards = swap && !matches!(self.device.window_system.platform, hal::Platform::Xlib | hal::Platform::Xcb);
        if let Some(image) = buffers.depth_stencil.as_ref().filter(|_| discards) {
            self.discard_image(image, image.format.device.aspects())?;
        }
        if let Some(front) = buffers.front.as_ref().filter(|_| swap) {
            self.copy_image(&buffers.main.linear(), &front.linear())?;
        }
        let frame = buffers.front.as_ref().unwrap_or(&buffers.main).linear();
        if window.samples == 0 {
            return Ok(self.reach(frame, Use::READ)?.storage.handle);
        }
        let resolved = buffers
            .resolved
            .take()
            .map_or_else(|| Image::plane(&self.device, frame.format, frame.width_and_height(), 1), Ok)?;
        self.convert_image(&frame, &resolved, Aspects::COLOR)?;
        if discards {
            self.discard_image(&buffers.main, Aspects::COLOR)?;
        }
        Ok(buffers.resolved.insert(resolved).storage.handle)
    }

    pub(super) fn window_surfaces(
        &mut self,
        window: &DefaultFramebuffer,
        chosen: &[ColorBuffer; MAX_COLOR_TARGETS],
        side: Side,
    ) -> Result<Surfaces> {
        let mut buffers = window.buffers.lock();
        let aspect = |aspect| buffers.depth_stencil.clone().filter(|image| image.format.aspects().contains(aspect));
        let (depth, stencil) = (aspect(Aspects::DEPTH), aspect(Aspects::STENCIL));
        let mut surfaces =
            Surfaces { depth, stencil, size: buffers.size, samples: window.samples, ..Default::default() };
        for (index, &buffer) in chosen.iter().enumerate() {
            let ColorBuffer::Window(buffer) = buffer else { continue };
            let [front, back] = front_and_back(buffer);
            surfaces.has_front |= front || !window.double_buffered;
            surfaces.colors[index] = Some(buffers.main.clone());
            if front && window.double_buffered {
                if buffers.front.is_none() {
                    // The back buffer is the best guess at what was last shown.
                    buffers.front = Some(self.copied(&buffers.main.linear())?.seen_as(window.color));
                }
                // Only `glDrawBuffer` can name both, so the second place is free.
                surfaces.colors[index + usize::from(back && side == Side::Draw)] = buffers.front.clone();
            }
        }
        Ok(surfaces)
    }
}
