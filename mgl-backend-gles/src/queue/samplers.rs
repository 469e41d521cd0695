//! Samplers. GLES keeps in a sampler some of what the seam keeps in a view, so each has up to four host objects.

use mgl_hal::{Filter, Result, Sampler, SamplerDesc, Wrap};

use super::GlesQueue;
use crate::enums;
use crate::gl::{Gl, Kind};

/// What a view asks of its sampler.
#[derive(Clone, Copy, Default, PartialEq)]
pub(super) struct Sampling(u8);

impl Sampling {
    /// A linear filter would make the texture incomplete, unless it compares.
    pub(super) const NEAREST: Self = Self(1);
    /// An sRGB texture is read as its linear twin.
    pub(super) const SKIP_DECODE: Self = Self(2);

    pub(super) fn set(&mut self, flag: Self, on: bool) {
        self.0 |= if on { flag.0 } else { 0 };
    }

    fn has(self, flag: Self) -> bool {
        self.0 & flag.0 != 0
    }
}

impl GlesQueue {
    #[inline(never)]
    pub(super) fn bind_sampler(&mut self, unit: u32, sampler: Option<Sampler>, sampling: Sampling) -> Result<()> {
        let name = sampler.map_or(Ok(0), |sampler| self.sampler_name(sampler, sampling))?;
        self.gl.BindSampler(unit, name);
        Ok(())
    }

    fn sampler_name(&mut self, sampler: Sampler, sampling: Sampling) -> Result<u32> {
        let sampler = &self.samplers.get(&self.shared.samplers, sampler)?.shared;
        let (gl, most_anisotropy) = (&self.gl, self.shared.capabilities.limits.anisotropy);
        sampler.names[usize::from(sampling.0)].get_or_make(|| {
            gl.allocate(Kind::Sampler, |name| {
                describe(gl, name, &sampler.desc, sampling, most_anisotropy);
                Ok(())
            })
        })
    }
}

#[cold]
fn describe(gl: &Gl, name: u32, desc: &SamplerDesc, sampling: Sampling, most_anisotropy: f32) {
    use glow::*;
    let is_nearest = sampling.has(Sampling::NEAREST) && !desc.compares;
    let [mag, min, mip] =
        [desc.mag_filter, desc.min_filter, desc.mip_filter].map(|it| if is_nearest { Filter::Nearest } else { it });
    let mipmapped = [[NEAREST_MIPMAP_NEAREST, LINEAR_MIPMAP_NEAREST], [NEAREST_MIPMAP_LINEAR, LINEAR_MIPMAP_LINEAR]];
    let min = if desc.mipmapped { mipmapped[mip as usize][min as usize] } else { enums::filter(min) };
    gl.SamplerParameteri(name, TEXTURE_MAG_FILTER, enums::filter(mag));
    gl.SamplerParameteri(name, TEXTURE_MIN_FILTER, min);
    for (axis, wrap) in [TEXTURE_WRAP_S, TEXTURE_WRAP_T, TEXTURE_WRAP_R].into_iter().zip(desc.wrap) {
        gl.SamplerParameteri(name, axis, enums::wrap(wrap));
    }
    gl.SamplerParameterf(name, TEXTURE_MIN_LOD, desc.lod[0]);
    gl.SamplerParameterf(name, TEXTURE_MAX_LOD, desc.lod[1]);
    if desc.compares {
        gl.SamplerParameteri(name, TEXTURE_COMPARE_MODE, COMPARE_REF_TO_TEXTURE);
        gl.SamplerParameteri(name, TEXTURE_COMPARE_FUNC, enums::compare(desc.compare));
    }
    match (desc.wrap.contains(&Wrap::ClampToBorder), desc.integer_border) {
        (true, true) => gl.SamplerParameterIuiv(name, TEXTURE_BORDER_COLOR, &desc.border),
        (true, false) => gl.SamplerParameterfv(name, TEXTURE_BORDER_COLOR, &desc.border),
        (false, _) => {}
    }
    if desc.anisotropy > 1.0 && most_anisotropy > 1.0 && !is_nearest {
        gl.SamplerParameterf(name, TEXTURE_MAX_ANISOTROPY, desc.anisotropy.min(most_anisotropy));
    }
    if sampling.has(Sampling::SKIP_DECODE) {
        const TEXTURE_SRGB_DECODE: u32 = 0x8A48;
        const SKIP_DECODE: u32 = 0x8A4A;
        gl.SamplerParameteri(name, TEXTURE_SRGB_DECODE, SKIP_DECODE);
    }
}
