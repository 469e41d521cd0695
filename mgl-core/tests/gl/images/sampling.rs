use super::*;

const SOURCE: &str = "uniform sampler2D source;";

fn set(gl: &mut Context, texture: Texture, parameter: SamplerParameter) -> Result<()> {
    gl.texture_parameter(texture.into(), parameter.into())
}

#[test]
fn levels_that_are_defined_in_any_order_keep_their_contents() {
    everywhere(|gl| {
        let texture = gl.create_texture(TextureTarget::D2);
        gl.bind_texture(TextureTarget::D2, Some(texture))?;
        let mut define = |level, edge, color| {
            gl.tex_image(
                TextureTarget::D2.into(),
                level,
                InternalFormat::Rgba8,
                Extent::d2(edge, edge),
                0,
                Pixels::rgba8([color; 64].as_flattened()),
            )
        };
        for (level, edge, color) in [(2, 1, BLUE), (0, 8, WHITE), (1, 2, GREEN)] {
            define(level, edge, color)?;
        }
        assert_eq!(shade(gl, SOURCE, "textureLod(source, vec2(0.5), 0.0)")?, BLACK, "the levels do not agree");
        gl.tex_image(
            TextureTarget::D2.into(),
            0,
            InternalFormat::Rgba8,
            Extent::d2(4, 4),
            0,
            Pixels::rgba8([RED; 16].as_flattened()),
        )?;
        for (level, color) in [RED, GREEN, BLUE].into_iter().enumerate() {
            assert_eq!(shade(gl, SOURCE, &format!("textureLod(source, vec2(0.5), {level}.0)"))?, color);
        }
        Ok(())
    });
}

#[test]
fn each_base_format_spreads_its_channels() {
    use InternalFormat as F;
    let cases = [
        (F::Rg8, [10, 20, 0, 255]),
        (F::Rgb8, [10, 20, 30, 255]),
        (F::Alpha8, [0, 0, 0, 40]),
        (F::Luminance16, [10, 10, 10, 255]),
        (F::Luminance8Alpha8, [10, 10, 10, 40]),
        (F::Intensity8, [10; 4]),
    ];
    everywhere(|gl| {
        cases.into_iter().try_for_each(|(format, expected)| {
            let texture = filled(gl, format, 1, &[[10, 20, 30, 40]])?;
            gl.bind_texture_unit(0, Some(texture))?;
            shade(gl, SOURCE, "texture(source, vec2(0.5))").map(|found| assert_near(found, expected))
        })
    });
}

#[test]
fn each_wrap_mode_reads_beyond_the_edge() {
    let cases = [
        (Wrap::Repeat, 1.25, RED),
        (Wrap::MirrorClampToEdge, -0.75, GREEN),
        (Wrap::ClampToBorder, 1.25, [0, 0, 128, 255]),
        (Wrap::Clamp, 3.0, [0, 128, 64, 255]),
    ];
    everywhere(|gl| {
        let texture = filled(gl, InternalFormat::Rgba8, 2, &[RED, GREEN])?;
        gl.bind_texture_unit(0, Some(texture))?;
        set(gl, texture, SamplerParameter::MinFilter(MinFilter::Linear))?;
        set(gl, texture, SamplerParameter::BorderColor([-1.0, 0.0, 0.5, 2.0].into()))?;
        cases.into_iter().try_for_each(|(wrap, place, expected)| {
            set(gl, texture, SamplerParameter::WrapS(wrap))?;
            shade(gl, SOURCE, &format!("texture(source, vec2({place:?}, 0.5))"))
                .map(|found| assert_near(found, expected))
        })
    });
}

#[test]
fn a_sampler_overrides_the_texture_until_it_is_deleted() {
    everywhere(|gl| {
        let texture = filled(gl, InternalFormat::Srgb8Alpha8, 1, &[[128, 0, 0, 255]])?;
        let sampler = gl.create_sampler();
        gl.bind_texture_unit(0, Some(texture))?;
        gl.bind_sampler(0, Some(sampler))?;
        gl.sampler_parameter(sampler, SamplerParameter::SrgbDecode(SrgbDecode::Skip))?;
        assert_near(shade(gl, SOURCE, "texture(source, vec2(0.5))")?, [128, 0, 0, 255]);
        gl.delete_sampler(sampler);
        assert_near(shade(gl, SOURCE, "texture(source, vec2(0.5))")?, [55, 0, 0, 255]);
        Ok(())
    });
}

#[test]
fn a_buffer_texture_follows_its_buffer() {
    use InternalFormat as F;
    let floats = bytemuck::cast_slice(&[0.0f32, 0.0, 0.0, 1.0, 0.0, 1.0]);
    let cases: [(_, &[u8], _); 4] = [
        (F::Rgba8, &[0, 0, 0, 0, 255, 0, 0, 255], RED),
        (F::Rgb32F, floats, [255, 0, 255, 255]),
        (F::Rg16, &[0, 0, 0, 0, 0, 0, 255, 255], GREEN),
        (F::Luminance8Alpha8, &[0, 0, 255, 0], [255, 255, 255, 0]),
    ];
    everywhere(|gl| {
        let (buffer, texture) = (gl.create_buffer(), gl.create_texture(TextureTarget::Buffer));
        gl.bind_texture_unit(0, Some(texture))?;
        for (format, bytes, expected) in cases {
            gl.texture_buffer(texture.into(), format, Some(buffer), None)?;
            gl.buffer_data(buffer, bytes, BufferUsage::StaticDraw)?;
            let value = "texelFetch(source, textureSize(source) - 1)";
            assert_eq!(shade(gl, "uniform samplerBuffer source;", value)?, expected, "{format}");
        }
        Ok(())
    });
}

#[test]
fn a_draw_reads_its_own_target_after_a_barrier() {
    everywhere(|gl| {
        let texture = filled(gl, InternalFormat::Rgba8, 1, &[[10, 0, 0, 255]])?;
        let framebuffer = attached(gl, Attachment::Color(0), texture)?;
        gl.bind_texture_unit(0, Some(texture))?;
        gl.bind_framebuffer(FramebufferTarget::Both, Some(framebuffer))?;
        shade(gl, SOURCE, "texelFetch(source, ivec2(0), 0) * 2.0")?;
        for _ in 0..2 {
            gl.texture_barrier()?;
            gl.draw_arrays(Primitive::Triangles, 0..3)?;
        }
        assert_eq!(pixel(gl, 0, 0)?, [80, 0, 0, 255]);
        Ok(())
    });
}

#[test]
fn depth_is_filtered_without_a_comparison() {
    everywhere(|gl| {
        let texture = storage(gl, TextureTarget::D2, 1, InternalFormat::Depth24, Extent::d2(2, 1))?;
        let depths = Pixels::new(PixelFormat::Depth, PixelType::UnsignedByte, [0, 255].as_slice());
        gl.texture_sub_image(texture.into(), 0, Region::d2(0, 0, 2, 1), depths)?;
        gl.bind_texture_unit(0, Some(texture))?;
        assert_near(shade(gl, SOURCE, "texture(source, vec2(0.5))")?, [128, 128, 128, 255]);
        Ok(())
    });
}

#[test]
fn a_cube_map_is_filtered_across_faces_only_while_it_is_seamless() {
    everywhere(|gl| {
        let texture = storage(gl, TextureTarget::Cube, 1, InternalFormat::Rgba8, Extent::d2(2, 2))?;
        let faces = [RED, BLACK, BLACK, BLACK, GREEN, BLACK].map(|color| [color; 4]);
        gl.texture_sub_image(texture.into(), 0, Extent::d3(2, 2, 6).into(), Pixels::rgba8(bytemuck::bytes_of(&faces)))?;
        set(gl, texture, SamplerParameter::MinFilter(MinFilter::Linear))?;
        set(gl, texture, SamplerParameter::WrapS(Wrap::ClampToEdge))?;
        gl.bind_texture_unit(0, Some(texture))?;
        let near_edge =
            |gl: &mut Context| shade(gl, "uniform samplerCube source;", "texture(source, vec3(1, 0, 0.75))");
        assert_near(near_edge(gl)?, RED);
        gl.enable(Capability::TextureCubeMapSeamless)?;
        assert_near(near_edge(gl)?, [191, 64, 0, 255]);
        Ok(())
    });
}

#[test]
fn integers_are_read_through_a_sampler_of_the_other_sign() {
    use {InternalFormat as F, PixelType as T};
    let cases =
        [(F::R8Ui, T::UnsignedByte, "i", 200), (F::Rgba32Ui, T::UnsignedByte, "i", 200), (F::Rg16I, T::Byte, "u", -56)];
    everywhere(|gl| {
        for (format, ty, prefix, value) in cases {
            let texture = storage(gl, TextureTarget::D2, 1, format, Extent::d2(1, 1))?;
            gl.texture_sub_image(
                texture.into(),
                0,
                Region::d2(0, 0, 1, 1),
                Pixels::new(PixelFormat::RedInteger, ty, &[200]),
            )?;
            nearest(gl, texture)?;
            let is_right = format!("vec4(ivec4(texture(source, vec2(0.5))) == ivec4({value}, 0, 0, 1))");
            assert_eq!(shade(gl, &format!("uniform {prefix}sampler2D source;"), &is_right)?, WHITE, "{format}");
        }
        Ok(())
    });
}

#[test]
fn a_bound_texture_outlasts_thousands_of_other_samplers() {
    harness::on_both(|gl| {
        let (steady, animated) =
            (filled(gl, InternalFormat::Rgba8, 1, &[RED])?, filled(gl, InternalFormat::Rgba8, 1, &[GREEN])?);
        gl.bind_textures(0, &[Some(steady), Some(animated)])?;
        let samplers = "layout(binding = 0) uniform sampler2D steady; layout(binding = 1) uniform sampler2D animated;";
        shade(gl, samplers, "texture(steady, vec2(0.5)) + texture(animated, vec2(0.5))")?;
        for frame in 0..1200 {
            set(gl, animated, SamplerParameter::MaxLod(frame as f32))?;
            gl.draw_arrays(Primitive::Triangles, 0..3)?;
        }
        assert_eq!(pixel(gl, 0, 0)?, [255, 255, 0, 255]);
        Ok(())
    });
}

#[test]
fn a_buffer_texture_follows_its_buffer_into_new_storage() {
    from_version("3.3", |gl| {
        let (buffer, texture) = (harness::buffer_of(gl, &[RED])?, gl.create_texture(TextureTarget::Buffer));
        gl.texture_buffer(texture.into(), InternalFormat::Rgba8, Some(buffer), None)?;
        gl.bind_texture_unit(0, Some(texture))?;
        assert_eq!(shade(gl, "uniform samplerBuffer all;", "texelFetch(all, textureSize(all) - 1)")?, RED);
        for (texels, last) in [(2, GREEN), (5000, BLUE), (2, WHITE)] {
            let contents = [vec![BLACK; texels - 1], vec![last]].concat();
            gl.buffer_data(buffer, contents.as_flattened(), BufferUsage::StreamDraw)?;
            gl.draw_arrays(Primitive::Triangles, 0..3)?;
            assert_eq!(pixel(gl, 0, 0)?, last);
        }
        Ok(())
    });
}

#[test]
fn an_image_unit_follows_its_binding_and_its_texture() {
    from_version("4.2", |gl| {
        let (fixed, mutable) = (filled(gl, InternalFormat::Rgba8, 1, &[RED])?, gl.create_texture(TextureTarget::D2));
        gl.bind_texture(TextureTarget::D2, Some(mutable))?;
        let declaration = "#extension GL_ARB_shader_image_size : enable\nlayout(rgba8) readonly uniform image2D image;";
        assert_eq!(shade(gl, declaration, "imageLoad(image, imageSize(image) - 1)")?[..3], [0; 3]);
        for (width, last) in [(1, GREEN), (2, BLUE), (1, WHITE)] {
            let pixels = [[last, BLACK], [BLACK, last]][width as usize - 1];
            let (format, extent) = (InternalFormat::Rgba8, Extent::d2(width, 1));
            gl.tex_image(TextureTarget::D2.into(), 0, format, extent, 0, Pixels::rgba8(pixels.as_flattened()))?;
            for (texture, expected) in [(mutable, last), (fixed, RED), (mutable, last)] {
                gl.bind_image_texture(0, Some(texture), ImageBinding::whole(format))?;
                gl.draw_arrays(Primitive::Triangles, 0..3)?;
                assert_eq!(pixel(gl, 0, 0)?, expected);
            }
        }
        Ok(())
    });
}
