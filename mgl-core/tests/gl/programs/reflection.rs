//! What a program says of itself is what its source says, whatever it was lowered to.

use mgl_core::prelude::ProgramInterface::*;
use mgl_core::prelude::ResourceProperty::*;

use super::*;

#[test]
fn nothing_that_a_lowering_adds_is_listed() {
    with_and_without(&["DRAW_PARAMETERS", "CLIP_DISTANCE", "NO_PERSPECTIVE", "FLOAT64"], |gl| {
        let vertex = "#version 460
            uniform double size; uniform sampler2DRect rectangle; noperspective out float shade;
            void main() {
                gl_Position = texture(rectangle, vec2(gl_VertexID, gl_BaseInstance)) * float(size);
                gl_ClipDistance[0] = shade = 1.0;
            }";
        let program = use_shaders(gl, vertex, &coloring("noperspective in float shade;", "vec4(shade)"))?;
        drawn(gl)?;
        assert_eq!(names(gl, program, Uniform)?, ["rectangle", "size"]);
        assert_eq!(names(gl, program, ProgramInput)?, ["gl_BaseInstance", "gl_VertexID"]);
        assert_eq!(names(gl, program, ProgramOutput)?, ["result"]);
        assert!(names(gl, program, UniformBlock)?.is_empty() && names(gl, program, ShaderStorageBlock)?.is_empty());
        let asked = [Type, BlockIndex, Offset, ArrayStride, MatrixStride];
        assert_eq!(properties(gl, program, Uniform, "size", &asked)?, [gl::DOUBLE as i32, -1, -1, -1, -1]);
        assert_eq!(properties(gl, program, Uniform, "rectangle", &[Type])?, [gl::SAMPLER_2D_RECT as i32]);
        Ok(())
    });
}

#[test]
fn blocks_and_counter_buffers_are_numbered_apart() {
    on_both(|gl| {
        let declarations =
            "uniform Fixed { int member; }; layout(binding = 3, offset = 8) uniform atomic_uint counters[2];";
        let program = use_compute(gl, declarations, "r[0] = member + int(atomicCounterIncrement(counters[1]));")?;
        assert_eq!(gl.get_program_resource_index(program, UniformBlock, "Fixed")?, Some(0));
        assert_eq!(names(gl, program, ShaderStorageBlock)?, ["Results"]);
        let asked = [Type, BlockIndex, AtomicCounterBufferIndex, Offset, ArrayStride];
        let counter = gl::UNSIGNED_INT_ATOMIC_COUNTER as i32;
        assert_eq!(properties(gl, program, Uniform, "counters", &asked)?, [counter, -1, 0, 8, 4]);
        assert_eq!(
            gl.get_program_resource(program, AtomicCounterBuffer, 0, &[BufferBinding, BufferDataSize])?,
            [3, 16]
        );
        Ok(())
    });
}

#[test]
fn members_lie_where_std140_and_std430_put_them() {
    on_both(|gl| {
        let members = "float a; vec2 b[2]; layout(row_major) Inner inner[2]; float last;";
        let declarations = format!(
            "struct Inner {{ float x; mat3x2 m; }};
            layout(std140, binding = 1) uniform Wide {{ {members} }} wide[2];
            layout(std430) buffer Tight {{ {members} }} tight;"
        );
        let program = use_compute(
            gl,
            &declarations,
            "r[0] = int(wide[one].inner[1].m[2][1]); r[1] = int(tight.inner[1].m[2][1]);",
        )?;
        let expected = [
            (Uniform, "Wide.b", [16, 16, 0, 0]),
            (Uniform, "Wide.inner[0].x", [48, 0, 0, 0]),
            (Uniform, "Wide.inner[1].m", [112, 0, 16, 1]),
            (Uniform, "Wide.last", [144, 0, 0, 0]),
            (BufferVariable, "Tight.b", [8, 8, 0, 0]),
            (BufferVariable, "Tight.inner[0].m", [48, 0, 16, 1]),
            (BufferVariable, "Tight.last", [128, 0, 0, 0]),
        ];
        for (interface, name, layout) in expected {
            assert_eq!(
                properties(gl, program, interface, name, &[Offset, ArrayStride, MatrixStride, IsRowMajor])?,
                layout,
                "{name}"
            );
        }
        for (name, binding) in [("Wide", 1), ("Wide[0]", 1), ("Wide[1]", 2)] {
            assert_eq!(properties(gl, program, UniformBlock, name, &[BufferBinding, BufferDataSize])?, [binding, 160]);
        }

        // Each float holds its own offset.
        let buffer = buffer_of(gl, &(0..40).map(|word| 4.0 * word as f32).collect::<Vec<_>>())?;
        gl.bind_buffers(IndexedTarget::Uniform, 1, &[Some(buffer); 2], None)?;
        gl.bind_buffer_base(IndexedTarget::ShaderStorage, 0, Some(buffer))?;
        assert_dispatch(gl, &[112 + 16 + 8, 96 + 16 + 8])
    });
}
