//! Programs that are small as text but would be huge taken apart, and deep ones on a small stack.

use mgl_transpile::{Language, LinkOptions, Stages, Target, VariantKey, generate};

use crate::try_link;

/// Why a program fails, if it does, on a thread with the least stack that a caller may have.
fn failure(program: &str, language: Language) -> Option<String> {
    let translate = || {
        let linked = try_link(program, &LinkOptions::default()).map_err(|error| error.log)?;
        generate(&Stages::of(&linked), &VariantKey::default(), &Target::new(language)).map_err(|error| error.0)
    };
    let thread = std::thread::Builder::new().stack_size(256 << 10);
    std::thread::scope(|scope| thread.spawn_scoped(scope, translate).unwrap().join().unwrap().err())
}

fn numbered(count: usize, text: impl Fn(usize) -> String) -> String {
    (0..count).map(text).collect()
}

#[test]
fn what_would_take_too_much_is_refused_with_its_limit() {
    let long = "n".repeat(30_000);
    let main = |declarations: String, body: String| format!("[vertex 430] {declarations} void main() {{ {body} }}");
    let cases = [
        ("limit of 1024 shaders", "[vertex 330] int i;\n".repeat(1025)),
        ("the limit is 4096", main(numbered(9, |n| format!("out vec4 v{n}[128];")), String::new())),
        ("outputs exceed the limit of 4194304 bytes", main(format!("out vec4 {long}[64];"), String::new())),
        (
            "members exceeds the limit of 16777216 bytes",
            main(format!("struct S {{ int {long}; }}; uniform B {{ S s[1000]; }};"), String::new()),
        ),
        (
            "members exceeds the limit of 16777216 bytes",
            main("struct S { int a; }; buffer B { S s[1][1000][1000]; };".into(), String::new()),
        ),
        (
            "uniforms exceed the limit",
            main(
                numbered(40, |n| format!("uniform dmat4 m{n}[1000];")),
                numbered(40, |n| format!("gl_Position.x += float(m{n}[0][0].x);")),
            ),
        ),
        (
            "times functions, exceed the limit of 262144",
            main("subroutine void T(); subroutine uniform T t;".into(), "t();".repeat(600))
                + &format!("\n[vertex 430] {}", numbered(600, |n| format!("void f{n}() {{}}"))),
        ),
        (
            "limit of 128",
            main(
                "void f0() {}".to_owned() + &numbered(130, |n| format!("void f{}() {{ f{n}(); }}", n + 1)),
                "f130();".into(),
            ),
        ),
    ];
    for (limit, program) in cases {
        let log = failure(&program, Language::Essl320).unwrap_or_default();
        assert!(log.contains(limit), "wanted {limit:?}, got {log:.200}");
    }
}

#[test]
fn the_deepest_shaders_translate_on_a_small_stack() {
    let head = "[fragment 430] uniform sampler2D s; uniform float u; out vec4 c; void f0(sampler2D t) { c += texture(t, c.xy); }";
    // Either side of the depth at which the work moves to a thread of its own, and near each limit.
    for depth in [10, 14, 28, 120] {
        let calls = numbered(depth, |n| format!("void f{}(sampler2D t) {{ f{n}(t); }}", n + 1));
        let bodies = [
            format!("{} c.x += u;", "if (c.x < u) ".repeat(depth)),
            format!("c.x = {}u{};", "sin(".repeat(depth), ")".repeat(depth)),
            format!("c.x = float(double(u){});", " * u".repeat(depth)),
            format!("f{depth}(s);"),
        ];
        for (body, language) in bodies.iter().flat_map(|body| [(body, Language::SpirV), (body, Language::Essl300)]) {
            assert_eq!(failure(&format!("{head} {calls} void main() {{ {body} }}"), language), None, "{body}");
        }
    }
}

#[test]
fn lowerings_that_multiply_code_stop_at_the_limit() {
    let program = format!(
        "[fragment 430] uniform dvec4 m; out vec4 c; void main() {{ dvec4 d = m; {} c = vec4(d); }}",
        "d = d.wzyx * d + d;".repeat(20_000)
    );
    let log = failure(&program, Language::Essl300).unwrap_or_default();
    assert!(log.contains("the limit of 1048576 operations"), "{log}");
}
