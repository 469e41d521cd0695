//! What a device can do with each texel and vertex format.

use ash::vk::{self, FormatFeatureFlags as Can};
use mgl_hal::{Aspects, Capabilities, Format, FormatSupport, FormatUses, VertexFormat};

use super::{FeatureSet, Physical};
use crate::convert;
use crate::instance::Instance;

pub fn describe(instance: &Instance, physical: &Physical, supported: &FeatureSet, capabilities: &mut Capabilities) {
    // SAFETY: the device belongs to this instance, and each format is in Vulkan 1.0.
    let properties = |format| unsafe { instance.raw.get_physical_device_format_properties(physical.raw, format) };
    for &format in Format::ALL {
        let raw = convert::format(format);
        if raw != vk::Format::UNDEFINED && is_enabled(raw, &supported.core) {
            capabilities.formats[format as usize] = support(instance, physical, format, properties(raw));
        }
    }
    for format in VertexFormat::all() {
        let raw = convert::vertex_format(format);
        capabilities.vertex_formats[format.index()] =
            raw != vk::Format::UNDEFINED && properties(raw).buffer_features.contains(Can::VERTEX_BUFFER);
    }
}

fn is_enabled(format: vk::Format, core: &vk::PhysicalDeviceFeatures) -> bool {
    if (vk::Format::BC1_RGB_UNORM_BLOCK..=vk::Format::BC7_SRGB_BLOCK).contains(&format) {
        return core.texture_compression_bc == vk::TRUE;
    }
    format < vk::Format::ETC2_R8G8B8_UNORM_BLOCK || core.texture_compression_etc2 == vk::TRUE
}

fn support(
    instance: &Instance,
    physical: &Physical,
    format: Format,
    properties: vk::FormatProperties,
) -> FormatSupport {
    let is_color = format.aspects() == Aspects::COLOR;
    let render = if is_color { Can::COLOR_ATTACHMENT } else { Can::DEPTH_STENCIL_ATTACHMENT };
    let target_usage = convert::target_usage(format);
    let mut uses = FormatUses::empty();
    let in_buffers = |needs| properties.buffer_features.contains(Can::UNIFORM_TEXEL_BUFFER | needs);
    uses.set(FormatUses::BUFFER_SAMPLE, in_buffers(Can::empty()));
    uses.set(FormatUses::BUFFER_STORAGE, in_buffers(Can::STORAGE_TEXEL_BUFFER));
    let can = properties.optimal_tiling_features;
    if !can.contains(Can::TRANSFER_SRC | Can::TRANSFER_DST) || format.block_bytes() == 12 {
        return FormatSupport { uses, sample_counts: 0 };
    }
    uses |= FormatUses::READ;
    uses.set(FormatUses::WRITE_ASPECT, !is_color);
    for (usable, needs) in [
        (FormatUses::SAMPLE, Can::SAMPLED_IMAGE),
        (FormatUses::FILTER, Can::SAMPLED_IMAGE_FILTER_LINEAR),
        (FormatUses::RENDER, render),
        (FormatUses::BLEND, Can::COLOR_ATTACHMENT_BLEND),
        (FormatUses::STORAGE, Can::STORAGE_IMAGE),
        (FormatUses::BLIT, Can::BLIT_SRC | Can::BLIT_DST | render),
    ] {
        uses.set(usable, can.contains(needs));
    }
    let mut usage = vk::ImageUsageFlags::TRANSFER_SRC | vk::ImageUsageFlags::TRANSFER_DST;
    for (usable, flag) in [(FormatUses::SAMPLE, vk::ImageUsageFlags::SAMPLED), (FormatUses::RENDER, target_usage)] {
        if uses.contains(usable) {
            usage |= flag;
        }
    }
    let (raw, tiling, flags) = (convert::format(format), vk::ImageTiling::OPTIMAL, vk::ImageCreateFlags::empty());
    // SAFETY: the device belongs to this instance.
    let images = |ty| unsafe {
        instance.raw.get_physical_device_image_format_properties(physical.raw, raw, ty, tiling, usage, flags)
    };
    uses.set(FormatUses::VOLUME, is_color && images(vk::ImageType::TYPE_3D).is_ok());
    let sample_counts = match uses.contains(FormatUses::RENDER) {
        true => images(vk::ImageType::TYPE_2D).map_or(1, |images| images.sample_counts.as_raw()),
        false => 0,
    };
    FormatSupport { uses, sample_counts }
}
