//! What `glEnable` switches in the fixed-function stages.

use mgl_state::gl_enum;

gl_enum! {
    /// A switch of `glEnable` that this layer keeps. Those of textures belong to the active texture unit.
    pub enum Switch {
        Light0 = LIGHT0, Light1 = LIGHT1, Light2 = LIGHT2, Light3 = LIGHT3,
        Light4 = LIGHT4, Light5 = LIGHT5, Light6 = LIGHT6, Light7 = LIGHT7,
        Lighting = LIGHTING,
        ColorMaterial = COLOR_MATERIAL,
        Normalize = NORMALIZE,
        RescaleNormal = RESCALE_NORMAL,
        Fog = FOG,
        ColorSum = COLOR_SUM,
        LineStipple = LINE_STIPPLE,
        IndexLogicOp = INDEX_LOGIC_OP,
        AutoNormal = AUTO_NORMAL,
        Texture1D = TEXTURE_1D,
        Texture2D = TEXTURE_2D,
        TextureRectangle = TEXTURE_RECTANGLE,
        Texture3D = TEXTURE_3D,
        TextureCube = TEXTURE_CUBE_MAP,
        TextureGenS = TEXTURE_GEN_S,
        TextureGenT = TEXTURE_GEN_T,
        TextureGenR = TEXTURE_GEN_R,
        TextureGenQ = TEXTURE_GEN_Q,
    }
}

impl Switch {
    pub(crate) fn is_per_unit(self) -> bool {
        self >= Self::Texture1D
    }
}

/// A set of switches.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub(crate) struct Switches(u64);

impl Switches {
    #[inline]
    pub fn has(self, switch: Switch) -> bool {
        self.0 >> switch.index() & 1 != 0
    }

    /// A bit for each switch from `first` to `last`.
    #[inline]
    pub fn bits(self, first: Switch, last: Switch) -> u32 {
        (self.0 >> first.index() & ((2 << (last.index() - first.index())) - 1)) as u32
    }

    pub fn set(&mut self, switch: Switch, enabled: bool) {
        self.0 = self.0 & !(1 << switch.index()) | u64::from(enabled) << switch.index();
    }

    /// Takes the switches from `first` to `last` from another set.
    pub fn restore(&mut self, saved: Self, first: Switch, last: Switch) {
        Switch::ALL[first.index()..=last.index()].iter().for_each(|&switch| self.set(switch, saved.has(switch)));
    }
}
