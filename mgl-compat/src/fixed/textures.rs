//! What kind of texture each unit of fixed function has, which decides the code of the fragment stage.
//!
//! Finding that out takes the texture's lock, and games switch among hundreds of textures of a few kinds. So the kinds
//! are remembered by the stamps of the texture and the sampler.

use crate::state::{MAX_TEXTURE_UNITS, TextureUnit};
use mgl_core::Context;
use mgl_state::format::BaseFormat;
use mgl_state::texture::{CompareMode, TextureTarget};

const REMEMBERED: usize = 64;

/// What a unit's enabled and complete texture is like.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub(crate) struct Sampled {
    pub target: TextureTarget,
    /// For a depth texture, what its depth texture mode makes it.
    pub base: BaseFormat,
    pub compares: bool,
}

impl Sampled {
    #[cold]
    fn of(gl: &Context, unit: u32, target: TextureTarget) -> Option<Self> {
        let (format, parameters) = gl.sampled_texture(unit, target)?;
        let is_depth = format.base().has_depth();
        let as_depth = BaseFormat::from_gl(parameters.depth_texture_mode.to_gl()).filter(|_| is_depth);
        let compares = is_depth && parameters.sampler.compare_mode != CompareMode::None;
        Some(Self { target, base: as_depth.unwrap_or(format.base()), compares })
    }
}

pub(super) struct EnabledTextures {
    /// Each unit that is enabled, with its target and the stamps that it last had. No texture has the stamp 0.
    units: Vec<(u32, TextureTarget, [u64; 2])>,
    pub sampled: [Option<Sampled>; MAX_TEXTURE_UNITS],
    remembered: [([u64; 2], Option<Sampled>); REMEMBERED],
}

impl Default for EnabledTextures {
    fn default() -> Self {
        Self { units: Vec::new(), sampled: Default::default(), remembered: [([0; 2], None); REMEMBERED] }
    }
}

impl EnabledTextures {
    /// Takes note of which targets are enabled.
    pub fn choose(&mut self, units: &[TextureUnit]) {
        self.units.clear();
        self.units.extend((0..).zip(units).filter_map(|(index, unit)| Some((index, unit.target()?, [0; 2]))));
        self.sampled = Default::default();
    }

    /// Looks at the textures of the enabled units, and tells whether one is now of another kind.
    #[inline]
    pub fn poll(&mut self, gl: &Context) -> bool {
        let mut changed = false;
        for (unit, target, seen) in &mut self.units {
            let stamps = gl.sampled_texture_stamp(*unit, *target);
            if std::mem::replace(seen, stamps) == stamps {
                continue;
            }
            let known = &mut self.remembered[(stamps[0] ^ stamps[1]) as usize % REMEMBERED];
            if known.0 != stamps {
                *known = (stamps, Sampled::of(gl, *unit, *target));
            }
            changed |= std::mem::replace(&mut self.sampled[*unit as usize], known.1) != known.1;
        }
        changed
    }
}
