//! What is written passes `spirv-val`; what is read, from our writer or from glslang, computes what its source does.

#[path = "../../../mgl-ir/tests/corpus/mod.rs"]
mod corpus;
mod reading;
#[cfg(feature = "wgsl")]
mod wgsl;

use std::process::Command;

use corpus::{RUNNABLE, STAGES, assert_equivalent, compile, tool};
use mgl_ir::{Module, Stage};

/// Gives a tool a file, and gives the words that it writes to `-o`.
fn convert(program: &str, arguments: &[&str], suffix: &str, input: &[u8]) -> Vec<u32> {
    let folder = tempfile::tempdir().unwrap();
    let (from, to) = (folder.path().join(format!("in.{suffix}")), folder.path().join("out.spv"));
    std::fs::write(&from, input).unwrap();
    tool(Command::new(program).args(arguments).arg(from).arg("-o").arg(&to), "");
    std::fs::read(to).unwrap().as_chunks().0.iter().copied().map(u32::from_le_bytes).collect()
}

fn bytes(words: &[u32]) -> Vec<u8> {
    words.iter().flat_map(|word| word.to_le_bytes()).collect()
}

/// Writes a module, after the little that linking would have done to it.
fn validated(module: &Module) -> Vec<u32> {
    let mut module = module.clone();
    mgl_ir::passes::inline_opaque_parameters(&mut module).unwrap();
    let words = mgl_spirv::write(&module).unwrap();
    let file = tempfile::NamedTempFile::new().unwrap();
    std::fs::write(&file, bytes(&words)).unwrap();
    tool(Command::new("spirv-val").args(["--target-env", "vulkan1.1"]).arg(file.path()), &module.dump());
    words
}

#[test]
fn written_code_computes_what_its_source_does() {
    for (name, source) in RUNNABLE {
        let original = compile(Stage::Fragment, source);
        let read = mgl_spirv::read(&validated(&original), Stage::Fragment, "main", &[]).unwrap();
        assert_equivalent(name, &original, &read);
    }
}

#[test]
fn every_stage_is_valid_and_valid_again_after_reading() {
    for (stage, source) in STAGES {
        let mut module = compile(*stage, source);
        // The linker sizes this.
        for (_, variable) in
            module.variables.iter_mut().filter(|(_, variable)| variable.name.starts_with("gl_SampleMask"))
        {
            variable.ty = mgl_ir::Type::array(mgl_ir::Type::INT, 1);
        }
        module.retype();
        validated(&mgl_spirv::read(&validated(&module), *stage, "main", &[]).unwrap());
    }
}

#[test]
fn doubles_distances_streams_and_feedback_are_valid() {
    let source = "#version 450
        layout(points) in; layout(points, max_vertices = 2) out;
        layout(location = 0) in dvec2 d[];
        layout(location = 0, stream = 1, xfb_buffer = 1, xfb_offset = 4, xfb_stride = 16) out float captured;
        out float gl_ClipDistance[2];
        void main() {
            captured = float(refract(d[0], normalize(d[0] * dmat2(2.0)), 0.5).x);
            EmitStreamVertex(1);
            gl_ClipDistance[1] = 1.0; gl_ViewportIndex = 1;
            EmitVertex();
        }";
    validated(&compile(Stage::Geometry, source));
}

#[test]
fn what_vulkan_cannot_say_is_refused_by_name() {
    let module = compile(Stage::Vertex, "uniform vec4 loose; void main() { gl_Position = loose; }");
    assert_eq!(
        mgl_spirv::write(&module).unwrap_err().to_string(),
        "cannot write SPIR-V: the uniform `vec4 loose` was not lowered"
    );
}
