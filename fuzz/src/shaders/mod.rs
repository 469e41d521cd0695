//! The targets that feed shaders to the translator.
//!
//! An input starts with [`SETTINGS_BYTES`] bytes that choose the dialect, the device and the GL state. For GLSL the
//! rest is text in which a line such as `@vertex` starts a shader object; for SPIR-V it is one module.

mod mutate;
mod seeds;
mod settings;

use std::sync::Arc;

use mgl_ir::Stage;
use mgl_transpile::{Code, Compiled, Shader, ShaderStage, Stages, compile, generate, link, sensitivity, specialize};
use settings::{SETTINGS_BYTES, Settings};

use crate::Target;

pub const PREPROCESSOR: Target =
    Target { name: "preprocessor", run: preprocessor, seeds: seeds::directives, mutate: mutate::text, ..GLSL };
pub const GLSL: Target =
    Target { name: "glsl", run: glsl, seeds: seeds::programs, mutate: mutate::text, takes_any_bytes: true };
pub const SPIRV: Target = Target { name: "spirv", run: spirv, seeds: seeds::modules, mutate: mutate::words, ..GLSL };

/// What starts a shader object of each stage, after the `@`.
const MARKERS: [&str; 6] = ["vertex\n", "control\n", "evaluation\n", "geometry\n", "fragment\n", "compute\n"];

pub fn objects(text: &[u8]) -> impl Iterator<Item = (ShaderStage, &[u8])> {
    text.split(|&byte| byte == b'@').filter_map(|part| {
        let mut stages = ShaderStage::ALL.iter().copied().zip(MARKERS);
        stages.find_map(|(stage, marker)| Some((stage, part.strip_prefix(marker.as_bytes())?)))
    })
}

/// Compiles a shader object, which must fail exactly if its log has an error.
fn compile_checked(stage: ShaderStage, source: &[u8], settings: &Settings) -> Compiled {
    let compiled = compile(stage, source, &settings.link.context);
    let has_error = compiled.log.lines().any(|line| line.split(' ').nth(1) == Some("error:"));
    assert_ne!(compiled.shader.is_some(), has_error, "{}", compiled.log);
    compiled
}

/// How a file was saved changes nothing in the log.
fn preprocessor(input: &[u8]) -> bool {
    let Some((settings, text)) = Settings::split(input) else { return false };
    let Some((stage, source)) = objects(text).next() else { return false };
    let compiled = compile_checked(stage, source, &settings);
    if source.is_ascii() && !source.contains(&b'\r') {
        let lines: Vec<_> = source.split(|&byte| byte == b'\n').collect();
        let saved = [b"\xEF\xBB\xBF".as_slice(), &lines.join(b"\r\n".as_slice())].concat();
        assert_eq!(compile_checked(stage, &saved, &settings).log, compiled.log);
    }
    compiled.shader.is_some()
}

fn glsl(input: &[u8]) -> bool {
    let Some((settings, text)) = Settings::split(input) else { return false };
    let shaders = objects(text).map(|(stage, source)| compile_checked(stage, source, &settings).shader);
    shaders.collect::<Option<Vec<_>>>().is_some_and(|shaders| translate(&shaders, settings))
}

fn spirv(input: &[u8]) -> bool {
    let Some((settings, module)) = Settings::split(input) else { return false };
    let shader = first_stage(module).and_then(|stage| specialize(stage, module, "main", &[]).ok());
    // A control stage cannot be generated alone.
    shader.is_some_and(|shader| {
        translate(std::slice::from_ref(&shader), settings) || shader.stage() == ShaderStage::TessControl
    })
}

/// The stage of a module's first entry point. SPIR-V numbers the stages in their order.
fn first_stage(module: &[u8]) -> Option<ShaderStage> {
    const ENTRY_POINT: u16 = 15;
    let words = as_words(module);
    let start = instruction_starts(&words).into_iter().find(|&start| words[start] as u16 == ENTRY_POINT)?;
    ShaderStage::ALL.get(*words.get(start + 1)? as usize).copied()
}

/// Links and generates. SPIR-V that comes out must be well enough typed and structured to be read again.
fn translate(shaders: &[Arc<Shader>], mut settings: Settings) -> bool {
    let Ok(linked) = link(shaders, &settings.link) else { return false };
    let stages = Stages::of(&linked);
    settings.key.mask(&sensitivity(&stages, &settings.target));
    let Ok(program) = generate(&stages, &settings.key, &settings.target) else { return false };
    for (stage, code) in program.stages {
        if let Code::SpirV(words) = code
            && let Err(error) = mgl_spirv::read(&in_first_set(words), Stage::ALL[stage.index()], "main", &[])
        {
            assert!(error.to_string().contains("exceeds the limit"), "the {stage:?} stage is invalid: {error}");
        }
    }
    true
}

/// Moves every resource into the only descriptor set that GL has.
fn in_first_set(mut words: Vec<u32>) -> Vec<u32> {
    const DECORATE: u32 = 4 << 16 | 71;
    const DESCRIPTOR_SET: u32 = 34;
    for start in instruction_starts(&words) {
        if let [DECORATE, _, DESCRIPTOR_SET, set, ..] = &mut words[start..] {
            *set = 0;
        }
    }
    words
}

fn as_words(module: &[u8]) -> Vec<u32> {
    module.as_chunks().0.iter().copied().map(u32::from_le_bytes).collect()
}

fn instruction_starts(words: &[u32]) -> Vec<usize> {
    const HEADER_WORDS: usize = 5;
    let next = |&start: &usize| Some(start + (*words.get(start)? as usize >> 16).max(1));
    std::iter::successors(Some(HEADER_WORDS), next).take_while(|&start| start < words.len()).collect()
}
