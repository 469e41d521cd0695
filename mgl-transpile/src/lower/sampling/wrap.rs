//! Wrap modes that the device's samplers lack: `GL_CLAMP`, mirroring once, and a border of any colour.

use mgl_ir::{Dimension, ExprId, Intrinsic, ScalarKind, TextureOp, Type};

use super::textures::Call;
use crate::lower::{clamp_unit, compare};
use crate::{Hidden, ShaderWrap};

impl Call<'_, '_> {
    /// Wraps the coordinate. If there is a border, gives the share of the result that the texture has.
    pub(super) fn wrap(&mut self) -> Option<ExprId> {
        let b = self.b;
        let axes = usize::from(if self.gl.dimension == Dimension::Cube { 0 } else { self.gl.position_components() });
        let modes = self.key.wrap[..axes].to_vec();
        if modes.iter().all(|&mode| mode == ShaderWrap::Native) {
            return None;
        }
        if modes.iter().any(|mode| !matches!(mode, ShaderWrap::Native | ShaderWrap::Border)) {
            self.fix_gradients();
        }
        if let Some(offset) = self.texture.offset.take() {
            self.move_by(offset);
        }
        let mut parts = b.parts(b.keep(self.coordinate()));
        for (part, mode) in parts.iter_mut().zip(&modes) {
            match mode {
                ShaderWrap::Clamp | ShaderWrap::ClampAndBorder => *part = clamp_unit(b, *part),
                ShaderWrap::MirrorClampToEdge => *part = b.intrinsic(Intrinsic::Abs, &[*part]),
                ShaderWrap::Native | ShaderWrap::Border => {}
            }
        }
        self.texture.coordinate = Some(b.keep(b.construct(b.ty(self.coordinate()), &parts)));
        let bordered =
            (0..).zip(modes).filter(|(_, mode)| matches!(mode, ShaderWrap::Border | ShaderWrap::ClampAndBorder));
        bordered.map(|(axis, _)| self.share_inside(axis)).reduce(|a, share| b.mul(a, share))
    }

    /// For a gather, one share for each of the four texels.
    fn share_inside(&self, axis: u32) -> ExprId {
        let b = self.b;
        let (at, texels) = (b.part(self.coordinate(), axis), b.part(self.extent(), axis));
        let step = |edge, value| b.intrinsic(Intrinsic::Step, &[edge, value]);
        let within = |at, end| b.mul(step(b.float(0.0), at), b.sub(b.float(1.0), step(end, at)));
        if self.texture.op != TextureOp::Sample {
            let sides = if axis == 0 { [-0.5, 0.5, 0.5, -0.5] } else { [0.5, 0.5, -0.5, -0.5] };
            return within(b.add(b.mul(at, texels), b.construct(Type::VEC4, &sides.map(|side| b.float(side)))), texels);
        }
        if !self.key.linear || self.gl.kind != ScalarKind::Float {
            return within(at, b.float(1.0));
        }
        let texels = self.named_level_scale().map_or(texels, |scale| b.div(texels, scale));
        let from_edge = b.intrinsic(Intrinsic::Min, &[at, b.sub(b.float(1.0), at)]);
        clamp_unit(b, b.add(b.mul(from_edge, texels), b.float(0.5)))
    }

    pub(super) fn mix_border(&self, texel: ExprId, inside: ExprId) -> ExprId {
        let (b, ty) = (self.b, self.b.ty(texel));
        let mut border = self.cx.constants.hidden(b, Hidden::BorderColor(self.key.slot), self.gl.kind);
        if let Some(reference) = self.texture.compare {
            border = b.convert(compare(b, self.key.border_comparison, reference, b.part(border, 0)), ScalarKind::Float);
        } else if let TextureOp::Gather(channel) = self.texture.op {
            border = b.part(border, channel.into());
        }
        let border = b.construct(ty.clone(), &[border]);
        if self.gl.kind == ScalarKind::Float {
            return b.intrinsic(Intrinsic::Mix, &[border, texel, inside]);
        }
        b.intrinsic(Intrinsic::Select, &[border, texel, b.construct(ty.with_kind(ScalarKind::Bool), &[inside])])
    }
}
