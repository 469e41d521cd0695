//! A snapshot of what each pass makes, and proof by the interpreter that the meaning stays.

use expect_test::{Expect, expect};
use mgl_ir::passes::{clamp_indices, inline, inline_opaque_parameters, make_indices_constant, simplify};
use mgl_ir::{Module, Stage, Storage};

use crate::corpus::{RUNNABLE, assert_equivalent, compile};

fn shader(source: &str) -> Module {
    compile(Stage::Fragment, &format!("#version 450\nflat in int n; out vec4 r;\n{source}"))
}

/// Compares the functions, after a pass.
fn check(source: &str, pass: impl FnOnce(&mut Module), expected: Expect) {
    let mut module = shader(source);
    pass(&mut module);
    module.validate().unwrap();
    module.globals.clear();
    expected.assert_eq(&module.dump());
}

fn constant_resource_indices(module: &mut Module) {
    inline_opaque_parameters(module).unwrap();
    make_indices_constant(module, |variable| variable.storage != Storage::Private).unwrap();
    simplify(module);
}

#[test]
fn every_pass_keeps_the_meaning() {
    let passes: [fn(&mut Module); 5] = [
        |module| *module = module.trimmed(),
        simplify,
        clamp_indices,
        |module| inline(module, |_, _| true).unwrap(),
        |module| make_indices_constant(module, |_| true).unwrap(),
    ];
    for (name, source) in RUNNABLE {
        let original = compile(Stage::Fragment, source);
        let mut module = original.clone();
        for pass in passes.into_iter().cycle().take(7) {
            pass(&mut module);
            assert_equivalent(name, &original, &module);
        }
    }
}

#[test]
fn simplifying_folds_through_locals_and_drops_what_is_dead() {
    let source = "uniform float unused; float table[2];
        void never() { r = vec4(unused); }
        void main() {
            int k = 2; float dead = unused;
            if (k > 3) never();
            if (n > 0) { dead += 1.0; table[k + 5] = 1.0; }
            do { r.x += table[1] * float(k); } while (false);
            return;
            r = vec4(0);
        }";
    let pass = |module: &mut Module| {
        simplify(module);
        assert_eq!(module.globals_in(Storage::Uniform).count(), 0);
    };
    check(
        source,
        pass,
        expect![[r#"
        void main():
          if (n > 0):
            table[1u] = 1.0
          loop:
            r.x = (r.x + (table[1] * 2.0))
          continuing:
            if true:
              break
          return
    "#]],
    );
}

#[test]
fn a_constant_holds_until_a_block_that_may_have_run_writes_it() {
    let source = "void main() {
            int a = 1, b = 2, c = 3;
            if (n > 0) { r.x = a; a = 4; r.y = a; }
            while (n > b) { r.z = c; c = 5; }
            r.w = a + b + c;
        }";
    check(
        source,
        simplify,
        expect![[r#"
        void main():
          a = 1
          c = 3
          if (n > 0):
            r.x = 1.0
            a = 4
            r.y = 4.0
          loop:
            if !(n > 2):
              break
            r.z = float(c)
            c = 5
          r.w = float(((a + 2) + c))
    "#]],
    );
}

#[test]
fn a_trimmed_module_has_only_what_its_entry_point_reaches() {
    let source = "float unused(float x) { return x * 7.0; } float used() { return 1.0; } void main() { r.x = used(); }";
    let trimmed = shader(source).trimmed();
    assert_eq!((trimmed.functions.len(), trimmed.variables.len(), trimmed.expressions.len()), (2, 3, 4));
    assert_equivalent("trimmed", &shader(source), &trimmed);
}

#[test]
fn precise_reaches_through_temporaries_and_calls() {
    let source = "in vec4 v; float twice(float x) { return x + x; }
        void main() { float t = v.x * v.y, other = v.z * v.w; precise float p = twice(t) + 1.0; r = vec4(p, other, 0, 0); }";
    check(
        source,
        |_| {},
        expect![[r#"
        float twice(in float x):
          return precise (x + x)
        void main():
          t = precise (v.x * v.y)
          other = (v.z * v.w)
          _1 = twice(t)
          p = precise (_1 + 1.0)
          r = vec4(p, other, 0, 0)
    "#]],
    );
}

#[test]
fn a_function_that_takes_a_sampler_is_inlined_with_its_early_return() {
    let source = "uniform sampler2D s[2];
        vec4 fetch(sampler2D t, inout int k) { if (k++ > 0) return vec4(0); return texture(t, vec2(k)); }
        void main() { int k = n; r = fetch(s[k], k); }";
    check(
        source,
        |module| inline_opaque_parameters(module).unwrap(),
        expect![[r#"
        void main():
          k = n
          _1 = k
          k_1 = k
          returned = false
          loop:
            _2 = k_1
            k_1 = (_2 + 1)
            if (_2 > 0):
              _3 = vec4(0.0, 0.0, 0.0, 0.0)
              returned = true
              break
            _3 = textureSample(s[_1], vec2(k_1))
            break
          k = k_1
          r = _3
    "#]],
    );
}

#[test]
fn dynamic_indices_are_clamped_outside_blocks() {
    let source = "uniform B { vec4 v[4]; } b[2]; void main() { float a[3]; r = b[n].v[n] * a[n]; }";
    check(
        source,
        clamp_indices,
        expect![[r#"
        void main():
          r = (b[min(uint(n), 1u)].v[n] * a[min(uint(n), 2u)])
    "#]],
    );
}

#[test]
fn a_short_loop_over_resources_is_unrolled() {
    let source = "uniform sampler2D s[4]; void main() { for (int i = 0; i < 2; i++) { int k = 2 * i; r += texture(s[k], r.xy); } }";
    check(
        source,
        constant_resource_indices,
        expect![[r#"
        void main():
          r = (r + textureSample(s[0], r.xy))
          r = (r + textureSample(s[2], r.xy))
    "#]],
    );
}

#[test]
fn a_whole_operation_goes_into_each_case() {
    let source = "layout(r32i) uniform iimage2D images[2]; buffer B { int count; int rest[]; } b[2];
        void bump(inout int x) { x++; }
        void main() {
            while (imageAtomicAdd(images[n], ivec2(n + 1), 1) < b[n].rest.length()) bump(b[n].rest[n]);
        }";
    check(
        source,
        constant_resource_indices,
        expect![[r#"
        void bump(inout int x):
          x = (x + 1)
        void main():
          loop:
            _1 = n
            _2 = ivec2((n + 1))
            switch _1:
              case 0:
                _3 = imageAtomicAdd(images[0], _2, 1)
                break
              default:
                _3 = imageAtomicAdd(images[1], _2, 1)
                break
            _4 = n
            switch _4:
              case 0:
                _5 = b[0].rest.length()
                break
              default:
                _5 = b[1].rest.length()
                break
            if !(_3 < _5):
              break
            _6 = n
            _7 = n
            _8 = _6
            _9 = _7
            switch _8:
              case 0:
                _10 = b[0].rest[_9]
                break
              default:
                _10 = b[1].rest[_9]
                break
            bump(_10)
            _11 = _6
            _12 = _7
            switch _11:
              case 0:
                b[0].rest[_12] = _10
                break
              default:
                b[1].rest[_12] = _10
                break
    "#]],
    );
}

#[test]
fn a_shader_without_such_an_access_is_untouched() {
    let mut module =
        shader("uniform sampler2D s[2]; void main() { for (int i = 0; i < 2; i++) r += texture(s[1], r.xy); }");
    let before = (module.dump(), module.expressions.len());
    make_indices_constant(&mut module, |_| true).unwrap();
    assert_eq!((module.dump(), module.expressions.len()), before);
}
