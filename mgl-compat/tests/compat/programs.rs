//! What the layer still does for draws with an application's programs.

use super::*;

/// Uses a program that covers the framebuffer with one triangle.
fn use_cover(gl: &mut CompatContext, color: &str) -> Result<Program> {
    let vertex = "#version 130\nvoid main() { gl_Position = vec4(gl_VertexID == 1, gl_VertexID == 2, 0, 0) * 4.0 + vec4(-1, -1, 0, 1); }";
    let fragment = format!("#version 130\nvoid main() {{ gl_FragColor = {color}; }}");
    use_stages(gl, &[(ShaderStage::Vertex, vertex), (ShaderStage::Fragment, &fragment)])
}

fn cover(gl: &mut CompatContext) -> Result<()> {
    gl.clear_buffers(BufferMask::all(), false)?;
    gl.draw(Primitive::Triangles, ArrayDraw::Arrays(0..3))
}

#[test]
fn a_clip_plane_and_an_edge_flag_take_effect_after_draws_that_needed_neither() {
    check(|gl| {
        use_cover(gl, "vec4(1.0)")?;
        cover(gl)?;
        gl.clip_plane(0, [1.0, 0.0, 0.0, 0.0])?;
        cover(gl)?;
        gl.core()?.enable(Capability::ClipDistance0)?;
        cover(gl)?;
        expect_columns(gl, &[CLEAR, CLEAR, WHITE, WHITE])?;

        gl.core()?.disable(Capability::ClipDistance0)?;
        gl.core()?.viewport(2, 2, 4, 4)?;
        gl.attribute(Attribute::EDGE_FLAG, [0.0; 4])?;
        cover(gl)?;
        gl.core()?.polygon_mode(Face::FrontAndBack, PolygonMode::Point)?;
        gl.core()?.point_size(4.0)?;
        cover(gl)?;
        expect(gl, &[([2, 2], CLEAR)])
    });
}

#[test]
fn contexts_that_take_turns_with_a_program_keep_their_own_built_in_uniforms() {
    check(|gl| {
        let program = use_cover(gl, "gl_Fog.color + gl_LightModel.ambient")?;
        let builder = Context::builder().profile(Profile::Compatibility).share(&gl.core()?.share_group());
        let other = &mut CompatContext::new(builder.headless(SIZE, SIZE).unwrap())?;
        other.core()?.use_program(Some(program))?;
        gl.fog(FogParameter::Color(RED))?;
        cover(gl)?;
        other.fog(FogParameter::Color(BLUE))?;
        cover(other)?;
        gl.light_model(LightModelParameter::Ambient(GREEN))?;
        cover(gl)?;
        expect_columns(gl, &[[1.0, 1.0, 0.0, 1.0]])
    });
}
