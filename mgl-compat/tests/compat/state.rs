use super::*;

#[test]
fn a_pop_restores_only_its_groups() {
    check(|gl| {
        gl.push_attrib(AttributeGroups::ENABLE | AttributeGroups::CURRENT)?;
        gl.set_switch(Switch::Fog, true)?;
        gl.core()?.enable(Capability::Blend)?;
        gl.fog(FogParameter::Start(3.0))?;
        color(gl, RED)?;
        gl.pop_attrib()?;
        for (name, expected) in [(gl::FOG, 0.0), (gl::BLEND, 0.0), (gl::FOG_START, 3.0)] {
            assert_eq!(gl.get(name)?.to_f32s(), [expected], "{name:#x}");
        }
        assert_eq!(code(gl.pop_attrib()), Some(ErrorCode::StackUnderflow));
        column(gl, 0)?;
        expect_columns(gl, &[WHITE])
    });
}

#[test]
fn queries_clamp_colours_while_fragments_are_clamped() {
    check(|gl| {
        gl.fog(FogParameter::Color([2.0, -1.0, 0.0, 1.0]))?;
        assert_eq!(gl.get(gl::FOG_COLOR)?.to_f32s(), RED);
        gl.core()?.clamp_color(ClampTarget::Fragment, ClampMode::Never)?;
        assert_eq!(gl.get(gl::FOG_COLOR)?.to_f32s()[..2], [2.0, -1.0]);
        Ok(())
    });
}

#[test]
fn selection_reports_the_names_of_what_is_visible() {
    check(|gl| {
        gl.select_buffer(16)?;
        gl.render_mode(RenderMode::Select)?;
        gl.push_name(0)?;
        for at in [1, 9, 2] {
            gl.load_name(at.into())?;
            column(gl, at)?;
        }
        let report = gl.render_mode(RenderMode::Render)?;
        let middle = 1 << 31;
        assert_eq!((report.count, report.words), (Some(2), vec![1, middle, middle, 1, 1, middle, middle, 2]));
        expect_columns(gl, &[CLEAR; 3])
    });
}

#[test]
fn feedback_reports_clipped_lines_and_overflow() {
    check(|gl| {
        for (size, count) in [(5, Some(5)), (4, None)] {
            gl.feedback_buffer(size, FeedbackType::Xy)?;
            gl.render_mode(RenderMode::Feedback)?;
            primitive(gl, Primitive::Lines, &[[8.0, 0.0], [24.0, 8.0]])?;
            let report = gl.render_mode(RenderMode::Render)?;
            assert_eq!(report.count, count);
            assert_eq!(
                bytemuck::cast_slice::<_, f32>(&report.words),
                &[gl::LINE_RESET_TOKEN as f32, 8.0, 0.0, 16.0, 4.0][..size]
            );
        }
        Ok(())
    });
}

#[test]
fn matrices_multiply_from_the_right_and_come_back_from_their_stack() {
    check(|gl| {
        gl.push_matrix()?;
        gl.translate([8.0, 2.0, 0.0])?;
        gl.rotate(90.0, [0.0, 0.0, 5.0])?;
        gl.scale([2.0, 1.0, 1.0])?;
        let point = |gl: &mut CompatContext| primitive(gl, Primitive::Points, &[[3.0, 1.0]]);
        assert_eq!(feedback(gl, FeedbackType::Xy, point)?, [POINT, 7.0, 8.0]);
        gl.pop_matrix()?;
        gl.matrix_mode(MatrixMode::Projection)?;
        gl.load_identity()?;
        gl.frustum([-1.0, 1.0, -1.0, 1.0, 1.0, 9.0])?;
        gl.translate([0.0, 0.0, -4.0])?;
        assert_eq!(feedback(gl, FeedbackType::Xy, point)?, [POINT, 14.0, 10.0]);
        Ok(())
    });
}

#[test]
fn a_bad_value_gives_its_error_and_changes_nothing() {
    use ErrorCode::*;
    type Command = fn(&mut CompatContext) -> Result<()>;
    let cases: [(Command, ErrorCode); 13] = [
        (|gl| gl.light(8, LightParameter::SpotCutoff(1.0)), InvalidEnum),
        (|gl| gl.light(0, LightParameter::SpotCutoff(91.0)), InvalidValue),
        (|gl| gl.material(Face::Front, MaterialParameter::Shininess(f32::NAN)), InvalidValue),
        (|gl| gl.get_material(Face::Front, gl::AMBIENT_AND_DIFFUSE).map(drop), InvalidEnum),
        (|gl| gl.fog(FogParameter::Density(-1.0)), InvalidValue),
        (|gl| gl.tex_env(TexEnvParameter::RgbScale(3)), InvalidValue),
        (|gl| gl.tex_env(TexEnvParameter::CombineAlpha(CombineFunction::Dot3Rgb)), InvalidEnum),
        (|gl| gl.tex_gen(TexCoord::R, TexGenParameter::Mode(TexGenMode::Sphere)), InvalidEnum),
        (|gl| gl.frustum([0.0, 1.0, 0.0, 1.0, 0.0, 1.0]), InvalidValue),
        (|gl| gl.array_pointer(ClientArray::Vertex, 3, AttribType::U8, 0, 0), InvalidEnum),
        (|gl| gl.render_mode(RenderMode::Select).map(drop), InvalidOperation),
        (|gl| gl.eval_mesh(PolygonMode::Fill, 0..=i32::MAX, Some(0..=i32::MAX)), OutOfMemory),
        (|gl| gl.draw_pixels([9; 2], PixelFormat::Rgb, PixelType::Float, [0; 4][..].into()), InvalidOperation),
    ];
    check(|gl| {
        for (number, (command, expected)) in cases.into_iter().enumerate() {
            assert_eq!(code(command(gl)), Some(expected), "case {number}");
        }
        assert_eq!(gl.get_light(0, gl::SPOT_CUTOFF)?.to_f32s(), [180.0]);
        assert_eq!(gl.get_tex_env(gl::RGB_SCALE)?.to_f32s(), [1.0]);
        assert_eq!(gl.get_tex_gen(TexCoord::R, gl::TEXTURE_GEN_MODE)?.to_u32s(), [gl::EYE_LINEAR]);
        assert_eq!(gl.get(gl::FOG_DENSITY)?.to_f32s(), [1.0]);
        Ok(())
    });
}

#[test]
fn the_layer_is_a_sendable_trait_object_and_needs_its_profile() {
    check(|gl| {
        let gl: &mut (dyn Compatibility + Send) = gl;
        gl.push_matrix()
    });
    let core = Context::builder().headless(1, 1).unwrap();
    assert_eq!(code(CompatContext::new(core)), Some(ErrorCode::InvalidOperation));
}

const MOVING_SHADER: &str = "#version 120
    uniform mat2 turn = mat2(1.0); uniform float shift[2]; attribute vec4 paint;
    void main() {
        gl_Position = gl_ProjectionMatrix * vec4(turn * gl_Vertex.xy + vec2(shift[1], 0.0), 0.0, 1.0);
        gl_FrontColor = paint.grba;
        gl_TexCoord[0] = gl_Vertex;
    }";

/// Uses a shader that doubles positions, moves them 4 to the right, and makes them green.
fn use_moving_shader(gl: &mut CompatContext) -> Result<Program> {
    let program = use_stages(gl, &[(ShaderStage::Vertex, MOVING_SHADER)])?;
    let core = gl.core()?;
    for (name, value) in
        [("turn", UniformValue::from(&[[2f32, 0.0], [0.0, 2.0]])), ("shift[1]", UniformValue::from(&4f32))]
    {
        let location = core.get_uniform_location(program, name)?.unwrap();
        core.uniform(location, value)?;
    }
    let paint = core.get_attrib_location(program, "paint")?.unwrap();
    gl.attribute(Attribute::generic(paint)?, RED)?;
    Ok(program)
}

#[test]
fn feedback_and_the_raster_position_come_from_a_vertex_shader() {
    check(|gl| {
        let program = use_moving_shader(gl)?;
        gl.core()?.delete_program(program)?;
        let fed = feedback(gl, FeedbackType::XyzColorTexture, |gl| {
            primitive(gl, Primitive::Points, &[[1.0, 2.0], [7.0, 2.0]])
        })?;
        assert_eq!(fed, [[POINT, 6.0, 4.0, 0.5], GREEN, [1.0, 2.0, 0.0, 1.0]].concat());
        gl.raster_pos([2.0, 0.0, 0.0, 1.0])?;
        gl.bitmap([4, 16], [0.0; 2], [0.0; 2], [0xff; 64][..].into())?;
        gl.rect([-2.0, 0.0], [0.0, 8.0])?;
        assert_eq!(gl.get(gl::CURRENT_PROGRAM)?.to_u32s(), [program.name()]);
        expect_columns(gl, &[GREEN, CLEAR, GREEN, CLEAR])
    });
}

#[test]
fn dashes_count_the_pixels_that_a_vertex_shader_gives_a_line() {
    check(|gl| {
        use_moving_shader(gl)?;
        gl.line_stipple(4, 0x5555)?;
        gl.set_switch(Switch::LineStipple, true)?;
        primitive(gl, Primitive::Lines, &[[-2.0, 4.25], [6.0, 4.25]])?;
        expect_columns(gl, &[GREEN, CLEAR, GREEN, CLEAR])
    });
}
