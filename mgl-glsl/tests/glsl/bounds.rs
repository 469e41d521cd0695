//! Every test here compiles on a thread with a 256 KiB stack.

use mgl_glsl::{Compilation, Options};
use mgl_ir::{Block, MAX_BLOCK_DEPTH, MAX_EXPRESSION_DEPTH, Stage};

use crate::{assert_fails, compile_case};

fn compile_on_small_stack(source: String) -> Compilation {
    let compile = move || compile_case(Stage::Fragment, &format!("460: {source}"), &Options::default());
    std::thread::Builder::new().stack_size(256 << 10).spawn(compile).unwrap().join().unwrap()
}

fn in_main(body: String) -> String {
    format!("float x, a[2]; int n[2]; bool b; float f(float y) {{ return y; }} void main() {{ {body} }}")
}

fn block_depth(block: &Block) -> u32 {
    1 + block.iter().flat_map(|statement| statement.kind.blocks()).map(block_depth).max().unwrap_or(0)
}

/// The source compiles to trees that passes can recurse over.
#[track_caller]
fn assert_shallow(source: String) {
    let result = compile_on_small_stack(source);
    let module = result.module.unwrap_or_else(|| panic!("{}", result.log));
    assert!(module.expressions.iter().all(|(_, expression)| expression.depth <= MAX_EXPRESSION_DEPTH));
    assert!(
        module
            .functions
            .iter()
            .flat_map(|(_, function)| &function.body)
            .all(|body| block_depth(body) <= MAX_BLOCK_DEPTH)
    );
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
        ["", "{", "", "}", ""],
        ["", "if (b) ", "x++;", "", ""],
        ["", "for (;;) ", "x++;", "", ""],
        ["", "do ", "x++;", " while (b);", ""],
        ["", "switch (1) { default: ", "x++;", "}", ""],
    ];
    for [before, open, middle, close, end] in nests {
        let nest = |depth| in_main(format!("{before}{}{middle}{}{end}", open.repeat(depth), close.repeat(depth)));
        [44, 250].into_iter().for_each(|depth| assert_shallow(nest(depth)));
        assert_fails(&compile_on_small_stack(nest(5000)), "limit of 256 levels", open);
    }
}

#[test]
fn chains_may_be_long() {
    assert_shallow(in_main(format!("x = x{};", " + x * f(x) - a[1]".repeat(3000))));
    assert_shallow(in_main(format!("x = x{};", " + x".repeat(5000))));
    assert_shallow(in_main(format!("b = b{};", " && x++ > 0.0 || b".repeat(2000))));
    assert_shallow(in_main(format!("x++{};", ", x++".repeat(5000))));
    assert_shallow(in_main(format!("{} x = 0.0;", "if (x++ > 1.0) x = 1.0; else ".repeat(3000))));
    assert_shallow((0..5000).map(|index| format!("#define M{index} M{}\n", index + 1)).collect::<String>() + "int M0;");
}

#[test]
fn the_log_names_the_limit_that_is_exceeded() {
    let levels =
        |count, level: &dyn Fn(usize, usize) -> String| (1..count).map(|n| level(n, n - 1)).collect::<String>();
    let doubling =
        |last: &str| format!("#define M0 {last}\n") + &levels(40, &|n, m| format!("#define M{n} M{m} M{m}\n")) + "M39";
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
                levels(40, &|n, m| format!("sampler2D s{n} = b ? s{m} : s{m};"))
            ),
            "limit of 5 levels",
        ),
        ("vec4 a[1000][1000];".into(), "limit of 1048576 scalars"),
        ("float a[]; float x = a[2000000000];".into(), "limit of 1048576 scalars"),
        ("buffer B { int a[65536][65536][65536]; };".into(), "limit of 268435456 scalars"),
        (
            "struct S0 { int a; };".to_owned() + &levels(9, &|n, m| format!("struct S{n} {{ S{m} a, b, c, d; }};")),
            "limit of 16384 members",
        ),
        (format!("void f(int{});", ", int".repeat(256)), "limit of 256 parameters"),
        (levels(300, &|n, _| format!("void f(int[{n}]);")), "limit of 256 overloads"),
    ];
    for (source, words) in cases {
        assert_fails(&compile_on_small_stack(source), words, words);
    }
}

#[test]
fn the_log_stays_short() {
    assert_eq!(compile_on_small_stack(in_main("y = 1;".repeat(1000))).log.diagnostics.len(), 50);
}
