//! Tests of the GLSL front end, through `compile`. Most are tables of sources for the helpers here.

mod bounds;
mod builtins;
mod declarations;
mod expressions;
mod forgiving;
mod interfaces;
mod lowering;
mod preprocessor;

use mgl_glsl::{Compilation, Options, Severity, compile};
use mgl_ir::Stage;

fn strict() -> Options {
    Options { strict: true, ..Options::default() }
}

/// Compiles `"330 core: source"` as a shader with that `#version`.
fn compile_case(stage: Stage, case: &str, options: &Options) -> Compilation {
    let (version, source) = case.split_once(": ").expect("a case starts with its version");
    compile(stage, format!("#version {version}\n{source}").as_bytes(), options)
}

/// Each case compiles, strictly and forgivingly, with an empty log.
#[track_caller]
fn accepts(stage: Stage, cases: &[&str]) {
    for case in cases {
        for options in [strict(), Options::default()] {
            let result = compile_case(stage, case, &options);
            assert_eq!(result.log.to_string(), "", "{case}");
            assert!(result.module.is_some(), "{case}");
        }
    }
}

/// Each case fails a strict compilation, and its first error has the given words.
#[track_caller]
fn rejects(stage: Stage, cases: &[(&str, &str)]) {
    for (case, words) in cases {
        assert_fails(&compile_case(stage, case, &strict()), words, case);
    }
}

#[track_caller]
fn assert_fails(result: &Compilation, words: &str, case: &str) {
    let error = result.log.diagnostics.iter().find(|diagnostic| diagnostic.severity == Severity::Error);
    assert!(error.is_some_and(|error| error.message.contains(words)), "{case}\nwanted: {words}\n{}", result.log);
    assert!(result.module.is_none(), "{case}");
}

/// The scalars that the uniform `u` starts with.
#[track_caller]
fn initial_value(result: Compilation) -> Vec<f64> {
    let module = result.module.unwrap_or_else(|| panic!("{}", result.log));
    let (_, uniform) = module.variables.iter().find(|(_, variable)| &*variable.name == "u").expect("a uniform `u`");
    uniform.initializer.as_ref().expect("an initializer").values.iter().map(|value| value.to_f64()).collect()
}

/// Each case gives its uniform `u` these scalars.
#[track_caller]
fn evaluates(cases: &[(&str, &[f64])]) {
    for (case, expected) in cases {
        assert_eq!(initial_value(compile_case(Stage::Vertex, case, &strict())), *expected, "{case}");
    }
}
