//! Every test here runs on a thread with a 256 KiB stack.

use mgl_glsl::{Compilation, Options};
use mgl_ir::Stage;
use mgl_transpile::{Lacks, Language, LinkOptions, ShaderStage, Stages, Target, compile, generate, link};

use crate::{assert_fails, compile_case};

fn on_small_stack<T: Send>(work: impl FnOnce() -> T + Send) -> T {
    let thread = std::thread::Builder::new().stack_size(256 << 10);
    std::thread::scope(|scope| thread.spawn_scoped(scope, work).unwrap().join().unwrap())
}

fn compile_on_small_stack(source: String) -> Compilation {
    on_small_stack(|| compile_case(Stage::Fragment, &format!("460: {source}"), &Options::default()))
}

fn in_main(body: String) -> String {
    format!(
        "uniform sampler2D s, t[2]; uniform sampler2DRect q; uniform int n[2]; uniform bool c; in float a[2]; out float r;
        float x = a[0]; bool b = c; double d = x; vec4 v = vec4(x); float f(float y) {{ return y; }}
        void main() {{ {body} r = x + v.x + float(b) + float(d); }}"
    )
}

/// Compiles, links and generates, for Vulkan and for a poor GLES device, and drops it all.
fn translate(source: &str) -> Result<(), String> {
    on_small_stack(|| {
        let options = LinkOptions { separable: true, ..LinkOptions::default() };
        let compiled = compile(ShaderStage::Fragment, format!("#version 460\n{source}").as_bytes(), &options.context);
        let linked = link(&[compiled.shader.ok_or(compiled.log)?], &options).map_err(|error| error.log)?;
        let poor = Target { lacks: Lacks::TEXTURE_INDEXING, ..Target::new(Language::Essl300) };
        for target in [Target::new(Language::SpirV), poor] {
            generate(&Stages::of(&linked), &Default::default(), &target).map_err(|error| error.0)?;
        }
        Ok(())
    })
}

#[track_caller]
fn assert_translates(source: String) {
    assert_eq!(translate(&source), Ok(()), "{source:.600}");
}

/// What `level` makes of each number from 1 and the one before it.
fn levels(count: usize, level: impl Fn(usize, usize) -> String) -> String {
    (1..count).map(|n| level(n, n - 1)).collect()
}

#[test]
fn nesting_is_accepted_near_its_limit_and_named_beyond_it() {
    // What stands before the nest, what opens a level, the middle, what closes a level, and the end.
    let nests = [
        ["x = ", "(", "x", ")", ";"],
        ["x = ", "- ", "x", "", ";"],
        ["x = ", "sin(", "x", ")", ";"],
        ["x = ", "f(", "x", ")", ";"],
        ["x = ", "float(", "x", ")", ";"],
        ["x = ", "x = ", "x", "", ";"],
        ["x = ", "b ? x++ : ", "x", "", ";"],
        ["x = ", "n[", "0", "]", ";"],
        ["x = ", "", "x", ".x", ";"],
        ["v.xy = ", "texture(q, ", "v.xy", ").xy", ";"],
        ["v = ", "textureProj(t[n[0]], ", "v", ")", ";"],
        ["d = ", "sqrt(", "d", ")", ";"],
        ["", "{", "", "}", ""],
        ["", "if (b) ", "x++;", "", ""],
        ["", "for (; b;) ", "x++;", "", ""],
        ["", "do ", "x++;", " while (b);", ""],
        ["", "switch (n[0]) { default: ", "x++;", "}", ""],
    ];
    for [before, open, middle, close, end] in nests {
        let nest = |depth| in_main(format!("{before}{}{middle}{}{end}", open.repeat(depth), close.repeat(depth)));
        // All but the last are near the deepest that is linked, or compiled, on the caller's stack.
        let deepest = 250 / (1 + usize::from(close.starts_with(").")));
        [14, 29, 44, deepest].into_iter().for_each(|depth| assert_translates(nest(depth)));
        assert_fails(&compile_on_small_stack(nest(5000)), "limit of 256 levels", open);
    }
}

#[test]
fn chains_may_be_long() {
    assert_translates(in_main(format!("x = x{};", " + x * f(x) - a[1]".repeat(1000))));
    assert_translates(in_main(format!("x = x{};", " + x".repeat(1000))));
    assert_translates(in_main(format!("b = b{};", " && x++ > 0.0 || b".repeat(1000))));
    assert_translates(in_main(format!("x++{};", ", x++".repeat(1000))));
    assert_translates(in_main(format!("{} x = 0.0;", "if (x++ > 1.0) x = 1.0; else ".repeat(1000))));
    assert_translates(levels(5000, |n, m| format!("#define M{m} M{n}\n")) + "void main() { int M0; }");
}

fn wide_struct(members: usize) -> String {
    format!("struct S {{ int m0{}; }};", levels(members, |n, _| format!(", m{n}")))
}

/// A chain of functions that take a sampler, and so are inlined. Each has `body`, in which `next` is the one before.
fn inlined_chain(count: usize, body: &str) -> String {
    let first = "uniform sampler2D s; in vec4 v; out vec4 r; void f0(sampler2D t) { r += texture(t, v.xy); }";
    let rest = levels(count, |n, m| format!("void f{n}(sampler2D t) {{ {} }}", body.replace("next", &format!("f{m}"))));
    format!("{first} {rest} void main() {{ f{}(s); }}", count - 1)
}

#[test]
fn inlining_may_nest_more_deeply_than_the_source() {
    for count in [14, 120] {
        assert_translates(inlined_chain(count, "if (v.x > r.x) { if (v.y > r.y) return; next(t); }"));
        assert_translates(inlined_chain(count, "next(v.x > r.x ? t : s);"));
    }
}

#[test]
fn types_may_nest_in_every_storage() {
    let types = "struct S0 { vec2 m; };".to_owned() + &levels(15, |n, m| format!("struct S{n} {{ S{m} m; }};"));
    let uses = "uniform S14 u; uniform B { S14 b; }; in S14 i; out vec4 r;
        void main() { S14 copy = b; r = vec4(copy == u, i != u, 0, 0); }";
    assert_translates(types + uses);
}

#[test]
fn what_grows_after_compiling_names_its_limit() {
    let cases = [
        (inlined_chain(40, "next(t); next(t);"), "limit of 250000 inlined operations"),
        (inlined_chain(40, "next(v.x > r.x ? t : t);"), "limit of 250000 inlined operations"),
        (wide_struct(9000) + &inlined_chain(8, "S a; next(t); next(t); r.x = a.m0;"), "250000 inlined operations"),
        (inlined_chain(20, &format!("{}next(t);", "if (v.x > r.x) ".repeat(30))), "limit of 512 levels"),
        (in_main("float p[1000000]; p[n[0]] = x; b = p == p && p != p;".into()), "limit of 2000000 instructions"),
        (format!("const int k[] = {{ {} }}; {}", "1,".repeat(66_000), in_main("x = k[n[0]];".into())), "65535 words"),
    ];
    for (source, words) in cases {
        let outcome = translate(&source);
        assert!(outcome.as_ref().is_err_and(|log| log.contains(words)), "{outcome:?}\nwanted: {words}");
    }
}

#[test]
fn the_log_names_the_limit_that_is_exceeded() {
    let doubling =
        |last: &str| format!("#define M0 {last}\n") + &levels(40, |n, m| format!("#define M{n} M{m} M{m}\n")) + "M39";
    let cases = [
        (format!("//{}", " ".repeat(8 << 20)), "limit of 8388608 bytes"),
        (format!("int {};", "n".repeat(40_000)), "limit of 32768 characters"),
        (doubling(&"n".repeat(6400)), "limit of 1048576 tokens"),
        (
            format!("#define D(x) x x x x x x x x x x x x x x x x\n{}1{}", "D(".repeat(9), ")".repeat(9)),
            "limit of 4194304 tokens",
        ),
        (format!("#define F(x) x\n{}1{}", "F(".repeat(500), ")".repeat(500)), "limit of 256 levels"),
        (format!("#if {}1", "(".repeat(5000)), "limit of 256 levels"),
        (format!("{} int i;", "struct S {".repeat(5000)), "limit of 256 levels"),
        (format!("int i = {}", "{".repeat(5000)), "limit of 256 levels"),
        (format!("int a{};", "[1]".repeat(17)), "limit of 16 levels"),
        (
            format!("const mat4 m[] = {{ {} }}; void f() {{ {} }}", "mat4(1),".repeat(1000), "m, m;".repeat(200)),
            "limit of 4194304 scalars",
        ),
        (
            format!(
                "uniform sampler2D s0; void f(bool b) {{ {} }}",
                levels(40, |n, m| format!("sampler2D s{n} = b ? s{m} : s{m};"))
            ),
            "limit of 5 levels",
        ),
        ("vec4 a[1000][1000];".into(), "limit of 1048576 scalars"),
        ("float a[]; float x = a[2000000000];".into(), "limit of 1048576 scalars"),
        ("buffer B { int a[65536][65536][65536]; };".into(), "limit of 268435456 scalars"),
        (
            "struct S0 { int a; };".to_owned() + &levels(9, |n, m| format!("struct S{n} {{ S{m} a, b, c, d; }};")),
            "limit of 16384 members",
        ),
        (in_main("x++, ".repeat(70_000) + "x;"), "limit of 300000 operations"),
        (wide_struct(9000) + &format!("void f() {{ {} }}", "{ S s; }".repeat(500)), "limit of 4194304 scalars"),
        (
            "subroutine void T(); subroutine uniform T u;".to_owned()
                + &levels(200, |n, _| format!("subroutine(T) void f{n}() {{}}"))
                + &format!("void main() {{ {} }}", "u();".repeat(2000)),
            "limit of 262144",
        ),
        (
            levels(600, |n, _| format!("subroutine void T{n}();"))
                + &format!("subroutine uniform T599 u; void main() {{ {} }}", "u();".repeat(600)),
            "limit of 262144",
        ),
        ("__LINE__\n".repeat(270_000), "limit of 262144 different names and numbers"),
        (format!("void f(int{});", ", int".repeat(256)), "limit of 256 parameters"),
        (levels(300, |n, _| format!("void f(int[{n}]);")), "limit of 256 overloads"),
    ];
    for (source, words) in cases {
        assert_fails(&compile_on_small_stack(source), words, words);
    }
}

#[test]
fn the_log_stays_short() {
    let past_a_limit =
        format!("const mat4 m[] = {{ {} }}; void f() {{ {} }}", "mat4(1),".repeat(1000), "m;".repeat(400));
    assert_eq!(compile_on_small_stack(past_a_limit).log.diagnostics.len(), 1);
    assert_eq!(compile_on_small_stack(in_main("y = 1;".repeat(1000))).log.diagnostics.len(), 50);
}
