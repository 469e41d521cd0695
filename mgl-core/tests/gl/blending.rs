//! Blending and logic operations, on the device and in the shader.

use mgl_core::Result;
use mgl_core::prelude::*;

use crate::harness::*;

/// Each three vertices cover the viewport again.
const LAYERS: &str = "#version 330
void main() { int corner = gl_VertexID % 3; gl_Position = vec4(corner == 1 ? 3.0 : -1.0, corner == 2 ? 3.0 : -1.0, 0.0, 1.0); }";

/// Runs a test natively, through framebuffer fetch where the device has it, and through copies.
fn every_way(feature: &str, test: impl Fn(&mut Context) -> Result<()>) {
    with_and_without(&[feature], &test);
    let mut copies = config("gles");
    copies.disabled_features = vec![feature.into(), "FRAMEBUFFER_FETCH".into()];
    run(builder(&copies), test);
}

#[test]
fn each_primitive_of_a_draw_takes_part_in_a_logic_operation() {
    every_way("LOGIC_OP", |gl| {
        let program = use_shaders(gl, LAYERS, UNIFORM_COLOR)?;
        set(gl, program, "color", &[1.0f32, 0.2, 0.0, 0.0])?;
        gl.clear_color([0.0, 1.0, 1.0, 1.0]);
        gl.clear(BufferMask::COLOR)?;
        gl.enable(Capability::ColorLogicOp)?;
        gl.logic_op(LogicOp::Xor);
        gl.draw_arrays(Primitive::Triangles, 0..6)?;
        assert_eq!(pixel(gl, 3, 3)?, [0, 255, 255, 255]);
        gl.draw_arrays(Primitive::Triangles, 0..9)?;
        assert_eq!(pixel(gl, 3, 3)?, [255, 204, 255, 255]);
        Ok(())
    });
}

#[test]
fn a_second_colour_weighs_the_destination() {
    let fragment = "#version 330
        layout(location = 0, index = 0) out vec4 color; layout(location = 0, index = 1) out vec4 weight;
        void main() { color = vec4(0.2, 0.0, 0.0, 0.0); weight = vec4(1.0, 0.0, 0.4, 1.0); }";
    every_way("DUAL_SOURCE_BLEND", |gl| {
        use_shaders(gl, LAYERS, fragment)?;
        gl.clear_color([0.0, 1.0, 1.0, 1.0]);
        gl.clear(BufferMask::COLOR)?;
        gl.enable(Capability::Blend)?;
        gl.blend_func(BlendFactor::One, BlendFactor::Src1Color);
        gl.draw_arrays(Primitive::Triangles, 0..6)?;
        assert_eq!(pixel(gl, 3, 3)?, [102, 0, 41, 255]);
        Ok(())
    });
}

#[test]
fn each_draw_buffer_has_its_own_blending_and_mask() {
    let fragment = "#version 330
        out vec4 colors[2];
        void main() { colors[0] = vec4(0.2); colors[1] = vec4(0.4); }";
    every_way("INDEPENDENT_BLEND", |gl| {
        use_shaders(gl, LAYERS, fragment)?;
        let framebuffer = gl.create_framebuffer();
        for index in 0..2 {
            let texture = gl.create_texture(TextureTarget::D2);
            gl.texture_storage(texture.into(), 1, InternalFormat::Rgba8, Extent::d2(SIZE, SIZE))?;
            gl.framebuffer_texture(framebuffer.into(), Attachment::Color(index), Some(texture), 0, TexturePart::Whole)?;
        }
        gl.draw_buffers(framebuffer.into(), &[0, 1].map(ColorBuffer::Attachment))?;
        gl.bind_framebuffer(FramebufferTarget::Both, Some(framebuffer))?;
        gl.clear(BufferMask::COLOR)?;
        gl.blend_func(BlendFactor::One, BlendFactor::One);
        gl.set_enabled_indexed(Capability::Blend, 0, true)?;
        gl.color_mask(Some(1), [true, false, true, true])?;
        gl.draw_arrays(Primitive::Triangles, 0..6)?;
        assert_eq!(pixel(gl, 3, 3)?, [102; 4]);
        gl.read_buffer(framebuffer.into(), ColorBuffer::Attachment(1))?;
        assert_eq!(pixel(gl, 3, 3)?, [102, 0, 102, 102]);
        Ok(())
    });
}
