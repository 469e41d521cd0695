use super::*;

#[test]
fn a_blit_scales_mirrors_and_clips() {
    let cases = [
        ([0, 0, 2, 1], [0, 0, 4, 1], [RED, RED, GREEN, GREEN]),
        ([2, 0, 0, 1], [1, 0, 3, 1], [BLUE, GREEN, RED, BLUE]),
        ([0, 0, 2, 1], [-1, 0, 5, 1], [RED, RED, GREEN, GREEN]),
        ([-1, 0, 3, 1], [0, 0, 4, 1], [BLUE, RED, GREEN, BLUE]),
        ([i32::MIN, 0, i32::MAX, 1], [i32::MIN, 0, i32::MAX, 1], [RED, GREEN, BLUE, BLUE]),
    ];
    everywhere(|gl| {
        let source = filled(gl, InternalFormat::Rgb8, 2, &[RED, GREEN])?;
        let read = attached(gl, Attachment::Color(0), source)?;
        for format in [InternalFormat::Rgb8, InternalFormat::Rgba16F] {
            for (from, to, expected) in cases {
                let destination = filled(gl, format, 4, &[BLUE; 4])?;
                let draw = attached(gl, Attachment::Color(0), destination)?;
                gl.blit_framebuffer(read.into(), draw.into(), from, to, BufferMask::COLOR, Filter::Nearest)?;
                assert_eq!(colors(gl, destination, 0)?, expected, "{from:?} to {to:?}");
            }
        }
        Ok(())
    });
}

#[test]
fn the_front_and_back_buffers_are_apart() {
    everywhere(|gl| {
        for (buffer, color) in
            [(WindowBuffer::FrontAndBack, [1.0, 0.0, 0.0, 1.0]), (WindowBuffer::Back, [0.0, 1.0, 0.0, 1.0])]
        {
            gl.draw_buffer(FramebufferRef::DRAW, ColorBuffer::Window(buffer))?;
            gl.clear_framebuffer(FramebufferRef::DRAW, ClearValue::Color(0, color))?;
        }
        assert_eq!(pixel(gl, 0, 0)?, GREEN);
        gl.read_buffer(FramebufferRef::READ, ColorBuffer::Window(WindowBuffer::Front))?;
        assert_eq!(pixel(gl, 0, 0)?, RED);
        Ok(())
    });
}

#[test]
fn a_normalised_target_saturates_in_any_storage() {
    use InternalFormat as F;
    everywhere(|gl| {
        for (format, least) in [(F::Rgba16, 0), (F::Rgba8Snorm, -1)] {
            let texture = filled(gl, format, 1, &[BLACK])?;
            let framebuffer = attached(gl, Attachment::Color(0), texture)?;
            gl.clamp_color(ClampTarget::Fragment, ClampMode::Never)?;
            for blends in [false, true] {
                gl.bind_framebuffer(FramebufferTarget::Draw, Some(framebuffer))?;
                shade(gl, "", "vec4(3, -3, 0.75, 1)")?;
                if blends {
                    gl.enable(Capability::Blend)?;
                    gl.blend_func(BlendFactor::One, BlendFactor::One);
                    gl.draw_arrays(Primitive::Triangles, 0..3)?;
                    gl.disable(Capability::Blend)?;
                }
                gl.bind_framebuffer(FramebufferTarget::Draw, None)?;
                nearest(gl, texture)?;
                let expected = format!("vec4(1, {least}, {}, 1)", if blends { 1.0 } else { 0.75 });
                let is_near = format!("step(abs(texture(source, vec2(0.5)) - {expected}), vec4(0.01))");
                assert_eq!(shade(gl, "uniform sampler2D source;", &is_near)?, WHITE, "{format}, {blends}");
            }
        }
        Ok(())
    });
}
