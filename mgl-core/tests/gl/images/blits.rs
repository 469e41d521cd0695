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
fn a_clear_obeys_the_scissor_and_the_masks() {
    everywhere(|gl| {
        let color = filled(gl, InternalFormat::Rgba8, 2, &[BLUE; 2])?;
        let stencil = storage(gl, TextureTarget::D2, 1, InternalFormat::Stencil8, Extent::d2(2, 1))?;
        let framebuffer = attached(gl, Attachment::Color(0), color)?;
        gl.framebuffer_texture(framebuffer.into(), Attachment::Stencil, Some(stencil), 0, TexturePart::Whole)?;
        gl.bind_framebuffer(FramebufferTarget::Draw, Some(framebuffer))?;
        gl.clear_framebuffer(FramebufferRef::DRAW, ClearValue::Stencil(0x0f))?;
        gl.enable(Capability::ScissorTest)?;
        gl.scissor(1, 0, 5, 5)?;
        gl.color_mask(None, [true, false, false, false])?;
        gl.stencil_mask_separate(Face::Front, 0x3c);
        gl.clear_color([1.0, 1.0, 0.0, 0.0]);
        gl.clear_stencil(0xf0);
        gl.clear(BufferMask::COLOR | BufferMask::STENCIL)?;
        assert_eq!(colors(gl, color, 0)?, [BLUE, [255, 0, 255, 255]]);
        assert_eq!(stencils(gl, stencil)?, [0x0f, 0x33]);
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
fn the_framebuffer_is_copied_into_one_slice() {
    everywhere(|gl| {
        let texture = storage(gl, TextureTarget::D3, 1, InternalFormat::R8, Extent::d3(1, 1, 2))?;
        gl.clear_texture(texture, 0, None, Pixels::rgba8(&BLACK))?;
        gl.clear_framebuffer(FramebufferRef::DRAW, ClearValue::Color(0, [1.0; 4]))?;
        gl.copy_texture_sub_image(texture.into(), 0, Region::d3(0, 0, 1, 1, 1, 1), [0, 0])?;
        assert_eq!(colors(gl, texture, 0)?, [BLACK, RED]);
        Ok(())
    });
}

#[test]
fn a_layered_clear_reaches_every_layer_of_every_image() {
    everywhere(|gl| {
        let few = storage(gl, TextureTarget::D2Array, 1, InternalFormat::Rgba8, Extent::d3(1, 1, 2))?;
        let many = storage(gl, TextureTarget::D2Array, 1, InternalFormat::Rgba8, Extent::d3(1, 1, 3))?;
        let framebuffer = attached(gl, Attachment::Color(0), many)?;
        gl.framebuffer_texture(framebuffer.into(), Attachment::Color(1), Some(few), 0, TexturePart::Whole)?;
        gl.clear_framebuffer(framebuffer.into(), ClearValue::Color(0, [0.0, 1.0, 0.0, 1.0]))?;
        assert_eq!(colors(gl, many, 0)?, [GREEN; 3]);
        Ok(())
    });
}

#[test]
fn the_framebuffer_is_captured_into_a_buffer_in_either_order() {
    everywhere(|gl| {
        let buffer = harness::buffer_of(gl, &[BLACK; 2])?;
        gl.bind_buffer(BufferTarget::PixelPack, Some(buffer))?;
        gl.clear_framebuffer(FramebufferRef::DRAW, ClearValue::Color(0, [1.0, 0.0, 0.0, 1.0]))?;
        for (format, offset) in [(PixelFormat::Rgba, 0), (PixelFormat::Bgra, 4)] {
            gl.read_pixels(
                1,
                1,
                1,
                1,
                PixelsMut::new(format, PixelType::UnsignedByte, PixelDestination::buffer(offset)),
            )?;
        }
        assert_eq!(harness::contents::<[u8; 4]>(gl, buffer)?, [RED, BLUE]);
        Ok(())
    });
}

#[test]
fn the_framebuffer_is_copied_into_any_format() {
    use InternalFormat as F;
    everywhere(|gl| {
        gl.clear_framebuffer(FramebufferRef::DRAW, ClearValue::Color(0, [1.0, 0.0, 1.0, 0.0]))?;
        let texture = gl.create_texture(TextureTarget::D2);
        gl.bind_texture(TextureTarget::D2, Some(texture))?;
        let magenta = [255, 0, 255, 255];
        for (format, expected) in
            [(F::Rgba, [255, 0, 255, 0]), (F::Luminance, RED), (F::Rgb9E5, magenta), (F::RgbDxt1, magenta)]
        {
            gl.copy_tex_image(TextureTarget::D2.into(), 0, format, [0, 0], Extent::d2(4, 4), 0)?;
            assert_eq!(colors(gl, texture, 0)?, [expected; 16], "{format}");
        }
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
