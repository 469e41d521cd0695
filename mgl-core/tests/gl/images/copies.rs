use super::*;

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
