//! The level of detail: a sampler's bias where the device has none, and the shadow forms that ESSL lacks.

use mgl_ir::{Dimension, ExprId, Intrinsic, Lod, TextureOp};

use super::textures::Call;
use crate::{Hidden, Lacks};

impl Call<'_, '_> {
    pub(super) fn add_bias(&mut self) {
        let b = self.b;
        if !self.key.lod_bias || self.texture.op != TextureOp::Sample {
            return;
        }
        let bias = self.cx.hidden_float(b, Hidden::LodBias(self.key.slot));
        match self.texture.lod {
            Lod::Implicit if self.has_derivatives => self.texture.lod = Lod::Bias(bias),
            Lod::Implicit => self.texture.lod = Lod::Level(bias),
            Lod::Bias(own) => self.texture.lod = Lod::Bias(b.add(own, bias)),
            Lod::Level(level) => self.texture.lod = Lod::Level(b.add(level, bias)),
            Lod::Gradient(..) => self.scale_gradients(bias),
        }
    }

    /// If the call names a level, how many texels of the base level one of its texels spans.
    pub(super) fn named_level_scale(&self) -> Option<ExprId> {
        let (b, Lod::Level(level)) = (self.b, self.texture.lod) else { return None };
        let level = b.intrinsic(Intrinsic::Max, &[b.intrinsic(Intrinsic::Round, &[level]), b.float(0.0)]);
        Some(b.intrinsic(Intrinsic::Exp2, &[level]))
    }

    fn scale_gradients(&mut self, levels: ExprId) {
        let b = self.b;
        let scale = b.keep(b.intrinsic(Intrinsic::Exp2, &[levels]));
        self.map_gradients(|gradient| b.mul(gradient, scale));
    }

    /// Spells out the derivatives of the coordinate as it is now, so that changing it no longer changes the level.
    pub(super) fn fix_gradients(&mut self) {
        let (b, lod) = (self.b, self.texture.lod);
        if !self.has_derivatives || self.texture.op != TextureOp::Sample || !matches!(lod, Lod::Implicit | Lod::Bias(_))
        {
            return;
        }
        self.texture.coordinate = Some(b.keep(self.coordinate()));
        let components = b.ty(self.coordinate()).rows() - u8::from(self.device.arrayed);
        let [x, y] = [Intrinsic::DFdx, Intrinsic::DFdy]
            .map(|along| b.intrinsic(along, &[b.slice(self.coordinate(), 0, components)]));
        self.texture.lod = Lod::Gradient(x, y);
        if let Lod::Bias(bias) = lod {
            self.scale_gradients(bias);
        }
    }

    /// Without `GL_EXT_texture_shadow_lod`, array and cube shadow samplers take gradients but no level or bias.
    pub(super) fn avoid_shadow_levels(&mut self) {
        let (b, is_cube) = (self.b, self.device.dimension == Dimension::Cube);
        let affected = self.device.shadow && (self.device.arrayed || is_cube) && self.texture.op == TextureOp::Sample;
        if !affected || !self.cx.target.is_essl() {
            return;
        }
        // No version of ESSL has gradients for a cube map array's shadow sampler.
        let takes_gradients = !(is_cube && self.device.arrayed);
        match self.texture.lod {
            Lod::Gradient(..) if !takes_gradients => self.texture.lod = Lod::Implicit,
            _ if !self.cx.lacks(Lacks::SHADOW_LOD) => {}
            _ if !takes_gradients => self.texture.lod = Lod::Implicit,
            Lod::Bias(_) if is_cube => self.fix_gradients(),
            Lod::Implicit if self.texture.offset.is_none() => {}
            Lod::Implicit | Lod::Bias(_) if self.has_derivatives => self.fix_gradients(),
            Lod::Gradient(..) => {}
            lod => {
                // One texel of the base level along the first axis is level 0. A cube's faces span two units.
                let extent = self.extent();
                let step = b.div(b.float(if is_cube { 2.0 } else { 1.0 }), b.part(extent, 0));
                let mut gradient = vec![b.float(0.0); usize::from(self.device.position_components())];
                let zero = b.construct(b.ty(extent), &gradient);
                gradient[0] = step;
                self.texture.lod = Lod::Gradient(b.construct(b.ty(extent), &gradient), zero);
                if let Lod::Level(level) = lod {
                    self.scale_gradients(level);
                }
            }
        }
    }
}
