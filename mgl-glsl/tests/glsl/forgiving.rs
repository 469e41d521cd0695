use mgl_glsl::{Options, Severity};
use mgl_ir::Stage;

use crate::{compile_case, initial_value, strict};

#[test]
fn what_shader_packs_write_compiles_with_a_warning_unless_strict() {
    let cases = [
        "330: int i;\n#extension GL_ARB_gpu_shader5 : enable",
        "330: layout(binding = 1) uniform sampler2D s; vec2 v = { 1, 2 }; void f(int i) { const int c = i; }",
        "330: in flat int i; float f = fma(1.0, 2.0, 3.0);",
        "120: uint u = 1u << 2; flat varying int i; void f() { switch (i) { case -1: default: break; } }",
        "120: uniform sampler2D s; vec4 v = texelFetch(s, ivec2(0), 0) + texture2DLod(s, vec2(0), 1.0);",
        "150: layout(location = 0) out vec4 color; layout(std430) buffer B { int i[]; };",
        "120: uniform sampler2D s; varying out vec4 color; vec4 v = texelFetch2D(s, ivec2(0), 0);",
        "330: uniform sampler2D s[2]; vec4 f() { sampler2D t = s[1]; return texture(t, vec2(0)); }",
        "110: float f = 1;",
        "330: uniform sampler2D texture; vec4 v = texture(texture, vec2(0));",
        "400: sample in float f; float g() { float sample = f; sample *= 2.0; return sample; }",
        "330: float filter, input;",
        "330: uniform sampler2D s; ivec2 o; vec4 v = textureOffset(s, vec2(0), o);",
        "330: uniform sampler2D a, b; bool c; vec4 v = texture(c ? a : b, vec2(0));",
        "330: uniform sampler2D s[2]; int i; vec4 v = texture(s[i], vec2(0));",
        "460: uniform sampler2D s; void main() { gl_FragColor = texture2D(s, gl_TexCoord[0].st); }",
        "330: #define A 1\n#define A 2",
        "330: uniform float u; const float c = u;",
        "330: float f() {}",
        "330: void f() { for (int i = 0; i < 2; i++) { float i; } }",
    ];
    for case in cases {
        let result = compile_case(Stage::Fragment, case, &Options::default());
        assert!(result.module.is_some(), "{case}\n{}", result.log);
        assert_eq!(result.log.diagnostics.first().map(|first| first.severity), Some(Severity::Warning), "{case}");
        assert!(compile_case(Stage::Fragment, case, &strict()).module.is_none(), "{case}");
    }
}

#[test]
fn a_shader_may_define_its_own_version_of_any_function() {
    let own = "float fma(float a, float b, float c) { return c; } float round(float x) { return x; }
        float tanh(float x) { return x; } float min3(float a, float b, float c) { return a; };
        void main() { gl_FragDepth = fma(1, 2, 3) + round(1.0) + tanh(1.0) + min3(1.0, 2.0, 3.0); }";
    for version in [120, 330, 460] {
        let module = compile_case(Stage::Fragment, &format!("{version}: {own}"), &Options::default()).module.unwrap();
        let body = module[module.entry.unwrap()].body.as_ref().unwrap();
        let calls = body.iter().filter(|statement| matches!(statement.kind, mgl_ir::StatementKind::Call { .. }));
        assert_eq!(calls.count(), 4);
    }
}

#[test]
fn forgiving_never_changes_what_a_valid_shader_means() {
    let result = compile_case(Stage::Vertex, "120: uniform float u = abs(-3) / 2;", &Options::default());
    assert_eq!(initial_value(result), [1.5]);
}
