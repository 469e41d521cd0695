//! Tests of linking, reflection and each lowering pass. They need `spirv-val` and `glslangValidator`.
//!
//! A program is one text, in which a line such as `[vertex 330]` starts a shader object.

mod device_programs;
mod limits;
mod link_errors;
mod passes;
mod reflection;
mod validate;

use mgl_transpile::{LinkError, LinkOptions, Linked, ShaderStage, compile, link};

fn strict() -> LinkOptions {
    let mut options = LinkOptions::default();
    options.context.strict = true;
    options
}

fn try_link(program: &str, options: &LinkOptions) -> Result<Linked, LinkError> {
    let mut sources: Vec<(ShaderStage, String)> = Vec::new();
    for line in program.lines().map(str::trim).filter(|line| !line.is_empty()) {
        let (header, code) = line.strip_prefix('[').and_then(|line| line.split_once(']')).unwrap_or(("", line));
        if let Some((stage, version)) = header.split_once(' ') {
            let stage = ShaderStage::ALL.iter().find(|known| known.name().ends_with(stage)).unwrap();
            sources.push((*stage, format!("#version {version}\n")));
        }
        sources.last_mut().unwrap().1 += &format!("{code}\n");
    }
    let shaders = sources.iter().map(|(stage, source)| {
        let compiled = compile(*stage, source.as_bytes(), &options.context);
        compiled.shader.unwrap_or_else(|| panic!("{source}{}", compiled.log))
    });
    link(&shaders.collect::<Vec<_>>(), options)
}

fn linked(program: &str) -> Linked {
    try_link(program, &LinkOptions::default()).unwrap()
}

fn capturing(names: &[&str]) -> LinkOptions {
    LinkOptions { feedback_varyings: names.iter().map(|&name| name.into()).collect(), ..strict() }
}
