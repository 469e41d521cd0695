use mgl_ir::Stage;

use crate::{accepts, evaluates, rejects};

#[test]
fn constant_expressions_have_their_values() {
    evaluates(&[
        ("330: uniform ivec4 u = ivec4(010, 0x1e+1, 0xFFFFFFFF, 2 + 3 * 4 - 7 / 2);", &[8.0, 31.0, -1.0, 11.0]),
        ("400: uniform dvec4 u = dvec4(1., .5e1f, 25E-2, 0.1lf);", &[1.0, 5.0, 0.25, 0.1]),
        ("330: uniform vec2 u = 1 + vec2(1, 2).yx * 2u;", &[5.0, 3.0]),
        ("330: uniform vec2 u = mat2(1, 2, 3, 4) * vec2(1, 0) + mat3(2)[1].xy;", &[1.0, 4.0]),
        ("330: const int a[] = int[](4, 5, 6); uniform int u = a[a.length() - 1];", &[6.0]),
        ("330: struct S { int a; vec2 b; }; uniform float u = S(1, vec2(2, 3)).b.y;", &[3.0]),
        ("430: uniform int u[][2] = { { 1, 2 }, int[](3, 4), };", &[1.0, 2.0, 3.0, 4.0]),
        ("420: uniform vec2 u = (2.0).xx;", &[2.0, 2.0]),
        ("330: uniform int u = 1 > 2 ? 3 : true ^^ false ? 4 : 5;", &[4.0]),
        ("330: uniform vec3 u = vec3(max(1, 2.5), abs(-3) / 2, length(vec2(3, 4)));", &[2.5, 1.0, 5.0]),
        ("120: uniform float u = abs(-3) / 2;", &[1.5]),
        ("330: uniform int u = gl_MaxDrawBuffers;", &[8.0]),
    ]);
}

#[test]
fn operators_take_the_types_that_the_specification_lists() {
    accepts(
        Stage::Vertex,
        &[
            "120: mat2x3 m; vec3 a = m * vec2(1); vec2 b = vec3(1) * m; mat4x3 c = m * mat4x2(1);",
            "130: uvec2 a = uvec2(1) << ivec2(1) >> 1 & 3u; int b = ~1 % 2;",
            "400: uint a = 1 + 1u; double b = 1u * 1.0lf;",
            "330: struct S { int a[2]; } s, t; bool b = s == t;",
            "330: void f() { vec4 v; v.zx.y += 1; v[1]++; v *= mat4(2); --v; }",
        ],
    );
    rejects(
        Stage::Vertex,
        &[
            ("110: float f = 1;", "implicit conversion"),
            ("300 es: void f() { float x = 1; }", "implicit conversion"),
            ("330: uint a = 1;", "needs GLSL 4.00"),
            ("460: int a = 1.0;", "expected `int`, found `float`"),
            ("330: vec3 v = vec3(1) + vec2(1);", "cannot take `vec3` and `vec2`"),
            ("330: vec2 v = mat3x2(1) * vec2(1);", "cannot take"),
            ("330: float f = 1.0 % 2.0;", "cannot take"),
            ("330: bool b = vec2(1) < vec2(2);", "cannot take"),
            ("330: bool b = 1 && true;", "expected `bool`"),
            ("330: int i = 1 << ivec2(1);", "cannot take"),
            ("330: int i = true ? 1 : vec2(1);", "cannot choose"),
            ("330: void f() { int i; i += 1.5; }", "assigns to `int`"),
            ("330: int i = 4294967296;", "32 bits"),
            ("330: int i = 09;", "not a valid number"),
        ],
    );
}

#[test]
fn only_writable_variables_are_assigned_to() {
    rejects(
        Stage::Vertex,
        &[
            ("330: uniform int u; void f() { u = 1; }", "a uniform cannot"),
            ("330: in vec2 v; void f() { v.x++; }", "the input `v`"),
            ("330: void f(const int c) { c = 1; }", "not a variable"),
            ("330: void f() { vec2 v; v.xx = v; }", "repeats a component"),
            ("330: void f() { int a, b; (a, b) = 1; }", "not a variable"),
            ("330: void g(out int o); void f() { g(1); }", "not a variable"),
            ("430: readonly buffer B { int i; }; void f() { i = 1; }", "`readonly`"),
            ("430: buffer B { writeonly int i; }; void f() { i += 1; }", "`writeonly`"),
        ],
    );
}

#[test]
fn parts_and_constructors_must_fit() {
    rejects(
        Stage::Vertex,
        &[
            ("330: float f = vec2(1).z;", "not a swizzle"),
            ("330: vec2 f = vec2(1).xg;", "not a swizzle"),
            ("330: float a[2]; float f = a[2];", "outside `float[2]`"),
            ("330: float a[2]; float f = a[1.0];", "must be an integer"),
            ("330: float a[]; int i; float f = a[i];", "only be indexed by constants"),
            ("330: uniform sampler2D s[2]; int i; vec4 v = texture(s[i], vec2(0));", "not constant"),
            ("330: vec3 v = vec3(1, 2);", "needs 3 components"),
            ("330: vec2 v = vec2(1, 2, 3);", "too many"),
            ("330: mat2 m = mat2(mat2(1), 1);", "only argument"),
            ("330: int a[] = int[2](1);", "needs 2 values"),
            ("420: vec2 v = { 1, 2, 3 };", "needs 2 values"),
        ],
    );
}

#[test]
fn overloads_are_chosen_by_their_conversions() {
    accepts(
        Stage::Vertex,
        &[
            "330: int f(int); vec2 f(float); int a = f(1); vec2 b = f(1.0); vec2 c = f(1u);",
            "400: int f(float); vec2 f(double); int a = f(1);",
            "400: int f(int, float); vec2 f(float, float); int a = f(1, 1);",
            "330: void f(out int o); void g() { float x; f(x); }",
            "330: vec2 pow(vec2 x, float y) { return pow(x, vec2(y)); }",
        ],
    );
    rejects(
        Stage::Vertex,
        &[
            ("400: int f(int, float); int f(float, int); int a = f(1, 1);", "equally well"),
            ("330: void f(inout float o); void g() { int x; f(x); }", "no function `f(int)`"),
            ("120: float sin(int); float x = sin(1.0);", "no function `sin(float)`"),
            ("330: int a = f();", "no function `f`"),
        ],
    );
}

#[test]
fn statements_stand_where_they_may() {
    accepts(
        Stage::Fragment,
        &[
            "330: void f(int i) { switch (i) { case 1: case 2: int j; default: discard; } switch (i) {} }",
            "330: void f() { for (int i = 0; bool b = i < 2; ++i) continue; do { int i; } while (false); }",
            "330: void f() { if (true) int i; else if (false) int i; float i; }",
        ],
    );
    rejects(
        Stage::Vertex,
        &[
            ("330: void f() { break; }", "loop or a switch"),
            ("330: void f() { switch (1) { default: continue; } }", "must be in a loop"),
            ("330: void f() { discard; }", "fragment shader"),
            ("330: void f() { switch (1) { case 1: case 1: ; } }", "already has this label"),
            ("330: void f(int i) { switch (i) { case i: ; } }", "constant integer"),
            ("330: void f() { switch (1) { case 0: { case 1: ; } } }", "directly in a switch"),
            ("330: void f() { if (1) ; }", "expected `bool`"),
            ("330: int f() { return; }", "must return `int`"),
            ("330: void f() { int i }", "syntax error: expected `;`, found `}`"),
        ],
    );
}
