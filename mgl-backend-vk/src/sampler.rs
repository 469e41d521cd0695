//! Samplers.

use std::sync::Arc;

use ash::vk;
use mgl_hal::{Error, ErrorKind, Features, Result, SamplerDesc, Wrap};

use crate::convert;
use crate::gpu::{Gpu, Owned};

/// The greatest level of detail that still rounds to the first level. Unlike 0, it lets a sample be minified.
const FIRST_LEVEL_ONLY: f32 = 0.25;

pub struct Sampler {
    pub handle: Owned<vk::Sampler>,
    _counted: [Option<Arc<()>>; 2],
}

/// Counts live samplers by their references to it. A driver need not report that it has too many.
#[derive(Default)]
pub struct Census {
    all: Arc<()>,
    custom_borders: Arc<()>,
}

fn count(census: &Arc<()>, most: u32, what: &str) -> Result<Arc<()>> {
    let refusal = || Error::new(ErrorKind::OutOfMemory, format!("the device has room for only {most} {what}"));
    Some(census.clone()).filter(|counted| Arc::strong_count(counted) - 1 <= most as usize).ok_or_else(refusal)
}

pub fn create(gpu: &Arc<Gpu>, desc: &SamplerDesc) -> Result<Sampler> {
    let limits = gpu.limits();
    let mut counted = [Some(count(&gpu.samplers.all, gpu.capabilities.limits.samplers, "samplers")?), None];
    let [u, v, w] = desc.wrap.map(|wrap| vk::SamplerAddressMode::from_raw(wrap as i32));
    let mut lod = desc.lod;
    let mut mip_mode = vk::SamplerMipmapMode::from_raw(desc.mip_filter as i32);
    if !desc.mipmapped {
        lod = lod.map(|lod| lod.clamp(0.0, FIRST_LEVEL_ONLY));
        mip_mode = vk::SamplerMipmapMode::NEAREST;
    }
    let [min_lod, max_lod, bias] =
        [lod[0], lod[1], desc.lod_bias].map(|value| if value.is_nan() { 0.0 } else { value });
    let anisotropy = desc.anisotropy.min(gpu.capabilities.limits.anisotropy);
    let mut info = vk::SamplerCreateInfo::default()
        .mag_filter(convert::filter(desc.mag_filter))
        .min_filter(convert::filter(desc.min_filter))
        .mipmap_mode(mip_mode)
        .address_mode_u(u)
        .address_mode_v(v)
        .address_mode_w(w)
        .mip_lod_bias(bias.clamp(-limits.max_sampler_lod_bias, limits.max_sampler_lod_bias))
        .anisotropy_enable(anisotropy > 1.0)
        .max_anisotropy(anisotropy.max(1.0))
        .compare_enable(desc.compares)
        .compare_op(convert::compare(desc.compare))
        .min_lod(min_lod.min(max_lod))
        .max_lod(max_lod);
    if desc.non_seamless && gpu.has(Features::NON_SEAMLESS_CUBE) {
        info.flags = vk::SamplerCreateFlags::NON_SEAMLESS_CUBE_MAP_EXT;
    }
    let color = vk::ClearColorValue { uint32: desc.border };
    let mut custom = vk::SamplerCustomBorderColorCreateInfoEXT::default().custom_border_color(color);
    // Each integer border colour is numbered one above its float twin.
    let typed = |float: vk::BorderColor| vk::BorderColor::from_raw(float.as_raw() + i32::from(desc.integer_border));
    info = match fixed_border(desc) {
        None if gpu.has(Features::CUSTOM_BORDER_COLOR) => {
            let most = gpu.physical.border.max_custom_border_color_samplers;
            counted[1] = Some(count(&gpu.samplers.custom_borders, most, "samplers with border colours")?);
            info.border_color(typed(vk::BorderColor::FLOAT_CUSTOM_EXT)).push_next(&mut custom)
        }
        fixed => info.border_color(typed(fixed.unwrap_or_default())),
    };
    // SAFETY: core asks only for the modes that the adapter gave.
    let handle = gpu.own("making a sampler", |device| unsafe { device.create_sampler(&info, None) })?;
    Ok(Sampler { handle, _counted: counted })
}

/// The built-in colour that serves, since devices have few custom ones.
fn fixed_border(desc: &SamplerDesc) -> Option<vk::BorderColor> {
    let one = if desc.integer_border { 1 } else { 1.0f32.to_bits() };
    match desc.border {
        _ if !desc.wrap.contains(&Wrap::ClampToBorder) => Some(vk::BorderColor::FLOAT_TRANSPARENT_BLACK),
        [0, 0, 0, 0] => Some(vk::BorderColor::FLOAT_TRANSPARENT_BLACK),
        [0, 0, 0, alpha] if alpha == one => Some(vk::BorderColor::FLOAT_OPAQUE_BLACK),
        border if border == [one; 4] => Some(vk::BorderColor::FLOAT_OPAQUE_WHITE),
        _ => None,
    }
}
