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
        ("%rest = OpTypeRuntimeArray %int", "%x = OpCopyLogical %rest %r"),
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
        word 61: OpCopyLogical: only a storage block can hold an array without a length
    "#]]
    .assert_eq(&messages.concat());
}

#[test]
fn a_sample_mask_has_one_word() {
    let text = "OpEntryPoint Fragment %main \"main\" %mask
        OpDecorate %mask BuiltIn SampleMask
        %int = OpTypeInt 32 1
        %two = OpConstant %int 2
        %words = OpTypeArray %int %two
        %out = OpTypePointer Output %words
        %mask = OpVariable %out Output";
    let error = read(&convert("spirv-as", &[], "spvasm", text.as_bytes()), Stage::Fragment, "main", &[]).unwrap_err();
    assert!(error.to_string().ends_with("SampleMask cannot be a int[2]"), "{error}");
}

/// Reads a fragment shader and drops it, on a stack of 256 KiB.
fn read_on_small_stack(declarations: &str, blocks: &str) -> Result<(), ReadError> {
    let words = assemble(declarations, blocks);
    let work = move || read(&words, Stage::Fragment, "main", &[]).map(drop);
    std::thread::Builder::new().stack_size(256 << 10).spawn(work).unwrap().join().unwrap()
}

fn numbered(count: usize, text: &str) -> String {
    (0..count).map(|n| text.replace("NEXT", &(n + 1).to_string()).replace("THIS", &n.to_string()) + "\n").collect()
}

/// Switches within one another, which take the most stack for each level.
fn nest(depth: usize) -> String {
    let open = numbered(depth, "OpSelectionMerge %mTHIS None\nOpSwitch %0_ %bTHIS\n%bTHIS = OpLabel");
    open + &(0..depth).rev().map(|n| format!("OpBranch %m{n}\n%m{n} = OpLabel\n")).collect::<String>()
}

#[test]
fn a_module_may_nest_deeply() {
    assert_eq!(read_on_small_stack("", &nest(500)), Ok(()));
}

#[test]
fn the_error_names_the_limit_that_is_exceeded() {
    let table = "%row = OpTypeArray %int %3_\n%rows = OpTypeArray %row %3_\n%cell = OpTypePointer Private %int
        %table = OpTypePointer Private %rows\n%t = OpVariable %table Private\n%p0 = OpAccessChain %cell %t %0_ %0_";
    let (table, first) = table.rsplit_once('\n').unwrap();
    let chain = |indices| format!("{first}\n{}", numbered(100, &format!("%pNEXT = OpAccessChain %cell %t {indices}")));
    let endless = "%rest = OpTypeRuntimeArray %int\n%s = OpTypeStruct %rest\n%n = OpConstant %int 2000000000
        %many = OpTypeArray %s %n\n%null = OpConstantNull %many";
    let doubling = "%s0 = OpTypeStruct %int\n".to_owned() + &numbered(12, "%sNEXT = OpTypeStruct %sTHIS %sTHIS");
    let cases = [
        (String::new(), nest(600), "limit of 512 levels"),
        (table.into(), chain("%0_ %pTHIS"), "limit of 48 levels"),
        (table.into(), chain("%pTHIS %pTHIS"), "262144 operations"),
        (endless.into(), String::new(), "limit of 67108864 scalars"),
        (doubling + "%null = OpConstantNull %s12", numbered(2000, "OpStore %null %null"), "limit of 4194304 operands"),
        (String::new(), numbered(52_000, "%vTHIS = OpIAdd %int %0_ %1_"), "limit of 300000 operations"),
        (numbered(65, "OpDecorate %r Location THIS"), String::new(), "limit of 64 on one id"),
    ];
    for (declarations, blocks, words) in cases {
        let outcome = read_on_small_stack(&declarations, &blocks).map_err(|error| error.to_string());
        assert!(outcome.as_ref().is_err_and(|error| error.contains(words)), "{outcome:?}\nwanted: {words}");
    }
}

#[test]
fn a_truncated_module_is_refused() {
    for (stage, source) in STAGES {
        let words = glslang(*stage, source);
        assert!(read(&words[..words.len() - 1], *stage, "main", &[]).is_err());
    }
}
