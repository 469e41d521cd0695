//! Modules that others made, good and bad.

use expect_test::expect;
use mgl_ir::{Scalar, Stage};
use mgl_spirv::{ReadError, read};

use crate::corpus::{RUNNABLE, STAGES, assert_equivalent, compile, results};
use crate::{bytes, convert, validated};

fn glslang(stage: Stage, source: &str) -> Vec<u32> {
    let suffix = ["vert", "tesc", "tese", "geom", "frag", "comp"][stage as usize];
    convert("glslangValidator", &["-G"], suffix, source.as_bytes())
}

/// A fragment shader with the `int` output `%r`, around the blocks of its `main`.
fn assemble(declarations: &str, blocks: &str) -> Vec<u32> {
    let text = format!(
        "OpCapability Shader
        OpMemoryModel Logical GLSL450
        OpEntryPoint Fragment %main \"main\" %r
        OpDecorate %r Location 0
        %void = OpTypeVoid
        %fn = OpTypeFunction %void
        %bool = OpTypeBool
        %int = OpTypeInt 32 1
        %out = OpTypePointer Output %int
        %r = OpVariable %out Output
        %0_ = OpConstant %int 0
        %1_ = OpConstant %int 1
        %3_ = OpConstant %int 3
        {declarations}
        %main = OpFunction %void None %fn
        %entry = OpLabel
        {blocks}
        OpReturn
        OpFunctionEnd"
    );
    convert("spirv-as", &[], "spvasm", text.as_bytes())
}

#[test]
fn glslang_output_computes_what_its_source_does_optimised_or_not() {
    // glslang orders `x + (x = 3)` and out parameters differently, as GLSL allows.
    for (name, source) in RUNNABLE.iter().map(|(name, source)| (name, source.replace("x + (x = 3)", "x"))) {
        let original = compile(Stage::Fragment, &source);
        let plain = glslang(Stage::Fragment, &source);
        for words in [convert("spirv-opt", &["-O"], "spv", &bytes(&plain)), plain] {
            let module = read(&words, Stage::Fragment, "main", &[]).unwrap();
            assert_equivalent(name, &original, &module);
            validated(&module);
        }
    }
}

#[test]
fn glslang_output_for_every_stage_is_read() {
    for (stage, source) in STAGES {
        validated(&read(&glslang(*stage, source), *stage, "main", &[]).unwrap());
    }
}

#[test]
fn phis_may_swap_and_values_outlive_their_loop() {
    let blocks = "OpBranch %loop
        %loop = OpLabel
        %a = OpPhi %int %1_ %entry %b %loop
        %b = OpPhi %int %3_ %entry %a %loop
        %n = OpPhi %int %0_ %entry %next %loop
        %next = OpIAdd %int %n %1_
        %more = OpSLessThan %bool %n %3_
        OpLoopMerge %done %loop None
        OpBranchConditional %more %loop %done
        %done = OpLabel
        %difference = OpISub %int %a %b
        OpStore %r %difference";
    assert_eq!(results(&read(&assemble("", blocks), Stage::Fragment, "main", &[]).unwrap())[0], Scalar::Int(2));
}

#[test]
fn specialization_reaches_lengths_operations_and_the_work_group() {
    let source = "#version 450
        layout(local_size_x_id = 1) in;
        layout(constant_id = 7) const int count = 1;
        layout(binding = 0) buffer B { int x; } blocks[count * 2 - 1];
        void main() { blocks[0].x = count % -2; }";
    let words = glslang(Stage::Compute, source);
    expect![[r#"
        layout(local_size: [8, 1, 1])
        buffer B[5] { int x [offset: 0] } blocks [packing: Std430, binding: 0]
        void main():
          blocks[0].x = -1
          return
    "#]]
    .assert_eq(&read(&words, Stage::Compute, "main", &[(7, 3), (1, 8)]).unwrap().dump());
    assert_eq!(read(&words, Stage::Compute, "main", &[(2, 0)]).unwrap_err(), ReadError::NoConstant(2));
    assert_eq!(read(&words, Stage::Vertex, "main", &[]).unwrap_err(), ReadError::NoEntryPoint);
}

#[test]
fn wrong_modules_are_refused_with_a_position() {
    let cases = [
        ("", "%x = OpIAdd %int %1_ %missing"),
        ("%true = OpConstantTrue %bool", "OpStore %r %true"),
        ("", "%x = OpFunctionCall %void %main %1_"),
        ("", "OpBranch %entry\n%after = OpLabel"),
        ("", "OpEmitVertex"),
        ("%long = OpTypeInt 64 1", ""),
    ];
    let messages = cases.map(|(declarations, blocks)| {
        read(&assemble(declarations, blocks), Stage::Fragment, "main", &[]).unwrap_err().to_string() + "\n"
    });
    expect![[r#"
        word 58: OpIAdd: %13 is not defined here
        word 61: OpStore: expected int, found bool
        word 58: Call is not allowed here with (int)
        word 58: OpBranch: the control flow is not structured
        word 58: EmitVertex is not allowed here with ()
        word 51: OpTypeInt: the type is not supported
    "#]]
    .assert_eq(&messages.concat());
}

#[test]
fn damaged_modules_never_panic() {
    let mut state = 1_u32;
    let mut next = || {
        state = state.wrapping_mul(1_664_525).wrapping_add(1_013_904_223);
        state >> 8
    };
    for (stage, source) in STAGES.iter().copied().chain([(Stage::Fragment, RUNNABLE[0].1)]) {
        let words = glslang(stage, source);
        assert!(read(&words[..words.len() - 1], stage, "main", &[]).is_err());
        for round in 0..150 {
            let (mut damaged, position) = (words.clone(), next() as usize % words.len());
            damaged[position] = if round % 2 == 0 { next() % 200 } else { damaged[position] ^ 1 << (next() % 20) };
            if let Ok(module) = read(&damaged, stage, "main", &[]) {
                drop(mgl_spirv::write(&module));
            }
        }
    }
}
