use super::*;

fn bind_texel(gl: &mut Layer, format: u32, texel: [u8; 4]) -> Result<()> {
    let core = gl.core()?;
    let texture = core.create_texture(TextureTarget::D2);
    core.bind_texture(TextureTarget::D2, Some(texture))?;
    core.tex_image(TextureTarget::D2.into(), 0, format.try_into()?, Extent::d2(1, 1), 0, Pixels::rgba8(&texel))?;
    gl.set_switch(Switch::Texture2D, true)
}

#[test]
fn each_texture_function_follows_the_base_format() {
    check(|gl| {
        gl.tex_env(TexEnvParameter::Color, &GREEN)?;
        color(gl, [0.5, 0.5, 1.0, 0.5])?;
        for (mode, format, expected) in [
            (gl::MODULATE, gl::RGBA, [0.1, 0.2, 0.6, 0.4]),
            (gl::MODULATE, gl::ALPHA, [0.5, 0.5, 1.0, 0.4]),
            (gl::REPLACE, gl::LUMINANCE, [0.2, 0.2, 0.2, 0.5]),
            (gl::DECAL, gl::RGBA, [0.26, 0.42, 0.68, 0.5]),
            (gl::BLEND, gl::INTENSITY, [0.4, 0.6, 0.8, 0.6]),
            (gl::ADD, gl::RGB, [0.7, 0.9, 1.0, 0.5]),
        ] {
            bind_texel(gl, format, [51, 102, 153, 204])?;
            gl.tex_env(TexEnvParameter::Mode, &[mode as f32])?;
            column(gl, 0)?;
            expect_columns(gl, &[expected])?;
        }
        Ok(())
    });
}

#[test]
fn the_device_and_the_raster_position_light_alike() {
    check(|gl| {
        [Switch::Lighting, Switch::Light0, Switch::Normalize]
            .into_iter()
            .try_for_each(|switch| gl.set_switch(switch, true))?;
        gl.light(0, LightParameter::Position, &[0.0, 3.0, 4.0, 0.0])?;
        gl.material(Face::Front, MaterialParameter::AmbientAndDiffuse, &[0.5, 0.25, 0.0, 0.5])?;
        gl.scale([1.0, 1.0, 3.0])?;
        column(gl, 0)?;
        gl.raster_pos([4.0, 0.0, 0.0, 1.0])?;
        gl.bitmap([4, 16], [0.0; 2], [0.0; 2], [0xff; 64][..].into())?;
        expect_columns(gl, &[[0.5, 0.25, 0.0, 0.5]; 2])
    });
}

#[test]
fn a_material_may_change_inside_a_primitive() {
    check(|gl| {
        gl.set_switch(Switch::Lighting, true)?;
        gl.light_model(LightModelParameter::Ambient, &CLEAR)?;
        gl.begin(Primitive::Points)?;
        for (emission, x) in [(RED, 2.5), (GREEN, 6.5)] {
            gl.material(Face::Front, MaterialParameter::Emission, &emission)?;
            vertex(gl, [x, 8.5])?;
        }
        gl.end()?;
        expect_columns(gl, &[RED, GREEN])
    });
}

#[test]
fn fog_the_alpha_test_and_clip_planes_apply() {
    check(|gl| {
        gl.clip_plane(0, [-1.0, 0.0, 0.0, 8.0])?;
        gl.core()?.enable(Capability::ClipDistance0)?;
        gl.core()?.enable(Capability::AlphaTest)?;
        gl.alpha_func(CompareFunc::Greater, 0.5)?;
        gl.set_switch(Switch::Fog, true)?;
        gl.fog(FogParameter::Mode, &[gl::LINEAR as f32])?;
        gl.fog(FogParameter::End, &[4.0])?;
        gl.fog(FogParameter::Color, &BLUE)?;
        gl.translate([0.0, 0.0, -1.0])?;
        for (at, alpha) in [(0, 1.0), (1, 0.25), (2, 1.0)] {
            color(gl, [1.0, 0.0, 0.0, alpha])?;
            column(gl, at)?;
        }
        expect_columns(gl, &[[0.75, 0.0, 0.25, 1.0], CLEAR, CLEAR])
    });
}

#[test]
fn either_stage_can_be_a_shader() {
    check(|gl| {
        gl.fog(FogParameter::Color, &[0.0, 0.0, 1.0, 0.0])?;
        color(gl, RED)?;
        for (at, stage, source) in [
            (0, ShaderStage::Vertex, "void main() { gl_Position = ftransform(); gl_FrontColor = gl_Color.grba; }"),
            (1, ShaderStage::Fragment, "void main() { gl_FragColor = gl_Color + gl_Fog.color; }"),
        ] {
            let core = gl.core()?;
            let program = core.create_shader_program(stage, source.as_bytes())?;
            core.use_program(Some(program))?;
            column(gl, at)?;
        }
        expect_columns(gl, &[GREEN, [1.0, 0.0, 1.0, 1.0]])
    });
}
