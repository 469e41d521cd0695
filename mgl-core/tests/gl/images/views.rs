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
    everywhere(|gl| {
        for (format, qualifier) in [(F::Rgba8, "rgba8"), (F::Rg8, "rg8"), (F::Rg16, "rg16"), (F::Rgb10A2, "rgb10_a2")] {
            if !is_at_least(gl, "4.2") {
                break;
            }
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
fn stores_to_a_buffer_image_reach_its_buffer() {
    everywhere(|gl| {
        if !is_at_least(gl, "4.2") {
            return Ok(());
        }
        let (buffer, texture) = (harness::buffer_of(gl, &[7u32, 0])?, gl.create_texture(TextureTarget::Buffer));
        gl.texture_buffer(texture.into(), InternalFormat::R32Ui, Some(buffer), None)?;
        gl.bind_image_texture(0, Some(texture), ImageBinding::whole(InternalFormat::R32Ui))?;
        let declarations = "layout(r32ui) uniform uimageBuffer image;
            vec4 copy() { imageStore(image, 1, imageLoad(image, 0) + 1u); return vec4(0); }";
        shade(gl, declarations, "copy()")?;
        gl.memory_barrier(Barriers::all())?;
        assert_eq!(harness::contents::<u32>(gl, buffer)?, [7, 8]);
        Ok(())
    });
}
