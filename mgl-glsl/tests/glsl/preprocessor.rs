use mgl_glsl::{Extensions, Options, compile};
use mgl_ir::{Profile, Stage};

use crate::{assert_fails, compile_case, evaluates, initial_value, rejects, strict};

#[test]
fn macros_expand_as_in_cpp() {
    evaluates(&[
        ("330: #define A B\n#define B 3\nuniform int u = A;", &[3.0]),
        ("330: #define F(x, y) x * y\nuniform int u = F(1 + 2, (3));", &[7.0]),
        ("330: #define F(x) x + x\nuniform int u = F(F(F(1)));", &[8.0]),
        ("330: #define F(x) x\n#define G F\nuniform int u = G\n(\n4);", &[4.0]),
        ("330: const int A = 1;\n#define A (A + 1)\n#define F(x) x\nuniform int u = F(A);", &[2.0]),
        ("330: const int F = 5;\n#define F(x) 0\nuniform int u = F + F(1);", &[5.0]),
        ("330: #define F (2)\n#define G() 3\nuniform int u = F * G();", &[6.0]),
        ("330: #define C(a, b) a ## b\nuniform C(i, vec2) u = ivec2(C(1, 2) C(<, <) 1, C(, 7));", &[24.0, 7.0]),
        ("330: #define A 1\n#define A2 9\n#define C(a) a ## 2\nuniform int u = C(A);", &[9.0]),
        ("330: #define A 1\n#undef A\n#define A 2\n#define A 2\nuniform int u = A;", &[2.0]),
        ("330: #define F(x) x\nuniform int u = F(\n#if 0\n1\n#else\n2\n#endif\n);", &[2.0]),
        ("330: #define A 1 + \\\n 2\nuniform ivec2 u = ivec2(A, __LINE__);", &[3.0, 4.0]),
        ("440: uniform ivec2 u = ivec2(__VERSION__, GL_core_profile + GL_ARB_gpu_shader5);", &[440.0, 2.0]),
        ("330: #line 20 3\nuniform ivec2 u = ivec2(__LINE__, __FILE__);", &[20.0, 3.0]),
        ("150: #line 20\nuniform int u = __LINE__;", &[21.0]),
    ]);
}

#[test]
fn conditions_choose_one_group() {
    let cases = [
        ("1 + 2 * 3 == 7", true),
        ("(1 << 4 | 0x0F) == 037", true),
        ("-1 < 0 && !0 && ~0", true),
        ("defined A && defined(A) && !defined B", true),
        ("B", false),
        ("A - 2", false),
        ("0 && 1 / 0", false),
        ("1 || 1 % 0", true),
    ];
    for (condition, holds) in cases {
        let groups =
            "uniform int u = 1;\n#elif 1\n#if 0\n$ # nonsense\n#endif\nuniform int u = 0;\n#else\n#error no\n#endif";
        evaluates(&[(&format!("330: #define A 2\n#if {condition}\n{groups}"), &[f64::from(u8::from(holds))])]);
    }
}

#[test]
fn a_comment_hides_directives_in_a_skipped_group() {
    evaluates(&[("330: #if 0\na / b /* c\n#else\n*/ // /*\n#else\nuniform int u = __LINE__;\n#endif", &[7.0])]);
}

#[test]
fn a_file_in_utf_16_is_named_as_such() {
    let saved: Vec<_> = "\u{feff}void main() {}".encode_utf16().flat_map(u16::to_le_bytes).collect();
    assert_fails(&compile(Stage::Vertex, &saved, &Options::default()), "UTF-16", "");
}

#[test]
fn faulty_directives_are_named() {
    rejects(
        Stage::Vertex,
        &[
            ("330: #error stop here", "#error stop here"),
            ("330: #if 1", "no #endif"),
            ("330: #endif", "without #if"),
            ("330: #if 0\n#else\n#elif 1\n#endif", "after #else"),
            ("330: #if 1 / 0\n#endif", "division by zero"),
            ("330: #if 1.5\n#endif", "not an integer"),
            ("300 es: #if A\n#endif", "not defined"),
            ("330: #define A 1\n#define A 2", "defined again"),
            ("330: #define GL_A 1", "reserved"),
            ("330: #undef __LINE__", "cannot be defined or undefined"),
            ("330: #define F(a, a) a", "named twice"),
            ("330: #define F(a) a\nint x = F(1, 2);", "takes 1 arguments"),
            ("330: #define F(a) a\nint x = F(1", "never ends"),
            ("330: #define C(a, b) a ## b\nint x = C(1, +);", "not one token"),
            ("330: #include <x>", "unknown directive"),
            ("330: #version 330", "only once"),
            ("331: ", "not supported"),
            ("320 es: ", "not supported"),
            ("130 core: ", "no profiles"),
            ("330: #extension GL_NO_such : require", "not supported"),
            ("330: #extension all : enable", "only `warn` or `disable`"),
            ("330: /* open", "never ends"),
        ],
    );
}

#[test]
fn files_compile_as_people_save_them() {
    let sources: [&[u8]; 7] = [
        b"\xEF\xBB\xBF#version 330\n// text\nuniform int u = __LINE__;",
        b"#version 330\r\n// text\r\nuniform int u = __LINE__;\r\n\0",
        b"#version 330\r// text\runiform int u = __LINE__;\r",
        b"#version 330\n// caf\xE9 \x00\nuniform int u = /* \xFF\xFE */ __LINE__; // no final newline",
        // GBK, where the last character's second byte is a backslash.
        b"#version 330\r\n// \xD6\xD0\xCE\xC4\x95\x5C\r\nuniform int u = __LINE__;",
        b"#version 330\n#define A \\\r\n3\nuniform int u = A;",
        "#version 330\n// é\\\nstill a comment\nuniform int u = 3;".as_bytes(),
    ];
    for source in sources {
        assert_eq!(initial_value(compile(Stage::Vertex, source, &strict())), [3.0], "{}", source.escape_ascii());
    }
}

#[test]
fn the_log_gives_source_line_and_column_of_each_error() {
    let result =
        compile_case(Stage::Vertex, "330: void main() {\n  x = 1;\n#line 40 2\n\tint y = true;\n y++; }", &strict());
    let expected = "0:3(3): error: `x` is not declared\n2:40(10): error: expected `int`, found `bool`\n";
    assert_eq!(result.log.to_string(), expected);
}

#[test]
fn the_module_records_version_and_extensions() {
    let case = "150 compatibility: #extension all : disable\n#extension GL_ARB_gpu_shader5 : enable";
    let module = compile_case(Stage::Vertex, case, &strict()).module.unwrap();
    assert_eq!((module.version.number, module.version.profile), (150, Profile::Compatibility));
    assert_eq!(module.extensions, ["GL_ARB_gpu_shader5".into()]);
}

#[test]
fn only_what_the_context_offers_can_be_had() {
    let old = Options { max_version: 330, extensions: Extensions::empty(), compatibility: false, ..Options::default() };
    let cases = [
        ("400: ", "highest version is GLSL 3.30"),
        ("330: #extension GL_ARB_gpu_shader5 : require", "not supported"),
        ("330: double d;", "needs GLSL 4.00"),
        ("330: vec4 v = gl_Vertex;", "compatibility profile"),
    ];
    for (case, words) in cases {
        assert_fails(&compile_case(Stage::Vertex, case, &old), words, case);
    }
}
