//! Pipelines, and the stages beyond a plain vertex and fragment shader.

use super::*;

const POSITION: &str = "out gl_PerVertex { vec4 gl_Position; };";

#[test]
fn a_pipeline_takes_only_what_was_separable_at_its_last_link() {
    on_both(|gl| {
        let (pipeline, program) = (gl.create_program_pipeline(), covering(gl, UNIFORM_COLOR)?);
        gl.link_program(program)?;
        gl.program_parameter(program, ProgramParameter::Separable, true)?;
        assert_eq!(
            error_of(gl.use_program_stages(pipeline, ShaderStages::VERTEX, Some(program))),
            ErrorCode::InvalidOperation
        );

        let program = gl.create_shader_program(ShaderStage::Fragment, UNIFORM_COLOR.as_bytes())?;
        gl.program_parameter(program, ProgramParameter::Separable, false)?;
        gl.use_program_stages(pipeline, ShaderStages::FRAGMENT, Some(program))
    });
}

#[test]
fn stage_programs_keep_their_own_uniforms_and_bindings_under_one_name() {
    on_both(|gl| {
        bind_resources(gl)?;
        let shared = "uniform int value; uniform Fixed { int member; };";
        let outputs =
            format!("{shared} {POSITION} flat out ivec2 passed; void main() {{ passed = ivec2(value, member);");
        let vertex = COVER.replace("330", "460").replace("void main() {", &outputs);
        let fragment = coloring(&format!("{shared} flat in ivec2 passed;"), "vec4(passed, value, member) / 255.0");
        let pipeline = gl.create_program_pipeline();
        let stages = [
            (ShaderStage::Vertex, ShaderStages::VERTEX, vertex),
            (ShaderStage::Fragment, ShaderStages::FRAGMENT, fragment),
        ];
        for (number, (stage, mask, source)) in (1..).zip(stages) {
            let program = gl.create_shader_program(stage, source.as_bytes())?;
            set(gl, program, "value", &(number as i32))?;
            gl.uniform_block_binding(program, 0, number)?;
            gl.use_program_stages(pipeline, mask, Some(program))?;
        }
        gl.bind_program_pipeline(Some(pipeline))?;
        assert_eq!(drawn(gl)?, [1, 210, 2, 220]);
        Ok(())
    });
}

#[test]
fn a_second_source_blends_and_has_its_index() {
    on_both(|gl| {
        let fragment =
            "#version 330\nout vec4 first, second; void main() { first = vec4(1); second = vec4(0, 1, 0, 1); }";
        let program = covering(gl, fragment)?;
        gl.bind_frag_data_location_indexed(program, 0, 0, "first")?;
        gl.bind_frag_data_location_indexed(program, 0, 1, "second")?;
        link_and_use(gl, program)?;
        let asked = [ResourceProperty::Location, ResourceProperty::LocationIndex];
        assert_eq!(properties(gl, program, ProgramInterface::ProgramOutput, "second", &asked)?, [0, 1]);
        gl.enable(Capability::Blend)?;
        gl.blend_func(BlendFactor::Src1Color, BlendFactor::OneMinusSrc1Color);
        assert_eq!(drawn(gl)?, GREEN);
        Ok(())
    });
}

/// What a draw captures in two buffers of twelve integers that start as -1.
fn captured(gl: &mut Context, mode: BasicPrimitive, primitive: Primitive, vertices: u32) -> Result<[Vec<i32>; 2]> {
    let buffers = [buffer_of(gl, &[-1; 12])?, buffer_of(gl, &[-1; 12])?];
    gl.bind_buffers(IndexedTarget::TransformFeedback, 0, &buffers.map(Some), None)?;
    gl.enable(Capability::RasterizerDiscard)?;
    gl.begin_transform_feedback(mode)?;
    gl.draw_arrays(primitive, 0..vertices)?;
    gl.end_transform_feedback()?;
    Ok([contents(gl, buffers[0])?, contents(gl, buffers[1])?])
}

#[test]
fn feedback_leaves_gaps_and_writes_a_strip_in_gl_order() {
    let main = "void main() { id = gl_VertexID; twice = 2 * id; }";
    let by_name = format!("#version 460\nout int id, twice; {main}");
    let by_layout = format!(
        "#version 460\nlayout(xfb_offset = 4, xfb_stride = 8) out int id;
            layout(xfb_buffer = 1, xfb_offset = 0) out int twice; {main}"
    );
    with_and_without(&["FEEDBACK"], |gl| {
        for source in [&by_name, &by_layout] {
            let program = unlinked(gl, &[(ShaderStage::Vertex, source)])?;
            let varyings = ["gl_SkipComponents1", "id", "gl_NextBuffer", "twice"];
            gl.transform_feedback_varyings(program, &varyings, FeedbackMode::Interleaved)?;
            link_and_use(gl, program)?;
            let [ids, doubled] = captured(gl, BasicPrimitive::Triangles, Primitive::TriangleStrip, 4)?;
            assert_eq!(ids, [-1, 0, -1, 1, -1, 2, -1, 2, -1, 1, -1, 3]);
            assert_eq!(doubled[..7], [0, 2, 4, 4, 2, 6, -1]);
        }
        Ok(())
    });
}

#[test]
fn each_stream_goes_to_its_own_buffer() {
    let geometry = "#version 460
        layout(points) in; layout(points, max_vertices = 3) out;
        layout(stream = 0, xfb_buffer = 0, xfb_offset = 0) out int first;
        layout(stream = 1, xfb_buffer = 1, xfb_offset = 0) out int second;
        void main() {
            first = gl_PrimitiveIDIn; EmitStreamVertex(0);
            for (int i = 1; i <= 2; i++) { second = 10 * i + gl_PrimitiveIDIn; EmitStreamVertex(1); }
        }";
    with_and_without(&["FEEDBACK_STREAMS"], |gl| {
        let program = unlinked(gl, &[(ShaderStage::Vertex, COVER), (ShaderStage::Geometry, geometry)])?;
        link_and_use(gl, program)?;
        let [first, second] = captured(gl, BasicPrimitive::Points, Primitive::Points, 2)?;
        assert_eq!((&first[..3], &second[..5]), (&[0, 1, -1][..], &[10, 20, 11, 21, -1][..]));
        Ok(())
    });
}

#[test]
fn later_stages_describe_themselves_and_pass_the_point_size_on() {
    let stages = [
        (ShaderStage::Vertex, "#version 460\nvoid main() { gl_PointSize = 1.0; }"),
        (
            ShaderStage::TessControl,
            "#version 460\nlayout(vertices = 2) out; void main() {
                gl_out[gl_InvocationID].gl_PointSize = gl_in[0].gl_PointSize + 1.0;
                gl_TessLevelOuter[0] = gl_TessLevelOuter[1] = 1.0;
            }",
        ),
        (
            ShaderStage::TessEvaluation,
            "#version 460\nlayout(isolines, point_mode) in; void main() { gl_PointSize = gl_in[1].gl_PointSize + 1.0;
                }",
        ),
        (
            ShaderStage::Geometry,
            "#version 460\nlayout(points) in; layout(points, max_vertices = 1) out;
            void main() { gl_Position = vec4(0, 0, 0, 1); gl_PointSize = gl_in[0].gl_PointSize + 1.0; EmitVertex(); }",
        ),
        (ShaderStage::Fragment, &coloring("", "vec4(0, 1, 0, 1)")),
    ];
    with_and_without(&["GEOMETRY_POINT_SIZE"], |gl| {
        let program = unlinked(gl, &stages)?;
        link_and_use(gl, program)?;
        let answers = [
            (gl::TESS_CONTROL_OUTPUT_VERTICES, 2),
            (gl::TESS_GEN_MODE, gl::ISOLINES),
            (gl::TESS_GEN_POINT_MODE, 1),
            (gl::GEOMETRY_INPUT_TYPE, gl::POINTS),
            (gl::GEOMETRY_VERTICES_OUT, 1),
        ];
        for (name, answer) in answers {
            assert_eq!(gl.get_program(program, name)?.integer(), i64::from(answer));
        }
        assert_eq!(error_of(gl.draw_arrays(Primitive::Points, 0..3)), ErrorCode::InvalidOperation);
        gl.enable(Capability::ProgramPointSize)?;
        gl.draw_arrays(Primitive::Patches, 0..3)?;
        assert_eq!([1, 2, 5, 6].map(|at| pixel(gl, at, at).unwrap()), [NOTHING, GREEN, GREEN, NOTHING]);
        Ok(())
    });
}
