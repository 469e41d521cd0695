//! The output passes glslang, and computes what its source does once compiled again.

#[path = "../../mgl-ir/tests/corpus/mod.rs"]
mod corpus;

use std::process::Command;

use corpus::{RUNNABLE, STAGES, assert_equivalent, compile, tool};
use expect_test::expect;
use mgl_essl::{Options, Version, write};
use mgl_ir::{Module, Stage};

fn validated(module: &Module, version: Version, gpu_shader5: bool) -> String {
    let text = write(module, &Options { version, gpu_shader5 }).unwrap();
    let suffix = [".vert", ".tesc", ".tese", ".geom", ".frag", ".comp"][module.stage as usize];
    let file = tempfile::Builder::new().suffix(suffix).tempfile().unwrap();
    std::fs::write(&file, &text).unwrap();
    tool(Command::new("glslangValidator").arg(file.path()), &text);
    text
}

#[test]
fn every_version_computes_what_the_source_does() {
    for (name, source) in RUNNABLE {
        let original = compile(Stage::Fragment, source);
        for version in [Version::Es300, Version::Es310, Version::Es320] {
            let text = validated(&original, version, false);
            assert_equivalent(
                &format!("{name} {version:?}"),
                &original,
                &compile(Stage::Fragment, &text.replace("320 es", "450")),
            );
        }
    }
}

#[test]
fn every_stage_is_valid_in_320_and_by_extensions_in_310() {
    for (stage, source) in STAGES {
        let module = compile(*stage, source);
        validated(&module, Version::Es320, false);
        validated(&module, Version::Es310, true);
    }
}

#[test]
fn names_avoid_keywords_and_precise_and_invariant_survive() {
    let source = "#version 150
        #extension GL_ARB_gpu_shader5 : enable
        in vec4 shared_; invariant out vec4 mgl_v0;
        uniform mgl_Block { vec4 buffer; } b;
        float packHalf2x16(float a__b) { return a__b * 2.0; }
        void main() { precise float t = shared_.x * shared_.y + packHalf2x16(b.buffer.x); mgl_v0 = vec4(t != t); }";
    expect![[r#"
        #version 320 es
        precision highp float;
        precision highp int;
        in vec4 shared_0;
        invariant out vec4 mgl_v0;
        layout(std140) uniform mgl_Block {
          vec4 buffer_m0;
        } b_2;
        float packHalf2x16_f0(float a_b_3) {
          { precise float mgl_exact = a_b_3 * 2.0; return mgl_exact; }
        }
        void main() {
          float t_4;
          float t_5;
          float t_6;
          { precise float mgl_exact = shared_0.x * shared_0.y; t_5 = mgl_exact; }
          t_4 = packHalf2x16_f0(b_2.buffer_m0.x);
          { precise float mgl_exact = t_5 + t_4; t_6 = mgl_exact; }
          mgl_v0 = vec4(t_6 != t_6);
        }
    "#]]
    .assert_eq(&validated(&compile(Stage::Vertex, source), Version::Es320, false));
}

#[test]
fn bindings_are_written_only_from_310() {
    let module = compile(Stage::Vertex, STAGES[0].1);
    assert!(!validated(&module, Version::Es300, false).contains("binding"));
    assert!(validated(&module, Version::Es310, false).contains("layout(std140, binding = 1) uniform mgl_Block"));
}

#[test]
fn a_coherent_fragment_output_fetches_the_framebuffer() {
    let mut module =
        compile(Stage::Fragment, "#version 330\nlayout(location = 0) out vec4 r; void main() { r *= 0.5; }");
    let output = module.globals[0];
    module[output].qualifiers.flags |= mgl_ir::Flags::COHERENT;
    let text = write(&module, &Options { version: Version::Es300, gpu_shader5: false }).unwrap();
    assert!(
        text.contains("GL_EXT_shader_framebuffer_fetch : require") && text.contains("layout(location = 0) inout vec4"),
        "{text}"
    );
}

#[test]
fn both_tessellation_stages_enable_what_adds_to_the_per_vertex_block() {
    for (stage, source) in &STAGES[1..3] {
        let text = validated(&compile(*stage, source), Version::Es320, false);
        assert!(
            text.contains("GL_EXT_tessellation_point_size : enable")
                && text.contains("GL_EXT_clip_cull_distance : enable")
        );
    }
}

#[test]
fn what_essl_cannot_say_is_refused_by_name() {
    let module =
        compile(Stage::Fragment, "#version 450\nuniform sampler1D s; out vec4 r; void main() { r = texture(s, 0.5); }");
    let error = write(&module, &Options { version: Version::Es320, gpu_shader5: false }).unwrap_err();
    assert_eq!(error.to_string(), "cannot write ESSL: sampler1D was not lowered");
}
