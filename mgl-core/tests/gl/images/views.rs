use super::*;

#[test]
fn a_view_and_its_original_see_each_others_writes() {
    everywhere(|gl| {
        let original = storage(gl, TextureTarget::D2Array, 2, InternalFormat::R32Ui, Extent::d3(2, 2, 2))?;
        let view = gl.gen_texture();
        gl.texture_view(view, TextureTarget::D2, original, InternalFormat::Rgba8, 1..2, 1..2)?;
        gl.bind_texture_unit(0, Some(view))?;
        for color in [RED, BLUE] {
            let word = Pixels::new(PixelFormat::RedInteger, PixelType::UnsignedInt, color.as_slice());
            gl.texture_sub_image(original.into(), 1, Region::d3(0, 0, 1, 1, 1, 1), word)?;
            assert_eq!(shade(gl, "uniform sampler2D source;", "texture(source, vec2(0.5))")?, color);
        }
        gl.bind_texture_unit(0, None)?;
        let framebuffer = attached(gl, Attachment::Color(0), view)?;
        gl.bind_framebuffer(FramebufferTarget::Draw, Some(framebuffer))?;
        for (value, color) in [("vec4(0, 1, 0, 1)", GREEN), ("vec4(1)", WHITE)] {
            shade(gl, "", value)?;
            assert_eq!(
                contents::<[u8; 4], 2>(gl, original, 1, PixelFormat::RedInteger, PixelType::UnsignedInt)?[1],
                color
            );
        }
        Ok(())
    });
}

#[test]
fn the_srgb_curve_is_written_only_while_it_is_enabled() {
    everywhere(|gl| {
        let texture = filled(gl, InternalFormat::Srgb8Alpha8, 1, &[BLACK])?;
        let framebuffer = attached(gl, Attachment::Color(0), texture)?;
        gl.bind_framebuffer(FramebufferTarget::Both, Some(framebuffer))?;
        assert_near(shade(gl, "", "vec4(0.5)")?, [128; 4]);
        gl.enable(Capability::FramebufferSrgb)?;
        assert_near(shade(gl, "", "vec4(0.5)")?, [188, 188, 188, 128]);
        Ok(())
    });
}

#[test]
fn stores_to_an_image_reach_its_texture_in_any_format() {
    use InternalFormat as F;
    from_version("4.2", |gl| {
        for (format, qualifier) in [(F::Rgba8, "rgba8"), (F::Rg8, "rg8"), (F::Rg16, "rg16"), (F::Rgb10A2, "rgb10_a2")] {
            let texture = storage(gl, TextureTarget::D3, 1, format, Extent::d3(1, 1, 2))?;
            gl.texture_sub_image(
                texture.into(),
                0,
                Extent::d3(1, 1, 2).into(),
                Pixels::rgba8([RED; 2].as_flattened()),
            )?;
            gl.bind_image_texture(
                0,
                Some(texture),
                ImageBinding { layered: false, layer: 1, ..ImageBinding::whole(format) },
            )?;
            let declarations = format!(
                "layout({qualifier}) uniform image2D image;
                vec4 swap() {{ if (gl_FragCoord.xy != vec2(0.5)) discard; vec4 old = imageLoad(image, ivec2(0));
                    imageStore(image, ivec2(0), vec4(0, 1, 0, 1)); return old; }}"
            );
            assert_eq!(shade(gl, &declarations, "swap()")?, RED, "{format}");
            gl.memory_barrier(Barriers::all())?;
            assert_eq!(colors(gl, texture, 0)?, [RED, GREEN], "{format}");
        }
        Ok(())
    });
}

#[test]
fn stores_to_a_buffer_image_reach_its_buffer_in_any_format() {
    use InternalFormat as F;
    let cases: [(_, _, &[u8]); 4] = [
        (F::R32Ui, "r32ui", &[1, 2, 3, 4, 2, 2, 3, 4]),
        (F::Rg16Ui, "rg16ui", &[1, 2, 3, 4, 2, 2, 4, 4]),
        (F::Rg8Ui, "rg8ui", &[1, 2, 2, 3, 5, 6, 7, 8]),
        (F::R8Ui, "r8ui", &[1, 2, 3, 4, 5, 6, 7, 8]),
    ];
    from_version("4.2", |gl| {
        for (format, qualifier, expected) in cases {
            let mut given = [1u8, 2, 3, 4, 5, 6, 7, 8];
            given[1] *= u8::from(format != F::R8Ui);
            let (buffer, texture) = (harness::buffer_of(gl, &given)?, gl.create_texture(TextureTarget::Buffer));
            gl.texture_buffer(texture.into(), format, Some(buffer), None)?;
            gl.bind_image_texture(0, Some(texture), ImageBinding::whole(format))?;
            let declarations = format!(
                "layout({qualifier}) uniform uimageBuffer image;
                vec4 copy() {{ imageStore(image, 1, imageLoad(image, 0) + 1u); return vec4(0); }}"
            );
            shade(gl, &declarations, "copy()")?;
            gl.memory_barrier(Barriers::all())?;
            assert_eq!(harness::contents::<u8>(gl, buffer)?, expected, "{format}");
        }
        Ok(())
    });
}

#[test]
fn atomics_through_an_invalid_binding_find_zero_each_time() {
    from_version("4.2", |gl| {
        let (buffer, texture) = (harness::buffer_of(gl, &[7u32; 2])?, gl.create_texture(TextureTarget::Buffer));
        gl.texture_buffer(texture.into(), InternalFormat::R32Ui, Some(buffer), None)?;
        gl.bind_image_texture(0, Some(texture), ImageBinding::whole(InternalFormat::Rg32Ui))?;
        gl.viewport(0, 0, 1, 1)?;
        for _ in 0..2 {
            let found = shade(gl, "layout(r32ui) uniform uimageBuffer image;", "vec4(imageAtomicAdd(image, 0, 1u))")?;
            assert_eq!(found, [0; 4]);
        }
        gl.memory_barrier(Barriers::all())?;
        assert_eq!(harness::contents::<u32>(gl, buffer)?, [7; 2]);
        Ok(())
    });
}

#[test]
fn a_view_reads_the_bits_of_any_format_of_its_size() {
    use InternalFormat as F;
    let cases = [
        (F::Rg16, [0x80, 0x80, 0xff, 0xff], [128, 255, 0, 255]),
        (F::Rg16F, [0, 0x38, 0, 0x3c], [128, 255, 0, 255]),
        (F::Rgba8Snorm, [127, 64, 0x90, 127], [255, 128, 0, 255]),
        (F::Rgb10A2, [0xff, 0x03, 0, 0x60], [255, 0, 128, 85]),
        (F::R11FG11FB10F, [0x80, 0x03, 0, 0x78], [128, 0, 255, 255]),
    ];
    everywhere(|gl| {
        cases.into_iter().try_for_each(|(format, bytes, expected)| {
            let (original, view) = (filled(gl, F::Rgba8, 1, &[bytes])?, gl.gen_texture());
            gl.texture_view(view, TextureTarget::D2, original, format, 0..1, 0..1)?;
            nearest(gl, view)?;
            shade(gl, "uniform sampler2D source;", "texture(source, vec2(0.5))")
                .map(|found| assert_near(found, expected))
        })
    });
}

#[test]
fn a_layered_clear_of_a_view_leaves_the_other_layers_alone() {
    everywhere(|gl| {
        let original = storage(gl, TextureTarget::D2Array, 1, InternalFormat::Rgba8, Extent::d3(1, 1, 4))?;
        gl.clear_texture(original, 0, None, Pixels::rgba8(&BLUE))?;
        let view = gl.gen_texture();
        gl.texture_view(view, TextureTarget::D2Array, original, InternalFormat::Rgba8, 0..1, 1..3)?;
        let framebuffer = attached(gl, Attachment::Color(0), view)?;
        gl.clear_framebuffer(framebuffer.into(), ClearValue::Color(0, [1.0, 0.0, 0.0, 1.0]))?;
        assert_eq!(colors(gl, original, 0)?, [BLUE, RED, RED, BLUE]);
        Ok(())
    });
}

#[test]
fn two_layers_of_one_texture_are_drawn_to_in_different_formats() {
    everywhere(|gl| {
        let original = storage(gl, TextureTarget::D2Array, 1, InternalFormat::Rgba8, Extent::d3(1, 1, 2))?;
        let framebuffer = gl.create_framebuffer();
        for (layer, format) in [(0, InternalFormat::Rg16), (1, InternalFormat::Rgb10A2)] {
            let view = gl.gen_texture();
            gl.texture_view(view, TextureTarget::D2, original, format, 0..1, layer..layer + 1)?;
            gl.framebuffer_texture(framebuffer.into(), Attachment::Color(layer), Some(view), 0, TexturePart::Whole)?;
        }
        gl.draw_buffers(framebuffer.into(), &[0, 1].map(ColorBuffer::Attachment))?;
        gl.bind_framebuffer(FramebufferTarget::Draw, Some(framebuffer))?;
        gl.clear_color([1.0, 0.0, 0.0, 0.0]);
        gl.clear(BufferMask::COLOR)?;
        assert_eq!(colors(gl, original, 0)?, [[255, 255, 0, 0], [255, 3, 0, 0]]);
        use_shaders(gl, COVER, "#version 120\nvoid main() { gl_FragColor = vec4(0, 1, 0, 1); }")?;
        gl.draw_arrays(Primitive::Triangles, 0..3)?;
        assert_eq!(colors(gl, original, 0)?, [[0, 0, 255, 255], [0, 0xfc, 0x0f, 0xc0]]);
        Ok(())
    });
}
