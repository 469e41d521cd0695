//! Programs that must not link, and the cause that the log must name.

use mgl_transpile::LinkOptions;

use crate::{capturing, strict, try_link};

fn check(options: &LinkOptions, cases: &[(&str, &str)]) {
    for (cause, program) in cases {
        let log = try_link(program, options).err().map(|error| error.log).unwrap_or_default();
        assert!(log.starts_with("error: ") && log.contains(cause), "wanted {cause:?}, got {log:?} for\n{program}");
    }
}

#[test]
fn shader_objects_of_a_stage_must_agree() {
    check(
        &strict(),
        &[
            ("has no `main`", "[vertex 330] void f() {}"),
            ("`main` is defined twice", "[vertex 330] void main() {}\n[vertex 330] void main() {}"),
            ("`f` is called but never defined", "[vertex 330] void f(); void main() { f(); }"),
            (
                "static recursion",
                "[vertex 330] void f(); void g() { f(); } void main() {}\n[vertex 330] void g(); void f() { g(); }",
            ),
            (
                "`f` is overloaded",
                "[vertex 400] subroutine void T(); subroutine(T) void f() {} void f(int i) {} void main() {}",
            ),
            ("initialisers that differ", "[vertex 330] const int a = 1; void main() {}\n[vertex 330] const int a = 2;"),
            ("both float and int", "[vertex 330] float a; void main() {}\n[vertex 330] int a;"),
            ("initialisers that differ", "[vertex 330] float a = 1.0; void main() {}\n[vertex 330] float a = 2.0;"),
            (
                "not all are constant",
                "[vertex 330] uniform float u; float a = u; void main() {}\n[vertex 330] float a = 2.0;",
            ),
            (
                "element 3 is used",
                "[vertex 330] float a[2]; void main() {}\n[vertex 330] float a[]; void f() { a[3] = 1.0; }",
            ),
            (
                "different local sizes",
                "[compute 430] layout(local_size_x = 1) in; void main() {}\n[compute 430] layout(local_size_x = 2) in;",
            ),
            ("does not declare a local size", "[compute 430] void main() {}"),
            (
                "gl_FragCoord",
                "[fragment 330] layout(origin_upper_left) in vec4 gl_FragCoord; void main() {}\n[fragment 330] vec4 f() { return gl_FragCoord; }",
            ),
            (
                "gl_PerVertex",
                "[vertex 330] out gl_PerVertex { vec4 gl_Position; }; void main() {}\n[vertex 330] void f() { gl_PointSize = 1.0; }",
            ),
        ],
    );
}

#[test]
fn stages_must_form_a_pipeline() {
    check(
        &strict(),
        &[
            ("another stage", "[vertex 430] void main() {}\n[compute 430] void main() {}"),
            ("needs a vertex shader", "[geometry 330] void main() {}"),
            ("needs a tessellation evaluation shader", "[vertex 400] void main() {}\n[control 400] void main() {}"),
            ("GLSL ES and desktop", "[vertex 300 es] void main() {}\n[fragment 330] void main() {}"),
            (
                "`max_vertices`",
                "[vertex 330] void main() {}\n[geometry 330] layout(points) in; layout(points) out; void main() {}",
            ),
            (
                "both gl_ClipVertex",
                "[vertex 130] void main() { gl_ClipVertex = gl_Position = gl_Vertex; }\n[vertex 130] void f() { gl_ClipDistance[0] = 1.0; }",
            ),
        ],
    );
}

#[test]
fn interfaces_between_stages_must_match() {
    check(
        &strict(),
        &[
            (
                "vec2 in the vertex shader, but vec3",
                "[vertex 330] out vec2 v; void main() {}\n[fragment 330] in vec3 v; void main() {}",
            ),
            (
                "block `B` differs",
                "[vertex 330] out B { float a; }; void main() {}\n[fragment 330] in B { float b; }; void main() {}",
            ),
            (
                "overlap at location 1",
                "[vertex 440] layout(location = 0) out dvec4 a; layout(location = 1) out float b; void main() {}",
            ),
            (
                "share location 0",
                "[vertex 440] layout(location = 0) out float a; layout(location = 0, component = 1) out int b; void main() {}",
            ),
            (
                "both vec2 and vec3",
                "[vertex 330] uniform vec2 u; void main() {}\n[fragment 330] uniform vec3 u; void main() {}",
            ),
            (
                "values of `binding`",
                "[vertex 420] layout(binding = 1) uniform B { int a; }; void main() {}\n[fragment 420] layout(binding = 2) uniform B { int a; }; void main() {}",
            ),
            (
                "in a block and outside",
                "[vertex 330] uniform B { int a; }; void main() {}\n[fragment 330] uniform int a; void main() {}",
            ),
        ],
    );
}

#[test]
fn what_has_a_clear_meaning_is_an_error_only_when_strict() {
    let cases = [
        (
            "no output of the vertex shader",
            "[vertex 330] void main() {}\n[fragment 330] in vec4 v; out vec4 c; void main() { c = v; }",
        ),
        (
            "interpolation qualifiers",
            "[vertex 330] flat out vec4 v; void main() {}\n[fragment 330] in vec4 v; void main() {}",
        ),
        ("does not write gl_Position", "[vertex 120] void main() {}"),
    ];
    check(&strict(), &cases);
    for (cause, program) in cases {
        let log = try_link(program, &LinkOptions::default()).unwrap().log;
        assert!(log.starts_with("warning: ") && log.contains(cause), "{log}");
    }
}

#[test]
fn resources_must_fit_their_limits_and_not_overlap() {
    check(
        &strict(),
        &[
            (
                "33 samplers",
                "[vertex 400] uniform sampler2D s[33]; void main() { gl_Position = texture(s[gl_VertexID], vec2(0)); }",
            ),
            (
                "too many locations",
                "[vertex 330] uniform vec4 u[100000]; void main() { gl_Position = u[gl_VertexID]; }",
            ),
            (
                "overlaps another",
                "[vertex 430] layout(location = 2) uniform vec4 a[2]; void main() {}\n[fragment 430] layout(location = 3) uniform int b; void main() {}",
            ),
            ("not enough locations", "[vertex 330] in mat4 m[5]; void main() { gl_Position = m[gl_VertexID][0]; }"),
            (
                "shared memory",
                "[compute 430] layout(local_size_x = 1) in; shared vec4 s[4096]; buffer B { vec4 v; }; void main() { v = s[int(v.x)]; }",
            ),
            (
                "atomic counter `b` overlaps",
                "[vertex 420] layout(binding = 0) uniform atomic_uint a[2]; void main() {}\n[fragment 420] layout(binding = 0, offset = 4) uniform atomic_uint b; void main() {}",
            ),
            ("too many components", "[vertex 330] out vec4 v[100000]; void main() {}"),
        ],
    );
}

#[test]
fn feedback_must_name_outputs_once_and_fit_its_buffers() {
    let program = "[vertex 440] out vec4 v[2]; void main() {}";
    check(&capturing(&["w"]), &[("`w` is no output", program)]);
    check(&capturing(&["v[2]"]), &[("`v[2]` is no output", program)]);
    check(&capturing(&["v", "v[1]"]), &[("more than once", program)]);
    check(&LinkOptions { feedback_separate: true, ..capturing(&["v"]) }, &[("more than 4 components", program)]);
    check(
        &strict(),
        &[
            (
                "overlaps another output",
                "[vertex 440] layout(xfb_offset = 0) out vec4 a; layout(xfb_offset = 8) out vec4 b; void main() {}",
            ),
            (
                "do not fit its stride",
                "[vertex 440] layout(xfb_offset = 0) out vec4 a; void main() {}\n[vertex 440] layout(xfb_stride = 8) out;",
            ),
        ],
    );
}
