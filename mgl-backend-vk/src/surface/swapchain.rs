//! A window's images for one size, turn and pace. They stand in the device's table like any texture.

use ash::vk::{self, SurfaceTransformFlagsKHR as Transform};
use mgl_hal::{Device as _, Dimension, Error, Format, Result, TextureDesc, TextureUses};

use super::window::Window;
use crate::convert;
use crate::device::Device;
use crate::error::During;
use crate::exit;
use crate::gpu::Owned;
use crate::texture::Texture;

/// None of them is sRGB, so that a frame's bytes are shown as they are.
const FORMATS: [Format; 4] = [Format::Bgra8Unorm, Format::Rgba8Unorm, Format::Rgb10A2Unorm, Format::R5G6B5Unorm];
/// With fewer, the application waits for the display whenever a frame is late.
const IMAGES: u32 = 3;

/// What a swapchain is made for.
#[derive(Clone, Copy, PartialEq)]
pub struct Request {
    /// As the user sees it.
    pub size: [u32; 2],
    pub transform: Transform,
    pub vsync: bool,
}

impl Request {
    /// `frame_size` stands in where the window has no size of its own.
    pub fn new(capabilities: &vk::SurfaceCapabilitiesKHR, frame_size: [u32; 2], vsync: bool) -> Self {
        let (least, most) = (capabilities.min_image_extent, capabilities.max_image_extent);
        let fitted = [frame_size[0].max(least.width).min(most.width), frame_size[1].max(least.height).min(most.height)];
        let turns = Transform::ROTATE_90 | Transform::ROTATE_180 | Transform::ROTATE_270;
        let is_kept = turns.contains(capabilities.current_transform)
            || !capabilities.supported_transforms.contains(Transform::IDENTITY);
        let transform = if is_kept { capabilities.current_transform } else { Transform::IDENTITY };
        Self { size: own_size(capabilities).unwrap_or(fitted), transform, vsync }
    }

    /// In the display's own orientation.
    pub fn image_size(&self) -> [u32; 2] {
        let [width, height] = self.size;
        if matches!(self.transform, Transform::ROTATE_90 | Transform::ROTATE_270) { [height, width] } else { self.size }
    }
}

pub fn own_size(capabilities: &vk::SurfaceCapabilitiesKHR) -> Option<[u32; 2]> {
    let vk::Extent2D { width, height } = capabilities.current_extent;
    (width != u32::MAX).then_some([width, height])
}

pub struct Swapchain {
    pub raw: Owned<vk::SwapchainKHR>,
    pub request: Request,
    pub format: Format,
    /// Each with the semaphore that its presentation waits for.
    pub images: Vec<(mgl_hal::Texture, Owned<vk::Semaphore>)>,
}

pub fn semaphore(device: &Device) -> Result<Owned<vk::Semaphore>> {
    // SAFETY: the description is empty.
    device.0.gpu.own("making a semaphore", |device| unsafe { device.create_semaphore(&Default::default(), None) })
}

impl Swapchain {
    /// The window has no other swapchain.
    pub fn new(
        device: &Device,
        window: &Window,
        capabilities: &vk::SurfaceCapabilitiesKHR,
        request: Request,
    ) -> Result<Self> {
        use vk::CompositeAlphaFlagsKHR as Alpha;
        use vk::PresentModeKHR as Mode;
        let gpu = &device.0.gpu;
        let (formats, modes) = (window.formats()?, window.present_modes()?);
        let color_space = vk::ColorSpaceKHR::SRGB_NONLINEAR;
        let is_offered =
            |&format: &Format| formats.contains(&vk::SurfaceFormatKHR { format: convert::format(format), color_space });
        let format =
            FORMATS.into_iter().find(is_offered).ok_or_else(|| Error::refused("the window offers no usable format"))?;
        let mode = [Mode::IMMEDIATE, Mode::MAILBOX].into_iter().find(|mode| !request.vsync && modes.contains(mode));
        let alphas = [Alpha::OPAQUE, Alpha::INHERIT, Alpha::PRE_MULTIPLIED, Alpha::POST_MULTIPLIED];
        let alpha = alphas.into_iter().find(|&alpha| capabilities.supported_composite_alpha.contains(alpha));
        let most_images = if capabilities.max_image_count == 0 { u32::MAX } else { capabilities.max_image_count };
        let [width, height] = request.image_size();
        let info = vk::SwapchainCreateInfoKHR::default()
            .surface(window.raw)
            .min_image_count(IMAGES.max(capabilities.min_image_count).min(most_images))
            .image_format(convert::format(format))
            .image_color_space(color_space)
            .image_extent(vk::Extent2D { width, height })
            .image_array_layers(1)
            .image_usage(vk::ImageUsageFlags::COLOR_ATTACHMENT)
            .pre_transform(request.transform)
            .composite_alpha(alpha.unwrap_or(Alpha::OPAQUE))
            .present_mode(mode.unwrap_or(Mode::FIFO))
            .clipped(true);
        // SAFETY: everything was chosen from what the window offers.
        let raw = gpu.own("making a swapchain", |_| unsafe { gpu.swapchain.create_swapchain(&info, None) })?;
        // SAFETY: the swapchain is live.
        let images = unsafe { gpu.swapchain.get_swapchain_images(raw.raw) }.during("making a swapchain")?;
        let semaphores = images.iter().map(|_| semaphore(device)).collect::<Result<Vec<_>>>()?;
        let desc = TextureDesc {
            dimension: Dimension::D2,
            format,
            size: [width, height, 1],
            levels: 1,
            samples: 1,
            uses: TextureUses::RENDER,
        };
        let textures = images.into_iter().map(|image| device.0.textures.insert(Texture::borrowed(image, desc)));
        Ok(Self { raw, request, format, images: textures.zip(semaphores).collect() })
    }

    pub fn release(self, device: &Device) {
        if !exit::has_begun()
            && let Err(error) = device.0.timeline.wait_idle()
        {
            log::warn!("a swapchain was released without its last frames: {error}");
        }
        self.images.iter().for_each(|image| device.destroy_texture(image.0));
    }
}
