//! Cube maps: filtering that stops at the edge of a face, and arrays of them on a device that has none.

use mgl_ir::{ExprId, Intrinsic, Lod, Texture, TextureOp, Type};

use super::textures::Call;
use crate::Hidden;

impl Call<'_, '_> {
    /// Keeps the direction half a texel inside its face, so that a seamless filter never reaches the next one.
    pub(super) fn clamp_to_face(&mut self) {
        let b = self.b;
        self.fix_gradients();
        let call = |intrinsic, operands: &[ExprId]| b.intrinsic(intrinsic, operands);
        self.texture.coordinate = Some(b.keep(self.coordinate()));
        let lengths = b.keep(call(Intrinsic::Abs, &[b.slice(self.coordinate(), 0, 3)]));
        let [x, y, z] = [0, 1, 2].map(|axis| b.part(lengths, axis));
        let major = b.keep(call(Intrinsic::Max, &[call(Intrinsic::Max, &[x, y]), z]));
        let texels = b.part(self.extent(), 0);
        let level = match self.texture.lod {
            Lod::Level(level) => level,
            Lod::Gradient(dx, dy) => {
                let step = call(Intrinsic::Max, &[call(Intrinsic::Length, &[dx]), call(Intrinsic::Length, &[dy])]);
                call(Intrinsic::Log2, &[b.div(b.mul(step, texels), b.mul(major, b.float(2.0)))])
            }
            _ => b.float(0.0),
        };
        let last_level = b.part(self.cx.hidden_float(b, Hidden::LodRange(self.key.slot)), 1);
        let level = call(Intrinsic::Clamp, &[call(Intrinsic::Floor, &[level]), b.float(0.0), last_level]);
        let share = b.sub(b.float(1.0), b.div(call(Intrinsic::Exp2, &[level]), texels));
        let bound = b.keep(b.mul(major, call(Intrinsic::Max, &[share, b.float(0.0)])));
        // On an edge, the later axis is the major one.
        let along_z = b.ge(z, major);
        let along_y = b.and(b.ge(y, major), b.not(along_z));
        let is_major =
            b.construct(Type::Vector(mgl_ir::ScalarKind::Bool, 3), &[b.not(b.or(along_y, along_z)), along_y, along_z]);
        self.map_position(3, |direction| {
            call(Intrinsic::Select, &[call(Intrinsic::Clamp, &[direction, b.neg(bound), bound]), direction, is_major])
        });
    }

    /// Turns a direction and a cube into a position and a layer of a 2D array (GL 4.6 table 8.19).
    pub(super) fn project_onto_face(&mut self) {
        let b = self.b;
        self.fix_gradients();
        let coordinate = b.keep(self.coordinate());
        let direction = b.slice(coordinate, 0, 3);
        let [x, y, z] = [0, 1, 2].map(|axis| b.intrinsic(Intrinsic::Abs, &[b.part(direction, axis)]));
        let along_z = b.keep(b.and(b.ge(z, x), b.ge(z, y)));
        let along_y = b.keep(b.ge(y, x));
        let by_axis = |x, y, z| b.conditional(along_z, z, b.conditional(along_y, y, x));
        let major = by_axis(b.part(direction, 0), b.part(direction, 1), b.part(direction, 2));
        let sign = b.keep(b.conditional(b.lt(major, b.float(0.0)), b.float(-1.0), b.float(1.0)));
        // A vector as (s, t, distance to the face).
        let to_face = |vector: ExprId| {
            let vector = b.keep(vector);
            let [x, y, z] = [0, 1, 2].map(|axis| b.part(vector, axis));
            let frame = |s, t, major| b.construct(Type::VEC3, &[s, t, b.mul(major, sign)]);
            b.keep(by_axis(
                frame(b.mul(b.neg(z), sign), b.neg(y), x),
                frame(x, b.mul(z, sign), y),
                frame(b.mul(x, sign), b.neg(y), z),
            ))
        };
        let face = to_face(direction);
        // A direction of zero must not become NaN, on which llvmpipe reads outside the texture.
        let distance = b.keep(b.intrinsic(Intrinsic::Max, &[b.part(face, 2), b.float(1e-30)]));
        let on_face = b.keep(b.div(b.slice(face, 0, 2), distance));
        self.map_gradients(|gradient| {
            let change = to_face(gradient);
            b.div(b.sub(b.slice(change, 0, 2), b.mul(on_face, b.part(change, 2))), b.mul(distance, b.float(2.0)))
        });

        let size = b.texture(Texture {
            lod: Lod::Level(b.int(0)),
            ..Texture::new(TextureOp::Size, self.texture.sampler, None)
        });
        let last_cube = b.convert(b.sub(b.div(b.part(size, 2), b.int(6)), b.int(1)), mgl_ir::ScalarKind::Float);
        let cube = b.intrinsic(
            Intrinsic::Clamp,
            &[b.intrinsic(Intrinsic::RoundEven, &[b.part(coordinate, 3)]), b.float(0.0), last_cube],
        );
        let side = b.add(by_axis(b.float(0.5), b.float(2.5), b.float(4.5)), b.mul(sign, b.float(-0.5)));
        let position = b.add(b.mul(on_face, b.float(0.5)), b.float(0.5));
        self.texture.coordinate = Some(b.construct(Type::VEC3, &[position, b.add(b.mul(cube, b.float(6.0)), side)]));
    }
}
