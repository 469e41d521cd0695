//! Queries, conditional rendering and fences.

use mgl_core::Result;
use mgl_core::prelude::*;

use crate::harness::*;

fn measure(gl: &mut Context, target: QueryTarget, work: impl FnOnce(&mut Context) -> Result<()>) -> Result<Query> {
    let query = gl.create_query(target);
    gl.begin_query(target, 0, query)?;
    work(gl)?;
    gl.end_query(target, 0).map(|()| query)
}

#[test]
fn rendering_follows_its_condition() {
    with_and_without(&["CONDITIONAL_RENDERING"], |gl| {
        let program = use_shaders(gl, COVER, UNIFORM_COLOR)?;
        set(gl, program, "color", &[0.0f32, 1.0, 0.0, 1.0])?;
        let cases = [
            (2, ConditionMode::Wait, NOTHING),
            (3, ConditionMode::WaitInverted, NOTHING),
            (3, ConditionMode::Wait, GREEN),
        ];
        for (vertices, mode, color) in cases {
            // The result is not there yet when the draw comes.
            gl.color_mask(None, [false; 4])?;
            let query =
                measure(gl, QueryTarget::SamplesPassed, |gl| gl.draw_arrays(Primitive::Triangles, 0..vertices))?;
            gl.color_mask(None, [true; 4])?;
            gl.begin_conditional_render(query, mode)?;
            gl.draw_arrays(Primitive::Triangles, 0..3)?;
            gl.end_conditional_render()?;
            assert_eq!(pixel(gl, 0, 0)?, color);
        }
        Ok(())
    });
}

#[test]
fn a_masked_clear_counts_no_samples() {
    on_both(|gl| {
        gl.color_mask(None, [true, false, true, false])?;
        let query = measure(gl, QueryTarget::SamplesPassed, |gl| gl.clear(BufferMask::COLOR))?;
        assert_eq!(gl.get_query_object(query, QueryParameter::Result)?, Some(0));
        Ok(())
    });
}

#[test]
fn a_result_is_written_to_a_buffer() {
    on_both(|gl| {
        use_shaders(gl, COVER, UNIFORM_COLOR)?;
        let query = measure(gl, QueryTarget::PrimitivesGenerated, |gl| gl.draw_arrays(Primitive::TriangleStrip, 0..7))?;
        let buffer = buffer_of(gl, &[9u32; 3])?;
        gl.get_query_buffer_object(query, buffer, QueryParameter::Result, 4, QueryResultType::U32)?;
        assert_eq!(contents::<u32>(gl, buffer)?, [9, 5, 9]);
        Ok(())
    });
}

#[test]
fn timestamps_never_go_back() {
    with_and_without(&["TIMESTAMPS"], |gl| {
        let queries = [gl.gen_query(), gl.gen_query()];
        queries.iter().try_for_each(|&query| gl.query_counter(query))?;
        let [first, second] = queries.map(|query| gl.get_query_object(query, QueryParameter::Result).unwrap());
        assert!(Some(0) < first && first <= second);
        Ok(())
    });
}

#[test]
fn a_fence_signals_once_its_commands_have_finished() {
    on_both(|gl| {
        let fence = gl.fence_sync()?;
        gl.finish()?;
        assert_eq!(gl.client_wait_sync(fence, Default::default())?, WaitStatus::AlreadySignaled);
        gl.delete_sync(fence)?;
        assert_eq!(error_of(gl.client_wait_sync(fence, Default::default())), ErrorCode::InvalidValue);
        Ok(())
    });
}
