use super::*;

fn multisampled(gl: &mut Context, target: TextureTarget, extent: Extent) -> Result<Texture> {
    let texture = gl.create_texture(target);
    gl.texture_storage_multisample(texture.into(), 4, InternalFormat::Rgba8, extent, true).map(|()| texture)
}

/// Makes sample 2 of a framebuffer's pixels `color`, and the others blue.
fn paint_sample(gl: &mut Context, framebuffer: Framebuffer, color: &str) -> Result<()> {
    gl.bind_framebuffer(FramebufferTarget::Draw, Some(framebuffer))?;
    gl.clear_framebuffer(FramebufferRef::DRAW, ClearValue::Color(0, [0.0, 0.0, 1.0, 1.0]))?;
    gl.enable(Capability::SampleMask)?;
    gl.sample_mask(0, 1 << 2)?;
    shade(gl, "", color)?;
    gl.bind_framebuffer(FramebufferTarget::Draw, None)
}

#[test]
fn samples_are_resolved_to_any_place_and_format() {
    everywhere(|gl| {
        let (renderbuffer, read) = (gl.create_renderbuffer(), gl.create_framebuffer());
        gl.renderbuffer_storage(renderbuffer.into(), 2, InternalFormat::Rgba16F, 1, 1)?;
        gl.framebuffer_renderbuffer(read.into(), Attachment::Color(0), Some(renderbuffer))?;
        gl.clear_framebuffer(read.into(), ClearValue::Color(0, [0.0, 2.0, 0.0, 1.0]))?;
        gl.blit_framebuffer(
            read.into(),
            FramebufferRef::DEFAULT,
            [0, 0, 1, 1],
            [2, 3, 3, 2],
            BufferMask::COLOR,
            Filter::Nearest,
        )?;
        assert_eq!(pixel(gl, 2, 2)?, GREEN);
        Ok(())
    });
}

#[test]
fn a_copy_keeps_each_sample() {
    from_version("4.3", |gl| {
        let source = multisampled(gl, TextureTarget::D2Multisample, Extent::d2(1, 1))?;
        let destination = multisampled(gl, TextureTarget::D2Multisample, Extent::d2(1, 1))?;
        let (read, draw) =
            (attached(gl, Attachment::Color(0), source)?, attached(gl, Attachment::Color(0), destination)?);
        paint_sample(gl, read, "vec4(1, 0, 0, 1)")?;
        gl.blit_framebuffer(read.into(), draw.into(), [0, 0, 1, 1], [0, 0, 1, 1], BufferMask::COLOR, Filter::Nearest)?;
        gl.bind_texture_unit(0, Some(destination))?;
        for (sample, color) in [(1, BLUE), (2, RED)] {
            let value = format!("texelFetch(source, ivec2(0), {sample})");
            assert_eq!(shade(gl, "uniform sampler2DMS source;", &value)?, color);
        }
        Ok(())
    });
}

#[test]
fn each_layer_of_a_multisample_array_has_its_own_samples() {
    const SOURCE: &str = "uniform sampler2DMSArray source;";
    from_version("4.3", |gl| {
        let texture = multisampled(gl, TextureTarget::D2MultisampleArray, Extent::d3(2, 3, 4))?;
        let framebuffer = gl.create_framebuffer();
        gl.clear_texture(texture, 0, None, Pixels::rgba8(&WHITE))?;
        gl.bind_texture_unit(0, Some(texture))?;
        for (layer, value, color) in [(1, "vec4(1, 0, 0, 1)", RED), (2, "vec4(0, 1, 0, 1)", GREEN)] {
            let part = TexturePart::Layer(layer);
            gl.framebuffer_texture(framebuffer.into(), Attachment::Color(0), Some(texture), 0, part)?;
            paint_sample(gl, framebuffer, value)?;
            for (layer, sample, color) in [(layer, 2, color), (layer, 0, BLUE), (3, 2, WHITE)] {
                assert_eq!(shade(gl, SOURCE, &format!("texelFetch(source, ivec3(1, 2, {layer}), {sample})"))?, color);
            }
        }
        assert_eq!(shade(gl, SOURCE, "vec4(textureSize(source), 0) / 255.0")?, [2, 3, 4, 0]);
        Ok(())
    });
}

#[test]
fn a_sampler_of_another_type_still_counts_the_samples() {
    from_version("4.5", |gl| {
        let texture = gl.create_texture(TextureTarget::D2Multisample);
        let most = gl.get(gl::MAX_INTEGER_SAMPLES)?.integer() as u8;
        gl.texture_storage_multisample(texture.into(), most.into(), InternalFormat::Rgba8, Extent::d2(1, 1), true)?;
        gl.bind_texture_unit(0, Some(texture))?;
        let declaration = "#extension GL_ARB_shader_texture_image_samples : require\nuniform usampler2DMS source;";
        assert_eq!(shade(gl, declaration, "vec4(textureSamples(source)) / 255.0")?, [most; 4], "of {most}");
        Ok(())
    });
}
