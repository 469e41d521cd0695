use super::*;

/// Binds and enables a texture of one row on the active unit.
fn bind_row(gl: &mut CompatContext, format: InternalFormat, texels: &[[f32; 4]]) -> Result<()> {
    let core = gl.core()?;
    let texture = core.create_texture(TextureTarget::D2);
    core.bind_texture(TextureTarget::D2, Some(texture))?;
    let pixels = Pixels::new(PixelFormat::Rgba, PixelType::Float, bytemuck::cast_slice::<_, u8>(texels));
    core.tex_image(TextureTarget::D2.into(), 0, format, Extent::d2(texels.len() as u32, 1), 0, pixels)?;
    core.texture_parameter(texture.into(), SamplerParameter::MinFilter(MinFilter::Nearest).into())?;
    core.texture_parameter(texture.into(), SamplerParameter::MagFilter(Filter::Nearest).into())?;
    gl.set_switch(Switch::Texture2D, true)
}

#[test]
fn each_texture_function_follows_the_base_format() {
    use {InternalFormat as F, TexEnvMode::*};
    check(|gl| {
        gl.tex_env(TexEnvParameter::Color(GREEN))?;
        color(gl, [0.5, 0.5, 1.0, 0.5])?;
        for (mode, format, expected) in [
            (Modulate, F::Rgba, [0.1, 0.2, 0.6, 0.4]),
            (Modulate, F::Alpha, [0.5, 0.5, 1.0, 0.4]),
            (Replace, F::Luminance, [0.2, 0.2, 0.2, 0.5]),
            (Decal, F::Rgba, [0.26, 0.42, 0.68, 0.5]),
            (Blend, F::Intensity, [0.4, 0.6, 0.8, 0.6]),
            (Add, F::Rgb, [0.7, 0.9, 1.0, 0.5]),
        ] {
            bind_row(gl, format, &[[0.2, 0.4, 0.6, 0.8]])?;
            gl.tex_env(TexEnvParameter::Mode(mode))?;
            column(gl, 0)?;
            expect_columns(gl, &[expected])?;
        }
        Ok(())
    });
}

#[test]
fn a_combiner_can_read_the_texture_of_another_unit() {
    use {CombineFunction::*, TexEnvParameter as P};
    check(|gl| {
        bind_row(gl, InternalFormat::Rgba, &[[0.2, 0.4, 0.6, 1.0]])?;
        gl.core()?.active_texture(1)?;
        bind_row(gl, InternalFormat::Rgba, &[[0.6, 0.6, 0.8, 1.0]])?;
        color(gl, [0.0, 0.0, 0.0, 1.0])?;
        for parameter in [P::Mode(TexEnvMode::Combine), P::Source1Rgb(CombineSource::Texture0), P::Color([0.25; 4])] {
            gl.tex_env(parameter)?;
        }
        for (function, scale, [r, g, b]) in [
            (Subtract, 2, [0.8, 0.4, 0.4]),
            (AddSigned, 1, [0.3, 0.5, 0.9]),
            (Interpolate, 1, [0.3, 0.45, 0.65]),
            (Dot3Rgb, 1, [0.0; 3]),
        ] {
            gl.tex_env(P::CombineRgb(function))?;
            gl.tex_env(P::RgbScale(scale))?;
            column(gl, 0)?;
            expect_columns(gl, &[[r, g, b, 1.0]])?;
        }
        Ok(())
    });
}

#[test]
fn a_float_texture_is_scaled_before_it_is_clamped() {
    check(|gl| {
        bind_row(gl, InternalFormat::Rgba16F, &[[4.0, 2.0, 0.0, 4.0]])?;
        color(gl, [0.25; 4])?;
        column(gl, 0)?;
        expect_columns(gl, &[[1.0, 0.5, 0.0, 1.0]])
    });
}

#[test]
fn generated_coordinates_go_through_the_texture_matrix() {
    check(|gl| {
        bind_row(gl, InternalFormat::Rgba, &[RED, GREEN, BLUE, WHITE])?;
        gl.set_switch(Switch::TextureGenS, true)?;
        gl.tex_gen(TexCoord::S, TexGenParameter::EyePlane([1.0 / 16.0, 0.0, 0.0, 0.0]))?;
        gl.matrix_mode(MatrixMode::Texture)?;
        for expected in [[RED, GREEN], [GREEN, BLUE]] {
            gl.rect([0.0; 2], [16.0; 2])?;
            expect_columns(gl, &expected)?;
            gl.translate([0.25, 0.0, 0.0])?;
        }
        Ok(())
    });
}

#[test]
fn a_point_sprite_replaces_its_coordinates() {
    check(|gl| {
        bind_row(gl, InternalFormat::Rgba, &[RED, GREEN, BLUE, WHITE])?;
        gl.core()?.enable(Capability::PointSprite)?;
        gl.core()?.point_size(16.0)?;
        gl.tex_env(TexEnvParameter::CoordReplace(true))?;
        primitive(gl, Primitive::Points, &[[8.0; 2]])?;
        expect_columns(gl, &[RED, GREEN, BLUE, WHITE])
    });
}

#[test]
fn an_incomplete_texture_turns_its_unit_off() {
    check(|gl| {
        gl.set_switch(Switch::Texture2D, true)?;
        column(gl, 0)?;
        bind_row(gl, InternalFormat::Rgba, &[RED])?;
        column(gl, 1)?;
        expect_columns(gl, &[WHITE, RED])
    });
}
