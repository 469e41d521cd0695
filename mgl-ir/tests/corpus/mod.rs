//! Shaders and helpers that the tests of the passes, the reader and both writers share.

#![allow(dead_code, reason = "each test binary uses some of it")]

use std::process::{Command, Output};

use mgl_ir::{Constant, Interpreter, Module, Scalar, ScalarKind, Stage, Storage};

/// Fragment shaders that need no device, so the interpreter can say what they compute.
pub const RUNNABLE: &[(&str, &str)] = &[
    ("control", include_str!("control.frag")),
    ("integers", include_str!("integers.frag")),
    ("reals", include_str!("reals.frag")),
    ("aggregates", include_str!("aggregates.frag")),
];

/// Shaders that use each stage's features, within what ESSL 3.20 has.
pub const STAGES: &[(Stage, &str)] = &[
    (Stage::Vertex, include_str!("stage.vert")),
    (Stage::TessControl, include_str!("stage.tesc")),
    (Stage::TessEvaluation, include_str!("stage.tese")),
    (Stage::Geometry, include_str!("stage.geom")),
    (Stage::Fragment, include_str!("stage.frag")),
    (Stage::Compute, include_str!("stage.comp")),
];

pub fn compile(stage: Stage, source: &str) -> Module {
    let compiled = mgl_glsl::compile(stage, source.as_bytes(), &Default::default());
    let mut module = compiled.module.unwrap_or_else(|| panic!("{}\n{source}", compiled.log));
    mgl_ir::passes::propagate_precise(&mut module);
    module.validate().unwrap();
    module
}

/// The outputs, in order of location, for each of several sets of inputs.
pub fn results(module: &Module) -> Vec<Scalar> {
    module.validate().unwrap_or_else(|fault| panic!("{fault}\n{}", module.dump()));
    let mut outputs: Vec<_> = module.globals_in(Storage::Output).collect();
    outputs.sort_by_key(|(_, output)| output.qualifiers.location);
    let mut results = Vec::new();
    for seed in [[0, 1, 2, 3], [3, 0, -7, 40], [1, 2, i32::MIN, -1], [2, 5, 0x1234_5678, 0], [7, 3, 65_535, i32::MAX]] {
        let mut interpreter = Interpreter::new(module);
        for (id, input) in module.globals_in(Storage::Input) {
            let is_real = input.ty.kind() == Some(ScalarKind::Float);
            let value =
                |value: i32| if is_real { Scalar::Float((value % 9) as f32 * 0.37 + 0.2) } else { Scalar::Int(value) };
            interpreter.set(id, Constant::new(input.ty.clone(), seed.map(value)));
        }
        interpreter.run().unwrap_or_else(|| panic!("cannot run\n{}", module.dump()));
        results.extend(outputs.iter().flat_map(|(id, _)| interpreter.get(*id).values.to_vec()));
    }
    results
}

/// Asserts that two modules compute the same, floats within rounding.
pub fn assert_equivalent(name: &str, original: &Module, translated: &Module) {
    let (expected, found) = (results(original), results(translated));
    assert!(!expected.is_empty() && expected.len() == found.len(), "{name}");
    for (index, (expected, found)) in expected.into_iter().zip(found).enumerate() {
        let is_near = expected.kind().is_real()
            && (expected.to_f64() - found.to_f64()).abs() <= 1e-4 * expected.to_f64().abs().max(1.0);
        assert!(expected == found || is_near, "{name}: result {index} is {found:?}, not {expected:?}");
    }
}

/// Runs one of Khronos's tools, which must succeed.
pub fn tool(command: &mut Command, context: &str) -> Output {
    let output =
        command.output().unwrap_or_else(|error| panic!("{command:?} (install spirv-tools and glslang-tools): {error}"));
    let [out, err] = [&output.stdout, &output.stderr].map(|bytes| String::from_utf8_lossy(bytes));
    assert!(output.status.success(), "{out}{err}\n{context}");
    output
}
