use mgl_ir::{Primitive, Stage, Storage};

use crate::{accepts, compile_case, rejects, strict};

#[test]
fn inputs_and_outputs_have_types_that_can_pass() {
    rejects(
        Stage::Vertex,
        &[
            ("330: in bool b;", "cannot be `bool`"),
            ("330: out bvec2 b;", "cannot pass"),
            ("330: in B { int i; };", "cannot be in blocks"),
            ("330: layout(location = 0) out vec4 v;", "needs GLSL 4.10"),
            ("440: layout(location = 0, component = 3) out vec2 v;", "does not fit"),
            ("440: out B { layout(location = 1) float a; float b; };", "all members or none"),
            ("440: layout(xfb_offset = 4) out double d;", "multiple of 8"),
            ("440: layout(xfb_stride = 4) out; layout(xfb_stride = 8) out;", "already has the stride 4"),
            ("400: patch out float f;", "`patch`"),
        ],
    );
    rejects(
        Stage::Fragment,
        &[
            ("330: in int i;", "must be `flat`"),
            ("330: out mat2 m;", "cannot be `mat2`"),
            ("130: out vec4 c; void main() { gl_FragColor = c = vec4(0); }", "cannot write both"),
        ],
    );
}

#[test]
fn per_vertex_arrays_take_their_size_from_the_layout() {
    let case = "150: in float before[]; float x = gl_in[0].gl_PointSize; layout(lines_adjacency) in; in float after[];";
    let module = compile_case(Stage::Geometry, case, &strict()).module.unwrap();
    let types: Vec<_> = module.globals_in(Storage::Input).map(|(_, input)| input.ty.to_string()).collect();
    assert_eq!(types, ["float[4]", "gl_PerVertex[4]", "float[4]"]);
    assert_eq!(module.layout.input_primitive, Some(Primitive::LinesAdjacency));
    rejects(
        Stage::Geometry,
        &[
            ("150: in float f;", "must be an array"),
            ("150: layout(points) in; in float f[2];", "there are 1 vertices"),
            ("150: in float f[2]; layout(triangles) in;", "an array has 2 elements"),
            ("150: layout(points) in; layout(lines) in;", "differs"),
            ("150: layout(quads) in;", "cannot take `quads`"),
            ("150: layout(max_vertices = 257) out;", "from 0 to 256"),
        ],
    );
}

#[test]
fn a_control_shader_writes_its_own_vertex_and_waits_in_main() {
    accepts(Stage::TessControl, &["400: out float f[]; void main() { f[gl_InvocationID] = 1.0; barrier(); }"]);
    rejects(
        Stage::TessControl,
        &[
            ("400: out float f[]; void main() { f[0] = 1.0; }", "`gl_InvocationID`"),
            ("400: void main() { if (true) barrier(); }", "outside control flow"),
        ],
    );
}

#[test]
fn a_work_group_fits_the_limits() {
    accepts(Stage::Compute, &["430: layout(local_size_y = 2) in; shared int s[gl_WorkGroupSize.y]; int i = s[1];"]);
    rejects(
        Stage::Compute,
        &[
            ("430: layout(local_size_x = 64, local_size_y = 64) in;", "1024 invocations"),
            ("430: uvec3 size = gl_WorkGroupSize;", "local size before it"),
            ("430: in int i;", "has no `in`"),
        ],
    );
}

#[test]
fn built_ins_are_redeclared_only_as_allowed() {
    accepts(
        Stage::Vertex,
        &["410: out gl_PerVertex { vec4 gl_Position; float gl_ClipDistance[2]; }; invariant gl_Position;"],
    );
    rejects(
        Stage::Vertex,
        &[
            (
                "410: out gl_PerVertex { vec4 gl_Position; }; void main() { gl_PointSize = 1.0; }",
                "not in the redeclaration",
            ),
            ("410: out gl_PerVertex { vec3 gl_Position; };", "is `vec4`"),
            ("410: vec4 p = gl_Position; out gl_PerVertex { vec4 gl_Position; };", "before any use"),
            ("330: out float gl_ClipDistance[9];", "more than 8"),
        ],
    );
    let case = "420: layout(origin_upper_left) in vec4 gl_FragCoord; layout(depth_less) out float gl_FragDepth;";
    let layout = compile_case(Stage::Fragment, case, &strict()).module.unwrap().layout;
    assert_eq!((layout.origin_upper_left, layout.depth), (true, Some(mgl_ir::DepthLayout::Less)));
}
