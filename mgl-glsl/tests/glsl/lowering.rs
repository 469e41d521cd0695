//! Effects become statements in the order that the source gives them.

use expect_test::{Expect, expect};
use mgl_ir::Stage;

use crate::{compile_case, strict};

#[track_caller]
fn check(declarations: &str, body: &str, expected: Expect) {
    let result = compile_case(Stage::Fragment, &format!("460: {declarations} void main() {{ {body} }}"), &strict());
    let dump = result.module.unwrap_or_else(|| panic!("{}", result.log)).dump();
    expected.assert_eq(&dump[dump.find("void main").expect("the entry point")..]);
}

#[test]
fn an_operand_is_kept_before_a_later_effect() {
    check(
        "int x, a[2]; int f();",
        "x = x + f(); a[x] = x++;",
        expect![[r#"
        void main():
          _1 = x
          _2 = f()
          x = (_1 + _2)
          _3 = x
          _4 = x
          x = (_4 + 1)
          a[_3] = _4
    "#]],
    );
}

#[test]
fn effects_on_the_right_of_a_short_circuit_are_conditional() {
    check(
        "bool b; int x; bool f();",
        "b = b || f(); x = b ? x++ : 0;",
        expect![[r#"
        void main():
          _1 = b
          if !_1:
            _2 = f()
            _1 = _2
          b = _1
          if b:
            _3 = x
            x = (_3 + 1)
            _4 = _3
          else:
            _4 = 0
          x = _4
    "#]],
    );
}

#[test]
fn an_output_argument_is_located_before_the_call_and_converted_after_it() {
    check(
        "int i; float a[2]; void f(out int o);",
        "f(a[i]); a[0] = modf(a[0], a[1]);",
        expect![[r#"
        void main():
          _1 = i
          f(_2)
          a[_1] = float(_2)
          _3 = a[0]
          a[1] = trunc(_3)
          a[0] = modfFraction(_3)
    "#]],
    );
}

#[test]
fn loops_test_where_the_source_says() {
    check(
        "bool b;",
        "for (int i = 0; i < 2; i++) continue; do b = false; while (b);",
        expect![[r#"
        void main():
          i = 0
          loop:
            if !(i < 2):
              break
            continue
          continuing:
            i = (i + 1)
          loop:
            b = false
          continuing:
            if !b:
              break
    "#]],
    );
}

#[test]
fn a_shadow_coordinate_is_taken_apart() {
    check(
        "uniform sampler1DShadow s; in vec4 p;",
        "gl_FragDepth = textureProj(s, p);",
        expect![[r#"
        void main():
          gl_FragDepth = textureSampleProjCompare(s, p.x, p.w, p.z)
    "#]],
    );
}
