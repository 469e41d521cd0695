//! Windows: a swapchain that follows the window's size and turn, and the hand-over of its images.

mod painter;
mod swapchain;
mod window;

use std::collections::VecDeque;

use ash::prelude::VkResult;
use ash::vk;
use mgl_hal::{Error, ErrorKind, Present, Result, SurfaceDesc};

pub use self::painter::{Canvas, Painter};
use self::swapchain::{Request, Swapchain};
use self::window::Window;
use crate::device::{Device, Shared};
use crate::error::{During, required};
use crate::gpu::{Gpu, Owned};

/// A window that is being resized may outdate a new swapchain at once. After this many, the frame is skipped.
const ATTEMPTS: usize = 3;

pub struct Surface {
    pub painter: Painter,
    swapchain: Option<Swapchain>,
    /// The semaphores of earlier acquisitions, each with the serial that waited for it.
    acquisitions: VecDeque<(Owned<vk::Semaphore>, u64)>,
    /// As last asked, which saves each frame a round trip to the window system.
    capabilities: Option<vk::SurfaceCapabilitiesKHR>,
    window: Window,
}

/// An image of the window that is ours until it is presented.
pub struct Frame {
    pub canvas: Canvas,
    pub acquired: Owned<vk::Semaphore>,
    pub painted: vk::Semaphore,
    index: u32,
}

/// Makes a call that may find the window changed or gone, which is where tests make it do so.
#[cfg_attr(not(test), expect(unused_variables))]
fn on_window<T>(gpu: &Gpu, call: impl FnOnce() -> VkResult<T>) -> VkResult<T> {
    #[cfg(test)]
    gpu.faults.window()?;
    call()
}

impl Surface {
    /// # Safety
    /// The window outlives the surface.
    pub unsafe fn new(shared: &Shared, desc: &SurfaceDesc) -> Result<Self> {
        // SAFETY: the caller vouches for the window, and whoever opened the device for its display.
        let window = unsafe { Window::new(&shared.gpu, &shared.display, desc.window) }?;
        Ok(Self {
            painter: Painter::default(),
            swapchain: None,
            acquisitions: VecDeque::new(),
            capabilities: None,
            window,
        })
    }

    pub fn size(&mut self) -> Result<[u32; 2]> {
        Ok(swapchain::own_size(self.capabilities.insert(self.window.capabilities()?)).unwrap_or_default())
    }

    /// `None` while the window has no area.
    pub fn acquire(&mut self, device: &Device, present: &Present) -> Result<Option<Frame>> {
        let [width, height, _] = required(device.0.textures.get(present.texture), "frame")?.desc.size;
        for _ in 0..ATTEMPTS {
            let known = self
                .capabilities
                .map(|capabilities| Request::new(&capabilities, [width, height], present.interval > 0));
            // A frame of another size suggests a resize, which a driver need not have noticed yet.
            if known.is_none_or(|known| known.size != [width, height])
                || known != self.swapchain.as_ref().map(|swapchain| swapchain.request)
            {
                self.follow_window(device, [width, height], present.interval > 0)?;
            }
            let Some(swapchain) = &self.swapchain else { return Ok(None) };
            let timeline = &device.0.timeline;
            let acquired = match self.acquisitions.pop_front_if(|earlier| timeline.wait(earlier.1, 0).unwrap_or(false))
            {
                Some((semaphore, _)) => semaphore,
                None => swapchain::semaphore(device)?,
            };
            let gpu = &device.0.gpu;
            // SAFETY: the surface's lock is held, and the semaphore is idle.
            match on_window(gpu, || unsafe {
                gpu.swapchain.acquire_next_image(swapchain.raw.raw, u64::MAX, acquired.raw, vk::Fence::null())
            }) {
                Err(vk::Result::ERROR_OUT_OF_DATE_KHR) => self.drop_swapchain(device),
                outcome => {
                    let (index, _) = outcome.during("waiting for a window's image")?;
                    let Swapchain { request, format, ref images, .. } = *swapchain;
                    let (texture, painted) = (images[index as usize].0, images[index as usize].1.raw);
                    let canvas = Canvas { texture, format, size: request.image_size(), transform: request.transform };
                    return Ok(Some(Frame { canvas, acquired, painted, index }));
                }
            }
        }
        Ok(None)
    }

    fn follow_window(&mut self, device: &Device, frame_size: [u32; 2], vsync: bool) -> Result<()> {
        let capabilities = self.window.capabilities()?;
        let request = Request::new(&capabilities, frame_size, vsync);
        if self.swapchain.as_ref().is_none_or(|swapchain| swapchain.request != request) {
            self.drop_swapchain(device);
            if !request.size.contains(&0) {
                let made = Swapchain::new(device, &self.window, &capabilities, request);
                // Drivers report a window that has just gone in several ways.
                self.swapchain = Some(made.map_err(|error| match self.window.capabilities() {
                    Ok(_) => error,
                    Err(_) => Error::new(ErrorKind::SurfaceLost, error.message()),
                })?);
            }
        }
        self.capabilities = Some(capabilities);
        Ok(())
    }

    /// `serial` is the batch that painted the frame. Without one, only a new swapchain gives the image back.
    pub fn present(&mut self, device: &Device, frame: Frame, serial: Option<u64>) -> Result<()> {
        let (Some(serial), Some(swapchain)) = (serial, &self.swapchain) else {
            self.drop_swapchain(device);
            return Ok(());
        };
        self.acquisitions.push_back((frame.acquired, serial));
        let (painted, swapchains, indices) = ([frame.painted], [swapchain.raw.raw], [frame.index]);
        let info =
            vk::PresentInfoKHR::default().wait_semaphores(&painted).swapchains(&swapchains).image_indices(&indices);
        let timeline = device.0.timeline.lock();
        // SAFETY: the queue's lock is held, and the image was acquired and painted.
        let outcome = unsafe { device.0.gpu.swapchain.queue_present(timeline.queue, &info) };
        drop(timeline);
        match on_window(&device.0.gpu, || outcome) {
            Ok(false) => {}
            Ok(true) => self.capabilities = None,
            Err(code) => {
                self.drop_swapchain(device);
                if code != vk::Result::ERROR_OUT_OF_DATE_KHR {
                    return Err(code).during("presenting");
                }
            }
        }
        Ok(())
    }

    fn drop_swapchain(&mut self, device: &Device) {
        self.capabilities = None;
        if let Some(swapchain) = self.swapchain.take() {
            swapchain.release(device);
        }
    }

    pub fn release(&mut self, device: &Device) {
        self.drop_swapchain(device);
        self.painter.release(device);
    }
}
