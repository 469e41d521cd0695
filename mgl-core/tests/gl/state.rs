//! Fixed-function state and its queries.

use mgl_core::prelude::*;

use crate::harness::*;

#[test]
fn state_reads_back_in_each_type() {
    on_both(|gl| {
        gl.blend_color([1.0, 0.0, -1.0, 0.5]);
        gl.viewport_array(3, &[[1.25, 2.75, 3.0, 4.0]])?;
        assert_eq!(gl.get(gl::BLEND_COLOR)?.to_i32s(), [i32::MAX, 0, -i32::MAX, 1 << 30]);
        assert_eq!(gl.get(gl::BLEND_COLOR)?.to_bools(), [true, false, true, true]);
        assert_eq!(gl.get_indexed(gl::VIEWPORT, 3)?.to_i32s(), [1, 3, 3, 4]);
        assert_eq!(gl.get(gl::VIEWPORT)?.to_f32s(), [0.0, 0.0, 8.0, 8.0]);
        assert_eq!(gl.get(gl::STENCIL_WRITEMASK)?.to_i32s(), [-1]);
        assert_eq!(error_of(gl.get_indexed(gl::VIEWPORT, 16)), ErrorCode::InvalidValue);
        assert_eq!(error_of(gl.get(gl::ALPHA_TEST)), ErrorCode::InvalidEnum);
        Ok(())
    });
}

#[test]
fn depth_stencil_and_blending_apply() {
    on_both(|gl| {
        let program = use_shaders(gl, COVER, UNIFORM_COLOR)?;
        let draw = |gl: &mut Context, color: [f32; 4]| {
            set(gl, program, "color", &color)?;
            gl.draw_arrays(Primitive::Triangles, 0..3)?;
            pixel(gl, 0, 0)
        };
        gl.enable(Capability::DepthTest)?;
        assert_eq!(draw(gl, [1.0, 0.0, 0.0, 1.0])?, RED);
        assert_eq!(draw(gl, [0.0, 1.0, 0.0, 1.0])?, RED, "equal depth is not less");
        gl.disable(Capability::DepthTest)?;

        gl.enable(Capability::StencilTest)?;
        gl.stencil_func_separate(Face::Front, CompareFunc::Equal, 0, 0xff);
        gl.stencil_op_separate(Face::Front, StencilOp::Keep, StencilOp::Keep, StencilOp::Increment);
        assert_eq!(draw(gl, [0.0, 0.0, 1.0, 1.0])?, BLUE);
        assert_eq!(draw(gl, [0.0, 1.0, 0.0, 1.0])?, BLUE, "the stencil is 1 by now");
        gl.disable(Capability::StencilTest)?;

        gl.enable(Capability::Blend)?;
        gl.blend_func(BlendFactor::One, BlendFactor::One);
        assert_eq!(draw(gl, [1.0, 0.0, 0.0, 0.0])?, [255, 0, 255, 255]);

        gl.enable(Capability::CullFace)?;
        gl.front_face(Winding::Clockwise);
        assert_eq!(draw(gl, [1.0; 4])?, [255, 0, 255, 255], "the triangle faces back");
        Ok(())
    });
}
