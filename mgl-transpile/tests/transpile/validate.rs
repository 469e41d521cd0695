//! Hands generated code to the Khronos validators.

use std::process::Command;

use mgl_transpile::{Code, DeviceProgram, Stages, Target, VariantKey, generate};

/// Generates a program, and checks that the validators accept it.
pub fn generate_valid(stages: &Stages, key: &VariantKey, target: &Target) -> DeviceProgram {
    let program = generate(stages, key, target).unwrap();
    let folder = tempfile::tempdir().unwrap();
    let (mut essl_files, mut essl) = (Vec::new(), String::new());
    for (stage, code) in &program.stages {
        let path = folder
            .path()
            .join("shader")
            .with_extension(["vert", "tesc", "tese", "geom", "frag", "comp"][stage.index()]);
        match code {
            Code::SpirV(_) => {
                std::fs::write(&path, code.as_bytes()).unwrap();
                accept(Command::new("spirv-val").args(["--target-env", "vulkan1.1"]).arg(&path), stage.name());
            }
            Code::Essl(text) => {
                std::fs::write(&path, text).unwrap();
                essl_files.push(path);
                essl += text;
            }
        }
    }
    if !essl_files.is_empty() {
        accept(Command::new("glslangValidator").arg("-l").args(&essl_files), &essl);
    }
    program
}

fn accept(validator: &mut Command, context: &str) {
    let output = validator.output().unwrap_or_else(|error| panic!("{validator:?}: {error}"));
    let (stdout, stderr) = (String::from_utf8_lossy(&output.stdout), String::from_utf8_lossy(&output.stderr));
    assert!(output.status.success(), "{context}\n{stdout}{stderr}");
}
