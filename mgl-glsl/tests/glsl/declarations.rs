use mgl_ir::{Stage, Storage};

use crate::{accepts, compile_case, rejects, strict};

#[test]
fn names_follow_their_scopes() {
    accepts(
        Stage::Vertex,
        &[
            "330: int x; void f() { float x = x; { vec2 x; x.y = 1.0; } x = 1.5; }",
            "330: struct S { int i; }; void f() { S S = S(1); S.i = 2; }",
            "110: float f; void f() {}",
            "110: int uint, layout, flat; struct sample { int i; }; sample buffer;",
            "330: float a[]; void f() { a[2] = 1.0; } float a[3];",
        ],
    );
    rejects(
        Stage::Vertex,
        &[
            ("330: int x; float x;", "already declared"),
            ("330: void f(int x) { int x; }", "same scope"),
            ("330: float f; void f() {}", "already declared"),
            ("330: int gl_Mine;", "reserved"),
            ("330: int class;", "reserved word"),
            ("330: int uint;", "is a type"),
            ("330: struct S { int a; float a; };", "two members"),
            ("330: float a[]; void f() { a[3] = 1.0; } float a[3];", "indexed beyond"),
        ],
    );
}

#[test]
fn variables_have_the_qualifiers_and_initializers_that_they_may() {
    rejects(
        Stage::Vertex,
        &[
            ("330: const int c;", "needs an initializer"),
            ("330: int i; uniform int u = i;", "must be constant"),
            ("330: in float f = 1.0;", "cannot be initialized"),
            ("330: void f() { uniform int u; }", "a local variable cannot"),
            ("330: sampler2D s;", "must be a uniform"),
            ("330: flat uniform int u;", "cannot be `flat`"),
            ("330: out flat int i;", "needs GLSL 4.20"),
            ("420: flat smooth out int i;", "another qualifier of its kind"),
            ("330: int a[0];", "greater than zero"),
            ("330: int a[2][2];", "array of arrays"),
            ("430: int a[2][];", "first size"),
            ("330: void v;", "cannot be `void`"),
            ("430: layout(sideways) uniform int u;", "not a layout qualifier"),
            ("430: shared int s;", "has no `shared`"),
        ],
    );
}

#[test]
fn functions_agree_with_their_declarations() {
    rejects(
        Stage::Vertex,
        &[
            ("330: int f(); float f();", "declared to return `int`"),
            ("330: void f(in int i); void f(out int i);", "other outputs"),
            ("330: void f() {} void f() {}", "already defined"),
            ("330: int main() { return 0; }", "`main` takes nothing"),
            ("330: void f(out sampler2D s);", "cannot be an output"),
            ("330: void g(); void f() { g(); } void g() { f(); }", "recursion"),
            ("300 es: float sin(int i);", "cannot be redefined"),
            ("400: subroutine void T(int); subroutine(T) void f() {}", "parameters and result of `T`"),
        ],
    );
    accepts(
        Stage::Vertex,
        &["400: subroutine int T(); subroutine(T) int f() { return 1; } subroutine uniform T t[2]; int i = t[1]();"],
    );
}

#[test]
fn es_needs_a_precision_for_each_declaration() {
    accepts(Stage::Fragment, &["100: precision lowp float; vec2 v;", "300 es: int i; uniform highp sampler3D s;"]);
    rejects(
        Stage::Fragment,
        &[
            ("100: vec2 v;", "no default precision"),
            ("100: void f() { precision lowp float; } float x;", "no default precision"),
            ("300 es: uniform sampler3D s;", "no default precision"),
            ("300 es: precision highp vec2;", "cannot have a default precision"),
        ],
    );
}

#[test]
fn resources_stay_within_their_layouts() {
    rejects(
        Stage::Vertex,
        &[
            ("420: layout(binding = 191) uniform sampler2D s[2];", "below 192"),
            ("420: layout(binding = 0) uniform int i;", "cannot have the layout qualifier `binding`"),
            ("420: uniform atomic_uint c;", "needs a `binding`"),
            ("420: layout(r32f) uniform iimage2D i;", "cannot have the format"),
            ("420: uniform image2D i;", "must be `writeonly`"),
            ("430: layout(std430) uniform B { int i; };", "only storage blocks"),
            ("330: uniform B { sampler2D s; };", "opaque"),
            ("330: uniform B { int i; }; uniform B { int j; };", "already such a block"),
            ("440: layout(std140) uniform B { layout(offset = 4) vec2 v; };", "multiple of 8"),
            ("440: layout(std140) uniform B { vec4 a; layout(offset = 8) vec2 v; };", "before the end"),
            ("440: layout(std140, align = 24) uniform B { int i; };", "power of two"),
        ],
    );
}

#[test]
fn atomic_counters_follow_each_other_in_their_buffer() {
    let case =
        "420: layout(binding = 1, offset = 8) uniform atomic_uint; layout(binding = 1) uniform atomic_uint a[2], b;
        layout(binding = 0) uniform atomic_uint c; layout(binding = 2, offset = 4) uniform;
            layout(binding = 2) uniform atomic_uint d;";
    let module = compile_case(Stage::Vertex, case, &strict()).module.unwrap();
    let offsets: Vec<_> = module.globals_in(Storage::Uniform).map(|(_, counter)| counter.qualifiers.offset).collect();
    assert_eq!(offsets, [Some(8), Some(16), Some(0), Some(4)]);
}

#[test]
fn a_counter_inherits_the_default_binding_of_the_extension() {
    let case = "140: #extension GL_ARB_shader_atomic_counters : require
        layout(binding = 3, offset = 4) uniform; uniform atomic_uint a; layout(offset = 20) uniform atomic_uint b;";
    let module = compile_case(Stage::Vertex, case, &strict()).module.unwrap();
    let place = |(_, counter): (_, &mgl_ir::Variable)| counter.qualifiers.binding.zip(counter.qualifiers.offset);
    let places: Vec<_> = module.globals_in(Storage::Uniform).flat_map(place).collect();
    assert_eq!(places, [(3, 4), (3, 20)]);
}

#[test]
fn only_the_first_uniform_blocks_can_define_a_structure() {
    accepts(Stage::Vertex, &["140: uniform B { struct S { int i; } s; };"]);
    rejects(Stage::Vertex, &[("150: uniform B { struct S { int i; } s; };", "cannot be defined within a block")]);
}

#[test]
fn a_stray_semicolon_is_allowed_even_before_the_grammar_had_it() {
    assert!(compile_case(Stage::Vertex, "110: uniform int i;;", &strict()).module.is_some());
}

#[test]
fn a_layout_qualifier_in_other_letters_is_still_a_repeat() {
    let source = "150: layout(origin_upper_left, Origin_Upper_Left) in vec4 gl_FragCoord;";
    rejects(Stage::Fragment, &[(source, "overriding an earlier layout qualifier")]);
}
