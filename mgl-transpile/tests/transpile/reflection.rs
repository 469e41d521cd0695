//! What a linked program says of itself.

use expect_test::{Expect, expect};
use mgl_state::program::{UniformLocation, UniformStorage};
use mgl_transpile::LinkOptions;

use crate::{capturing, linked, strict, try_link};

fn check<T>(rows: &[T], show: impl Fn(&T) -> String, expected: Expect) {
    expected.assert_eq(&rows.iter().map(|row| show(row) + "\n").collect::<String>());
}

#[test]
fn default_block_uniforms_get_words_units_locations_and_first_values() {
    let program = linked(
        "[fragment 430]
        struct S { float f; sampler2D t[2]; };
        uniform S s[2];
        uniform float unused;
        layout(location = 1) uniform mat2 m = mat2(1, 2, 3, 4);
        layout(location = 0) uniform int inactive;
        layout(binding = 5) uniform sampler2D bound[2];
        out vec4 c;
        void main() { c = texture(s[1].t[0], m[1]) * s[0].f + texture(bound[1], vec2(gl_DepthRange.far)); }",
    );
    let reflection = &program.reflection;
    check(
        &reflection.uniforms,
        |u| format!("{} at {:?}: {:?}", u.name, u.location, u.storage),
        expect![[r#"
        s[0].f at Some(2): Words { offset: 0, array_stride: 0, column_stride: 0 }
        s[0].t[0] at Some(3): Units { first: 0 }
        s[1].f at Some(5): Words { offset: 12, array_stride: 0, column_stride: 0 }
        s[1].t[0] at Some(6): Units { first: 2 }
        m at Some(1): Words { offset: 24, array_stride: 0, column_stride: 4 }
        bound[0] at Some(8): Units { first: 4 }
        gl_DepthRange.far at None: Hidden
    "#]],
    );
    assert_eq!(reflection.locations[0], Some(UniformLocation::Inactive));
    assert_eq!(reflection.initial_units, [0, 0, 0, 0, 5, 6]);
    let matrix = reflection.uniforms.iter().find(|uniform| uniform.name == "m").unwrap();
    let UniformStorage::Words { offset, .. } = matrix.storage else { panic!("{matrix:?}") };
    assert_eq!(reflection.initial_words[offset as usize..][..6], [1f32, 2.0, 0.0, 0.0, 3.0, 4.0].map(f32::to_bits));
}

#[test]
fn blocks_follow_std140_and_std430_and_each_element_is_a_resource() {
    let program = linked(
        "[vertex 430]
        struct S { vec3 v; mat2x3 m; };
        layout(std140, row_major, binding = 2) uniform U { float f[2]; S s; double d; } u[2];
        layout(std430) buffer B { float g[3]; S tail[]; };
        layout(binding = 1, offset = 8) uniform atomic_uint counters[2];
        void main() { gl_Position = vec4(u[1].f[0], tail[3].v) + float(atomicCounter(counters[0])); }",
    );
    let reflection = &program.reflection;
    let blocks =
        [&reflection.uniform_blocks[..], &reflection.storage_blocks, &reflection.atomic_counter_buffers].concat();
    check(
        &blocks,
        |b| format!("{:?} binding {}, {} bytes, {:?}", b.name, b.binding, b.data_size, b.stages),
        expect![[r#"
        "U[0]" binding 2, 112 bytes, ShaderStages(0x0)
        "U[1]" binding 3, 112 bytes, ShaderStages(VERTEX)
        "B" binding 0, 64 bytes, ShaderStages(VERTEX)
        "" binding 1, 16 bytes, ShaderStages(VERTEX)
    "#]],
    );
    check(
        &reflection.uniforms,
        |uniform| format!("{}: {:?}", uniform.name, uniform.storage),
        expect![[r#"
        counters[0]: AtomicCounter { buffer: 0, offset: 8 }
        U.f[0]: Block(BlockMember { block: 0, offset: 0, array_stride: 16, matrix_stride: 0, row_major: false })
        U.s.v: Block(BlockMember { block: 0, offset: 32, array_stride: 0, matrix_stride: 0, row_major: false })
        U.s.m: Block(BlockMember { block: 0, offset: 48, array_stride: 0, matrix_stride: 16, row_major: true })
        U.d: Block(BlockMember { block: 0, offset: 96, array_stride: 0, matrix_stride: 0, row_major: false })
    "#]],
    );
    check(
        &reflection.buffer_variables,
        |v| {
            format!(
                "{} at {}, top level {} x {}",
                v.name, v.member.offset, v.top_level_array_size, v.top_level_array_stride
            )
        },
        expect![[r#"
            g[0] at 0, top level 1 x 0
            tail[0].v at 16, top level 0 x 48
            tail[0].m at 32, top level 0 x 48
        "#]],
    );
}

#[test]
fn locations_come_from_the_shader_then_the_api_then_what_is_free() {
    let mut options = LinkOptions::default();
    options.attribute_locations.extend([("own".into(), 9), ("bound".into(), 1)]);
    options.fragment_locations.insert("second".into(), (0, 1));
    let program = try_link(
        "[vertex 330 compatibility]
        in vec4 free; in mat2 wide; in vec4 bound; layout(location = 7) in vec4 own; in vec4 unused;
        void main() { gl_Position = free + bound + own + gl_Vertex + wide[0].xyxy + float(gl_VertexID); }
        [fragment 330]
        layout(location = 0) out vec4 first; out vec4 second;
        void main() { first = second = vec4(1); }",
        &options,
    );
    let reflection = &program.unwrap().reflection;
    let variables = [&reflection.inputs[..], &reflection.outputs].concat();
    check(
        &variables,
        |v| format!("{} at {:?}, index {:?}", v.name, v.location, v.index),
        expect![[r#"
        free at Some(4), index None
        wide at Some(2), index None
        bound at Some(1), index None
        own at Some(7), index None
        gl_Vertex at None, index None
        gl_VertexID at None, index None
        first at Some(0), index Some(0)
        second at Some(0), index Some(1)
    "#]],
    );
}

#[test]
fn feedback_honours_skips_next_buffers_and_qualifiers() {
    let show = |program: &str, options| {
        let feedback = try_link(program, &options).unwrap().reflection.feedback.clone();
        let varyings = feedback.varyings.iter().map(|v| format!("{} in {:?} at {}", v.name, v.buffer, v.offset));
        varyings.chain(feedback.buffers.iter().map(|buffer| format!("{buffer:?}"))).collect::<Vec<_>>()
    };
    let listed = capturing(&["a[1]", "gl_SkipComponents2", "B.b", "gl_NextBuffer", "gl_Position"]);
    let program = "[vertex 440] out vec3 a[2]; out B { int b; } block; void main() { gl_Position = vec4(0); }";
    check(
        &show(program, listed),
        String::clone,
        expect![[r#"
        a[1] in Some(0) at 0
        gl_SkipComponents2 in None at 12
        B.b in Some(0) at 20
        gl_NextBuffer in None at 24
        gl_Position in Some(1) at 0
        FeedbackBuffer { binding: 0, stride: 24, stream: 0 }
        FeedbackBuffer { binding: 1, stride: 16, stream: 0 }
    "#]],
    );
    let program =
        "[vertex 440] layout(xfb_buffer = 1, xfb_offset = 0) out B { float f; dvec2 d; } b[2]; void main() {}";
    check(
        &show(program, strict()),
        String::clone,
        expect![[r#"
        B[0].f in Some(0) at 0
        B[0].d in Some(0) at 8
        B[1].f in Some(1) at 0
        B[1].d in Some(1) at 8
        FeedbackBuffer { binding: 1, stride: 24, stream: 0 }
        FeedbackBuffer { binding: 2, stride: 24, stream: 0 }
    "#]],
    );
}

#[test]
fn subroutines_keep_explicit_indices_and_locations() {
    let program = linked(
        "[vertex 430]
        subroutine vec4 T();
        subroutine(T) vec4 one() { return vec4(1); }
        layout(index = 0) subroutine(T) vec4 two() { return vec4(2); }
        subroutine uniform T free;
        layout(location = 0) subroutine uniform T fixed_[2];
        void main() { gl_Position = free() + fixed_[1](); }",
    );
    let subroutines = &program.reflection.subroutines[0];
    check(
        &subroutines.functions,
        |function| format!("{function:?}"),
        expect![[r#"
        Subroutine { name: "two", index: 0 }
        Subroutine { name: "one", index: 1 }
    "#]],
    );
    check(
        &subroutines.uniforms,
        |uniform| format!("{uniform:?}"),
        expect![[r#"
        SubroutineUniform { name: "fixed_[0]", location: 0, array_size: 2, compatible: [1, 0] }
        SubroutineUniform { name: "free", location: 2, array_size: 1, compatible: [1, 0] }
    "#]],
    );
}

#[test]
fn a_long_array_of_scalars_is_not_padded() {
    let program = linked("[vertex 330] uniform float u[4000]; void main() { gl_Position = vec4(u[gl_VertexID]); }");
    assert_eq!(program.reflection.initial_words.len(), 4000);
}
