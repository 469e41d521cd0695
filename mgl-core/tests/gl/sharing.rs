//! Shared contexts and threads.

use mgl_core::prelude::*;

use crate::harness::*;

#[test]
fn contexts_on_their_own_threads_share_buffers_and_programs() {
    on_both(|gl| {
        let group = gl.share_group();
        let make = |color: [f32; 4]| {
            let mut other = Context::builder().share(&group).build().unwrap();
            let fragment = "#version 330\nlayout(std140) uniform B { vec4 color; }; out vec4 result; void main() { result = color; }";
            let program =
                other.build_program(&[(ShaderStage::Vertex, COVER), (ShaderStage::Fragment, fragment)]).unwrap();
            let buffer = buffer_of(&mut other, &color).unwrap();
            (program, buffer, other.fence_sync().unwrap())
        };
        let made = std::thread::scope(|scope| {
            [[1.0, 0.0, 0.0, 1.0], [0.0, 0.0, 1.0, 1.0]]
                .map(|color| scope.spawn(move || make(color)))
                .map(|thread| thread.join().unwrap())
        });
        for ((program, buffer, fence), color) in made.into_iter().zip([RED, BLUE]) {
            gl.wait_sync(fence)?;
            gl.use_program(Some(program))?;
            gl.bind_buffer_base(IndexedTarget::Uniform, 0, Some(buffer))?;
            gl.draw_arrays(Primitive::Triangles, 0..3)?;
            assert_eq!(pixel(gl, 0, 0)?, color);
        }
        Ok(())
    });
}

#[test]
fn a_bound_buffer_outlives_its_deletion_in_another_context() {
    on_both(|gl| {
        let buffer = buffer_of(gl, &[7u8])?;
        gl.bind_buffer(BufferTarget::CopyRead, Some(buffer))?;
        Context::builder().share(&gl.share_group()).build().unwrap().delete_buffer(buffer);
        assert!(!gl.is_buffer(buffer));
        let (bound, mut byte) = (gl.bound_buffer(BufferTarget::CopyRead)?, [0]);
        gl.get_buffer_sub_data(bound, 0, &mut byte)?;
        assert_eq!(byte, [7]);
        Ok(())
    });
}

#[test]
fn a_context_sees_however_many_deletions_another_has_made() {
    on_both(|gl| {
        let mut other = Context::builder().share(&gl.share_group()).build().unwrap();
        let kept = gl.create_buffer();
        for count in [1, 3, 2000] {
            let buffers: Vec<_> = (0..count).map(|_| gl.create_buffer()).collect();
            assert!(buffers.iter().all(|&buffer| gl.is_buffer(buffer)));
            buffers.iter().for_each(|&buffer| other.delete_buffer(buffer));
            assert!(gl.is_buffer(kept) && !buffers.iter().any(|&buffer| gl.is_buffer(buffer)));
        }
        Ok(())
    });
}

#[test]
fn a_context_moves_between_threads() {
    on_both(|gl| {
        let program = use_shaders(gl, COVER, UNIFORM_COLOR)?;
        set(gl, program, "color", &[0.0f32, 1.0, 0.0, 1.0])?;
        gl.release_thread()?;
        let draw = || gl.draw_arrays(Primitive::Triangles, 0..3).and(gl.release_thread());
        std::thread::scope(|scope| scope.spawn(draw).join().unwrap())?;
        assert_eq!(pixel(gl, 0, 0)?, GREEN);
        Ok(())
    });
}
