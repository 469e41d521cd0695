//! Transform feedback.

use mgl_core::Result;
use mgl_core::prelude::*;

use crate::harness::*;

const NUMBERED: &str = "#version 400
flat out int id; flat out int square;
void main() { id = gl_VertexID; square = id * id; gl_Position = vec4(0.0); }";

/// Captures these varyings into buffers of eight integers that start as -1.
pub fn capture(gl: &mut Context, varyings: &[&str], buffers: u32) -> Result<Vec<Buffer>> {
    let (program, shader) = (gl.create_program(), gl.create_shader(ShaderStage::Vertex)?);
    gl.shader_source(shader, NUMBERED.as_bytes())?;
    gl.compile_shader(shader)?;
    gl.attach_shader(program, shader)?;
    gl.transform_feedback_varyings(program, varyings, FeedbackMode::Interleaved)?;
    gl.link_program(program)?;
    gl.use_program(Some(program))?;
    gl.enable(Capability::RasterizerDiscard)?;
    let bind = |index| {
        let buffer = buffer_of(gl, &[-1; 8])?;
        gl.bind_buffer_base(IndexedTarget::TransformFeedback, index, Some(buffer)).map(|()| buffer)
    };
    (0..buffers).map(bind).collect()
}

#[test]
fn a_paused_capture_goes_on_where_it_stopped() {
    on_both(|gl| {
        let buffers = capture(gl, &["id"], 1)?;
        gl.begin_transform_feedback(BasicPrimitive::Points)?;
        gl.draw_arrays(Primitive::Points, 1..3)?;
        gl.pause_transform_feedback()?;
        gl.draw_arrays(Primitive::Points, 3..5)?;
        gl.resume_transform_feedback()?;
        gl.draw_arrays(Primitive::Points, 5..8)?;
        gl.end_transform_feedback()?;
        assert_eq!(contents::<i32>(gl, buffers[0])?, [1, 2, 5, 6, 7, -1, -1, -1]);
        Ok(())
    });
}

#[test]
fn gaps_keep_their_contents_and_a_full_buffer_stops_the_capture() {
    on_both(|gl| {
        let buffers = capture(gl, &["gl_SkipComponents1", "id", "gl_NextBuffer", "square"], 2)?;
        let queries = [QueryTarget::PrimitivesGenerated, QueryTarget::PrimitivesWritten, QueryTarget::FeedbackOverflow];
        let queries = queries.map(|target| (target, gl.create_query(target)));
        queries.iter().try_for_each(|&(target, query)| gl.begin_query(target, 0, query))?;
        gl.begin_transform_feedback(BasicPrimitive::Points)?;
        gl.draw_arrays(Primitive::Points, 1..7)?;
        gl.end_transform_feedback()?;
        queries.iter().try_for_each(|&(target, _)| gl.end_query(target, 0))?;
        assert_eq!(contents::<i32>(gl, buffers[0])?, [-1, 1, -1, 2, -1, 3, -1, 4]);
        assert_eq!(contents::<i32>(gl, buffers[1])?, [1, 4, 9, 16, -1, -1, -1, -1]);
        assert_eq!(
            queries.map(|(_, query)| gl.get_query_object(query, QueryParameter::Result)),
            [6, 4, 1].map(|count| Ok(Some(count)))
        );
        Ok(())
    });
}

#[test]
fn a_feedback_object_draws_as_many_vertices_as_it_captured() {
    on_both(|gl| {
        let buffers = capture(gl, &["square"], 1)?;
        gl.begin_transform_feedback(BasicPrimitive::Lines)?;
        assert_eq!(error_of(gl.draw_arrays(Primitive::Triangles, 0..3)), ErrorCode::InvalidOperation);
        gl.draw_arrays(Primitive::LineStrip, 10..13)?;
        gl.end_transform_feedback()?;
        assert_eq!(contents::<i32>(gl, buffers[0])?[..5], [100, 121, 121, 144, -1]);

        gl.begin_transform_feedback(BasicPrimitive::Points)?;
        gl.draw_transform_feedback(Primitive::Points, None, 0, 1)?;
        gl.end_transform_feedback()?;
        assert_eq!(contents::<i32>(gl, buffers[0])?[..5], [0, 1, 4, 9, -1]);
        Ok(())
    });
}
