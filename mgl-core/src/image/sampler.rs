//! Sampler objects, and how GL's sampling state divides between the device's sampler and the shader.

use std::num::NonZeroU32;

use mgl_hal::{self as hal, Features};
use mgl_state::format::ComponentKind;
use mgl_state::texture::{CompareFunc, Filter, SamplerState, TextureTarget, Wrap};
use mgl_transpile::{Comparison, ShaderWrap, TextureKey};
use parking_lot::Mutex;

use super::{Stamp, StoredFormat};
use crate::objects::Label;

pub(crate) struct SamplerObject {
    pub name: NonZeroU32,
    pub label: Label,
    pub(super) stamp: Stamp,
    pub state: Mutex<SamplerState>,
}

impl SamplerObject {
    pub fn new(name: NonZeroU32) -> Self {
        Self { name, label: Label::default(), stamp: Stamp::new(), state: Mutex::default() }
    }

    /// Outdates what was resolved with its old state.
    pub fn changed(&self) {
        self.stamp.advance();
    }
}

/// One texture as one shader samples it.
pub(super) struct Sampling<'a> {
    pub capabilities: &'a hal::Capabilities,
    pub state: &'a SamplerState,
    pub target: TextureTarget,
    pub format: StoredFormat,
    /// Whether shaders see integers, which stencil is too.
    pub integer: bool,
    pub shadow: bool,
    pub seamless: bool,
    /// The sampler's and the unit's together.
    pub lod_bias: f32,
}

impl Sampling<'_> {
    /// The device's sampler. What it cannot do goes into `key`.
    pub fn describe(&self, key: &mut TextureKey) -> hal::SamplerDesc {
        let (state, capabilities) = (self.state, self.capabilities);
        let filter = |filter| {
            if filter == Filter::Linear && self.can_filter() { hal::Filter::Linear } else { hal::Filter::Nearest }
        };
        let mip_filter = state.min_filter.mipmap_filter();
        let mut desc = hal::SamplerDesc {
            mag_filter: filter(state.mag_filter),
            min_filter: filter(state.min_filter.texel_filter()),
            mip_filter: mip_filter.map_or(hal::Filter::Nearest, filter),
            mipmapped: mip_filter.is_some(),
            wrap: [hal::Wrap::ClampToEdge; 3],
            compares: self.shadow,
            compare: if self.shadow { compare(state.compare_func) } else { hal::Compare::Never },
            non_seamless: self.target.is_cube() && !self.seamless && capabilities.has(Features::NON_SEAMLESS_CUBE),
            lod: [state.min_lod.min(state.max_lod), state.max_lod.max(state.min_lod)]
                .map(|lod| if lod.is_nan() { 0.0 } else { lod }),
            ..Default::default()
        };
        let linear = [desc.min_filter, desc.mag_filter].contains(&hal::Filter::Linear);
        if linear {
            desc.anisotropy = state.max_anisotropy.min(capabilities.limits.anisotropy);
        }
        if capabilities.has(Features::SAMPLER_LOD_BIAS) {
            desc.lod_bias = self.lod_bias;
        } else {
            key.lod_bias = self.lod_bias != 0.0;
        }

        let wrapped_axes = match self.target {
            _ if self.target.is_cube() => {
                if desc.non_seamless {
                    2
                } else {
                    0
                }
            }
            target => (target.dimensions() - u32::from(target.is_array())) as usize,
        };
        let border = self.device_border();
        for axis in 0..wrapped_axes {
            (desc.wrap[axis], key.wrap[axis]) = self.wrap(state.wrap[axis], linear, border.is_some());
        }
        if self.target.is_cube() {
            key.wrap = Default::default();
            key.clamp_to_face = linear && !self.seamless && !desc.non_seamless;
        }
        if let Some(border) = border.filter(|_| desc.wrap.contains(&hal::Wrap::ClampToBorder)) {
            (desc.border, desc.integer_border) = (border, self.integer);
        }
        key.linear =
            linear && key.wrap.iter().any(|wrap| matches!(wrap, ShaderWrap::Border | ShaderWrap::ClampAndBorder));
        if self.shadow && key.wrap.iter().any(|wrap| matches!(wrap, ShaderWrap::Border | ShaderWrap::ClampAndBorder)) {
            key.border_comparison = comparison(state.compare_func);
        }
        desc
    }

    fn can_filter(&self) -> bool {
        !self.integer && (self.shadow || self.format.filters(self.capabilities))
    }

    fn wrap(&self, wrap: Wrap, linear: bool, native_border: bool) -> (hal::Wrap, ShaderWrap) {
        use hal::Wrap::{ClampToBorder, ClampToEdge};
        match wrap {
            Wrap::Repeat => (hal::Wrap::Repeat, ShaderWrap::Native),
            Wrap::MirroredRepeat => (hal::Wrap::MirroredRepeat, ShaderWrap::Native),
            Wrap::MirrorClampToEdge if self.capabilities.has(Features::MIRROR_CLAMP_TO_EDGE) => {
                (hal::Wrap::MirrorClampToEdge, ShaderWrap::Native)
            }
            Wrap::MirrorClampToEdge => (ClampToEdge, ShaderWrap::MirrorClampToEdge),
            Wrap::ClampToBorder if native_border => (ClampToBorder, ShaderWrap::Native),
            Wrap::ClampToBorder => (ClampToEdge, ShaderWrap::Border),
            // A nearest filter never reaches the border under `GL_CLAMP`, so it must not be drawn in by the other one.
            Wrap::Clamp if linear && self.state.min_filter.texel_filter() == self.state.mag_filter => {
                match native_border {
                    true => (ClampToBorder, ShaderWrap::Clamp),
                    false => (ClampToEdge, ShaderWrap::ClampAndBorder),
                }
            }
            _ => (ClampToEdge, ShaderWrap::Native),
        }
    }

    /// The word that stands for 1 in a colour of this texture.
    pub fn one(&self) -> u32 {
        if self.integer { 1 } else { 1f32.to_bits() }
    }

    /// The border colour within the format's range, before any swizzle (GL 4.6 §8.14.2).
    pub fn border(&self) -> [u32; 4] {
        let (color, format) = (self.state.border_color, self.format.gl);
        let bits = if format.base().is_color() { format.bits() } else { [8; 4] };
        std::array::from_fn(|at| {
            let (word, float) = (color.0[at], color.floats()[at]);
            let unused = 32 - u32::from(bits[at].clamp(1, 32));
            match format.kind() {
                ComponentKind::Int => (word as i32).clamp(i32::MIN >> unused, i32::MAX >> unused) as u32,
                _ if self.integer => word.min(u32::MAX >> unused),
                ComponentKind::Unorm => float.clamp(0.0, 1.0).to_bits(),
                ComponentKind::Snorm => float.clamp(-1.0, 1.0).to_bits(),
                _ if format.base().is_color() && !format.is_signed() => float.max(0.0).to_bits(),
                _ => word,
            }
        })
    }

    /// The border that the device is given, if it has one that agrees in the channels that matter.
    fn device_border(&self) -> Option<[u32; 4]> {
        let (border, one) = (self.border(), self.one());
        let base = self.format.gl.base();
        let present = if base.is_color() { base.channels() } else { [true, false, false, false] };
        let agrees = |fixed: &[u32; 4]| (0..4).all(|at| !present[at] || fixed[at] == border[at]);
        let fixed = [[0; 4], [one; 4], [0, 0, 0, one]].into_iter().find(agrees);
        let custom = self.capabilities.has(Features::CUSTOM_BORDER_COLOR).then_some(border);
        fixed.or(custom).filter(|_| self.capabilities.has(Features::CLAMP_TO_BORDER))
    }
}

fn compare(function: CompareFunc) -> hal::Compare {
    use hal::Compare::*;
    [Never, Less, Equal, LessEqual, Greater, NotEqual, GreaterEqual, Always][function.index()]
}

/// The translator's name for a comparison.
pub(crate) fn comparison(function: CompareFunc) -> Comparison {
    use Comparison::*;
    [Never, Less, Equal, LessOrEqual, Greater, NotEqual, GreaterOrEqual, Always][function.index()]
}
